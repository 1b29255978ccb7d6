from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addon.cause import Cause, Control
from addon.guard import Guard, risk_of, signs_out, sounds_harmful
from addon.policy import Policy
from dedup import Request

SITE = "http://shop.test"
KINDS = {"link", "hint", "load", "login", "replay", "unknown"}


def request(text, *headers):
    method, path, *rest = text.split(" ", 2)
    body = rest[0].replace("\\n", "\n").replace("\\\n", "\\n").replace("\\\\", "\\") if rest else ""
    if body:
        kind = "json" if body[0] in "{[" else "x-www-form-urlencoded"
        headers += (("Content-Type", f"application/{kind}"),)
    return Request(method, SITE + path, headers, body.encode())


def parse(line):
    outcome, sent, cause, described = (cell.strip() for cell in f"{line}|".split("|")[:4])
    kind, *flags = cause.split()
    label, marks, context, earlier = (cell.strip() for cell in f"{described};;;".split(";")[:4])
    control = Control(label, marks, context, "Sure?" if "confirm" in flags else None, "toggle" in flags)
    navigates = "nav" in flags or kind in ("link", "hint")
    return pytest.param(
        outcome,
        request(sent, ("Sec-Fetch-Dest", "document" if navigates else "empty")),
        Cause(
            kind=kind if kind in KINDS else "action",
            page=f"{SITE}/start",
            event="" if kind in KINDS else kind,
            control=control if control != Control() else None,
            earlier=(Control(earlier),) if earlier else (),
            form=next((flag for flag in flags if flag in ("blank", "filled")), "none"),
        ),
        id=line,
    )


LINES = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").splitlines()
CASES = [parse(line) for line in LINES if line and not line.startswith("#")]


def guard(**options):
    return Guard(Policy(marker="zq7", **options))


def click(label, page="/start"):
    return Cause("action", page=SITE + page, event="click", control=Control(label))


@pytest.mark.parametrize(("outcome", "sent", "cause"), CASES)
def test_each_level_sends_what_it_promises(outcome, sent, cause):
    none, safe, everything = (guard(writes=level).judge(sent, cause) for level in ("none", "safe", "all"))
    harmless = outcome in ("read", "safe")
    assert (safe.deliver, safe.risk) == (harmless, "" if harmless else outcome), safe.reason
    assert none.deliver == (outcome == "read"), none.reason
    assert none.deliver or none.risk
    assert everything.deliver == (outcome != "sign-out")
    assert "failed" not in safe.reason


@pytest.mark.parametrize("method", ["GET /api/items/7", "POST /api/items/7/list"])
def test_an_override_header_counts_as_the_method(method):
    sent = request(method, ("X-HTTP-Method-Override", "DELETE"))
    assert guard().judge(sent, Cause("load"))[:2] == (False, "delete")


def test_an_asset_of_a_harmful_click_is_sent():
    assert (
        guard().judge(request("GET /bundle?m=dialog", ("Sec-Fetch-Dest", "script")), click("Delete")).deliver
    )
    assert not guard().judge(request("GET /delete?id=7", ("Sec-Fetch-Dest", "image")), click("Go")).deliver


def test_a_harmful_hash_route_cannot_write_on_loading():
    cause = Cause("load", page=f"{SITE}/#/items/7/delete")
    assert guard().judge(request("POST /api/x"), cause)[:2] == (False, "delete")
    assert guard().judge(request("GET /api/items/7"), cause).deliver


@pytest.mark.parametrize(
    ("sent", "levels"),
    [
        ("POST /oauth/token code=abc&grant_type=authorization_code", "none safe all"),
        ("POST /api/session ticket=abc", "none safe all"),
        ("POST /api/visits from=home", "safe all"),
        ("PUT /api/auth/profile name=x", "all"),
        ("DELETE /api/tokens/3", "all"),
        ("GET /drafts/3/delete", "all"),
    ],
)
def test_after_the_login_form_only_its_handshake_passes_as_the_login(sent, levels):
    step = Cause("login", steps=("submit",))
    for level in ("none", "safe", "all"):
        subject = guard(writes=level, origins=(SITE,))
        assert subject.judge(request("POST /x.do blob=3fa9"), step).deliver
        assert subject.judge(request(sent), step).deliver == (level in levels.split())


def test_beyond_the_scope_a_provider_may_write_during_the_login_but_the_application_may_not():
    subject, step = guard(origins=("https://own.test",)), Cause("login", steps=("submit",))
    assert subject.judge(request("POST /x.do blob=3fa9"), step).deliver
    assert subject.judge(request("POST /x a=1", ("Origin", SITE)), step).deliver
    assert not subject.judge(request("POST /x a=1", ("Origin", "https://own.test")), step).deliver


def test_the_login_is_sent_unless_it_signs_out():
    login = Cause("login")
    assert guard(writes="none").judge(request("POST /x u=a&password=b"), login)[:2] == (True, "sign-in")
    assert guard().judge(request("GET /login?next=/"), login)[:2] == (True, "")
    assert guard().judge(request("GET /logout"), login)[:2] == (False, "sign-out")


def test_delivered_writes_keep_a_lasting_risk():
    assert guard(writes="all").judge(request("DELETE /items/7"), click("Go"))[:2] == (True, "delete")
    assert guard(writes="all").judge(request("POST /x"), click("Go"))[:2] == (True, "")


def test_a_route_held_for_its_control_stays_held_without_it():
    judge = guard().judge
    assert not judge(request("GET /x/7"), click("Delete")).deliver
    for cause in (Cause("hint"), Cause("link"), Cause("unknown")):
        assert judge(request("GET /x/8"), cause)[:2] == (False, "delete")
    assert not judge(request("GET /x/7"), click("Widget")).deliver
    assert judge(request("GET /y/7"), Cause("hint")).deliver


def test_one_control_does_not_poison_a_common_read():
    judge = guard().judge
    assert judge(request("GET /items/1"), click("Widget")).deliver
    for path in ("/items/7", "/start"):
        assert not judge(request(f"GET {path}"), click("Delete")).deliver
    assert judge(request("GET /items/8"), Cause("hint")).deliver
    assert judge(request("GET /start"), Cause("hint")).deliver
    assert not judge(request("GET /items/7"), Cause("hint")).deliver


def test_allow_and_hold_override_and_hold_wins():
    judge = guard(allow=("POST /api/*", "Archive"), hold=("re:/api/pay", "export")).judge
    assert judge(request("POST /api/items/7/delete"), click("Go"))[:2] == (True, "delete")
    assert judge(request("POST /x"), click("Archive")).deliver
    assert not judge(request("DELETE /api/items/7"), click("Go")).deliver
    assert not judge(request("POST /api/pay"), click("Go")).deliver
    assert judge(request("GET /Export"), Cause("link")) == (False, "unexplained", "it matches --hold export")


def test_update_changes_the_level():
    subject = guard()
    subject.update(Policy(writes="all"))
    assert subject.judge(request("PUT /items/7"), Cause()).deliver


def test_a_fault_holds_the_request(monkeypatch):
    monkeypatch.setattr("addon.guard.evidence.parameters", lambda _: 1 / 0)
    assert guard(writes="all").judge(request("POST /x a=1"), Cause("load"))[:2] == (False, "unexplained")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["GET", "POST", "WS"]), st.text(), st.binary() | st.text().map(str.encode), st.text())
def test_odd_input_is_judged_without_a_fault(method, path, body, text):
    cause = Cause("action", control=Control(text, text, text), earlier=(Control(path),))
    verdict = guard().judge(Request(method, f"{SITE}/{path}", (), body), cause)
    assert "guard failed" not in verdict.reason
    assert verdict.deliver or verdict.risk


@pytest.mark.parametrize(
    ("sent", "risk"),
    [
        ("GET /items/7/edit", ""),
        ("POST /items name=a", ""),
        ("POST /api/x a=1", ""),
        ("POST /archive q=a", ""),
        ("POST /settings/search q=a", ""),
        ("GET /logout", "sign-out"),
        ("POST /login u=a&password=b", "sign-in"),
        ("GET /items/7/delete", "delete"),
        ("PUT /items/7", "edit"),
        ("POST /items/7/edit name=a", "edit"),
        ("POST /me old_password=a&new_password=b", "credentials"),
        ("POST /pay amount=5", "payment"),
    ],
)
def test_risk_of_the_users_own_traffic(sent, risk):
    assert risk_of(request(sent)) == risk


@pytest.mark.parametrize(
    ("control", "harmful", "leaves"),
    [
        (Control("Sign out"), True, True),
        (Control(marks="icon-logout"), True, True),
        (Control("Sign out", confirm="Sure?"), True, True),
        (Control("Delete"), True, False),
        (Control("Go", confirm=""), True, False),
        (Control("Brexit"), False, False),
        (Control("Edit"), False, False),
        (Control("Deleted items"), False, False),
        (Control("How to log out"), False, False),
        (Control("Menu", "dropdown-toggle"), False, False),
    ],
)
def test_controls_on_their_own(control, harmful, leaves):
    assert (sounds_harmful(control), signs_out(control)) == (harmful, leaves)


@pytest.mark.parametrize(("path", "sent"), [("/documents/add", True), ("/account/avatar/add", False)])
def test_a_file_that_is_sent_as_soon_as_it_is_chosen(path, sent):
    body = b'--b\r\nContent-Disposition: form-data; name="f"; filename="zq7.pdf"\r\n\r\nx\r\n--b--\r\n'
    upload = Request("POST", SITE + path, (("Content-Type", "multipart/form-data; boundary=b"),), body)
    assert guard().judge(upload, Cause("action", event="input", form="blank")).deliver == sent
