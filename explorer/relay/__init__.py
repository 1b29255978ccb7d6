"""Sends logged requests again with a live session: for a scanner, for Burp, or as another user."""
