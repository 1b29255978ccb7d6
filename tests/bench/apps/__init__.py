"""Runs crawlers against real applications, and scores them by what the server says."""
