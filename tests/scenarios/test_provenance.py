"""Sigstore bundles and registry signatures, with each step broken alone."""
import base64
import json

import pytest
from cryptography.x509.oid import ExtendedKeyUsageOID

from support import sigstore
from support.archives import npm_tarball, save
from support.cli import assay, report
from support.codesigning import attribute, pkcs
from support.der import der, der_children
from support.paths import ROOT
from support.registry import Registry, integrity
from support.sigstore import (COMMIT, EDITS, HOUR, PROOF_EDITS, PUBLISH, REPOSITORY, Key, World,
                              changed, claims, flipped, rfc3339, statement)

TARBALL = npm_tarball(repository={"url": f"git+{REPOSITORY}.git"})
STATEMENT = statement(TARBALL)
WORLD, STRANGER, REGISTRY_KEY = World(), World(), Key()
STAMPS = "verificationMaterial.timestampVerificationData.rfc3161Timestamps"
KEYS = "/-/npm/v1/keys"


@pytest.fixture
def verify(tmp_path):
    def run(bundle, *args, status, root=None, tarball=TARBALL, runner=report):
        text = bundle if isinstance(bundle, str) else json.dumps(bundle)
        return runner("verify", save(tmp_path, "a.tgz", tarball), *args,
                      "--attestations", save(tmp_path, "bundle", text),
                      "--sigstore-root", save(tmp_path, "root", json.dumps(root or WORLD.root())),
                      status=status)
    return run


def failure(result, name="provenance"):
    assert "provenance" not in result.json
    return result.check(name)["status"], result.check(name)["step"]


@pytest.mark.parametrize("version, kind, old", [
    ("0.1", "intoto 0.0.2", True), ("0.2", "intoto 0.0.2", False), ("0.3", "dsse 0.0.1", False),
    ("0.3", "dsse 0.0.2", False), ("0.3", "hashedrekord 0.0.2", False),
])
def test_each_form_verifies(verify, version, kind, old):
    result = verify(WORLD.bundle(STATEMENT, version, kind, extensions=claims(old=old)), status=0)
    assert result.check("provenance")["status"] == "verified" and not result.findings()
    [found] = result.json["provenance"]
    assert (found["repository"], found["commit"], found["workflow"], found["bundle"]) == (
        REPOSITORY, COMMIT, REPOSITORY + sigstore.WORKFLOW, version)


def test_the_summary_shows_where_it_was_built(verify):
    text = verify(WORLD.bundle(STATEMENT), status=0, runner=assay).out
    assert all(part in text for part in (REPOSITORY, COMMIT, "release.yml", "--sigstore-root"))


@pytest.mark.parametrize("index, size", [(0, 1), (0, 2), (2, 3), (4, 5), (7, 8), (12, 13), (9, 14)])
def test_tree_shapes(verify, index, size):
    verify(WORLD.bundle(STATEMENT, proof={"index": index, "size": size}), status=0)


FORGERIES = {
    "other bytes": ("subject", {"content": statement(b"other")}),
    "other name": ("subject", {"content": statement(TARBALL, "pkg:npm/other@1.0.0")}),
    "other version": ("subject", {"content": statement(TARBALL, "pkg:npm/sample@1.0.01")}),
    "name and digest apart": ("subject", {"content": changed(STATEMENT, "subject", [
        *statement(b"other")["subject"], *statement(TARBALL, "pkg:npm/other@1.0.0")["subject"]])}),
    "two subject keys": ("subject", {
        "content": b'{"subject": [], ' + json.dumps(STATEMENT)[1:].encode()}),
    "other signing key": ("signature", {"signed_by": Key()}),
    "other authority": ("certificate", {"authority": STRANGER.fulcio}),
    "logged after expiry": ("certificate", {"delay": 2 * HOUR}),
    "logged before issue": ("certificate", {"delay": -HOUR}),
    "not for code": ("certificate", {"purpose": ExtendedKeyUsageOID.SERVER_AUTH}),
    "no sct": ("sct", {"sct": False}),
    "forged sct": ("sct", {"sct_key": Key()}),
    "forged checkpoint": ("checkpoint", {"proof": {"signer": Key()}}),
    "other root": ("checkpoint", {"proof": {"announced": (11, bytes(32))}}),
    "other size": ("checkpoint", {"proof": {"announced": (12, None)}}),
    "unknown log hides nothing": ("certificate", {"log": Key(), "authority": STRANGER.fulcio}),
    **{f"{kind} logs another {part}": ("log-entry", {"kind": kind, "logged": logged})
       for kind in ("intoto 0.0.2", "dsse 0.0.1", "dsse 0.0.2", "hashedrekord 0.0.2")
       for part, logged in {"statement": {"payload": b"x", "message": b"x"},
                            "signature": {"signature": b"x"},
                            "signer": {"signer": WORLD.certificate(Key(), WORLD.then)}}.items()},
}


@pytest.mark.parametrize("name", FORGERIES)
def test_one_forged_part_is_a_mismatch(verify, name):
    step, how = FORGERIES[name]
    result = verify(WORLD.bundle(**{"content": STATEMENT, **how}), status=1)
    assert failure(result) == ("mismatch", step)
    assert result.findings("verify.provenance", "high")


@pytest.mark.parametrize("name", {**EDITS, **PROOF_EDITS})
def test_one_edit_is_a_mismatch(verify, name):
    step, *edit = {**EDITS, **PROOF_EDITS}[name]
    result = verify(changed(WORLD.bundle(STATEMENT), *edit), status=1)
    assert failure(result) == ("mismatch", step)


@pytest.mark.parametrize("period, step", [
    ("tlogs.0.publicKey.validFor", "time"), ("ctlogs.0.publicKey.validFor", "sct"),
    ("certificateAuthorities.0.validFor", "certificate"),
])
@pytest.mark.parametrize("bound", [{"end": rfc3339(WORLD.then - 9)}, {"end": "never"},
                                   {"start": rfc3339(WORLD.then + 9)}],
                         ids=["ended", "odd", "early"])
def test_trust_has_its_period(verify, period, step, bound):
    result = verify(WORLD.bundle(STATEMENT), root=changed(WORLD.root(), period, bound), status=1)
    assert failure(result) == ("mismatch", step)


def test_timestamps(verify):
    bundle = WORLD.bundle(STATEMENT, kind="dsse 0.0.2")
    signature = base64.b64decode(bundle["dsseEnvelope"]["signatures"][0]["sig"])
    for edit, outcome in [
        ((STAMPS, []), ("mismatch", "time")),
        ((STAMPS, [WORLD.timestamp(b"other")]), ("mismatch", "timestamp")),
        ((f"{STAMPS}.0.signedTimestamp", flipped), ("mismatch", "timestamp")),
        ((f"{STAMPS}.0.signedTimestamp", "AAAA"), ("mismatch", "timestamp")),
        ((STAMPS, [STRANGER.timestamp(signature)]), ("unavailable", "time")),
    ]:
        status = 1 if outcome[0] == "mismatch" else 3
        assert failure(verify(changed(bundle, *edit), status=status)) == outcome
    retired = changed(WORLD.root(), "timestampAuthorities.0.validFor.end", rfc3339(WORLD.then))
    assert failure(verify(bundle, root=retired, status=1)) == ("mismatch", "timestamp")


@pytest.mark.parametrize("signed_type, status", [("09100104", 0), ("0701", 1)],
                         ids=["timestamp", "data"])
def test_a_timestamp_must_have_been_signed_as_one(verify, signed_type, status):
    bundle = WORLD.bundle(STATEMENT, kind="dsse 0.0.2")

    def signed_again(text):
        granted, token = der_children(base64.b64decode(text))
        kind, wrapped = der_children(token)
        *fields, signers = der_children(der_children(wrapped)[0])
        signer = der_children(der_children(signers)[0])
        attributes = sorted([attribute(pkcs("0903"), pkcs(signed_type))] + [
            each for each in der_children(signer[3]) if pkcs("0903") not in each])
        signer[3] = der(0xa0, *attributes)
        signer[5] = der(4, WORLD.tsa.key.sign(der(0x31, *attributes)))
        signed = der(0x30, *fields, der(0x31, der(0x30, *signer)))
        return sigstore.b64(der(0x30, granted, der(0x30, kind, der(0xa0, signed))))

    verify(changed(bundle, f"{STAMPS}.0.signedTimestamp", signed_again), status=status)


@pytest.mark.parametrize("kind, index", [("dsse 0.0.1", 77), ("dsse 0.0.2", 5)])
def test_the_log_index_is_the_one_that_the_log_signed(verify, kind, index):
    """The entry says 77 and its proof 5; only the first kind has a promise."""
    [found] = verify(WORLD.bundle(STATEMENT, kind=kind), status=0).json["provenance"]
    assert found["log_index"] == index


UNKNOWN = {
    "media type": lambda: changed(WORLD.bundle(STATEMENT), "mediaType", "application/future"),
    "no envelope": lambda: changed(WORLD.bundle(STATEMENT), "dsseEnvelope", None),
    "entry kind": lambda: WORLD.bundle(STATEMENT, kind="rekord 0.0.1"),
    "log": lambda: WORLD.bundle(STATEMENT, log=Key()),
    "certificate log": lambda: WORLD.bundle(STATEMENT, sct_log=Key()),
    "payload type": lambda: WORLD.bundle(STATEMENT, payload_type="text/plain"),
    "statement type": lambda: WORLD.bundle({**STATEMENT, "_type": "other"}),
    "predicate": lambda: WORLD.bundle(statement(TARBALL, predicate="https://spdx.dev/Document")),
    "weak subject": lambda: WORLD.bundle(statement(TARBALL, algorithm="sha1")),
    "empty": lambda: {"attestations": []},
    "no bundle": lambda: {},
    "not JSON": lambda: "{\n oops",
    "cut second line": lambda: json.dumps(WORLD.bundle(STATEMENT)) + "\n{",
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_verified_is_unavailable(verify, name):
    assert failure(verify(UNKNOWN[name](), status=3))[0] == "unavailable"


def test_the_built_in_root_does_not_know_this_world(tmp_path):
    result = report("verify", save(tmp_path, "a.tgz", TARBALL), "--attestations",
                    save(tmp_path, "bundle", json.dumps(WORLD.bundle(STATEMENT))), status=1)
    assert failure(result) == ("mismatch", "certificate")


def test_ways_to_save_bundles(verify):
    good = WORLD.bundle(STATEMENT)
    verify([good], status=0)
    verify("\ufeff" + json.dumps({"attestations": [{"bundle": good}]}, indent=1), status=0)
    verify(f"{json.dumps(UNKNOWN['predicate']())}\r\n\r\n{json.dumps(good)}\r\n", status=0)
    verify([good, WORLD.bundle(STATEMENT, signed_by=Key())], status=1)


def test_subjects(verify):
    verify(WORLD.bundle(statement(TARBALL, "a.tgz", algorithm="sha256")), status=0)
    scoped = npm_tarball(name="@scope/sample")
    verify(WORLD.bundle(statement(scoped, "pkg:npm/%40scope/sample@1.0.0")), tarball=scoped,
           status=0)


@pytest.mark.parametrize("address, status", [
    (REPOSITORY, 0), (f"git+{REPOSITORY}.git", 0), ("git@github.com:Example/Sample.git", 0),
    ("github:example/sample", 0), ("example/sample", 0), ("github.com/example/sample/", 0),
    (REPOSITORY + "2", 1), (REPOSITORY[:-1], 1), (REPOSITORY + "/sub", 1), (REPOSITORY + "#v2", 1),
    ("gitlab:example/sample", 1), ("https://github.com@example.test/example/sample", 1),
    ("https://github.com.example.test/example/sample", 1),
])
def test_repository_is_exact(verify, address, status):
    result = verify(WORLD.bundle(STATEMENT), "--repository", address, status=status)
    assert result.check("provenance").get("step") == ("repository" if status else None)


@pytest.mark.parametrize("extensions", [
    {}, claims(issuer="https://example.test"), claims(issuer=sigstore.GITHUB + ".example.test"),
    claims(issuer="https://example.test", old=True), claims(REPOSITORY + "\0x"),
], ids=["none", "issuer", "issuer prefix", "old issuer", "nul"])
def test_a_repository_needs_its_own_issuer(verify, extensions):
    result = verify(WORLD.bundle(STATEMENT, extensions=extensions), "--repository", REPOSITORY,
                    status=1)
    assert result.json["provenance"][0]["repository"] is None


@pytest.mark.parametrize("named, differs", [
    ("example/sample", False), (f"{REPOSITORY}/tree/main/packages/a", False),
    ({"url": "git+ssh://git@github.com/example/sample.git#main"}, False), (None, False),
    ("example/original", True), ({"url": "https://example.test/example/sample"}, True),
])
def test_repository_in_the_manifest(verify, named, differs):
    tarball = npm_tarball(repository=named)
    result = verify(WORLD.bundle(statement(tarball)), tarball=tarball, status=0)
    assert bool(result.findings("verify.other-repository", "medium")) == differs


@pytest.mark.parametrize("option", ["--sigstore-root", "--registry-keys"])
@pytest.mark.parametrize("text", ["{}", "{"])
def test_bad_trust_files_are_usage_errors(tmp_path, option, text):
    assert "trust:" in assay("verify", save(tmp_path, "a.tgz", TARBALL), option,
                             save(tmp_path, "trust", text), status=2).err


@pytest.fixture
def registry(tmp_path):
    """Holds the sample; `dist` is its entry's, and `run` asks for it."""
    with Registry() as server:
        server.dist = server.publish(TARBALL)["dist"]
        server.serve(KEYS, {"keys": [REGISTRY_KEY.served()]})
        root = save(tmp_path, "root", json.dumps(WORLD.root()))
        server.run = lambda *args, status, runner=report, env=None: runner(
            "inspect", "sample@1.0.0", "--registry", server.url, "--cache", tmp_path / "cache",
            "--sigstore-root", root, *args, status=status, env=env)
        yield server


def signature(key=REGISTRY_KEY, name="sample", version="1.0.0", content=TARBALL):
    return key.sign_version(name, version, integrity(content))


def attest(registry, *bundles):
    registry.serve("/-/attestations", {"attestations": [{"bundle": item} for item in bundles]})
    registry.dist["attestations"] = {"url": registry.url + "/-/attestations"}


def published(predicate=PUBLISH, **how):
    return WORLD.bundle(statement(TARBALL, predicate=predicate), "0.2", "intoto 0.0.2",
                        registry_key=REGISTRY_KEY, **how)


def test_everything_from_a_registry_and_again_offline(registry):
    registry.dist["signatures"] = [signature(Key()), signature()]
    attest(registry, published(), WORLD.bundle(STATEMENT))
    online = registry.run("--repository", REPOSITORY, status=0)
    assert {check["id"]: check["status"] for check in online.json["checks"]} == dict.fromkeys(
        ["integrity", "registry-signature", "publish-attestation", "provenance"], "verified")
    assert registry.url in online.check("registry-signature")["detail"]
    assert registry.run("--offline", status=0).json["provenance"] == online.json["provenance"]
    assert "publish attestation" in registry.run(status=0, runner=assay).out


def test_the_systems_openssl_settings_change_no_verdict(registry, tmp_path):
    registry.dist["signatures"] = [signature()]
    settings = "openssl_conf=init\n[init]\nalg_section=all\n[all]\ndefault_properties=fips=yes\n"
    result = registry.run(status=0, env={"OPENSSL_CONF": save(tmp_path, "openssl.cnf", settings)})
    assert result.check("registry-signature")["status"] == "verified"


def test_a_mirror_that_offers_nothing_fails_only_a_demand(registry):
    for announce in (False, True):
        if announce:
            registry.dist.update(signatures=[signature()],
                                 attestations={"url": registry.url + "/x"})
            del registry.files[KEYS]
        result = registry.run(status=0)
        assert result.check("registry-signature")["status"] == "unavailable"
        assert result.check("provenance")["status"] == "unavailable"
        registry.run("--repository", REPOSITORY, status=3)


@pytest.mark.parametrize("predicate", [PUBLISH, sigstore.PROVENANCE])
def test_the_registrys_key_gives_no_provenance(registry, predicate):
    attest(registry, published(predicate))
    assert failure(registry.run("--repository", REPOSITORY, status=3))[0] == "unavailable"


def test_broken_publish_attestations(registry):
    attest(registry, published(signed_by=Key()))
    assert failure(registry.run(status=1), "publish-attestation") == ("mismatch", "signature")
    attest(registry, published())
    registry.serve(KEYS, {"keys": [REGISTRY_KEY.served(rfc3339(WORLD.then))]})
    assert failure(registry.run(status=1), "publish-attestation") == ("mismatch", "expiry")


def test_a_registrys_attestation_must_name_the_package(registry):
    attest(registry, WORLD.bundle(statement(TARBALL, "a.tgz")))
    assert failure(registry.run(status=1)) == ("mismatch", "subject")


@pytest.mark.parametrize("wrong", [{"name": "other"}, {"version": "1.0.1"}, {"content": b"other"}])
def test_a_signature_over_something_else(registry, wrong):
    registry.dist["signatures"] = [signature(), signature(**wrong)]
    result = registry.run(status=1)
    assert failure(result, "registry-signature") == ("mismatch", "signature")
    assert result.findings("verify.registry-signature", "high")


@pytest.mark.parametrize("when, expires, outcome", [
    ("2023-12-31T23:59:59.999Z", "2024-01-01T00:00:00.000Z", "verified"),
    ("2024-01-01T01:00:00+02:00", "2024-01-01T00:00:00.000Z", "verified"),
    ("2024-01-01T00:00:00.000Z", "2024-01-01T00:00:00.000Z", "mismatch"),
    (None, "2024-01-01T00:00:00.000Z", "unavailable"),
    (None, "2999-01-01T00:00:00.000Z", "verified"),
])
def test_key_expiry(registry, when, expires, outcome):
    registry.dist["signatures"] = [signature()]
    registry.packuments["sample"]["time"]["1.0.0"] = when
    registry.serve(KEYS, {"keys": [REGISTRY_KEY.served(expires)]})
    result = registry.run(status=int(outcome == "mismatch"))
    assert result.check("registry-signature")["status"] == outcome


def test_a_mirror_cannot_replace_a_built_in_key(registry):
    keys = json.loads((ROOT / "inspect/verify/keys/npm_keys.json").read_text())["keys"]
    stolen = {"keyid": keys[-1]["keyId"]}
    registry.serve(KEYS, {"keys": [{**REGISTRY_KEY.served(), **stolen}]})
    registry.dist["signatures"] = [signature(Key()), {**signature(), **stolen}]
    assert failure(registry.run(status=1), "registry-signature") == ("mismatch", "signature")
    assert registry.requests_for(KEYS)


def test_pinned_keys_replace_the_served_ones(registry, tmp_path):
    registry.dist["signatures"] = [signature()]
    for key, status in (REGISTRY_KEY, 0), (Key(), 3):
        pinned = save(tmp_path, "keys", json.dumps({"keys": [key.served()]}))
        registry.run("--registry-keys", pinned, status=status)
    assert not registry.requests_for(KEYS)


def test_documents_come_from_the_configured_registry_whatever_their_url(registry):
    attest(registry, WORLD.bundle(STATEMENT))
    with Registry() as elsewhere:
        registry.dist["attestations"] = {"url": elsewhere.url + "/-/attestations"}
        assert registry.run(status=0).check("provenance")["status"] == "verified"
        assert not elsewhere.requests
    registry.serve("/-/attestations", b"<html>")
    assert "not JSON" in registry.run("--repository", REPOSITORY, status=3).out
    assert registry.run("--offline", status=0).check("provenance")["status"] == "verified"
