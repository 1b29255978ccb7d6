"""`gillnet serve`: an HTTP service that loads pages and runs scripts in them, one task at a time."""
