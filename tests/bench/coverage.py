"""Scores the requests of a crawl, in the same way for every crawler."""

import pickle
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from dedup import Observation, Rules, group, parameters
from tests.bench.crawlers import Sighting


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
    return [Endpoint(line) for line in facts["endpoints"].splitlines() if line and not line.startswith("#")]


def missed(endpoints, sightings):
    asked = {}
    for request in (each.request for each in sightings):
        values = frozenset((parameter.name, parameter.value) for parameter in parameters(request))
        asked.setdefault((request.method, urlsplit(request.url).path), set()).add(values)
    return [
        endpoint.line
        for endpoint in endpoints
        if not any(endpoint.matches(*place, values) for place, kinds in asked.items() for values in kinds)
    ]


def routed(sightings, origin, routes, assets):
    """Drops other hosts, assets, paths outside the route table, and what the server said it does not have."""
    table = [re.compile(route) for route in routes]
    refused = {(each.request.method, each.request.url) for each in sightings if each.status in (404, 405)}
    refused -= {(each.request.method, each.request.url) for each in sightings if 0 < each.status < 400}
    return [
        each
        for each in sightings
        if each.request.url.startswith(origin + "/")
        and each.request.method not in ("HEAD", "OPTIONS")
        and (each.request.method, each.request.url) not in refused
        and not re.search(assets, each.request.url)
        and any(route.fullmatch(urlsplit(each.request.url).path) for route in table)
    ]


def is_parameterised(request):
    return bool(parameters(request)) or any(map(str.isdecimal, urlsplit(request.url).path.split("/")))


@dataclass(frozen=True)
class Traffic:
    """Kept with each run, so that all runs in a report are counted by the same dedup."""

    seen: list[Sighting]  # by the server
    logged: list[Sighting]
    # Gillnet answers for its log alone. A peer also has the credit for what it sent and did not write down.
    by_log_alone: bool
    started: float
    wall: float

    def save(self, folder):
        (folder / "traffic.pickle").write_bytes(pickle.dumps(self))

    @staticmethod
    def load(folder):
        return pickle.loads((folder / "traffic.pickle").read_bytes())

    def discoveries(self):
        """When each distinct parameterised request was first found, and when it first reached the server.

        Both sources are grouped together, so that a log which is already short gives dedup no less evidence.
        """
        sightings, sent = [*self.seen, *self.logged], len(self.seen)
        found, at_server = [], []
        observations = [
            Observation(each.request, each.status, structure=each.structure) for each in sightings
        ]
        for kind in group(observations, Rules()):
            members = [index for index in kind.members if is_parameterised(sightings[index].request)]
            if members and (members[-1] >= sent or not self.by_log_alone):
                found.append(self._first(sightings[index] for index in members))
            if members and members[0] < sent:
                at_server.append(self._first(sightings[index] for index in members if index < sent))
        return {"found": sorted(found), "found_at_server": sorted(at_server)}

    def _first(self, sightings):
        return round(min((each.time - self.started for each in sightings if each.time), default=self.wall), 2)
