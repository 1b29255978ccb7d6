from addon.protocol.cause import Control
from explorer.frontier.scripted_links import ScriptedLinks
from tests.explorer.builders import hinted, pending, task


def link(number=107, scripted=True):
    return hinted(f"/orders/{number}/zap", control=Control("Zap", element="link"), scripted=scripted)


def exploring(*tasks):
    links = ScriptedLinks()
    for each in tasks:
        links.begin(each)
    return links


def test_a_link_waits_for_the_last_task_of_its_page():
    links = exploring(task(), task(round=1))
    assert links.holds(link())
    assert links.finish(task()) == []
    assert links.finish(task(round=1)) == [link()]


def test_a_link_does_not_wait_for_other_pages_or_for_doubtful_controls():
    assert not exploring(task("/help"), task(actions=(pending("Secret", hidden=True),))).holds(link())


def test_a_link_without_a_handler_clears_its_like():
    links = exploring(task())
    assert not links.holds(link(scripted=False))
    assert not links.holds(link(108))
