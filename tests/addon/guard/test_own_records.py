"""What proves a record ours, and which requests then pass."""

import json
import time

import pytest
from msgspec.structs import replace

from addon.guard import Memory, Witness
from addon.protocol.cause import Cause, Control
from addon.protocol.records import Record
from tests.addon.guard.cases import SITE, click, guard, request

BLANK = Cause("action", f"{SITE}/start", event="submit", control=Control("Create"), form="blank", marked=True)
FILLED = replace(BLANK, control=Control("Save", element="button"), form="filled")


class Crawl:
    def __init__(self, sweeps=False):
        self.memory = Memory()
        self.witness = Witness(self.memory.ledger, "zq7", sweeps)

    def sees(self, text, body="", status=200, to="", cause=Cause("link"), **fields):  # noqa: B008
        is_page = isinstance(body, str)
        record = Record.of(request(text), cause, time=time.time(), status=status, **fields)
        record.content_type = "text/html" if is_page else "application/json"
        record.response_body = (body if is_page else json.dumps(body)).encode()
        record.response_headers = (("Location", to),) if to else ()
        self.witness.observe(record)
        self.memory.learn(record)
        return self

    def creates(self, text, body="", to=""):
        return self.sees(text, body, 303 if to else 200, to, BLANK, rule="blank-form")

    def makes(self, kind, id):
        return self.creates(f"POST /{kind} title=zq7", to=f"/{kind}/{id}").sees(
            f"GET /{kind}/{id}", "<h1>zq7</h1>"
        )

    def sends(self, text, cause=None, **options):
        cause = cause or (FILLED if "zq7" in text.partition(" ")[2].partition(" ")[2] else click(""))
        verdict = guard(self.memory, **options).judge(request(text), cause)
        return verdict.deliver and verdict.rule == "own-record"

    @property
    def proven(self):
        return [
            id.value for each in self.memory.ledger.creations.values() if each.is_proven for id in each.ids
        ]


SENT = """
POST /notes/5/edit title=zq7&category_id=2&price=10
PUT /notes/5 {"id": 5, "title": "zq7"}
PATCH /notes/5.json {"done": true}
POST /notes/edit/5 title=zq7
POST /notes/update id=5&title=zq7
POST /notes/5/close
POST /notes/5/edit title=zq7&keyword=zq7&category=2
POST /notes/5/edit title=zq7&default_colour=red
POST /notes/5/edit title=zq7&assignedto=1
POST /notes/5/frobnicate
POST /notes/5 status=2
DELETE /notes/5
DELETE /notes {"ids": [5]}
GET /notes/delete?id=5
POST /notes action=delete_selected&select_across=0&index=0&_selected_action=5
POST /note_delete.php note_id=5
"""
HELD = """
DELETE /notes/6
DELETE /notes/55
DELETE /orders/5
DELETE /archive/notes/5
DELETE /books/1/notes/5
DELETE /notes/comment/5
POST /notes/delete?type=comment id=5
POST /notes/delete comment_id=5
POST /notes/delete what=comment&id=5
POST /delete.php id=5
DELETE /notes {"ids": [5, 6]}
POST /notes/delete ids=5,6
POST /notes/delete id=5&items=6,7
POST /notes/delete id=5&delete[6]=on
POST /notes/delete id=5&data={"also":[6]}
POST /notes/5/delete id=6
POST /notes/5/delete cascade=true
POST /notes/5/delete scope=all
POST /notes action=delete_selected&select_across=1&_selected_action=5
POST /notes action=delete_selected&_selected_action=5&_selected_action=6
POST /notes action=delete_selected&_selected_action=5&form-0-id=6
DELETE /notes/5/comments/9
DELETE /orders/7/notes/5
POST /orders/7/edit note_id=5
POST /notes/5/merge
POST /notes/merge/5
POST /notes/5/join into=6
POST /notes/5/join target=shopping-list
POST /notes/5/add item=6
POST /notes/5/move
POST /notes/5/edit title=zq7&apply_to_all=1
POST /notes/5/edit title=zq7&to_id=6
POST /notes/5/edit title=zq7&parent_id=6
POST /notes/5/edit title=zq7&note_id=6
POST /notes/5/edit title=zq7&children[]=6
POST /notes/5/edit title=zq7&files=6&files=7
POST /notes/5/edit title=zq7&is_default=on
POST /notes/5/edit title=zq7&notify=1
POST /notes/5/edit title=zq7&webhook_url=http://zq7.example.com
POST /notes/5/edit title=zq7&password=zq7
PUT /notes/5 {"title": "zq7", "items": [{"id": 6}]}
POST /notes/5/send
POST /notes/5/pay
POST /notes/5/members name=zq7
POST /notes/5/hooks url=zq7
POST /notes/5/keys
POST /notes/5/run
POST /notes/5/logout
"""


@pytest.mark.parametrize("text", SENT.strip().splitlines() + HELD.strip().splitlines())
def test_a_request_passes_only_if_it_acts_on_our_record_alone(text):
    assert Crawl().makes("notes", 5).sends(text, cleans_up=True) == (text in SENT.splitlines())


def test_the_users_settings_come_first():
    crawl, edit = Crawl().makes("notes", 5), "POST /notes/5/edit title=zq7"
    assert crawl.sends(edit)
    assert not crawl.sends(edit, writes="none")
    assert not crawl.sends(edit, hold=("edit",))
    assert not crawl.sends(edit, Cause("hint"))


@pytest.mark.parametrize("kind", ["users", "api_keys", "webhooks", "groups"])
def test_kinds_that_act_beyond_the_record_are_never_changed(kind):
    assert not Crawl().makes(kind, 5).sends(f"DELETE /{kind}/5", cleans_up=True)


def test_the_owner_before_a_name_is_not_its_kind():
    for place, sent in (("admin", True), ("user", False), ("admins", False)):
        crawl = Crawl().creates("POST /repo/create name=zq7", to=f"/{place}/zq7")
        crawl.sees(f"GET /{place}/zq7", "<h1>zq7</h1>")
        assert crawl.sends(f"POST /{place}/zq7/settings action=delete", cleans_up=True) == sent


def test_an_order_is_edited_but_takes_no_other_step():
    crawl = Crawl().makes("orders", 5)
    assert crawl.sends("POST /orders/5/edit title=zq7")
    assert not crawl.sends("POST /orders/5/approve")
    assert not crawl.sends("POST /orders/5/confirm")


def test_a_record_that_acts_on_others_takes_only_its_own_form():
    crawl = Crawl().makes("pulls", 5)
    assert crawl.sends("POST /pulls/5/edit title=zq7")
    assert not crawl.sends("POST /pulls/5/update")
    assert not crawl.sends("POST /pulls/5/cleanup", cleans_up=True)


def test_what_every_page_sends_to_itself_is_not_about_our_record():
    crawl, here = Crawl().makes("notes", 5), click("Hide tips", "/notes/5")
    crawl.sees("POST /alice/settings title=x", cause=click("Save", "/alice/settings"), outcome="held")
    assert crawl.sends("POST /notes/5/settings title=x") and crawl.sends("POST /notes/5 layout=wide", here)
    crawl.sees("POST /start layout=wide", cause=click("Hide tips"), outcome="held")
    for text in ("POST /notes/5 layout=wide", "POST /notes/5 lang=de", "GET /notes/5?tips=off"):
        assert not crawl.sends(text, here), text


def test_only_a_spare_record_is_deleted_and_its_id_is_then_nobodys():
    crawl = Crawl().makes("notes", 5).makes("notes", 6)
    assert not crawl.sends("DELETE /notes/5")
    assert not crawl.sends("POST /notes/6/edit title=zq7")
    assert crawl.sends("DELETE /notes/6")
    crawl.sees("DELETE /notes/6", status=204, risk="delete")
    crawl.sees("GET /notes/6", "<h1>Somebody's new note</h1>")
    assert not crawl.sends("DELETE /notes/6", cleans_up=True)
    assert crawl.makes("notes", 6).sends("POST /notes/6/edit title=zq7")


def test_what_was_sent_for_our_record_is_remembered_against_the_others():
    crawl = Crawl().makes("notes", 5)
    crawl.sees("GET /notes/x?id=5", cause=click("Delete"), risk="delete", rule="own-record")
    assert guard(crawl.memory).judge(request("GET /notes/x?id=6"), Cause("link")).rule == "remembered"


ROW = '<ul><li><b>zq7</b> <a href="/notes/{}/edit">Edit</a></li></ul>'
NOT_OURS = {
    "an upsert of a record that was seen": lambda c: c.sees("GET /notes/5").makes("notes", 5),
    "an upsert below a higher id": lambda c: c.sees("GET /notes/9").makes("notes", 5),
    "an upsert of a listed record": lambda c: c.sees("GET /api/notes", [{"id": 5}]).creates(
        "POST /api/notes title=zq7", {"id": 5, "title": "zq7"}
    ),
    "an upsert of an old record": lambda c: c.creates(
        "POST /api/notes title=zq7", {"id": 5, "title": "zq7", "created_at": "2020-01-01T10:00"}
    ),
    "the parent in the path": lambda c: c.creates("POST /notes/5/comments text=zq7", to="/notes/5").sees(
        "GET /notes/5", "<h1>zq7</h1>"
    ),
    "the parent in the answer": lambda c: c.creates(
        "POST /api/comments text=zq7&note_id=5", {"id": 5, "last": "zq7"}
    ),
    "a comment on a page that was never seen": lambda c: c.creates(
        "POST /comments text=zq7", to="/notes/5"
    ).sees("GET /notes/5", "<h1>Theirs</h1><p>zq7</p>"),
    "a comment in a list's row": lambda c: c.creates("POST /comments text=zq7", to="/").sees(
        "GET /", ROW.format(5)
    ),
    "a row with two ids": lambda c: c.creates("POST /notes text=zq7", to="/").sees(
        "GET /", '<li>zq7 <a href="/notes/5">a</a><a href="/notes/6">b</a>'
    ),
    "a title with no create behind it": lambda c: c.creates("POST /notes text=zq7", to="/").sees(
        "GET /notes/5", "<title>Theirs, in the workspace zq7</title>"
    ),
    "a search's echo": lambda c: c.creates("POST /notes text=zq7", to="/").sees(
        "GET /notes?q=zq7", '<div><b>zq7</b><a href="/notes/5">Theirs</a></div>'
    ),
    "an id beside another number": lambda c: c.creates(
        "POST /api/notes title=zq7", {"id": 57, "number": 3, "title": "zq7"}
    ),
    "a comment in somebody's JSON": lambda c: c.creates(
        "POST /api/comments text=zq7", to="/api/notes/5"
    ).sees("GET /api/notes/5", {"id": 5, "title": "Theirs", "last_comment": "zq7"}),
    "a deleted record among the recent actions": lambda c: (
        c.makes("notes", 5)
        .sees("DELETE /notes/5", status=204, risk="delete")
        .creates("POST /notes title=zq7", to="/")
        .sees("GET /", ROW.format(5))
    ),
    "a filter by our record": lambda c: (
        c.creates("POST /tags title=zq7", to="/")
        .sees("GET /", '<a href="/notes?tag=5">zq7</a>')
        .sees("GET /notes?tag=5", "<h1>zq7</h1>")
    ),
    "an id that shows no marker": lambda c: c.creates("POST /api/notes title=zq7", {"id": 5}),
    "an edit under --writes all": lambda c: c.sees(
        "POST /notes/save title=zq7", {"id": 5, "title": "zq7"}, cause=FILLED
    ),
}
OURS = {
    "a row after a redirect": lambda c: c.creates("POST /notes/add text=zq7", to="/").sees(
        "GET /", ROW.format(5)
    ),
    "an id, and then its record": lambda c: c.creates("POST /api/notes title=zq7", {"id": 5}).sees(
        "GET /api/notes/5", {"id": 5, "title": "zq7"}
    ),
    "a list after a bare answer": lambda c: c.creates("POST /api/notes title=zq7", {"ok": True}).sees(
        "GET /api/notes", {"items": [{"id": 4, "title": "Theirs"}, {"id": 5, "title": "zq7"}]}
    ),
    "an id that is named after its kind": lambda c: c.creates(
        "POST /notes/create name=zq7", {"note_id": "5"}
    ).sees("GET /notes/get?note_id=5", {"note": {"note_id": "5", "name": "zq7"}}),
    "a number within a segment": lambda c: c.creates("POST /issue title=zq7", to="/issue5?ok=created").sees(
        "GET /issue5", "<title>Issue 5: zq7</title>"
    ),
    "a link of another resource, and then its page": lambda c: (
        c.creates("POST /compose title=zq7", to="/")
        .sees("GET /", '<a href="/post.php?post=5">zq7</a>')
        .sees("GET /post.php?post=5", "<h1>zq7</h1>")
    ),
    "the same number as its category": lambda c: c.creates(
        "POST /notes title=zq7&category=5", to="/notes/5"
    ).sees("GET /notes/5", "<h1>zq7</h1>"),
}


@pytest.mark.parametrize("name", [*OURS, *NOT_OURS])
def test_what_proves_a_record_ours(name):
    assert (OURS | NOT_OURS)[name](Crawl()).proven == (["5"] if name in OURS else [])


@pytest.mark.parametrize(
    "text, body",
    [
        ("GET /notes/5", '<h1>zq7</h1><a href="/notes/5/files/2">Theirs</a>'),
        ("GET /notes/5/delete", '<h1>zq7</h1><ul><li><a href="/files/2">Theirs</a></ul>'),
        ("GET /notes/5", '<h1>zq7</h1><a href="/notes/5/files/report.pdf">Theirs</a>'),
        ("GET /notes/5/files", [{"id": 2, "name": "Theirs"}]),
        ("GET /notes/5", {"id": 5, "title": "zq7", "files": [{"id": 2, "note_id": 5}]}),
    ],
)
def test_a_record_that_holds_others_is_not_deleted(text, body):
    crawl = Crawl().makes("notes", 5).sees(text, body)
    assert crawl.sends("POST /notes/5/edit title=zq7")
    assert not crawl.sends("DELETE /notes/5", cleans_up=True)


def test_what_we_made_within_our_record_does_not_keep_it():
    crawl = (
        Crawl().makes("notes", 5).creates("POST /notes/5/tasks text=zq7", {"redirect": "/notes/5/tasks/1"})
    )
    crawl.sees(
        "GET /notes/5",
        f'<h1>zq7</h1><a href="/notes/5/tasks/1">1</a><a href="/notes/5/commit/{"a1" * 20}">a1</a>',
    )
    crawl.sees("GET /notes/5", '<h1>zq7</h1><a href="/notes/5/tasks?assignee=2">Filter</a>')
    assert crawl.sends("DELETE /notes/5", cleans_up=True)


def test_a_graphql_mutation_must_be_one_and_of_our_resource():
    def mutation(fields, **variables):
        return "POST /graphql " + json.dumps({"query": f"mutation {{ {fields} }}", "variables": variables})

    created = {"data": {"createNote": {"id": "5", "title": "zq7"}}}
    crawl = Crawl().creates(mutation("createNote(title: $t) { id }", t="zq7"), created)
    assert crawl.sends(mutation("deleteNote(id: 5)"), cleans_up=True)
    assert crawl.sends(mutation("deleteNote(id: $id)", id="5"), cleans_up=True)
    for fields in (
        "deleteOrder(id: 5)",
        "deleteNote(ids: [5, 6])",
        "deleteNote(id: 5) deleteNotes",
        'a: deleteNote(id: 5) b: deleteNote(id: "x")',
        "deleteNote(id: 6, reason: 5)",
    ):
        assert not crawl.sends(mutation(fields), cleans_up=True), fields
    assert not crawl.sends(mutation("deleteNote(id: $other)", id="5", other="theirs"), cleans_up=True)


def test_searches_and_refused_forms_are_no_creates():
    crawl = Crawl()
    crawl.sees("POST /notes q=zq7", cause=replace(BLANK, form="search"), rule="view-control")
    crawl.creates("POST /notes/search text=zq7", "<p>Nothing found</p>")
    crawl.creates("POST /notes title=zq7", "<form method=post><input name=title value=zq7></form>")
    crawl.creates("POST /api/notes title=zq7", {"errors": ["too short"]})
    crawl.sees("POST /notes title=zq7", status=422, cause=BLANK, rule="blank-form")
    crawl.creates("POST /notes title=zq7", to="/start")
    crawl.sees("GET /start", "<form method=post><input name=title value=zq7></form>")
    assert not [each for each in crawl.memory.ledger.creations.values() if each.accepted]
