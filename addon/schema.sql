-- capture.db. docs/output.md describes each table.

-- The frontier.
CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('queued', 'done', 'failed')),
    task TEXT NOT NULL
) WITHOUT ROWID;

-- Controls and forms already operated: how many tries in a row gave nothing new.
CREATE TABLE tried (
    key TEXT PRIMARY KEY,
    barren INTEGER NOT NULL
) WITHOUT ROWID;

-- What the crawl could not do. kind is one of: form, control, page, trap, limit.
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
