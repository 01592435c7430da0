"""
Bytes a second on one core. Each archive is timed beside its twin, whose files have names that no
analysis reads, so the difference is the scanning alone.
"""
import tempfile
from pathlib import Path

from bench.measure import ASSAY, compare
from support.archives import save, tar
from support.downloads import npm_pack
from support.typescript import files_in

COPIES = 8
MANIFEST = {"package.json": '{"name": "sample", "version": "1.0.0"}'}


def scripts():
    return files_in(npm_pack("next@15.5.4"), (".js", ".cjs", ".mjs"))


def declarations():
    """An entry point reaches every file, so that each is parsed. It exports nothing."""
    real = {f"{copy}/{spec}/{name}": content
            for spec in ("next@15.5.4", "zod@4.1.11", "typescript@5.9.3")
            for name, content in files_in(npm_pack(spec), (".d.ts", ".d.cts")).items()
            for copy in range(COPIES)}
    # As modules without `declare global`, they add nothing to the report, which is not timed here.
    real = {name: content + b"\nexport {}" for name, content in real.items()
            if b"declare global" not in content}
    index = "".join(f'/// <reference path="{name}" />\n' for name in real) + "export {}"
    return {**real, "index.d.ts": index.encode()}


def run():
    for title, files in (("scripts", scripts()), ("declarations", declarations())):
        twin = {name + ".txt": content.removeprefix(b"#!") for name, content in files.items()}
        with tempfile.TemporaryDirectory() as folder:
            commands = [[ASSAY, "inspect", "--as", "npm", "--jobs", "1",
                         save(Path(folder), name, tar({**MANIFEST, **content}, "package/"))]
                        for name, content in (("read.tar", files), ("unread.tar", twin))]
            megabytes = sum(map(len, files.values())) / 1e6
            read, unread = compare(f"{megabytes:.0f} MB of {title}, beside the same unread",
                                   *commands)
        print(f"| {title} alone | {megabytes / (read - unread):.0f} MB/s | | | 300 MB/s |")
