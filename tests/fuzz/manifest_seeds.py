import json

from support import lockfiles, manifests
from support.registry import integrity

ENTRY = {"version": "1.0.0", "resolved": "https://example.test/a/-/a-1.0.0.tgz",
         "integrity": integrity(b"")}
SPECS = ["^1", "npm:b@1", "o/r#v1", "https://github.com/o/r", "https://example.test/a.tgz",
         "file:../a.tgz", "link:a", "workspace:*", "odd:x"]
NPM = [
    {"name": "@s/a", "version": "v1.0.0-b+1", "licenses": [{"type": "MIT"}, "ISC"],
     "bin": "../a/./b", "repository": {"url": "o/r"}, "scripts": {"install": "a", "prepare": "b"},
     "os": "linux", "cpu": ["x64"], "engines": ["node >=1"],
     "exports": {".": "./a.js", "./b": None},
     "dependencies": {f"d{i}": spec for i, spec in enumerate(SPECS)}, "bundleDependencies": True,
     "optionalDependencies": {"d0": "1"}, "peerDependencies": {"p": "1"},
     "peerDependenciesMeta": {"p": {"optional": True}}},
    {"bin": {"c:d": "a/../b"}, "exports": "./a.js", "bundledDependencies": ["a"]},
    {"bin": ["a/b"]},
    [],
]
PNPM = """lockfileVersion: {}
packages:
  /@s/a/1.0.0_b@1.0.0: {{resolution: {{integrity: sha1-x, tarball: 'file:a.tgz'}}, dev: true}}
  example.test/a/abc: {{name: a, version: 1.0.0, resolution: {{type: git, repo: r, commit: c}}}}
  file:b: {{name: b, resolution: {{type: directory, directory: b}}, os: [linux]}}
  /c@1.0.0(b@1.0.0): {{resolution: {{type: binary}}}}
snapshots: {{'file:b': {{}}, 'absent@1': {{}}}}
"""
LOCKFILES = [
    lockfiles.package_lock(
        {"a": {**ENTRY, "name": "b", "hasInstallScript": True},
         "c": {"link": True, "resolved": "c"},
         "a/node_modules/d": {"version": "1.0.0", "inBundle": True, "dev": True}},
        dependencies={"e": "npm:b@1", "f": "o/r"}),
    json.dumps({"lockfileVersion": 1, "dependencies": {
        "a": {**ENTRY,
              "dependencies": {f"d{i}": {"version": spec} for i, spec in enumerate(SPECS)}},
        "b": 1}}),
    lockfiles.yarn_lock({'a@^1, "b\\u0041@npm:a@1"': ENTRY, '"g@o/r"': ENTRY,
                         "c@1": {"version": "1", "resolved": "http://a.test/c#" + "a" * 40}})
    + '  dependencies:\n    a "^1"\n',
    lockfiles.YARN_HEADER + 'a@1:\n  version "1\n',
    lockfiles.berry_lock([("a", "1.0.0")]) + "".join(
        f'k{i}: {{resolution: "a@{place}"}}\n'
        for i, place in enumerate(["patch:a", "workspace:.", "https://example.test/a#commit=1"])),
    lockfiles.pnpm_lock({"a@1.0.0": ENTRY}),
    *[PNPM.format(version)
      for version in ("5.4", "'6.0'", "7", "*a", "[", "1\nlockfileVersion: 2")],
    lockfiles.bun_lock({"a@1.0.0": ENTRY, "b@github:o/r": ENTRY, "c@root:": ENTRY}) + "/* end */",
    "#!/usr/bin/env bun\nbun-lockfile-format-v0\n",
]


def seeds():
    texts = [manifests.NUSPEC, manifests.METADATA, manifests.CONTROL, manifests.INDEX,
             manifests.POM]
    for choice, text in enumerate(texts):
        yield bytes([choice]) + text.encode()
    for manifest in NPM:
        yield bytes([len(texts)]) + json.dumps(manifest).encode()
    for text in LOCKFILES:
        for choice in range(10, 15):
            yield bytes([choice]) + text.encode()
