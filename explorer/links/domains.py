"""Finds out whether somebody else could take over a domain that the site links to."""

import asyncio
import ssl
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

import httpx
import tldextract

from addon.scope import parse_address, registrable_domain
from addon.storage import link_tables
from addon.storage.link_tables import DomainRow, DomainVerdict
from addon.storage.store import Store
from addon.system.trust import trusted_bundle
from dedup.urls import host_of
from explorer.links.classify import KINDS, is_parking_service
from explorer.links.names import Names
from explorer.links.registry import Registration, Registry, open_registry
from explorer.links.tables import DOMAIN_VERDICTS, LAPSED
from explorer.links.verdicts import PARKED
from explorer.settings import Settings

_AT_ONCE = 16
_MOST_ALIASES = 8
_MOST_HOSTS = 20  # of one domain
_ENDING = ("redemption period", "pending delete", "pending restore")
# Without private suffixes: the registry knows github.io, and not alice.github.io.
_split = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())


@dataclass
class Suspect:
    """A foreign domain that may have lapsed, and the most powerful use that the site makes of it."""

    kind: str = KINDS[0]
    failures: dict[str, str] = field(default_factory=dict)  # a status for each host


def suspects(store: Store, own_hosts: set[str]) -> dict[str, Suspect]:
    """The domains with a host that looks parked, or on which every link fails."""
    rows = dict.fromkeys(
        (row.target, row.domain, row.kind, row.status, row.verdict) for row in link_tables.links(store)
    )
    alive = {host_of(target) for target, *_, verdict in rows if verdict in ("ok", "blocked")}
    found: defaultdict[str, Suspect] = defaultdict(Suspect)
    for target, domain, _, status, verdict in rows:
        host = host_of(target)
        fails = status == PARKED or (verdict in ("dead", "error") and host not in alive)
        is_foreign_name = host not in own_hosts and "." in host and not parse_address(host)
        if fails and is_foreign_name and found[domain].failures.get(host) != PARKED:
            found[domain].failures[host] = status
    for _, domain, kind, _, verdict in rows:
        if domain in found and verdict != "ok":
            found[domain].kind = max(found[domain].kind, kind, key=KINDS.index)
    return found


def _registered_name(host: str) -> str:
    return _split(host).top_domain_under_public_suffix or registrable_domain(host)


def _danger(verdict: str, kind: str) -> int:
    """Among lapsed domains, what the site loads from one counts for more than how far it has lapsed."""
    lapse, power = len(DOMAIN_VERDICTS) - DOMAIN_VERDICTS.index(verdict), KINDS.index(kind)
    return 100 + 10 * power + lapse if verdict in LAPSED else 10 * lapse + power


def _is_ending(registration: Registration) -> bool:
    overdue = registration.expires is not None and registration.expires < datetime.now(UTC).date()
    return overdue or any(status in _ENDING for status in registration.statuses)


class Examiner:
    """Gives a suspect domain its verdict, from DNS and RDAP."""

    def __init__(self, names: Names, registry: Registry) -> None:
        self._names = names
        self._registry = registry

    async def examine(self, domain: str, suspect: Suspect) -> DomainRow:
        hosts, name = list(suspect.failures)[:_MOST_HOSTS], _registered_name(domain)
        zone = await self._names.look_up(name, "NS")
        dangling = [alias for host in hosts if (alias := await self._dangling_alias(host))]
        registration = await self._registry.look_up(name)
        parking = sorted(filter(is_parking_service, {*zone.values, *registration.name_servers}))
        verdict: DomainVerdict
        # A name that DNS still serves has an owner, whatever the registry's server says.
        if registration.state == "absent" and zone.state != "exists":
            verdict = "unregistered"
        elif _is_ending(registration):
            verdict = "expiring"
        elif dangling:
            verdict = "dangling"
        elif parking or PARKED in suspect.failures.values():
            verdict = "parked"
        else:
            verdict = "registered" if registration.state == "registered" else "unknown"
        evidence = (
            *(f"{host}: {suspect.failures[host]}" for host in hosts),
            f"DNS: {name} {zone.state}",
            *dangling,
            *(f"parking name server {server}" for server in parking[:1]),
            registration.evidence,
        )
        expires = registration.expires.isoformat() if registration.expires else ""
        danger = _danger(verdict, suspect.kind)
        return DomainRow(
            domain, verdict, suspect.kind, danger, "; ".join(evidence), registration.registrar, expires
        )

    async def _dangling_alias(self, host: str) -> str:
        """Describes the host's CNAME, if it leads to a name that does not exist."""
        name = host
        for _ in range(_MOST_ALIASES):
            records = await self._names.look_up(name, "CNAME")
            if not records.values:
                break
            name = records.values[0]
        if name == host or records.state != "NXDOMAIN":
            return ""
        owner = _registered_name(name)
        free = (await self._registry.look_up(owner)).state == "absent"
        return f"CNAME {host} to {name}, which does not exist" + (
            f" ({owner} is unregistered)" if free else ""
        )


async def audit_domains(store: Store, settings: Settings, names: Names, own_hosts: set[str]) -> None:
    """Fills the `domains` table. What an earlier run of this audit has settled is not asked again."""
    settled = {row.domain for row in link_tables.domains(store) if row.verdict != "unknown"}
    open_cases = {
        name: suspect for name, suspect in suspects(store, own_hosts).items() if name not in settled
    }
    if not open_cases:
        return
    turns = asyncio.Semaphore(_AT_ONCE)

    async def settle(domain: str, suspect: Suspect) -> None:
        async with turns:
            link_tables.put_domain(store, await examiner.examine(domain, suspect))

    tls = ssl.create_default_context()
    tls.load_verify_locations(cadata=trusted_bundle(settings.ca_file).decode())
    async with httpx.AsyncClient(follow_redirects=True, timeout=10, verify=tls) as client:
        registry = await open_registry(client, settings.rdap_bootstrap, settings.foreign_rate)
        examiner = Examiner(names, registry)
        await asyncio.gather(*(settle(*case) for case in open_cases.items()))
