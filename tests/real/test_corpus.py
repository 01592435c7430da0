"""Real packages give the right digests and files, and pass."""
import base64
import hashlib
import subprocess

import pytest

from support import npm_oracle
from support.cli import assay, report
from support.downloads import corpus, deb, npm_pack


@pytest.mark.parametrize("spec,sha256", corpus().items())
def test_npm_package(tmp_path, spec, sha256):
    data = npm_pack(spec).read_bytes()
    tarball = tmp_path / "package.tgz"
    tarball.write_bytes(data)
    result = report(tarball, status=0)
    ours = result.json
    assert ours["complete"] and f"{ours['package']['name']}@{ours['package']['version']}" == spec
    assert ours["artifact"]["sha256"] == sha256
    assert ours["artifact"]["sha1"] == hashlib.sha1(data).hexdigest()
    assert ours["artifact"]["integrity"] == (
        "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode())
    assert npm_oracle.reported_digests(ours) == npm_oracle.digests(npm_oracle.unpack([tarball])[0])
    assert report(tarball, "--jobs", 1).bytes == report(tarball, "--jobs", 7).bytes == result.bytes
    assert len(assay(tarball).out.splitlines()) <= 60


@pytest.mark.parametrize("name", ["bubblewrap", "libisal-dev", "bzip2", "libssl3"])
def test_deb(tmp_path, name):
    subprocess.run(["dpkg-deb", "--raw-extract", deb(name), tmp_path / "out"], check=True)
    files = {name: path for name, path in npm_oracle.files_under(tmp_path / "out").items()
             if not path.is_symlink()}
    reported = npm_oracle.reported_digests(report(deb(name), status=0).json)
    assert reported == npm_oracle.digests(files)
