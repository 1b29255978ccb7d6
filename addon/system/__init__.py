"""Processes, the terminal, the garbage collector and rate limits."""
