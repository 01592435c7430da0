"""assay diff --patch."""
import random

import pytest

from support.archives import entries, npm_tarball, save
from support.cli import assay, report
from support.patching import APPLIERS, apply, tree
from support.terminal import on_terminal

OLD = {
    "edited.txt": "".join(f"{n}\n" for n in range(40)),
    "crlf.txt": "a\r\nb\r\n", "no-end.txt": "a\nb", "gains-end.txt": "a",
    "latin1.txt": b"plain text with one caf\xe9 in it\n",
    "looks-like-a-patch.txt": "-- a/x\n@@ -1 +1 @@\n",
    "gone.txt": "gone\n", "emptied.txt": "x\n", "filled.txt": "", "empty-gone": "",
    "from/moved.txt": "moved\n", "from/both.js": "1\n2\n3\n", "mode.sh": "#!/bin/sh\n",
    "with space.txt": "1\n", "naïve \"q\".txt": "1\n",
}
NEW = {
    "edited.txt": "".join(f"{n}\n" for n in [-1, *range(5), *range(8, 30), 99, *range(30, 39)]),
    "crlf.txt": "a\r\nc\r\n", "no-end.txt": "c\nb", "gains-end.txt": "a\n",
    "latin1.txt": b"plain text with one th\xe9 in it\n",
    "looks-like-a-patch.txt": "++ b/x\n@@ -1 +1 @@\n",
    "came.sh": ("#!/bin/bash\n", 0o755), "emptied.txt": "", "filled.txt": "x\n", "empty-came": "",
    "to/moved.txt": "moved\n", "to/both.js": "1\n4\n3\n", "mode.sh": ("#!/bin/sh\n", 0o755),
    "with space.txt": "2\n", "naïve \"q\".txt": "2\n",
}


def folder_of(folder, files):
    for path, content, mode in entries(files):
        save(folder, path, content).chmod(mode)
    return folder


def tarballs(folder, old, new):
    return save(folder, "old.tgz", npm_tarball(old)), save(folder, "new.tgz", npm_tarball(new))


@pytest.mark.parametrize("tool", APPLIERS)
@pytest.mark.parametrize("packed", [True, False])
def test_the_patch_turns_old_into_new(tmp_path, tool, packed):
    old, new = folder_of(tmp_path / "old", OLD), folder_of(tmp_path / "new", NEW)
    sides = tarballs(tmp_path, OLD, NEW) if packed else (old, new)
    apply(tool, assay("diff", *sides, "--patch", status=0).bytes, old)
    assert tree(old) == tree(new)


@pytest.mark.parametrize("tool", APPLIERS)
def test_random_edits_apply(tmp_path, tool):
    chance = random.Random(1)
    old, new = {}, {}
    for index in range(200):
        variety, length = chance.choice([2, 10, 1000]), 3000 if index < 6 else 40
        lines = [str(chance.randrange(variety)) for _ in range(chance.randrange(length))]
        old[f"f{index}"] = "\n".join(lines) + chance.choice(["", "\n"])
        for _ in range(chance.randrange(length // 6)):
            at = chance.randrange(len(lines) + 1)
            inserted = chance.choices(lines or ["x"], k=chance.randrange(4))
            lines[at:at + chance.randrange(4)] = inserted
        new[f"f{index}"] = "\n".join(lines) + chance.choice(["", "\n"])
    sides = folder_of(tmp_path / "old", old), folder_of(tmp_path / "new", new)
    apply(tool, assay("diff", *sides, "--patch", status=0).bytes, sides[0])
    assert tree(sides[0]) == tree(sides[1])


@pytest.mark.parametrize("tool", APPLIERS)
def test_what_is_not_text_is_named_and_left_out(tmp_path, tool):
    old = {"a.txt": "1\n", "b\n--- x": b"\0\1\2"}
    sides = tarballs(tmp_path, old, {"a.txt": "2\n", "b\n--- x": b"\0\1\3"})
    patch = assay("diff", *sides, "--patch", status=0).bytes
    assert patch.startswith(b'# Differs, but is not text: "b\\012--- x"\ndiff --git a/a.txt')
    apply(tool, patch, folder_of(tmp_path / "old", old))
    assert (tmp_path / "old/a.txt").read_text() == "2\n"


def test_no_change_is_an_empty_patch(tmp_path):
    assert assay("diff", *tarballs(tmp_path, OLD, OLD), "--patch", status=0).bytes == b""


def test_a_terminal_gets_no_escapes_and_a_pipe_gets_the_bytes(tmp_path):
    line = "an ordinary line of text, and then \x1b]0;title\x07 \u202e\rthe end"
    sides = tarballs(tmp_path, {"a.js": "1\n"}, {"a.js": line + "\n"})
    assert line in assay("diff", *sides, "--patch", status=0).out
    shown = on_terminal("diff", *sides, "--patch", NO_COLOR=1)
    assert "title" in shown and not set(shown) & set("\x1b\x07\u202e\r")


def test_other_formats_hold_the_patch(tmp_path):
    sides = tarballs(tmp_path, OLD, NEW)
    assert report("diff", *sides, "--patch").json["patch"] == assay("diff", *sides, "--patch").out
    assert "rename to to/moved.txt" in assay("diff", *sides, "--patch", "--format", "markdown").out


def test_the_exit_status_is_explained_beside_the_patch(tmp_path):
    sides = tarballs(tmp_path, {}, {"a.js": "require('child_process')\n"})
    result = assay("diff", *sides, "--patch", "--fail-on", "medium", status=1)
    assert "diff.capability" in result.err and result.out.startswith("diff --git")


def test_the_limit_is_named(tmp_path):
    sides = tarballs(tmp_path, OLD, NEW)
    result = assay("diff", *sides, "--patch", "--limit", "patch=99", status=3)
    assert "--limit patch" in result.err and result.bytes == b""
