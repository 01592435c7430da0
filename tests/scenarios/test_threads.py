"""Every analysis at once, on many threads. `make test-threads` runs this under TSan."""
import hashlib
import random

from support import binaries
from support.archives import npm_tarball, save, tar, zip_of
from support.cli import report


def mixed_package(version):
    natives = [binaries.elf(["socket"], strings=["--unshare-pid"]), binaries.pe(["CreateProcessW"]),
               binaries.macho(["sandbox_init"]), binaries.wasm(exports=["run"])]
    files = {"index.d.ts": "".join(f"export * from './{i}/a';\n" for i in range(80))}
    for i in range(80):
        native = natives[i % len(natives)]
        files.update({
            f"{i}/a.js": f"require('child_process').spawn('bwrap', [process.env.V{i}]);\n" * 500,
            f"{i}/a.d.ts": f"export interface P{i}{version} {{ allowAll: 'bubblewrap' | 'none' }}",
            f"{i}/native": (native, 0o755),
            f"{i}/native.sha256": f"{hashlib.sha256(native).hexdigest()}  native\n",
            f"{i}/inner.zip": zip_of({"native": native, "b.js": "eval(x)" * 9999}),
        })
    return npm_tarball(files, version=f"{version}.0.0", types="index.d.ts")


def test_output_does_not_depend_on_the_thread_count(tmp_path):
    old, new = (save(tmp_path, f"{version}.tgz", mixed_package(version)) for version in (1, 2))
    for command in (["inspect", new], ["diff", old, new]):
        alone = report(*command, "--jobs", 1, status=0)
        assert all(report(*command, "--jobs", jobs).bytes == alone.bytes for jobs in (2, 3, 8, 8))
    assert len(report(new).json["natives"]) == 160


def declaration_package():
    """Exports that share unexported types and namespace members, so that threads meet in them."""
    files = {"shared.d.ts": "".join(
        f"export interface Deep{i} {{ mode: 'a' | 'b{i}' }}\n"
        f"export interface Hidden{i} {{ deep: Deep{i}; other: Deep{(i + 1) % 50} }}\n"
        f"/** Shared {i}. */ export type Common{i} = {i};\n" for i in range(50))}
    for i in range(200):
        files[f"m{i}.d.ts"] = "import * as S from './shared';\n" + "".join(
            f"export interface I{i}x{j} extends S.Hidden{j} {{ p: S.Hidden{(i + j) % 50} }}\n"
            f"export namespace N{i}x{j} {{ export import C = S.Common{j}; }}\n" for j in range(20))
    files["index.d.ts"] = "".join(
        f"export * from './m{i}'; export {{ /** @deprecated */ I{i}x0 as Old{i} }} from './m{i}';\n"
        for i in range(200))
    return npm_tarball(files, types="index.d.ts")


def test_declarations_do_not_depend_on_the_thread_count(tmp_path):
    path = save(tmp_path, "a.tgz", declaration_package())
    whole = report(path, "--jobs", 1, status=0)
    assert len(whole.json["api"][0]["exports"]) == 200 * 41
    assert all(report(path, "--jobs", jobs).bytes == whole.bytes for jobs in (2, 3, 8, 8))
    limit = ["--limit", "exports=60000"]
    cut = report(path, "--jobs", 1, *limit, status=3)
    assert 0 < len(cut.json["api"][0]["exports"]) < 200 * 41
    assert report(path, "--jobs", 8, *limit).bytes == cut.bytes


def test_large_members_are_hashed_as_they_come(tmp_path):
    """Sizes on both sides of what is hashed on another thread, and of what the ring takes."""
    sizes = [(2 << 20) - 1, 2 << 20, 5, 9_000_001, 0, (16 << 20) + 1, 3 << 20, 12 << 20, 15 << 20]
    files = {f"{i}.txt": random.Random(i).randbytes(size).hex()[:size].encode()
             for i, size in enumerate(sizes)}
    expected = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    whole = tar(files)
    for jobs in 1, 2, 8:
        listed = report(save(tmp_path, "a.tar", whole), "--jobs", jobs, status=0).json["files"]
        assert {file["path"]: file["sha256"] for file in listed} == expected
    for size, kept in (10 << 20, 3), (25 << 20, 5):
        cut = save(tmp_path, "cut.tar", whole[:size])
        listed = report(cut, "--jobs", 4, status=3).json["files"]
        assert [(file["path"], file["sha256"]) for file in listed] == list(expected.items())[:kept]
