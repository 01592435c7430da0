import struct

SEAL, OBJECT, ARRAY, END = b"\xff", b"\0\0", b"\1\0", b"\x08\0"


def text(content):
    return bytes([2, len(content)]) + content


def seeds():
    scalars = [text(b"a<\x1b"), b"\3\7", b"\3\xff" + bytes(range(8)),
               b"\4\xff" + struct.pack("<d", 0.5), b"\5\0", b"\6\0", b"\7\0"]
    yield SEAL + ARRAY + b"".join(scalars) + END
    for value in [*scalars, ARRAY + OBJECT + END + END]:
        yield SEAL + OBJECT + text(b"n" * 99) + value + text(b"kind") + value + END
