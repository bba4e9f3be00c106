"""Speed and memory against other implementations: `make bench`."""
