"""Binaries of every format, plain and signed. A signed one is followed by its root."""
from support import binaries, codesigning as signing, native_parts as parts

TEXT = ["https://a.example.test/x http://u@192.0.2.1:8/ https://b.example.comruns on",
        "registry/src/example.test-1/sha-1-0.10.1/a.rs", f"/rustc/{'ab' * 20}/library/a.rs",
        "\0wss://wide.example.test/".encode("utf-16-le")]
GO = ["path\ta", "mod\ta\tv1\th", "dep\tb\tv2", "=>\tc\tv3", "build\tk=v"]
CRATES = parts.auditable({"name": "ring", "version": "0.17.14"})


def elf_files():
    imports = ["fork@GLIBC_2.34", "read", "__stack_chk_fail", "__read_chk"]
    flags = ["-rpath", "$ORIGIN::a:", "--build-id", "-soname", "a", "-znow", "-zmax-page-size=16"]
    for arch in "x86_64", "i686", "aarch64", "powerpc64", "mips64el":
        yield binaries.elf(imports, ["napi_register_module_v1"], arch=arch, library=True,
                           ldflags=flags)
    notes = parts.note("GNU", 1, bytes(16)) + parts.note("Android", 1, bytes(4))
    yield binaries.elf({"libc.so": ["a"]}, strings=TEXT, cflags=["-fcf-protection"],
                       source=notes + parts.section(".dep-v0", CRATES))
    yield parts.without_section_headers(binaries.elf({"libc.so": ["a"]}, ["b"]))
    yield binaries.elf(strings=[parts.go_build_info("go1.22", GO), binaries.wasm(), binaries.pe()])
    yield parts.old_go_program("go1.16", GO)


def pe_files():
    imports = {"a.dll": ["CreateProcessW"], "ws2_32.dll": ["n@2"], "b.dll": ["late"]}
    for arch in "x86_64", "i686":
        yield binaries.pe(imports, ["offer"], TEXT, arch=arch, delayed=["b.dll"],
                          resources=parts.VERSION_RESOURCE, ldflags=["/debug", "/cetcompat"])
    yield binaries.pe(source=parts.LOAD_CONFIG, ldflags=["/guard:cf"], library=True)
    yield parts.as_dotnet(binaries.pe(arch="i686", strings=[parts.CLR_HEADER]))


def other_files():
    intel = binaries.macho(["popen"], ["a", "ab"], arch="x86_64", library=True, minimum="10.9",
                           source=parts.section("__DATA,.dep-v0", CRATES), ldflags=["-rpath", "a"])
    yield intel
    yield binaries.universal(intel, binaries.macho())
    for form in 1, 3:
        yield parts.with_link_tables(intel, parts.chained_fixups(["_a"], form),
                                     parts.export_trie(b"\0\1_b\0\6\2\0\0\0"))
    yield binaries.wasm({"wasi": ["a"]}, ["b"], TEXT)
    yield parts.WASM_IMPORT_KINDS
    for target, flavor in [("x86_64-linux-gnu", "gnu"), ("arm64-apple-macos11", "darwin"),
                           ("x86_64-pc-windows-msvc", "gnu"), ("wasm32", "gnu")]:
        yield binaries.static_library(["a"], ["a_rather_long_name"], target=target, flavor=flavor)
    yield binaries.import_library("a.dll", ["b"])


def signed_files():
    root = signing.Identity("Root", authority=True)
    signer = signing.Identity("Signer", root, [signing.CODE], critical="1.2.840.113635.100.6.1.13")
    stamper = signing.Identity("Clock", root, [signing.TIMESTAMPS], with_rsa=True)
    pe, macho = binaries.pe(), binaries.macho()
    weak = signing.sign_pe(pe, signer, "sha1")
    for signed in (signing.sign_pe(pe, signer, stamper=stamper),
                   signing.sign_pe(weak, signer, nest=True),
                   signing.countersign_pe(signing.sign_pe(pe, signer), stamper, 0),
                   signing.sign_macho(macho, signer, {"a": True}, cms_options=["-keyid"],
                                      room=2048),
                   signing.sign_macho(macho, signer, algorithms=("sha1", "sha256"), room=2048)):
        yield signed + root.pem


def seeds():
    for family in elf_files, pe_files, other_files, signed_files:
        yield from family()
