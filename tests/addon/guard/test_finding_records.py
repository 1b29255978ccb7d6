"""Which create a record is credited to, and what finds a record that has no page of its own."""

import pytest
from msgspec.structs import replace

from addon.guard import Guard, Removal
from addon.protocol.cause import Control
from addon.protocol.policy import Policy
from tests.addon.guard.cases import SITE, request
from tests.addon.guard.test_own_records import BLANK, Crawl

COMMENT = '<div><b>Ann</b><a href="{}/{}" data-method=delete>Delete</a><p>{}</p></div>'


def commented(to="/posts/1", crawl=None):
    cause = replace(BLANK, page=f"{SITE}/posts/1")
    return (crawl or Crawl(sweeps=True)).sees("POST /posts/1/comments text=zq7", "", 303, to, cause)


def credited(crawl):
    return {
        each.url.removeprefix(SITE): each.ids[0].value
        for each in crawl.memory.ledger.creations.values()
        if each.ids
    }


def test_a_comment_is_proven_by_the_number_that_its_answer_gave():
    page = COMMENT.format("/comments", 7, "Theirs") + COMMENT.format("/comments", 8, "zq7")
    crawl = commented("/posts/1#comment-8").sees("GET /posts/1", page)
    assert crawl.sends("DELETE /comments/8", cleans_up=True)
    assert not crawl.sends("DELETE /comments/7", cleans_up=True)
    assert commented().sees("GET /posts/1", page).proven == []


def test_of_comments_side_by_side_the_one_that_the_page_lacked_is_ours():
    links = [f'<a href="/posts/1/comments/{n}" data-method=delete>Delete</a>' for n in (7, 8, 9)]
    for added, proven in (
        (f"{links[1]}<p>zq7</p>", ["8"]),
        (f"{links[1]}<p>zq7</p>{links[2]}<p>Theirs</p>", []),
    ):
        crawl = commented(crawl=Crawl(sweeps=True).sees("DELETE /posts/1/comments/7", outcome="held"))
        assert crawl.sees("GET /posts/1", f"<div>{links[0]}<p>Theirs</p>{added}</div>").proven == proven


@pytest.mark.parametrize(
    "page",
    [
        '<li><b>zq7</b><a href="/posts/8/delete">Delete</a></li>',
        '<div><p>zq7</p><p>Theirs <span data-url="/comments/7/delete">Delete</span></div>',
        '<table><tr><td>Theirs<td>zq7<td><a href="/comments/7/delete">Delete</a></table>',
        '<li>zq7 <a href="/comments/8">Theirs</a> <a href="/comments/8/delete">Delete</a></li>',
        '<li>zq7<a href="/comments/7/delete">Delete</a><li>Theirs<a href="/comments/9/delete">Delete</a>',
        '<aside><li>zq7<a href="/comments/8/delete">Delete</a></aside>',
    ],
)
def test_somebodys_delete_near_our_text_proves_nothing(page):
    assert commented("/posts/1#comment-8").sees("GET /posts/1", page).proven == []


def test_a_rows_delete_may_be_another_script_than_its_page():
    row = '<li><a href="/term.php?tag_id=5">zq7</a><a href="/tags.php?action=delete&tag_id={}">Delete</a>'
    crawl = Crawl(sweeps=True).creates("POST /compose name=zq7", to="/term.php?tag_id=5")
    crawl.sees("GET /term.php?tag_id=5", "<h1>zq7</h1>")
    for id, sent in ((6, False), (5, True)):
        delete = f"GET /tags.php?action=delete&tag_id={id}"
        assert crawl.sees("GET /tags.php", row.format(id)).sends(delete, cleans_up=True) == sent


def test_a_record_goes_to_the_create_of_its_kind():
    crawl = commented(crawl=Crawl()).creates("POST /projects/x/documents title=zq7&file=zq7.png", to="/")
    for link, label in (("/attachments/3", "zq7.png"), ("/documents/4", "zq7")):
        crawl.sees("GET /", f'<a href="{link}">{label}</a>').sees(f"GET {link}", f"<h1>{label}</h1>")
    assert sorted(crawl.proven) == ["3", "4"] and "/posts/1/comments" not in credited(crawl)


def test_a_preview_a_redirect_with_an_error_and_a_carried_search_make_no_record():
    crawl = Crawl().creates("POST /tags name=zq7", to="/tags?error=1")
    crawl.sees("POST /text text=zq7", "<p>zq7</p>", cause=replace(BLANK, control=Control("Preview")))
    searched = replace(BLANK, page=f"{SITE}/?where=zq7", control=Control("Use"))
    crawl.sees("POST /?where=zq7 layout=wide", "", 303, "/", searched)
    assert not [each for each in crawl.memory.ledger.creations.values() if each.accepted]


def test_what_the_create_itself_gave_our_record_does_not_keep_it():
    made = {"id": 5, "title": "zq7", "tags": [{"id": 9, "note": 5, "text": "a"}]}
    for tag, sent in (('"text": "a"', True), ('"text": "b"', False), ('"text": "a", "id": 9', False)):
        crawl = Crawl().creates(f'POST /notes {{"title": "zq7", "tags": [{{{tag}}}]}}', made)
        crawl.sees("GET /notes/5/tags", made["tags"])
        assert crawl.sees("GET /notes/5", made).sends("DELETE /notes/5", cleans_up=True) == sent
    unwatch = '<h1>zq7</h1><a href="/watch?object_id=5&object_type=note" data-method=delete>Unwatch</a>'
    assert Crawl().makes("notes", 5).sees("GET /notes/5", unwatch).sends("DELETE /notes/5", cleans_up=True)


def test_our_own_upload_is_no_child_of_somebodys():
    uuid = "799b4ef4-0210-4c4a-9f08-db1608565618"
    crawl = Crawl().creates("POST /attachments file=zq7.png", {"uuid": uuid})
    crawl.creates(f"POST /notes title=zq7&files={uuid}", {"id": 5, "title": "zq7"})
    assert crawl.sends("DELETE /notes/5", cleans_up=True)


@pytest.mark.parametrize(
    "listed, is_ours",
    [
        ('<li><a href="/notes/4">Theirs</a>', True),
        ('<div><a href="/notes/6">zq7</a> <a href="/notes/6">#6</a></div>', True),
        ('<li><a href="/notes/6">Theirs</a>', False),
        ([{"id": 6, "title": "Theirs"}], False),
    ],
)
def test_a_record_below_somebodys_was_there_before(listed, is_ours):
    assert (
        Crawl().makes("notes", 5).sees("GET /notes", listed).sends("POST /notes/5/edit title=zq7") == is_ours
    )


@pytest.mark.parametrize(
    "path, is_read", [("5/files", True), ("5/ship", False), ("5/delete", False), ("6/files", False)]
)
def test_cleanup_reads_only_what_our_record_shows(path, is_read):
    crawl = Crawl().makes("notes", 5)
    (creation,) = crawl.memory.ledger.creations.values()
    removal = Removal(Policy(marker="zq7"), crawl.memory)
    assert removal.reads_within(request(f"GET /notes/{path}"), creation) == is_read


def test_a_page_that_is_named_after_its_kind_lends_us_no_delete():
    crawl = Crawl().creates("POST /wiki/new title=zq7", to="/wiki/zq7").sees("GET /wiki/zq7", "<h1>zq7</h1>")
    (creation,) = crawl.memory.ledger.creations.values()
    assert not any(
        Removal(Policy(marker="zq7"), crawl.memory).aimed_at(creation, request("DELETE /wiki/Wiki/2"))
    )
    assert crawl.sends("DELETE /wiki/zq7", cleans_up=True)
    assert not crawl.sends("DELETE /wiki/Wiki/zq7", cleans_up=True)


@pytest.mark.parametrize(
    "page, action, is_sent",
    [
        ("/notes/2", "/notes/2/comments", False),
        ("/ann/shop/wiki?action=new", "/ann/shop/wiki?action=new", False),
        ("/bob/site/wiki?action=new", "/bob/site/wiki?action=new", False),
        ("/notes/5", "/notes/5/comments", True),
        ("/ann/zq7/wiki?action=new", "/ann/zq7/wiki?action=new", True),
        ("/ann/shop/labels", "/ann/shop/labels", True),
        ("/notes/2", "/notes", True),
        ("/notes/new", "/notes/new", True),
        ("/orders/2", "/orders/2/comments", True),
    ],
)
def test_a_form_in_somebodys_record_is_held_once_ours_has_the_same_page(page, action, is_sent):
    crawl = Crawl().makes("notes", 5).creates("POST /repo/create name=zq7", to="/ann/zq7")
    crawl.sees("GET /ann/zq7", "<h1>zq7</h1>").sees("GET /ann/zq7/wiki")
    form = request(f"POST {action} title=zq7"), replace(BLANK, page=SITE + page)
    assert Guard(Policy(marker="zq7"), crawl.memory, explores=True).judge(*form).deliver == is_sent
    assert Guard(Policy(marker="zq7"), crawl.memory).judge(*form).deliver
    assert Guard(Policy(marker="zq7", writes="all"), crawl.memory, explores=True).judge(*form).deliver
