"""Tar entries block by block, so that tests can write what no packing tool would."""
import json

END = bytes(1024)


def encoded(text):
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def padded(data):
    return data + bytes(-len(data) % 512)


def header(name, size=0, kind="0", link="", prefix="", mode=0o644, magic=b"ustar\x0000",
           checksum_error=0):
    fields = [
        (encoded(name), 100), (b"%07o" % mode, 8), (b"0000000", 8), (b"0000000", 8),
        (size if isinstance(size, bytes) else b"%011o" % size, 12), (b"00000000000", 12),
        (b" " * 8, 8), (encoded(kind), 1), (encoded(link), 100), (magic, 8), (b"", 80),
        (encoded(prefix), 155), (b"", 12),
    ]
    block = b"".join(value[:width].ljust(width, b"\0") for value, width in fields)
    return block[:148] + b"%06o\0 " % (sum(block) + checksum_error) + block[156:]


def entry(name, content=b"", **fields):
    content = encoded(content)
    return header(name, **{"size": len(content), **fields}) + padded(content)


def pax(kind="x", **records):
    lines = b""
    for key, value in records.items():
        text = b" %s=%s\n" % (key.encode(), encoded(value))
        digits = len(str(len(text) + len(str(len(text)))))
        lines += b"%d%s" % (len(text) + digits, text)
    return entry("pax", lines, kind=kind)


def long_name(name):
    return entry("././@LongLink", encoded(name) + b"\0", kind="L")


def manifest(path="package/package.json", **fields):
    return entry(path, json.dumps({"name": "sample", "version": "1.0.0", **fields}))
