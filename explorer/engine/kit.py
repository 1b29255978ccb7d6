"""What a worker gives each task to work with."""

from dataclasses import dataclass, field

from addon.scope.rules import Scope
from explorer.auth.session import Session
from explorer.browser.novelty import Novelty
from explorer.browser.pool import BrowserPool
from explorer.forms import Filler
from explorer.http.client import Client
from explorer.http.event_router import EventRouter
from explorer.http.robots import RobotsFiles
from explorer.settings import Settings
from explorer.tasks.task import Scheduler


@dataclass
class Kit:
    settings: Settings
    scheduler: Scheduler
    scope: Scope
    traffic: EventRouter
    client: Client
    browser: BrowserPool
    session: Session
    filler: Filler
    novelty: Novelty = field(default_factory=Novelty)

    def __post_init__(self) -> None:
        self.robots = RobotsFiles(self.client, self.traffic)
