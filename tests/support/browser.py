"""Headless Chromium. Methods are those of Playwright's Page, and those that browser.cjs adds."""
import json
import os
import shutil
import subprocess
from pathlib import Path

from support.downloads import npm_install

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")


class Browser:
    def __enter__(self):
        modules = npm_install("playwright-core@1.55.0")  # runs on Debian 12's Node.js 18
        self.driver = subprocess.Popen(
            ["node", Path(__file__).with_suffix(".cjs"), CHROMIUM], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={**os.environ, "NODE_PATH": modules})
        return self

    def __exit__(self, *_):
        self.driver.communicate(timeout=60)

    def call(self, method, *args):
        print(json.dumps([method, *args], default=str), file=self.driver.stdin, flush=True)
        reply = json.loads(self.driver.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply.get("result")

    def __getattr__(self, method):
        return lambda *args: self.call(method, *args)

    def open(self, path, width=1280, height=800, **options):
        self.call("open", path.resolve().as_uri(),
                  {"viewport": {"width": width, "height": height}, **options})
