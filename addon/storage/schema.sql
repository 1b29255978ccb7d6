-- capture.db. docs/output.md describes each table.

-- One row for each exactly distinct request in scope. Headers, steps and evidence are JSON.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    headers TEXT NOT NULL,
    body BLOB NOT NULL,
    time REAL NOT NULL,
    count INTEGER NOT NULL,
    cause TEXT NOT NULL,
    page TEXT NOT NULL,
    steps TEXT NOT NULL,
    outcome TEXT NOT NULL,
    risk TEXT NOT NULL,
    reason TEXT NOT NULL,
    status INTEGER NOT NULL,
    content_type TEXT NOT NULL,
    structure TEXT,
    response_headers TEXT NOT NULL,
    asks_password INTEGER NOT NULL,
    rule TEXT NOT NULL DEFAULT '',
    evidence TEXT
);

-- Response bodies, compressed with zlib. They stand apart so that reading all requests stays quick.
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY REFERENCES requests,
    content BLOB NOT NULL
);

-- Requests beyond the scope. kind is one of: navigation, write, data.
CREATE TABLE leads (
    kind TEXT NOT NULL,
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    page TEXT NOT NULL,
    PRIMARY KEY (kind, method, url)
) WITHOUT ROWID;

-- What responses to manual browsing point to, as JSON, for a later crawl to follow.
CREATE TABLE hints (
    hint TEXT PRIMARY KEY,
    page TEXT NOT NULL
) WITHOUT ROWID;

-- Settings and summaries, as JSON.
CREATE TABLE meta (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- The frontier.
CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'queued', 'done', 'failed')),
    task TEXT NOT NULL
);

-- Controls and forms already operated: the task that took a try, or how many tries in a row gave nothing new.
CREATE TABLE tried (
    key TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;

-- What the crawl could not do. kind is one of: page, view, session, form, control, trap, limit.
CREATE TABLE gaps (
    kind TEXT NOT NULL,
    page TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (kind, page, detail)
) WITHOUT ROWID;

-- What was kept of a page. kind is one of: dom (--store-pages), injected (--inject), phrase (--find).
CREATE TABLE pages (
    url TEXT NOT NULL,
    kind TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (url, kind)
);

-- From `gillnet links`: one row for each link and page that holds it.
-- kind is one of: script, frame, stylesheet, image, resource, link. target is where its redirects end.
-- domain is the registrable domain of url, or of target if that is parked or has no such host.
-- verdict is one of: dead, error, blocked, ok, skipped; status gives its cause, such as "404" or "no such host".
CREATE TABLE links (
    url TEXT NOT NULL,
    referrer TEXT NOT NULL,
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,
    status TEXT NOT NULL,
    verdict TEXT NOT NULL,
    target TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (url, referrer)
) WITHOUT ROWID;

-- From `gillnet links`: foreign domains that failed or look parked. Order by danger, descending, for worst first.
-- verdict is one of: unregistered, expiring, dangling, parked, unknown, registered. expires is a date, or empty.
-- kind is the most powerful use that the site makes of the domain. Its pages are in links, under the same domain.
CREATE TABLE domains (
    domain TEXT PRIMARY KEY,
    verdict TEXT NOT NULL,
    kind TEXT NOT NULL,
    danger INTEGER NOT NULL,
    evidence TEXT NOT NULL,
    registrar TEXT NOT NULL,
    expires TEXT NOT NULL
) WITHOUT ROWID;

-- From `gillnet replay`: each request as it was last sent, with fresh cookies and tokens. Headers are JSON.
-- status is 0 when it was held or got no answer; matches is 1 when the answer is like the stored one.
CREATE TABLE replays (
    id INTEGER PRIMARY KEY REFERENCES requests,
    url TEXT NOT NULL,
    headers TEXT NOT NULL,
    body BLOB NOT NULL,
    status INTEGER NOT NULL,
    matches INTEGER NOT NULL,
    time REAL NOT NULL
);

-- What response bodies gave away. kind is one of: secret, error, data, address, software, host.
-- Secrets and personal data are masked in value; digest tells them apart. url is where it was first seen.
CREATE TABLE findings (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    digest TEXT NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (name, digest)
) WITHOUT ROWID;
