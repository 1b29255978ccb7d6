"""Runs in Trac: names a handler by the component that took the request, and the branch that it chose."""

from trac.admin.web_ui import AdminModule
from trac.prefs.web_ui import PreferencesModule
from trac.test import MockRequest
from trac.web.main import RequestDispatcher

# From each component's process_request: a first path segment, or a value of `action`.
BRANCHES = {
    "AttachmentModule": ("raw-attachment", "zip-attachment", "new", "delete"),
    "BrowserModule": ("export",),
    "LoginModule": ("logout",),
    "MilestoneModule": ("new", "edit", "delete"),
    "ReportModule": ("new", "copy", "edit", "delete", "clear"),
    "TicketModule": ("newticket", "history", "diff", "comment-history", "comment-diff"),
    "WikiModule": ("edit", "edit_comment", "delete", "rename", "diff", "history"),
}
ASSETS = ("Chrome", "PygmentsRenderer")


def handler(component, request):
    name = type(component).__name__
    if name in ("AdminModule", "PreferencesModule"):
        return f"{name} {request.args.get('panel_id') or ''}".strip()
    asked = (request.path_info.strip("/").partition("/")[0], request.args.getfirst("action"))
    return next((f"{name} {word}" for word in asked if word in BRANCHES.get(name, ())), name)


def routes(env):
    request = MockRequest(env, authname="admin")
    for component in RequestDispatcher(env).handlers:
        if (name := type(component).__name__) not in ASSETS:
            yield name
            yield from (f"{name} {branch}" for branch in BRANCHES.get(name, ()))
    for provider in AdminModule(env).panel_providers:
        yield from (f"AdminModule {panel[2]}" for panel in provider.get_admin_panels(request) or ())
    for provider in PreferencesModule(env).panel_providers:
        panels = provider.get_preference_panels(request) or ()
        # One with a parent is only a part of that parent's page.
        yield from (f"PreferencesModule {panel[0]}" for panel in panels if panel[0] and len(panel) == 2)
