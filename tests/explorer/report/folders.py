"""Output folders made without a crawl."""

import json
import re

from addon.protocol.records import Record
from addon.storage.store import Store
from explorer.report.data import ReportData
from explorer.report.page import write_report

SITE = "https://shop.test:8443"


def record(method, path, **fields):
    return Record(method=method, url=SITE + path, **{"status": 200, "cause": "action", **fields})


def make_folder(folder, records, meta=None, **tables):
    with Store.open(folder) as store:
        with store.db:
            for number, each in enumerate(records, 1):
                each.id, each.time = number, 1e9 + number
                store.put(each)
            for table, rows in tables.items():
                names = [name for _, name, *_ in store.db.execute(f"PRAGMA table_info({table})")][
                    : len(rows[0])
                ]
                places = ",".join("?" * len(names))
                store.db.executemany(f"INSERT INTO {table} ({','.join(names)}) VALUES ({places})", rows)
        for name, value in (meta or {}).items():
            store.set(name, value)
    return folder


def report_data(folder):
    return json.loads(re.search(r'id="data">(.*?)</script>', (folder / "report.html").read_text())[1])


def report_rows(folder):
    sections = report_data(folder)["sections"]
    return {table["title"]: table["rows"] for section in sections for table in section["tables"]}


def report_tables(folder):
    return {title: [row["cells"] for row in rows] for title, rows in report_rows(folder).items()}


def reported(folder, records, meta=None, **tables):
    with Store.open(make_folder(folder, records, meta, **tables)) as store:
        write_report(ReportData.of(store))
    return folder
