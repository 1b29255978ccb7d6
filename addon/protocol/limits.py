"""The limits that keep one request from wedging the proxy. docs/output.md lists them for users."""

MEGABYTE = 1 << 20

URL_LENGTH = 64 * 1024
BODY = 32 * MEGABYTE  # of a request or response, as sent and decompressed
STORED_BODY = 2 * MEGABYTE
READ_INLINE = MEGABYTE  # larger responses are searched for hints after they have been passed on
READ_FOR_FORMS = 8 * MEGABYTE  # the same for a page, in a crawl with no browser
READ_BACKLOG = 128 * MEGABYTE
READ_SECONDS = 60
READER_IDLE_SECONDS = 10  # then its process ends, and frees what parsing a large script took
PAGE_CACHE = 32 * MEGABYTE
PAGE_CACHE_SECONDS = 120

TICK_SECONDS = 0.25  # between commits
UNANSWERED_SECONDS = 0.5  # then a request is recorded without its answer, which follows
SLOT_SECONDS = 5  # then a request gives up its throttle slot: it may be a long poll
RESPONSE_SECONDS = 30  # then the explorer's request is cut off
