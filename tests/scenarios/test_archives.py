"""SDK archives of every kind, whole and damaged."""
import gzip
import hashlib
import io
import os
import random
import subprocess
import zipfile

import pytest

from support.archives import npm_tarball, save, tar, tgz, zip_of
from support.cli import assay, report
from support.containers import CONTAINERS, packed_by, seven_zip
from support.npm_oracle import reported_digests
from support.tar_blocks import END, entry, header

NOISE = random.Random(1).randbytes(300000)
FILES = {"sdk/é世.txt": b"text\n", "sdk/empty": b"", "sdk/lib/noise": NOISE}


def digests(files):
    return {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}


def inspect(tmp_path, data, *args, **options):
    return report(save(tmp_path, "nameless", data), *args, **options)


@pytest.fixture(scope="module", params=CONTAINERS)
def container(request):
    return request.param, CONTAINERS[request.param](FILES)


def test_whole(tmp_path, container):
    result = inspect(tmp_path, container[1], status=0).json
    assert result["artifact"]["format"] == container[0]
    assert result["artifact"]["sha512"] == hashlib.sha512(container[1]).hexdigest()
    assert {path: digest for path, digest in reported_digests(result).items()
            if path.startswith("sdk/")} == digests(FILES)


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.97])
def test_truncated(tmp_path, container, kept):
    result = inspect(tmp_path, container[1][:int(len(container[1]) * kept)], status=3)
    assert not result.json["complete"]
    assert "byte" in result.findings("archive.unreadable")[0]["message"]


def test_corrupt(tmp_path, container):
    data = bytearray(container[1])
    data[148 if container[0] == "tar" else len(data) // 2] ^= 0x41
    result = inspect(tmp_path, bytes(data))
    assert result.status != 0 and not result.json["complete"]


def test_nested(tmp_path, container):
    outer = save(tmp_path, "p.tgz", npm_tarball({"inner.bin": container[1]}))
    result = report(outer, status=0).json
    assert list(reported_digests(result)) == ["inner.bin", "package.json"]
    assert [inner["format"] for inner in result["nested"]] == [container[0]]
    assert assay("show", outer, "inner.bin!/sdk/lib/noise").bytes == NOISE


@pytest.mark.parametrize("data", [b"", b"<p>404</p>", gzip.compress(b"\0x"), b"MSCF" + bytes(99)],
                         ids=["empty", "page", "gzip", "cab"])
def test_no_archive_is_not_clean(tmp_path, data):
    assert not inspect(tmp_path, data, status=3).json["complete"]


def test_tar_cut_between_entries(tmp_path):
    assert "end marker" in inspect(tmp_path, entry("a", "x"), status=3).out


def test_encrypted(tmp_path):
    zipped = packed_by(FILES, lambda tree, work: ["zip", "-rPx", work / "sample.zip", "."])
    for data in (zipped, seven_zip(FILES, "-px")):
        assert not inspect(tmp_path, data, status=3).json["complete"]


def test_links(tmp_path):
    data = (entry("./a", "x") + header("hard", kind="1", link="./a") +
            header("soft", kind="2", link="a") + header("out", kind="2", link="/etc") + END)
    result = inspect(tmp_path, data, status=0)
    assert reported_digests(result.json) == digests({"a": b"x", "hard": b"x"})
    assert {link["path"]: link["target"] for link in result.json["links"]} == {
        "out": "/etc", "soft": "a"}
    assert [finding["path"] for finding in result.findings("archive.link-outside")] == ["out"]
    assert assay("show", tmp_path / "nameless", "hard").out == "x"


def test_sparse_file(tmp_path):
    with open(tmp_path / "holes", "wb") as file:
        file.seek(1 << 20)
        file.write(b"middle")
        file.truncate(3 << 20)
    data = subprocess.check_output(["tar", "-cS", "holes"], cwd=tmp_path)
    assert reported_digests(inspect(tmp_path, data, status=0).json) == digests(
        {"holes": (tmp_path / "holes").read_bytes()})


def twice_in_the_index():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a", "x")
        archive.filelist *= 2
    return out.getvalue()


@pytest.mark.parametrize("rule,data", [
    ("path-escapes", tar({"../a": ""})),
    ("path-escapes", zip_of({"/a": ""})),
    ("path-escapes", zip_of({"..\\a": ""})),
    ("path-escapes", header("d", kind="2", link="/tmp") + entry("d/a") + END),
    ("path-escapes", header("d", kind="1", link="../secret") + END),
    ("overwritten", entry("a", "x") + entry("./a", "y") + END),
    ("hidden-entries", tar({"a": ""}) + tar({"b": ""})),
    ("readers-differ", zip_of({"good": ""}).replace(b"good", b"evil", 1)),
    ("readers-differ", twice_in_the_index()),
], ids=lambda value: value if isinstance(value, str) else "")
def test_high(tmp_path, rule, data):
    assert inspect(tmp_path, data, status=1).findings(f"archive.{rule}", "high")


@pytest.mark.parametrize("path,status", [("lib/a.tar", 1), ("test/fixtures/a.tar", 0)])
def test_an_unsafe_nested_archive_is_high_unless_it_is_test_data(tmp_path, path, status):
    result = inspect(tmp_path, npm_tarball({path: tar({"../a": ""})}), status=status)
    assert result.findings()[0]["path"] == f"{path}!/../a"


def test_names_that_are_not_utf8_stay_apart(tmp_path):
    data = entry(b"\xfe", "x") + entry(b"\xff", "y") + END
    assert list(reported_digests(inspect(tmp_path, data, status=0).json)) == ["\\xfe", "\\xff"]


def test_a_dropped_pax_record_is_damage_and_the_file_is_still_read(tmp_path):
    data = entry("pax", "99 path=../b\n", kind="x") + entry("a", "x") + END
    result = inspect(tmp_path, data, status=3)
    assert "pax" in result.findings("archive.unreadable")[0]["message"]
    assert list(reported_digests(result.json)) == ["a"]


def test_kind_comes_from_content(tmp_path):
    files = {"a.exe": "plain", "b.txt": b"\0asm\1\0\0\0", "c.png": "#!/bin/sh\n", "d.js": b"\0\1"}
    kinds = [file["kind"] for file in inspect(tmp_path, tgz(files)).json["files"]]
    assert kinds == ["text", "wasm", "script", "data"]


def test_members_larger_than_the_ring(tmp_path):
    files = {f"{i}": bytes([65 * (i % 2)]) * (mib << 20)
             for i, mib in enumerate([15, 17, 17, 9, 15])}
    for jobs in (1, 3):
        result = inspect(tmp_path, tar(files), "--jobs", jobs, status=0)
        assert reported_digests(result.json) == digests(files)


def test_directory(tmp_path):
    for path, content in FILES.items():
        save(tmp_path, path, content)
    os.symlink("/etc", tmp_path / "link")
    os.mkfifo(tmp_path / "fifo")
    result = report(tmp_path, status=0).json
    assert reported_digests(result) == digests(FILES)
    assert [link["path"] for link in result["links"] + result["skipped"]] == ["link", "fifo"]
    assert result["artifact"]["sha256"] is None


WASM = b"\0asm\1\0\0\0"


@pytest.mark.parametrize("data", [END, gzip.compress(bytes(10240))], ids=["plain", "gzip"])
def test_an_empty_tar(tmp_path, data):
    assert inspect(tmp_path, data, status=0).json["files"] == []


def test_a_tar_header_does_not_disguise_a_binary(tmp_path):
    result = inspect(tmp_path, tar({"a": header(b"\x7fELF") + END}))
    assert result.json["files"][0]["kind"] == "elf"


@pytest.mark.parametrize("links", [[("a", "a")], [("b", "a"), ("a", "b")]], ids=["self", "round"])
def test_a_hard_link_over_its_own_target_is_still_analysed(tmp_path, links):
    data = entry("a", zip_of({"m": WASM})) + b"".join(
        header(name, kind="1", link=target) for name, target in links) + END
    natives = inspect(tmp_path, data, status=0).json["natives"]
    assert [native["path"] for native in natives] == ["a!/m"]


def test_a_large_member_is_read_or_named_as_unread(tmp_path):
    filler = b"\n//" + bytes(17 << 20)
    files = {"blob": filler + b"1", "cli": b"#!/usr/bin/env node" + filler, "x.JS": filler}
    result = inspect(tmp_path, tar(files)).json
    assert result["scripts"]["files"] == 2
    assert "Only hashed, because of its size: blob." in result["not_checked"]


def test_a_large_text_is_read_by_whatever_wants_it(tmp_path):
    """The rest is only hashed as it passes, and nothing is missed by that."""
    pad = " " * (17 << 20)
    sbom = '{"bomFormat": "CycloneDX", "specVersion": "1.5",' + pad + '"components": []}'
    files = {"index.d.ts": pad + "export const a: 1;", "a.js": pad + "eval(x)", "a.json": sbom,
             "a.h": pad + "int f(void);", "a.map": pad + "1",
             "b.map.gz": gzip.compress(pad.encode())}
    result = inspect(tmp_path, npm_tarball(files), status=0).json
    assert [export["name"] for export in result["api"][0]["exports"]] == ["a"]
    assert [capability["paths"] for capability in result["scripts"]["capabilities"]] == [["a.js"]]
    assert [item["path"] for item in result["lists"] + result["headers"]] == ["a.json", "a.h"]
    assert reported_digests(result)["a.map"] == hashlib.sha256(files["a.map"].encode()).hexdigest()
    assert "Only hashed" not in str(result["not_checked"])


@pytest.mark.parametrize("zip64", [[], ["-fz"]], ids=["zip", "zip64"])
@pytest.mark.parametrize("launcher", [b"JM\1\0", b"#!/bin/sh\n", b"#!/bin/sh\n" * 999],
                         ids=["jmod", "short script", "long script"])
def test_a_zip_behind_a_launcher(tmp_path, launcher, zip64):
    zipped = packed_by({"m": WASM, "pad": NOISE}, lambda tree, work: [
        "zip", "-r", *zip64, work / "sample.zip", "."])
    natives = inspect(tmp_path, launcher + zipped, status=0).json["natives"]
    assert [native["path"] for native in natives] == ["m"]
    natives = inspect(tmp_path, tar({"outer": launcher + zipped}), status=0).json["natives"]
    assert [native["path"] for native in natives] == ["outer!/m"]


def test_of_two_joined_zips_the_last_is_listed(tmp_path):
    result = inspect(tmp_path, zip_of({"good": "x"}) + zip_of({"evil": "x"}), status=1)
    assert list(reported_digests(result.json)) == ["evil"]
    assert result.findings("archive.readers-differ")


@pytest.mark.parametrize("attributes,listed", [(0o40755 << 16, 2), (0o100644 << 16, 1)],
                         ids=["marked as a folder", "not in the index"])
def test_a_zip_entry_that_only_other_readers_unpack(tmp_path, attributes, listed):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a", "x")
        archive.writestr("hidden.pth", "import os")
        archive.filelist[1].external_attr = attributes
        del archive.filelist[listed:]
    assert inspect(tmp_path, out.getvalue(), status=1).findings("archive.readers-differ")
