"""How soon an archive bomb is refused, with default limits and 2 GiB of address space."""
import bz2
import gzip
import lzma
import resource
import tempfile
from pathlib import Path

from bench.measure import ASSAY, compare
from support.archives import save, zip_of
from support.containers import zstd
from support.tar_blocks import entry, header

PIECE = 16 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def nested(levels):
    data = bytes(PIECE)
    for _ in range(levels):
        data = zip_of({f"{i}": data for i in range(16)})
    return data


def bombs():
    yield "one member that declares 8 GB, gzip", gzip.compress(header("a", size=8 * 10 ** 9))
    for name, pack in [("gzip", gzip.compress), ("zstd", zstd), ("xz", lzma.compress),
                       ("bzip2", bz2.compress)]:
        yield f"16 GiB in 1,000 members, {name}", pack(entry("a", bytes(PIECE))) * 1000
    yield "1 TiB in four levels of zip", nested(4)


def run():
    with tempfile.TemporaryDirectory() as folder:
        for title, data in bombs():
            compare(title, [ASSAY, save(Path(folder), "bomb", data)], target="under 5 s", runs=1,
                    status=3, preexec_fn=cap)
