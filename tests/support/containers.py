"""The same files in every container, each written by a tool that is not assay."""
import bz2
import gzip
import lzma
import subprocess
import tempfile
from pathlib import Path

from support.archives import save, tar, zip_of

CONTROL = "Package: sample\nVersion: 1.0\nArchitecture: all\nMaintainer: none\nDescription: none\n"
SPEC = """Name: sample
Version: 1
Release: 1
Summary: none
License: MIT
BuildArch: noarch
%define __os_install_post %nil
%description
%install
cp -a {tree}/. %buildroot
%files
/*
"""


def zstd(data):
    return subprocess.check_output(["zstd", "-q"], input=data)


def packed_by(files, pack):
    """pack(tree, work) writes one file whose name starts with "sample" somewhere under work."""
    with tempfile.TemporaryDirectory() as folder:
        tree, work = Path(folder, "tree"), Path(folder, "work")
        work.mkdir()
        for path, content in files.items():
            save(tree, path, content)
        subprocess.run(pack(tree, work), cwd=tree, check=True, capture_output=True)
        return next(path for path in work.rglob("sample*") if path.is_file()).read_bytes()


def seven_zip(files, *options):
    return packed_by(files, lambda tree, work: ["7z", "a", *options, work / "sample.7z", "."])


def deb(files):
    return packed_by({**files, "DEBIAN/control": CONTROL},
                     lambda tree, work: ["dpkg-deb", "--build", tree, work / "sample.deb"])


def rpm(files):
    return packed_by(files, lambda tree, work: [
        "rpmbuild", "-bb", "--define", f"_topdir {work}", "--dbpath", work / "db",
        save(work, "x.spec", SPEC.format(tree=tree))])


def conda(files):
    info = {"info/index.json": '{"name": "sample", "version": "1.0"}'}
    return zip_of({"metadata.json": "{}", "pkg-sample.tar.zst": zstd(tar(files)),
                   "info-sample.tar.zst": zstd(tar(info))})


CONTAINERS = {
    "tar": tar,
    "tar+gzip": lambda files: gzip.compress(tar(files)),
    "tar+xz": lambda files: lzma.compress(tar(files), preset=0),
    "tar+bzip2": lambda files: bz2.compress(tar(files)),
    "tar+zstd": lambda files: zstd(tar(files)),
    "zip": zip_of,
    "7z": seven_zip,
    "deb": deb,
    "rpm": rpm,
    "conda": conda,
}
