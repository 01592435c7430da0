from support import lists
from support.registry import integrity

FILES = {"bin/tool": b"1", 'caf\u00e9,"x"': b"2"}
CRATES = [("ring", "0.17.14+a")]
LINES = ("# note\n{0} *a\nSHA256 (a) = {0}\nSHA2-256(stdin)= {0}\n\\{0}  a\\nb\n{0}  -\n"
         "a: {0}\nSHA256: {0}\nsha256:{0}\n{1}\nodd\n")


def seeds():
    for write in lists.spdx2, lists.spdx2_tags, lists.spdx3, lists.cyclonedx:
        yield write(FILES, CRATES).encode()
    for write in lists.sums, lists.record, lists.conda_paths:
        yield write(FILES).encode()
    yield lists.spdx3(FILES, inline=True).encode()
    yield LINES.format(lists.hex_of(b""), integrity(b"")).encode()
    yield b'{"files": [1, {"checksums": 2, "externalRefs": null}], "@graph": [[]], "metadata": "\\"'
