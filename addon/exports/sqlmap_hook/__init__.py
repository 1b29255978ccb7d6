"""What runs inside sqlmap, which wants its scripts in a package."""
