"""Runs in Trac's Python, in the state folder: tickets, wiki pages, attachments and a repository."""

import io
from pathlib import Path

import routing
from trac.attachment import Attachment
from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket
from trac.versioncontrol.api import RepositoryManager
from trac.web.session import DetachedSession
from trac.wiki.model import WikiPage

env = Environment("project")

permissions = PermissionSystem(env)
permissions.grant_permission("admin", "TRAC_ADMIN")
permissions.grant_permission("crew", "MILESTONE_MODIFY")
permissions.grant_permission("alice", "crew")
for name in ("admin", "alice"):
    session = DetachedSession(env, name)
    session.update(name=name.title(), email=f"{name}@example.com")
    session.save()


def attach(realm, parent, name):
    content = f"Readings for {name}\n".encode()
    attachment = Attachment(env, realm, parent)
    attachment.author = "alice"
    attachment.insert(name, io.BytesIO(content), len(content))


for n in range(1, 25):
    ticket = Ticket(env)
    ticket.populate(
        {
            "summary": f"Check station {n}",
            "description": f"The level rose in week {n}.",
            "status": "new",
            "reporter": ("admin", "alice")[n % 2],
            "owner": ("admin", "alice")[n % 3 == 0],
            "type": ("defect", "enhancement", "task")[n % 3],
            "component": f"component{n % 2 + 1}",
            "milestone": f"milestone{n % 3 + 1}",
        }
    )
    ticket.insert()
    if n % 3 == 0:
        ticket["description"] += " It fell again."
        ticket.save_changes("admin", "Seen on the last visit.")
        ticket.modify_comment(ticket["changetime"], "admin", "Seen on both visits.")
        attach("ticket", ticket.id, f"station-{n}.txt")
    if n % 8 == 0:
        ticket.populate({"status": "closed", "resolution": "fixed"})
        ticket.save_changes("alice", "Mended.")

pages = {
    "WikiStart": "See [wiki:Stations], [wiki:Gauges] and the [wiki:TitleIndex index].",
    "Stations": "Station 3 is in #3. The list is in source:stations.txt.",
    "Gauges": "[[TicketQuery(status=new, max=5)]]",
    "TitleIndex": "[[TitleIndex]]",
}
for name, text in pages.items():
    page = WikiPage(env, name)
    for ending in ("", "\n\nKept up to date."):
        page.text = f"= {name} =\n\n{text}{ending}"
        page.save("admin", "From the field notes")
attach("wiki", "Stations", "stations.txt")
attach("milestone", "milestone1", "plan.txt")

RepositoryManager(env).get_repository("").sync()
Path("routes.txt").write_text("\n".join(routing.routes(env)))
