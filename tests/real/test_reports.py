"""Reports on real packages."""
import json
import shutil

import pytest

from support import documents
from support.browser import Browser
from support.cli import assay, report
from support.downloads import corpus, npm_pack
from support.schemas import valid_cyclonedx, valid_sarif

MXC = "@microsoft/mxc-sdk@1.0.1"


@pytest.mark.parametrize("spec", corpus())
def test_exchange_formats_are_valid(spec):
    saved = report(npm_pack(spec)).json
    run, = valid_sarif(documents.render(saved, "sarif").json)["runs"]
    assert len(run["results"]) == len(saved["findings"])
    bom = valid_cyclonedx(documents.render(saved, "cyclonedx").json)
    refs = [part["bom-ref"] for part in [bom["metadata"]["component"], *bom["components"]]]
    assert len(set(refs)) == len(refs)
    assert {f"file:{native['path']}" for native in saved["natives"]} <= set(refs)
    assert all({node["ref"], *node["dependsOn"]} <= set(refs) for node in bom["dependencies"])
    assert len(documents.render(saved, "markdown").out) < 10000


def test_mxc_from_page_to_receipt(tmp_path):
    shutil.copy(npm_pack(MXC), tmp_path / "sdk.tgz")
    assay("sdk.tgz", "-o", "report.html", cwd=tmp_path, status=0)
    with Browser() as browser:
        browser.open(tmp_path / "report.html")
        assert browser.visible(".hosts .code") == ["bubblewrap", "seatbelt", "processcontainer"]
        unvouched = browser.visible("tr:has(td > .warn:text-is('nothing')) > td:first-child")
        assert unvouched == ["bin/arm64/libmxc_ffi.so", "bin/arm64/lxc-exec"]
        hyperlight = browser.visible("tr:has(> td:first-child:text-is('Hyperlight')) > td")
        assert hyperlight[:4] == ["Hyperlight", "declared", "", "declared, imported"]
        browser.download("#download", tmp_path)
        program, *args = browser.innerText("#command").split()
        assert browser.incidents() == []
    assay(*args, program=program, cwd=tmp_path, status=1)
    tests = json.loads((tmp_path / "receipt.json").read_text())["tests"]
    assert [test["id"] for test in tests
            if test["expected"] == "deny" and test["outcome"] != "blocked"] == [
        "proc.procfs-environment", "ui.terminal"]


def test_search_in_a_large_page(tmp_path):
    assay(npm_pack("next@15.5.4"), "-o", tmp_path / "next.html", status=0)
    with Browser() as browser:
        browser.open(tmp_path / "next.html")
        assert "30 of 7,252 rows. Show all" in browser.visible("button.more")
        browser.fill("#search", "webpack.js")
        assert any(row.endswith("webpack/webpack.js") for row in browser.visible("section tr"))
        assert browser.incidents() == []
