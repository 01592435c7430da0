"""The shared odd tarballs, against what npm installed from each."""
import json

import pytest

from support.cli import report
from support.npm_oracle import reported_digests
from support.paths import SHARED

CASES = SHARED / "npm-cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("reading", [["--as", "npm"], []], ids=["forced", "detected"])
@pytest.mark.parametrize("name", EXPECTED)
def test_case(name, reading):
    result = report(CASES / f"{name}.tgz", *reading)
    if EXPECTED[name]["installs"]:
        assert reported_digests(result.json) == EXPECTED[name]["files"]
    elif reading:
        assert result.status in (1, 3)
    else:
        assert result.status in (1, 3) or result.json["artifact"]["read_as"] == "archive"
