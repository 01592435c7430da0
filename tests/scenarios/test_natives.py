"""What assay says about binaries of each format, alone and across a package."""
import hashlib
import io
import struct
import tarfile

import pytest

from support import binaries, native_parts as parts
from support.archives import npm_tarball, save, zip_of
from support.cli import assay, report


@pytest.fixture
def inspect(tmp_path):
    return lambda data, *options, status=0: report(
        "inspect", save(tmp_path, "target", data), *options, status=status)


@pytest.fixture
def describe(inspect):
    def only_native(data):
        (native,) = inspect(data).json["natives"]
        return native
    return only_native


def facts(native, *keys):
    return tuple(native.get(key) for key in keys)


def capabilities(native):
    return {each["name"]: each["evidence"] for each in native["capabilities"]}


def components(native):
    return [facts(each, "name", "version", "source") for each in native["components"]]


@pytest.mark.parametrize("target, arch, bits, endian", [
    ("x86_64", "x86_64", 64, "little"), ("i686", "x86", 32, "little"),
    ("aarch64", "aarch64", 64, "little"), ("armv7", "arm", 32, "little"),
    ("powerpc64", "ppc64", 64, "big"), ("powerpc", "ppc", 32, "big"),
    ("mips64el", "mips64", 64, "little"), ("mips", "mips", 32, "big"),
])
def test_elf_of_each_width_and_byte_order(describe, target, arch, bits, endian):
    native = describe(binaries.elf(["socket@GLIBC_2.4", "fork@GLIBC_2.34"], ["offer"], arch=target,
                                   library=True, ldflags=["-soname", "libsample.so.1"]))
    assert facts(native, "format", "os", "arch", "bits", "endian", "kind", "name") == (
        "elf", "linux", arch, bits, endian, "library", "libsample.so.1")
    assert facts(native, "libraries", "imports", "exports", "libc", "glibc_min") == (
        ["libc.so.6"], ["fork", "socket"], ["offer"], "glibc", "2.34")
    assert capabilities(native) == {"process": ["fork"], "network": ["socket"]}


@pytest.mark.parametrize("style", ["gnu", "sysv"])
@pytest.mark.parametrize("exports", [[], ["one", "two"]])
def test_elf_without_section_headers(describe, style, exports):
    binary = binaries.elf(["ptrace"], exports,
                          ldflags=[f"--hash-style={style}", "--build-id=0xc0ffee"])
    native = describe(parts.without_section_headers(binary))
    assert facts(native, "kind", "imports", "exports", "build_id") == (
        "program", ["ptrace"], exports, "c0ffee")


@pytest.mark.parametrize("options, os, libc", [
    ({"interpreter": "/lib/ld-musl-x86_64.so.1", "imports": {"libc.so": ["a"]}}, "linux", "musl"),
    ({"library": True, "imports": {"libc.so": ["a"]}}, "linux", "musl"),
    ({"library": True, "imports": {"libgcc_s.so.1": ["a@GLIBC_2.0"], "libc.so": ["b"]}},
     "linux", "musl"),
    ({"library": True, "imports": {"libc.so": ["a@LIBC"]}}, "android", "bionic"),
    ({"library": True, "source": parts.note("OpenBSD", 1, bytes(4))}, "openbsd", None),
    ({"interpreter": None}, "linux", None),
])
def test_elf_system_and_libc(describe, options, os, libc):
    assert facts(describe(binaries.elf(**options)), "os", "libc") == (os, libc)


def test_elf_hardening(describe, inspect):
    hard = binaries.elf(["__stack_chk_fail", "__memcpy_chk"], cflags=["-fcf-protection"],
                        ldflags=["-znow"])
    assert describe(hard)["hardening"] == dict.fromkeys(
        ["pie", "relro", "nx", "cet", "canary", "fortify"], "yes")
    soft = inspect(binaries.elf(["read"], ldflags=["--no-pie", "-znorelro", "-zexecstack"]))
    assert set(soft.json["natives"][0]["hardening"].values()) == {"no"}
    assert len(soft.findings("native.hardening", "low")) == 3
    arm = describe(binaries.elf(arch="aarch64", cflags=["-mbranch-protection=bti"]))["hardening"]
    assert facts(arm, "bti", "pac", "relro") == ("yes", "no", "partial")


def test_defences_of_c_are_not_demanded_elsewhere(describe):
    static = describe(binaries.elf(interpreter=None))
    assert static["static"] and facts(static["hardening"], "canary", "fortify") == ("unknown",) * 2
    rust = describe(binaries.elf(["read"], strings=[f"/rustc/{'ab' * 20}/library/core/src/lib.rs"]))
    assert facts(rust["hardening"], "canary", "fortify") == ("n/a", "n/a")
    assert "rustc (ababababa)" in rust["toolchain"]


@pytest.mark.parametrize("target, arch", [("x86_64", "x86_64"), ("i686", "x86"),
                                          ("aarch64", "aarch64")])
def test_pe(describe, target, arch):
    imports = {"KERNEL32.dll": ["CreateProcessW"], "WS2_32.dll": ["numbered@23"],
               "netapi32.dll": ["NetUserAdd"]}
    native = describe(binaries.pe(imports, ["napi_register_module_v1"], arch=target, library=True,
                                  delayed=["netapi32.dll"], resources=parts.VERSION_RESOURCE,
                                  ldflags=["/debug", "/pdbaltpath:sample.pdb"]))
    assert facts(native, "format", "os", "arch", "kind", "node_addon", "debug_file") == (
        "pe", "windows", arch, "library", True, "sample.pdb")
    assert facts(native, "libraries", "delay_libraries", "imports", "ordinal_imports") == (
        list(imports), ["netapi32.dll"], ["CreateProcessW", "NetUserAdd"], ["WS2_32.dll#23"])
    assert capabilities(native) == {"process": ["CreateProcessW"], "network": ["WS2_32.dll#23"],
                                    "privilege": ["NetUserAdd"]}
    assert native["version_info"] == {"CompanyName": "Sample Works", "FileVersion": "1.2.3.4"}


def test_pe_hardening(describe):
    hard = binaries.pe(source=parts.LOAD_CONFIG, ldflags=["/guard:cf", "/cetcompat"])
    assert describe(hard)["hardening"] == dict.fromkeys(
        ["aslr", "high_entropy", "nx", "cfg", "canary", "cet"], "yes")
    soft = describe(binaries.pe(ldflags=["/dynamicbase:no", "/nxcompat:no"]))["hardening"]
    assert facts(soft, "aslr", "nx", "cfg", "cet", "canary") == ("no", "no", "no", "no", "unknown")


def test_portable_dotnet_fits_any_folder(inspect):
    assembly = parts.as_dotnet(binaries.pe(arch="i686", strings=[parts.CLR_HEADER], library=True))
    result = inspect(npm_tarball({"linux-arm64/Sample.dll": assembly}))
    assert facts(result.json["natives"][0], "dotnet", "arch") == (True, "any")
    assert not result.findings("native.wrong-platform") and not result.findings("native.hardening")


def test_universal_macho_has_an_item_for_each_slice(inspect):
    arm = binaries.macho(["posix_spawn"], ["offer", "offered"], library=True, minimum="12.3",
                         ldflags=["-rpath", "@loader_path"])
    intel = binaries.macho(["dlopen"], arch="x86_64", library=True)
    natives = {each["arch"]: each
               for each in inspect(binaries.universal(arm, intel)).json["natives"]}
    assert facts(natives["aarch64"], "os", "os_min", "libraries", "search_paths", "exports") == (
        "macos", "12.3", ["/usr/lib/libSystem.B.dylib"], ["@loader_path"], ["_offer", "_offered"])
    assert natives["aarch64"]["slice"]["size"] == len(arm)
    assert capabilities(natives["aarch64"]) == {"process": ["_posix_spawn"]}
    assert capabilities(natives["x86_64"]) == {"load-code": ["_dlopen"]}


def test_macho_imports_need_no_symbol_table(describe):
    binary = binaries.macho(["system"], arch="x86_64")
    table = next(at for kind, at in parts.load_commands(binary) if kind == 2)
    assert "_system" in describe(parts.patched(binary, table + 12, "<I", 0))["imports"]
    for form in 1, 2, 3:
        fixups = parts.chained_fixups(["_ptrace", "_own", "_bind"], form)
        trie = parts.export_trie(b"\0\1_own\0\x08\2\0\0\0")
        native = describe(parts.with_link_tables(binary, fixups, trie))
        assert facts(native, "imports", "exports") == (["_bind", "_ptrace"], ["_own"])


def test_wasm(describe):
    native = describe(binaries.wasm({"wasi_snapshot_preview1": ["sock_accept"]}, ["offer"]))
    assert facts(native, "format", "os", "arch", "libraries", "imports") == (
        "wasm", "wasi", "wasm32", ["wasi_snapshot_preview1"], ["sock_accept"])
    assert "offer" in native["exports"]
    assert facts(describe(parts.WASM_IMPORT_KINDS), "arch", "imports", "toolchain") == (
        "wasm64", ["e", "g", "t", "y"], ["Rust 1"])


@pytest.mark.parametrize("target, flavor, os, prefix", [
    ("x86_64-linux-gnu", "gnu", "linux", ""), ("arm64-apple-macos11", "darwin", "macos", "_"),
    ("x86_64-pc-windows-msvc", "gnu", "windows", ""),
])
def test_static_library_is_one_item(describe, target, flavor, os, prefix):
    native = describe(binaries.static_library(["connect"], ["a_rather_long_name", "b"],
                                              target=target, flavor=flavor))
    assert facts(native, "format", "kind", "os", "objects", "imports", "embedded") == (
        "ar", "static-library", os, 3, [prefix + "connect"], [])
    assert native["exports"] == [prefix + name for name in ["a_rather_long_name", "b", "entry"]]


def test_import_library(describe):
    native = describe(binaries.import_library("sample.dll", ["offer"]))
    assert facts(native, "kind", "libraries") == ("import-library", ["sample.dll"])
    assert "offer" in native["exports"]


def test_library_of_bytecode_is_read_by_its_index(describe):
    bytecode = binaries.compiled("x86_64-linux-gnu", "void offer(void) {}", ("-flto",))
    for flavor in "gnu", "bsd":
        library = binaries.combined([bytecode], "llvm-ar", f"--format={flavor}", "rcsD")
        assert describe(library)["exports"] == ["offer"]


GO_LINES = ["path\texample.test/tool", "mod\texample.test/tool\tv1.0.0\th1:a",
            "dep\texample.test/old\tv0.1.0", "=>\texample.test/fork\tv0.2.0\th1:b",
            "build\tCGO_ENABLED=0"]


def test_go_build_info(describe):
    current = binaries.elf(interpreter=None, strings=[parts.go_build_info("go1.22.1", GO_LINES)])
    old = parts.old_go_program("go1.16", GO_LINES)
    for binary, version in (current, "go1.22.1"), (old, "go1.16"):
        native = describe(binary)
        assert version in native["toolchain"] and native["hardening"]["canary"] == "n/a"
        assert components(native) == [("example.test/fork", "v0.2.0", "buildinfo"),
                                      ("example.test/tool", "v1.0.0", "buildinfo")]
        assert native["build_settings"] == {"path": "example.test/tool", "CGO_ENABLED": "0"}


@pytest.mark.parametrize("build, name", [(binaries.elf, ".gopclntab"), (binaries.pe, ".symtab"),
                                         (binaries.macho, "__DATA,__gopclntab")])
def test_go_is_known_with_or_without_build_info(describe, build, name):
    source = parts.section(name, b"table")
    native = describe(build(source=source))
    assert (native["language"], native["hardening"]["canary"]) == ("go", "n/a")
    info = parts.go_build_info("go1.22.1", GO_LINES)
    assert "go1.22.1" in describe(build(source=source, strings=[info]))["toolchain"]


def test_android_api_level(describe):
    native = describe(binaries.elf(source=parts.note("Android", 1, struct.pack("<I", 24))))
    assert facts(native, "os", "os_min") == ("android", "24")


def test_aix_binary_is_not_passed_over(inspect):
    program = struct.pack(">H14xH", 0x1f7, 120).ljust(200, b"\0")
    result = inspect(npm_tarball({"tool": program, "data": b"\1\xf7" + bytes(200)}))
    (finding,) = result.findings("native.unread-format")
    assert finding["path"] == "tool" and "paths" not in finding


@pytest.mark.parametrize("build, name", [(binaries.elf, ".dep-v0"), (binaries.pe, ".dep-v0"),
                                         (binaries.macho, "__DATA,.dep-v0")])
def test_crates(describe, build, name):
    listed = parts.auditable({"name": "ring", "version": "0.17.14"},
                             {"name": "cc", "version": "1.0.0", "kind": "build"})
    paths = ["/c/registry/src/example.test-1f/ring-0.17.14/src/a.rs"
             "C:\\c\\registry\\src\\other-2e\\sha-1-0.10.1-rc.2+x\\src\\lib.rs",
             "/cargo/registry/25cdd57fae9f0462/trimmed-1.2.3/a.rs", "registry/v2/other-1.0.0/a",
             "registry/src/example.test-1f/no-version/a.rs", "/opt/registry/loose-1.0.0/a.rs",
             "/usr/share/cargo/registry/debian-0.7.19/src/a.rs"]
    assert components(describe(build(strings=paths, source=parts.section(name, listed)))) == [
        ("debian", "0.7.19", "path"), ("ring", "0.17.14", "cargo-auditable"),
        ("sha-1", "0.10.1-rc.2+x", "path"), ("trimmed", "1.2.3", "path")]


def test_urls_and_hosts(describe):
    native = describe(binaries.pe(strings=[
        "see https://A.example.test/x?y=1. Then", "http://user@192.0.2.1:81/http://b.example.test",
        "https://run-on.example.comcannot open", "https://%s/path", "file:///etc/hosts",
        b"\0" + "wss://wide.example.test/feed".encode("utf-16-le") + b"\0"]))
    assert native["hosts"] == ["192.0.2.1", "a.example.test", "b.example.test",
                               "run-on.example.com", "wide.example.test"]
    assert native["urls"] == [
        "http://b.example.test", "http://user@192.0.2.1:81/", "https://A.example.test/x?y=1",
        "https://run-on.example.com", "wss://wide.example.test/feed"]


@pytest.mark.parametrize("build", [binaries.elf, binaries.pe, binaries.macho, binaries.wasm])
def test_embedded_executable_keeps_its_own_evidence(inspect, build):
    guest = build(["connect"], strings=["https://guest.example.test/", "bwrap --unshare-pid"])
    host = binaries.elf(strings=[b"odd" + guest + b"\xffhttps://host.example.test/"])
    result = inspect(host)
    (native,) = result.json["natives"]
    (embedded,) = native["embedded"]
    assert facts(embedded, "offset", "size", "sha256") == (
        host.index(guest), len(guest), hashlib.sha256(guest).hexdigest())
    assert (native["hosts"], embedded["hosts"]) == (["host.example.test"], ["guest.example.test"])
    assert not native["capabilities"] and "network" in capabilities(embedded)
    assert result.json["mechanisms"] == []
    assert result.findings("native.embedded")[0]["offset"] == embedded["offset"]


def test_stray_magic_is_no_executable(describe):
    stray = [b"\x7fELF\2\1\1" + bytes(80), b"MZ" + bytes(58) + b"\x40\0\0\0PE\0\0" + bytes(300),
             b"\xcf\xfa\xed\xfe" + bytes(40), b"\0asm\1\0\0\0", binaries.elf()[:200]]
    assert describe(binaries.elf(strings=stray))["embedded"] == []


def test_limits_on_embedded_executables_and_symbols(inspect):
    inner = binaries.elf(exports=["a", "b", "c"])
    for binary, limit in [(inner * 3, "embedded=1"), (inner, "symbols=2"),
                          (binaries.elf(strings=[binaries.elf(strings=[inner])]), "nesting=1")]:
        (finding,) = inspect(binary, "--limit", limit, status=3).findings("native.malformed")
        assert f"--limit {limit.split('=')[0]}=" in finding["message"]


def many_names_of_one_string():
    binary = binaries.elf(exports=[f"f{n}" for n in range(400)] + ["x" * 20000], library=True)
    sections = [struct.unpack_from("<IIQQQQI", binary,
                                   struct.unpack_from("<Q", binary, 40)[0] + 64 * n)
                for n in range(binary[60])]
    *_, start, size, link = next(section for section in sections if section[1] == 11)
    long_name = binary.index(b"x" * 20000) - sections[link][4]
    for at in range(start + 24, start + size, 24):
        binary = parts.patched(binary, at, "<I", long_name)
    return binary


@pytest.mark.parametrize("damage, words", [
    (lambda: binaries.elf()[:40], "cut short"),
    (lambda: binaries.elf(["a"])[:900], "past the end"),
    (lambda: binaries.pe(["a"])[:1100], "past the end"),
    (lambda: binaries.wasm(["a"])[:-3], "damaged"),
    (lambda: binaries.static_library(["a"])[:-9], "past the end"),
    (lambda: binaries.universal(binaries.macho(arch="x86_64"))[:-1], "past the end"),
    (lambda: parts.with_link_tables(binaries.macho(arch="x86_64"),
                                    parts.export_trie(b"\0\1a\0\0")), "cycle"),
    (lambda: binaries.elf(source=parts.section(".dep-v0", b"not zlib")), "cargo-auditable"),
    (many_names_of_one_string, "overlap or repeat"),
])
def test_malformed_binary_leaves_the_rest_reported(inspect, damage, words):
    result = inspect(npm_tarball({"bad": (damage(), 0o755),
                                  "good.so": binaries.elf(["fork"], library=True)}),
                     status=3)
    (finding,) = result.findings("native.malformed")
    assert finding["path"] == "bad" and words in finding["message"]
    assert result.json["complete"] is False and result.json["natives"][-1]["imports"] == ["fork"]


def test_false_headers_cannot_multiply_the_work(inspect):
    header = parts.patched(binaries.elf()[:64], 0x20, "<QQIHHHHH", 0, 64, 0, 64, 56, 0, 64, 9000)
    (finding,) = inspect(binaries.elf() + header * 20000, status=3).findings("native.malformed")
    assert "overlap or repeat" in finding["message"]


def test_platform_table_and_gaps(tmp_path):
    path = save(tmp_path, "sdk.tgz", npm_tarball({
        "a.so": binaries.elf(["read@GLIBC_2.28"], library=True),
        "b.dylib": binaries.macho(library=True), "c.dll": binaries.pe(library=True),
        "d.dll": binaries.pe(library=True, arch="aarch64")}))
    table = report(path).json["platforms"]
    assert table["processors"] == ["aarch64", "x86_64"]
    assert [facts(gap, "system", "arch") for gap in table["gaps"]] == [
        ("linux", "aarch64"), ("linux-musl", "aarch64"), ("linux-musl", "x86_64"),
        ("macos", "x86_64")]
    lines = [line.split() for line in assay(path).out.splitlines()]
    assert ["linux", "missing", "1", "glibc", "2.28"] in lines and ["windows", "1", "1"] in lines
    assert "Binary b.dylib" in assay(path, "--verbose").out


@pytest.mark.parametrize("path, manifest, contradicted", [
    ("linux-x64/a.so", {"os": ["linux"], "cpu": "x64", "libc": ["glibc"]}, None),
    ("x86_64-unknown-linux-gnu/a.so", {"os": ["!win32"]}, None),
    ("arm64/tools/x64/aarch64-gcc.so", {}, None),
    ("darwinian/charm/a.so", {}, None),
    ("Linux_ARM64/lib/a.so", {}, "Linux_ARM64"),
    ("x86/a.so", {}, "x86"),
    ("win32-x64/a.so", {}, "win32-x64"),
    ("a.linux-x64-musl.node", {}, "musl"),
    ("a.so", {"os": ["darwin"]}, '"os"'),
    ("a.so", {"cpu": ["!x64"]}, '"cpu"'),
    ("a.so", {"libc": ["musl"]}, '"libc"'),
])
def test_wrong_platform(inspect, path, manifest, contradicted):
    result = inspect(npm_tarball({path: binaries.elf(["read"], library=True)}, **manifest))
    found = [contradicted in each["message"] for each in result.findings("native.wrong-platform")]
    assert found == ([True] if contradicted else [])


def test_one_fitting_slice_is_enough(inspect):
    both = binaries.universal(binaries.macho(), binaries.macho(arch="x86_64"))
    result = inspect(npm_tarball({"darwin-x64/a": (both, 0o755), "ia32/a": (both, 0o755)}))
    assert [each["path"] for each in result.findings("native.wrong-platform")] == ["ia32/a"]


def test_program_without_run_bit(inspect):
    program = binaries.elf()
    files = {"helper": program, "other": program, "runs": (program, 0o755), "command": program,
             "a.so": binaries.elf(library=True), "a.exe": binaries.pe()}
    result = inspect(npm_tarball(files, bin={"sample": "./command"}))
    (finding,) = result.findings("native.not-executable")
    assert finding["paths"] == ["helper", "other"]


@pytest.mark.parametrize("path, rule", [
    ("$ORIGIN/../lib:/usr/lib", None), ("lib", "unsafe-search-path"),
    ("$ORIGIN:", "unsafe-search-path"), ("/tmp/build", "unsafe-search-path"),
    ("$ORIGINAL", "unsafe-search-path"), ("/home/builder/lib", "build-path"),
])
def test_search_paths(inspect, path, rule):
    result = inspect(binaries.elf(ldflags=["-rpath", path]))
    assert [each["rule"] for each in result.findings()] == ([f"native.{rule}"] if rule else [])


def test_nested_members_and_hard_links_count(inspect):
    content = zip_of({"a.so": binaries.elf(library=True)})
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in ("inner.jar", content), ("tool.exe", binaries.pe()):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        link = tarfile.TarInfo("twin.exe")
        link.type, link.linkname = tarfile.LNKTYPE, "tool.exe"
        archive.addfile(link)
    assert [each["path"] for each in inspect(out.getvalue()).json["natives"]] == [
        "inner.jar!/a.so", "tool.exe", "twin.exe"]
