"""Sends the kept requests again: through Burp, and with a fresh session."""
