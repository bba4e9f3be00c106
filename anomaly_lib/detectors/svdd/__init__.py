"""Support vector data description (Tax and Duin 2004), and its tuning by particle swarm."""
