"""Writes one request as bytes in a given format. Nothing here reads the store."""
