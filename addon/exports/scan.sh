#!/bin/sh
# Runs sqlmap on each request, with a process and a session of its own, so that none is taken for a duplicate.
# Arguments go to every run: sh scan.sh --level 2. Set SQLMAP if it is not on the path as sqlmap.
set -u
umask 077
cd "$(dirname "$0")" || exit
command -v "${SQLMAP:=sqlmap}" > /dev/null || { echo "Cannot find $SQLMAP. Install it, or set SQLMAP." >&2; exit 1; }
trap 'exit 130' INT
found=

# The crawl reached this name through --resolve. sqlmap asks DNS, which may name another server.
require_address() {
    python3 -c 'import socket, sys
def found(host): return {entry[4][0] for entry in socket.getaddrinfo(host, None)}
sys.exit(not found(sys.argv[1]) <= found(sys.argv[2]))' "$1" "$2" 2> /dev/null && return
    echo "Nothing was scanned, because $1 does not lead to $2 here. Add '$2 $1' to /etc/hosts." >&2
    exit 1
}

scan() {
    name=$1
    shift
    "$SQLMAP" -r "$name.xml" --batch --ignore-redirects --ignore-stdin "$answers" --output-dir="results/$name" "$@"
    if grep -qs '^Parameter: ' "results/$name"/*/log; then found="$found $name"; fi
}

finish() {
    [ -n "$found" ] || echo "sqlmap found no injection."
    for name in $found; do echo "Injectable: $name (see $PWD/results/$name)"; done
}

