"""The model-labelled lists of endpoints, which are a second view beside the server's functions."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from dedup import parameters


@dataclass(frozen=True)
class Endpoint:
    """A line such as "POST /post/{id}/* action=edit|save token !draft".

    In the path, {id} is a number and * is one segment. Each further word is a parameter, in the query or the
    body, that must have one of these values, be present, or be absent. A * in its name stands for any text.
    """

    line: str

    def matches(self, method, path, values):
        own_method, own_path, *selectors = self.line.split()
        pattern = re.escape(own_path).replace(r"\{id\}", r"\d+").replace(r"\*", "[^/]+")
        return (
            method == own_method
            and re.fullmatch(pattern, path) is not None
            and all(_selects(selector, values) for selector in selectors)
        )


def _selects(selector, values):
    name, equals, wanted = selector.removeprefix("!").partition("=")
    pattern = re.escape(name).replace(r"\*", ".*")
    given = {value for key, value in values if re.fullmatch(pattern, key)}
    return bool(given & set(wanted.split("|")) if equals else given) != selector.startswith("!")


def listed_endpoints(facts):
    return [
        Endpoint(line)
        for line in facts.get("endpoints", "").splitlines()
        if line and not line.startswith("#")
    ]


def missed(endpoints, requests):
    asked = {}
    for request in requests:
        values = frozenset((parameter.name, parameter.value) for parameter in parameters(request))
        asked.setdefault((request.method, urlsplit(request.url).path), set()).add(values)
    return [
        endpoint.line
        for endpoint in endpoints
        if not any(endpoint.matches(*place, values) for place, kinds in asked.items() for values in kinds)
    ]
