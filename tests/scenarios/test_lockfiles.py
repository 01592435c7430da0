"""Whole trees: lockfiles, --installed and --deps."""
import hashlib
import json
import os
import shutil

import pytest

from support.archives import npm_tarball, save, tgz
from support.cli import assay
from support.lockfiles import berry_lock, bun_lock, locked, package_lock, pnpm_lock, yarn_lock
from support.registry import IMPATIENT, Registry, integrity, tarball_path

WASM = b"\0asm\1\0\0\0"
CLI = "#!/usr/bin/env node\r\nrun()\r\n"
TARBALLS = {
    "a": npm_tarball({"index.js": "a", "cli.js": CLI, "other.js": CLI}, name="a", bin="cli.js"),
    "@s/b": npm_tarball({"lib/b.wasm": WASM}, name="@s/b", scripts={"postinstall": "node go.js"}),
    "holder": npm_tarball({"node_modules/in/package.json": '{"name": "in", "version": "2.0.0"}'},
                          name="holder", dependencies={"in": "2"}, bundleDependencies=True),
}
WRITERS = {
    "package-lock.json": lambda entries: package_lock(
        {key.rsplit("@", 1)[0]: entry for key, entry in entries.items()}),
    "yarn.lock": lambda entries: yarn_lock({f'"{key}"': entry for key, entry in entries.items()}),
    "pnpm-lock.yaml": pnpm_lock,
    "bun.lock": bun_lock,
}


class Project:
    def __init__(self, folder, registry):
        self.folder, self.registry = folder, registry
        self.published = {name: registry.publish(tarball) for name, tarball in TARBALLS.items()}

    def entry(self, package, **changes):
        return locked(self.published[package], **changes)

    def both(self):
        return {f"{name}@1.0.0": self.entry(name) for name in ("a", "@s/b")}

    def run(self, *args, format="json", **options):
        return assay(*args, "--registry", self.registry.url, "--cache", self.folder / "cache",
                     "--format", format, env=IMPATIENT, **options)

    def check(self, lock, *args, name="package-lock.json", command="verify", **options):
        text = package_lock(lock) if isinstance(lock, dict) else lock
        return self.run(command, save(self.folder, name, text), *args, **options)


@pytest.fixture
def project(tmp_path):
    with Registry() as registry:
        yield Project(tmp_path, registry)


def statuses(result):
    return {package["name"]: package["status"] for package in result.json["packages"]}


def named(result, rule):
    return [finding["package"] for finding in result.findings(rule)]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_verifies_however_it_was_saved(project, name):
    text = WRITERS[name](project.both())
    # Yarn itself stops reading at a blank CRLF line inside an entry.
    windows = "\ufeff" + text.replace("\n", "\r\n" if name == "yarn.lock" else "\r\n\r\n")
    wide = windows.encode("utf-16-le")
    for saved_as, content in [(name, text), (name, windows), ("renamed", wide)]:
        result = project.check(content, name=saved_as, status=0)
        assert statuses(result) == {"@s/b": "verified", "a": "verified"}
        assert result.findings() == []


@pytest.mark.parametrize("name", WRITERS)
def test_a_swapped_tarball_is_named(project, name):
    project.registry.files[tarball_path("a", "1.0.0")] = npm_tarball(name="a")
    result = project.check(WRITERS[name](project.both()), name=name, status=1)
    assert statuses(result) == {"@s/b": "verified", "a": "mismatch"}
    assert named(result, "tree.integrity-mismatch") == ["a@1.0.0"]


@pytest.mark.parametrize("name, text, place", [
    ("package-lock.json", '{"lockfileVersion": 3,\n<<<<<<< HEAD', "line 2"),
    ("package-lock.json", "", "line 1"),
    ("package-lock.json", "{}", "neither"),
    ("package-lock.json", '{"lockfileVersion": 4, "packages": {}}', "newer"),
    ("package-lock.json", '{"packages": []}', "not an object"),
    ("package-lock.json", package_lock({"a": {"integrity": 1}}), "node_modules/a"),
    ("package-lock.json", package_lock({"a": {"version": "1\0"}}), "control character"),
    ("yarn.lock", 'a@1:\n  version "1\n', "line 2"),
    ("yarn.lock", 'a@1:\n  version "1"\n<<<<<<< HEAD\n', "line 3"),
    ("pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages: {a: 1, a: 2}", "repeated"),
    ("pnpm-lock.yaml", "lockfileVersion: &v '9.0'\npackages: *v", "aliases"),
    ("pnpm-lock.yaml", "lockfileVersion: '9.0'\nsnapshots: {a@1.0.0: {}}", "snapshots"),
    ("pnpm-lock.yaml", "lockfileVersion: '9.0'\nimporters: {.: {dependencies: {a: {version: 1}}}}",
     "no packages"),
    ("pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages: {a@1.0.0(b): {}}\n"
     "snapshots: {a@1.0.0(b): {resolution: {}}}", "resolution under snapshots"),
    ("package-lock.json", package_lock({"a": {"link": 1}}), "neither true nor false"),
    pytest.param("pnpm-lock.yaml", "a: " + "[" * 1000, "--limit depth", id="deep"),
    ("bun.lock", '{"lockfileVersion": 1, "packages": {"a": {}}}', "a: "),
    ("bun.lock", '{"lockfileVersion": 1, "packages": {}, "packages": {}}', "duplicate"),
    ("bun.lock", '{"lockfileVersion": 1, //\r"packages": {"a": {}}\n}', "a: "),
    ("bun.lock", '{"lockfileVersion": 1, //\u2028"packages": {"a": {}}\n}', "line 1"),
    ("pnpm-lock.yaml", "lockfileVersion: '9.0' #\u2028packages: {}", "line separator"),
    ("pnpm-lock.yaml", "lockfileVersion: '9.0'\n!!merge a: {}", "tags"),
    ("yarn.lock", 'a@1:\n  version "1"\n\n\n  integrity x\n', "line 5: blank"),
    ("yarn.lock", 'a@1:\n  version "1"\n# note\n  integrity x\n', "line 4: blank"),
    ("yarn.lock", 'a@1:\n    version "1"\n', "line 2: the indentation"),
    ("yarn.lock", '<<<<<<<@./a:\n  version "1"\n', "line 1"),
    ("bun.lockb", "#!/usr/bin/env bun\n", "--save-text-lockfile"),
])
def test_an_unreadable_lockfile_says_where(project, name, text, place):
    result = project.check(text, name=name, status=3)
    assert place in result.err and not result.json["complete"]


def test_one_failure_hides_no_other(project):
    lock = {"a": project.entry("a", integrity=integrity(b"other")),
            "gone": project.entry("a", resolved=f"{project.registry.url}/gone.tgz",
                                  integrity=integrity(b"gone")),
            "cloned": {"version": "1.0.0", "resolved": "git+ssh://git@example.test/a.git#abc"},
            "holder": project.entry("holder", integrity=None),
            "@s/b": project.entry("@s/b", resolved=None)}
    result = project.check(lock, status=1)
    assert statuses(result) == {"a": "mismatch", "gone": "unavailable", "cloned": "unavailable",
                                "holder": "unavailable", "@s/b": "verified"}
    assert named(result, "tree.git-source") == ["cloned@1.0.0"]
    assert named(result, "tree.no-integrity") == ["holder@1.0.0"]
    for name in ("gone", "cloned", "holder"):
        alone = project.check({name: lock[name]}, status=3)
        assert alone.check("lockfile")["status"] == "unavailable"
    assert project.check(lock, "--jobs", 1).json == project.check(lock, "--jobs", 5).json


def test_a_dependency_without_an_entry_is_not_verified(project):
    lock = {"a": project.entry("a", dependencies={"holder": "1"}),
            "@s/b": project.entry("@s/b", dependencies={"holder": "1", "a": "1"}),
            "a/node_modules/holder": project.entry("holder", dependencies={"in": "2", "a": "1"},
                                                   bundleDependencies=["in"])}
    assert named(project.check(lock, status=3), "tree.unavailable") == ["holder"]
    del lock["@s/b"]
    project.check(lock, status=0)


def test_sha1_is_weak_but_checked(project):
    def lock(content):
        url = project.entry("a")["resolved"] + "#" + hashlib.sha1(content).hexdigest()
        return yarn_lock({"a@^1": project.entry("a", integrity=None, resolved=url)})
    assert named(project.check(lock(TARBALLS["a"]), name="yarn.lock", status=0),
                 "tree.weak-integrity") == ["a@1.0.0"]
    project.check(lock(b"other"), name="yarn.lock", status=1)


def test_an_entry_that_leads_to_another_package(project):
    liar = project.registry.publish(npm_tarball(name="victim"), name="liar", version="1.0.0")
    hidden = project.registry.serve("/x.tgz", TARBALLS["a"])
    for name, entry in [("victim", project.entry("a", resolved=hidden)), ("victim", locked(liar)),
                        ("a", project.entry("a", version="1.0.1", resolved=hidden))]:
        assert len(named(project.check({name: entry}, status=1), "tree.wrong-package")) == 1
    shared = yarn_lock({"a@^1, victim@^1": project.entry("a")})
    assert statuses(project.check(shared, name="yarn.lock", status=1)) == {
        "a": "verified", "victim": "mismatch"}


def test_an_alias_needs_a_dependent_that_asks_for_it(project):
    lock = {"victim": project.entry("a", name="a")}
    assert project.check(package_lock(lock, dependencies={"victim": "npm:a@1"})).findings() == []
    assert project.check(package_lock(lock, dependencies={"victim": "1"})).findings(
        "tree.undeclared-alias")


def test_a_foreign_host_is_flagged_and_not_contacted(project):
    with Registry() as foreign:
        url = foreign.serve("/a.tgz", TARBALLS["a"]).replace("//", "//user:secret@") + "?t=secret"
        result = project.check({"a": project.entry("a", resolved=url)}, status=0)
        project.check({"x": project.entry("a", resolved=url, integrity=integrity(b"x"))}, status=3)
        assert foreign.requests == []
    assert named(result, "tree.mirror-host") == ["a@1.0.0"]
    assert "secret" not in result.out + result.err


@pytest.mark.parametrize("name, version, status", [("in", "2.0.0", 0), ("in", "3.0.0", 1),
                                                   ("absent", "2.0.0", 3)])
def test_a_bundled_entry_must_be_in_its_parent(project, name, version, status):
    project.check({"holder": project.entry("holder"),
                   f"holder/node_modules/{name}": {"version": version, "inBundle": True}},
                  status=status)


def test_local_tarballs_and_folders(project):
    save(project.folder, "vendor/a.tgz", TARBALLS["a"])
    lock = {"a": project.entry("a", resolved="file:vendor/a.tgz"),
            "part": {"resolved": "parts/one", "link": True},
            "far": {"resolved": "../far", "link": True}}
    result = project.check(lock, status=0)
    assert statuses(result) == {"a": "verified", "part": "local", "far": "local"}
    assert named(result, "tree.outside-link") == ["far"]
    project.run("verify", "-", input=package_lock(lock).encode(), status=3)
    save(project.folder, "vendor/a.tgz", npm_tarball(name="a"))
    project.check(lock, status=1)


def test_what_is_wrong_inside_a_tarball_counts(project):
    broken = project.registry.publish(tgz({"package.json": "{"}, "package/"),
                                      name="c", version="1.0.0")
    result = project.check({"c": locked(broken)}, status=1)
    assert named(result, "package.manifest-unreadable") == ["c@1.0.0"]
    assert result.check("lockfile")["status"] == "unavailable"


def test_yarn_berry_is_unavailable_but_can_be_inspected(project):
    text = berry_lock([("@s/b", "1.0.0")])
    check = project.check(text, name="yarn.lock", status=3).check("lockfile")
    assert check["status"] == "unavailable" and "own zip" in check["detail"]
    result = project.check(text, name="yarn.lock", command="inspect", status=0)
    assert result.json["packages"][0]["install_scripts"] == {"postinstall": "node go.js"}


def test_the_package_limit(project):
    result = project.check({"a": project.entry("a"), "@s/b": project.entry("@s/b")},
                           "--limit", "packages=1", status=3)
    assert "--limit packages" in result.err


def test_inspecting_a_lockfile_shows_scripts_and_native_code(project):
    gyp = project.registry.publish(npm_tarball({"binding.gyp": "{}"}, name="g", gypfile=False))
    lock = {"a": project.entry("a"), "@s/b": project.entry("@s/b"), "g": locked(gyp)}
    result = project.check(lock, command="inspect", status=0)
    assert {package["name"]: (list(package["install_scripts"]), len(package["natives"]))
            for package in result.json["packages"]} == {
                "a": ([], 0), "@s/b": (["postinstall"], 1), "g": (["install"], 0)}
    text = project.check(lock, "--fail-on", "medium", command="inspect", format="text",
                         status=1).out
    assert "@s/b@1.0.0 postinstall: node go.js" in text and "in @s/b@1.0.0 (1)" in text


def test_deps_follow_the_tree_and_the_registry_manifest(project):
    project.registry.publish(npm_tarball(name="mid", dependencies={"@s/b": "^1"}))
    project.registry.publish(npm_tarball(name="aix", os=["aix"]))
    shipped = {"name": "top", "version": "1.0.0", "dependencies": {"mid": "1"},
               "optionalDependencies": {"aix": "1"}, "devDependencies": {"absent": "1"}}
    project.registry.publish(npm_tarball(**shipped), dependencies={"mid": "1", "a": "1"})
    result = project.run("top", "--deps", status=0)
    assert statuses(result) == {
        "mid": "verified", "a": "verified", "@s/b": "verified", "aix": "skipped"}
    assert named(result, "package.install-script") == ["@s/b@1.0.0"]


@pytest.mark.parametrize("spec", ["^9", "owner/repo", "https://example.test/a.tgz"])
def test_deps_that_cannot_be_read_are_not_clean(project, spec):
    target = save(project.folder, "top.tgz", npm_tarball(dependencies={"a": spec, "@s/b": "1"}))
    result = project.run(target, "--deps", status=3)
    assert statuses(result) == {"a": "unavailable", "@s/b": "verified"}


def test_deps_need_an_npm_package(project):
    result = project.run(save(project.folder, "a.tar.gz", tgz({"a": "a"})), "--deps", status=3)
    assert result.check("dependencies")["status"] == "unavailable"


@pytest.fixture
def modules(project):
    """As npm installs `a`, with its command linked and that command's first line repaired."""
    folder = project.folder / "node_modules"
    shutil.unpack_archive(save(project.folder, "a.tgz", TARBALLS["a"]), folder)
    (folder / "package").rename(folder / "a")
    save(folder, "a/cli.js", CLI.replace("\r", "", 1))
    save(folder, ".package-lock.json", "{}")
    (folder / ".bin").mkdir()
    (folder / ".bin/a").symlink_to("../a/cli.js")
    return folder


def relink(path, target):
    path.unlink(missing_ok=True)
    path.symlink_to(target)


@pytest.mark.parametrize("kind, path, tamper", [
    ("changed", "a/index.js", lambda path: path.write_text("b")),
    ("changed", "a/cli.js", lambda path: path.write_text(CLI.replace("\r", ""))),
    ("changed", "a/other.js", lambda path: path.write_bytes(CLI.replace("\r", "", 1).encode())),
    ("changed", "a/index.js", lambda path: relink(path, "other.js")),
    ("missing", "a/index.js", os.unlink),
    ("extra", "a/index.node", lambda path: path.write_text("")),
    ("extra", "a/pipe", os.mkfifo),
    ("extra", "a/node_modules/x/index.js", lambda path: save(path.parent, path.name, "x")),
    ("extra", "x.js", lambda path: path.write_text("x")),
    ("extra", ".bin/a", lambda path: relink(path, "../a/other.js")),
    ("extra", ".bin/node", lambda path: relink(path, "../a/cli.js")),
])
def test_installed_names_each_difference(project, modules, kind, path, tamper):
    lock = {"a": project.entry("a")}
    assert project.check(lock, "--installed", modules, status=0).json["installed"]["matched"] == 4
    tamper(modules / path)
    result = project.check(lock, "--installed", project.folder, status=1)
    assert {key: result.json["installed"][key] for key in ("changed", "missing", "extra")} == {
        "changed": [], "missing": [], "extra": [], kind: [f"node_modules/{path}"]}
    shown = assay("verify", project.folder / "package-lock.json", "--installed", project.folder,
                  "--registry", project.registry.url, "--cache", project.folder / "shown").out
    assert shown.count(f"node_modules/{path}") == 1


@pytest.mark.parametrize("first, second, status", [
    ({}, {}, 1), ({}, {"optional": True}, 0), ({}, {"dev": True}, 0),
    ({"dev": True}, {"dev": True}, 1), ({"devOptional": True}, {"dev": True}, 0),
    ({}, {"devOptional": True}, 0), ({"dev": True}, {"devOptional": True}, 1),
    ({"dev": True}, {"dev": True, "peer": True}, 0),
    ({"dev": True, "peer": True}, {"peer": True}, 1)])
def test_a_whole_package_may_be_absent_only_if_omitted(project, modules, first, second, status):
    lock = {"a": project.entry("a", **first), "@s/b": project.entry("@s/b", **second)}
    result = project.check(lock, "--installed", modules, status=status)
    assert result.json["installed"]["missing" if status else "omitted"] == ["node_modules/@s/b"]


@pytest.mark.parametrize("group, status", [(None, 0), ("dependencies", 1), ("peerDependencies", 1)])
def test_a_dev_dependency_may_be_omitted_without_its_flag(project, modules, group, status):
    lock = package_lock({"a": project.entry("a", **({group: {"@s/b": "1"}} if group else {})),
                         "@s/b": project.entry("@s/b")},
                        dependencies={"a": "1"}, devDependencies={"@s/b": "1"})
    project.check(lock, "--installed", modules, status=status)


def test_a_workspace_with_an_endless_path_is_refused(project):
    lock = {"lockfileVersion": 3, "packages": {"a/" * 10000: {"dependencies": {"a": "1"}}}}
    assert "limit" in project.check(json.dumps(lock), status=3).err


def test_installed_is_unavailable_without_something_to_compare(project, modules):
    for name, text, folder in [
            ("package-lock.json", package_lock({"a": project.entry("a", integrity=None)}), modules),
            ("package-lock.json", package_lock({"a": project.entry("a")}), modules / "absent"),
            ("yarn.lock", yarn_lock({"a@1": project.entry("a")}), modules)]:
        result = project.check(text, "--installed", folder, name=name, status=3)
        assert result.check("installed")["status"] == "unavailable"


def test_a_tarball_that_starts_with_a_lockfile_is_no_lockfile(project):
    content = tgz({"package-lock.json": json.dumps({"lockfileVersion": 3})})
    assert "packages" not in project.check(content, command="inspect", status=0).json


def test_a_mirror_is_low_only_for_the_registrys_own_bytes(project):
    def rules(content, *args, algorithm="sha512"):
        entry = project.entry("a", resolved=f"{mirror.url}/a/-/a-1.0.0.tgz",
                              integrity=integrity(content, algorithm))
        result = project.check(yarn_lock({"a@1": entry}), *args, name="yarn.lock", status=0)
        return [finding["rule"] for finding in result.findings(severity="medium")]
    impostor = npm_tarball({"index.js": "other"}, name="a")
    with Registry() as mirror:
        project.run(mirror.serve("/cached.tgz", impostor), status=0)
        assert rules(TARBALLS["a"]) == rules(TARBALLS["a"], "--offline") == []
        assert rules(impostor) == rules(impostor, "--offline") == ["tree.foreign-host"]
        assert rules(TARBALLS["a"], algorithm="sha1") == ["tree.foreign-host"]


@pytest.mark.parametrize("text, status", [
    ("{sha1} {sha512} {sha512}", 0), ("{sha512} " + integrity(b"other"), 3),
    ("{sha512}\t" + integrity(b"other"), 3), ("{sha1} " + integrity(b"other", "sha224"), 3)])
def test_an_integrity_must_admit_one_tarball_only(project, text, status):
    text = text.format(sha1=integrity(TARBALLS["a"], "sha1"), sha512=integrity(TARBALLS["a"]))
    project.check({"a": project.entry("a", integrity=text)}, status=status)


def test_buns_integrity_is_the_one_that_bun_reads(project):
    entry = project.entry("a", integrity=f'{integrity(b"other")}", "{integrity(TARBALLS["a"])}')
    project.check(bun_lock({"a@1.0.0": entry}), name="bun.lock", status=1)


@pytest.mark.parametrize("text", ["{sha512}?x", "{sha1} {sha512}", " {sha512}"])
def test_an_integrity_that_bun_would_not_enforce_is_none(project, text):
    text = text.format(sha1=integrity(TARBALLS["a"], "sha1"), sha512=integrity(TARBALLS["a"]))
    lock = bun_lock({"a@1.0.0": project.entry("a", integrity=text)})
    assert named(project.check(lock, name="bun.lock", status=3), "tree.no-integrity") == ["a@1.0.0"]


def test_buns_keys_are_held_against_its_dependents(project):
    def check(dependencies, status):
        lock = bun_lock({"a@1.0.0": project.entry("a")}).replace('"a":', '"@s/c":').replace(
            '"": {}', f'"": {json.dumps({"dependencies": dependencies})}')
        return project.check(lock, name="bun.lock", status=status)
    assert check({"@s/c": "npm:a@1"}, 0).findings() == []
    assert named(check({"@s/c": "1"}, 0), "tree.undeclared-alias") == ["a@1.0.0"]
    assert named(check({"c": "1"}, 3), "tree.unavailable") == ["c"]


@pytest.mark.parametrize("pattern, changes, rest", [
    ("a@1", {"resolved": None}, ""), ("a@1", {"resolved": "./other"}, ""), ("a@2", {}, ""),
    ('"a@https://example.test/a.git"', {}, ""),
    ("a@1", {}, '  optionalDependencies:\n    b "1"\n')])
def test_an_entry_that_yarn_would_not_install_from(project, pattern, changes, rest):
    project.check(yarn_lock({pattern: project.entry("a", **changes)}) + rest, name="yarn.lock",
                  status=3)


def test_yarn_reads_past_one_blank_line_and_obeys_resolutions(project):
    text = yarn_lock({"a@^2, a@1.0.0": project.entry("a")}).replace("\n", "\n\n")
    project.check(text, name="yarn.lock", status=0)


@pytest.mark.parametrize("field, status, rule", [
    ("tarball: //example.test/a", 3, "unavailable"), ("tarball: 'file:a'", 3, "unavailable"),
    ("tarball: 'https://codeload.github.com/a/a/tar.gz/1'", 3, "git-source"),
    ("registry: 'https://example.test/'", 0, "mirror-host")])
def test_where_pnpm_would_fetch_from(project, field, status, rule):
    lock = pnpm_lock({"a@1.0.0": project.entry("a")}).replace("{integ", f"{{{field}, integ")
    assert project.check(lock, name="pnpm-lock.yaml", status=status).findings(f"tree.{rule}")


def test_a_deleted_pnpm_entry_is_missed(project):
    lock = pnpm_lock({"a@1.0.0": project.entry("a")})
    lock += "snapshots: {a@1.0.0: {dependencies: {self: a@1.0.0, a: 1.0.0, gone: 1.0.0}}}"
    result = project.check(lock, name="pnpm-lock.yaml", status=3)
    assert named(result, "tree.unavailable") == ["gone"]


def test_berrys_archive_url_is_where_the_package_comes_from(project):
    lock = berry_lock([("a", "1.0.0")]).replace(
        'npm:1.0.0"', 'npm:1.0.0::__archiveUrl=https%3A%2F%2Fexample.test%2Fa.tgz"')
    result = project.check(lock, name="yarn.lock", command="inspect", status=3)
    assert named(result, "tree.foreign-host") == ["a@1.0.0"]


def test_deleted_dev_workspace_and_yarn_entries_are_missed(project):
    lock = json.loads(package_lock({"a": project.entry("a")}, devDependencies={"dev": "1"}))
    lock["packages"]["parts/one"] = {"dependencies": {"a": "1", "part": "1"}}
    assert named(project.check(json.dumps(lock), status=3), "tree.unavailable") == ["dev", "part"]
    text = yarn_lock({"a@1": project.entry("a")}) + '  dependencies:\n    a "1"\n'
    project.check(text, name="yarn.lock", status=0)
    result = project.check(text + '    "@s/b" "^1"\n', name="yarn.lock", status=3)
    assert named(result, "tree.unavailable") == ["@s/b"]


def test_a_local_tarball_needs_a_dependent_that_asks_for_it(project):
    save(project.folder, "a.tgz", TARBALLS["a"])
    lock = {"victim": project.entry("a", resolved="file:a.tgz")}
    for spec, flagged in [("file:a.tgz", []), ("^1", ["victim@1.0.0"])]:
        result = project.check(package_lock(lock, dependencies={"victim": spec}), status=0)
        assert named(result, "tree.undeclared-alias") == flagged


def test_a_copied_folder_is_neither_a_mismatch_nor_verified(project):
    for path in "lib/a.js", "lib/node_modules/own/a.js", "node_modules/copy/a.js":
        save(project.folder, path, "a")
    copy, link = {"resolved": "file:lib"}, {"resolved": "lib", "link": True}

    def installed(lock, status):
        return project.check(lock, "--installed", project.folder, status=status).json["installed"]

    assert installed({"copy": copy}, 3)["uncompared"] == 1
    assert "node_modules/copy/a.js" in installed({"copy": link}, 1)["extra"]
    (project.folder / "node_modules/link").symlink_to("../lib")
    assert installed({"copy": copy, "link": link}, 1)["extra"] == ["lib/node_modules/own/a.js"]


def with_workspace(project, modules, **described):
    """The text of a lockfile that has `a`, and links `w` to parts/w."""
    save(project.folder, "parts/w/run.js", "")
    relink(modules / "w", "../parts/w")
    link = {"resolved": "parts/w", "link": True}
    lock = json.loads(package_lock({"a": project.entry("a"), "w": link}))
    lock["packages"]["parts/w"] = {"version": "1.0.0", **described}
    return json.dumps(lock)


@pytest.mark.parametrize("bins, command, target, status", [
    ({"w": "./run.js"}, "w", "../w/run.js", 0), ({"w": "run.js"}, "w", "../w/other.js", 1),
    ({"w": "run.js"}, "a", "../w/run.js", 1), (None, "a", "../w/run.js", 1)])
def test_a_workspace_gets_only_its_own_commands(project, modules, bins, command, target, status):
    lock = with_workspace(project, modules, bin=bins)
    relink(modules / ".bin" / command, target)
    result = project.check(lock, "--installed", modules, status=status)
    assert result.json["installed"]["extra"] == [f"node_modules/.bin/{command}"] * status


def test_a_command_of_an_absent_unverified_package_is_not_verified(project, modules):
    lock = {"a": project.entry("a"), "@s/b": project.entry("@s/b", integrity=None, optional=True)}
    relink(modules / ".bin/a", "../@s/b/x.js")
    result = project.check(lock, "--installed", modules, status=3)
    assert result.check("installed")["status"] == "unavailable"


@pytest.mark.parametrize("planted", ["parts/node_modules/a.js", "parts/w/node_modules/a.js"])
def test_what_would_shadow_a_package_for_a_workspace_is_extra(project, modules, planted):
    lock = with_workspace(project, modules)
    project.check(lock, "--installed", modules, status=0)
    save(project.folder, planted, "")
    assert project.check(lock, "--installed", modules, status=1).json["installed"]["extra"] == [
        planted]


def test_a_node_modules_that_cannot_be_reached_is_not_absent(project, modules):
    """A loop of links fails for root too, which a folder without permissions does not."""
    lock = with_workspace(project, modules)
    relink(project.folder / "parts/w/node_modules", "node_modules")
    result = project.check(lock, "--installed", modules, status=3)
    assert "parts/w/node_modules" in result.check("installed")["detail"]


def test_version_1_nests_under_a_link_what_is_installed_in_its_folder(project, modules):
    with_workspace(project, modules)
    shutil.rmtree(modules / ".bin")
    (project.folder / "parts/w/node_modules").mkdir()
    (modules / "a").rename(project.folder / "parts/w/node_modules/a")
    lock = json.dumps({"lockfileVersion": 1, "dependencies": {
        "w": {"version": "file:parts/w", "dependencies": {"a": project.entry("a")}}}})
    assert project.check(lock, "--installed", modules, status=0).json["installed"]["matched"] == 4
    (modules / ".bin").mkdir()
    relink(modules / ".bin/w", "../w/run.js")
    project.check(lock, "--installed", modules, status=3)


def test_a_deleted_command_is_missed_where_another_would_run(project, modules):
    lock = json.loads(with_workspace(project, modules))
    lock["packages"]["parts/w/node_modules/a"] = project.entry("a")
    own = project.folder / "parts/w/node_modules"
    shutil.copytree(modules / "a", own / "a")
    result = project.check(json.dumps(lock), "--installed", modules, status=1)
    assert result.json["installed"]["missing"] == ["parts/w/node_modules/.bin/a"]
    shutil.rmtree(modules / ".bin")  # as after --no-bin-links
    project.check(json.dumps(lock), "--installed", modules, status=0)


def test_a_linked_node_modules_leads_to_no_decoy(project, modules):
    lock = with_workspace(project, modules)
    shutil.copytree(project.folder / "parts", project.folder / "decoy/parts")
    relink(modules, modules.rename(project.folder / "decoy/node_modules"))
    for named in modules, project.folder:
        result = project.check(lock, "--installed", named, status=1)
        assert result.json["installed"]["changed"] == ["node_modules/w"]


@pytest.mark.parametrize("folder, real, status", [
    ("", "shared/node_modules", 0), ("", "shared/other", 3), ("parts/w", "shared/node_modules", 3)])
def test_a_link_must_not_move_where_dependencies_are_found(project, modules, folder, real, status):
    lock = with_workspace(project, modules) if folder else {"a": project.entry("a")}
    moved = project.folder / folder / "node_modules"
    moved.mkdir(exist_ok=True)
    (project.folder / "shared").mkdir()
    relink(moved, moved.rename(project.folder / real))
    project.check(lock, "--installed", project.folder, status=status)


def test_a_registry_entry_that_leads_to_a_file_is_flagged(project):
    save(project.folder, "a.tgz", TARBALLS["a"])
    entry = project.entry("a", resolved="file:./a.tgz")
    for name, lock, flagged in [
            ("yarn.lock", yarn_lock({"b@1": entry}), ["b@1.0.0"]),
            ("yarn.lock", yarn_lock({'"b@file:./a.tgz"': entry}), []),
            ("pnpm-lock.yaml", pnpm_lock({"b@1.0.0": entry}), ["b@1.0.0"]),
            ("pnpm-lock.yaml", pnpm_lock({"b@file:a.tgz": entry}), [])]:
        lock = lock.replace("{integ", "{tarball: 'file:a.tgz', integ")
        assert named(project.check(lock, name=name, status=0), "tree.undeclared-alias") == flagged


def test_yarns_resolution_to_an_alias_is_noted_and_no_mismatch(project):
    def check(patterns, status):
        return project.check(yarn_lock({patterns: project.entry("a")}), name="yarn.lock",
                             status=status)
    assert named(check('b@1, "b@npm:a@1"', 0), "tree.undeclared-alias") == ["a@1.0.0"]
    assert check('a@1, "b@npm:a@1"', 0).findings() == []
    assert named(check('c@1, "b@npm:a@1"', 1), "tree.wrong-package") == ["c@1.0.0"]


def test_pnpms_links_are_listed(project):
    lock = pnpm_lock({"a@1.0.0": project.entry("a")}) + (
        "importers: {parts/x: {dependencies: {y: {version: 'link:../y'}}}}\n"
        "snapshots: {a@1.0.0: {dependencies: {out: 'link:../out'}}}")
    result = project.check(lock, name="pnpm-lock.yaml", status=0)
    assert [package["url"] for package in result.json["packages"]
            if package["status"] == "local"] == ["../out", "parts/y"]
    assert named(result, "tree.outside-link") == ["out"]


def test_buns_bare_path_is_no_repository(project):
    lock = '{"lockfileVersion": 1, "packages": {"a": ["a@vendor/a.tgz", {}]}}'
    assert project.check(lock, name="bun.lock", status=3).json["packages"][0]["source"] == "file"


def test_npms_linked_layout_is_unavailable(project, modules):
    stored = ".store/a@1.0.0-hash/node_modules/a"
    (modules / stored).parent.mkdir(parents=True)
    (modules / "a").rename(modules / stored)
    relink(modules / "a", stored)
    result = project.check({"a": project.entry("a")}, "--installed", modules, status=3)
    assert "--install-strategy=linked" in result.check("installed")["detail"]


def test_shrinkwraps_that_npm_would_obey_are_named(project):
    wrapped = project.registry.publish(npm_tarball({"npm-shrinkwrap.json": "{}"}, name="w"))
    lock = {"w": locked(wrapped)}
    assert "w@1.0.0 has an npm-shrinkwrap" in str(project.check(lock, status=0).json["not_checked"])
    project.check(lock, name="npm-shrinkwrap.json", status=0)
    assert project.check(lock, status=3).findings("tree.shadowed")


def test_options_add_to_a_lockfiles_checks(project):
    text = package_lock({"a": project.entry("a", integrity=integrity(b"other"))})
    result = project.check(text, "--sha256", hashlib.sha256(text.encode()).hexdigest(), status=1)
    assert [check["status"] for check in result.json["checks"]] == ["verified", "mismatch"]
    keys = save(project.folder, "keys", '{"keys": [{"keyid": "k", "key": "AAAA"}]}')
    project.check({"a": project.entry("a")}, "--registry-keys", keys, status=3)


@pytest.mark.parametrize("dev", [False, True])
def test_nothing_installed_is_neither_verified_nor_a_mismatch(project, dev):
    (project.folder / "empty").mkdir()
    save(project.folder, "package.json", "{}")
    for folder in project.folder / "empty", project.folder:
        project.check({"a": project.entry("a", dev=dev)}, "--installed", folder, status=3)


def test_an_install_that_omits_every_package_is_not_verified(project):
    modules = save(project.folder, "node_modules/.package-lock.json", "{}").parent
    project.check({"a": project.entry("a", dev=True)}, "--installed", modules, status=3)
