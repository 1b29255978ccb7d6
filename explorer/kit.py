"""What a worker gives each task to work with."""

from dataclasses import dataclass, field

from addon.scope import Scope
from explorer.browser.pool import BrowserPool
from explorer.client import Client
from explorer.forms import Filler
from explorer.novelty import Novelty
from explorer.session import Session
from explorer.settings import Settings
from explorer.steering.robots import RobotsFiles
from explorer.task import Board
from explorer.traffic import Traffic


@dataclass
class Kit:
    settings: Settings
    board: Board
    scope: Scope
    traffic: Traffic
    client: Client
    browser: BrowserPool
    session: Session
    filler: Filler
    novelty: Novelty = field(default_factory=Novelty)

    def __post_init__(self) -> None:
        self.robots = RobotsFiles(self.client, self.traffic)
