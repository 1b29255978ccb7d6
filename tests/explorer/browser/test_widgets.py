"""Editors, uploads, choosers and other widgets, built as their libraries build them, in one crawl."""

import pytest

from tests.sites.cases import crawl_cases

HELPERS = """<script>
const post = (name, body) => fetch(at(name), {method: 'POST', body});
const ask = (name, text) => fetch(at(name) + '?q=' + encodeURIComponent(text));
const upload = (name, file) => { const body = new FormData(); body.append('file', file); post(name, body) };
const debounced = (run, delay) => { let timer; return () => { clearTimeout(timer); timer = setTimeout(run, delay) } };
</script>"""


def form(name, fields):
    return f"<form id=f method=post action=/add/{name}>{fields}<button>Add</button></form>"


def code_editor(text):
    """As CodeMirror 5, Ace and Monaco: the text is drawn, and a tiny textarea takes the keys."""
    return f"""<div class=CodeMirror style='position:relative;height:90px'>
        <div style='overflow:hidden;position:relative;width:3px;height:0'>
        <textarea id=keys style='position:absolute;width:1px;height:1px;padding:0;border:0;opacity:0'></textarea></div>
        <div class=CodeMirror-code id=lines style='height:80px'><pre class=CodeMirror-line>{text}</pre></div></div>
        <script>$id('lines').onmousedown = () => $id('keys').focus();
        $id('keys').oninput = () => {{ $id('lines').firstChild.append($id('keys').value); $id('keys').value = '' }};
        const code = () => $id('lines').innerText</script>"""


def code_form(name, text):
    return (
        form(name, code_editor(text))
        + """<script>$id('f').addEventListener('formdata',
        (event) => event.formData.set('body', code()))</script>"""
    )


ROWS = "".join(f"<tr><td><input type=checkbox class=pick value={n}><td>Row {n}" for n in range(1, 6))

CASES = {
    "live-search": """<input id=q placeholder=Search><script>
        $id('q').addEventListener('keyup', debounced(() => $id('q').value.length > 2 && ask('live-search', $id('q').value), 600))</script>""",
    "focused-search": form("focused", "<input name=title><input name=city id=city>")
    + """<script>$id('city').addEventListener('input', debounced(() =>
        document.activeElement == $id('city') && ask('focused-search', $id('city').value), 300))</script>""",
    "matching-search": """<input id=q type=search><ul id=hits></ul><h2>Quarterly plan</h2><script>$id('q').oninput = () => {
        $id('hits').innerHTML = ''; if ('Quarterly plan'.includes($id('q').value)) link('matching-search', $id('hits')) }</script>""",
    "mention": form("mention", "<input name=title><textarea name=text id=t></textarea>")
    + r"""<script>$id('t').addEventListener('input', debounced(() => { if (document.activeElement != $id('t')) return;
        const [, sign, word] = /(?:^|\s)([@#])(\w*)$/.exec($id('t').value) ?? [];
        if (sign) ask(sign == '@' ? 'mention' : 'reference', word) }, 100))</script>""",
    "rich-mention": r"""<div contenteditable id=t class=ProseMirror><p><br></p></div><script>
        new MutationObserver(() => /(^|\s)@\w+$/.test($id('t').textContent) && got('rich-mention'))
          .observe($id('t'), {subtree: true, childList: true, characterData: true})</script>""",
    "code": code_form("code", ""),
    "filled-code": code_form("filled-code", "print(total)"),
    "titled-code": form(
        "titled-code", "<input name=title><textarea name=body id=body hidden></textarea>" + code_editor("")
    )
    + "<script>$id('f').onsubmit = () => { $id('body').value = code() }</script>",
    "framed-editor": form(
        "framed-editor",
        "<input name=title><textarea name=body id=body hidden></textarea><iframe id=frame></iframe>",
    )
    + """<script>const inner = $id('frame').contentDocument; inner.designMode = 'on';
        $id('f').onsubmit = () => { $id('body').value = inner.body.textContent }</script>""",
    "preview": form(
        "preview", "<input name=title><a role=tab id=tab>Preview</a><textarea name=text id=t></textarea>"
    )
    + "<script>$id('tab').onclick = () => $id('t').value && post('preview', $id('t').value)</script>",
    "minutes": """<div contenteditable id=t>Minutes of the meeting</div><script>
        $id('t').oninput = debounced(() => post('autosave', $id('t').textContent), 5000)</script>""",
    "zone": form(
        "zone",
        "<input name=title><div id=zone class=dropzone>Drop files here</div><input type=hidden name=file id=file>",
    )
    + """<script>const input = document.createElement('input'); input.type = 'file'; input.accept = '.pdf';
        input.style.cssText = 'visibility:hidden;position:absolute;height:0;width:0'; document.body.append(input);
        const take = (file) => { if (file?.name.endsWith('.pdf')) $id('file').value = file.name };
        input.onchange = () => take(input.files[0]); $id('zone').onclick = () => input.click();
        $id('zone').addEventListener('drop', (event) => take(event.dataTransfer.files[0]))</script>""",
    "zone-only": form(
        "zone-only",
        "<input name=title><div id=zone>Drop files here</div><input type=hidden name=file id=file>",
    )
    + "<script>$id('zone').ondrop = (event) => { $id('file').value = event.dataTransfer.files[0].name }</script>",
    "choose-file": form(
        "choose-file",
        "<input name=title><button type=button id=choose>Choose a file</button><input type=hidden name=file id=file>",
    )
    + """<script>$id('choose').onclick = () => { const input = document.createElement('input'); input.type = 'file';
        input.onchange = () => { $id('file').value = input.files[0].name }; input.click() }</script>""",
    "labelled-file": """<label for=i class=btn>Choose a file</label><input id=i type=file hidden
        onchange="upload('labelled-file', this.files[0])">""",
    "in-place": """<h1 id=h>Quarterly plan</h1><script>$id('h').onclick = () => { const input = document.createElement('input');
        input.value = $id('h').textContent; $id('h').hidden = true; document.body.append(input); input.focus();
        input.onblur = () => { input.remove(); $id('h').hidden = false };
        input.addEventListener('keydown', (event) =>
          event.key == 'Enter' && input.value != $id('h').textContent && post('in-place', input.value)) }</script>""",
    "in-place-editable": """<p id=cell>Budget</p><script>$id('cell').ondblclick = () => { $id('cell').contentEditable = true; $id('cell').focus() };
        $id('cell').onblur = () => { $id('cell').contentEditable = false;
          if ($id('cell').textContent != 'Budget') post('in-place-editable', $id('cell').textContent) }</script>""",
    "new-item": """<input id=t placeholder='What needs doing?'><script>$id('t').onkeydown = (event) =>
        event.key == 'Enter' && $id('t').value && post('new-item', new URLSearchParams({title: $id('t').value}))</script>""",
    "reaction": """<style>.tools {display: none} .comment:hover .tools {display: block}</style>
        <div class=comment>Nice <div class=tools><button id=b aria-label='Add reaction'>+</button></div></div>
        <script>$id('b').onclick = () => show(`<div role=menu><a role=menuitem onclick="post('reaction', 'content=heart')">heart</a></div>`)</script>""",
    "shifting": """<style>p {display: none; height: 200px} div:hover p {display: block}</style>
        <div><button id=b>Open card</button><p></div><script>$id('b').onclick = () => show(`<button onclick="got('shifting')">Show</button>`)</script>""",
    "lazy-menu": """<details id=d><summary>Labels</summary></details><script>$id('d').ontoggle = () => got('labels').then(() =>
        show(`<div role=menuitem onclick="got('lazy-menu')">bug</div>`, $id('d')))</script>""",
    "lazy-select": """<select id=s><option value=''>Owner</select><script>$id('s').onfocus = () => got('lazy-select')</script>""",
    "chooser": form(
        "chooser",
        "<input name=title><input type=hidden name=page id=page><button type=button id=b>Choose a page</button>",
    )
    + """<script>$id('b').onclick = () => got('pages').then(() => show(`<div role=dialog id=d><a href=# onclick="
        $id('page').value = 'home'; $id('d').remove(); got('chosen'); return false">Home</a></div>`))</script>""",
    "fetched-form": """<button id=b>New label</button><script>$id('b').onclick = () => got('label-form').then(() =>
        show(`<div role=dialog><form method=post action=/add/fetched-form><input name=name><button>Add</button></form></div>`))</script>""",
    "bulk": f"""<table id=t>{ROWS}</table><div id=bar hidden><button id=b>Export</button></div><script>
        const ticked = () => [...document.querySelectorAll('.pick:checked')].map((box) => box.value);
        $id('t').onchange = () => {{ $id('bar').hidden = !ticked().length }};
        $id('b').onclick = () => ticked().length && got('bulk')</script>""",
    "tree": """<ul id=root role=tree></ul><script>const grow = (list, depth) => { for (const name of ['Alpha', 'Beta']) {
          const node = document.createElement('li'); node.innerHTML = `<i class=twisty>+</i> ${name}<ul></ul>`; list.append(node);
          node.firstChild.onclick = () => node.lastChild.firstChild ? node.lastChild.replaceChildren() :
            fetch(at('children') + '?of=' + depth).then(() => depth < 3 ? grow(node.lastChild, depth + 1) : link('tree', node.lastChild)) } };
        grow($id('root'), 0)</script>""",
    "svg-node": """<svg width=400 height=200 id=canvas><g class=node><rect x=20 y=20 width=90 height=30 /><text x=30 y=40>inject</text></g></svg>
        <script>let last = 0; const node = document.querySelector('.node'); node.addEventListener('mouseup', () => {
          if (Date.now() - last < 300) show(`<aside><button onclick="got('svg-node')">Details</button></aside>`); last = Date.now() })</script>""",
    "row-panel": """<table id=t><tr data-id=1><td>First<tr data-id=2><td>Second</table><script>
        $id('t').addEventListener('dblclick', (event) => event.target.closest('tr') && got('row-panel'))</script>""",
    "dependent": form(
        "dependent",
        "<input name=title><select name=kind id=a><option value=''>Kind<option value=1>One</select>"
        "<select name=model id=b><option value=''>Model</select><select name=trim id=c disabled><option value=''>Trim</select>",
    )
    + """<script>const feed = (from, to) => $id(from).onchange = () => got('options').then(() => {
        $id(to).disabled = false; $id(to).innerHTML = '<option value=7>Seven' }); feed('a', 'b'); feed('b', 'c')</script>""",
    "decoy": form(
        "decoy",
        "<input name=title><input name=url tabindex=-1 style='display:none' oninput=\"got('decoy')\">"
        "<input type=checkbox name=accept_terms tabindex=-1 style='display:none'>",
    ),
    "five": """<script>const more = (n) => { const button = document.createElement('button'); button.textContent = 'Open';
        button.onclick = () => { button.onclick = null; n < 5 ? more(n + 1) : got('five') }; document.body.append(button) }; more(1)</script>""",
    "five-hidden": "".join("<p hidden><button class=step>Proceed</button></p>" for _ in range(5))
    + """<script>const steps = [...document.querySelectorAll('p')]; steps[0].hidden = false; let done = 0;
        steps.forEach((step, n) => step.firstChild.addEventListener('click', () => { if (n != done) return;
          done++; n < 4 ? steps[n + 1].hidden = false : got('five-hidden') }))</script>""",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    cases = {name: HELPERS + body for name, body in CASES.items()}
    return crawl_cases(cases, tmp_path_factory.mktemp("widgets"))


@pytest.mark.parametrize(
    "name",
    """live-search focused-search matching-search mention reference rich-mention preview labelled-file new-item
    lazy-menu lazy-select chosen bulk tree svg-node row-panel five five-hidden shifting""".split(),  # noqa: SIM905
)
def test_what_a_widget_asks_for_reaches_the_server(crawled, name):
    site, _ = crawled
    assert site.got(f"/got/{name}")


@pytest.mark.parametrize(
    ("name", "field", "part"),
    [
        ("code", "body", "gillnet"),
        ("titled-code", "body", "gillnet"),
        ("framed-editor", "body", "gillnet"),
        ("zone", "file", ".pdf"),
        ("zone-only", "file", "gillnet"),
        ("choose-file", "file", "gillnet"),
        ("chooser", "page", "home"),
        ("fetched-form", "name", "Gillnet"),
        ("dependent", "trim", "7"),
    ],
)
def test_a_blank_form_is_sent_with_what_its_widget_was_given(crawled, name, field, part):
    site, _ = crawled
    assert any(part in seen.form.get(field, "") for seen in site.got(f"/add/{name}"))


@pytest.mark.parametrize(
    "path", ["/add/filled-code", "/got/autosave", "/got/in-place", "/got/in-place-editable", "/got/reaction"]
)
def test_an_edit_is_logged_and_held(crawled, path):
    site, log = crawled
    assert any(entry["request"].get("body") for entry in log.find("POST", path))
    assert not site.got(path)


def test_a_field_that_no_person_can_reach_stays_empty(crawled):
    site, _ = crawled
    assert {(seen.form["url"], "accept_terms" in seen.form) for seen in site.got("/add/decoy")} == {
        ("", False)
    }
    assert not site.got("/got/decoy")


def test_it_stays_empty_without_a_browser_too(tmp_path):
    hidden = form("decoy", "<div hidden><input name=title><input name=url tabindex=-1 required></div>")
    site, _ = crawl_cases({"decoy": hidden}, tmp_path, flags=("--mode", "static"))
    assert [(bool(seen.form["title"]), seen.form["url"]) for seen in site.got("/add/decoy")] == [(True, "")]
