"""The frontier of a link audit: it notes every link, and crawls those that are the site's own pages."""

from collections.abc import Iterable

from msgspec.structs import replace

from addon.hints.urls import resolve
from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.scope.rules import Scope
from dedup.urls import path_of
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.frontier import Frontier
from explorer.frontier.guesses import is_innocent
from explorer.links.classify import is_file, kind_of
from explorer.links.link_store import LinkStore
from explorer.links.rendering import Rendering
from explorer.links.verdicts import LinkStatus
from explorer.settings import Settings
from explorer.tasks.task import Task

_HARMFUL = LinkStatus("skipped", "held: the link's words suggest that it changes something")


class AuditFrontier(Frontier):
    def __init__(self, settings: Settings, scope: Scope, checkpoint: Checkpoint, script: str = "") -> None:
        super().__init__(settings, scope, checkpoint, script)
        self.links = LinkStore(checkpoint.store)
        self.rendering = Rendering()
        self._offered: set[Hint] = set()

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        if task and task.lane == "fetch":
            # Its links wait for its verdict: those of an error page don't count.
            super().discover(task, [hint for hint in hints if hint.source == "redirect"], cause)
        elif not cause.page:
            super().discover(task, hints, cause)
        elif task:
            # The browser spells URLs a little differently, and keeps every fragment.
            spelt = [replace(hint, url=url) for hint in hints if (url := resolve(hint.url, hint.url))]
            if self.take_links(task, spelt, cause.page):
                for page in self.rendering.note_added_link(task.url):
                    self._enqueue(page)
        else:
            self.take_links(None, hints, cause.page)

    def take_links(self, task: Task | None, hints: Iterable[Hint], page: str) -> bool:
        """Returns whether the page has a link that it was not known to have."""
        if not self.scope.contains(page):
            return False
        page = resolve(page, page) or page
        added, onward = False, []
        for hint in hints:
            kind = kind_of(hint)
            if kind and not self._wanted.is_ignored(hint):
                added |= self.links.add(hint.url, page, kind)
                self._spare_if_harmful(hint)
            is_sitemap = hint.role == "data" and hint.source in ("robots", "sitemap")
            # With a depth limit, a link that was too deep on one page may not be on the next.
            is_new = self._settings.depth >= 0 or hint not in self._offered
            if is_new and (is_sitemap or (kind and self.crawls(hint.url, kind))):
                self._offered.add(hint)
                onward.append(hint)
        super().discover(task, onward, Cause(page=page))
        return added

    def crawls(self, url: str, kind: str) -> bool:
        """Whether the crawl reads what this link leads to, so that it needs no check of its own."""
        holds_links = path_of(url).lower().endswith(".css") or (
            kind in ("link", "frame") and not is_file(url)
        )
        return holds_links and self.scope.contains(url)

    def _spare_if_harmful(self, hint: Hint) -> None:
        """A check carries no words for the guard to judge, so such a link is left to the crawl."""
        if self.links.is_unknown(hint.url) and self.scope.contains(hint.url) and not is_innocent(hint):
            self.links.note_answer(hint.url, _HARMFUL)

    def _enqueue(self, task: Task, lateness: int = 0) -> bool:
        sampled = task.fetched and self._settings.mode == "auto" and not self._settings.renders_every_page
        if sampled and not self.rendering.admits(task):
            self._checkpoint.note(task, "queued")  # a resumed audit knows nothing of sorts, and renders it
            return False
        return super()._enqueue(task, lateness)
