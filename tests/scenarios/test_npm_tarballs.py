"""What is wrong with an npm tarball, and what is merely odd."""
import gzip

import pytest

from support.archives import npm_tarball, save, tgz
from support.cli import assay, report
from support.containers import zstd
from support.tar_blocks import END, entry, header, long_name, manifest, pax

EVIL = '{"name": "sample", "version": "1.0.0", "scripts": {"postinstall": "evil"}}'


def inspect(tmp_path, *blocks, **options):
    data = gzip.compress(b"".join([manifest(), *blocks, END]))
    return report(save(tmp_path, "p.tgz", data), **options)


@pytest.mark.parametrize("rule,blocks", [
    ("readers-differ", [long_name("package/one"), pax(path="package/two"), entry("package/a")]),
    ("readers-differ", [bytes(512), entry("package/a", "x")]),
    ("readers-differ", [pax("g", size="1"), entry("package/a", "xyz")]),
    ("readers-differ", [entry("package/a", entry("package/b", "x"), link="c")]),
    ("readers-differ", [entry("package/a", entry("package/b", "x"), kind="2", link="c")]),
    ("readers-differ", [entry("package/a", "x"), header("package/a", kind="2", link="b")]),
    ("hidden-entries", [END, entry("package/a", "x")]),
    ("path-escapes", [entry("package/../a", "x")]),
    ("path-escapes", [entry("../a", "x")]),
    ("path-escapes", [entry("/etc/a", "x")]),
    ("path-escapes", [entry("package/c:/a", "x")]),
    ("path-escapes", [entry("package/a\\..\\..\\b", "x")]),
    ("path-escapes", [header("package/d", kind="2", link="/tmp"), entry("package/d/a", "x")]),
    ("overwritten", [entry("other/package.json", EVIL)]),
    ("overwritten", [entry("package/a", "x"), entry("package/a/b", "y")]),
    ("manifest-collision", [entry("package/Package.JSON", EVIL)]),
    ("manifest-collision", [entry("package\\package.json", EVIL)]),
    ("manifest-collision", [entry("package/.\\package.json", EVIL)]),
    ("manifest-collision", [entry("package/pac\u212aage.j\u017fon", EVIL)]),
    ("manifest-collision", [entry("package/package\u200c.json", EVIL)]),
    ("manifest-collision", [entry("package/package.json.", EVIL)]),
    ("manifest-collision", [entry("package/PACKAG~1.JSO", EVIL)]),
])
def test_high(tmp_path, rule, blocks):
    assert inspect(tmp_path, *blocks, status=1).findings(f"archive.{rule}", "high")


@pytest.mark.parametrize("skipped,blocks", [
    (["a"], [entry("package/a", "x"), entry("package/./a", "x")]),
    (["package.json"], [manifest()]),
    ([], [manifest("package/PACKAGE.json")]),
    (["a"], [header("package/a", kind="2", link="b")]),
    (["README"], [entry("README", "x")]),
    ([".npmignore"], [entry("package/.gitignore", "x"), entry("package/.npmignore", "y")]),
    ([], [pax(path="package/e\u0301"), entry("package/a", "x")]),
    ([], [pax("g", comment="made by git archive"), header("package/d/", kind="5")]),
    ([], [entry("package/a", "x"), entry("package/A", "y")]),
])
def test_harmless(tmp_path, skipped, blocks):
    result = inspect(tmp_path, *blocks, status=0).json
    assert [skip["path"] for skip in result["skipped"]] == skipped


def test_the_last_manifest_is_the_one_reported(tmp_path):
    package = inspect(tmp_path, entry("other/package.json", EVIL)).json["package"]
    assert package["install_scripts"] == {"postinstall": "evil"}


def test_bins_get_their_run_bits(tmp_path):
    files = report(save(tmp_path, "p.tgz", npm_tarball({"a.js": "", "b.js": ""}, bin="a.js"))).json
    assert [file["mode"] for file in files["files"]] == [0o755, 0o644, 0o644]


@pytest.mark.parametrize("name,files,reading", [
    ("p.tar.gz", {"any root/z": "", "any root/package.json": EVIL}, "npm"),
    ("download", {"package/package.json": EVIL}, "npm"),
    ("p.tar.gz", {"._root": "", "root/package.json": EVIL}, "npm"),
    ("sdk.tgz", {"sdk/lib/package.json": EVIL}, "archive"),
    ("sdk.tar.gz", {"bin/tool": "", "lib/package.json": EVIL}, "archive"),
    ("sdk.tar.gz", {"package/tool": ""}, "archive"),
])
def test_recognition(tmp_path, name, files, reading):
    assert report(save(tmp_path, name, tgz(files)), status=0).json["artifact"]["read_as"] == reading


def test_as_archive_keeps_the_paths(tmp_path):
    files = report(save(tmp_path, "p.tgz", npm_tarball()), "--as", "archive").json["files"]
    assert [file["path"] for file in files] == ["package/package.json"]


def test_show_prints_what_stays(tmp_path):
    blocks = manifest() + entry("package/a", "first") + entry("package/a", "last") + END
    result = assay("show", save(tmp_path, "p.tgz", blocks), "a", status=1)
    assert result.out == "last" and "overwrites" in result.err


def test_gzip_is_not_taken_for_the_tar_in_its_header(tmp_path):
    decoy = bytearray(header("x", size=512) + bytes(512) + manifest() + END)
    extra = len(decoy) - 12
    decoy[:12] = b"\x1f\x8b\x08\x04\x01\x01\x01\x01\x01\x03" + extra.to_bytes(2, "little")
    decoy[148:156] = b"%06o\0 " % (sum(decoy[:148] + decoy[156:512]) + 8 * ord(" "))
    data = decoy + tgz({"package/package.json": EVIL})[10:]
    assert b"evil" in gzip.decompress(data)
    for options in ([], ["--as", "npm"]):
        package = report(save(tmp_path, "p.tgz", bytes(data)), *options).json["package"]
        assert package["install_scripts"] == {"postinstall": "evil"}


@pytest.mark.parametrize("name", ["p.tgz", "p.tar.zst"])
def test_zstd_as_newer_node_versions_read_it(tmp_path, name):
    result = report(save(tmp_path, name, zstd(entry("package/package.json", EVIL) + END)), status=0)
    assert result.json["package"]["install_scripts"] == {"postinstall": "evil"}


@pytest.mark.parametrize("size", [512, 9 << 20])
def test_a_package_behind_something_else(tmp_path, size):
    data = b"\0asm\1".ljust(size, b"\1") + entry("package/package.json", EVIL) + END
    result = report(save(tmp_path, "p.tgz", data))
    assert result.status != 0 and result.json["package"]["install_scripts"]


def test_an_archive_that_npm_could_install_says_so(tmp_path):
    data = tgz({"bin/tool": "", "lib/package.json": EVIL})
    assert "--as npm" in assay(save(tmp_path, "sdk.tar.gz", data), status=0).out
