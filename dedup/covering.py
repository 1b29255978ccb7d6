"""Chooses a log: for each function, the few requests that between them show all that it takes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heapify, heappop, heappush
from urllib.parse import unquote

from dedup.fields import Fields, ShapedParameter
from dedup.grouping import MAX_LOOKS, Group, Observation, blanks
from dedup.kinds import learn_values
from dedup.options import Options, Reading
from dedup.origins import Origins
from dedup.routes import learn_routes
from dedup.rules import Rules
from dedup.spelling import FIELDS, INDEX, Kind, Route, Speller, as_row
from dedup.structure import alike, fields_of, related
from dedup.twins import join_twins
from dedup.urls import split_url
from dedup.values import NAME
from dedup.vocabulary import NAMES, words_of

_ANY_PAGE = "{page}"
_UNEXPLAINED = "unexplained"  # the risk of a request that was held with no sign of harm
_SIGN_OUT = "sign-out"
_ADDRESS = ("method", "query")
_SERVER_ERROR_WORTH = 5  # in inputs


@dataclass(slots=True)
class _Candidate:
    """Requests that show the same things, with the best of them first."""

    members: list[int]
    fields: Fields
    inputs: frozenset[tuple[str, str]]
    shows: frozenset[Hashable]
    doubt: int


def cover(observations: Sequence[Observation], rules: Rules, origins: Origins) -> list[Group]:
    """Fewer groups than `group` gives, best first. Harmful and safe requests never share a group."""
    speller = Speller(rules)
    ranked: list[tuple[int, Group]] = []
    for route, spelt in _routes(observations, speller, origins).items():
        learned = learn_values(set(spelt.values()))
        seen = [(learned[fields], _page_look(observations[index])) for index, fields in sorted(spelt.items())]
        outlined = [
            (learned[fields], outline)
            for index, fields in sorted(spelt.items())
            if _is_read(each := observations[index]) and (outline := origins.outlines.get(each.request.url))
        ]
        options = Options(seen, outlined, speller.reader, origins)
        readings = {fields: options.read(general) for fields, general in learned.items()}
        functions: dict[tuple[Fields, bool], dict[int, Reading]] = defaultdict(dict)
        for index, fields in sorted(spelt.items()):
            functions[readings[fields].function, _is_apart(observations[index])][index] = readings[fields]
        _join_empty_guesses(functions, observations)
        pages = {observations[index].request.url for index in spelt if _is_read(observations[index])}
        shown: dict[tuple[Fields, bool], set[Hashable]] = defaultdict(set)
        for (function, apart), requests in sorted(functions.items(), key=lambda pair: -len(pair[1])):
            candidates = _candidates(route, requests, observations, origins)
            # A page's forms take its options along. Once one of them has shown those, the others need not.
            taken = shown[frozenset(each for each in function if each.place in _ADDRESS), apart]
            options_of_page = _taken_along(candidates, observations, pages)
            known = taken & options_of_page
            taken |= options_of_page
            for worth, chosen in _choose(candidates, known):
                kept, kind = chosen.members[0], Kind(route, chosen.fields)
                if route[-1] == _ANY_PAGE:
                    kind = Kind(speller.of_url(observations[kept].request.url).route, kind.fields)
                worth += _SERVER_ERROR_WORTH * (observations[kept].status >= 500)
                template = kind.template(observations[kept].request.url)
                ranked.append((worth, Group(template, kept, sorted(chosen.members), kind.variables(), kind)))
    return [group for _, group in sorted(ranked, key=lambda pair: (-pair[0], pair[1].members[0]))]


def _is_read(observation: Observation) -> bool:
    return observation.request.method == "GET"


def _is_apart(observation: Observation) -> bool:
    """What was held with no sign of doing harm is no new function beside those like it that went."""
    is_harmless = observation.risk == _UNEXPLAINED and (_is_read(observation) or observation.spare)
    return bool(observation.risk) and not is_harmless


def _page_look(observation: Observation) -> int | None:
    """What a write answers is no guide to what it does."""
    return observation.look if _is_read(observation) else None


def _join_empty_guesses(
    functions: dict[tuple[Fields, bool], dict[int, Reading]], observations: Sequence[Observation]
) -> None:
    """A guessed write that names nothing is a poorer copy of any other risky one with its method."""
    for function, apart in list(functions):
        requests = functions[function, apart]
        if apart and all(_is_empty_guess(observations[index], requests[index]) for index in requests):
            method = {each for each in function if each.place == "method"}
            fuller = (key for key in functions if key[1] and key[0] != function and method <= key[0])
            if key := next(fuller, None):
                functions[key] |= functions.pop((function, apart))


def _is_empty_guess(observation: Observation, reading: Reading) -> bool:
    names_nothing = all(each.place == "method" or not each.name for each in reading.fields)
    return observation.guessed and not observation.delivered and not _is_read(observation) and names_nothing


def _taken_along(
    candidates: list[_Candidate], observations: Sequence[Observation], pages: set[str]
) -> set[Hashable]:
    """The query's inputs in forms that are posted to their own page."""
    return {
        (place, name)
        for each in candidates
        if not _is_read(first := observations[each.members[0]]) and first.request.url in pages
        for place, name in each.inputs
        if place == "query"
    }


def _routes(
    observations: Sequence[Observation], speller: Speller, origins: Origins
) -> dict[Route, dict[int, Fields]]:
    rows = []
    spelt: dict[Route, dict[int, Fields]] = defaultdict(dict)
    for index, each in enumerate(observations):
        url, mark, _ = each.request.url.partition("#")  # no server sees a fragment
        kind = speller.of_request(replace(each.request, url=url) if mark else each.request)
        if each.risk == _SIGN_OUT and any(_says_sign_out(field) for field in kind.fields):
            spelt[kind.route[0], _ANY_PAGE][index] = kind.fields  # each page has `?action=logout`
        else:
            rows.append(as_row(index, kind))
    looks: dict[Route, int] = {}
    for route, on_route in learn_routes(rows):
        if all(_is_shell(observations[row[INDEX]], origins) for row in on_route):
            route = (route[0], _ANY_PAGE)
        route = tuple(filter(None, route))  # `/a//b` is `/a/b`, unless its page shows otherwise
        spelt[route].update((row[INDEX], row[FIELDS]) for row in on_route)
        for row in sorted(on_route, key=lambda row: (len(row[FIELDS]), row[INDEX])):
            if (look := _page_look(observations[row[INDEX]])) is not None:
                looks.setdefault(route, look)
                break
    joined: dict[Route, dict[int, Fields]] = defaultdict(dict)
    for route, general in join_twins(spelt, looks, origins).items():
        joined[general].update(spelt[route])
    return joined


def _says_sign_out(field: ShapedParameter) -> bool:
    return field.role == "selector" and "".join(words_of(field.value)).endswith(("logout", "signout"))


def _is_shell(observation: Observation, origins: Origins) -> bool:
    return observation.request.method == "GET" and observation.request.url in origins.shells


def _candidates(
    route: Route, requests: dict[int, Reading], observations: Sequence[Observation], origins: Origins
) -> list[_Candidate]:
    # Behind a learned name there may be a fixed page, which another form is enough to give away.
    is_same = alike if route[-1].startswith(NAME) else related
    models: list[int] = []
    model_of: dict[int | None, int | None] = {None: None}
    plainest = _plainest_page(requests, observations)
    equals: dict[tuple[Reading, frozenset[Hashable], int], list[int]] = defaultdict(list)
    for index, reading in requests.items():
        each = observations[index]
        if (look := _page_look(each)) is not None and look not in model_of:
            model_of[look] = next((model for model in models if is_same(look, model)), None)
            if model_of[look] is None and len(models) < MAX_LOOKS:
                models.append(look)
                model_of[look] = look
        marks: set[Hashable] = {"function"}
        if model_of[look] is not None:
            marks.add(("look", model_of[look]))
        elif _is_read(each) and each.status == 200 and each.structure is None:
            marks.add("file")
        if index == plainest or (_is_bare(route, reading.fields) and not _is_empty_guess(each, reading)):
            marks.add("bare")
        if each.status >= 500:
            marks.add(("error", each.status, reading.fields))
        if each.risk not in ("", _UNEXPLAINED) and not each.guessed:
            marks |= {("risk", each.risk), ("delivered", each.delivered)}
        if each.own:
            marks.add(("delivered", False))
        equals[reading, frozenset(marks), _doubt(each, origins)].append(index)
    found = []
    for (reading, shown, doubt), members in equals.items():
        members.sort(key=lambda index: _flaws(observations[index]))
        inputs = frozenset((each.place, each.name) for each in reading.fields if each.role != "pinned")
        found.append(_Candidate(members, reading.fields, inputs, inputs | reading.choices | shown, doubt))
    return sorted(found, key=lambda each: (_flaws(observations[each.members[0]]), each.members[0]))


def _plainest_page(requests: dict[int, Reading], observations: Sequence[Observation]) -> int | None:
    """The page with the fewest parameters, if every parameter that is added gives it another form."""
    looks = {index: look for index in requests if (look := _page_look(observations[index])) is not None}
    if not looks:
        return None
    plainest = min(looks, key=lambda index: len(requests[index].fields))
    fuller = {looks[index] for index in looks if len(requests[index].fields) > len(requests[plainest].fields)}
    return plainest if fuller and fields_of(looks[plainest]) not in map(fields_of, fuller) else None


def _is_bare(route: Route, fields: Fields) -> bool:
    """The home page, or a form that is only a button, is no shorter form of another request."""
    if not any(each.place == "method" for each in fields):
        return len(route) == 1 and not fields
    return all(each.place in ("method", "query") or NAMES.says("page_token", each.name) for each in fields)


def _doubt(observation: Observation, origins: Origins) -> int:
    """How likely it is to fail when it is sent again."""
    if observation.risk and not _is_apart(observation):
        return 3
    if observation.status >= 400 or not (observation.delivered or observation.risk):
        return 2
    if observation.own:
        return 0
    # A record that the crawl made may be cleared away before the scan.
    names_litter = origins.is_typed(unquote(split_url(observation.request.url)[1]))
    # A form that is accepted mostly redirects, and one that is refused comes back.
    came_back = observation.request.method != "GET" and bool(fields_of(observation.look or 0))
    return int(names_litter or came_back or (observation.guessed and not observation.delivered))


def _flaws(observation: Observation) -> tuple[int, ...]:
    request = observation.request
    failed = not 200 <= observation.status < 300
    return not observation.delivered, failed, observation.guessed, blanks(request), "#" in request.url


def _choose(candidates: list[_Candidate], known: set[Hashable]) -> Iterator[tuple[int, _Candidate]]:
    """A greedy set cover, in which working requests go first. Gives each one's count of new inputs."""
    for each in candidates:
        each.shows -= known
    missing = set[Hashable]().union(*(each.shows for each in candidates))
    heap = [(each.doubt, -len(each.shows), place) for place, each in enumerate(candidates)]
    heapify(heap)
    places = []
    while missing:
        doubt, promised, place = heappop(heap)
        if (gain := len(candidates[place].shows & missing)) == -promised:
            places.append(place)
            missing -= candidates[place].shows
        elif gain:
            heappush(heap, (doubt, -gain, place))
    chosen = {place: candidates[place] for place in places}
    # Later choices can make an early one needless, but a doubtful request never replaces a working one.
    counts = Counter((each.doubt, mark) for each in chosen.values() for mark in each.shows)
    for place in reversed(places):
        each = chosen[place]
        if all(counts[each.doubt, mark] > 1 for mark in each.shows):
            counts.subtract((each.doubt, mark) for mark in each.shows)
            del chosen[place]
    models = list(chosen.values())[:MAX_LOOKS]
    for place, each in enumerate(candidates):
        if place not in chosen:
            max(models, key=lambda model: len(model.shows & each.shows)).members += each.members
    covered: set[tuple[str, str]] = set()
    for each in chosen.values():
        yield sum(bool(name) for _, name in each.inputs - covered), each
        covered |= each.inputs
