"""Runs in a Django shell, and writes the project's route table as regular expressions."""

from pathlib import Path

from django.urls import URLResolver, get_resolver


def patterns(resolver, prefix):
    for entry in resolver.url_patterns:
        pattern = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from patterns(entry, pattern)
        # Catch-alls would route any guess, and so would the admin's object ids, which may hold slashes.
        elif pattern != "/" and ".*" not in pattern:
            yield pattern.replace(".+", r"\d+")


Path("routes.txt").write_text("\n".join(patterns(get_resolver(), "/")))
