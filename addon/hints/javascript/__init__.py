"""Reads requests out of JavaScript without running it. Importing its modules loads tree-sitter."""
