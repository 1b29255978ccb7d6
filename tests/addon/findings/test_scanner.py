"""Keys are put together here, so that no scanner takes this file for a leak."""

import pytest

from addon.findings.scanner import MOST_OF_A_RULE, Scanner, scan
from addon.protocol.records import Record

RANDOM = "q7Zk2Lm9Xv4Tb8Rw1Yc6Hn3Jd5Fg0PsA" * 4
AWS = "AKIA" + "Q7ZK2LM5XV4TB3RW"


def found(text, *kinds, is_code=False):
    findings = scan("http://shop.test/", text.encode(), is_code)
    return [(each.name, each.value) for each in findings if each.kind in kinds]


@pytest.mark.parametrize(
    ("name", "before", "secret", "after"),
    [
        ("AWS access key", '{accessKeyId:"', AWS, '"}'),
        ("AWS secret key", "aws_secret_access_key = ", RANDOM[:40], "\n"),
        ("GitHub token", 'access_token: "', "ghp_" + RANDOM[:36], '"'),
        ("Google API key", "maps?key=", "AIza" + RANDOM[:35], "&"),
        ("Stripe secret key", "'", "sk_" + "live_" + RANDOM[:24], "'"),
        ("Slack token", " ", "xoxb" + "-1" + RANDOM[:30], " "),
        ("JSON Web Token", '"', f"eyJ{RANDOM[:20]}.eyJ{RANDOM[5:40]}.{RANDOM[9:50]}", '"'),
        ("Private key", "-----BEGIN RSA PRIVATE" + " KEY-----\\n", RANDOM[:64], "\\n-----END"),
        ("Password hash", '"password":"', "$2y$10$" + RANDOM[:53], '"'),
        ("Password in a URL", "postgres://app:", "hunter2x", "@db/shop"),
        ("Password in an environment file", "A=1\nDB_PASSWORD=", "correcthorse", "\n"),
        ("Password in an assignment", "dbPassword = '", "Tr0ub4dor&3x", "';"),
        ("Key or token in an assignment", '"client_secret": "', RANDOM[:32], '"'),
    ],
)
@pytest.mark.parametrize("is_code", [False, True])
def test_a_secret_is_named_once_and_masked(name, before, secret, after, is_code):
    [(rule, value)] = found(before + secret + after, "secret", is_code=is_code)
    assert rule == name
    assert secret[6:] not in value and secret[-4:] not in value


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('Traceback (most recent call last):\n  File "app.py", line 3', "Python traceback"),
        ("Exception\n\tat com.shop.Cart.add(Cart.java:42)", "Java stack trace"),
        ("<b>Warning</b>: Undefined $x in <b>/var/www/a.php</b> on line <b>3</b>", "PHP error"),
        ("TypeError\n    at Layer.handle (/app/node_modules/express/layer.js:95:5)", "Node.js stack trace"),
        ("app/models/user.rb:12:in `save'", "Ruby stack trace"),
        ("Server Error in '/' Application.", ".NET stack trace"),
        ("You have an error in your SQL syntax; check", "SQL error"),
        ("<title>Index of /backup</title>", "Directory listing"),
        ('{"db": "10.0.3.17:5432"}', "Internal address"),
        ("connecting to 192.168.1.20 failed", "Internal address"),
        ('"http://billing.corp/api"', "Internal host name"),
        ('{"card_number": "4539 1488 0343 6467"}', "Card number"),
    ],
)
def test_traces_and_sensitive_data(text, name):
    assert [rule for rule, _ in found(text, "error", "data", "address")] == [name]


def test_an_email_address_keeps_only_its_domain():
    assert found('"\\u003calice@shop.org\\u003e"', "data") == [("Email address", "a•••@shop.org")]


@pytest.mark.parametrize(
    "text",
    [
        '<img src="logo@2x.png"> you@example.com git@github.com /npm/vue@3.4.1/dist/vue.min.js',
        '<path d="M1 2c10.5.3.2.1.4 10.1.2.3 4z"/> version 10.2.3.4.5, v10.0.0.1, 10.0.0.0/8, 10.300.1.1"',
        "AKIA" + "IOSFODNN7EXAMPLE",
        'apiKey: "YOUR_API_KEY_GOES_HERE_1", accessToken:"auth.access_token_expired", password: "Password"',
        '"-----BEGIN PRIVATE' + ' KEY-----" + body',
        "https://user:password@host/ and `https://${user}:${pass}@host`",
        '{"card": "4539 1488 0343 6468", "order": "4539148803436467"} card: 4242424242424242',
        '<input name="csrf_token" value="' + RANDOM[:40] + '">',
    ],
)
def test_lookalikes_are_not_findings(text):
    assert found(text, "secret", "error", "data", "address") == []


def test_error_texts_and_authors_in_code_are_not_findings():
    assert found("/* by ann@lib.org */ throw 'SQLITE_ERROR: x'", "error", "data", is_code=True) == []


def test_software_and_hosts():
    page = """<meta name="generator" content="WordPress 6.4.2"><a href="https://dev.shop.org/x">
        <script defer src="//cdn.net/npm/vue@3.4.1/vue.js"></script> /*! jQuery v3.6.1 | (c) */"""
    assert found(page, "software") == [
        ("Generator", "WordPress 6.4.2"),
        ("jQuery", "3.6.1"),
        ("Vue", "3.4.1"),
    ]
    assert found(page, "host") == [("scripts", "cdn.net"), ("mentions", "dev.shop.org")]


@pytest.mark.parametrize(
    "piece", [b"a", b"a.", b"eyJ", b"<script ", b"Warning: ", b"10.", b"\xff@", b"a://b:"]
)
def test_hostile_bodies_end(piece):
    assert scan("http://shop.test/", piece * (1_000_000 // len(piece)), is_code=False) == ()


def test_each_finding_is_admitted_once_and_each_rule_is_capped():
    scanner = Scanner()
    bodies = (f"{AWS} a{number}@shop.org".encode() for number in range(MOST_OF_A_RULE + 50))
    records = (Record(method="GET", url="u", response_body=body) for body in bodies)
    names = [each.name for record in records for each in scanner.scan(record, True) if scanner.admits(each)]
    assert (names.count("AWS access key"), names.count("Email address")) == (1, MOST_OF_A_RULE)
