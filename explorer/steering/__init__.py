"""Points a crawl at particular things: filters, keywords, phrases and robots.txt."""
