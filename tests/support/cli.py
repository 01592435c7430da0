"""Runs the programs as a user would."""
import json
import os
import re
import subprocess

from support.archives import npm_tarball, save
from support.paths import BUILD

SANITIZER_EXIT = 99


def environment(**extra):
    """Has nothing of the user's: no home, no npm settings, no proxy, no usable registry."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": "/nonexistent",
        "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:allocator_may_return_null=1",
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
        "TSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        "npm_config_registry": "none:",
        **{key: str(value) for key, value in extra.items()},
    }


class Result:
    def __init__(self, process):
        self.status = process.returncode
        self.bytes = process.stdout
        self.out = process.stdout.decode(errors="replace")
        self.err = process.stderr.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.bytes)

    def findings(self, rule=None, severity=None):
        return [finding for finding in self.json["findings"]
                if rule in (None, finding["rule"]) and severity in (None, finding["severity"])]

    def check(self, name):
        return next(check for check in self.json["checks"] if check["id"] == name)


def assay(*args, status=None, env=None, program="assay", timeout=300, **options):
    """`env` is added to environment(); a variable set to None is removed."""
    env = env or {}
    merged = {key: value for key, value in environment(**env).items()
              if env.get(key, "") is not None}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = Result(subprocess.run([BUILD / program, *map(str, args)], env=merged,
                                   capture_output=True, timeout=timeout, **options))
    assert not re.search("Sanitizer(?! failed to allocate)|runtime error:", result.err), result.err
    assert result.status in (0, 1, 2, 3), result.err
    assert status in (None, result.status), \
        f"exit {result.status}\n{result.err}{result.out[-4000:]}"
    return result


def report(*args, **options):
    """assay with --format json."""
    return assay(*args, "--format", "json", **options)


def inspect_package(folder, files, *options, status=0, **manifest):
    """The report on an npm tarball of `files`. Other keyword arguments go to its package.json."""
    return report(save(folder, "a.tgz", npm_tarball(files, **manifest)), *options, status=status)
