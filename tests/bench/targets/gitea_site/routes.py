"""Reads the handlers of Gitea's web routes from its source, since the binary does not list them.

The API is left out: it takes tokens, and refuses the session that a crawl has.
"""

import re

_MODULE = "code.gitea.io/gitea/"
_FILES = ("routers/init.go", "routers/web/web.go", "routers/web/githttp.go")


def handlers(source):
    """Each as the router's log has it: "repo/view_home.go Home"."""
    found = set()
    for path in (source / name for name in _FILES):
        text = path.read_text()
        imports = re.findall(rf'(?m)^\t(?:(\w+) )?"{_MODULE}(.+)"', text)
        packages = {alias or folder.rpartition("/")[2]: source / folder for alias, folder in imports}
        packages[""] = path.parent
        for name in set(_last_arguments(text)):
            package, _, function = name.rpartition(".")
            if package in packages and package != "devtest":
                found.update(_definitions(packages[package], function))
    return found


def _last_arguments(text):
    """A route is a call such as Get(path, middleware..., handler). Unnamed handlers only redirect."""
    for call in re.finditer(r"\.\s*(?:Get|Post|Put|Delete|Any|Methods)\(", text):
        depth, end = 1, call.end()
        while depth:
            depth += {"(": 1, ")": -1}.get(text[end], 0)
            end += 1
        if name := re.search(r"([\w.]+)(?:\)\.\.\.)?\)$", text[call.end() : end]):
            yield name[1]


def _definitions(folder, function):
    for path in folder.glob("*.go"):
        if f"\nfunc {function}(" in path.read_text():
            yield f"{folder.name}/{path.name} {function}"
