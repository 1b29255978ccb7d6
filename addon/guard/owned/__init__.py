"""Records of our own: how one is proven to be the crawl's, and which requests change nothing else.

`naming` says which records a request names, and `pages` and `documents` what an answer shows. The `witness`
follows each create to its record, and writes to the `ledger`. `sweep` finds the records that have no page,
and `overwrites` and `dependents` what speaks against touching one.
`claims` and `homes` are the guard's rules.
"""
