"""Packages that are mostly native code, and growth with the number of symbols."""
import tempfile
from pathlib import Path

from bench.measure import ASSAY, compare
from support import binaries
from support.archives import save
from support.downloads import npm_pack


def run():
    for title, spec, target in [("MXC, 30 binaries", "@microsoft/mxc-sdk@1.0.1", "0.85, 100 MiB"),
                                ("koffi, 21 binaries", "koffi@2.14.1", "")]:
        tarball = npm_pack(spec)
        compare(f"{title}, beside bsdtar -tf", [ASSAY, "inspect", tarball, "--format", "json"],
                ["bsdtar", "-tf", tarball], target)
    with tempfile.TemporaryDirectory() as folder:
        for count in 20_000, 200_000:
            labels = "".join(f".globl f{n}; f{n}: ret;" for n in range(count))
            library = binaries.elf(library=True, source=f'__asm__("{labels}");')
            path = save(Path(folder), "many.so", library)
            compare(f"a library of {count:,} exports, beside readelf",
                    [ASSAY, "inspect", path, "--format", "json"],
                    ["readelf", "--dyn-syms", "-W", path])
