"""What the crawl left on the target."""

from addon.storage import guard_queries
from explorer.report.data import ReportData
from explorer.report.tables import Section, filled, table


def leftovers(data: ReportData) -> Section:
    rows = [tuple(map(str, row)) for row in guard_queries.delivered_writes(data.store)]
    writes = table("Writes delivered", "Method:code|URL:code|Times:number|Why", rows)
    question = "What did the crawl leave on the target?"
    answer = "" if rows else "No write was delivered."
    return Section("left", "Left behind", filled([writes]), writes.total, "write", question, answer)
