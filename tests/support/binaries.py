"""Builds small binaries from C with clang and lld. No system's headers or libraries are needed.

Each builder returns bytes. The binary calls every function in `imports`, defines every one in
`exports`, and holds each of `strings` (text or bytes). `imports` is a list of names from the
system's usual library, or maps a library to such a list.
"""
import functools
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

LLVM = Path(shutil.which("clang")).resolve().parent


@contextmanager
def workshop():
    """A scratch folder, and a function that runs one of LLVM's tools in it."""
    with tempfile.TemporaryDirectory() as name:
        def run(tool, *args):
            done = subprocess.run([LLVM / tool, *map(str, args)], cwd=name, capture_output=True)
            assert done.returncode == 0, done.stderr.decode() + done.stdout.decode()
        yield Path(name), run


def c_source(imports=(), exports=(), strings=(), source=""):
    lines = [f"void {name}(void);" for name in imports]
    for index, text in enumerate(strings):
        data = b"\0" + (text.encode() if isinstance(text, str) else text) + b"\0"
        values = ",".join(map(str, data))
        lines.append(f"static const unsigned char text{index}[] = {{{values}}};")
    lines += [f"void {name}(void) {{}}" for name in exports]
    body = [f"{name}();" for name in imports]
    body += [f"{{ const void *volatile kept = text{index}; }}" for index in range(len(strings))]
    lines.append(f'__attribute__((visibility("hidden"))) void entry(void) {{ {"".join(body)} }}')
    return "\n".join([*lines, source, ""])


@functools.lru_cache(maxsize=None)
def compiled(target, source, flags=()):
    """An object file."""
    with workshop() as (folder, run):
        (folder / "unit.c").write_text(source)
        run("clang", f"--target={target}", "-c", "-w", "-ffreestanding", "-fno-stack-protector",
            *flags, "unit.c", "-o", "unit.o")
        return (folder / "unit.o").read_bytes()


def by_library(imports, usual):
    if isinstance(imports, dict):
        return imports
    return {usual: imports} if imports else {}


def names_in(libraries):
    return [name.split("@")[0] for names in libraries.values() for name in names]


def version_script(names):
    versions = {}
    for name, _, version in (name.partition("@") for name in names):
        if version:
            versions.setdefault(version, []).append(name)
    return "".join(f"{version} {{ {'; '.join(names)}; }};\n" for version, names in versions.items())


def elf(imports=(), exports=(), strings=(), *, arch="x86_64", library=False, source="",
        cflags=(), ldflags=(), interpreter="/lib64/ld-linux-x86-64.so.2"):
    """An import may be "name@GLIBC_2.34". With no `interpreter`, a program is static."""
    target, libraries = f"{arch}-linux-gnu", by_library(imports, "libc.so.6")
    with workshop() as (folder, run):
        for name, symbols in libraries.items():
            stub = c_source(exports=names_in({name: symbols}))
            (folder / "stub.o").write_bytes(compiled(target, stub, ("-fPIC",)))
            (folder / "versions").write_text(version_script(symbols) or "{ global: *; };")
            run("ld.lld", "-shared", "stub.o", "--version-script=versions", "-soname", name,
                "-o", name)
        text = c_source(names_in(libraries), exports, strings, source)
        (folder / "main.o").write_bytes(compiled(target, text, ("-fPIC", *cflags)))
        if library:
            kind = ["-shared"]
        elif interpreter:
            kind = ["-pie", "-e", "entry", "--export-dynamic", "--dynamic-linker", interpreter]
        else:
            kind = ["-static", "-e", "entry"]
        run("ld.lld", *kind, "main.o", *libraries, *ldflags, "-o", "out")
        return (folder / "out").read_bytes()


def import_library(name, symbols, arch="x86_64"):
    lines = [s.replace("@", " @") + " NONAME" if "@" in s else s for s in symbols]
    with workshop() as (folder, run):
        (folder / "stub.def").write_text("\n".join([f"LIBRARY {name}", "EXPORTS", *lines]))
        run("llvm-dlltool", "-d", "stub.def", "-l", "out.lib", "-m",
            {"x86_64": "i386:x86-64", "i686": "i386", "aarch64": "arm64"}[arch])
        return (folder / "out.lib").read_bytes()


def pe(imports=(), exports=(), strings=(), *, arch="x86_64", library=False, source="", cflags=(),
       ldflags=(), delayed=(), resources=""):
    """An import may be "name@12", by ordinal. `delayed` names libraries; `resources` is a .rc."""
    machine = {"x86_64": "x64", "i686": "x86", "aarch64": "arm64"}[arch]
    libraries = by_library(imports, "KERNEL32.dll")
    if delayed:
        source += "\nvoid __stdcall __delayLoadHelper2(void *a, void *b) {}"
    with workshop() as (folder, run):
        inputs = ["main.o"]
        for name, symbols in libraries.items():
            (folder / f"{name}.lib").write_bytes(import_library(name, symbols, arch))
            inputs.append(f"{name}.lib")
        if resources:
            (folder / "main.rc").write_text(resources)
            run("llvm-rc", "/no-preprocess", "main.rc")
            inputs.append("main.res")
        text = c_source(names_in(libraries), exports, strings, source)
        (folder / "main.o").write_bytes(compiled(f"{arch}-pc-windows-msvc", text, tuple(cflags)))
        run("lld-link", *inputs, "/nodefaultlib", "/entry:entry", f"/machine:{machine}",
            "/timestamp:0", "/dll" if library else "/subsystem:console",
            *(f"/export:{name}" for name in exports), *(f"/delayload:{name}" for name in delayed),
            *ldflags, "/out:out.bin")
        return (folder / "out.bin").read_bytes()


def macho(imports=(), exports=(), strings=(), *, arch="arm64", library=False, source="", cflags=(),
          ldflags=(), minimum="11.0"):
    """Symbols gain their leading underscore. The linker signs arm64 files ad hoc."""
    libraries = by_library(imports, "/usr/lib/libSystem.B.dylib")
    with workshop() as (folder, run):
        stubs = []
        for name, symbols in libraries.items():
            listed = ", ".join([*(f"_{symbol}" for symbol in symbols), "dyld_stub_binder"])
            stubs.append(f"stub{len(stubs)}.tbd")
            (folder / stubs[-1]).write_text(
                f"--- !tapi-tbd\ntbd-version: 4\ntargets: [ {arch}-macos ]\n"
                f"install-name: '{name}'\nexports:\n  - targets: [ {arch}-macos ]\n"
                f"    symbols: [ {listed} ]\n...\n")
        text = c_source(names_in(libraries), exports, strings, source)
        (folder / "main.o").write_bytes(compiled(f"{arch}-apple-macos{minimum}", text,
                                                 tuple(cflags)))
        run("ld64.lld", "-arch", arch, "-platform_version", "macos", minimum, minimum, "main.o",
            *stubs, *(["-dylib"] if library else ["-e", "_entry"]), *ldflags, "-o", "out")
        return (folder / "out").read_bytes()


def combined(parts, *command):
    with workshop() as (folder, run):
        names = [f"part{index}.o" for index in range(len(parts))]
        for name, part in zip(names, parts):
            (folder / name).write_bytes(part)
        run(*command, "out", *names)
        return (folder / "out").read_bytes()


def universal(*slices):
    """One Mach-O file from several of macho()'s."""
    return combined(slices, "llvm-lipo", "-create", "-output")


def wasm(imports=(), exports=(), strings=(), *, source=""):
    libraries = by_library(imports, "env")
    declared = "".join(f'__attribute__((import_module("{module}"))) void {name}(void);\n'
                       for module, names in libraries.items() for name in names)
    with workshop() as (folder, run):
        text = declared + c_source(names_in(libraries), exports, strings, source)
        (folder / "main.o").write_bytes(compiled("wasm32", text))
        run("wasm-ld", "main.o", "--entry=entry", "--allow-undefined",
            *(f"--export={name}" for name in exports), "-o", "out")
        return (folder / "out").read_bytes()


def static_library(imports=(), exports=(), strings=(), *, target="x86_64-linux-gnu", flavor="gnu"):
    """One object for each export, and one that calls the exports and the imports."""
    sources = [f"void {name}(void) {{}}" for name in exports]
    sources.append(c_source([*imports, *exports], (), strings))
    return combined([compiled(target, source) for source in sources],
                    "llvm-ar", f"--format={flavor}", "rcsD")
