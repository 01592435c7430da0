"""Each format, for each kind of document; `render`; and -o."""
import json
import os
import re
import resource
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from jsonschema import ValidationError

from support import binaries, documents
from support.archives import npm_tarball, save
from support.cli import assay, report
from support.documents import FORMATS, active_characters, poisoned, render, rewritten, strings_in
from support.native_parts import auditable, section
from support.registry import Registry
from support.schemas import valid_cyclonedx, valid_sarif

PAIRS = [(kind, form) for kind, forms in FORMATS.items() for form in forms]
PROSE = {"document", "heading", "paragraph", "text", "strong", "code", "code_block", "table",
         "table_header", "table_row", "table_cell"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return documents.make(tmp_path_factory.mktemp("documents"))


@pytest.fixture
def package(tmp_path):
    crate = {"name": "ring", "version": "0.17.14+1", "source": "elsewhere"}
    listing = section(".dep-v0", auditable(crate))
    files = {"bin/a": (binaries.elf(source=listing), 0o4755),
             "bin/b": (binaries.elf(["socket"], source=listing), 0o755),
             "fat.dylib": binaries.universal(binaries.macho(library=True),
                                             binaries.macho(library=True, arch="x86_64")),
             "node_modules/in/package.json": '{"name": "in", "version": "2.0.0"}'}
    return save(tmp_path, "a b.tgz",
                npm_tarball(files, name="@s/a", license="MIT", scripts={"install": "make"}))


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= set(attributes)

    def handle_data(self, data):
        self.text += data


def check_markdown(result):
    nodes = [(node.tag.partition("}")[2], node.text or "")
             for node in ElementTree.fromstring(documents.markdown_tree(result.out)).iter()]
    assert {tag for tag, _ in nodes} <= PROSE
    assert not any(re.search(r"[@#$]|:\w|evil", text) for tag, text in nodes if tag == "text")
    assert not any(tag == "heading" and "heading" in text for tag, text in nodes)


def check_html(result):
    page = Markup(result.out)
    assert "img" not in page.tags and page.tags.count("script") <= 3
    for name, value in page.attributes:
        assert not name.startswith("on") and name not in ("src", "style")
        assert name != "href" or re.fullmatch(r"#[a-z0-9-]+|data:,", value)


def check_sarif(result):
    run, = valid_sarif(result.json)["runs"]
    assert not active_characters("".join(strings_in(run)))
    for found in run["results"]:
        assert not re.search(r"[][{}]", re.sub(r"\\.|{{|}}", "", found["message"]["text"]))


def check_cyclonedx(result):
    assert not active_characters("".join(strings_in(valid_cyclonedx(result.json))))


CHECKS = {"text": lambda result: None, "json": lambda result: result.json, "html": check_html,
          "markdown": check_markdown, "sarif": check_sarif, "cyclonedx": check_cyclonedx}


@pytest.mark.parametrize("kind, form", PAIRS)
def test_hostile_text_is_inert(saved, kind, form):
    for document in saved[kind], poisoned(saved[kind]):
        result = render(document, form, "--verbose")
        assert not active_characters(result.bytes.decode())
        CHECKS[form](result)
    assert "evil.test" in result.out


@pytest.mark.parametrize("kind, form", PAIRS)
def test_edited_document_still_renders(saved, kind, form):
    for leaf in None, -1, "", [{}], 1e300:
        result = render(rewritten(saved[kind], lambda _: leaf), form, "--verbose")
        assert result.out and (result.status != 0 or kind == "card")
        if form in ("sarif", "cyclonedx"):
            CHECKS[form](result)


@pytest.mark.parametrize("kind", FORMATS)
def test_other_combinations_are_usage_errors(saved, kind):
    assert render(saved[kind], "json").json == saved[kind]
    for form in CHECKS.keys() - FORMATS[kind]:
        result = render(saved[kind], form, status=2)
        assert form in result.err and not result.out


@pytest.mark.parametrize("kind, status", [
    ("verification", 1), ("card", 0), ("receipt", 0), ("receipt-diff", 1)])
def test_render_judges_again(saved, kind, status):
    render(saved[kind], "text", status=status)


@pytest.mark.parametrize("form", FORMATS["report"])
def test_saved_report_renders_the_same(package, form):
    direct = assay(package, "--format", form, "--fail-on", "medium", status=1)
    document = report(package).json
    package.unlink()
    assert render(document, form, "--fail-on", "medium", status=1).bytes == direct.bytes


@pytest.mark.parametrize("kind", FORMATS)
def test_html_holds_every_section_of_the_text(saved, kind):
    text = Markup(render(saved[kind], "html").out).text
    headings = re.findall(r"^\S.*", render(saved[kind], "text", "--verbose").out, re.M)
    assert headings and [heading for heading in headings if heading not in text] == []


def test_render_refuses_other_files(tmp_path, saved):
    assert "schema" in assay("render", save(tmp_path, "a.json", '{"a": 1}'), status=3).err
    assert "line 2" in assay("render", save(tmp_path, "b.json", '{\n"a"'), status=3).err
    assert "missing" in assay("render", "missing", status=3).err
    mixed = save(tmp_path, "c.json", json.dumps(saved["card"]) + json.dumps(saved["report"]))
    assert "different kinds" in assay("render", mixed, status=2).err


def test_several_targets(package):
    assert len(report(package, package).out.splitlines()) == 2
    assert len(re.findall("^## ", assay(package, package, "--format", "markdown").out, re.M)) == 2
    for form in "html", "cyclonedx":
        assert "one target" in assay(package, package, "--format", form, status=2).err


def test_markdown_fits_a_comment(package):
    many = "\n".join([report(package).out] * 200).encode()
    short, whole = (assay("render", "-", "--format", "markdown", *extra, input=many)
                    for extra in ([], ["--verbose"]))
    assert 50000 < len(short.out) < 65536 < len(whole.out)
    assert "of 200 results are not shown" in short.out and "not shown" not in whole.out
    check_markdown(short)


def test_long_patch_leaves_room_for_the_findings(tmp_path):
    old = save(tmp_path, "old.tgz", npm_tarball())
    new = save(tmp_path, "new.tgz",
               npm_tarball({"a.txt": "```\n" * 30000}, scripts={"install": "a"}))
    result = assay("diff", old, new, "--patch", "--format", "markdown")
    assert len(result.out) < 65536 and "### Findings" in result.out.partition("Cut short")[2]
    check_markdown(result)


@pytest.mark.parametrize("line", ["1. a", "1) a", "- a", "---", "    a", "> a", "[a]: b", "a | b"])
def test_markdown_line_stays_a_line(saved, line):
    text = render({**saved["report"], "not_checked": [line]}, "markdown").out
    last = ElementTree.fromstring(documents.markdown_tree(text))[-1]
    assert last.tag.endswith("}paragraph") and "".join(node.text for node in last) == line.strip()


def uri_of(found):
    return found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


def test_sarif(package):
    findings = report(package).json["findings"]
    run, = valid_sarif(assay(package.name, "--format", "sarif", cwd=package.parent).json)["runs"]
    assert [found["ruleId"] for found in run["results"]] == [found["rule"] for found in findings]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {f["rule"] for f in findings}
    setuid, = (found for found in run["results"] if found["ruleId"] == "archive.setuid")
    assert setuid["level"] == "warning"
    assert uri_of(setuid) == "a%20b.tgz/bin/a"
    assert run["invocations"][0]["executionSuccessful"]


def test_sarif_names_every_file_of_a_finding(tmp_path):
    target = save(tmp_path, "a.tgz", npm_tarball({"a.exe": binaries.pe(), "b.exe": binaries.pe()}))
    run, = valid_sarif(assay(target, "--format", "sarif").json)["runs"]
    unsigned, = (found for found in run["results"] if found["ruleId"] == "native.unsigned")
    assert uri_of(unsigned).endswith("a.tgz/a.exe")
    assert [place["message"]["text"] for place in unsigned["relatedLocations"]] == ["b.exe"]


def test_sarif_of_trouble(package, saved):
    mismatch, = render(saved["verification"], "sarif").json["runs"][0]["results"]
    assert mismatch["level"] == "error"
    package.write_bytes(package.read_bytes()[:-200])
    run, = assay(package, "--format", "sarif").json["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    escaping = save(package.parent, "e.tgz", npm_tarball({"../../x": "a"}))
    run, = assay(escaping, "--format", "sarif", status=1).json["runs"]
    assert set(map(uri_of, run["results"])) == {escaping.as_uri()}


def test_cyclonedx(package):
    bom = valid_cyclonedx(assay(package, "--format", "cyclonedx", status=0).json)
    subject, parts = bom["metadata"]["component"], {c["bom-ref"]: c for c in bom["components"]}
    ring = "pkg:cargo/ring@0.17.14%2B1"
    inspected = report(package).json
    assert subject["purl"] == "pkg:npm/%40s/a@1.0.0"
    assert {"alg": "SHA-256", "content": inspected["artifact"]["sha256"]} in subject["hashes"]
    assert [c["bom-ref"] for c in bom["components"]] == [
        "file:bin/a", ring, "file:bin/b", "file:fat.dylib", "pkg:npm/in@2.0.0"]
    assert parts["file:bin/a"]["hashes"][0]["content"] == inspected["files"][0]["sha256"]
    assert parts[ring]["evidence"]["occurrences"] == [{"location": "bin/a"}, {"location": "bin/b"}]
    assert {p["value"] for p in parts["file:fat.dylib"]["properties"]
            if p["name"] == "assay:arch"} == {"aarch64", "x86_64"}
    graph = {node["ref"]: node["dependsOn"] for node in bom["dependencies"]}
    assert graph["file:bin/b"] == [ring] and set(graph[subject["bom-ref"]]) == parts.keys() - {ring}


def test_schemas_refuse_what_is_wrong(saved):
    log, bom = (render(saved["report"], form).json for form in ("sarif", "cyclonedx"))
    log["runs"][0]["results"][0]["level"] = "grave"
    bom["components"][0]["hashes"][0]["content"] = "short"
    for validate, document in (valid_sarif, log), (valid_cyclonedx, bom):
        with pytest.raises(ValidationError):
            validate(document)


def test_cyclonedx_of_dependencies(tmp_path):
    with Registry() as registry:
        registry.publish(npm_tarball(name="a", dependencies={"@s/b": "1"}))
        registry.publish(npm_tarball(name="@s/b"))
        target = save(tmp_path, "t.tgz", npm_tarball(dependencies={"a": "1"}))
        bom = assay(target, "--deps", "--registry", registry.url, "--cache", tmp_path / "cache",
                    "--format", "cyclonedx", status=0).json
    assert {node["ref"]: node["dependsOn"] for node in valid_cyclonedx(bom)["dependencies"]} == {
        "target": ["pkg:npm/a@1.0.0"], "pkg:npm/a@1.0.0": ["pkg:npm/%40s/b@1.0.0"]}


def test_cyclonedx_of_a_lockfile(saved):
    locked = render(saved["lockfile"], "cyclonedx").json["components"]
    assert locked[0]["purl"] == "pkg:npm/a@2.0.0" and locked[0]["hashes"][0]["alg"] == "SHA-512"
    assert locked[1]["bom-ref"].startswith("pkg:npm/a@2.0.0#") and locked[1]["hashes"]


@pytest.mark.parametrize("name, form", [
    ("r.json", "json"), ("r.md", "markdown"), ("R.HTML", "html"), ("r.sarif", "sarif"),
    ("r.sarif.json", "sarif"), ("r.cdx.json", "cyclonedx"), ("r.log", "text")])
def test_output_name_chooses_the_format(package, name, form):
    assert not assay(package, "-o", package.with_name(name), status=0).out
    assert package.with_name(name).read_bytes() == assay(package, "--format", form).bytes


def test_output_is_replaced_whole_or_not_at_all(tmp_path, package):
    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    output = save(tmp_path, "out/r.html", "old")
    assert "r.html" in assay(package, "-o", output, preexec_fn=cramped, status=3).err
    assert output.read_text() == "old" and os.listdir(output.parent) == ["r.html"]
    with output.open() as reader:
        assay(package, "-o", output, status=0)
        assert reader.read() == "old" and output.read_text().endswith("</html>\n")


@pytest.mark.parametrize("form", FORMATS["report"])
def test_full_disk_is_an_error(package, form):
    assert "No space" in assay(package, "--format", form, "-o", "/dev/full", status=3).err
