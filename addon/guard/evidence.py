"""What a request says about itself, whoever caused it."""

import re
from dataclasses import dataclass, field, replace

from addon.guard.fields import Fields, read_fields
from addon.guard.frames import messages
from addon.guard.harm import Harm, Strength, commanded, strongest, subject
from addon.guard.lexicon import Word, phrase
from addon.guard.paths import Path, is_plain, name_harm, name_intent, path_of, read_path
from dedup import WEBSOCKET, Operation, Request, parameters
from dedup.operations import only_queries, operations_in

READ_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"})
OVERRIDE_HEADERS = frozenset({"x-http-method-override", "x-http-method", "x-method-override"})
MAX_PARAMETERS = 5000
_JSON = (("content-type", "application/json"),)


@dataclass(slots=True)
class Evidence:
    writes: bool  # by its method or its GraphQL operation
    harm: Harm | None = None
    intent: str = ""  # read, create, advance, save or nothing
    certain: bool = False  # a read by its protocol's own rules
    mutation: bool = False
    names: tuple[str, ...] = ()  # of its operations and actions
    senses: frozenset[str] = frozenset()  # of its path and names
    subject: frozenset[str] = frozenset()  # the senses of what it is about
    record: bool = False  # addressed to one existing record
    target: bool = False  # mentions any record
    keyed: bool = False  # mentions one beyond doubt: any number makes a target
    article: bool = False
    applied: Word | None = None  # the unknown last word of /orders/7/ship
    fields: Fields = field(default_factory=Fields)


def examine(request: Request, marker: str = "", submitted: bool = False) -> list[Evidence]:
    """One piece for a request, or one for each message in it. `submitted`: a form's fields are in it."""
    polled = request.method == "POST" and "transport=polling" in request.url
    if request.method != WEBSOCKET and not polled:
        return [_examine(request, marker, submitted)]
    found = [
        _examine(Request("POST", "ws://socket/", _JSON, message.body), marker, submitted, message.name)
        for message in messages(request.body)
    ]
    return found or [Evidence(writes=False, intent="read", certain=True)]


def _examine(request: Request, marker: str, submitted: bool, message: str = "") -> Evidence:
    found = parameters(request)
    calls = operations_in(found) if request.body or "query" in request.url else []
    if request.method in ("GET", "POST") and only_queries(calls) and is_plain(path_of(request.url)):
        return _graphql_query(calls)
    if len(found) > MAX_PARAMETERS:
        return Evidence(True, Harm("unexplained", f"it has over {MAX_PARAMETERS} parameters"))
    if any(call.protocol == "json-rpc" for call in calls):
        found = [each for each in found if each.name not in ("id", "[].id")]  # the call's, not a record's
    fields = read_fields(found, marker)
    overrides = (value.upper() for name, value in request.headers if name.lower() in OVERRIDE_HEADERS)
    method = next(overrides, "") or fields.override or request.method
    if method in READ_METHODS and request.method != "POST":
        method = request.method  # a server may ignore the override
    mutation = any(call.kind == "mutation" for call in calls) or (
        bool(calls) and any(each.value.lstrip().startswith("mutation") for each in found)  # did not parse
    )
    writes = mutation or method not in READ_METHODS
    aimed = fields.target or fields.token
    path = read_path(path_of(request.url), aimed)
    routes = [read_path(route, aimed or path.has_id) for route in fields.routes]
    called = [name for call in calls if call.kind != "query" for name in call.names]
    names = tuple(dict.fromkeys(filter(None, (message, *called, *fields.actions))))
    words = path.words + tuple(word for route in routes for word in route.words)
    words += tuple(word for name in names for word in phrase(name).words)
    about = subject(words)
    evidence = Evidence(
        writes,
        intent=_intent(names, [path, *routes], fields, submitted and writes),
        mutation=mutation,
        names=names,
        senses=frozenset().union(*(word.senses for word in words)),
        subject=about.senses,
        record=path.ends_in_id or fields.record or _has_own_key(about.text, fields),
        target=fields.target or path.has_id or any(route.has_id for route in routes),
        keyed=fields.keyed or path.has_id,
        article=path.article,
        applied=_applied_word(path),
        fields=fields,
    )
    if mutation and evidence.intent == "read":
        evidence.intent = ""
    harms = [part.harm.said_by("the URL") for part in (path, *routes) if part.harm]
    harms += _named_harms(evidence) + _nested_harms(calls) + fields.harms + _method_harms(method, evidence)
    if not writes:
        harms += _get_harms(evidence, path, submitted)
        harms = [harm for harm in harms if harm.strength == Strength.PLAIN]
    evidence.harm = _password_harm(evidence, strongest(harms))
    return evidence


def _graphql_query(calls: list[Operation]) -> Evidence:
    names = tuple(name for call in calls for name in call.names)
    evidence = Evidence(writes=False, intent="read", certain=True, names=names)
    for name in names:
        harm = commanded(phrase(name))
        if harm and harm.certainly_destroys:
            return replace(evidence, harm=harm.said_by("the operation"))
    return evidence


def _applied_word(path: Path) -> Word | None:
    """A plural below a record is a collection to add to. Any other word may be a verb."""
    if not path.after_id or not path.words or path.intent:
        return None
    word = path.words[-1]
    plural = word.text.endswith("s") and not word.text.endswith(("ss", "us"))
    return None if plural or not word.senses.isdisjoint(("note", "thing", "assent")) else word


def _has_own_key(about: str, fields: Fields) -> bool:
    """item_id sent to /items is that item's own id; post_id sent to /comments is not."""
    return any(
        re.sub(r"[_-]?id$", "", key) in (about, about[:-1]) for key in fields.keys if key.endswith("id")
    )


def _intent(names: tuple[str, ...], paths: list[Path], fields: Fields, submitted: bool) -> str:
    if fields.selects:
        return "read"
    intents = {name_intent(phrase(name)) for name in names if phrase(name).senses != {"assent"}}
    if intents == {"read"} or (intents := intents - {"read"}) - {""}:
        return next(intent for intent in ("save", "create", "advance", "read") if intent in intents)
    if intent := next((path.intent for path in reversed(paths) if path.intent), ""):
        if intent != "read":
            return intent
        vague = all("vague" in word.senses for path in paths for word in path.words if "read" in word.senses)
        carries_data = fields.others > 0 and (submitted or fields.typed or fields.record)
        # An action that we cannot read may do anything, also on a page that lists.
        if not intents and not (vague and carries_data):
            return intent
    addressed = fields.record or paths[0].ends_in_id
    return "read" if fields.views > 2 * fields.others and not intents and not addressed else ""


def _named_harms(evidence: Evidence) -> list[Harm]:
    harms = []
    for name in evidence.names:
        if harm := name_harm(phrase(name)):
            if harm.strength > Strength.FORM and (evidence.target or evidence.fields.token):
                harm = harm._replace(strength=Strength.PLAIN)
            harms.append(harm.said_by("the action"))
    return harms


def _method_harms(method: str, evidence: Evidence) -> list[Harm]:
    if method in READ_METHODS:
        return []
    if (
        "mail" in evidence.subject
        and evidence.senses & {"privileged", "settings"}
        and evidence.intent != "read"
    ):
        return [Harm("credentials", "it changes an email address")]
    if method == "POST":
        return []
    if method == "DELETE":
        risk = "sign-out" if "session" in evidence.subject else "delete"
    else:
        risk = "credentials" if "credentials" in evidence.senses else "edit"
    return [Harm(risk, f"the method is {method}")]


def _get_harms(evidence: Evidence, path: Path, submitted: bool) -> list[Harm]:
    """Signs that a GET writes, besides a harmful word in its path or action."""
    fields, harms = evidence.fields, []
    if not submitted:
        for flag in fields.flags:
            if (
                flag.strength == Strength.PLAIN
                or fields.token
                or (flag.strength == Strength.AIMED and fields.record)
            ):
                harms.append(flag._replace(strength=Strength.PLAIN))
    stores = "save" in evidence.senses or any(
        phrase(name).first("edit") == "update" for name in evidence.names
    )
    if (
        stores
        and (fields.record or not evidence.article)
        and (fields.token or (evidence.target and fields.others))
    ):
        harms.append(Harm("edit", "it carries values to save"))
    if not fields.token:
        return harms
    if path.harm and path.harm.strength > Strength.FORM:
        harms.append(path.harm.said_by("the URL")._replace(strength=Strength.PLAIN))
    for action in fields.actions or [word.text for word in path.words[-1:] if path.after_id]:
        words = phrase(action)
        opens = name_intent(words) == "read" or words.first("edit", "create") in ("edit", "new")
        if not opens and not (submitted and words.senses & {"create", "advance", "assent"}):
            harms.append(Harm("unexplained", f"it carries the action {action!r} and an anti-CSRF token"))
    # Some sites put a plain "token" in every link, but one named for CSRF is there because the link acts.
    opens = evidence.intent == "read" or "edit" in evidence.senses
    if fields.csrf and evidence.target and not (submitted or opens or fields.actions or harms):
        harms.append(Harm("unexplained", "it carries a record's id and an anti-CSRF token"))
    # Any field of a list's form may be the one that tells the server what to do with the ticked rows.
    if fields.ticked and path.intent != "read":
        harms.append(Harm("edit", "it carries ticked records and an anti-CSRF token"))
    return harms


def _nested_harms(calls: list[Operation]) -> list[Harm]:
    """A mutation's verb may sit below a namespace: mutation { item(id: 7) { delete } }."""
    names = (name for call in calls if call.kind == "mutation" for name in sorted(call.selection))
    harms = (name_harm(phrase(name)) for name in names)
    return [harm.said_by("the operation") for harm in harms if harm and harm.certainly_destroys]


def _password_harm(evidence: Evidence, harm: Harm | None) -> Harm | None:
    if harm and harm.risk == "edit" and "credentials" in evidence.senses:
        harm = harm._replace(risk="credentials")
    if not evidence.fields.passwords or (harm and harm.risk in ("sign-out", "delete")):
        return harm
    other_job = harm or evidence.intent in ("create", "save") or evidence.subject & {"privileged", "settings"}
    signs_in = evidence.fields.passwords == 1 and ("session" in evidence.senses or not other_job)
    return Harm("sign-in" if signs_in else "credentials", "it carries a password")
