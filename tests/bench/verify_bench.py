"""Checking one digest, beside sha256sum."""
from bench.measure import ASSAY, compare
from support.downloads import npm_pack
from support.lists import hex_of


def run():
    tarball = npm_pack("@microsoft/mxc-sdk@1.0.1")
    compare("verify --sha256, MXC 1.0.1; sha256sum",
            [ASSAY, "verify", tarball, "--sha256", hex_of(tarball.read_bytes())],
            ["sha256sum", tarball], target="0.40")
