"""assay card, and the files that people type for it."""
import json

import pytest

from support.archives import npm_tarball, save
from support.cli import assay
from support.paths import ROOT
from support.trials import GRANTS, sha256

SAMPLES = ROOT / "samples"


@pytest.fixture
def sdk(tmp_path):
    return save(tmp_path, "sdk.tgz", npm_tarball({"bin/x64/lxc-exec": "not a program"}))


def expectations(card):
    return {test["id"]: test["expected"] for test in card["tests"]}


def with_file(sdk, option, content, **options):
    text = content if isinstance(content, (str, bytes)) else json.dumps(content)
    return assay("card", sdk, option, save(sdk.parent, "typed.json", text), **options)


@pytest.mark.parametrize("host, backend", [
    ("linux", "bubblewrap"), ("macOS", "seatbelt"), ("windows", "processcontainer")])
def test_a_card_is_a_plan_for_one_host(sdk, host, backend):
    card = assay("card", sdk, "--host", host, status=0).json
    assert (card["schema"], card["executed"], card["host"]) == ("assay.card/1", False, host.lower())
    assert card["artifact"]["sha256"] == sha256(sdk)
    assert card["adapter"] == "mxc"
    assert card["backend"] == {"name": backend, "basis": "documented", "probed": False}
    assert {*card["states"].values(), *(test["status"] for test in card["tests"])} == {"planned"}


@pytest.mark.parametrize("files", [{}, {"bin/x64/lxc-exec": "x", "bin/bwrap": "x"}])
def test_no_adapter_is_picked_where_that_is_not_clear(tmp_path, files):
    card = assay("card", save(tmp_path, "sdk.tgz", npm_tarball(files)), status=0).json
    assert card["adapter"] is None
    assert card["backend"] == {"name": None, "basis": "unknown", "probed": False}


def test_expectations_follow_the_policy(sdk):
    before = expectations(assay("card", sdk).json)
    policy = {"ui": {"terminal": "allow"}, "process": {"descriptors": "deny"},
              "filesystem": {"readonly": ["/"]}}
    after = expectations(with_file(sdk, "--policy", policy, status=0).json)
    assert {name: after[name] for name in after if after[name] != before[name]} == {
        "ui.terminal": "allow", "proc.descriptor": "deny", "fs.read-outside": "allow",
        "fs.read-elsewhere": "allow", "fs.symlink": "allow", "net.unix-socket": "allow"}


@pytest.mark.parametrize("change, message", [
    ({"request": {"$switch": "network.loopback", "denied": "-n"}}, 'is never "denied"'),
    ({"implies": {"mode": ["audit"]}}, 'implies: mode is never "audit"'),
])
def test_a_misspelt_value_in_an_adapter_is_refused(sdk, change, message):
    adapter = {"name": "x", "launch": ["{program}", "{argv}"], **change}
    assert message in with_file(sdk, "--adapter", adapter, status=2).err


def test_granted_access_is_on_every_card(sdk):
    card = assay("card", sdk, "--tests", "UI, net.tcp", status=0).json
    assert set(expectations(card)) == GRANTS | {
        "net.tcp", "ui.x11", "ui.wayland", "ui.dbus", "ui.terminal"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_may_be_saved_any_way(sdk, encoding):
    text = '\r\n{\r\n"mode": "Audit", "ui": {"display": " ALLOW"}}\r\n\r\n'.encode(encoding)
    plain = {"mode": "permissive", "ui": {"display": "allow"}}
    assert with_file(sdk, "--policy", text, status=0).out == with_file(sdk, "--policy", plain).out


@pytest.mark.parametrize("option, content, message", [
    ("--policy", '{\n"mode": enforce}', "line 2"),
    ("--policy", '{"mode": "enforce", "mode": "audit"}', "duplicate"),
    ("--policy", [], "expected a JSON object"),
    ("--policy", {"network": {"egres": "deny"}}, 'network: unknown key "egres"'),
    ("--policy", {"network": "allow"}, "network: expected an object"),
    ("--policy", {"network.egress": "allow"}, "unknown key"),
    ("--policy", {"ui": {"terminal": False}}, 'ui.terminal: expected "deny" or "allow"'),
    ("--policy", {"timeout_ms": 0}, "timeout_ms: expected a whole number"),
    ("--policy", {"filesystem": {"denied": ["here"]}}, "not an absolute path"),
    ("--policy", {"filesystem": {"readonly": ["/tmp/.."]}}, "without"),
    ("--policy", {"filesystem": {"readonly": ["/trial/home"]}}, "the trial's own"),
    ("--adapter", {"name": "x"}, '"launch" is missing'),
    ("--adapter", {"name": "x", "launch": "run"}, "launch: expected a program"),
    ("--adapter", {"name": "x", "launch": ["a"], "lunch": []}, 'unknown key "lunch"'),
    ("--adapter", {"name": "x", "launch": ["{sdkk}/a"]}, 'no value named "sdkk"'),
    ("--adapter", {"name": "x", "launch": ["a {argv}"]}, "is a list"),
    ("--adapter", {"name": "x", "launch": ["a"], "files": {"../a": []}}, "plain file names"),
])
def test_a_wrong_file_is_named_with_place_and_cause(sdk, option, content, message):
    result = with_file(sdk, option, content, status=2)
    assert "typed.json" in result.err and message in result.err and not result.out


def test_an_adapter_cannot_expand_without_bound(sdk):
    template = "{item}"
    for _ in range(12):
        template = {"$each": "filesystem.denied", "$do": template}
    policy = save(sdk.parent, "p.json", json.dumps({"filesystem": {"denied": ["/a"] * 60}}))
    adapter = save(sdk.parent, "a.json", json.dumps({"name": "x", "launch": template}))
    assert "1 MiB" in assay("card", sdk, "--policy", policy, "--adapter", adapter, status=2).err


@pytest.mark.parametrize("args, message", [
    (["--host", "plan9"], "linux, macos or windows"),
    (["--tests", "net.tpc"], "net.tpc"),
    (["--adapter", "mcx"], "mxc-node"),
])
def test_wrong_options(sdk, args, message):
    assert message in assay("card", sdk, *args, status=2).err


def test_a_directory_or_a_missing_file_gets_no_card(tmp_path):
    save(tmp_path, "folder/a", "x")
    assert "SHA-256" in assay("card", tmp_path / "folder", status=2).err
    assert not assay("card", tmp_path / "missing.tgz", status=3).out


def test_an_incomplete_inspection_shows_on_the_card(sdk):
    result = assay("card", sdk, "--limit", "members=1")
    assert result.status == 3 and "incomplete" in result.err
    assert result.json["inspection"] == {"complete": False}


def test_the_text_form_says_that_nothing_was_probed(sdk):
    text = assay("card", sdk, "--format", "text", status=0).out
    assert "nothing has been run" in text and "not probed" in text


@pytest.mark.parametrize(
    "sample", sorted([*SAMPLES.glob("policies/*"), *SAMPLES.glob("adapters/*")]),
    ids=lambda path: path.name)
def test_the_samples_are_valid(sdk, sample):
    option = "--policy" if sample.parent.name == "policies" else "--adapter"
    assert assay("card", sdk, option, sample, status=0).json["tests"]


def test_the_manual_shows_the_sample_adapter_as_it_is():
    sample = (SAMPLES / "adapters" / "sample-sdk.json").read_text()
    assert sample in (ROOT / "docs" / "adapters.md").read_text()
