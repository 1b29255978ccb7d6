import json
import random
from itertools import product

from dedup import Observation, Request, Rules, dedup_urls, group, page_structure

SITE = "http://shop.test"
FORM = (("Content-Type", "application/x-www-form-urlencoded"),)
JSON = (("Content-Type", "application/json"),)


def names(count, seed=0):
    """Made-up plain words, which no vocabulary knows."""
    syllables = [a + b for a, b in product("bdfgklmnrstvz", "aeiou")]
    return random.Random(seed).sample(["".join(parts) + "x" for parts in product(syllables, repeat=2)], count)


def kept(paths, rules=Rules()):  # noqa: B008
    """The paths that survive. The filter's short cut and the log's full grouping must agree."""
    urls = [SITE + path for path in paths]
    indexes = dedup_urls(urls, rules)
    assert indexes == sorted(
        each.kept for each in group([Observation(Request("GET", url)) for url in urls], rules)
    )
    return [paths[index] for index in indexes]


def kinds(*requests, rules=Rules()):  # noqa: B008
    return len(group([Observation(request) for request in requests], rules))


def form(body, path="/do"):
    return Request("POST", SITE + path, FORM, body.encode())


def as_json(value, path="/api"):
    return Request("POST", SITE + path, JSON, json.dumps(value).encode())


def look(html):
    return page_structure(
        f"<html><body><nav class='top'><a>x</a></nav>{html}</body></html>".encode(), "text/html"
    )
