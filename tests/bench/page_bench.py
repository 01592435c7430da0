"""How soon the page for a large package can be used, by Chromium's own clock."""
import statistics
import tempfile
from pathlib import Path

from support.browser import Browser
from support.cli import assay
from support.downloads import npm_pack

# Each ends once a frame has been drawn.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
LOAD = f"(async () => {{ {PAINTED}; return performance.now(); }})()"
SEARCH = f"""(async () => {{
    const start = performance.now(), input = document.getElementById("search");
    input.value = "server";
    input.dispatchEvent(new Event("input"));
    {PAINTED};
    return performance.now() - start;
}})()"""


def run():
    with tempfile.TemporaryDirectory() as folder, Browser() as browser:
        page = Path(folder) / "next.html"
        assay(npm_pack("next@15.5.4"), "-o", page, status=0)
        rounds = []
        for _ in range(7):
            browser.open(page)
            rounds.append((browser.evaluate(LOAD), browser.evaluate(SEARCH)))
    load, search = map(statistics.median, zip(*rounds))
    print(f"| Open the page for next | {load:.0f} ms | | | 1,000 ms |")
    print(f"| Its first search | {search:.0f} ms | | | |")
