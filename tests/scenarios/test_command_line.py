"""Options, exit statuses and the terminal."""
import json
import subprocess

import pytest

from support.archives import npm_tarball, save, tgz
from support.cli import assay, report
from support.paths import BUILD
from support.terminal import on_terminal

HOSTILE = b"\x1b[2J\xe2\x80\xae\xff\r\0end\n"


@pytest.fixture
def package(tmp_path):
    return save(tmp_path, "p.tgz", npm_tarball({"lib/a.txt": HOSTILE}, description="word " * 40))


@pytest.mark.parametrize("args,cause", [
    ([], "needs TARGET"),
    (["./p", "--bogus=secret"], "'--bogus'"),
    (["./p", "--format", "xml"], "xml"),
    (["./p", "--format"], "needs FORMAT"),
    (["./p", "--sha256", ""], "empty"),
    (["./p", "--sha256", "a", "--sha256", "b"], "twice"),
    (["./p", "--patch"], "not an option of inspect"),
    (["./p", "--jobs", "0"], "--jobs"),
    (["./p", "--fail-on", "info"], "--fail-on"),
    (["./p", "--as", "zip"], "--as"),
    (["./p", "--limit", "size=1"], "no limit is named"),
    (["show", "./p"], "TARGET PATH"),
])
def test_wrong_usage(args, cause):
    result = assay(*args, status=2)
    assert cause in result.err and not result.out


def test_help_and_version():
    assert "--limit" in assay("--help", status=0).out
    assert "--patch" not in assay("verify", "-h", status=0).out
    assert assay("--version", status=0).out.startswith("assay ")


def test_several_targets_give_a_line_each(package):
    lines = report(package, "./missing.tgz", package, status=3).out.splitlines()
    assert [json.loads(line)["complete"] for line in lines] == [True, False, True]


def test_a_failure_outranks_an_unfinished_target(tmp_path):
    wrong = save(tmp_path, "wrong", tgz({"../a": ""}))
    assay("./missing.tgz", wrong, status=1)
    assay(wrong, "--fail-on", "none", status=0)


def test_output_never_replaces_an_input(tmp_path, package):
    sums = save(tmp_path, "sums", "kept")
    before = package.read_bytes()
    assert "replace an input" in assay(package, "-o", package, status=2).err
    assay("verify", package, "--checksums", sums, "-o", sums, status=2)
    assert package.read_bytes() == before and sums.read_text() == "kept"


def test_standard_input(package):
    piped = report("-", input=package.read_bytes(), status=0).json
    assert piped["files"] == report(package).json["files"]


def test_text_ends_with_what_was_not_done(package):
    assert "nothing was executed" in assay(package).out.split("Not done")[1]
    assert "lib/a.txt" in assay(package, "--verbose").out


def test_colour_and_wrapping_only_on_a_terminal(package):
    assert "\x1b" not in assay(package).out and "\x1b[1m" in on_terminal(package)
    narrow = on_terminal(package, columns=80, NO_COLOR="1")
    assert "\x1b" not in narrow
    assert all(len(line) <= 80 for line in narrow.splitlines() if str(package) not in line)
    assert narrow.split() == assay(package).out.split()


def test_show(package):
    assert assay("show", package, "./lib/a.txt", status=0).bytes == HOSTILE
    assert on_terminal("show", package, "lib/a.txt") == "\\x1b[2J\\u{202e}\\xff\\x0d\\x00end\n"
    assert "'lib/a.txt'" in assay("show", package, "package/lib/a.txt", status=3).err


def test_assay_has_no_code_that_starts_a_program():
    symbols = subprocess.check_output(["nm", "--dynamic", "--undefined-only", BUILD / "assay"])
    names = {line.split()[-1].split(b"@")[0] for line in symbols.splitlines()}
    assert b"archive_read_new" in names
    assert not [name for name in names if name.startswith(
        (b"exec", b"fexec", b"posix_spawn", b"system", b"popen", b"wordexp",
         b"archive_read_support_filter_all", b"archive_read_support_filter_program"))]
