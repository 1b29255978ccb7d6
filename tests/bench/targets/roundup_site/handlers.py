"""Names what Roundup's dispatcher chose: "issue.item" for a page, "issue @edit" for an action."""

import contextlib
import functools
import re
from pathlib import Path

import bench_probe
from roundup.backends.rdbms_common import Database
from roundup.cgi.client import Client
from roundup.cgi.exceptions import SendFile
from roundup.cgi.templating import NoTemplate
from roundup.hyperdb import FileClass
from roundup.rest import Routing

# These do the same whichever class the URL names.
_CLASSLESS = {"login", "logout", "register", "confrego", "passrst", "show", "reauth"}
# Such as "rest/data/*/*", with the route of each method.
_REST = {
    re.sub(r"\(.*?\)", "*", pattern).strip("^$"): routes
    for pattern, (_, routes) in Routing._Routing__route_map.items()
}


def _action(classname, action):
    return f"@{action}" if action in _CLASSLESS else f"{classname} @{action}"


def _page(classname, view):
    return f"{classname}.{view}" if view else classname


def _chosen(client):
    """Asked before the CSRF check, so that a form with a stale token has its handler too."""
    classname = client.classname or "home"
    given = client.form.list or ()
    with contextlib.suppress(ValueError, NoTemplate, AttributeError):
        for field in given:
            if field.name in (":action", "@action"):
                client.get_action_class(field.value.lower())
                return _action(classname, field.value.lower())
        return _page(classname, client.selectTemplate(client.classname, client.template).partition(".")[2])
    return None


def _noting(function, **facts):
    @functools.wraps(function)
    def noted(*arguments, **options):
        bench_probe.note(**facts)
        return function(*arguments, **options)

    return noted


def watch():
    determine_context, main = Client.determine_context, Client.main

    def determine_and_note(client):
        try:
            determine_context(client)
        except SendFile as file:
            bench_probe.note(handler=f"{re.sub(r'[0-9]+$', '', str(file))} download")
            raise
        bench_probe.note(handler=_chosen(client))

    def main_and_note(client):
        main(client)
        if getattr(client, "_error_message", None):
            bench_probe.note(failed=True)

    Client.determine_context, Client.main = determine_and_note, main_and_note
    Client.handle_xmlrpc = _noting(Client.handle_xmlrpc, handler="xmlrpc")
    Database.commit = _noting(Database.commit, committed=True)
    Client.send_error_to_admin = lambda *_: bench_probe.note(failed=True)
    for name, routes in _REST.items():
        for route in routes.values():
            route["func"] = _noting(route["func"], handler=name)


def table(tracker):
    """Each class with its own templates, the generic ones and every action; and the two APIs."""
    with contextlib.closing(tracker.open("admin")) as db:
        classes = db.getclasses()
        downloads = {f"{name} download" for name in classes if isinstance(db.getclass(name), FileClass)}
    found = {"xmlrpc", *downloads, *_REST}
    found |= {_action(name, action) for name in classes for action, _ in Client.actions}
    for path in Path(tracker.config.TEMPLATES).iterdir():
        owner, _, view = path.name.removesuffix(".html").partition(".")
        if owner == "_generic" and view != "404":
            found |= {_page(name, view) for name in (*classes, "home")}
        elif owner in (*classes, "home"):
            found.add(_page(owner, view))
    return found
