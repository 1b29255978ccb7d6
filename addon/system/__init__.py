"""Processes, the terminal and the garbage collector."""
