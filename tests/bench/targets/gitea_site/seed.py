"""Gitea's records, made through its API and, where that has no call, its forms."""

import base64
import json
from urllib.parse import urlencode

from tests.bench.targets.base import OTHER_USERNAME, PASSWORD, USERNAME
from tests.bench.targets.client import Client

DEMO = f"{USERNAME}/demo"


def _encoded(text):
    return base64.b64encode(text.encode()).decode()


def _api(origin, username):
    headers = {
        "Authorization": f"Basic {_encoded(f'{username}:{PASSWORD}')}",
        "Content-Type": "application/json",
    }
    client = Client(origin)

    def call(path, method="POST", **fields):
        return json.loads(client.fetch(f"/api/v1/{path}", json.dumps(fields), headers, method) or "{}")

    return call


def fill(client):
    """`client` has the administrator's session."""
    own, other = (_api(client.origin, username) for username in (USERNAME, OTHER_USERNAME))
    _account(own)
    _repository(own, other)
    _organisation(own)
    other("user/repos", name="recipes", auto_init=True, readme="Default")

    def form(path, **fields):
        client.fetch(path, urlencode({"_csrf": client.cookies["_csrf"], **fields}))

    form(f"/{DEMO}/projects/new", title="Road map", template_type=1)
    form(f"/{DEMO}/issues/projects", issue_ids=1, id=1)


def _account(own):
    own("user/emails", emails=["ada@example.test"])
    own(f"users/{USERNAME}/tokens", name="backup", scopes=["read:repository"])
    own("user/applications/oauth2", name="Dashboard", redirect_uris=["http://127.0.0.1/callback"])


def _repository(own, other):
    own("user/repos", name="demo", auto_init=True, readme="Default", issue_labels="Default")
    demo = f"repos/{DEMO}"
    own(f"{demo}/collaborators/{OTHER_USERNAME}", "PUT", permission="write")
    own(f"{demo}/contents/src/app.py", content=_encoded('print("hello")\n'), message="Add the program")
    other(f"{demo}/contents/NOTES.md", content=_encoded("# Notes\n"), message="Add notes", new_branch="notes")
    own(f"{demo}/milestones", title="v1")
    own(f"{demo}/issues", title="The greeting is too short", body="Say more.", labels=[1], milestone=1)
    other(f"{demo}/issues/1/comments", body="Confirmed.")
    other(f"{demo}/issues", title="Add a licence", assignees=[USERNAME])
    own(f"{demo}/issues", title="Choose a name", closed=True)
    other(f"{demo}/pulls", title="Add notes", head="notes", base="main")
    own(f"{demo}/releases", tag_name="v0.1", name="First release")
    own(f"{demo}/tags", tag_name="nightly")
    own(f"{demo}/wiki/new", title="Home", content_base64=_encoded("Welcome.\n"))
    own(f"{demo}/actions/variables/REGION", value="north")


def _organisation(own):
    own("orgs", username="acme")
    own("orgs/acme/repos", name="website", auto_init=True, readme="Default")
    team = own("orgs/acme/teams", name="developers", permission="write", units=["repo.code", "repo.issues"])
    own(f"teams/{team['id']}/members/{OTHER_USERNAME}", "PUT")
    own(f"teams/{team['id']}/repos/acme/website", "PUT")
