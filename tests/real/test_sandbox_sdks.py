"""Mechanisms and diffs of real packages."""
import subprocess

import pytest

from support.cli import assay, report
from support.downloads import corpus, npm_pack
from support.patching import APPLIERS, apply, tree

MXC = "@microsoft/mxc-sdk@"
SRT = "@anthropic-ai/sandbox-runtime@0.0.78"


def inspected(spec):
    document = report(npm_pack(spec), status=0).json
    return {item["name"]: item for item in document["mechanisms"]}, document.get("sandbox_api")


def signs(mechanism):
    return {(item["type"], item["value"]) for item in mechanism["evidence"]}


def test_mxc():
    found, api = inspected(MXC + "1.0.1")
    assert sorted(api["backends"]) == [
        "bubblewrap", "hyperlight", "isolation_session", "lxc", "microvm", "processcontainer",
        "seatbelt", "windows_sandbox", "wslc"]
    assert sum("declared" in item["levels"] for item in found.values()) == 9
    assert [found[name]["hosts"] for name in ("bubblewrap", "seatbelt", "processcontainer")] == [
        ["linux"], ["macos"], ["windows"]]
    assert "seccomp" not in found and "landlock" not in found
    for name, *expected in [
        ("seatbelt", ("import", "_sandbox_init")),
        ("appcontainer", ("import", "CreateAppContainerProfile")),
        ("processcontainer", ("string", "processmodel.dll")),
        ("bubblewrap", ("string", "bwrap"), ("string", "--unshare-pid")),
        ("lxc", ("string", "lxc-start")),
        ("hyperlight", ("import", "WHvCreatePartition"), ("string", "/dev/kvm")),
    ]:
        assert set(expected) <= signs(found[name])
    assert {"getAvailableBackends", "getPlatformSupport"} <= set(api["discovery"])
    assert "validateProcess" in api["validation"] and {"run", "spawn"} <= set(api["execution"])
    assert set(api["policy"]) == {"filesystem", "network", "ui", "timeout"}
    assert {"permissiveLearningMode", "learningMode", "captureDenials", "--audit"} <= {
        item["name"] for item in api["weakening"]}


def test_srt():
    found, api = inspected(SRT)
    for name in "bubblewrap", "seatbelt":
        assert {kind for kind, _ in signs(found[name])} == {"script"}
    assert ("import", "CreateRestrictedToken") in signs(found["restricted-tokens"])
    assert "windows-sandbox" not in found
    assert {"enableWeakerNestedSandbox", "enableWeakerNetworkIsolation", "allowAllUnixSockets"} <= {
        item["name"] for item in api["weakening"]}


def test_the_rest_of_the_corpus_shows_no_mechanism():
    for spec in corpus():
        if spec != SRT and not spec.startswith(MXC):
            assert inspected(spec) == ({}, None), spec


def test_the_mxc_upgrade():
    diff = report("diff", npm_pack(MXC + "0.9.0"), npm_pack(MXC + "1.0.1"), status=0).json
    api = {entry["entry"]: entry for entry in diff["api"]}
    assert len(api["."]["removed_at_run_time"]) == 26
    assert len(api["./v1"]["added"]) == 95
    assert [item["name"] for item in diff["dependencies"] if item["direction"] == "down"] == [
        "node-pty"]
    changed = {item["path"]: item for item in diff["natives"]["changed"]}
    assert (len(changed), diff["natives"]["unchanged"]) == (28, 2)
    assert sum(item["old_size"] == item["new_size"] for item in changed.values()) == 1
    library = changed["bin/x64/libmxc_ffi.so"]
    assert (len(library["exports"]["removed"]), len(library["exports"]["added"])) == (5, 9)
    assert {"socket", "prctl", "posix_openpt"} <= set(library["imports"]["added"])
    assert "child_process" not in diff["capabilities"]["added"]
    moves = {item["from"]: item["to"] for item in diff["files"]["moved"]}
    assert moves["dist/policy.js"] == "dist/v1/policy/filesystem.js"
    gaining = [path for item in diff["capability_files"] for path in item["paths"]]
    assert not {"dist/v1/platform.js", "dist/v1/policy/filesystem.js"} & set(gaining)


@pytest.mark.parametrize("tool", APPLIERS)
@pytest.mark.parametrize("specs", [(MXC + "0.9.0", MXC + "1.0.1"),
                                   ("sigstore@1.0.0", "sigstore@2.3.1")])
def test_real_patches_apply(tmp_path, tool, specs):
    sides = [npm_pack(spec) for spec in specs]
    folders = tmp_path / "old", tmp_path / "new"
    for side, folder in zip(sides, folders):
        folder.mkdir()
        subprocess.run(["tar", "xf", side, "--strip-components=1"], cwd=folder, check=True)
    apply(tool, assay("diff", *sides, "--patch", status=0).bytes, folders[0])
    diff = report("diff", *sides, "--patch").json
    patched, wanted = map(tree, folders)
    assert {path for path in {*patched, *wanted} if patched.get(path) != wanted.get(path)} == set(
        diff["patch_omitted"])
