"""Past a limit the refusal names it and never exits 0; other faults never read as clean."""
import gzip
import os
import resource
import signal
import subprocess
import threading
import time

import pytest

from support.archives import npm_tarball, save, tar, tgz, zip_of
from support.cli import assay, environment, report
from support.paths import BUILD
from support.tar_blocks import END, header, manifest

MANY = {f"../{i}": "text" for i in range(20)}


@pytest.mark.parametrize("limit,data", [
    ("members=5", tgz(MANY)),
    ("members=5", zip_of({f"{i}": "" for i in range(20)})),
    ("members=5", npm_tarball({f"{i}": "" for i in range(20)})),
    ("unpacked=1K", zip_of({"a": bytes(2000)})),
    ("unpacked=20K", gzip.compress(manifest() + bytes(10 ** 6))),
    ("member=10K", tgz({"a.js": "x" * 20000})),
    ("name=10", tgz({"n" * 11: ""})),
    ("paths=10K", tgz({"d/" * 200 + "f": ""})),
    ("nesting=1", zip_of({"a": zip_of({"b": zip_of({"c": ""})})})),
    ("findings=3", tgz(MANY)),
], ids=lambda value: value if isinstance(value, str) else "")
def test_limit(tmp_path, limit, data):
    path = save(tmp_path, "input", data)
    assert report(path).json["complete"]
    result = report(path, "--limit", limit)
    assert result.status != 0 and not result.json["complete"]
    assert f"--limit {limit.split('=')[0]}=" in result.findings("archive.limit")[0]["message"]


@pytest.mark.parametrize("start", [b"", manifest()], ids=["archive", "npm"])
def test_a_declared_size_is_refused_unread(tmp_path, start):
    data = gzip.compress(start + header("package/big", size=4 << 30) + END)
    assert "--limit ratio=" in report(save(tmp_path, "bomb", data), status=3).out


def test_a_nested_bomb_does_not_hide_the_rest(tmp_path):
    files = {"a.tar": header("big", size=60 << 27) + END,
             **{f"z{i}": "x" * 9999 for i in range(99)}}
    result = report(save(tmp_path, "outer", tgz(files)), status=3)
    assert len(result.json["files"]) == 100
    assert result.findings("archive.limit")[0]["path"] == "a.tar!/big"


def test_a_bomb_without_a_declared_size(tmp_path):
    data = gzip.compress(bytes(16 << 20)) * 1000
    assert "--limit " in report(save(tmp_path, "bomb", data), "--limit", "ratio=1", status=3).out


def test_out_of_memory(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    if "san" in BUILD.name:  # sanitizers reserve terabytes, and can cap only malloc
        data = tgz({"package/package.json": '{"description": "' + "x" * (12 << 20) + '"}'})
        settings = "max_allocation_size_mb=8:allocator_may_return_null=1"
        options = {"env": {"ASAN_OPTIONS": settings}}
    else:
        data = gzip.compress(header("a.js", size=500 << 20) + b"x" * 100000)
        options = {"preexec_fn": cap}
    result = report(save(tmp_path, "large", data), status=3, **options)
    assert "out of memory" in result.findings("archive.parser-failed")[0]["message"]


def children_of(pid):
    with open(f"/proc/{pid}/task/{pid}/children") as children:
        return [int(child) for child in children.read().split()]


def test_a_crashed_parser_does_not_hide_the_next_target(tmp_path):
    endless = save(tmp_path, "endless", gzip.compress(bytes(16 << 20)) * 1000)
    command = [BUILD / "assay", "--format", "json", "--limit", "ratio=9999", endless,
               save(tmp_path, "p.tgz", npm_tarball())]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        while not children_of(process.pid):
            time.sleep(0.001)
        os.kill(children_of(process.pid)[0], signal.SIGKILL)
        first, second = process.stdout.read().splitlines()
    assert process.returncode == 3
    assert '"complete":false' in first and '"complete":true' in second


def test_a_file_that_changes_while_it_is_read(tmp_path):
    path = save(tmp_path, "changing", tar({"a": bytes(200 << 20)}))
    stop = threading.Event()

    def scribble():
        with open(path, "r+b", buffering=0) as file:
            while not stop.is_set():
                os.pwrite(file.fileno(), os.urandom(1), 1000)

    writer = threading.Thread(target=scribble)
    writer.start()
    try:
        result = report(path, status=3)
    finally:
        stop.set()
        writer.join()
    assert result.findings("archive.changed")


def test_output_that_cannot_be_written(tmp_path):
    package = save(tmp_path, "p.tgz", npm_tarball())
    assert "No space" in assay(package, "-o", "/dev/full", status=3).err
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run([BUILD / "assay", package], stdout=writing).returncode == 3
    os.close(writing)
