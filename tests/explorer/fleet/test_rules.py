"""The fleet's decisions that need no Redis."""

import asyncio

import msgspec
import pytest

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from explorer.errors import UserError
from explorer.fleet.claims import Claims
from explorer.fleet.job_config import job_config, job_settings
from explorer.fleet.rate_shares import RateShares, most_workers, share_of
from explorer.settings import Settings
from explorer.tasks.control_budget import LocalBudget
from explorer.tasks.task import Task
from explorer.tasks.yields import Trial


def test_a_newcomer_waits_until_the_others_have_made_room():
    rate_shares = RateShares(capacity=2)
    rate_shares.update({"a": 0}, now=0)
    assert rate_shares.active == ("a",)
    for kept, now in ((1, 1), (1, 9), (2, 9.5)):
        rate_shares.update({"a": kept, "b": 2, "c": 2}, now)
        assert (rate_shares.active, rate_shares.shares) == (("a",), 2)
    rate_shares.update({"a": 2, "b": 2, "c": 2}, now=11)
    assert rate_shares.active == ("a", "b")
    rate_shares.update({"b": 2, "c": 2}, now=12)
    assert rate_shares.active == ("b", "c")


@pytest.mark.parametrize(
    "policy", [Policy(), Policy(rate=2.5), Policy(rate=0.5), Policy(concurrency=3, bandwidth=999)]
)
def test_shares_never_add_up_to_more_than_the_limit(policy):
    for capacity in range(1, most_workers(policy) + 1):
        share = share_of(policy, capacity)
        assert share.rate * capacity <= policy.rate + 1e-9
        assert share.concurrency * capacity <= policy.concurrency
        assert share.bandwidth * capacity <= policy.bandwidth
    assert most_workers(Policy(delay=0.1)) == 1


def test_files_travel_as_content(tmp_path):
    (authority := tmp_path / "mine.pem").write_text("the authority")
    path = str(authority)
    settings = Settings(
        ca_file=path, inject=path, storage_state=path, browser=path, cookie=(path,), queue=path
    )
    config = job_config("crawl", settings, Policy())
    assert b"mine.pem" not in msgspec.json.encode(config)
    there = job_settings(config, Settings(tabs=3), (), tmp_path)
    assert (tmp_path / there.ca_file).read_text() == "the authority"
    assert there.renders_every_page and there.tabs == 3


def test_a_worker_uses_no_path_from_redis(tmp_path):
    named = Settings(browser="/theirs", login_script="/theirs.py", client_cert="/theirs.pem")
    config = msgspec.structs.replace(job_config("crawl", Settings(), Policy()), settings=named)
    there = job_settings(config, Settings(browser="/ours"), (), tmp_path)
    assert (there.browser, there.login_script, there.client_cert) == ("/ours", "", "")


def test_a_login_script_must_match_a_trusted_copy(tmp_path):
    for name, content in (
        ("original", b"a = 1\n"),
        ("copy", b"\xef\xbb\xbfa = 1\r\n\r\n"),
        ("other", b"a = 2"),
    ):
        (tmp_path / name).write_bytes(content)
    copy, other = str(tmp_path / "copy"), str(tmp_path / "other")
    config = job_config("crawl", Settings(login_script=str(tmp_path / "original")), Policy())
    assert job_settings(config, Settings(), [other, copy], tmp_path).login_script == copy
    with pytest.raises(UserError, match="--trust-script"):
        job_settings(config, Settings(), [other], tmp_path)


def test_tries_of_a_lost_worker_are_freed_and_it_gets_no_more():
    async def main():
        tried = LocalBudget()
        claims, task = Claims(tried), Task("tab", Hint("http://a/", "a"), Cause())
        redone, left, late = trials = [Trial(slot, ()) for slot in "abc"]
        owner = int(task.key, 16)
        claims.begin(task)
        for trial, worker in ((redone, "lost"), (left, "lost"), (redone, "heir")):
            assert await claims.claim(trial, owner, worker)
        await claims.end(task, "heir")
        assert not await claims.claim(late, owner, "lost")
        assert [await tried.claim(each, owner + 1) for each in trials] == [False, True, True]

    asyncio.run(main())
