"""Generated tarballs give the files that npm's own unpacking gives."""
import json
import os
import random

import pytest

from support import npm_oracle, odd_tarballs
from support.archives import save
from support.cli import report

SEEDS = int(os.environ.get("ASSAY_PROPERTY_SEEDS", 3))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_agrees_with_npm(tmp_path, seed):
    generator = random.Random(seed)
    tarballs = [save(tmp_path, f"{i}.tgz", odd_tarballs.tarball(generator)) for i in range(150)]
    reports = map(json.loads, report("--as", "npm", *tarballs).bytes.splitlines())
    unpacked = npm_oracle.unpack(tarballs)
    assert sum(map(bool, unpacked)) > 100
    for tarball, ours, theirs in zip(tarballs, reports, unpacked, strict=True):
        if not theirs:
            assert theirs is None or not ours["complete"], tarball
            continue
        assert npm_oracle.reported_digests(ours) == npm_oracle.digests(theirs), tarball
        assert ({file["path"]: file["mode"] for file in ours["files"]} ==
                {name: path.stat().st_mode & 0o7777 for name, path in theirs.items()}), tarball
