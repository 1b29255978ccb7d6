"""Concurrency, temporary folders and the environment."""
