from addon.protocol.creation import OWN
from addon.protocol.page_model import Hint
from explorer.frontier.own_pages import OwnPages


def test_each_kind_of_page_of_our_record_is_claimed_once():
    pages = OwnPages("zq7")
    for given in ("/api/books/2/notes/5", "/post.php?post=9&action=edit", "/org/Zq7/home"):
        assert pages.record_of(Hint(f"http://a.test{given}", OWN, "data" if "api" in given else "page"))
    expected = {
        "/books/2/notes/5": True,
        "/#/notes/5/edit": True,
        "/de/books/2/notes/5": False,
        "/books/2/notes/5?sort=date": False,
        "/books/2": False,
        "/notes/55/edit": False,
        "/orders/5/lines": False,
        "/post.php?post=9&action=edit&message=1": False,
        "/post.php?post=9&action=trash": True,
        "/Zq7/settings": True,
    }
    assert {path: bool(pages.record_of(Hint(f"http://a.test{path}", "a"))) for path in expected} == expected
