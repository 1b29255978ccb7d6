import pytest

from addon.guard import Memory
from addon.guard.memory import ANSWERED_AS_WRITE, answered_as_write
from addon.protocol.cause import Cause, Control
from addon.protocol.records import Record
from tests.addon.guard.cases import SITE, click, guard, request

LOADING = Cause("load")


def link(label):
    return Cause("link", control=Control(label, element="link"))


class Crawl:
    """Judges requests, and learns from their records as the addon does."""

    def __init__(self, **options):
        self.memory, self.records = Memory(), []
        self._guard = guard(self.memory, **options)

    def send(self, text, cause, status=200, *headers):
        sent = request(text)
        deliver, risk, rule, reason = verdict = self._guard.judge(sent, cause)
        record = Record(method=sent.method, url=sent.url, headers=sent.headers, body=sent.body)
        record.outcome, record.risk, record.rule, record.reason = (
            "delivered" if deliver else "held",
            risk,
            rule,
            reason,
        )
        record.status, record.response_headers = status, headers
        if deliver and answered_as_write(record, "zq7"):
            record.rule = ANSWERED_AS_WRITE
        self.memory.learn(record)
        self.records.append(record)
        return verdict


@pytest.mark.parametrize(
    "later", [Cause("hint"), Cause("link"), Cause("replay"), link("View"), click("Details")]
)
def test_a_function_held_for_its_control_stays_held_without_it(later):
    crawl = Crawl()
    assert not crawl.send("GET /x?id=7", click("Delete")).deliver
    assert crawl.send("GET /x?id=8&from=list", later)[:3] == (False, "delete", "remembered")
    assert guard(Memory.of(crawl.records)).judge(request("GET /x?id=9"), later)[:2] == (False, "delete")


def test_other_functions_of_the_same_script_are_left_alone():
    crawl = Crawl()
    crawl.send("GET /index.php?m=users&n=7", link("Delete"))
    assert not crawl.send("GET /index.php?m=users&n=8", link("Alice")).deliver
    assert crawl.send("GET /index.php?m=groups&n=8", link("Staff")).deliver
    assert crawl.send("GET /index.php?m=users", link("Users")).deliver


def test_one_control_does_not_speak_for_every_record_of_a_collection():
    crawl = Crawl()
    assert not crawl.send("GET /items/7", link("Delete")).deliver
    assert not crawl.send("GET /items/7", Cause("hint")).deliver
    assert crawl.send("GET /items/8", Cause("hint")).deliver


def test_a_worse_kind_replaces_a_lesser_one_and_never_the_other_way():
    crawl = Crawl()
    for label in ("Approve", "Delete", "Approve"):
        crawl.send("GET /x?id=7", click(label))
    assert crawl.send("GET /x?id=8", Cause("hint")).risk == "delete"


def test_a_post_that_the_page_sends_on_loading_may_be_sent_again_by_any_control():
    crawl, chart = Crawl(writes="none"), 'POST /api/chart/query {"metric":"%s"}'
    assert crawl.send(chart % "a", click("Zoom"))[:2] == (False, "unexplained")
    assert crawl.send(chart % "a", LOADING).deliver
    for cause in (click("Zoom"), click("Delete"), click("Errors", toggle=True)):
        assert crawl.send(chart % "b", cause)[:3] == (True, "", "repeated-read")
    assert not crawl.send('POST /api/chart/query {"id":7}', click("Zoom")).deliver


def test_a_load_with_no_word_for_reading_is_sent_only_under_safe():
    assert not Crawl(writes="none").send('POST /api/data {"metric":"a"}', LOADING).deliver
    crawl = Crawl()
    assert crawl.send('POST /api/data {"metric":"a"}', LOADING).deliver
    assert crawl.send('POST /api/data {"metric":"b"}', click("Zoom")).deliver
    assert not crawl.send('POST /api/data {"metric":"b"}', click("Delete")).deliver


@pytest.mark.parametrize(
    "answer", [(201,), (302, ("Location", "/queries/12")), (303, ("Location", "/q?id=12"))]
)
def test_what_was_answered_as_a_write_is_never_a_read_again(answer):
    crawl, search = Crawl(writes="none"), Cause("action", event="key", form="search")
    assert crawl.send("POST /api/query q=zq7", search, *answer).deliver
    assert crawl.records[-1].rule == ANSWERED_AS_WRITE
    assert not crawl.send("POST /api/query q=zq7b", search).deliver


@pytest.mark.parametrize(
    ("sent", "location"),
    [
        ("GET /latest", "/posts/12"),
        ("POST /search q=zq7", "/results"),
        ("POST /lists/12/search q=zq7", "/lists/12"),
    ],
)
def test_other_redirects_are_no_writes(sent, location):
    asked = request(sent)
    record = Record(method=asked.method, url=asked.url, body=asked.body, page=SITE, status=302)
    record.response_headers = (("Location", location),)
    assert not answered_as_write(record, "zq7")


@pytest.mark.parametrize(("label", "risk"), [("Reset", ""), ("Delete", "delete")])
def test_a_search_that_was_read_is_not_made_an_edit_by_its_reset_button(label, risk):
    crawl, url = Crawl(), f"{SITE}/clients?clientId=zq7"
    searched = Cause("action", control=Control("Search", element="button"), form="search")
    record = Record(method="GET", url=url, status=200, cause="action", evidence=searched)
    assert not crawl.send("GET /clients?clientId=zq7", click(label)).deliver
    crawl.memory.apply(record)
    assert record.risk == risk


def test_a_blank_form_that_says_new_is_sent_though_it_once_came_filled_in():
    def submit(form, **facts):
        return Cause("action", event="submit", control=Control("Save", element="button", **facts), form=form)

    crawl = Crawl()
    for path in ("/orders/add", "/orders/entry"):
        assert not crawl.send(f"POST {path} note=old", submit("filled")).deliver
    assert crawl.send("POST /orders/add note=zq7", submit("blank")).deliver
    assert crawl.send("POST /orders/entry note=zq7", submit("blank")).rule == "remembered"
    crawl.send("POST /letters/add note=zq7", submit("blank", confirm="To everybody?"))
    assert crawl.send("POST /letters/add note=zq7", submit("blank")).rule == "remembered"
