from addon.findings.portrait import Portrait
from addon.protocol.finding import Finding
from addon.protocol.records import Lead

HOME = "https://app.shop.co.uk/"


def portrait(*responses, findings=(), leads=()):
    result = Portrait([Finding(*each, "", HOME) for each in findings], leads)
    for headers in responses or [{}]:
        result.add(HOME, True, tuple(headers.items()))
    return result


def test_software_comes_from_headers_cookies_and_bodies():
    headers = {"Server": "Apache/2.4.58 (Debian) PHP/8.2.1", "Set-Cookie": "PHPSESSID=1", "CF-Ray": "1"}
    findings = [("software", "Generator", "WordPress 6.4"), ("software", "WordPress", "")]
    assert [row[:2] for row in portrait(headers, findings=findings).software()] == [
        ("Apache", "2.4.58"),
        ("Cloudflare", ""),
        ("PHP", "8.2.1"),
        ("WordPress", "6.4"),
    ]


def test_cookies_show_flags_and_no_value():
    cookies = ("a=v1; SECURE; httponly; samesite=lax", "b=v2", "b=; Max-Age=0; Secure", "nameless")
    assert portrait(*({"set-cookie": cookie} for cookie in cookies)).cookies() == [
        ("a", "yes", "yes", "Lax", HOME),
        ("b", "no", "no", "not set", HOME),
    ]


def test_security_headers_are_counted_by_page():
    policy = {"Content-Security-Policy": "frame-ancestors 'none'; script-src 'nonce-abc'"}
    rows = portrait(policy, {**policy, "Referrer-Policy": "no-referrer"}).security_headers()
    states = {name: rest for name, *rest in rows}
    assert states["content-security-policy"] == [
        "present",
        "2 of 2",
        "frame-ancestors 'none'; script-src 'nonce-…'",
    ]
    assert states["x-frame-options"][0] == "present"
    assert states["referrer-policy"][:2] == ["partly", "1 of 2"]
    assert states["strict-transport-security"][0] == "missing"


def test_hosts_are_parted_by_registrable_domain():
    hosts = [("mentions", "dev.shop.co.uk"), ("scripts", "other.co.uk"), ("mentions", "www.w3.org")]
    leads = [Lead("data", "GET", "https://api.app.shop.co.uk/v1")]
    assert portrait(findings=[("host", *each) for each in hosts], leads=leads).hosts() == (
        [("app.shop.co.uk", "crawled"), ("api.app.shop.co.uk", "API calls"), ("dev.shop.co.uk", "mentioned")],
        [("other.co.uk", "scripts")],
    )
