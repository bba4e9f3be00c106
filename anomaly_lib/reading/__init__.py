"""Read users' files as people really save them."""
