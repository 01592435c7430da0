"""Applies a patch with the tools that people use."""
import os
import subprocess

APPLIERS = {"git": ["git", "apply", "--whitespace=nowarn"],
            "patch": ["patch", "-p1", "--binary", "--force", "--quiet"]}


def apply(tool, patch, folder):
    apart = {**os.environ, "GIT_CEILING_DIRECTORIES": str(folder.parent)}
    done = subprocess.run(APPLIERS[tool], input=patch, cwd=folder, env=apart, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def tree(folder):
    """Maps each file's path to its bytes and whether it can be run."""
    return {str(path.relative_to(folder)): (path.read_bytes(), bool(path.stat().st_mode & 0o100))
            for path in folder.rglob("*") if path.is_file()}
