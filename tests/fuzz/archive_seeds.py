import random

from support import odd_tarballs
from support.archives import npm_tarball, tar, zip_of
from support.containers import CONTAINERS, packed_by
from support.tar_blocks import END, entry, header, manifest

FILES = {"sdk/a.txt": b"text", "sdk/inner.zip": zip_of({"b": "x"})}


def seeds():
    generator = random.Random(0)
    for _ in range(200):
        data = odd_tarballs.tarball(generator)
        yield data + bytes(len(data) % 2 == 0)  # an odd size means --as npm
    for pack in CONTAINERS.values():
        yield pack(FILES)
    yield packed_by(FILES, lambda tree, work: ["zip", "-r0", "-fz", work / "sample.zip", "."])
    yield zip_of({"large": "".join(f"{i % 97} " for i in range(9000)), "small": "x"})
    yield npm_tarball({"a.tar": tar(FILES)})
    yield manifest() + manifest("package/PAC\u212aAGE.json") + END
    yield (entry("a", "x") + header("b", kind="1", link="a") + header("c", kind="2", link="../a")
           + END)
