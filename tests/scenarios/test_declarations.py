"""The `api` section: entry points, exports and what is said about each."""
import pytest

from support.archives import npm_tarball, save
from support.cli import assay, inspect_package as inspect
from support.code_samples import DECLARATIONS, LAYOUTS, members_of


def by_name(items):
    return {item["name"]: item for item in items}


def exports_of(tmp_path, text, **files):
    files = {f"{name}.d.ts": content for name, content in {"index": text, **files}.items()}
    return by_name(inspect(tmp_path, files).json["api"][0]["exports"])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_entry_points_and_their_names(tmp_path, layout):
    manifest, files, expected = LAYOUTS[layout]
    api = inspect(tmp_path, files, **manifest).json["api"]
    assert {entry["entry"]: " ".join(by_name(entry["exports"])) for entry in api} == expected


@pytest.fixture(scope="module", params=["\n", "\r\n"])
def described(request, tmp_path_factory):
    text = "\ufeff" + DECLARATIONS.replace("\n", request.param)
    return exports_of(tmp_path_factory.mktemp("api"), text)


def test_function_with_overloads_doc_and_place(described):
    run = described["run"]
    assert run["signature"] == ("function run(command: string): void; "
                                "function run(argv: string[], options?: { audit?: boolean }): void")
    assert (run["kind"], run["path"], run["line"]) == ("function", "index.d.ts", 7)
    assert run["doc"] == "Runs a command, e.g. a shell, in a box."
    assert run["deprecated"] == "Use spawn instead."
    assert list(members_of(run)) == ["audit"]


def test_members_of_interfaces_are_flat(described):
    members = members_of(described["Policy"])
    assert {name: member["kind"] for name, member in members.items()} == {
        "network": "property", "network.mode": "property", "network.proxy": "property",
        "network.proxy.port": "property", "readonly": "property", "extends": "property",
        "quoted-name": "property", "check": "method", "[key: string]": "index", "()": "call",
        "new": "constructor", "base": "property", "base.inherited": "property",
        "inherited": "property"}
    assert members["network.mode"]["values"] == ["block", "allow"]
    assert members["network.mode"]["doc"] == "What happens to a packet."
    assert members["network.proxy.port"]["line"] == "18"
    assert members["readonly"]["deprecated"] == "true"


def test_classes_hide_private_members(described):
    members = members_of(described["Box"])
    assert list(members) == ["constructor", "open", "size", "[Symbol.dispose]"]
    assert members["size"]["signature"] == "get size(): number; set size(value: number)"
    assert described["Box"]["signature"] == "abstract class Box<in out T extends { id: 1 }>"


def test_values_of_unions(described):
    assert described["Backend"]["values"] == ["lxc", "seat'belt", "wsl", "kvm", "xen"]
    assert "values" not in described["Choice"] and "values" not in described["Handler"]
    assert list(members_of(described["Level"])) == ["Low", "Very high"]


def test_members_through_schemas_hidden_types_and_namespaces(described):
    assert list(members_of(described["Schema"])) == ["net", "net.allowAll"]
    assert list(members_of(described["manager"])) == ["inherited"]
    assert list(members_of(described["tools"])) == ["fs", "fs.list"]
    assert described["second"]["signature"] == "const second: Map<string, `a${'}'}b`>"


def test_reexports_from_other_packages_are_unresolved(tmp_path):
    text = "export { a as b } from 'other'; export * from 'more'; export * from './gone';"
    entry, = inspect(tmp_path, {"index.d.ts": text}).json["api"]
    assert [(item["name"], item["kind"], item["from"]) for item in entry["exports"]] == [
        ("b", "unresolved", "other")]
    assert entry["unresolved"] == ["./gone", "more"]


def test_a_reexport_shows_the_original_and_may_deprecate_it(tmp_path):
    exports = exports_of(tmp_path, "export { a,\n/** @deprecated Use a. */ a as old } from './x';",
                         x="\n/** First. */\nexport function a(): void;")
    assert (exports["old"]["path"], exports["old"]["line"]) == ("x.d.ts", 3)
    assert exports["old"]["deprecated"] == "Use a." and "deprecated" not in exports["a"]


def test_export_assignment_is_described(tmp_path):
    manifest, files, _ = LAYOUTS["export assignment"]
    assigned = inspect(tmp_path, files, **manifest).json["api"][0]["assigned"]
    assert (assigned["name"], assigned["kind"]) == ("Box", "class")


def test_require_is_listed_only_where_it_differs(tmp_path):
    manifest, files, _ = LAYOUTS["conditions"]
    api = inspect(tmp_path, files, **manifest).json["api"]
    assert list(by_name(api[0]["require"]["exports"])) == ["common"]
    assert api[1]["require"] == {"path": "same.d.cts"}


def test_digest_follows_meaning_not_layout(tmp_path):
    padding = "".join(f"p{i}: string;" for i in range(100))

    def digest(last, hidden="1", inner="1"):
        exports = exports_of(tmp_path, f"""type Hidden = {hidden};
            export type A = Hidden & {{{padding}{last}}};
            export namespace A {{ namespace b {{ const c: {inner} }} }} export {{}}""")
        return exports["A"]["digest"]

    assert digest("z: 'a';") == digest(' /* note */\n z : "a"\n')
    assert len({digest("z: 'a'"), digest("z: 'b'"), digest("z: a"), digest("z: 'a'", hidden="2"),
                digest("z: 'a'", inner="2")}) == 5


def test_digest_covers_the_unexported_types_of_properties(tmp_path):
    def export(field):
        return exports_of(tmp_path, "import { B } from './b'; export interface A { b?: B[] }",
                          b=f"export interface B {{ c: C }} interface C {{ {field}: 1 }}")["A"]

    assert list(members_of(export("gui"))) == ["b", "b.c", "b.c.gui"]
    assert export("gui")["digest"] != export("audit")["digest"]


def test_untyped_package(tmp_path):
    result = inspect(tmp_path, {"index.js": ""}).json
    assert (result["api"], result["untyped_entries"]) == ([], ["."])


def test_utf16_declarations(tmp_path):
    assert list(exports_of(tmp_path, "export const a: 1;".encode("utf-16"))) == ["a"]


def test_megabytes_of_declarations_come_back_whole(tmp_path):
    filler = "// " + "filler " * 500_000 + "\n"
    files = {f"p{i}": f"{filler}export const c{i}: 1;" for i in range(9)}
    exports = exports_of(tmp_path, "".join(f"export * from './{name}';" for name in files), **files)
    assert {name: item["line"] for name, item in exports.items()} == {f"c{i}": 2 for i in range(9)}


@pytest.mark.parametrize("text, options, words", [
    ("export interface A { a: 1", [], "never closed"),
    ("export const a: 1;\n}", [], "line 2"),
    ("export const a: 1; /* export const b: 2", [], "never closed"),
    ("export " + "namespace a {" * 5000, [], "--limit depth"),
    ("export type A = " + "{a:" * 5000 + "1" + "}" * 5000, [], "--limit depth"),
    ("export type A = " + "`${" * 5000, [], "--limit depth"),
    ("".join(f"export import a{i} = a{i + 1};" for i in range(5000)), [], "--limit depth"),
    ("".join(f"export let a{i}: 1;" for i in range(99)), ["--limit", "exports=50"],
     "--limit exports"),
], ids=range(8))
def test_what_cannot_be_read_is_incomplete(tmp_path, text, options, words):
    result = inspect(tmp_path, {"index.d.ts": text}, *options, status=3)
    assert not result.json["complete"]
    assert words in result.findings("code.declarations-unread")[0]["message"]


def test_fan_out_counts_against_the_limit(tmp_path):
    files = {"index.d.ts": "".join(f"export let a{i}: 1;" for i in range(100))}
    exports = {f"./e{i}": "./index.js" for i in range(100)}
    assert len(inspect(tmp_path, files, exports=exports).json["api"]) == 100
    inspect(tmp_path, files, "--limit", "exports=5000", status=3, exports=exports)


def test_a_propertys_values_count_against_the_limit(tmp_path):
    values = " | ".join(f"'{i}'" for i in range(500))
    files = {"index.d.ts": f"export interface A {{ a: {values} }}"}
    inspect(tmp_path, files, "--limit", "exports=600", status=0)
    inspect(tmp_path, files, "--limit", "exports=400", status=3)


def test_ill_formed_names_are_sorted_as_they_are_shown(tmp_path):
    text = b"export const \xf0\x9f\x98\x80: 1; export const \xff: 1;"
    exports = inspect(tmp_path, {"index.d.ts": text}).json["api"][0]["exports"]
    assert [export["name"] for export in exports] == ["\ufffd", "\U0001f600"]


def test_a_long_chain_of_stars_needs_no_depth(tmp_path):
    files = {f"f{i}": f"export * from './f{i + 1}'; export let a{i}: 1" for i in range(1000)}
    assert len(exports_of(tmp_path, "export * from './f0'", **files)) == 1000


def test_text_summary_and_detail(tmp_path):
    path = save(tmp_path, "a.tgz", npm_tarball(
        {"index.d.ts": "export {}", "v1.d.ts": DECLARATIONS},
        exports={".": "./index.js", "./v1": "./v1.js"}))
    assert ". (empty), ./v1 (12 exports)" in assay(path, status=0).out
    detail = assay(path, "--verbose", status=0).out
    assert "Policy.network.mode" in detail and "v1.d.ts:7" in detail


def test_a_tab_shifts_no_column_of_a_member(tmp_path):
    text = "export interface A {\n/** One\ttwo. */ 'a\\tb': '' | 'c\\td' }"
    assert exports_of(tmp_path, text)["A"]["members"] == [
        "a b\tproperty\t2\t'a\\tb': '' | 'c\\td'\tOne two.\t\t\t\tc d"]


def test_long_comments_leave_summaries_lines_and_literals_alone(tmp_path):
    exports = exports_of(tmp_path, """/**
         * * Starred. Dropped.
         *
         * @param a dropped too
         */
        export const a: `x
          /** y. z */`;
        /** """ + "é" * 200 + " */ export const b: 1")
    assert (exports["a"]["doc"], exports["a"]["line"]) == ("* Starred.", 6)
    assert exports["a"]["signature"].endswith("x\n          /** y. z */`")
    assert (exports["b"]["doc"], exports["b"]["line"]) == ("é" * 120 + "…", 8)


def test_cpp_headers_give_only_their_c_functions(tmp_path):
    text = """int a(); namespace n { extern "C" { int b(); extern "C" { int c(); } int d(); }
              int e(); } extern "C" int f(void); int g();"""
    header, = inspect(tmp_path, {"a.hpp": text}).json["headers"]
    assert list(by_name(header["functions"])) == ["b", "c", "d", "f"]
