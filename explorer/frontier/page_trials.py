"""A fetch, or a tab's visit to a page, as the yield model sees it."""

from collections.abc import Iterable

from dedup import url_shape
from explorer.frontier.real_paths import has_samples
from explorer.tasks.task import START, Result, Task
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import Trial

FETCH_EFFORT = 0.5
_FETCH_PRIOR, _TAB_PRIOR = 0.6, 0.07
# A single-page application answers any path with its shell, so a mere string proves nothing.
_GUESSED = 0.2
_OWN = 1.5
_SENDABLE = 3  # a held form is recorded without a tab, but one that would be sent needs one
_SHELL = 3  # no fetch has shown its links, its forms or its data
_FIRST_SAMPLES = 3  # of a kind: one record may be empty, or of another type
_KIND_PATIENCE = 2
# How many fruitless tries halve what is expected: of one route with the same parameters, of the routes
# beside it, and of a part of the site or the guesses from one script.
_ROUTE_HALF, _PARENT_HALF, _PART_HALF = 2, 6, 20


def is_early_sample(task: Task) -> bool:
    return task.lane == "fetch" and 0 < task.rank < _FIRST_SAMPLES and not task.target.guessed


def hub_trial(task: Task) -> Trial:
    """Another page of its kind has opened a whole section, and this one's may be filled differently."""
    return Trial(task.key, kind="fetch hub", prior=_FETCH_PRIOR)


def page_trial(task: Task, fetched: Result | None = None, held_links: Iterable[str] = ()) -> Trial:
    """`fetched` is what the HTTP client made of the page. `held_links` wait for a tab to see it."""
    lane, target, address = task.lane, task.target, url_traits(task.url)
    is_real = target.source == "a" or (target.source == "router" and not has_samples(task.url))
    guessed = target.guessed and not is_real
    prior = _FETCH_PRIOR if lane == "fetch" else _TAB_PRIOR * (_GUESSED if guessed else 1)
    prior /= 1 + task.rank / _FIRST_SAMPLES
    if task.attempts or task.round or target.source == START or (task.own and lane == "fetch"):
        return Trial(task.key, kind=f"{lane} asked for", prior=prior)
    if target.method != "GET":  # one address may take many operations, each of which is a function
        return Trial(task.key, kind=f"fetch write {target.source}", prior=prior)
    if task.own:  # its forms were held on others' records, and may be sent here
        forms = tuple(f"own {each}" for each in (fetched and fetched.forms) or address.words[:1])
        spare = tuple(f"{each} {task.own}" for each in forms)
        return Trial(task.key, kind="tab own", prior=_OWN * prior, traits=(forms, spare, ()))
    traits = address.groups(lane)
    if task.rank < _FIRST_SAMPLES:
        traits = (*traits[:-1], (*traits[-1], f"{lane} {task.url}"))
    limits = {}
    if lane == "tab" and task.structure is not None:
        limits[f"look {url_shape(task.url)} {task.structure}"] = _KIND_PATIENCE
    if fetched:
        if guessed and fetched.status >= 400:
            limits[f"missing {task.structure}"] = 1
        awaited = (f"link {url_traits(url).words[0]}" for url in held_links)
        parts = (*fetched.forms, *fetched.parts)
        if fetched.is_shell:  # all views have the same markup, so only the address tells them apart
            traits, prior = ((*parts, *traits[0], *awaited), *traits[1:]), prior * _SHELL
        else:
            traits = (parts, (*traits[0], *awaited), (*traits[1], *traits[2]))
    if sendable := tuple(f"sendable {each}" for each in (fetched.sendable_forms if fetched else ())):
        traits, prior = (sendable, *traits), prior * _SENDABLE
    neighbours = (
        (f"{lane} route {address.route} {address.words[1:]}", _ROUTE_HALF),
        (f"{lane} parent {address.parent}", _PARENT_HALF),
        # Each string of a library would be another part of the site.
        (f"{lane} part {task.cause.page if guessed else address.part}", _PART_HALF),
    )
    kind = f"{lane} {target.role}{' guessed' * guessed}{' form' * bool(sendable)}"
    if fetched and fetched.is_shell:
        kind += f" shell{' routed' * (target.source == 'router')}"
    return Trial(task.key, tuple(limits.items()), (), kind, prior, traits, neighbours)
