"""SBOMs and checksum lists inside an archive, and who vouches for its binaries."""
import functools
import json
import os

import pytest

from support import containers, lists
from support.archives import npm_tarball, save, tgz, zip_of
from support.binaries import elf
from support.cli import assay, report
from support.lists import hex_of

CRATES = [("ring", "0.17.14"), ("rustls", "0.23.45")]
SCRIPT = b"console.log(1)\n"


@functools.cache
def tool(name="tool"):
    source = "/cargo/registry/src/example.test-0123456789abcdef/{}-{}/src/lib.rs"
    return elf(strings=[name] + [source.format(*crate) for crate in CRATES])


@pytest.fixture
def inspect(tmp_path):
    def run(files, *args, status, pack=npm_tarball, name="a.tgz", command="inspect"):
        return report(command, save(tmp_path, name, pack(files)), *args, status=status)
    return run


def vouchers(result):
    return {native["path"]: native["vouched_by"] for native in result.json["natives"]}


def mismatches(result):
    return [finding["path"] for finding in result.findings("list.mismatch", "high")]


WRITERS = {
    "sbom.spdx.json": ("sbom", lists.spdx2),
    "old.spdx.json": ("sbom", functools.partial(lists.spdx2, algorithms=["sha1"])),
    "_manifest/spdx_2.2/manifest.spdx.json": ("sbom", lists.spdx2),
    "doc/sbom/sdk.spdx": ("sbom", lists.spdx2_tags),
    "inventory.json": ("sbom", lists.spdx3),
    "sbom.jsonld": ("sbom", functools.partial(lists.spdx3, inline=True)),
    "bom.json": ("sbom", lists.cyclonedx),
    "SHA256SUMS": ("checksum", lists.sums),
    "meta/Checksums.txt": ("checksum", functools.partial(lists.sums, algorithm="sha512")),
    "SHASUMS256.txt": ("checksum", lambda files: lists.sums(files).upper().replace(
        "BIN/TOOL", "bin\\tool").replace("A.JS", "a.js").replace("\n", "\r\n").encode("utf-16")),
}


@pytest.mark.parametrize("path", WRITERS)
def test_each_format(inspect, path):
    voucher, write = WRITERS[path]
    shipped = {"bin/tool": tool(), "a.js": SCRIPT}
    files = {**shipped, path: write({**shipped, "../gone.pdb": b""}), "bin/extra": tool("extra")}
    result = inspect(files, status=0)
    assert vouchers(result) == {"bin/extra": [], "bin/tool": [voucher]}
    assert result.json["vouching"]["unvouched"] == ["bin/extra"]
    [found] = result.json["lists"]
    assert (found["path"], found["matched"], found["absent"]) == (path, 2, 1)
    assert result.findings("list.absent", "info")

    result = inspect({**files, "bin/tool": tool("changed")}, status=1)
    assert mismatches(result) == ["bin/tool"] and vouchers(result)["bin/tool"] == []
    assert mismatches(inspect({**files, "a.js": "2"}, status=1)) == ["a.js"]


@pytest.mark.parametrize("name, form, algorithm", [
    ("tool.sha256", "{}", "sha256"), ("tool.SHA512", "{}  /build/out/tool\n", "sha512"),
    ("tool.sha256sum.txt", "SHA256 (tool) = {}\r\n", "sha256"), ("tool.md5", "{}  -\n", "md5"),
])
def test_sidecars(inspect, name, form, algorithm):
    sidecar = {f"bin/{name}": form.format(hex_of(tool(), algorithm))}
    result = inspect({**sidecar, "bin/tool": tool()}, status=0)
    assert vouchers(result) == {"bin/tool": ["checksum"]}
    assert result.json["lists"][0]["weak"] == (algorithm == "md5")
    assert mismatches(inspect({**sidecar, "bin/tool": "x"}, status=1)) == ["bin/tool"]


@pytest.mark.parametrize("pack, name, path, write", [
    (zip_of, "x.whl", "x-1.dist-info/RECORD", lists.record),
    (tgz, "x.tar.gz", "info/paths.json", lists.conda_paths),
])
def test_lists_of_package_formats(inspect, pack, name, path, write):
    shipped = {"x/tool": tool(), 'x/odd,"name"': SCRIPT}
    files = {**shipped, path: write(shipped)}
    result = inspect(files, pack=pack, name=name, status=0)
    assert result.json["lists"][0]["matched"] == 2 and not result.findings("list.unlisted")
    result = inspect({**files, "x/tool": "x"}, pack=pack, name=name, status=1)
    assert mismatches(result) == ["x/tool"]


def test_a_file_added_to_a_wheel(inspect):
    files = {"x-1.dist-info/RECORD": lists.record({"a.py": SCRIPT}), "a.py": SCRIPT, "b.pth": "x"}
    result = inspect(files, pack=zip_of, name="x.whl", status=0)
    assert result.findings("list.unlisted", "medium")[0]["paths"] == ["b.pth"]


def test_md5sums_of_a_deb_alone_and_nested(inspect):
    def deb(content):
        return containers.deb({"usr/bin/tool": content, "DEBIAN/md5sums": lists.sums(
            {"usr/bin/tool": tool()}, "md5")})
    result = inspect(tool(), pack=deb, name="a.deb", status=0)
    assert vouchers(result) == {"usr/bin/tool": ["checksum"]}
    assert mismatches(inspect(b"x", pack=deb, name="a.deb", status=1)) == ["usr/bin/tool"]
    assert mismatches(inspect({"a.deb": deb(b"x")}, status=1)) == ["a.deb!/usr/bin/tool"]


def test_links_in_a_directory(tmp_path):
    save(tmp_path, "lib/libx.so.1", SCRIPT)
    save(tmp_path, "SHA256SUMS", lists.sums({"lib/libx.so": b"other", "loop": b""}))
    os.symlink("libx.so.1", tmp_path / "lib/libx.so")
    os.symlink("loop", tmp_path / "loop")
    assert mismatches(report("inspect", tmp_path, status=1)) == ["lib/libx.so.1"]


def test_each_list_keeps_to_its_own_folder(inspect):
    files = {"tool": tool("x64"), "x64/tool": tool("x64"), "arm64/tool": tool("arm64")}
    for arch in "x64", "arm64":
        files[f"{arch}/_manifest/spdx_2.2/manifest.spdx.json"] = lists.spdx2({"tool": tool(arch)})
    assert vouchers(inspect(files, status=0)) == {
        "tool": [], "x64/tool": ["sbom"], "arm64/tool": ["sbom"]}
    assert mismatches(inspect({**files, "x64/tool": tool("arm64")}, status=1)) == ["x64/tool"]


def test_a_moved_binary_is_matched_by_content(inspect):
    result = inspect({"bin/tool": tool(), "bom.json": lists.cyclonedx({"out/a": tool()})}, status=0)
    assert vouchers(result) == {"bin/tool": ["sbom"]}


def test_a_contradicted_binary_is_not_vouched_for(inspect):
    wrong = {"tool": b"other"}
    result = inspect({"tool": tool(), "tool.sha256": hex_of(tool()),
                      "bom.json": lists.cyclonedx(wrong), "a.spdx.json": lists.spdx2(wrong)},
                     status=1)
    assert vouchers(result) == {"tool": []} and mismatches(result) == ["tool"]


@pytest.mark.parametrize("write", [lists.spdx2, lists.spdx2_tags, lists.spdx3, lists.cyclonedx])
def test_components_that_the_sbom_omits(inspect, write):
    partial = write({}, [CRATES[0], ("rustls", "0.1.0")])
    result = inspect({"tool": tool(), "sdk.sbom": partial}, status=0)
    omitted = result.json["vouching"]["components_omitted"]
    assert [(item["name"], item["version"]) for item in omitted] == CRATES[1:]
    assert result.findings("list.omits-components")
    assert not inspect({"tool": tool(), "sdk.sbom": write({}, CRATES)},
                       status=0).findings("list.omits-components")


OTHER = {"README.md": b"theirs", "node.tar.gz": b"1", "node.zip": b"2"}
HARMLESS = {
    "downloads": {"SHASUMS256.txt": lists.sums({"node.tar.gz": b""})},
    "a namesake": {"SHASUMS256.txt": lists.sums(OTHER)},
    "a namesake above": {"vendor/sbom.json": lists.spdx2({**OTHER, "a.js": b"", "b.js": b""})},
    "itself": {"SHA256SUMS": lists.sums({"SHA256SUMS": b""})},
    "a sidecar of a download": {"a.js.sha256": lists.sums({"a.zip": b""})},
    "fixtures": {"test/fixtures/a": "1", "test/fixtures/a.sha256": hex_of(b"2"),
                 "test/bad.spdx.json": "{"},
    "vendored wheel": {"py/x.py": "1", "py/x-1.dist-info/RECORD": lists.record({"x.py": b"2"})},
    "placeholder": {"a.spdx.json": lists.spdx2({"a.js": b""}, algorithms=["sha1"]).replace(
        hex_of(b"", "sha1"), "0" * 40)},
    "package hash": {"bom.json": lists.cyclonedx({"a.js": b""}, type="library",
                                                 purl="pkg:npm/a.js@1")},
    "code and schemas": {"sha256.js": hex_of(b"") + " a.js", "checksum": "text",
                         "bom.json": "{ // no",
                         "bom-1.6.schema.json": '{"properties": {"bomFormat": {}}}'},
}


@pytest.mark.parametrize("name", HARMLESS)
def test_lists_about_something_else(inspect, name):
    result = inspect({"README.md": "ours", "a.js": SCRIPT, **HARMLESS[name]}, "--fail-on", "medium",
                     status=0)
    assert result.json["complete"]


@pytest.mark.parametrize("text, args, cause", [
    (lists.spdx2({"a.js": b""})[:-9], [], "not JSON at byte"),
    ('{"a":' + "[" * 100000, [], "--limit depth"),
    (lists.spdx2({}, CRATES * 9), ["--limit", "members=9"], "--limit members"),
], ids=["cut", "deep", "long"])
def test_an_unreadable_sbom_is_incomplete(inspect, text, args, cause):
    result = inspect({"a.spdx.json": text}, *args, status=3)
    assert cause in result.findings("list.unreadable")[0]["message"]


def test_escaped_names_and_unread_formats(inspect):
    result = inspect({"caf\u00e9": "1", "a.spdx.json": lists.spdx2({"caf\u00e9": b"2"}),
                      "bom.xml": '<bom xmlns="http://cyclonedx.org/schema/bom/1.5"/>'}, status=1)
    assert mismatches(result) == ["caf\u00e9"]
    assert "bom.xml" in json.dumps(result.json["not_checked"])


def test_verify_without_options_checks_the_lists(inspect, tmp_path):
    files = {"a": tool(), "b": tool("b"), "bom.json": lists.cyclonedx({"a": tool()})}
    result = inspect(files, command="verify", status=0)
    assert result.check("bundled-lists")["status"] == "verified"
    assert result.check("code-signatures")["status"] == "unavailable"
    assert result.check("origin")["status"] == "unavailable"
    text = assay("verify", tmp_path / "a.tgz", status=0).out
    assert "verified bundled-lists, but not the origin; complete" in text
    assert "consistency, not origin" in text and "nothing vouches for b\n" in text
    result = inspect({**files, "a": "x"}, "--fail-on", "none", command="verify", status=1)
    assert result.check("bundled-lists")["status"] == "mismatch"
    inspect({"bom.json": files["bom.json"]}, command="verify", status=3)


def test_a_mismatch_cannot_be_waived(tmp_path):
    target = save(tmp_path, "a.tgz", npm_tarball({"a": "x", "a.sha256": "0" * 64}))
    waiver = {"rule": "list.mismatch", "path": "a", "reason": "known"}
    waivers = save(tmp_path, "waivers.json", json.dumps({"waivers": [waiver]}))
    assert "cannot be waived" in assay(target, "--waivers", waivers, status=2).err
