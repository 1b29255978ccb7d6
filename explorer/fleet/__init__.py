"""Many workers for one crawl or service, with Redis between them. docs/fleet.md describes the parts."""
