"""Where things are."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASSAY_BUILD", ROOT / "build")).resolve()
SHARED = Path(os.environ.get("ASSAY_SHARED", ROOT.parent / "shared"))
# Packages and tools that the tests fetch, kept between runs.
DOWNLOADS = Path(os.environ.get("ASSAY_DOWNLOADS", ROOT / "build" / "downloads"))
