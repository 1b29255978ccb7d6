import re

import pytest

from addon.storage.recorder import Recorder
from explorer import CapturedRequest, open_capture
from tests.explorer.report.folders import SITE, make_folder, record

FORM = (("Content-Type", "application/x-www-form-urlencoded"),)


@pytest.fixture
def folder(tmp_path):
    records = [
        record("POST", "/search", headers=FORM, body=b"q=hat", page=f"{SITE}/", steps=("click Search",)),
        record("GET", "/orders/7"),
        record("GET", "/orders/8"),
        record("DELETE", "/orders/7", outcome="held", risk="delete", status=0),
        record("POST", "/profile", risk="edit"),
        record("POST", "/rpc", outcome="held", status=0),
    ]
    return make_folder(tmp_path, records)


def test_iteration_gives_one_request_of_each_kind_and_no_risky_one(folder):
    search, order = open_capture(str(folder))
    url = f"{SITE}/search"
    assert search == CapturedRequest(
        "POST", url, FORM, b"q=hat", 200, url, "", False, f"{SITE}/", ("click Search",)
    )
    assert order.template == f"{SITE}/orders/{{int}}"


def test_risky_requests_stand_apart_and_each_names_its_risk(folder):
    with open_capture(folder) as capture:
        flags = [(request.risk, request.held) for request in capture.risky]
    assert flags == [("delete", True), ("edit", False), ("unexplained", True)]


def test_a_folder_can_be_read_while_it_has_a_writer(folder):
    recorder = Recorder(folder)
    recorder.add(record("GET", "/help"))
    recorder.commit()
    assert [request.url for request in open_capture(folder)][-1] == f"{SITE}/help"
    recorder.close()


def test_a_missing_folder_is_named_and_not_created(tmp_path):
    missing = tmp_path / "out"
    with pytest.raises(FileNotFoundError, match=re.escape(f"{missing} holds no capture.db")):
        open_capture(missing)
    assert not missing.exists()
