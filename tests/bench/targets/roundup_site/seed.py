"""Fills a new tracker. Arguments: the administrator's name, the other user's name, and their password."""

import sys

import roundup.instance
from roundup.password import Password

username, other_username, password = sys.argv[1:]
db = roundup.instance.open("tracker").open("admin")
db.tx_Source = "cli"
db.user.set("1", username=username, realname="Ada Admin", address="admin@example.test")
other = db.user.create(
    username=other_username,
    password=Password(password, config=db.config),
    roles="User",
    realname="Alice Abbott",
    address="alice@example.test",
)
keywords = [db.keyword.create(name=name) for name in ("billing", "search", "design")]
titles = ("Wrong total on invoice", "Slow search for order", "Old logo on page")

# Enough for a second page. The last ones are the most recent, and have messages and files.
for number in range(1, 61):
    issue = {
        "title": f"{titles[number % 3]} {number}",
        "priority": str(number % 5 + 1),
        "status": "resolved" if number <= 4 else ("unread", "chatting", "in-progress")[number % 3],
        "keyword": [keywords[number % 3]],
        "assignedto": ("1", other, None, None)[number % 4],
    }
    if number > 40:
        issue["messages"] = [db.msg.create(content=f"Seen again in build {number}.", author=other)]
        issue["files"] = [db.file.create(name="notes.txt", type="text/plain", content=f"Build {number}\n")]
    db.issue.create(**issue)


def stored_query(name, priority):
    url = f"@columns=id,title,status&@sort=-id&@filter=priority&priority={priority}"
    return db.query.create(name=name, klass="issue", private_for="1", url=url)


db.user.set("1", queries=[stored_query("Bugs", 3)])
db.query.retire(stored_query("Wishes", 5))
db.commit()
db.close()
