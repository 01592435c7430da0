"""Real binaries, against independent tools and against reviews that were made with them."""
import json
import os
import random
import tarfile
from pathlib import Path

import pytest

from support import native_oracles as oracles
from support.archives import save
from support.cli import report
from support.downloads import corpus, npm_pack
from support.native_parts import flipped

MXC = "@microsoft/mxc-sdk@1.0.1"


def member(spec, path):
    with tarfile.open(npm_pack(spec)) as archive:
        return archive.extractfile(f"package/{path}").read()


def natives_of(spec):
    return {native["path"]: native for native in report(npm_pack(spec), status=0).json["natives"]}


@pytest.mark.parametrize("spec", corpus())
def test_corpus_agrees_with_llvm_and_osslsigncode(tmp_path, spec):
    natives = report(npm_pack(spec), status=0).json["natives"]
    magics = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\0asm", b"!<arch>")
    with tarfile.open(npm_pack(spec)) as archive:
        for entry in archive:
            content = archive.extractfile(entry).read() if entry.isfile() else b""
            path = entry.name.partition("/")[2]
            items = [native for native in natives if native["path"] == path]
            assert items or not content.startswith(magics), path
            for native in items:
                saved = save(tmp_path, "binary", content)
                assert not oracles.disagreements(saved, native), path
                if native["format"] == "pe":
                    verdict, digests = oracles.authenticode(saved)
                    assert native["signature"]["digest"] == verdict, path
                    assert native["signature"].get("computed") in (digests or [None]), path


def system_binaries():
    for folder in "/usr/bin", "/usr/sbin", "/usr/lib":
        for path in Path(folder).rglob("*"):
            if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
                with open(path, "rb") as file:
                    if file.read(8).startswith((b"\x7fELF", b"!<arch>\n")):
                        yield path


def test_this_system_agrees_with_llvm():
    """A fixed sample, or with ASSAY_ALL_BINARIES set, every one."""
    paths = sorted(system_binaries())
    if not os.environ.get("ASSAY_ALL_BINARIES"):
        paths = random.Random(1).sample(paths, 100)
    wrong = {}
    for path, line in zip(paths, report("inspect", *paths, timeout=900).out.splitlines(),
                          strict=True):
        (native,) = json.loads(line)["natives"]
        wrong[path] = native.get("error") or oracles.disagreements(path, native)
    lines = [f"{path}: {cause}" for path, cause in wrong.items() if cause]
    print(*lines, f"{len(lines)} of {len(paths)} binaries disagree", sep="\n")
    assert not lines


def test_mxc_review():
    result = report(npm_pack(MXC), status=0).json
    natives = {native["path"]: native for native in result["natives"]}
    pe, elf, macho = ([each for each in natives.values() if each["format"] == name]
                      for name in ("pe", "elf", "macho"))
    assert (len(pe), len(elf), len(macho)) == (22, 5, 3)
    for native in pe + macho:
        signature = native["signature"]
        assert (signature["digest"], signature["signature"], signature["trust"]) == (
            "match", "valid", "untrusted")
        assert signature["organization"] == "Microsoft Corporation"
    for native in pe:
        assert {native["hardening"][key] for key in ("aslr", "nx", "cfg")} == {"yes"}
        assert native["hardening"].get("cet") == ("yes" if native["arch"] == "x86_64" else None)
    for native in macho:
        assert (native["signature"]["team"], native["hardening"]["hardened_runtime"],
                native["entitlements"], native["os_min"]) == ("UBF8T346G9", "yes", [], "11.0")
    for native in elf:
        assert native["glibc_min"] == "2.34"
        assert {native["hardening"][key] for key in ("relro", "nx", "canary")} == {"yes"}

    assert [(path, each["offset"], each["format"], each["size"])
            for path, native in natives.items() for each in native["embedded"]] == [
        ("bin/x64/lxc-exec", 0x13ea67, "elf", 872936),
        ("bin/x64/wxc-exec.exe", 0x8c46a0, "elf", 872936),
        ("bin/x64/wxc-exec.exe", 0x9b8890, "pe", 4608)]
    crates = {(each["name"], each["version"]) for native in natives.values()
              for each in native["components"]}
    assert len(crates) == 74 and ("rustls", "0.23.45") in crates
    assert [(gap["system"], gap["arch"]) for gap in result["platforms"]["gaps"]] == [
        ("linux-musl", "aarch64"), ("linux-musl", "x86_64"), ("macos", "x86_64")]


def test_srt_review():
    natives = natives_of("@anthropic-ai/sandbox-runtime@0.0.78")
    assert len(natives) == 4 and not any(native["embedded"] for native in natives.values())
    for arch in "x64", "arm64":
        windows = natives[f"vendor/srt-win/{arch}/srt-win.exe"]
        assert (windows["signature"]["digest"], windows["hardening"]["cfg"]) == ("none", "no")
        linux = natives[f"vendor/seccomp/{arch}/apply-seccomp"]
        assert linux["static"] and linux["hardening"]["canary"] == "unknown"
    assert {"CreateRestrictedToken", "FwpmFilterAdd0", "NetUserAdd"} <= set(
        natives["vendor/srt-win/x64/srt-win.exe"]["imports"])


@pytest.mark.parametrize("path", ["bin/arm64/winhttp-proxy-shim.exe", "bin/arm64/unix-test-proxy"])
def test_one_changed_byte(tmp_path, path):
    binary = member(MXC, path)
    for at in random.Random(1).sample(range(len(binary) - 60000), 20):
        result = report(save(tmp_path, "changed", flipped(binary, at)), status=1)
        assert result.json["natives"][0]["signature"]["digest"] == "mismatch", at


def test_apple_chain_and_timestamp_lead_to_apples_root(tmp_path):
    """The signature encloses the root, which stands in here for a copy got from Apple."""
    binary = member(MXC, "bin/arm64/unix-test-proxy")
    start = binary.rindex(b"\x30\x82\x04\xbb\x30\x82\x03\xa3")
    root = save(tmp_path, "root.cer", binary[start:start + 0x4bf])
    result = report(save(tmp_path, "signed", binary), "--trust", root)
    signature = result.json["natives"][0]["signature"]
    assert (signature["trust"], signature["timestamp_trusted"]) == ("trusted", True)
