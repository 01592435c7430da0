"""Declarations, scripts and headers of real packages, against compilers."""
import re
import subprocess

import pytest

from support.archives import npm_tarball, save
from support.cli import report
from support.code_samples import members_of
from support.code_samples import LAYOUTS
from support.downloads import corpus, deb, npm_pack
from support.typescript import assert_same_exports, files_in, run_with_compiler, save_all

TYPED = """
    @reduxjs/toolkit@2.5.0 @sinclair/typebox@0.34.13 @types/express@5.0.0 @types/jest@29.5.14
    @types/lodash@4.17.13 @types/react@19.0.2 ajv@8.17.1 axios@1.7.9 chalk@5.4.1 commander@12.1.0
    date-fns@4.1.0 dayjs@1.11.13 esbuild@0.24.2 fastify@5.2.0 graphql@16.10.0 hono@4.6.15
    immer@10.1.1 moment@2.30.1 openai@4.77.0 pino@9.6.0 postcss@8.4.49 preact@10.25.4
    prettier@3.4.2 rollup@4.29.1 rxjs@7.8.1 type-fest@4.31.0 undici@7.2.0 uuid@11.0.3 vite@6.0.7
    yaml@2.7.0""".split()
MXC = "@microsoft/mxc-sdk@1.0.1"
MODULES = {"child_process", "http", "https", "http2", "net", "tls", "dns", "dgram", "vm"}


@pytest.mark.parametrize("spec", corpus())
def test_corpus_exports_equal_the_compilers(tmp_path, spec):
    assert_same_exports(npm_pack(spec), tmp_path)


@pytest.mark.parametrize("spec", TYPED)
def test_popular_exports_equal_the_compilers(tmp_path, spec):
    entries, _ = assert_same_exports(npm_pack(spec), tmp_path)
    assert entries


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sample_exports_equal_the_compilers(tmp_path, layout):
    manifest, files, _ = LAYOUTS[layout]
    assert_same_exports(save(tmp_path, "a.tgz", npm_tarball(files, **manifest)), tmp_path)


def paths_by_name(items):
    return {item["name"]: {place["path"] for place in item["places"]} for item in items}


@pytest.mark.parametrize("spec", ["next@15.5.4", "vite@6.0.7", "prettier@3.4.2", MXC])
def test_the_scanner_sees_what_a_full_parse_sees(tmp_path, spec):
    save_all(tmp_path, files_in(npm_pack(spec), (".js", ".cjs", ".mjs")))
    parsed = run_with_compiler("typescript_reach.js", tmp_path)
    scripts = report(npm_pack(spec), "--verbose", status=0).json["scripts"]
    uses = paths_by_name(use for group in scripts["capabilities"] for use in group["uses"])
    env = paths_by_name(scripts["env"])
    assert "irregular" not in scripts and any(found["env"] for found in parsed.values())
    missed = [(path, name) for path, found in parsed.items()
              for names, seen in ((MODULES & set(found["modules"]), uses), (found["env"], env),
                                  (["eval"] * found["eval"], uses))
              for name in names if path not in seen.get(name, ())]
    assert not missed


def test_mxc():
    result = report(npm_pack(MXC), status=0).json
    counts = {entry["entry"]: len(entry["exports"]) for entry in result["api"]}
    assert counts == {".": 0, "./v1": 95}
    backend = next(item for item in result["api"][1]["exports"]
                   if item["name"] == "ContainmentBackend")
    assert len(backend["values"]) == 9 and "bubblewrap" in backend["values"]
    whoami = {"path": "dist/diagnostic.js", "line": 33, "detail": "whoami /user /fo csv /nh"}
    assert any(whoami in use["places"] for use in result["scripts"]["capabilities"][0]["uses"])
    assert paths_by_name(result["scripts"]["env"])["MXC_FFI_DIR"] == {"dist/native-library.js"}


def test_switches_inside_zod_schemas_are_members():
    entry, = report(npm_pack("@anthropic-ai/sandbox-runtime@0.0.78"), status=0).json["api"]
    members = {name for item in entry["exports"] for name in members_of(item)}
    assert {"enableWeakerNestedSandbox", "network.allowAllUnixSockets"} <= members


@pytest.mark.parametrize("package, header, exported", [
    ("zlib1g-dev", "zlib.h", "inflate"), ("libsqlite3-dev", "sqlite3.h", "sqlite3_open"),
    ("libarchive-dev", "archive_entry.h", "archive_entry_new"),
    ("libyaml-dev", "yaml.h", "yaml_parser_parse"),
])
def test_header_functions_include_all_that_gcc_sees(tmp_path, package, header, exported):
    subprocess.run(["dpkg-deb", "-x", deb(package), tmp_path], check=True)
    path = tmp_path / "usr/include" / header
    subprocess.run(["gcc", "-fsyntax-only", "-aux-info", tmp_path / "all", "-xc", path], check=True)
    expected = {re.search(r"(\w+) \((?!\*)", line)[1]
                for line in (tmp_path / "all").read_text().splitlines()
                if line.startswith(f"/* {path}:") and " extern " in line}
    ours = {function["name"]: function["exported_by"]
            for item in report(deb(package)).json["headers"] if item["path"].endswith("/" + header)
            for function in item["functions"]}
    assert expected <= set(ours) and len(ours) < 1.25 * len(expected)
    assert ours[exported]


def test_a_switch_that_several_exports_have_is_named_once():
    result = report(npm_pack("@anthropic-ai/sandbox-runtime@0.0.78"), status=0).json
    names = [switch["name"] for switch in result["sandbox_api"]["weakening"]]
    assert names.count("allowAllUnixSockets") == 1
