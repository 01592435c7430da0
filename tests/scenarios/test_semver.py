"""Versions, ranges and the choice among them, against the modules that npm itself uses."""
import itertools
import json
import random
import shutil
import subprocess

from support.archives import npm_tarball
from support.cli import report
from support.downloads import npm_install
from support.npm_oracle import NPM
from support.paths import ROOT
from support.registry import Registry

SATISFIES = """
const semver = require('semver')
const judge = range => semver.validRange(range, true) === null ? 'invalid'
    : input.versions.map(version => +semver.satisfies(version, range, true)).join('')
output = input.ranges.map(judge)
"""
PICK = """
const pick = require('npm-pick-manifest')
output = input.map(([packument, wanted]) => {
    try { return `${packument.name}@${pick(packument, wanted).version}` } catch { return null }
})
"""
PRERELEASES = ["0", "1", "10", "alpha", "alpha.1", "alpha.10", "alpha.beta", "beta", "rc-1", "01"]


def ask_npm(script, question):
    modules = npm_install(NPM) / "npm" / "node_modules"
    program = ("const input = JSON.parse(require('fs').readFileSync(0)); let output\n"
               f"{script}\nconsole.log(JSON.stringify(output))")
    return json.loads(subprocess.check_output(
        [shutil.which("node"), "-e", program], input=json.dumps(question).encode(),
        env={"NODE_PATH": str(modules)}))


def some_partial(rng):
    parts = [rng.choice("0011223") for _ in range(rng.choice([1, 2, 3, 3, 3]))]
    if rng.random() < 0.2:
        parts[rng.randrange(len(parts))] = rng.choice("xX*")
    text = rng.choice([""] * 8 + ["v", "="]) + ".".join(parts)
    if len(parts) == 3 and rng.random() < 0.3:
        text += rng.choice(["-", "-", "-", ""]) + rng.choice(PRERELEASES)
    return text + rng.choice([""] * 12 + ["+build.5"])


def some_set(rng):
    if rng.random() < 0.15:
        return f"{some_partial(rng)} - {some_partial(rng)}"
    operators = ["", "", "^", "^", "~", "~>", ">", ">=", "<", "<=", "="]
    words = [rng.choice(operators) + rng.choice(["", "", "", " "]) + some_partial(rng)
             for _ in range(rng.choice([1, 1, 2, 3]))]
    if rng.random() < 0.05:
        words.insert(rng.randrange(len(words) + 1), rng.choice(["and", "&&", "1.2.3.4", "-"]))
    return rng.choice([" ", "  "]).join(words)


def some_range(rng):
    return rng.choice(["||", " || "]).join(some_set(rng) for _ in range(rng.choice([1, 1, 2, 3])))


def test_ranges_agree_with_npm(tmp_path):
    sources = ["tests/support/semver_driver.c", "formats/npm/semver.c",
               *(f"formats/base/{name}.c"
                 for name in ("arena", "bytes", "memory", "pages", "slab"))]
    subprocess.run(["cc", "-D_GNU_SOURCE", "-I.", "-o", tmp_path / "driver", *sources,
                    "-ljansson", "-lcrypto"], cwd=ROOT, check=True)
    rng = random.Random(1)
    releases = [".".join(parts) for parts in itertools.product("0123", repeat=3)]
    versions = releases + [f"{rng.choice(releases)}-{rng.choice(PRERELEASES)}" for _ in range(60)]
    versions += ["v1.2.3", "=1.2.3", "01.2.3", "1.2.3beta", "1.2.3+a", "1.2.3+", "1.2", "1.2.34.5",
                 "1.2.3-", "1.2.3-a..b", "9007199254740992.0.0", "9007199254740991.0.0", "x"]
    ranges = ["", "*", "latest", "||", "1 ||", "* || 1.0.0-alpha", ">*", "<=*", ">= v1", "^0.0",
              "^9007199254740991", "1.2.34.5", "99999999999999999999", "1.x.3", "^1.x.3", ">"]
    ranges += [some_range(rng) for _ in range(3000)]
    ours = subprocess.check_output([tmp_path / "driver"], text=True,
                                   input="\n".join(["\t".join(versions), *ranges, ""])).split()
    theirs = ask_npm(SATISFIES, {"versions": versions, "ranges": ranges})
    assert len(ours) == len(theirs) and len(set(theirs)) > 500
    differing = [text for text, a, b in zip(ranges, ours, theirs) if a != b]
    assert not differing, sorted(differing, key=len)[:30]


def test_the_version_chosen_is_npms():
    rng = random.Random(2)
    tarball = npm_tarball()
    questions = []
    with Registry() as registry:
        for name in (f"p{index}" for index in range(12)):
            for _ in range(rng.choice([1, 4, 25])):
                version = ".".join(rng.choices("0123", k=3)) + rng.choice(["", "", "", "-beta"])
                registry.publish(tarball, tag=rng.choice(["latest", "next", None]), name=name,
                                 version=version, deprecated=rng.choice(["", False, "old"]))
            wanted = ["*", "x", "latest", "next", version, f"v{version}"]
            wanted += [some_range(rng) for _ in range(6)]
            questions += [(registry.packuments[name], each) for each in wanted]
        result = report("inspect", "--registry", registry.url,
                        *(f"npm:{packument['name']}@{wanted}" for packument, wanted in questions))
    expected = [choice for choice in ask_npm(PICK, questions) if choice]
    reports = [json.loads(line) for line in result.out.splitlines()]
    assert 50 < len(expected) < len(questions)
    assert [each["artifact"]["source"] for each in reports
            if each["artifact"].get("sha256")] == expected
