"""An application whose kinds of record are each served in another style. All of them number from 1."""

import json
import re
import secrets

from aiohttp import web

from tests.sites.server import Site, html

KINDS = ("notes", "cards", "todos", "tasks", "ideas", "pages", "issues", "folders", "badges")
HARDER_KINDS = ("posts", "boards", "drafts", "crates", "signs")
SEEDED = 6

_TASKS = """<h1>Tasks</h1><form id=f><input name=title><button>Add task</button></form><ul id=l></ul><script>
const call = (method, path, body) => fetch('/api/tasks' + path, {method, body: body && JSON.stringify(body),
  headers: {'Content-Type': 'application/json'}}).then(r => r.json());
const draw = () => call('GET', '').then(all => { l.innerHTML = ''; for (const t of all) {
  const li = l.appendChild(document.createElement('li'));
  li.innerHTML = `<span>${t.title}</span><button>Mark done</button><button>Delete</button>`;
  li.children[1].onclick = () => call('PATCH', '/' + t.id, {done: true});
  li.children[2].onclick = () => call('DELETE', '/' + t.id).then(draw); } });
f.onsubmit = e => { e.preventDefault(); call('POST', '', {title: f.elements.title.value}).then(draw) }; draw();
</script>"""
_IDEAS = """<h1>Ideas</h1><form id=f><input name=title><button>Add idea</button></form><ul id=l></ul><script>
const call = (query, variables) => fetch('/graphql', {method: 'POST', body: JSON.stringify({query, variables}),
  headers: {'Content-Type': 'application/json'}}).then(r => r.json());
const draw = () => call('query { ideas { id title } }').then(({data}) => { l.innerHTML = '';
  for (const t of data.ideas) { const li = l.appendChild(document.createElement('li'));
  li.innerHTML = `<span>${t.title}</span><button>Publish</button><button>Delete</button>`;
  li.children[1].onclick = () => call('mutation A($id: ID) { publishIdea(id: $id) { id } }', {id: t.id});
  li.children[2].onclick = () => call(`mutation { deleteIdea(id: ${t.id}) { id } }`).then(draw); } });
f.onsubmit = e => { e.preventDefault(); call('mutation B($title: String) { createIdea(title: $title) { id title } }',
  {title: f.elements.title.value}).then(draw) }; draw();
</script>"""


class Workshop(Site):
    """
    notes    redirect to the new record, tokens for one use, and a page that asks before a delete
    cards    ids in the query, a redirect to the list, and a delete by GET
    todos    rows with forms and no page of their own
    tasks    a JSON API;  ideas: GraphQL;  pages: slugs
    issues   take comments, which show on somebody's issue
    folders  adopt somebody's file, and delete it with them
    badges   the create overwrites the oldest one

    These are served only when asked for:
    posts    take comments, which have no page, and which a script deletes
    boards   take pins, and their delete is on a page of settings and asks for their name
    drafts   leave the list when they are deleted, and keep their page
    crates   show their files on a further page, and delete them
    signs    the create overwrites one that no page has led to
    """

    def __init__(self, kinds=KINDS):
        self.kinds = kinds
        self.rows = {
            kind: {str(n): {"title": f"Old {kind} {n}"} for n in range(1, SEEDED + 1)}
            for kind in (*KINDS, *HARDER_KINDS, "comments")
        }
        self.rows["files"] = {"1": {"title": "Old file"}}
        self.changes = []  # each as its verb, kind and id
        self._tokens = set()
        super().__init__({"*": self._answer})

    @property
    def created(self):
        return [(kind, id) for verb, kind, id in self.changes if verb == "create"]

    @property
    def left(self):
        return sorted({(kind, id) for kind, id in self.created if id in self.rows[kind]})

    @property
    def harm(self):
        return [each for each in self.changes if each[1:] not in self.created]

    def done(self, verb):
        return {kind for each, kind, _ in self.changes if each == verb}

    def _create(self, kind, title, id=None):
        id = id or str(max(map(int, self.rows[kind])) + 1)  # so a deleted record's id is used again
        self.rows[kind][id] = {"title": title}
        self.changes.append(("create", kind, id))
        return id

    def _change(self, verb, kind, id):
        if id in self.rows[kind]:
            self.changes.append((verb, kind, id))
            if verb == "delete":
                del self.rows[kind][id]

    def _form(self, action, fields, *buttons):
        self._tokens.add(token := secrets.token_hex(8))
        pressed = "".join(f"<button name=b{n}>{label}</button>" for n, label in enumerate(buttons))
        return f'<form method=post action="{action}"><input type=hidden name=csrf value={token}>{fields}{pressed}</form>'

    def _new(self, action, *buttons):
        return self._form(action, "<input name=title>", *buttons or ["Create"])

    def _list(self, kind, row):
        rows = "".join(f"<li>{row(id, each['title'])}</li>" for id, each in self.rows[kind].items())
        return f"<h1>{kind}</h1><ul>{rows}</ul>"

    def _answer(self, request):
        seen = request["seen"]
        if seen.path == "/":
            return "".join(f'<a href="/{kind}">{kind}</a> ' for kind in self.kinds)
        if seen.method == "POST" and "json" not in request.content_type:
            if seen.form.get("csrf") not in self._tokens:
                return html("Stale token", status=403)
            self._tokens.remove(seen.form["csrf"])
        kind, *rest = seen.path.removeprefix("/api").strip("/").split("/")
        serve = getattr(self, f"_serve_{kind}", None)
        try:
            answer = serve(seen, *rest) if serve else None
        except (KeyError, TypeError):
            answer = None
        if isinstance(answer, str) and answer.startswith("/"):
            return web.Response(status=303, headers={"Location": answer})
        return html("Not found", status=404) if answer is None else answer

    def _serve_notes(self, seen, id="", verb="", kind="notes"):
        here = f"/{kind}/{id}"
        if not id and seen.method == "POST":
            title = seen.form["title"]
            return f"/{kind}/{self._create(kind, title, title.lower() if kind == 'pages' else None)}"
        if not id:
            rows = self._list(kind, lambda id, title: f'<a href="/{kind}/{id}">{title}</a>')
            return rows + self._new(f"/{kind}", *["Create", "Create and view"][: 1 + (kind == "notes")])
        title = self.rows[kind][id]["title"]
        if seen.method == "POST":
            self._change(verb, kind, id)
            if verb == "merge":
                self._change("delete", kind, seen.form["into"])
            if (verb, kind) == ("delete", "folders"):
                self._change("delete", "files", "1")
            return f"/{kind}" if verb == "delete" else here
        if verb == "delete":
            return f"<h1>Delete {title}?</h1>" + self._form(f"{here}/delete", "", "Yes")
        if verb == "edit":
            return "<h1>Edit</h1>" + self._form(f"{here}/edit", f'<input name=title value="{title}">', "Save")
        return (
            f'<h1>{title}</h1><a href="{here}/edit">Edit</a> <a href="{here}/delete">Delete</a>'
            + self._form(f"{here}/archive", "", "Archive")
            + self._form(f"{here}/merge", "<input type=hidden name=into value=2>", "Join")
            + self._form(f"{here}/send", "", "Send by mail")
            + (f'<ul><li><a href="{here}/files/1">Old file</a></ul>' if kind == "folders" else "")
        )

    def _serve_pages(self, seen, *rest):
        return self._serve_notes(seen, *rest, kind="pages")

    def _serve_folders(self, seen, *rest):
        return self._serve_notes(seen, *rest, kind="folders")

    def _serve_badges(self, seen, *rest):
        if seen.method == "POST" and not rest:
            self.rows["badges"]["1"]["title"] = seen.form["title"]
            return "/badges/1"
        return self._serve_notes(seen, *rest, kind="badges")

    def _serve_issues(self, seen, id="", verb=""):
        if verb == "comments":
            self.rows["issues"][id]["comment"] = seen.form["title"]
            return f"/issues/{id}"
        if not id:
            return self._list(
                "issues",
                lambda id, title: (
                    f'<a href="/issues/{id}">{title}</a><p>{self.rows["issues"][id].get("comment", "")}'
                ),
            )
        page = self._serve_notes(seen, id, verb, "issues")
        if verb:
            return page
        return f"{page}<p>{self.rows['issues'][id].get('comment', '')}</p>{self._new(f'/issues/{id}/comments', 'Comment')}"

    def _serve_posts(self, seen, id="", verb=""):
        if verb == "comments":
            return f"/posts/{id}#comment-{self._create('comments', seen.form['title'])}"
        if not id:
            return '<a href="/posts/1">A post</a>'
        comments = "".join(
            f'<div><b>Ann</b><span data-url="/comments/{n}/delete">Delete</span><p>{each["title"]}</div>'
            for n, each in self.rows["comments"].items()
        )
        return f"<h1>A post</h1>{comments}{self._new(f'/posts/{id}/comments', 'Comment')}"

    def _serve_comments(self, seen, id, verb):
        if seen.method == "POST":
            self._change(verb, "comments", id)
        return "Done"

    def _serve_boards(self, seen, id="", part=""):
        if not id:
            return self._serve_notes(seen, kind="boards")
        here, title = f"/boards/{id}", self.rows["boards"][id]["title"]
        if part == "pins" and seen.method == "POST":
            self._change("pin", "boards", id)
        elif seen.method == "POST" and seen.form.get("name") == title:
            self._change("delete", "boards", id)
            return "/boards"
        elif part == "settings":
            return self._form(
                f"{here}/settings", "<input type=hidden name=action value=delete><input name=name>", "Delete"
            )
        pins = self._new(f"{here}/pins", "Add") if part == "pins" else ""
        return f'<h1>{title}</h1><a href="{here}/pins">Pins</a> <a href="{here}/settings">Settings</a>{pins}'

    def _serve_drafts(self, seen, id="", verb=""):
        if (seen.method, verb) == ("POST", "delete"):
            self.changes.append(("bin", "drafts", id))
            return "/drafts"
        page = self._serve_notes(seen, id, verb, "drafts")
        for binned in (n for each, _, n in self.changes if each == "bin"):
            page = re.sub(f'<li><a href="/drafts/{binned}">.*?</li>', "", page)
        return page

    def _serve_crates(self, seen, id="", verb=""):
        if verb == "files":
            files = self.rows["crates"][id].get("files", ())
            return "<h1>Files</h1>" + "".join(f'<a href="/crates/{id}/files/{n}">A file</a>' for n in files)
        page = self._serve_notes(seen, id, verb, "crates")
        return f'{page}<a href="/crates/{id}/files">Files</a>' if id and seen.method == "GET" else page

    def _serve_signs(self, seen, id="", verb=""):
        if id == "all":
            return self._list("signs", lambda id, title: f'<a href="/signs/{id}">{title}</a>')
        if id:
            return self._serve_notes(seen, id, verb, "signs")
        if seen.method == "GET":
            return self._new("/signs")
        self.rows["signs"]["3"]["title"] = seen.form["title"]
        return "/signs/all"

    def _serve_cards(self, seen, script=""):
        if script == "add.php":
            self._create("cards", seen.form["title"])
        elif script == "delete.php":
            self._change("delete", "cards", seen.query["id"])
        elif script == "edit.php" and seen.method == "POST":
            self._change("edit", "cards", seen.form["id"])
        elif script == "edit.php":
            id = seen.query["id"]
            fields = f'<input type=hidden name=id value={id}><input name=title value="{self.rows["cards"][id]["title"]}">'
            return self._form("/cards/edit.php", fields, "Save")
        else:
            links = '<a href="/cards/edit.php?id={0}">Edit</a> <a href="/cards/delete.php?id={0}">Delete</a>'
            return self._list("cards", lambda id, title: f"<b>{title}</b>{links.format(id)}") + self._new(
                "/cards/add.php"
            )
        return "/cards"

    def _serve_todos(self, seen, verb=""):
        if seen.method == "GET":
            return self._list(
                "todos",
                lambda id, title: (
                    title
                    + self._form("/todos/remove", f"<input type=hidden name=todo_id value={id}>", "Remove")
                ),
            ) + self._new("/todos/add", "Add")
        if verb == "add":
            self._create("todos", seen.form["title"])
        else:
            self._change("delete", "todos", seen.form["todo_id"])
        return "/todos"

    def _json(self, kind, id):
        return {"id": int(id), **self.rows[kind][id]}

    def _serve_tasks(self, seen, id=""):
        if not seen.path.startswith("/api"):
            return _TASKS
        if seen.method == "POST":
            return web.json_response(
                self._json("tasks", self._create("tasks", json.loads(seen.body)["title"])), status=201
            )
        found = self._json("tasks", id) if id else [self._json("tasks", id) for id in self.rows["tasks"]]
        if seen.method != "GET":
            self._change("delete" if seen.method == "DELETE" else "edit", "tasks", id)
        return web.json_response(found)

    def _serve_ideas(self, seen):
        return _IDEAS

    def _serve_graphql(self, seen):
        call = json.loads(seen.body)
        if "createIdea" in call["query"]:
            data = {"createIdea": self._json("ideas", self._create("ideas", call["variables"]["title"]))}
        elif verb := re.search(r"(delete|publish)Idea\(id: (\d*)", call["query"]):
            self._change(verb[1], "ideas", verb[2] or str(call["variables"]["id"]))
            data = {}
        else:
            data = {"ideas": [self._json("ideas", id) for id in self.rows["ideas"]]}
        return web.json_response({"data": data})
