"""What the servers have asked for, and what they made of the password."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from addon.proxy.http_auth.challenges import Challenge
from addon.proxy.http_auth.schemes import Digest
from dedup.urls import DEFAULT_PORTS, Origin, split_url


@dataclass(eq=False)
class Realm:
    scheme: str
    verdict: Literal["untried", "accepted", "refused"] = "untried"
    proof: str = ""  # a URL that the password alone has opened
    digest: Digest | None = None  # of the last nonce that worked


@dataclass
class ProtectedSite:
    strongest: str = ""  # the scheme above Basic that it has asked for
    realms: dict[tuple[str, str], Realm] = field(default_factory=dict)
    folders: dict[str, Realm] = field(default_factory=dict)  # by URL, up to the last slash

    @property
    def may_get_basic(self) -> bool:
        """Basic shows the password, which is no news to a server that has accepted it so."""
        return not self.strongest or any(
            realm.scheme == "Basic" and realm.verdict == "accepted" for realm in self.realms.values()
        )

    def realm_of(self, challenge: Challenge) -> Realm:
        # One account is behind both schemes of Windows, so a refusal holds for both.
        key = challenge.scheme.replace("Negotiate", "NTLM"), challenge.realm
        return self.realms.setdefault(key, Realm(challenge.scheme))

    def note(self, url: str, realm: Realm) -> None:
        self.folders[_folder_of(url)] = realm

    def realm_at(self, url: str) -> Realm | None:
        """As browsers take it, a challenge holds for the folder of its URL and all below."""
        folder = _folder_of(url)
        while "/" in folder and folder not in self.folders:
            folder = folder.rpartition("/")[0]
        return self.folders.get(folder)


class ProtectedSites:
    def __init__(self) -> None:
        self._sites: defaultdict[tuple[str, int], ProtectedSite] = defaultdict(ProtectedSite)

    def __getitem__(self, origin: Origin) -> ProtectedSite:
        """http and https on their usual ports are one site."""
        return self._sites[origin.host, 0 if origin.port == DEFAULT_PORTS[origin.scheme] else origin.port]


def _folder_of(url: str) -> str:
    start, path, _, _ = split_url(url)
    return start + path.rpartition("/")[0]
