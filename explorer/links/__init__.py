"""The link audit: dead links, and domains that somebody else could register."""
