"""Each kind of input at ten times the size: the peer is assay on the small one, so 10 is linear."""
import gzip
import io
import json
import random
import tempfile
import zipfile
from pathlib import Path

from bench.measure import ASSAY, compare
from support import binaries
from support.archives import npm_tarball, save
from support.tar_blocks import END, entry, manifest


def tarball(entries):
    return gzip.compress(manifest() + b"".join(entries) + END, 1)


def files(n):
    return tarball(entry(f"package/{i % 97}/{i}.js", f"exports.x = {i}") for i in range(n))


def colliding(n):
    return tarball(entry("package/" + f"{i:020b}".replace("0", "a").replace("1", "A"), str(i))
                   for i in range(n))


def megabytes(n):
    return tarball([entry(f"package/{i}", random.Random(i).randbytes(10 ** 6)) for i in range(n)])


def symbols(n):
    labels = "".join(f".globl f{i}; f{i}: ret;" for i in range(n))
    return binaries.elf(library=True, source=f'__asm__("{labels}");')


def exports(n):
    text = "".join(f"export function f{i}(): void;\n" for i in range(n))
    return npm_tarball({"index.d.ts": text})


def cyclic(n):
    modules = {f"{i}.d.ts": f"export * from './{(i + 1) % n}'; export const a{i}: 1;"
               for i in range(n)}
    return npm_tarball(modules, types="0.d.ts")


def overlapping(n):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", "x" * 1000)
        archive.filelist *= n
    return out.getvalue()


def lockfile(n):
    packages = {f"node_modules/p{i}": {"version": "1.0.0", "integrity": f"sha512-{i:085}A=="}
                for i in range(n)}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {}, **packages}})


def inspect(path, *options):
    return [ASSAY, path, "--format", "json", *options]


# What grows, from how many, the command, and its exit status.
SHAPES = [
    ("files", files, 20_000, inspect, 0),
    ("files, as HTML", files, 20_000, lambda path: [ASSAY, path, "--format", "html"], 0),
    ("files, diff", files, 20_000, lambda path: [ASSAY, "diff", path, path], 0),
    ("files, card", files, 20_000, lambda path: [ASSAY, "card", path], 0),
    ("files, show", files, 20_000, lambda path: [ASSAY, "show", path, "package.json"], 0),
    ("megabytes", megabytes, 30, inspect, 0),
    ("symbols", symbols, 20_000, inspect, 0),
    ("exports", exports, 10_000, inspect, 0),
    ("lockfile entries, offline", lockfile, 5_000,
     lambda path: [ASSAY, "verify", path, "--offline", "--cache", path.parent], 3),
    ("colliding names", colliding, 20_000, inspect, 0),
    ("overlapping zip members", overlapping, 6_000, inspect, 1),
    ("modules that re-export in a cycle", cyclic, 2_000, inspect, 0),
]


def run():
    with tempfile.TemporaryDirectory() as folder:
        for title, make, count, command, status in SHAPES:
            large, small = (save(Path(folder), str(n), make(n)) for n in (count * 10, count))
            compare(f"{count * 10:,} {title}", command(large), command(small), "10", runs=3,
                    status=status)
