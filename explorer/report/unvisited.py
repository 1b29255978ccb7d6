"""What a tester must visit by hand, by cause and area. No function that was explored is among it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import urljoin

from addon.formats import word
from addon.protocol.page_model import Hint
from addon.protocol.records import Record
from addon.scope import scope_entry
from addon.storage import frontier_tables, queries
from dedup.request import header_value
from dedup.urls import origin_of
from explorer.http.session_check import sounds_like_login
from explorer.report.areas import areas
from explorer.report.data import ReportData
from explorer.report.explored import Explored
from explorer.report.refused_forms import refused_forms
from explorer.report.requests import is_made_up
from explorer.report.tables import MOST_ROWS, Item, Row, Section, Table, capitalised, filled, table, tally
from explorer.tasks.step_words import label_of
from explorer.tasks.words import says

_DENIALS = (401, 403)
_MOST_AREAS = 8
_MOST_FORMS = 30  # each has its own message


class _Place(NamedTuple):
    url: str
    why: str
    method: str = "GET"
    request: int = 0


def _by_area(
    title: str, places: Iterable[_Place], note: str, command: str = "", most: int = _MOST_AREAS
) -> Table:
    places = list(places)
    rows = []
    for name, positions in areas([(place.url, place.why) for place in places], most):
        members = [places[each] for each in positions]
        (why, _), *others = Counter(place.why for place in members).most_common()
        why += f" (and {len(others)} more)" if others else ""
        items = [Item(f"{place.method} {place.url}", place.why, place.request) for place in members]
        rows.append(Row((name, str(len(members)), why), items=items))
    found = table(title, "Area:code|Places:number|What happened", rows, note, command)
    found.count = len(places)
    return found


def _refusal(record: Record) -> str:
    if record.status in _DENIALS:
        return f"Answered {record.status}"
    location = header_value(record.response_headers, "location")
    asks = 300 <= record.status < 400 and sounds_like_login(urljoin("http://site/", location.lstrip("/")))
    return "Redirected to a login" if asks and not (record.risky or sounds_like_login(record.url)) else ""


def _hides_a_page(record: Record) -> bool:
    """Saving or deleting a record leads back to known pages. A link, or a wizard's "Next", need not."""
    control = record.evidence and record.evidence.control
    leads_on = record.method == "GET" or bool(control and says("advances", control.name))
    may_hide = leads_on or record.risk not in ("delete", "edit")
    return record.outcome == "held" and record.risk != "sign-out" and may_hide


def _why_held(record: Record) -> str:
    control = record.evidence and record.evidence.control
    label = label_of(control) if control and record.cause != "load" else ""
    return f"{label} was held as {record.risk}" if label else f"Held as {record.risk}: {record.reason}"


class _Survey:
    """Each function is named once, under the first cause that is asked for."""

    def __init__(self, data: ReportData) -> None:
        self._data = data
        self._records = [entry.record for entry in (*data.entries, *data.unconfirmed)]
        self._waiting = list(self._not_requested())
        self._known = Explored(entry.template for entry in data.entries)
        if self._waiting or any(_refusal(each) or each.outcome != "delivered" for each in self._records):
            self._learn()

    def _learn(self) -> None:
        data = self._data
        for entry in data.entries:
            if entry.record.outcome == "delivered" and not _refusal(entry.record):
                self._known.add_template(entry.record.method, entry.record.url, entry.template)
        for method, url in queries.answered(data.store, MOST_ROWS):
            self._known.add(method, url)

    def _not_requested(self) -> Iterator[tuple[Hint, str]]:
        store = self._data.store
        browsed = () if queries.has_tasks(store) else ((hint, page) for page, hint in store.hints())
        hosts = {origin_of(record.url) for record in self._records}
        for hint, page in chain(frontier_tables.open_targets(store, MOST_ROWS), browsed):
            if hint.role != "resource" and origin_of(hint.url) in hosts:
                yield hint, page

    def _new(self, places: Iterable[_Place]) -> list[_Place]:
        return [place for place in places if self._known.add(place.method, place.url)]

    def refused(self) -> list[_Place]:
        found = ((each, _refusal(each)) for each in self._records)
        return self._new(_Place(each.url, why, each.method, each.id) for each, why in found if why)

    def behind_held(self) -> list[_Place]:
        held = (each for each in self._records if _hides_a_page(each) and not is_made_up(each))
        return self._new(_Place(each.url, _why_held(each), each.method, each.id) for each in held)

    def in_code(self) -> list[_Place]:
        tried = (
            _Place(
                each.url, f"Never sent. It is named in {each.page or 'a description'}", each.method, each.id
            )
            for each in self._records
            if is_made_up(each) and each.outcome != "delivered"
        )
        places = self._new(tried)
        self._learn_attempts()
        return places + self._new(
            _Place(hint.url, f"Never sent. It is named in {page}", hint.method)
            for hint, page in self._waiting
            if hint.guessed or hint.template or (hint.control and not hint.control.element)
        )

    def _learn_attempts(self) -> None:
        """What was tried did not wait for time, whatever came of it."""
        if self._waiting:
            for each in self._records:
                self._known.add(each.method, each.url)
            for url in frontier_tables.visited_views(self._data.store, MOST_ROWS):
                self._known.add("GET", url)

    def not_opened(self) -> list[_Place]:
        store = self._data.store
        if queries.has_tasks(store) and not frontier_tables.has_queue(store):
            return []  # what still waits was passed over on purpose
        return self._new(
            _Place(hint.url, f"Linked from {page}" if page else "Never opened", hint.method)
            for hint, page in self._waiting
        )


def _forms(data: ReportData) -> Iterator[_Place]:
    return (_Place(page, why, request=request) for page, why, request in refused_forms(data.store))


def _gaps(data: ReportData, *kinds: str) -> Iterator[_Place]:
    for kind in kinds:
        for page, detail in frontier_tables.gaps(data.store, kind):
            yield _Place(page, capitalised(detail))


def _beyond_scope(data: ReportData) -> Table:
    hosts = defaultdict(list)
    for lead in data.store.leads():
        hosts[scope_entry(lead.url) if origin_of(lead.url) else ""].append(lead)
    rows = [
        Row(
            (
                host,
                str(len(leads)),
                ", ".join(sorted({lead.kind for lead in leads})),
                host and f"--scope {word(host)}",
            ),
            items=[Item(f"{lead.method} {lead.url}", f"From {lead.page}") for lead in leads],
        )
        for host, leads in sorted(hosts.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]
    note = "Pages wanted to go here. If you may test one of these hosts, add its flag."
    return table("Beyond the scope", "Host:code|Places:number|Used for|Flag:copy", rows, note)


def _causes(data: ReportData) -> Iterator[Table]:
    survey, resume = _Survey(data), data.resume
    yield _by_area("Refused to this user", survey.refused(), "Crawl again as a user with more rights.")
    note = "What the site answers to these was never seen. The Held tab has the flag that releases each."
    yield _by_area("Behind a held request", survey.behind_held(), note)
    note = "Fill these in by hand, or give the value that the site wants with --field NAME=VALUE."
    yield _by_area("Forms never accepted", _forms(data), note, most=_MOST_FORMS)
    yield _by_area("Views that never rendered", _gaps(data, "view"), "They loaded, but showed nothing.")
    yield _by_area("Pages that failed", _gaps(data, "page"), "They gave no usable answer.")
    note = "A script or an API description names these, but no control was seen to send them."
    yield _by_area("Seen only in code", survey.in_code(), note)
    if queries.has_tasks(data.store):
        yield _by_area("Out of time", survey.not_opened(), "The run ended before it came to these.", resume)
    else:
        yield _by_area("Linked, but never opened", survey.not_opened(), "Pages that you opened lead here.")


def unvisited(data: ReportData) -> Section:
    causes = filled(_causes(data))
    note = "These pages were opened, but some of their controls were not used."
    asides = [_by_area("Explored only in part", _gaps(data, "control", "limit"), note), _beyond_scope(data)]
    return Section(
        "visit",
        "Visit yourself",
        causes + filled(asides),
        sum(each.total for each in causes),
        "area",
        "What must I visit myself?",
        tally(causes) or "Nothing is known to be missing.",
    )
