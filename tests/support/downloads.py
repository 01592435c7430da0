"""Real packages and tools, fetched once with the system's own clients."""
import csv
import fcntl
import shutil
import subprocess

from support.paths import DOWNLOADS, SHARED


def once(name, fill):
    """The folder `name`, which fill(folder) makes the first time. Safe under parallel runs."""
    folder = DOWNLOADS / name.replace("/", "+")
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            (folder / ".complete").touch()
    return folder


def command_in(*command):
    return lambda folder: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def npm_pack(spec):
    """The tarball of a real package."""
    return next(once(f"pack-{spec}", command_in("npm", "pack", "--silent", spec)).glob("*.tgz"))


def npm_install(*specs):
    """A node_modules folder that holds these packages; no install script is run."""
    install = command_in("npm", "install", "--prefix", ".", "--silent", "--ignore-scripts",
                         "--no-audit", "--no-fund", *specs)
    return once("install-" + ",".join(specs), install) / "node_modules"


def deb(name):
    return next(once(f"deb-{name}", command_in("apt-get", "download", "-qq", name)).glob("*.deb"))


def corpus():
    """Maps each spec in the shared corpus to its SHA-256."""
    with open(SHARED / "corpus.tsv") as table:
        return {row["spec"]: row["sha256"] for row in csv.DictReader(table, delimiter="\t")}
