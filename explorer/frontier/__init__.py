"""Decides which of the things found become tasks, and in which order."""
