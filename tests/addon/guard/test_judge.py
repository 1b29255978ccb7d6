import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addon.guard import risk_of, signs_out, sounds_harmful
from addon.guard.rules import HOLDING, SENDING
from addon.guard.words import load
from addon.protocol.cause import Cause, Control
from addon.protocol.policy import Policy
from dedup import Request
from tests.addon.guard.cases import CASES, PLAIN_HTTP_CASES, SITE, click, guard, request

ALL_CASES = CASES | PLAIN_HTTP_CASES


@pytest.mark.parametrize(("outcome", "sent", "cause"), ALL_CASES.values(), ids=ALL_CASES)
def test_each_level_sends_what_it_promises(outcome, sent, cause):
    none, safe, everything = (guard(writes=level).judge(sent, cause) for level in ("none", "safe", "all"))
    harmless = outcome in ("read", "safe")
    assert (safe.deliver, safe.risk) == (harmless, "" if harmless else outcome), safe.reason
    assert none.deliver == (outcome == "read"), none.reason
    assert none.deliver or none.risk
    assert none.rule and safe.rule and everything.rule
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
    cause = Cause("load", fragment="/items/7/delete")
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


def test_allow_and_hold_override_and_hold_wins():
    judge = guard(allow=("POST /api/*", "Archive"), hold=("re:/api/pay", "export")).judge
    assert judge(request("POST /api/items/7/delete"), click("Go"))[:2] == (True, "delete")
    assert judge(request("POST /x"), click("Archive")).deliver
    assert not judge(request("DELETE /api/items/7"), click("Go")).deliver
    assert not judge(request("POST /api/pay"), click("Go")).deliver
    held = judge(request("GET /Export"), Cause("link"))
    assert held == (False, "unexplained", "--hold", "it matches --hold export")


def test_update_changes_the_level():
    subject = guard()
    subject.update(Policy(writes="all"))
    assert subject.judge(request("PUT /items/7"), Cause()).deliver


def test_a_fault_holds_the_request(monkeypatch):
    monkeypatch.setattr("addon.guard.calls.parameters", lambda _: 1 / 0)
    assert guard(writes="all").judge(request("POST /faulty a=1"), Cause("load"))[:2] == (False, "unexplained")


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
        ("POST /admin/restart", "admin"),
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
    assert risk_of(request(sent))[0] == risk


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
        (Control("How to log out everywhere"), False, False),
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


@pytest.mark.parametrize("sent", ["DELETE /api/session", "POST /session _method=delete"])
def test_a_delete_of_the_session_is_a_delete_that_no_level_sends(sent):
    verdict = guard(writes="all", risks=("delete",)).judge(request(sent), click("Bye"))
    assert verdict[:2] == (False, "delete")


def test_a_replay_sends_only_the_most_harmful_kind_of_a_request():
    judge = guard(risks=("edit",)).judge
    assert judge(request("PUT /api/items/7"), Cause("replay")).deliver
    assert not judge(request("DELETE /api/v1/dataset/1"), Cause("replay")).deliver
    assert not judge(request("PUT /api/items/7/remove"), Cause("replay")).deliver


def test_a_route_pattern_releases_its_function_and_no_other():
    judge = guard(allow=("route:POST /ajax.php lookup",)).judge
    assert judge(request("POST /ajax.php action=lookup"), click("Go")).deliver
    assert not judge(request("POST /ajax.php action=lookup_and_frob"), click("Go")).deliver
    assert not judge(request("POST /ajax.php/x action=lookup"), click("Go")).deliver


def test_a_form_with_a_text_field_must_carry_the_marker():
    form = Cause("action", event="submit", control=Control("Add"), form="blank", marked=True)
    assert guard().judge(request("POST /items name=zq7"), form).rule == "blank-form"
    assert guard().judge(request("POST /items name=theirs"), form)[:2] == (False, "unexplained")


@pytest.mark.parametrize(("body", "sent"), [("code=123", True), ("code=123&row=7", False), ("id=123", False)])
def test_a_number_that_we_typed_names_a_record_only_in_a_field_for_ids(body, sent):
    form = Cause("action", event="submit", control=Control("Next"), form="blank", typed_numbers=("123",))
    assert guard().judge(request(f"POST /step {body}"), form).deliver == sent


def test_a_request_with_no_cause_is_judged_by_every_action_that_may_have_sent_it():
    judge, get, loading = guard().judge_among, request("GET /x"), Cause("load")
    assert judge(get, [loading, click("Open")], [click("Frob")])[0].deliver
    assert judge(get, [loading, click("Delete")], [])[0][:2] == (False, "delete")
    assert judge(get, [click("Close")], [click("Delete")])[0][:2] == (False, "delete")
    assert judge(request("POST /x"), [loading], [click("Frob")])[0].deliver
    assert not judge(request("POST /x"), [loading, click("Frob")], [])[0].deliver


def test_delete_and_sign_out_are_known_in_forty_languages():
    lists = load("words.toml")
    assert lists["delete"].keys() == lists["sign-out"].keys() and len(lists["delete"]) > 40
    for risk in ("delete", "sign-out"):
        for word in " ".join(lists[risk].values()).split():
            link = Cause("link", control=Control(word.lstrip("=").replace("_", " ").upper(), element="link"))
            assert guard().judge(request("GET /x?id=7"), link)[:2] == (False, risk), word


def test_the_manual_has_every_rule_in_order():
    manual = (Path(__file__).parents[3] / "docs" / "safety.md").read_text(encoding="utf-8")
    names = [*HOLDING, *(rule.name for rule in SENDING)]
    assert [name for name in re.findall(r"^\| `([a-z-]+)` \|", manual, re.M) if name in names] == names
