"""Usage: run.py [GROUP...]  Calls run() in each GROUP_bench.py, which prints table rows."""
import importlib
import sys
from pathlib import Path

groups = sys.argv[1:] or sorted(
    path.name.removesuffix("_bench.py") for path in Path(__file__).parent.glob("*_bench.py"))
for group in groups:
    print(f"\n## {group}\n\n| Work | assay | Peer | Ratio | Target |\n|---|---|---|---|---|")
    importlib.import_module(f"bench.{group}_bench").run()
