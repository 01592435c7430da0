from bench.measure import ASSAY, compare
from support.downloads import npm_install, npm_pack


def run():
    sides = [npm_pack(f"@microsoft/mxc-sdk@{version}") for version in ("0.9.0", "1.0.1")]
    bun = npm_install("@oven/bun-linux-x64") / "@oven/bun-linux-x64/bin/bun"
    peer = [bun, "pm", "diff", *sides]
    compare("diff MXC 0.9.0 to 1.0.1, beside bun pm diff", [ASSAY, "diff", *sides], peer,
            "1.00, in half its memory")
    compare("the same with --patch", [ASSAY, "diff", *sides, "--patch"], peer)
