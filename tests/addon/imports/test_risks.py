import re
from dataclasses import replace

import pytest

from addon.guard import risk_of
from addon.imports.risks import imported_risk
from tests.addon.guard.cases import CASES

IDS = ("0", "1", "42", "365", "2024", "98765", "123456", "20240131", "123e4567-e89b-12d3-a456-426614174000")
NUMBER = re.compile(r"\b\d+\b")


@pytest.mark.parametrize("other", IDS)
def test_remembering_never_changes_a_risk(other):
    for _, request, _ in CASES.values():
        request = replace(
            request,
            url=NUMBER.sub(other, request.url),
            body=NUMBER.sub(other, request.body.decode()).encode(),
            headers=(
                *request.headers,
                ("Referer", "http://shop.test/orders/7/delete"),
                ("Cookie", "do=drop"),
            ),
        )
        assert imported_risk(request) == risk_of(request), request
