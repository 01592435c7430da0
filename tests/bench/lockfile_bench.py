"""Verifying a lockfile of real packages from loopback, beside installing it with npm."""
import base64
import json
import shutil
import tempfile
from pathlib import Path

from bench.measure import ASSAY, compare
from support.downloads import command_in, once
from support.lockfiles import manager_environment
from support.registry import Registry, tarball_path

TOOLS = ["express@4.21.2", "jest@29.7.0", "eslint@8.57.1", "webpack@5.97.1", "mocha@10.8.2",
         "@babel/preset-env@7.26.0"]
QUIET = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--silent"]


def serve_project(registry, project):
    """Writes a project whose lockfile points at `registry`, and gives its number of tarballs."""
    real = once("lockfile-bench", command_in("npm", "install", "--prefix", ".", "--cache", "cache",
                                             "--force", "--os=darwin", *QUIET, *TOOLS))
    lock = json.loads((real / "package-lock.json").read_text())
    for location, entry in lock["packages"].items():
        if location:
            algorithm, digest = entry["integrity"].split("-", 1)
            text = base64.b64decode(digest).hex()
            cached = real / f"cache/_cacache/content-v2/{algorithm}/{text[:2]}/{text[2:4]}"
            name = entry.get("name", location.rsplit("node_modules/", 1)[1])
            entry["resolved"] = registry.serve(tarball_path(name, entry["version"]),
                                               (cached / text[4:]).read_bytes())
    (project / "package-lock.json").write_text(json.dumps(lock, indent=2))
    shutil.copy(real / "package.json", project)
    return len(registry.files)


def run():
    with tempfile.TemporaryDirectory() as scratch, Registry() as registry:
        project = Path(scratch)
        count = serve_project(registry, project)
        options = {"cwd": project, "env": manager_environment(project / "home", registry.url),
                   "runs": 3}
        verify = [ASSAY, "verify", "package-lock.json", "--cache", "ours"]
        install = ["npm", "ci", "--cache", "theirs", *QUIET]

        def remove(*names):
            return lambda: [shutil.rmtree(project / name, ignore_errors=True) for name in names]

        target = "at most 0.33 of `npm ci --ignore-scripts`; under 200 MiB"
        compare(f"verify a lockfile of {count} tarballs, cold caches", verify, install, target,
                before=remove("ours", "theirs", "node_modules"), **options)
        compare("the same, warm caches", verify, install, target, before=remove("node_modules"),
                **options)
        compare("the same, with --installed", [*verify, "--installed", "node_modules"], **options)
        compare("inspect the lockfile, warm cache", [ASSAY, "inspect", *verify[2:]], **options)
