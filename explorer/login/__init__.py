"""Signing in: what the user gave, the login form, and the signs of a lost session."""
