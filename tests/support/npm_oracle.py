"""What npm itself puts on disk."""
import hashlib
import json
import subprocess
from pathlib import Path

from support.downloads import npm_install
from support.paths import ROOT

NPM = "npm@11.19.1"


def files_under(folder):
    return {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}


def unpack(tarballs):
    """For each tarball, its installed files as {path: Path}, False if npm refuses it, or None
    if npm crashes or hangs."""
    accepted = json.loads(subprocess.check_output(
        ["node", ROOT / "tests/oracles/npm_unpack.cjs", npm_install(NPM) / "npm", *tarballs],
        umask=0o22))
    return [files_under(Path(f"{tarball}.out")) if ok else ok
            for tarball, ok in zip(tarballs, accepted)]


def digests(files):
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}


def reported_digests(report):
    return {file["path"]: file["sha256"] for file in report["files"]}
