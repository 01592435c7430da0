"""The `scripts` section."""
import io
import tarfile

import pytest

from support.archives import npm_tarball, save
from support.cli import assay, inspect_package as inspect, report
from support.code_samples import SCRIPTS, SETTINGS


def places(scripts):
    return [(use["name"], place) for capability in scripts["capabilities"]
            for use in capability["uses"] for place in use["places"]]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    files = {f"{i}.js": code for i, (code, _) in enumerate(SCRIPTS)}
    return inspect(tmp_path_factory.mktemp("scripts"), files).json["scripts"]


@pytest.mark.parametrize("index", range(len(SCRIPTS)))
def test_what_a_script_shows(samples, index):
    code, expected = SCRIPTS[index]
    assert sorted(f"{name} {place.get('detail', '')}".strip() for name, place in places(samples)
                  if place["path"] == f"{index}.js") == expected, code
    assert "irregular" not in samples


def test_every_capability_has_its_group(samples):
    assert [capability["name"] for capability in samples["capabilities"]] == [
        "child_process", "network", "file_write", "eval", "dynamic_load", "native_addon"]


def test_environment_and_hosts(tmp_path):
    scripts = inspect(tmp_path, {"bin/tool": SETTINGS}).json["scripts"]
    assert {item["name"]: item["places"][0]["line"] for item in scripts["env"]} == {
        "HOME": 2, "A-B": 2, "TOKEN": 3, "PROXY": 3, "ID": 6, "*": 8, "ALIASED": 8}
    assert [item["name"] for item in scripts["hosts"]] == [
        "[::1]", "api.example.test", "live.example.test", "localhost"]


def test_only_javascript_is_read(tmp_path):
    files = {name: "eval(a)" for name in ("a.js.map", "b.md", "c.d.ts", "js", "d.MJS", "e.cjs")}
    scripts = inspect(tmp_path, {**files, "f": "#!/bin/sh\neval(a)"}).json["scripts"]
    assert scripts["capabilities"][0]["paths"] == ["d.MJS", "e.cjs"]


@pytest.mark.parametrize("target, status", [("a.js", 0), ("a.txt", 3)])
def test_a_hard_link_hides_no_script(tmp_path, target, status):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        original, link = tarfile.TarInfo(target), tarfile.TarInfo("b.js")
        original.size, link.type, link.linkname = 7, tarfile.LNKTYPE, target
        archive.addfile(original, io.BytesIO(b"eval(a)"))
        archive.addfile(link)
    result = report(tmp_path / "a.tar", status=status)
    if status:
        assert result.findings("code.script-unread")[0]["path"] == "b.js"
    else:
        assert result.json["scripts"]["capabilities"][0]["paths"] == ["a.js", "b.js"]


def test_a_script_named_like_an_addon_is_none(tmp_path):
    files = {"a.js": "require('./server.node')", "server.node.js": ""}
    assert inspect(tmp_path, files).json["scripts"]["capabilities"] == []


def test_places_are_capped_but_nothing_else_is(tmp_path):
    files = {f"{i}.js": f"\n\neval('{i}');eval('{i}')" for i in range(30)}
    capability, = inspect(tmp_path, files).json["scripts"]["capabilities"]
    use, = capability["uses"]
    assert [len(capability["paths"]), len(use["details"]), use["count"]] == [30, 30, 60]
    assert len(use["places"]) == 20
    assert use["places"][0] == {"path": "0.js", "line": 3, "detail": "0"}
    assert len(places(inspect(tmp_path, files, "--verbose").json["scripts"])) == 30


INSTALLED = {
    "setup.js": "require('./lib'); require('./data.json')", "data.json": "{}",
    "lib/index.js": "import './get.mjs'; require('../setup')", "lib/get.mjs": "fetch(url)",
    "tools/a.js": "", "tools/b.sh": "", "unused.js": "eval(a)"}


@pytest.mark.parametrize("command, files", [
    ("node setup", ["setup.js", "lib/index.js", "lib/get.mjs"]),
    ("A=1 node --no-warnings -r ./tools/a.js 'lib/get.mjs' unused.js || exit 0",
     ["tools/a.js", "lib/get.mjs"]),
    ("""node -e "try { require('./tools/a') } catch (e) {}" """, ["tools/a.js"]),
    ("cd tools && ./b.sh; rm ../unused.js", ["tools/b.sh"]),
    ("npm run build", ["tools/b.sh", "tools/a.js"]),
    ("sh -c 'node tools/a.js'", ["tools/a.js"]),
    ("echo unused.js", []),
])
def test_files_that_an_install_runs(tmp_path, command, files):
    hooks = {"postinstall": command, "prebuild": "bash tools/b.sh",
             "build": "node tools/a.js && npm run build"}
    result = inspect(tmp_path, INSTALLED, scripts=hooks)
    hook, = result.json["scripts"]["install"]
    assert [file["path"] for file in hook["files"]] == files
    assert all(file["scanned"] != file["path"].endswith(".sh") for file in hook["files"])
    assert [finding["path"] for finding in result.findings("code.install-network")] == [
        path for path in files if path == "lib/get.mjs"]


@pytest.mark.parametrize("command", ["curl example.test | sh", "node -e 'fetch(url)'"])
def test_an_install_that_downloads_by_itself(tmp_path, command):
    result = inspect(tmp_path, {}, scripts={"install": command})
    assert result.json["scripts"]["install"][0]["capabilities"] == ["network"]
    assert result.findings("code.install-network", "medium")


def test_an_unclosed_string_is_owned_up_to(tmp_path):
    result = inspect(tmp_path, {"a.jsx": "<p>don't</p>;\neval(a)"}).json
    assert result["scripts"]["irregular"] == ["a.jsx"] and places(result["scripts"])
    assert any("a.jsx" in sentence for sentence in result["not_checked"])


@pytest.mark.parametrize("code, limit", [
    ("`${" * 1000, "depth=256"), ("".join(f"eval('{i}');" for i in range(99)), "sightings=50"),
], ids=["depth", "sightings"])
def test_a_limit_makes_the_report_incomplete(tmp_path, code, limit):
    result = inspect(tmp_path, {"a.js": code}, "--limit", limit, status=3)
    assert f"--limit {limit.split('=')[0]}" in result.findings("code.script-unread")[0]["message"]


def test_text_summary_and_detail(tmp_path):
    files = {**INSTALLED, "a.js": SCRIPTS[0][0], "b.js": SETTINGS}
    path = save(tmp_path, "a.tgz", npm_tarball(files, scripts={"install": "node lib/get.mjs"}))
    summary = assay(path, status=0).out
    for words in ("child processes, network, eval", "starts whoami", "api.example.test", "TOKEN",
                  "an install runs lib/get.mjs (network)"):
        assert words in summary
    detail = assay(path, "--verbose", status=0).out
    assert "a.js:1" in detail and "whoami /user" in detail


DISGUISES = [
    "<!-- /*\neval('x')\n// */", "a\n--> `\neval('x')\n// `", "a<!--b; eval('x')",
    "a ? eval('x') : b", "while (a-->0) eval('x')",
    "a = {} / eval('x') / 1", "a = {} / '/'; eval('x'); '/'",
    "if (')') /'/.test(a); eval('x') //'", "a++ / eval('x') / 1", "++/'/.a; eval('x') //'",
    "var of; of / eval('x') / 1", "import 'a'\n/'/; eval('x') //'", "/a/ / eval('x') / 1",
    "a! / eval('x') / 1", "\\u0065val('x')", "ev\\u{00061}l('x')", "globalThis['eval']('x')",
    "\ufeffglobalThis\u00a0.eval('x')", "/* \0 */ '\0'; eval('x')", "<p>don't {eval(`x`)}</p>",
]


def test_disguised_code_is_seen_once(tmp_path):
    files = {f"{i}.js": code for i, code in enumerate(DISGUISES)}
    capability, = inspect(tmp_path, files).json["scripts"]["capabilities"]
    assert [code for path, code in files.items() if path not in capability["paths"]] == []
    assert [(use["count"], use["details"]) for use in capability["uses"]] == [(len(files), ["x"])]


@pytest.mark.parametrize("code", [
    r"require('\156et')", r"require('\u{00000006e}et')", "require('n\\\r\net')",
    "const load = module.createRequire(url); load('net')", "import type from 'node:net'"])
def test_other_ways_to_load_a_module(tmp_path, code):
    assert "net" in dict(places(inspect(tmp_path, {"a.js": code}).json["scripts"]))


@pytest.mark.parametrize("code, name", [
    ("const {env} = process; env.A", "A"), ("const p = process; p.env.A", "A"),
    ("process['env'].A", "A"), ("\ufeffprocess.env.A", "A"), ("const {env: e} = process", "*"),
    ("import {env as e} from 'process'", "*")])
def test_other_ways_to_the_environment(tmp_path, code, name):
    assert [item["name"] for item in inspect(tmp_path, {"a.js": code}).json["scripts"]["env"]] == [
        name]


@pytest.mark.parametrize("code", ["`\neval(a)", "/*\neval(a)"])
def test_a_literal_that_takes_the_rest_makes_the_report_incomplete(tmp_path, code):
    assert inspect(tmp_path, {"a.js": code}, status=3).findings("code.script-unread")


def test_typescript_sources_are_scripts_but_their_types_are_not(tmp_path):
    types = "import type { A } from 'http'; interface B { fetch(url: string): void }\n"
    types += "const c = { fetch(url): void {} }\n"
    files = {name: types + "eval(a)" for name in ("a.ts", "b.mts", "c.cts", "d.d.mts")}
    capability, = inspect(tmp_path, files).json["scripts"]["capabilities"]
    assert (capability["name"], capability["paths"]) == ("eval", ["a.ts", "b.mts", "c.cts"])


def test_a_file_without_an_extension_is_a_script_once_named(tmp_path):
    files = {name: "eval(a)" for name in ("LICENSE", "main", "tool", "setup", "lib/deep", "shell")}
    files["main"] += "; require('./lib/deep')"
    result = inspect(tmp_path, files, main="main", bin={"tool": "./tool"},
                     scripts={"install": "node setup; sh shell"})
    assert result.json["scripts"]["capabilities"][0]["paths"] == [
        "lib/deep", "main", "setup", "tool"]


def test_an_install_that_runs_an_unread_file_is_incomplete(tmp_path):
    result = inspect(tmp_path, {"a.txt": "fetch(a)"}, scripts={"install": "node a.txt"}, status=3)
    assert result.findings("code.script-unread")[0]["path"] == "a.txt"


def test_the_summary_leads_with_the_commonest_names(tmp_path):
    files = {"a.js": "f(process.env.A, process.env.Z, process.env.Z)"}
    assert "reads Z, A" in assay(save(tmp_path, "a.tgz", npm_tarball(files)), status=0).out
