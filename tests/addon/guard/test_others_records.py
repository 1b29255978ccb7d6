"""Ordinary applications in which somebody's record looks like ours."""

import pytest

from addon.guard import Removal
from addon.protocol.policy import Policy
from tests.addon.guard.cases import request
from tests.addon.guard.test_own_records import Crawl


def waiting():
    """A create of a note that nothing has shown yet, and a comment with the same text."""
    return Crawl().creates("POST /notes title=zq7", to="/").creates("POST /comments text=zq7", to="/")


@pytest.mark.parametrize(
    "text, body",
    [
        ("GET /notes", '<table><tr><td>Theirs<td>zq7<td><a href="/notes/5/edit">Edit</a></table>'),
        ("GET /notes", '<li><i>zq7</i> <a href="/notes/5">Theirs</a></li>'),
        ("GET /", '<div class=flash><b>zq7</b> was added to <a href="/notes/5">Theirs</a></div>'),
        ("GET /notes?name=zq7", '<div><b>zq7</b><p>Theirs <a href="/notes/5/edit">Edit</a></div>'),
        ("GET /notes", '<aside><li><a href="/notes/5">zq7</a></aside>'),
        ("GET /notes", [{"id": 5, "title": "Theirs", "last_comment": "zq7"}]),
        ("GET /notes", [{"id": 5, "attributes": {"title": "Theirs", "tag": "zq7"}}]),
    ],
)
def test_our_text_in_somebodys_row_proves_nothing(text, body):
    assert waiting().sees(text, body).proven == []


@pytest.mark.parametrize(
    "row",
    [
        '<tr><td>5<td>2027-01-04<td>zq7<td>Draft<td><a href="/notes/5">Show</a>',
        '<tr><td><b>Title:</b> <i>zq7</i> <a href="/notes/5">Show this note</a>',
        '<tr><td><a href="/notes/5">zq7</a> <a href="/notes/5#comments">No comments</a>',
    ],
)
def test_a_row_that_our_text_names_is_ours(row):
    assert waiting().sees("GET /notes", f"<table>{row}</table>").proven == ["5"]


def test_a_row_that_begins_otherwise_is_proven_by_its_own_page():
    crawl = waiting().sees("GET /notes", '<li><a href="/notes/5">Note five</a> <i>zq7</i>')
    assert crawl.sees("GET /notes/5", "<h1>zq7</h1>").proven == ["5"]


@pytest.mark.parametrize(
    "page, is_ours",
    [
        ("<title>Theirs - zq7</title><h1>Theirs</h1>", False),
        ("<header><h1>zq7</h1></header><main><h1>Theirs</h1></main>", False),
        ("<aside><h1>zq7</h1></aside><h2>Theirs</h2>", False),
        ("<h1>Theirs</h1><article><h1>zq7</h1></article>", False),
        ("<h1>Theirs</h1><form method=post action=/notes/5/comments><textarea>zq7</textarea></form>", False),
        ("<title>#5 - zq7 - Site</title>", True),
        ("<header><h1>Site</h1></header><article><header><h1>zq7</h1></header></article>", True),
        ("<h1><a href=/>Site</a></h1><h1>zq7</h1>", True),
    ],
)
def test_only_a_pages_own_heading_names_its_record(page, is_ours):
    crawl = Crawl().creates("POST /comments text=zq7", to="/notes/5").sees("GET /notes/5", page)
    assert bool(crawl.proven) == is_ours


def test_the_parent_that_answers_a_create_lends_its_id_to_no_child():
    assert not Crawl().creates("POST /notes/5/comments text=zq7", {"id": 5, "last": "zq7"}).proven
    assert not Crawl().creates("POST /cart/items note=zq7", {"id": 5, "name": "Cart", "note": "zq7"}).proven


@pytest.mark.parametrize("other", ["/books/2/notes/5", "/books/5"])
def test_the_same_number_under_another_parent_is_no_alias(other):
    crawl = Crawl().makes("books/1/notes", 5).sees(f"GET {other}", "<h1>zq7</h1>")
    assert not crawl.sends(f"DELETE {other}", cleans_up=True)


def test_projects_whose_names_share_their_words_are_two():
    crawl = Crawl().makes("acme/shop/issues", 5)
    for project, sent in (("shop", True), ("acme-shop", False), ("shop-data", False)):
        assert crawl.sends(f"DELETE /acme/{project}/issues/5", cleans_up=True) == sent


@pytest.mark.parametrize("name", ["project", "realm"])
@pytest.mark.parametrize("ours, theirs", [("alpha", "beta"), ("3", "4")])
def test_a_number_counts_only_in_the_project_that_a_parameter_chooses(name, ours, theirs):
    crawl = Crawl().creates(f"POST /notes?{name}={ours} title=zq7", to=f"/notes/5?{name}={ours}")
    crawl.sees(f"GET /notes/5?{name}={ours}", "<h1>zq7</h1>")
    for text in (
        "DELETE /notes/5?{}",
        "POST /notes/5/edit?{} title=zq7",
        "POST /notes/update id=5&title=zq7&{}",
    ):
        assert crawl.sends(text.format(f"{name}={ours}"), cleans_up=True), text
        assert not crawl.sends(text.format(f"{name}={theirs}"), cleans_up=True), text


def test_a_project_that_the_create_named_in_its_body_or_not_at_all():
    crawl = Crawl().creates("POST /notes title=zq7&project=alpha", {"id": 5, "title": "zq7"})
    assert crawl.sends("POST /notes/delete id=5&project=alpha", cleans_up=True)
    assert not crawl.sends("POST /notes/delete id=5&project=beta", cleans_up=True)
    assert not crawl.sends("DELETE /notes/5?db=archive2", cleans_up=True)


@pytest.mark.parametrize(
    "text",
    [
        "POST /notes/5/comments/delete id=5",
        "DELETE /notes/5/files/report",
        "POST /notes/delete selected[]=5&selected[]=shopping-list",
        'POST /notes/delete {"notes": [5, "shopping-list"]}',
    ],
)
def test_a_delete_that_names_a_second_record_is_held(text):
    assert not Crawl().makes("notes", 5).sends(text, cleans_up=True)


def test_a_switch_is_not_the_id_of_our_first_record():
    crawl = Crawl().makes("notes", 1)
    assert crawl.sends("POST /notes/delete id=1&confirm=1", cleans_up=True)
    assert not crawl.sends("POST /notes/delete slug=theirs&confirm=1", cleans_up=True)


@pytest.mark.parametrize(
    "rest",
    [
        "<aside>Recent: zq7</aside>",
        '<div class=recent><a href="/notes/5">zq7</a></div>',
        "<select><option>zq7</select>",
    ],
)
def test_a_proof_ends_when_only_the_surroundings_of_its_page_show_the_marker(rest):
    crawl = Crawl().makes("notes", 5).sees("GET /notes/5", f"<h1>Theirs</h1>{rest}")
    assert not crawl.sends("DELETE /notes/5", cleans_up=True)


@pytest.mark.parametrize(
    "control",
    [
        '<a href="/files/2" data-method=delete>x</a>',
        '<form method=post action="/files/2"><input type=hidden name=_method value=delete></form>',
        '<a href="/delete_file.php?id=2">x</a>',
    ],
)
def test_a_child_at_an_address_of_its_own_keeps_our_record(control):
    page = f"<h1>zq7</h1><div>Theirs {control}</div>"
    assert not Crawl().makes("notes", 5).sees("GET /notes/5", page).sends("DELETE /notes/5", cleans_up=True)
    ours = Crawl().makes("notes", 5).creates("POST /notes/5/files name=zq7", to="/notes/5")
    assert ours.sees("GET /notes/5", page).sends("DELETE /notes/5", cleans_up=True)


def test_a_child_that_was_there_before_is_not_taken_along():
    for field, sent in (("category_id=2", True), ("attachment_ids[]=2", False), ("children=2", False)):
        crawl = Crawl().creates(f"POST /notes title=zq7&{field}", {"id": 5, "title": "zq7"})
        assert crawl.sends("DELETE /notes/5", cleans_up=True) == sent
    assert not Crawl().makes("notes", 5).sends("POST /notes/5/edit title=zq7&attachment_id=2")


@pytest.mark.parametrize(
    "rest, is_borrowed",
    [("commit=Delete+note&confirm=yes", True), ("image=theirs.jpg", False), ("slug=theirs", False)],
)
def test_a_siblings_delete_is_borrowed_only_if_nothing_else_in_it_is_the_siblings(rest, is_borrowed):
    crawl = Crawl().makes("notes", 5)
    (creation,) = crawl.memory.ledger.creations.values()
    removal = Removal(Policy(marker="zq7"), crawl.memory)
    assert any(removal.aimed_at(creation, request(f"POST /notes/delete id=3&{rest}"))) == is_borrowed
    assert any(removal.aimed_at(creation, request(f"POST /notes/delete id=5&{rest}")))


@pytest.mark.parametrize("address, is_own", [("/notes/5", True), ("/notes?id=5", False)])
def test_no_delete_is_made_up_for_a_filtered_collection(address, is_own):
    crawl = Crawl().creates("POST /notes/create title=zq7", {"id": 5})
    crawl.sees(f"GET {address}", [{"id": 5, "title": "zq7"}])
    (creation,) = crawl.memory.ledger.creations.values()
    assert Removal(Policy(marker="zq7"), crawl.memory).has_own_path(creation) == is_own


@pytest.mark.parametrize(
    "message, accepted",
    [
        ('<p class="alert alert-danger">Choose a date</p>', False),
        ("<ul class=errorlist><li>Required</ul>", False),
        ("<p class=error></p><p class=success>Saved</p><a class=btn-danger>Cancel</a>", True),
    ],
)
def test_a_form_that_comes_back_empty_with_an_error_made_no_record(message, accepted):
    page = f"{message}<form method=post><input name=title></form>"
    redirected = Crawl().creates("POST /notes title=zq7", to="/start").sees("GET /start", page)
    for crawl in (Crawl().creates("POST /notes title=zq7", page), redirected):
        assert [each.accepted for each in crawl.memory.ledger.creations.values()] == [accepted]


def test_a_form_that_keys_its_rows_by_id_edits_each_of_them():
    crawl, inline = Crawl().makes("notes", 5), "POST /notes/5/edit title=zq7&files[2][name]=zq7"
    assert crawl.sends("POST /notes/save id=5&title[5]=zq7") and crawl.sends(inline)
    assert not crawl.sends("POST /notes/save id=5&title[5]=zq7&title[6]=zq7")
    assert not crawl.sees("GET /notes/5/files", [{"id": 2, "name": "Theirs"}]).sends(inline)
