"""The whole denial matrix, from the gate to the receipt."""
import subprocess
import tempfile
from pathlib import Path

from bench.measure import ASSAY, compare
from support.downloads import npm_pack
from support.paths import BUILD
from support.trials import BWRAP, sha256


def run():
    with tempfile.TemporaryDirectory() as folder:
        card = Path(folder) / "card.json"
        for title, artifact, status, target in [
                ("MXC 1.0.1", npm_pack("@microsoft/mxc-sdk@1.0.1"), 1, "under 3 s"),
                ("strict bubblewrap", BWRAP, 0, "")]:
            subprocess.run([ASSAY, "card", artifact, "-o", card], check=True)
            trial = [BUILD / "assay-trial", card, "--allow-execution", sha256(artifact)]
            # MXC leaks, which is exit 1; any other status means that the matrix was not run.
            compare(f"trial of {title}", ["sh", "-c", f'"$@"; [ $? = {status} ]', "sh", *trial],
                    target=target, runs=5)
