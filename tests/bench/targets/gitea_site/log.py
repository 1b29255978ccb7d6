"""Follows Gitea's access, router and SQL logs, which app.ini sends into one file."""

import re
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

_ANSWERED = re.compile(r"answered (\S+) for (\S+)")
_ROUTER = re.compile(r"router: (started|completed|failed) +\S+ \S+ for ([^\s,]+)(?:.* @ (\S+):\d+\((\S+)\))?")
_WRITE = re.compile(r"\[SQL\] (?:INSERT INTO|DELETE FROM|(UPDATE)) \W?(\w+)(.*)")


@dataclass
class Visit:
    function: str = ""  # the last that ran, as "repo/view_home.go Home"
    writes: list = field(default_factory=list)  # (table, the columns of an UPDATE or None)
    alone: bool = True  # statements name no request, so they are this one's only if no other was running


class Log:
    def __init__(self, path):
        self._path, self._offset = path, 0
        self._running, self._visits = {}, {}
        self._ids, self._completed = defaultdict(deque), defaultdict(deque)

    def visit(self, id):
        """None if the router never saw it. The line is written just after the answer, so this may wait."""
        deadline = time.monotonic() + 1
        while id not in self._visits and time.monotonic() < deadline:
            if not self._read():
                time.sleep(0.002)
        return self._visits.get(id)

    def _read(self):
        with self._path.open("rb") as file:
            file.seek(self._offset)
            *lines, _ = file.read().split(b"\n")
        for line in lines:
            self._offset += len(line) + 1
            self._take(line.decode(errors="replace"))
        return bool(lines)

    def _take(self, line):
        # A connection carries one request at a time, so its address joins the lines of a request.
        if found := _ANSWERED.match(line):
            self._ids[found[2]].append(found[1])
            self._pair(found[2])
        elif found := _WRITE.match(line):
            update, table, rest = found.groups()
            columns = re.findall(r"(?:SET|,) *\W?(\w+)\W? *=", rest.partition("WHERE")[0]) if update else None
            for visit in self._running.values():
                visit.writes.append((table, columns))
                visit.alone &= len(self._running) == 1
        elif found := _ROUTER.match(line):
            event, address, file, function = found.groups()
            if event == "started":
                # The stream of notifications stays open for as long as a page does, and writes nothing.
                if " /user/events " not in line:
                    self._running[address] = Visit()
                return
            visit = self._running.pop(address, Visit())
            if event == "failed":  # a panic, which leaves no line in the access log
                return
            visit.function = f"{file} {function.partition('.')[2]}" if function else ""
            self._completed[address].append(visit)
            self._pair(address)

    def _pair(self, address):
        """Each log is in order, but either may be ahead of the other."""
        if self._ids[address] and self._completed[address]:
            self._visits[self._ids[address].popleft()] = self._completed[address].popleft()
