"""Runs a crawl: settles its start, keeps a worker going, and saves progress."""
