"""CPU time to find the hints in files: python -m tests.bench.hints PAGE.html BUNDLE.js ..."""

import mimetypes
import sys
import time
from pathlib import Path

from addon.hints import find


def main(paths):
    for path in map(Path, paths):
        body = path.read_bytes()
        headers = (("content-type", mimetypes.guess_type(path)[0] or "text/plain"),)
        timings = []
        for number in range(30 if len(body) < 200_000 else 2):
            start = time.process_time()
            found = find(f"http://site.test/pages/{number}", 200, headers, body)
            timings.append(1000 * (time.process_time() - start))
        size = f"{len(body) // 1000} KB, {len(found.hints)} hints"
        print(f"{path.name}: {size}, first {timings[0]:.1f} ms, best {min(timings):.1f} ms")


if __name__ == "__main__":
    main(sys.argv[1:])
