"""The first screen: how the crawl ended, who was logged in, and figures that add up."""

from typing import Any, Literal

import msgspec

from addon.scope import scope_entry
from addon.storage import frontier_tables, queries
from explorer.engine.session_watch import CONFIRMED
from explorer.report.data import ReportData
from explorer.report.tables import counted

_LAST_SHARE = 0.2  # of a run: what it found then tells whether more is to come


class Statement(msgspec.Struct):
    tone: Literal["good", "warn", "bad", "plain"]
    title: str
    text: str
    command: str = ""


class Part(msgspec.Struct):
    """A share of all the requests that were made."""

    kind: str  # as in requests.kind_of, or "merged"
    name: str
    count: int
    meaning: str


class Overview(msgspec.Struct):
    sites: list[str]
    statements: list[Statement]
    parts: list[Part]
    times: list[float]
    seconds: float
    trend: str
    skipped: dict[str, int]


def _ending(data: ReportData, ending: dict[str, Any]) -> Statement:
    store, resume = data.store, data.resume
    if not ending and queries.has_tasks(store):
        text = "The run has not ended in order: it is still going, or it was killed."
        return Statement("bad", "Unfinished", text, resume)
    if not ending:
        text = "These requests were browsed by hand or imported, so they show only what somebody opened."
        return Statement("plain", "Not crawled", text, resume if data.settings.urls else "")
    kind = ending.get("ending") or _ending_of_format_1(data)
    text = f"It ended after {ending['seconds']:.0f} s, because {ending['reason']}."
    if kind == "complete":
        return Statement("good", "Complete", text)
    if kind == "stopped":
        return Statement("warn", "Stopped early", f"{text} Work was left in the queue.", resume)
    return Statement("bad", "Incomplete", f"{text} Parts of the site are missing.", resume)


def _ending_of_format_1(data: ReportData) -> str:
    if data.gaps("session"):
        return "incomplete"
    return "stopped" if frontier_tables.has_queue(data.store) else "complete"


def _who(data: ReportData) -> str:
    settings = data.settings
    if name := settings.username or (settings.http_login and settings.http_login.name):
        return f"as {name}"
    given = {
        "the login script": settings.login_script,
        "the given cookie": settings.cookie,
        "the given browser state": settings.storage_state,
        "the given header": settings.has_token,
        "the given password": settings.password,
        "the session that you browsed with": queries.has_manual_requests(data.store),
    }
    return next((f"with {means}" for means, is_given in given.items() if is_given), "")


def session_statement(data: ReportData) -> Statement:
    store, who = data.store, _who(data)
    resume = f"{data.resume} --username NAME --password PASSWORD"
    if lost := data.gaps("session"):
        page, detail = lost[0]
        text = (
            f"The crawl ran {who}".strip() + f". At {page}: {detail}. Later pages may be a stranger's view."
        )
        return Statement("bad", "Session lost", text, resume)
    if not queries.has_tasks(store):
        text = "The requests carry whatever session their sender had. Gillnet has not checked it."
        return Statement("plain", "Session not checked", text)
    if not who and data.held["sign-in"]:
        return Statement(
            "warn", "Not logged in", "The site has a login. All that lies behind it is missing.", resume
        )
    if not who:
        return Statement("plain", "Not logged in", "No credentials were given, so this is a stranger's view.")
    logins = (store.get("session") or {}).get("signs", {}).get("logins", 0)
    again = f" Gillnet logged in {logins} times, and did again what a lost session had spoilt." * (logins > 1)
    if not (confirmed := store.get(CONFIRMED)):
        text = "No page showed a difference from a stranger's view, so a loss could have gone unseen."
        title = f"Logged in {who}, but not confirmed" if logins else f"Ran {who}, but no login was confirmed"
        return Statement("warn", title, text + again)
    before = queries.last_request_time(store) - confirmed
    when = f"{before:.0f} s before the last new request" if before >= 1 else "at the end"
    return Statement("good", f"Logged in {who}", f"The session lasted: it was last confirmed {when}.{again}")


def _parts(data: ReportData) -> list[Part]:
    counts = data.counts
    guesses = sum(entry.merged + 1 for entry in data.unconfirmed)
    return [
        Part("scan", "To scan", counts.kept, "Reads, and forms that create. They are in requests.jsonl."),
        Part("held", "Held", counts.held, "Recorded, but never sent. They are in risky.jsonl."),
        Part(
            "risky",
            "Sent, but risky",
            counts.risky - counts.held,
            "A scanner must not repeat them. They are in risky.jsonl too.",
        ),
        Part("merged", "Merged", counts.merged, "Repeats of the above, or the same with other values."),
        Part(
            "unconfirmed",
            "Unconfirmed",
            guesses,
            "Guesses that the site did not bear out, with their repeats.",
        ),
    ]


def _trend(times: list[float], seconds: float) -> str:
    if not times or not seconds:
        return ""
    late = sum(time > times[0] + seconds * (1 - _LAST_SHARE) for time in times)
    if not late:
        return "Nothing new came in the last fifth of the time."
    return f"The last fifth of the time still gave {counted(late, 'new request')}."


def overview(data: ReportData) -> Overview:
    ending, text = data.store.get("ending") or {}, data.redactor.text
    origins = data.store.get("origins") or (entry.record.url for entry in data.entries)
    times = sorted(round(entry.record.time, 2) for entry in data.entries)
    # Not the run's own length, which begins with a start-up that may be slow.
    end = max(queries.last_request_time(data.store), data.store.get(CONFIRMED) or 0, *times[-1:])
    seconds = end - times[0] if times else 0
    statements = [_ending(data, ending), session_statement(data)]
    for each in statements:
        each.title, each.text = text(each.title), text(each.text)
    return Overview(
        sites=list(dict.fromkeys(map(scope_entry, origins))),
        statements=statements,
        parts=_parts(data),
        times=times,
        seconds=seconds,
        trend=_trend(times, seconds) if ending and statements[0].tone != "good" else "",
        skipped=ending.get("skipped", {}),
    )
