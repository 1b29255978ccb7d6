"""Signs in, and keeps the crawl signed in."""
