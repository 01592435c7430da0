"""The commands that no other group times."""
import subprocess
import tempfile

from bench.measure import ASSAY, compare
from support.downloads import npm_pack


def run():
    mxc = npm_pack("@microsoft/mxc-sdk@1.0.1")
    compare("show, against bsdtar -xOf", [ASSAY, "show", mxc, "package.json"],
            ["bsdtar", "-xOf", mxc, "package/package.json"])
    compare("card, against bsdtar -tf", [ASSAY, "card", mxc], ["bsdtar", "-tf", mxc])
    with tempfile.NamedTemporaryFile(suffix=".json") as saved:
        subprocess.run([ASSAY, mxc, "-o", saved.name], check=True)
        compare("render as HTML", [ASSAY, "render", saved.name, "--format", "html"])
