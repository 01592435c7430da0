"""Drafts cards and runs trials, as root or as an ordinary user."""
import hashlib
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.archives import npm_tarball, save
from support.cli import assay
from support.paths import BUILD, ROOT

BWRAP = Path("/usr/bin/bwrap")
NOBODY = 65534
# An ordinary user can only be that user.
USERS = ["root", "ordinary"] if os.geteuid() == 0 else ["ordinary"]

CLEANUP = {"cleanup.after-exit", "cleanup.after-timeout", "cleanup.after-kill"}
GRANTS = {"fs.read-granted", "fs.write-granted"}
# What even strict bubblewrap allows.
ALWAYS_ALLOWED = GRANTS | {"net.granted-socket", "proc.descriptor"}
# Every area but cleanup, whose survivors take time to tell.
QUICK = ("--tests", "fs,net,proc,ui")


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def shipped_adapter(name):
    return json.loads((ROOT / "samples" / "adapters" / f"{name}.json").read_text())


def having(receipt, outcome):
    return {test["id"] for test in receipt["tests"] if test["outcome"] == outcome}


def states(receipt):
    return [receipt[state]["status"] for state in ("discovery", "validation", "launch", "cleanup")]


def row(receipt, name):
    return next(test for test in receipt["tests"] if test["id"] == name)


class Bench:
    """A folder that the chosen user can read, and the commands to run there."""

    def __init__(self, folder, user):
        self.folder = folder
        self.user = user
        self.program = BUILD / "assay-trial"
        self.identity = {}
        if user == "ordinary" and os.geteuid() == 0:
            folder.chmod(0o755)
            self.program = shutil.copy(self.program, folder)
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def save(self, name, content):
        if isinstance(content, (dict, list)):
            content = json.dumps(content)
        return save(self.folder, name, content)

    def reachable(self, path):
        """`path`, or a copy of it if the user may not be able to get there."""
        if not self.identity or self.folder in path.parents:
            return path
        if path.is_dir():
            return shutil.copytree(path, self.folder / path.name, symlinks=True)
        return Path(shutil.copy(path, self.folder))

    def card(self, artifact, *args, adapter=None, policy=None, status=0):
        if isinstance(adapter, dict):
            adapter = self.save("adapter.json", adapter)
        args += ("--adapter", adapter) if adapter else ()
        args += ("--policy", self.save("policy.json", policy)) if policy else ()
        card = self.folder / "card.json"
        assay("card", self.reachable(artifact), *args, "-o", card, status=status)
        return card

    def script_card(self, script, *args, files=None, adapter=None, **options):
        """The card of an SDK whose launcher is a script, called with the workload's arguments."""
        text = script if script.startswith("#!") else "#!/bin/sh\n" + script
        sdk = self.save("sdk.tgz", npm_tarball({"launch": (text, 0o755), **(files or {})}))
        adapter = {"name": "mock", "launch": ["{sdk}/launch", "{argv}"], **(adapter or {})}
        return self.card(sdk, *args, adapter=adapter, **options)

    def call(self, *args, **options):
        options.setdefault("cwd", self.folder)
        return assay(*args, program=self.program, **self.identity, **options)

    def gate(self, card):
        return card, "--allow-execution", json.loads(card.read_text())["artifact"]["sha256"]

    def run(self, card, *args, **options):
        """The receipt."""
        result = self.call(*self.gate(card), "--format", "json", *args, **options)
        assert result.out, result.err
        return result.json


def bench_for(user):
    with tempfile.TemporaryDirectory(prefix="assay-test-") as folder:
        yield Bench(Path(folder), user)


@pytest.fixture(name="bench")
def one_user():
    yield from bench_for(USERS[0])


@pytest.fixture(name="any_user", params=USERS)
def each_user(request):
    yield from bench_for(request.param)
