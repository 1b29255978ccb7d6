import asyncio

import pytest

from addon.protocol.cause import Cause
from addon.protocol.policy import Policy
from addon.scope.manual_scope import OpenedSites
from addon.scope.rules import Scope, adoptable, check_patterns, scope_entry
from dedup.request import Request

START = "https://example.com:443"
CHROME = ("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36")


def scope(**options):
    return Scope(Policy(origins=(START,), **options))


@pytest.mark.parametrize(
    ("entry", "inside", "outside"),
    [
        ("", "https://example.com/a?b", "https://notexample.com/"),
        ("", "HTTPS://EXAMPLE.com.:443", "https://example.com.evil.test/"),
        ("", "wss://example.com/ws", "ws://example.com/ws"),
        ("", "https://user:pw@example.com/", "https://example.com@evil.test/"),
        ("", "https://example.com#a", "https://evil.test\\@example.com/"),
        ("", "https://example.com/", "https://example.com:8443/"),
        ("", "https://example.com/", "https://example.com:port/"),
        ("", "https://example.com/", "file://example.com/etc/passwd"),
        (" API.example.com ", "http://api.example.com:81/", "https://x.api.example.com/"),
        ("api.test:8080", "http://api.test:8080/", "http://api.test/"),
        ("[::1]:81", "http://[::1]:81/", "http://[::1]/"),
        ("bücher.test", "https://xn--bcher-kva.test/", "https://bucher.test/"),
        ("*.other.test", "https://a.b.other.test/", "https://another.test/"),
        ("domain:www.shop.co.uk", "https://shop.co.uk/", "https://other.co.uk/"),
        ("domain:me.github.io", "https://a.me.github.io/", "https://you.github.io/"),
        ("/app", "https://example.com/app", "https://example.com/apple"),
        ("/app/", "https://example.com/app/x?y", "https://example.com/app/%2e%2e/admin"),
        ("/app/*", "https://example.com/app/x", "https://other.test/app/x"),
        ("https://example.com/app/", "https://example.com/app/x", "https://example.com/"),
        ("https://api.test/v1", "https://api.test/v1/x", "https://api.test/v2"),
        ("https://api.test/v1", "https://example.com/", "http://api.test/v1"),
        ("re:^/(a|b)/", "https://example.com/b/1", "https://example.com/c/1"),
        ("re:.*/app/.*", "https://example.com/x/app/", "https://other.test/x/app/"),
        (r"re:api\d\.test", "https://api1.test/", "https://api1.test.evil.test/"),
        (r"re:https://api\d\.test/v1", "https://api1.test/v1", "https://e.test/?https://api1.test/v1"),
    ],
)
def test_entries(entry, inside, outside):
    subject = scope(scope=(entry,))
    assert subject.contains(inside)
    assert not subject.contains(outside)


@pytest.mark.parametrize(
    ("pattern", "excluded", "kept"),
    [
        ("Admin", "/x/admin/1", "/x"),
        ("*.doc", "/a.doc?v=1", "/a.docx"),
        ("/users/*/export", "/users/7/export", "/users/7"),
        ("/private/*", "/%70rivate/x", "/privateer"),
        ("?print=1", "/a?print=1", "/aprint=1"),
        (r"/item/\d+$", "/item/7", "/item/7/x"),
        ("re:^/admin", "/admin/x", "/x/admin"),
        ("foo|bar", "/bar", "/baz"),
    ],
)
def test_excluded_urls_are_never_sent(pattern, excluded, kept):
    subject = scope(exclude=(pattern, " "))
    assert subject.contains(START + kept)
    assert not subject.contains(START + excluded)
    assert subject.admit(Request("GET", START + excluded), Cause("login"), False) == "refused"


@pytest.mark.parametrize(
    "options",
    [{"scope": (entry,)} for entry in ("re:(", "a b", "ftp://a", "a:port", "domain:", "*", "10.0.0.0/8")]
    + [{name: ("re:[",)} for name in ("exclude", "allow", "hold")],
)
def test_a_bad_pattern_is_named_in_one_line(options):
    with pytest.raises(ValueError, match=r"^'.+' is not a [^\n]+$"):
        check_patterns(Policy(**options))


@pytest.mark.parametrize(
    ("method", "kind", "navigation", "expected"),
    [
        ("GET", "load", False, "resource"),
        ("GET", "action", False, "resource"),
        ("GET", "load", True, "lead"),
        ("GET", "hint", False, "lead"),
        ("POST", "load", False, "lead"),
        ("WS", "load", False, "lead"),
        ("POST", "login", True, "resource"),
        ("GET", "external", True, "lead"),
    ],
)
def test_admission_beyond_the_scope(method, kind, navigation, expected):
    assert scope().admit(Request(method, "https://cdn.test/x"), Cause(kind), navigation) == expected
    assert scope().admit(Request(method, f"{START}/x"), Cause(kind), navigation) == "inside"


def test_external_causes_only_read():
    subject = scope(external=True)
    assert subject.admit(Request("GET", "https://o.test/"), Cause("external"), True) == "resource"
    assert subject.admit(Request("POST", "https://o.test/"), Cause("external"), True) == "lead"
    assert subject.admit(Request("GET", "file:///etc/passwd"), Cause("external"), True) == "refused"


def test_a_page_may_query_graphql_elsewhere_but_not_mutate():
    def admit(document):
        body = f'{{"query": "{document}"}}'.encode()
        return scope().admit(Request("POST", "https://api.test/graphql", (), body), Cause("load"), False)

    assert (admit("{ a }"), admit("mutation { a }")) == ("resource", "lead")


NAMES = {
    "example.com": ["93.184.216.34"],
    "cdn.test": ["93.184.216.35"],
    "intranet.test": ["10.0.0.5"],
    "mixed.test": ["93.184.216.35", "127.0.0.1"],
    "meta.test": ["169.254.169.254"],
}
PRIVATE = "127.0.0.1 2130706433 0x7f.1 0177.0.0.1 127.1 [::1] ::ffff:10.0.0.1 0.0.0.0 LOCALHOST. a.localhost"
LINK_LOCAL = "169.254.169.254 2852039166 [::ffff:a9fe:a9fe] fe80::1%eth0 fd00:ec2::254 64:ff9b::a9fe:a9fe"


def permitted(start, *hosts, asked=None):
    """The decisions alone: names come from the table above, and nothing connects."""

    async def resolver(host):
        if asked is not None:
            asked.append(host)
        return NAMES.get(host, [])

    async def decide():
        subject = Scope(Policy(origins=(start,)), resolver)
        return await asyncio.gather(*map(subject.permits_address, hosts))

    return asyncio.run(decide())


@pytest.mark.parametrize("host", [*PRIVATE.split(), "intranet.test", "mixed.test"])
def test_private_addresses_need_a_private_site(host):
    assert permitted(START, host, "cdn.test") == [False, True]
    assert permitted("http://intranet.test:80", host, host) == [True, True]


@pytest.mark.parametrize("host", [*LINK_LOCAL.split(), "meta.test"])
def test_link_local_addresses_are_refused(host):
    assert permitted("http://127.0.0.1:80", host) == [False]


@pytest.mark.parametrize(
    ("peers", "verdicts"),
    [
        (["93.184.216.34", "127.0.0.1", "::ffff:10.0.0.1", "93.184.216.35"], [True, False, False, True]),
        (["10.0.0.1", "127.0.0.1", "fe80::1%eth0"], [True, True, False]),
    ],
)
def test_a_start_host_stays_as_public_as_it_was_first_reached(peers, verdicts):
    """The decisions alone: nothing connects."""

    async def decide():
        subject = Scope(Policy(origins=("http://shop.test",)))
        return [await subject.permits_peer("shop.test", peer) for peer in peers]

    assert asyncio.run(decide()) == verdicts


def test_the_start_host_is_permitted_and_names_are_resolved_once():
    asked = []
    assert all(permitted("http://169.254.1.1:80", "169.254.1.1", "cdn.test", "cdn.test", asked=asked))
    assert asked == ["cdn.test"]


@pytest.mark.parametrize(
    ("headers", "opened"),
    [
        ((("User-Agent", "curl/8"), ("Accept", "*/*")), True),
        ((), True),
        ((CHROME, ("Accept", "*/*")), True),
        ((CHROME, ("Accept", "text/html,*/*"), ("Accept-Language", "en")), True),
        ((CHROME, ("Sec-Fetch-Site", "none"), ("Sec-Fetch-Dest", "document")), True),
        ((CHROME, ("Referer", "https://a.test/page")), True),
        ((CHROME, ("Sec-Fetch-Site", "none"), ("Sec-Fetch-Dest", "empty")), False),
        ((CHROME, ("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Dest", "script")), False),
        (
            (CHROME, ("Origin", "https://a.test"), ("Sec-Fetch-Site", "none"), ("Sec-Fetch-Dest", "empty")),
            False,
        ),
        ((CHROME,), False),
        ((CHROME, ("Referer", "https://b.test/")), False),
        ((CHROME, ("Origin", "null")), False),
    ],
)
def test_which_requests_open_a_site(headers, opened):
    assert OpenedSites().covers(Request("GET", "https://a.test/x", headers)) == opened


def test_an_opened_site_stays_covered_and_its_third_parties_do_not():
    sites = OpenedSites()
    assert sites.covers(Request("GET", "https://a.test/"))
    assert sites.covers(Request("GET", "wss://a.test/ws", (("Origin", "https://b.test"),)))
    assert not sites.covers(Request("GET", "https://cdn.test/a.css", (("Referer", "https://a.test/"),)))
    font = (CHROME, ("Referer", "https://cdn.test/a.css"), ("Sec-Fetch-Site", "same-origin"))
    assert not sites.covers(Request("GET", "https://cdn.test/a.woff", font))
    assert sites.covers(Request("GET", "https://cdn.test/"))


@pytest.mark.parametrize(
    ("start", "location", "expected"),
    [
        ("http://a.test/", "https://a.test/", True),
        ("http://a.test:8080/", "https://a.test:8443/", True),
        ("https://a.test/", "https://www.a.test/x", True),
        ("http://www.a.test/", "https://a.test/", True),
        ("https://a.test/", "http://a.test/", False),
        ("http://a.test/", "http://a.test:81/", False),
        ("https://a.test/", "https://login.a.test/", False),
        ("https://a.test/", "/login", False),
    ],
)
def test_adoptable(start, location, expected):
    assert adoptable(start, location) == expected


@pytest.mark.parametrize("url", ["https://api.test/v1", "ws://api.test:81/x", "http://[::1]:81/"])
def test_the_suggested_entry_brings_its_url_into_scope(url):
    assert scope(scope=(scope_entry(url),)).contains(url)
