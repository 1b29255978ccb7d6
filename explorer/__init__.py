"""All that decides what to do next: command line, frontier, browser, forms and login."""
