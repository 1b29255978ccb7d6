from explorer.browser.action_queue import ActionQueue
from explorer.browser.observations import PageSnapshot
from explorer.tasks.pending_action import PendingAction
from tests.explorer.builders import PAGE, after, group, pending


def next_of(queue, *shown):
    page = PageSnapshot(PAGE, PAGE, {action.group.key: action.group for action in shown})
    return queue.first_of(queue, page)


def test_what_was_revealed_last_goes_first_while_it_shows():
    queue, old, new = ActionQueue(), pending("Save", submits=True), pending("Details")
    queue.add([old])
    queue.add([new])
    assert next_of(queue, old, new) is new
    assert next_of(queue, old) is old


def test_an_action_that_needs_a_reload_is_worth_less():
    queue, shown, gone = ActionQueue(), pending("Details"), pending("Export")
    queue.add([shown, gone])
    queue.appraised([0.2, 0.2])
    page = PageSnapshot(PAGE, PAGE, {"Details": shown.group})
    assert queue.net_yields(page, load_effort=9) == {shown: 0.2, gone: 0.02}


def test_a_dialog_is_tried_once_behind_each_of_its_openers():
    queue = ActionQueue()
    first, second = (PendingAction(group("OK"), after(name), PAGE, name) for name in ("Edit", "Copy"))
    assert queue.unseen([first, first, second]) == [first, second]
    assert queue.is_as_found(second)
    assert not queue.is_as_found(first)
