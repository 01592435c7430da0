"""Large deflated members are inflated by ISA-L, and small ones by libarchive. Both must agree."""
import hashlib
import random
import struct
import zipfile
import zlib

import pytest

from support.archives import save, tar
from support.cli import report
from support.npm_oracle import reported_digests

SIZES = pytest.mark.parametrize("size", [3000, 700_000], ids=["small", "large"])


def text(size):
    return random.Random(size).randbytes(size // 2).hex().encode()


def deflate(content):
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(content) + packer.flush()


def zip_by_hand(members):
    """Each member is (name, deflated bytes, declared size, declared CRC, flags)."""
    body = index = b""
    for name, packed, size, crc, flags in members:
        facts = struct.pack("<3I", crc, len(packed), size)
        start = struct.pack("<5H", 20, flags, 8, 0, 33)
        index += (b"PK\1\2\x14\3" + start + facts
                  + struct.pack("<5H2I", len(name), 0, 0, 0, 0, 0o100644 << 16, len(body)) + name)
        body += (b"PK\3\4" + start + (bytes(12) if flags & 8 else facts)
                 + struct.pack("<2H", len(name), 0) + name + packed
                 + (b"PK\7\x08" + facts if flags & 8 else b""))
    return body + index + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, len(members), len(members),
                                                  len(index), len(body), 0)


def member(name, content, flags=0):
    return name, deflate(content), len(content), zlib.crc32(content), flags


@SIZES
@pytest.mark.parametrize("flags", [0, 8, 0x802], ids=["plain", "descriptor", "utf-8"])
def test_whole(tmp_path, size, flags):
    data = zip_by_hand([member(f"{i}".encode(), text(size + 2 * i), flags) for i in range(9)])
    path = save(tmp_path, "a.zip", data)
    with zipfile.ZipFile(path) as oracle:
        expected = {name: hashlib.sha256(oracle.read(name)).hexdigest()
                    for name in oracle.namelist()}
    assert reported_digests(report(path, status=0).json) == expected
    nested = report(save(tmp_path, "a.tar", tar({"a.zip": data})), status=0).json["nested"]
    assert nested == [{"path": "a.zip", "format": "zip", "files": 9}]


DAMAGE = {
    "checksum": lambda packed, size, crc: (packed, size, crc ^ 1, 0),
    "declares less": lambda packed, size, crc: (packed, size - 1, crc, 0),
    "declares more": lambda packed, size, crc: (packed, size + 1, crc, 0),
    "cut": lambda packed, size, crc: (packed[:-20], size, crc, 0),
    "one byte behind": lambda packed, size, crc: (packed + b"\0", size, crc, 0),
    "much behind": lambda packed, size, crc: (packed + bytes(200_000), size, crc, 0),
    "behind an empty stream": lambda packed, size, crc: (deflate(b"") + packed, size, crc, 0),
    "no deflate": lambda packed, size, crc: (b"\7" + packed, size, crc, 0),
    "encrypted": lambda packed, size, crc: (packed, size, crc, 1),
}


@SIZES
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_member_is_reported_and_the_next_is_read(tmp_path, size, damage):
    bad = (b"bad", *DAMAGE[damage](*member(b"", text(size))[1:4]))
    result = report(save(tmp_path, "a.zip", zip_by_hand([bad, member(b"good", text(size))])),
                    status=3)
    assert "bad" in [finding["path"] for finding in result.findings("archive.unreadable")]
    assert "bad" not in reported_digests(result.json)
    assert "good" in reported_digests(result.json)
