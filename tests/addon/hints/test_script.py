import pytest

from tests.addon.hints.reading import lines, read


def script(code, **options):
    return read(code, "text/javascript", "/static/app.js", **options)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("fetch('/a')", ["/a"]),
        ("fetch('items')", ["/items"]),
        ("function f(t) { var n; return n = '/p/'.concat(t), api.delete(n) }", ["DELETE /p/1"]),
        ("fetch(`/users/${id}/posts?q=${encodeURIComponent(x)}`)", ["/users/1/posts?q=gillnet"]),
        ("const A = '/api'; function f(id) { fetch(A + '/u/' + id) }", ["/api/u/1"]),
        ("const u = '/outer'; function f(u) { fetch(u + '/inner') }", ["/inner", "/outer"]),
        ("const R = {users: '/api/users'}; axios.delete(R.users + '/' + id)", ["DELETE /api/users/1"]),
        ("fetch(''.concat(base, '/api/x/').concat(e))", ["/api/x/1"]),
        ("fetch(location.protocol + '//' + location.host + '/api/x')", ["/api/x"]),
        ("fetch('https://' + host + '/api/x')", ["/api/x"]),
        ("fetch('/s?' + new URLSearchParams({page}))", ["/s?page=1"]),
        ("fetch(['/api', 'v', id].join('/'))", ["/api/v/1"]),
        (
            "fetch('/a', {method: 'PUT', body: JSON.stringify({n: 2, title})})",
            ['PUT /a {"n":2,"title":"gillnet"}'],
        ),
        ("const o = {method: 'POST'}; fetch('/ab', {...o})", ["POST /ab"]),
        ("fetch('/ab', {method: verb})", ["POST /ab"]),
        ("fetch('/ab', options('DELETE'))", ["DELETE /ab"]),
        ("fetch(on ? '/like' : '/unlike', {method: 'POST'})", ["POST /like", "POST /unlike"]),
        ("var url = '/save'; $.post(url, {a: 1})", ["POST /save a=1"]),
        ("$.get('list.php', {page: 2}, done)", ["/list.php?page=2"]),
        ("$.ajax({url: '/ab', type: 'POST', data: 'x=' + x})", ["POST /ab x=1"]),
        ("$('#box').load('/part')", ["/part"]),
        ("axios.get('/ab', {params: {q}})", ["/ab?q=gillnet"]),
        ("axios({url: '/ab', method: 'patch', data: {on: !0}})", ['PATCH /ab {"on":true}']),
        ("const c = axios.create({baseURL: '/api/v2'}); c.get('/me')", ["/api/v2/me"]),
        ("axios.defaults.baseURL = '/v1/'; axios.post('jobs')", ["POST /v1/jobs"]),
        ("x.open('POST', '/ab'); x.send('k=' + v)", ["POST /ab k=1"]),
        ("navigator.sendBeacon('/log', JSON.stringify({a: 1}))", ['POST /log {"a":1}']),
        ("new EventSource('/live'); new Worker('w.js')", ["/live", "/w.js"]),
        (
            "import a from './a.js'; import b from 'b/c'; import('./lazy.js')",
            ["/static/a.js", "/static/lazy.js"],
        ),
        ("location.href = 'next'; window.location = '/bc'; location.assign('/cd')", ["/next", "/bc", "/cd"]),
        ("window.open('/help'); router.push('/cart')", ["/help", "/cart"]),
        ("apiPost('/ab', {}); request('DELETE', '/bc')", ["POST /ab {}", "DELETE /bc"]),
        ("call('/flows/kill', {method: 'POST'})", ["POST /flows/kill"]),
        ("function act(u) { return $.post(u) } act('/jobs/run')", ["POST /jobs/run"]),
        ("(x = new X).open('POST', '/ab')", ["POST /ab"]),
        ("var base = '/api/', end = 'all', full = base + end", ["/api/all"]),
        ("api({path: '/keys/' + id, method: 'DELETE'})", ["DELETE /keys/1"]),
        ("$.ajax('list'); updates.ajax('delete-plugin')", ["/list"]),
        ("send({url: '/ab', method: 'PUT'})", ["PUT /ab"]),
        (
            "class A { url = '/api/a'; f() { this.http.put(this.url + '/' + id) } }"
            "class B { constructor() { this.url = '/api/b' } f() { this.http.get(`${this.url}/all`) } }",
            ["PUT /api/a/1", "/api/b/all"],
        ),
        (
            "r = [{path: 'shop', children: [{path: 'item/:id', component: C}]}, {path: '**', component: D}]",
            ["/shop", "/shop/item/1"],
        ),
        (
            "page.update({id: '/runs/$id/logs', path: '/runs/$id/logs', getParentRoute: () => root})",
            ["/runs/1/logs"],
        ),
        (
            "(await client()).POST(`/runs/{id}/pause`); c.GET('/runs', {params: {query: {page: 2}}})",
            ["POST /runs/1/pause", "/runs?page=2"],
        ),
        *(
            (
                f"function f(t) {{ return t = merge({{method: 'PUT'}}, t), {call}('/api/backups', t) }}",
                ["PUT /api/backups"],
            )
            for call in ("fetch", "this.client.send")
        ),
        ("createRouter({history: createWebHashHistory(), routes: [{path: '/ab', component: A}]})", ["/#/ab"]),
        (
            "class U extends R { groups = this.make({method: 'PUT', path: '/{id}'});"
            "constructor(c) { super(c, {path: '/realms/{realm}/users'}) } }",
            ["PUT /realms/1/users/1", "/realms/1/users"],
        ),
        ("$routeProvider.when('/ab/:id', {})", ["/#!/ab/1"]),
        ("var a = '/one' + '/two.x'; // see /old/page", ["/one/two.x", "/old/page"]),
        ("""h = '<a href="/item?id=' + id + '">x</a>'""", ["/item?id=1"]),
        (r"u = '\/esc\u002fx'", ["/esc/x"]),
        ("f()\n//# sourceMappingURL=app.js.map", ["/static/app.js.map"]),
    ],
)
def test_requests_in_code(code, expected):
    assert lines(script(code)) == set(expected)


@pytest.mark.parametrize(
    "code",
    [
        "t = 'application/json'; u = 'text/html; charset=utf-8'; d = 'MM/DD/YYYY'; z = 'Europe/Paris'",
        "r = /\\/a\\/b/g; s = new RegExp('/foo/bar'); p = '/^a+$/i'",
        "require('./lib/util'); require('/abs/mod'); m = {'./src/a.js': function () {}}",
        "map.get('key'); cache.delete(key); params.get('a/b'); x = a + '/' + name",
        "if (p === '/login' || p.startsWith('/admin')) {}",
        "n = 'http://www.w3.org/2000/svg'; e = 'https://library.example/errors/' + code",
        "/** @example get('/user/12345') */ h = '</div>'; c = '/>'; k = '//'",
        "/*! A library */ done = type + '/fulfilled' // such as /foo/bar",
        "a = b; b = a; fetch(a); var c = c + c; fetch(c)",
    ],
)
def test_noise_gives_nothing(code):
    assert lines(script(code)) == set()


def test_form_data_is_sent_as_multipart():
    (hint,) = script(
        "const f = new FormData(); f.append('title', t); fetch('/up', {method: 'POST', body: f})"
    ).hints
    assert hint.headers[0][1].startswith("multipart/form-data; boundary=")
    assert b'name="title"\r\n\r\ngillnet' in hint.body


def test_a_request_carries_the_words_of_its_function():
    (hint,) = script("function wipeUser(id) { if (confirm('Sure?')) location = '/u?x=' + id }").hints
    assert "wipeUser" in hint.control.marks
    assert hint.control.confirm == "Sure?"
    assert hint.guessed


def test_urls_are_relative_to_the_page_that_loaded_the_script():
    assert lines(script("fetch('api/x')", page="http://shop.test/app/")) == {"/app/api/x"}
