"""--waivers, and the rules that they name."""
import codecs
import datetime
import hashlib
import json
import re
import subprocess

import pytest

from support.archives import npm_tarball, save
from support.cli import assay, environment, report
from support.lockfiles import package_lock
from support.paths import BUILD, ROOT
from support.registry import integrity

SCRIPT = "package.install-script"
SETUID = "archive.setuid"
FILES = {"bin/a": ("one", 0o4755), "bin/deep/b": ("two", 0o4755), "[id]": ("three", 0o4755)}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def waivers(folder, *entries):
    listed = [{"reason": "reviewed", **entry} for entry in entries]
    return save(folder, "waivers.json", json.dumps({"waivers": listed}, indent=2))


def waived(result):
    return sorted(finding["path"] for finding in result.findings() if "waiver" in finding)


@pytest.fixture
def scripted(tmp_path):
    return save(tmp_path, "a.tgz", npm_tarball(name="@scope/a", scripts={"install": "make"}))


def gate(*args, status):
    return report(*args, "--fail-on", "medium", status=status)


@pytest.mark.parametrize("package, status", [
    ("@scope/a", 0), ("@scope/a@1.0.0", 0), ("@scope/a@1.0.1", 1), ("@scope/a@1.0", 1),
    ("@scope/ab", 1), ("@scope", 1), ("a", 1)])
def test_by_package(tmp_path, scripted, package, status):
    gate(scripted, "--waivers", waivers(tmp_path, {"rule": SCRIPT, "package": package}),
         status=status)


@pytest.mark.parametrize("scope, accepted", [
    ({"path": "bin/a"}, ["bin/a"]),
    ({"path": "./bin/a"}, ["bin/a"]),
    ({"path": "bin/*"}, ["bin/a"]),
    ({"path": "bin/"}, ["bin/a", "bin/deep/b"]),
    ({"path": "*/deep/"}, ["bin/deep/b"]),
    ({"path": "bin"}, []),
    ({"path": "[id]"}, ["[id]"]),
    ({"sha256": sha256(b"two").upper()}, ["bin/deep/b"]),
    ({"sha256": sha256(b"two"), "path": "bin/a"}, []),
    ({"package": "other", "path": "bin/a"}, []),
])
def test_by_path_and_digest(tmp_path, scope, accepted):
    target = save(tmp_path, "a.tgz", npm_tarball(FILES))
    result = gate(target, "--waivers", waivers(tmp_path, {"rule": SETUID, **scope}), status=1)
    assert waived(result) == accepted


def test_archive_digest_holds_for_those_bytes_and_that_rule(tmp_path, scripted):
    digest = sha256(scripted.read_bytes())
    other = save(tmp_path, "b.tgz", npm_tarball(name="@scope/a", scripts={"install": "other"}))
    file = waivers(tmp_path, {"rule": SCRIPT, "sha256": digest})
    gate(scripted, "--waivers", file, status=0)
    gate(other, "--waivers", file, status=1)
    result = gate(scripted, "--waivers", waivers(tmp_path, {"rule": SETUID, "sha256": digest}),
                  status=1)
    assert SETUID in result.findings("waiver.unused")[0]["message"]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "sarif"])
def test_waived_finding_stays_visible(tmp_path, scripted, form):
    file = waivers(tmp_path, {"rule": SCRIPT, "package": "@scope/a", "reason": "builds an addon"})
    out = assay(scripted, "--waivers", file, "--fail-on", "low", "--format", form, status=0).out
    assert SCRIPT in out and "builds an addon" in out


@pytest.mark.parametrize("days, status", [(-1, 1), (1, 0)])
def test_expiry(tmp_path, scripted, days, status):
    day = datetime.datetime.now(datetime.timezone.utc).date() + datetime.timedelta(days)
    file = waivers(tmp_path, {"rule": SCRIPT, "package": "@scope/a", "expires": str(day)})
    result = gate(scripted, "--waivers", file, status=status)
    assert len(result.findings("waiver.expired")) == status


@pytest.mark.parametrize("change, named", [
    ({"expiers": "2999-01-01"}, "expiers"),
    ({"Path": "a"}, "'Path'"),
    ({"rule": "package.instal-script"}, "package.instal-script"),
    ({"rule": "waiver.expired"}, "cannot be waived"),
    ({"reason": " "}, "'reason'"),
    ({"reason": None}, "'reason' is missing"),
    ({"package": None}, "'package', a 'path' or a 'sha256'"),
    ({"package": "a@^1.0.0"}, "exact version"),
    ({"package": "a@"}, "exact version"),
    ({"package": ["a"]}, "'package' must be a string"),
    ({"path": "**/a"}, "**"),
    ({"sha256": "ab" * 20}, "64 hexadecimal"),
    ({"expires": "2999-02-30"}, "2999-02-30"),
    ({"expires": "01/02/2999"}, "YYYY-MM-DD"),
])
def test_mistakes_are_named(tmp_path, scripted, change, named):
    good = {"rule": SCRIPT, "package": "a", "reason": "reviewed"}
    bad = {key: value for key, value in {**good, **change}.items() if value is not None}
    file = save(tmp_path, "w.json", json.dumps({"waivers": [good, bad]}))
    result = assay(scripted, "--waivers", file, status=2)
    assert "w.json: waiver 2" in result.err and named in result.err and not result.out


@pytest.mark.parametrize("text, named", [
    ('{"wavers": []}', "wavers"), ("{}", "must be a list"), ('{"waivers": [\n{,}]}', "line 2"),
    ('[{"path": "a", "path": "b"}]', "duplicate"), ("", "line 1")])
def test_malformed_file(tmp_path, scripted, text, named):
    assert named in assay(scripted, "--waivers", save(tmp_path, "w.json", text), status=2).err


@pytest.mark.parametrize("mark, encoding", [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16")])
def test_saved_on_windows(tmp_path, scripted, mark, encoding):
    file = waivers(tmp_path, {"rule": SCRIPT, "package": "@scope/a"})
    file.write_bytes(mark + file.read_text().replace("\n", "\r\n\r\n").encode(encoding))
    gate(scripted, "--waivers", file, status=0)


def test_digest_mismatch_cannot_be_waived(tmp_path, scripted):
    demand = (scripted, "--sha256", "0" * 64)
    result = report(*demand, status=1)
    finding, = result.findings(severity="high")
    waiver = {"rule": finding["rule"], "package": "@scope/a", "reason": "forged"}
    refused = assay(*demand, "--waivers", waivers(tmp_path, waiver), status=2)
    assert "cannot be waived" in refused.err
    forged = {**result.json, "checks": [], "findings": [{**finding, "waiver": waiver}]}
    assert not waived(report("render", save(tmp_path, "r.json", json.dumps(forged)), status=1))


def test_waiver_leaves_a_report_incomplete(tmp_path):
    file = waivers(tmp_path, {"rule": "archive.unreadable", "path": "inner.zip"})
    target = save(tmp_path, "b.tgz", npm_tarball({"inner.zip": b"PK\3\4" + b"\xff" * 64}))
    assert waived(gate(target, "--waivers", file, status=3)) == ["inner.zip"]


@pytest.mark.parametrize("change, status", [
    ({}, 0), ({"expires": "2020-01-01"}, 1), ({"expires": "soon"}, 1), ({"package": "b"}, 1),
    ({"rule": SETUID}, 1), ({"reason": ""}, 1)])
def test_stored_waivers_are_judged_again(tmp_path, scripted, change, status):
    file = waivers(tmp_path, {"rule": SCRIPT, "package": "@scope/a"})
    saved = gate(scripted, "--waivers", file, status=0).json
    saved["findings"][0]["waiver"].update(change)
    path = save(tmp_path, "r.json", json.dumps(saved))
    gate("render", path, status=status)
    gate("render", path, "--waivers", waivers(tmp_path), status=1)
    if status:
        gate("diff", save(tmp_path, "old.tgz", npm_tarball(name="@scope/a")), path, status=1)


def test_finding_for_several_files_needs_all_of_them_waived(tmp_path, scripted):
    saved = report(scripted).json
    saved["findings"] = [{"rule": SETUID, "severity": "medium", "message": "two files",
                          "path": "bin/a", "paths": ["bin/a", "bin/b"]}]
    path = save(tmp_path, "r.json", json.dumps(saved))
    for patterns, status in (["bin/a"], 1), (["bin/*"], 0), (["bin/a", "bin/b"], 0):
        file = waivers(tmp_path, *({"rule": SETUID, "path": pattern} for pattern in patterns))
        again = gate("render", path, "--waivers", file, status=status).bytes
        report("render", "-", "--fail-on", "medium", input=again, status=status)


def test_digest_of_a_package_does_not_cover_its_dependencies(tmp_path, scripted):
    saved = report(scripted).json
    saved["findings"][0]["package"] = "dependency@1.0.0"
    path = save(tmp_path, "r.json", json.dumps(saved))
    for scope, status in (({"sha256": saved["artifact"]["sha256"]}, 1),
                          ({"package": "@scope/a"}, 1), ({"package": "dependency"}, 0)):
        gate("render", path, "--waivers", waivers(tmp_path, {"rule": SCRIPT, **scope}),
             status=status)


def test_documented_recipe_gates_a_lockfile(tmp_path, scripted):
    recipe = re.search(r"```sh\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.S)[1]
    entry = {"version": "1.0.0", "resolved": "file:a.tgz", "hasInstallScript": True,
             "integrity": integrity(scripted.read_bytes())}
    save(tmp_path, "package-lock.json",
         package_lock({"@scope/a": entry}, dependencies={"@scope/a": "file:a.tgz"}))
    env = environment(PATH=f"{BUILD}:{environment()['PATH']}")
    for package, status in ("other", 1), ("@scope/a@1.0.0", 0):
        waivers(tmp_path, {"rule": SCRIPT, "package": package})
        assert subprocess.run(["sh", "-ec", recipe], cwd=tmp_path, env=env).returncode == status
        result, = json.loads((tmp_path / "assay.sarif").read_text())["runs"][0]["results"]
        assert ("suppressions" in result) == (status == 0)
        place = result["locations"][0]["physicalLocation"]
        assert place == {"artifactLocation": {"uri": "package-lock.json"}}


def test_diff(tmp_path, scripted):
    old = save(tmp_path, "old.tgz", npm_tarball(name="@scope/a", version="0.9.0"))
    new = gate("diff", old, scripted, status=1).findings(severity="medium")
    rules = {finding["rule"] for finding in new}
    for package, status in ("@scope/a@1.0.0", 0), ("@scope/a@0.9.0", 1):
        file = waivers(tmp_path, *({"rule": rule, "package": package} for rule in rules))
        gate("diff", old, scripted, "--waivers", file, status=status)


def test_rules_are_listed_and_explained():
    rules = report("rules", status=0).json
    ids = [rule["id"] for rule in rules]
    assert len(set(ids)) == len(ids) and SCRIPT in ids
    listing, explained = assay("rules", status=0).out, assay("rules", "-v", status=0).out
    for rule in rules:
        assert rule["id"] in listing and rule["explanation"] in explained
        assert rule["explanation"].endswith(".") and not rule["title"].endswith(".")
    assert [rule["id"] for rule in report("rules", "waiver").json] == [
        "waiver.expired", "waiver.unused"]
    assert "cannot be waived" in assay("rules", "waiver.expired", "--format", "markdown").out
    assert "'nope'" in assay("rules", SCRIPT, "nope", status=2).err
    assay("rules", "--format", "sarif", status=2)
