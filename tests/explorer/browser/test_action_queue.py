from explorer.browser.action_queue import ActionQueue
from explorer.browser.observations import PageSnapshot
from explorer.tasks.pending_action import PendingAction, Precedence
from tests.explorer.builders import PAGE, after, group, pending


def next_of(queue, *shown):
    page = PageSnapshot(PAGE, PAGE, {action.group.key: action.group for action in shown})
    return queue.next(page, Precedence.CLOSES)


def test_what_was_revealed_last_goes_first_while_it_shows():
    queue, old, new = ActionQueue(), pending("Save", submits=True), pending("Details")
    queue.add([old])
    queue.add([new])
    assert next_of(queue, old, new) is new
    assert next_of(queue, old) is old


def test_doubtful_controls_wait():
    queue = ActionQueue()
    queue.add([pending("Secret", hidden=True)])
    assert next_of(queue) is None


def test_a_dialog_is_tried_once_behind_each_of_its_openers():
    queue = ActionQueue()
    first, second = (PendingAction(group("OK"), after(name), PAGE, name) for name in ("Edit", "Copy"))
    assert queue.unseen([first, first, second]) == [first, second]
    assert queue.is_as_found(second)
    assert not queue.is_as_found(first)
