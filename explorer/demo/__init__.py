"""A small practice shop with one planted SQL injection. It listens on loopback only."""
