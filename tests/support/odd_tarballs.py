"""Random tarballs made of the things on which tar readers disagree."""
import gzip

from support.tar_blocks import END, entry, header, long_name, manifest, pax

ROOTS = ["package"] * 8 + ["other", ".", "..", "", "package/."]
PARTS = ["a", "b", "d"] * 5 + [
    ".", "..", "", "c:", "C:x", "x\\y", "\\z", "\\..\\", "\\\\h\\s\\f", ".gitignore", ".npmignore",
    "é", "e\u0301", "\udcff", "\udcf0\udc9f", "sp ace", "l\nf", "A", "k=v", "?"]
SIZES = [b"", b" 12 ", b"-1", b"+3", b"19", b"\x80" + bytes(10) + b"\x05", b"\x81", b"\xff" * 12]


def name(random):
    parts = random.choices(PARTS, k=random.choice([0, 1, 1, 1, 2, 2, 3]))
    return "/".join([random.choice(ROOTS), *parts])


def content(random):
    if random.random() < 0.1:
        return entry(name(random), "smuggled")
    return random.randbytes(random.choice([0, 1, 7, 511, 512, 513, 1500]))


def piece(random):
    choices = [
        (14, lambda: entry(name(random), content(random), mode=random.choice([0, 0o644, 0o700]))),
        (3, lambda: entry(name(random), content(random), kind=random.choice("\0001234567DSVZ"),
                          link=random.choice(["", "", "a"]))),
        (1, lambda: entry(random.choice(PARTS), content(random), prefix=name(random),
                          magic=random.choice([b"ustar\x0000", b"ustar  \0", b""]))),
        (2, lambda: pax(random.choice("xxgX"), path=name(random))),
        (1, lambda: pax(path="package/" + "n" * random.choice([200, 255, 256]))),
        (1, lambda: pax(random.choice("xxxg"),
                        size=random.choice(["0", "5", "600", "", "0x10", "1e1", "-1", "x"]))),
        (1, lambda: pax(linkpath=random.choice(["a", "../a", "../../../a"]))),
        (1, lambda: long_name(name(random))),
        (1, lambda: entry(name(random), content(random), checksum_error=1)),
        (1, lambda: header(name(random), size=random.choice(SIZES))),
        (1, lambda: bytes(512)),
    ]
    weights, makers = zip(*choices)
    return random.choices(makers, weights)[0]()


def tarball(random):
    data = manifest() + b"".join(piece(random) for _ in range(random.randint(1, 8)))
    data += random.choice([END, END, END * 2, b""])
    cut = random.randrange(len(data))
    return random.choice([
        lambda: gzip.compress(data, mtime=0),
        lambda: gzip.compress(data[:cut], mtime=0) + gzip.compress(data[cut:], mtime=0),
        lambda: data,
    ])()
