"""What users saved opens in every later release. tests/stored/N is never edited, only added to."""
import json

import pytest

from support.cli import assay, report
from support.paths import ROOT

FIRST = ROOT / "tests/stored/1"


@pytest.mark.parametrize("name,shown", [
    ("report", "node install.js"),
    ("diff", "0.9.0 -> 1.0.0"),
    ("card", "net.tcp"),
    ("receipt", "contained"),
    ("receipt-diff", "sample-sandbox-sdk"),
])
def test_opens_whole(name, shown):
    path = FIRST / f"{name}.json"
    assert report("render", path, status=0).json == json.loads(path.read_text())
    assert shown in assay("render", path, "--verbose", status=0).out


def test_a_report_is_still_a_side_of_a_diff():
    result = report("diff", FIRST / "report.json", FIRST / "report.json", status=0).json
    assert result["complete"] and not result["files"]["changed"]


def test_waivers_still_apply():
    gate = ["render", FIRST / "report.json", "--fail-on", "medium"]
    assay(*gate, status=1)
    assay(*gate, "--waivers", FIRST / "waivers.json", status=0)


def test_a_card_is_still_a_plan():
    assert "bin/launcher" in assay(FIRST / "card.json", program="assay-trial", status=2).out
