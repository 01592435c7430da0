"""One saved document of each kind, made by the programs from packages whose text is hostile."""
import json
import re
import shutil
import subprocess
import unicodedata

from support import binaries
from support.archives import npm_tarball, save, zip_of
from support.cli import assay, report
from support.lockfiles import package_lock
from support.native_parts import auditable, section
from support.registry import integrity

MARKUP = ("<img src=x onerror=alert(1)></script><!--\"'><svg/onload=alert(2)> [here](0) {0}"
          " [link](http://evil.test) ![image](//evil.test/i) www.evil.test a@evil.test @mention"
          " #12 :smile: $x$ **b** _i_ \\| | ` ``` &lt;")
CONTROLS = "\x1b[31m\x1b]8;;x\x07\x9b2J\r\n# heading\n\u202e\u2066\u200b\u2028\U000e0041"
POISON = MARKUP + CONTROLS
NAME = re.sub(r"[/\\\n]", "", POISON)[-120:] + "<b onclick=x>"
# Written as the byte 0xff.
ILL_FORMED = "\udcff"

FORMATS = {
    "report": ["text", "json", "markdown", "html", "sarif", "cyclonedx"],
    "verification": ["text", "json", "markdown", "html", "sarif", "cyclonedx"],
    "lockfile": ["text", "json", "markdown", "html", "sarif", "cyclonedx"],
    "diff": ["text", "json", "markdown", "html", "sarif"],
    "card": ["text", "json", "markdown", "html"],
    "receipt": ["text", "json", "markdown", "html"],
    "receipt-diff": ["text", "json", "markdown", "html", "sarif"],
}


def active_characters(text):
    """Those that steer a terminal, reorder text or hide."""
    return {c for c in text if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp")} - {"\n"}


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from strings_in(item)


def rewritten(value, change):
    """A copy with change(leaf) for every leaf but the schema."""
    if isinstance(value, dict):
        return {key: item if key == "schema" else rewritten(item, change)
                for key, item in value.items()}
    return [rewritten(item, change) for item in value] if isinstance(value, list) else change(value)


def poisoned(document):
    return rewritten(document, lambda leaf: leaf + POISON if isinstance(leaf, str) else leaf)


def hostile_package(version="2.0.0"):
    literal = json.dumps(POISON + version)
    program = binaries.elf(["socket"], strings=["bwrap", "--unshare-pid", "http://evil.test/<b>"],
                           source=section(".dep-v0", auditable({"name": POISON, "version": "1"})))
    manifest = {"name": POISON, "version": version + POISON, "description": POISON,
                "license": POISON, "repository": POISON, "scripts": {"install": POISON + version},
                "dependencies": {POISON: "git://evil.test/" + POISON + version},
                "engines": {POISON: POISON}, "bin": {POISON: "index.js"}}
    files = {
        "package.json": json.dumps(manifest).encode().replace(b"<img", b"\xff\xc2<img"),
        ILL_FORMED + "<b>.js": b"process.env['\xff\x9b']",
        f"{NAME}/{NAME}{version}": (program, 0o4755),
        f"{NAME}.zip": zip_of({NAME: program}),
        "index.js": f"require('child_process').exec({literal}); process.env[{literal}]",
        "index.d.ts": f"/** {POISON} */ export type T = {literal}; export {{ T as {literal} }};",
        "node_modules/in/package.json": json.dumps({"name": POISON, "version": POISON}),
    }
    return npm_tarball(files)


def trial(card):
    """The receipt of the card in this file."""
    digest = json.loads(card.read_text())["artifact"]["sha256"]
    return report(card, "--allow-execution", digest, program="assay-trial").json


def make(folder):
    """Maps each key of FORMATS to a document."""
    old = save(folder, "old.tgz", hostile_package("1.0.0"))
    new = save(folder, NAME + ILL_FORMED + ".tgz", hostile_package())
    entry = {"version": "2.0.0", "resolved": "file:old.tgz",
             "integrity": integrity(old.read_bytes())}
    lockfile = save(folder, "package-lock.json", package_lock({"a": entry}))
    card = folder / "card.json"
    assay("card", shutil.which("bwrap"), "-o", card, status=0)
    receipt = trial(card)
    leaky = {**receipt, "tests": [{**test, "outcome": "allowed"} for test in receipt["tests"]]}
    receipts = [save(folder, f"{i}.json", json.dumps(r)) for i, r in enumerate([receipt, leaky])]
    return {
        "report": report(new).json,
        "verification": report("verify", new, "--sha256", "0" * 64).json,
        "lockfile": report(lockfile, "--offline").json,
        "diff": report("diff", old, new, "--patch").json,
        "card": json.loads(card.read_text()),
        "receipt": receipt,
        "receipt-diff": report("diff", *receipts).json,
    }


def render(document, form, *args, **options):
    return assay("render", "-", "--format", form, *args, input=json.dumps(document).encode(),
                 **options)


def markdown_tree(text):
    """As GitHub's own parser reads it, in XML."""
    extensions = "-e table -e autolink -e strikethrough -e tasklist".split()
    return subprocess.run(["cmark-gfm", "-t", "xml", *extensions], input=text, text=True,
                          capture_output=True, check=True).stdout
