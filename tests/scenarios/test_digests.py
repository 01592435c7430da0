"""--sha256, --integrity, --checksums, and the registry's own digest."""
import subprocess

import pytest

from support.archives import npm_tarball, save
from support.cli import assay, report
from support.lists import hex_of
from support.registry import Registry, integrity

TARBALL = npm_tarball({"index.js": "1"})
GOOD, BAD = hex_of(TARBALL), hex_of(b"other")


@pytest.fixture
def archive(tmp_path):
    return save(tmp_path, "linux/sdk.tgz", TARBALL)


def listed(archive, text, status):
    sums = save(archive.parent, "list", text)
    return report("verify", archive, "--checksums", sums, status=status)


@pytest.mark.parametrize("command", ["verify", "inspect"])
@pytest.mark.parametrize("option, good, bad", [
    ("sha256", GOOD, BAD),
    ("sha256", f" sha256:{GOOD.upper()}\n", GOOD[:-1] + "01"[GOOD[-1] == "0"]),
    ("integrity", integrity(TARBALL), integrity(b"other")),
    ("integrity", f"{integrity(b'other')} {integrity(TARBALL)} future-abc",
     f"{integrity(TARBALL, 'sha1')} {integrity(b'other', 'sha384')}"),
], ids=["hex", "pasted", "sri", "strongest"])
def test_digest_options(archive, command, option, good, bad):
    right = report(command, archive, f"--{option}", good, status=0)
    assert right.check(option)["status"] == "verified"
    wrong = report(command, archive, f"--{option}", bad, "--fail-on", "none", status=1)
    assert wrong.check(option)["status"] == "mismatch"
    assert wrong.findings("verify.digest", "high")


@pytest.mark.parametrize("option, value", [
    ("--sha256", GOOD[:-1]), ("--sha256", ""), ("--sha256", hex_of(TARBALL, "sha1")),
    ("--sha256", "g" * 64), ("--integrity", GOOD), ("--integrity", "md5-AAAA"),
    ("--integrity", f"sha512-typo {integrity(TARBALL, 'sha1')}"), ("--repository", "example"),
    ("--checksums", "missing"), ("--attestations", "missing"), ("--installed", "."),
], ids=lambda value: value[:14])
def test_usage_errors(archive, option, value):
    assert assay("verify", archive, option, value, status=2).err


def test_only_the_needed_digest_is_computed_and_nothing_is_unpacked(tmp_path):
    damaged = TARBALL[:40]
    document = report("verify", save(tmp_path, "a.tgz", damaged), "--sha256", hex_of(damaged),
                      status=0).json
    assert set(document["artifact"]) == {"source", "size", "sha256"}
    assert not {"files", "package", "natives", "lists"} & set(document)


def test_one_mismatch_outweighs_the_rest(archive):
    result = report("verify", archive, "--sha256", GOOD, "--integrity", integrity(b""),
                    "--repository", "example/sample", status=1)
    assert [check["status"] for check in result.json["checks"]] == [
        "verified", "mismatch", "unavailable"]


def test_standard_input_and_directories(archive):
    assay("verify", "-", "--sha256", GOOD, input=TARBALL, status=0)
    assert "directory" in report("verify", archive.parent, "--sha256", GOOD,
                                 status=3).check("sha256")["detail"]


def test_verifying_nothing_is_not_success(archive):
    assert "nothing was verified" in assay("verify", archive, status=3).out
    inspected = report("inspect", archive, status=0).json
    assert inspected["checks"] == []
    assert any("provenance" in sentence for sentence in inspected["not_checked"])


FORMS = [
    "{}  sdk.tgz\n", "{} *sdk.tgz", "{}  ./sdk.tgz\n", "{} *./sdk.tgz\r\n", "{}\tsdk.tgz \n",
    "\ufeff# release\r\n\r\n  {} sdk.tgz\r\n", "SHA256 (sdk.tgz) = {}\n", "SHA2-256(sdk.tgz)= {}\n",
    "{}", "{}  -\n", "sha256:{}\n", "SHA-256: {}\n", "sdk.tgz: {}\n", "{}  dist/sdk.tgz\n",
    "{}  .\\dist\\sdk.tgz\n", "\\{}  odd\\ndir/sdk.tgz\n",
    "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{}  sdk.tgz\n",
    f"{GOOD}  my-sdk.tgz\n{BAD}  sdk.tgz.sig\n# {GOOD}  sdk.tgz\n{GOOD}\n{{}}  sdk.tgz\n",
    f"{GOOD}  mac/sdk.tgz\n{BAD}  win/sdk.tgz\n{{}}  linux/sdk.tgz\n",
    f"{BAD}  a\r{{}}  sdk.tgz\r", f"{GOOD}  sdk.tgz\n{{}}  ./sdk.tgz\n",
]


@pytest.mark.parametrize("form", FORMS, ids=map(str, range(len(FORMS))))
def test_checksum_forms(archive, form):
    assert listed(archive, form.format(GOOD.upper()), 0).check("checksums")["status"] == "verified"
    assert listed(archive, form.format(BAD), 1).check("checksums")["status"] == "mismatch"


@pytest.mark.parametrize("command", ["sha256sum", "sha512sum -b", "sha384sum --tag",
                                     "sha256sum --zero", "openssl dgst -sha512",
                                     "openssl dgst -sha256 -r"])
def test_lists_from_real_tools(archive, command):
    text = subprocess.check_output([*command.split(), archive], text=True)
    listed(archive, text, 0)
    listed(archive, text.encode("utf-16"), 0)


@pytest.mark.parametrize("text, cause", [
    ("", "no entry for 'sdk.tgz'"),
    (f"{GOOD}  other.tgz\n", "line 1 has its digest under the name 'other.tgz'"),
    (f"{BAD}  a\n{GOOD[:-1]}  sdk.tgz\n", "line 2"),
    (f"SHA3-256 (sdk.tgz) = {GOOD}\n", "line 1"),
    (f"{hex_of(TARBALL, 'md5')}  sdk.tgz\n", "MD5"),
], ids=["empty", "renamed", "cut", "sha3", "md5"])
def test_a_list_that_does_not_vouch(archive, text, cause):
    check = listed(archive, text, 3).check("checksums")
    assert check["status"] == "unavailable" and cause in check["detail"]


@pytest.mark.parametrize("folder, typed", [
    (".", "linux/sdk.tgz"), (".", "linux//sdk.tgz"), (".", "linux/./sdk.tgz"), ("linux", "sdk.tgz"),
    ("linux", "../linux/sdk.tgz"), (".", "alias/sdk.tgz")])
@pytest.mark.parametrize("list_path", ["list", "elsewhere/list"])
def test_the_spelling_of_a_path_picks_no_other_entry(archive, tmp_path, folder, typed, list_path):
    (tmp_path / "alias").symlink_to("linux")
    for own, other, status in (GOOD, BAD, 0), (BAD, GOOD, 1):
        sums = save(tmp_path, list_path, f"{other}  mac/sdk.tgz\n{own}  linux\\sdk.tgz\n")
        report("verify", typed, "--checksums", sums, cwd=tmp_path / folder, status=status)


@pytest.mark.parametrize("prefix", ["", "../"])
def test_a_link_or_dots_lead_to_no_other_entry(archive, tmp_path, prefix):
    (tmp_path / "mac").symlink_to("linux")
    text = f"{GOOD}  {prefix}linux/sdk.tgz\n{BAD}  {prefix}mac/sdk.tgz\n"
    sums = save(tmp_path, "sums/list" if prefix else "list", text)
    report("verify", archive, "--checksums", sums, status=0)
    report("verify", tmp_path / "mac/sdk.tgz", "--checksums", sums, status=1)


def test_paths_start_at_the_lists_folder(archive):
    listed(archive, f"{GOOD}  sdk.tgz\n{BAD}  linux/sdk.tgz\n", 0)
    listed(archive, f"{BAD}  sdk.tgz\n{GOOD}  linux/sdk.tgz\n", 1)
    moved = listed(archive, f"{BAD}  mac/sdk.tgz\n{GOOD}  win/sdk.tgz\n", 0)
    assert "win/sdk.tgz" in moved.check("checksums")["detail"]


@pytest.mark.parametrize("name, status", [("B2SUMS", 3), ("sdk.tgz.b2", 3), ("SHA3-512SUMS", 3),
                                          ("SHA384SUMS", 1), ("sdk.tgz.sha512", 1)])
def test_a_list_of_another_algorithm_is_no_mismatch(archive, name, status):
    sums = save(archive.parent, name, f"{hex_of(TARBALL, 'blake2b')}  sdk.tgz\n")
    report("verify", archive, "--checksums", sums, status=status)


def test_sha1_alone_is_weak(archive):
    weak = f"{hex_of(TARBALL, 'sha1')}  sdk.tgz\n"
    result = listed(archive, weak, 0)
    assert result.check("checksums")["weak"] and result.findings("verify.weak-digest")
    result = listed(archive, f"{weak}{GOOD}  sdk.tgz\n", 0)
    assert not result.check("checksums")["weak"] and not result.findings()
    listed(archive, f"{weak}{BAD}  sdk.tgz\n", 1)


@pytest.mark.parametrize("dist, status, outcome, weak", [
    ({}, 0, "verified", False),
    ({"integrity": None}, 0, "verified", True),
    ({"integrity": None, "shasum": None}, 3, "unavailable", None),
    ({"integrity": integrity(b"other")}, 1, "mismatch", None),
])
def test_registry_integrity(tmp_path, dist, status, outcome, weak):
    with Registry() as registry:
        registry.publish(TARBALL, dist=dist)
        check = report("verify", "sample", "--registry", registry.url, "--cache", tmp_path,
                       status=status).check("integrity")
    assert (check["status"], check.get("weak")) == (outcome, weak)


def test_the_result_leads_with_what_was_verified_unless_something_failed(archive):
    def result(*args, status):
        return assay(*args, archive, status=status).out.partition("Result")[2].strip()

    both = ["--sha256", GOOD, "--integrity"]
    assert result("verify", *both, integrity(TARBALL), status=0).startswith(
        "verified sha256, integrity; complete; 0 high")
    assert result("verify", "--integrity", integrity(TARBALL, "sha1"), status=0).startswith(
        "verified integrity (weak); ")
    assert result("verify", *both, integrity(b"other"), status=1).startswith(
        "MISMATCH in 1 check; complete")
    assert result("inspect", status=0).startswith("complete")
