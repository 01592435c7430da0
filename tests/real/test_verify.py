"""Real bundles, a real registry signature and real SBOMs, under the built-in keys."""
import json
import subprocess

import pytest

from support.archives import npm_tarball, save
from support.cli import report
from support.downloads import deb, npm_pack
from support.paths import ROOT, SHARED
from support.registry import Registry
from support.sigstore import (EDITS, HOUR, PROOF_EDITS, Key, World, changed, flipped, statement)

SIGNATURES = SHARED / "signatures"
BUILDS = {
    "sigstore@1.0.0": ("sigstore/sigstore-js", "publish",
                       "06528997c3c8ab9f864fad9a3658446aca7fd86d"),
    "sigstore@2.3.1": ("sigstore/sigstore-js", "release",
                       "46e7056ff9912ebfee5298d94024895a9fea76c0"),
    "@playwright/cli@0.1.1": ("microsoft/playwright-cli", "publish",
                              "d1c6d1113932ddcee243e8b111b6d4aea553df20"),
}


def attestations(spec):
    return SIGNATURES / f"{npm_pack(spec).stem}.provenance.json"


@pytest.mark.parametrize("spec", BUILDS)
def test_real_bundles(spec):
    repository, workflow, commit = BUILDS[spec]
    given = ["--attestations", attestations(spec), "--repository"]
    result = report("verify", npm_pack(spec), *given, repository, status=0)
    [found] = result.json["provenance"]
    assert (found["repository"], found["commit"]) == (f"https://github.com/{repository}", commit)
    assert f"/{workflow}.yml@" in found["workflow"] and not result.findings()
    report("verify", npm_pack(spec), *given, repository + "x", status=1)
    other = report("verify", npm_pack("is-number@7.0.0"), *given, repository, status=1)
    assert other.check("provenance")["step"] == "subject"


@pytest.mark.parametrize("spec", BUILDS)
def test_each_edit_of_a_real_bundle(spec, tmp_path):
    bundle = json.loads(attestations(spec).read_text())["attestations"][0]["bundle"]
    edits = {**EDITS, **({} if bundle["mediaType"].endswith("0.1") else PROOF_EDITS)}
    for name, (step, *edit) in edits.items():
        edited = save(tmp_path, "bundle", json.dumps(changed(bundle, *edit)))
        result = report("verify", npm_pack(spec), "--attestations", edited, status=1)
        check = result.check("provenance")
        assert (check["status"], check["step"]) == ("mismatch", step), name


@pytest.mark.parametrize("edit, step", [
    (None, None),
    (("dist.signatures.0.sig", flipped), "signature"),
    (("version", "1.3.1"), "signature"),
    (("time", "2025-01-29T00:00:00.000Z"), "expiry"),
])
def test_the_real_registry_signature(tmp_path, edit, step):
    entry = json.loads((SIGNATURES / "has-package-exports-1.3.0.signature.json").read_text())
    entry = changed(entry, *edit) if edit else entry
    with Registry() as registry:
        registry.publish(npm_pack("has-package-exports@1.3.0").read_bytes(),
                         published=entry.pop("time"), **entry)
        check = report("verify", entry["name"], "--registry", registry.url, "--cache", tmp_path,
                       status=1 if edit else 0).check("registry-signature")
    assert (check["status"], check.get("step")) == ("mismatch" if edit else "verified", step)
    assert "npm's key" in check["detail"]


def test_npms_verifier_agrees_about_the_test_world(tmp_path):
    """Otherwise the scenarios would show only that assay and its fixtures share a misreading."""
    world, tarball = World(), npm_tarball()
    good = [{"version": "0.1", "kind": "intoto 0.0.2"}, {}, {"kind": "dsse 0.0.2"}]
    bad = [{"sct_key": Key()}, {"delay": 2 * HOUR}, {"proof": {"signer": Key()}},
           {"logged": {"signature": b"x"}}]
    bundles = [world.bundle(statement(tarball), **how) for how in good + bad]
    modules = subprocess.check_output(["npm", "root", "-g"], text=True).strip()
    theirs = subprocess.check_output(
        ["node", ROOT / "tests/oracles/sigstore_verify.cjs", modules], text=True,
        input=json.dumps({"root": world.root(), "bundles": bundles}))
    ours = [report("verify", save(tmp_path, "a.tgz", tarball),
                   "--attestations", save(tmp_path, "bundle", json.dumps(bundle)),
                   "--sigstore-root", save(tmp_path, "root", json.dumps(world.root()))).status == 0
            for bundle in bundles]
    assert ours == json.loads(theirs) == [True] * len(good) + [False] * len(bad)


def test_who_vouches_for_mxc():
    document = report("inspect", npm_pack("@microsoft/mxc-sdk@1.0.1"), status=0).json
    vouching = document["vouching"]
    assert vouching["unvouched"] == ["bin/arm64/libmxc_ffi.so", "bin/arm64/lxc-exec"]
    assert sum("sbom" in native["vouched_by"] for native in document["natives"]) == 6
    assert [item["matched"] for item in document["lists"] if item["type"] == "checksum"] == [1] * 4
    omitted = {(item["name"], item["version"]) for item in vouching["components_omitted"]}
    assert (len(omitted), vouching["components"]) == (28, 74) and ("ring", "0.17.14") in omitted


def test_a_real_deb():
    document = report("verify", deb("bubblewrap"), status=0).json
    assert document["lists"][0]["matched"] > 1 and document["vouching"]["unvouched"] == []
