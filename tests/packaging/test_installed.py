"""Installed from each kind of package, and with the sources gone, both programs do their job."""
import json
import os
import shutil
import subprocess

import pytest

from support.cli import environment
from support.paths import BUILD, ROOT


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def make(folder, *arguments):
    """As a user would run it: without this build's flags and variables."""
    run("make", "-s", "-C", folder, f"-j{os.cpu_count()}", *arguments,
        env={key: os.environ[key] for key in ("PATH", "HOME")})


def install_from(sources, prefix):
    make(sources, "install", f"PREFIX={prefix}", "CFLAGS=-O1")
    shutil.rmtree(sources)
    return prefix


def from_tarball(work):
    make(ROOT, "dist", f"BUILD={work}")
    run("tar", "-xf", next(work.glob("assay-*.tar.gz")), "-C", work)
    return install_from(next(work.glob("assay-*/Makefile")).parent, work / "prefix")


def from_clone(work):
    run("git", "clone", "-q", ROOT.as_uri(), work / "clone")
    return install_from(work / "clone", work / "prefix")


def from_deb(work):
    make(ROOT, "deb", f"BUILD={BUILD}")
    package = next(BUILD.glob("assay_*.deb"))
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libarchive", "libisal", "libcurl", "bubblewrap"))
    run("apt-get", "--simulate", "install", package)
    run("dpkg-deb", "--extract", package, work / "root")
    return work / "root/usr"


@pytest.mark.parametrize("install", [from_tarball, from_clone, from_deb])
def test_installed(tmp_path, install):
    prefix = install(tmp_path)
    options = {"cwd": tmp_path, "env": environment()}
    assay, bwrap = prefix / "bin/assay", shutil.which("bwrap")

    for program in ("assay", "assay-trial"):
        text = run(assay, prefix / "bin" / program, "--format=json", **options)
        native = json.loads(text)["natives"][0]
        assert {key: native["hardening"][key] for key in ("pie", "relro", "canary", "fortify")} == {
            "pie": "yes", "relro": "yes", "canary": "yes", "fortify": "yes"}
        assert list(prefix.glob(f"share/man/man1/{program}.1*"))
    assert "<html" in run(assay, bwrap, "--format=html", **options)

    run(assay, "card", bwrap, "-o", "card.json", **options)
    digest = json.loads((tmp_path / "card.json").read_text())["artifact"]["sha256"]
    receipt = run(prefix / "bin/assay-trial", "card.json", "--allow-execution", digest,
                  "--format=json", **options)
    assert json.loads(receipt)["verdict"] == "contained"
