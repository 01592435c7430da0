"""What a package says it is, needs and runs."""
import pytest

from support import manifests
from support.archives import npm_tarball, save, tgz, zip_of
from support.cli import assay, report
from support.containers import zstd
from support.registry import Registry
from support.tar_blocks import END, entry, header

GYP = {"binding.gyp": "{}"}


@pytest.fixture
def inspect(tmp_path):
    def run(content, name="sample.tgz", *args, status=0):
        return report(save(tmp_path, name, content), *args, status=status)
    return run


def dependencies(result, *keys):
    return [tuple(item.get(key) for key in keys) for item in result.json["package"]["dependencies"]]


@pytest.mark.parametrize("manifest, key, expected", [
    ({"license": {"type": "MIT"}}, "license", "MIT"),
    ({"licenses": [{"type": "MIT"}, "ISC"]}, "license", "MIT OR ISC"),
    ({"license": 5}, "license", None),
    ({"repository": {"url": "https://example.test/a"}}, "repository", "https://example.test/a"),
    ({"engines": ["node >=0.4"]}, "engines", {"node": ">=0.4"}),
    ({"os": "linux", "cpu": ["x64", 3]}, "platforms", {"os": ["linux"], "cpu": ["x64"]}),
    ({"name": "@scope/tool", "bin": "./cli.js"}, "bins", {"tool": "cli.js"}),
    ({"bin": ["a/b.js"]}, "bins", {"b.js": "a/b.js"}),
    ({"bin": {"../../x": "../../etc\\y", "bad": 1}}, "bins", {"x": "etc/y"}),
    ({"directories": {"bin": "./bin/"}}, "bins", {"one": "bin/one", "two": "bin/d/two"}),
    ({"directories": {"bin": "bin"}, "bin": "x"}, "bins", {"sample": "x"}),
    ({"main": "a.js", "exports": {"import": "./a.js"}}, "entry_points",
     {"main": "a.js", "exports": ["."]}),
    ({"exports": {"./a": "./a.js", "./b": None}}, "entry_points", {"exports": ["./a"]}),
])
def test_old_and_odd_shapes(inspect, manifest, key, expected):
    files = {"bin/one": "", "bin/d/two": "", "bin/.hidden": "", "binary": ""}
    assert inspect(npm_tarball(files, **manifest)).json["package"][key] == expected


def test_kinds_and_sources_of_dependencies(inspect):
    sources = {"^1 || 2": "registry", "latest": "registry", "npm:b@1": "alias",
               "owner/repo#v1": "git",
               "git+ssh://git@example.test/a": "git", "https://github.com/owner/repo": "git",
               "https://example.test/a.tgz": "url", "file:../a": "file", "workspace:*": "workspace"}
    result = inspect(npm_tarball(dependencies={f"d{i}": spec for i, spec in enumerate(sources)}))
    assert dict(dependencies(result, "spec", "source")) == sources
    assert len(result.findings("package.unregistered-dependency", "medium")) == 1

    result = inspect(npm_tarball(
        dependencies={"a": "1", "b": "1", "c": "1"}, optionalDependencies={"b": "2"},
        peerDependencies={"p": "1", "q": "1"}, peerDependenciesMeta={"q": {"optional": True}},
        devDependencies={"d": "owner/repo"}, bundledDependencies=["c"]))
    assert dependencies(result, "name", "kind", "source") == [
        ("a", "runtime", "registry"), ("c", "runtime", "bundled"), ("b", "optional", "registry"),
        ("p", "peer", "registry"), ("q", "optional-peer", "registry"), ("d", "dev", "git")]
    assert result.findings() == []


@pytest.mark.parametrize("files, manifest, expected", [
    ({}, {"scripts": {"prepare": "a", "test": "b", "install": "", "preinstall": 1}}, {}),
    ({}, {"scripts": {"postinstall": "b", "preinstall": "a"}},
     {"preinstall": "a", "postinstall": "b"}),
    (GYP, {"scripts": {"postinstall": "b"}}, {"install": "node-gyp rebuild", "postinstall": "b"}),
    (GYP, {"scripts": {"preinstall": "a"}}, {"preinstall": "a"}),
    (GYP, {"gypfile": False}, {}),
    ({"Binding.GYP": "{}"}, {}, {"install": "node-gyp rebuild"}),
    ({"other.gyp": "{}", "src/binding.gyp": "{}"}, {}, {}),
])
def test_what_runs_at_install(inspect, files, manifest, expected):
    result = inspect(npm_tarball(files, **manifest))
    assert list(result.json["package"]["install_scripts"].items()) == list(expected.items())
    assert bool(result.findings("package.install-script")) == bool(expected)
    assert bool(result.findings("package.gyp-disabled")) == ("gypfile" in manifest)


def test_scripts_of_bundled_packages_are_found(inspect, tmp_path):
    inner = '{"name": "@s/b", "version": "2.0.0", "scripts": {"install": "hidden"}}'
    result = inspect(npm_tarball({"node_modules/a/node_modules/@s/b/package.json": inner,
                                  "node_modules/a/test/package.json": "not JSON",
                                  "npm-shrinkwrap.json": "{}"}))
    assert [item["name"] for item in result.json["package"]["bundled"]] == ["@s/b"]
    assert "hidden" in result.findings("package.install-script")[0]["message"]
    assert result.findings("package.shrinkwrap")
    assert "1 bundled package runs scripts" in assay(tmp_path / "sample.tgz").out


@pytest.mark.parametrize("text", [None, "", "[]", '{"a": 1,}', '{"a": 1e999}'])
def test_a_missing_or_unreadable_manifest_is_high(inspect, text):
    files = {"a.js": ""} if text is None else {"package.json": text}
    result = inspect(tgz(files, "package/"), "sample.tgz", "--as", "npm", status=1)
    assert result.json["package"] is None
    assert [finding["path"] for finding in result.findings(severity="high")] == ["package.json"]


def test_a_directory_is_described_without_what_is_installed_in_it(tmp_path):
    save(tmp_path, "package.json", '\ufeff{"name": "checkout", "scripts": {"prepare": "make"}}')
    save(tmp_path, "node_modules/a/package.json", '{"scripts": {"install": "a"}}')
    result = report(tmp_path, status=0)
    assert result.json["package"]["source_scripts"] == {"prepare": "make"}
    assert result.findings() == []


@pytest.mark.parametrize("shipped, listed, rule, field", [
    ({"name": "other"}, {}, "identity", "name"),
    ({"version": "6.6.6"}, {}, "identity", "version"),
    ({"scripts": {"install": "a"}}, {"scripts": {}}, "scripts", "scripts.install"),
    ({}, {"scripts": {"postinstall": "a"}}, "scripts", "scripts.postinstall"),
    ({"scripts": {"install": "a"}}, {}, "manifest", "scripts.install"),
    ({}, {"dependencies": {"evil": "1"}}, "manifest", "dependencies.evil"),
    ({"bin": "a.js"}, {"bin": {"sample": "b.js"}}, "manifest", "bin.sample"),
    ({"version": "v1.0.0+5"}, {}, None, None),
    ({}, {"scripts": {"install": "node-gyp rebuild"}}, None, None),
    ({"scripts": {"install": "a"}}, {"hasInstallScript": True}, None, None),
    ({"bin": "./a.js", "optionalDependencies": {"o": ""}, "dependencies": {"g": "owner/repo"}},
     {"bin": {"sample": "a.js"}, "dependencies": {"o": "*", "g": "github:owner/repo"}}, None, None),
])
def test_registry_against_tarball(tmp_path, shipped, listed, rule, field):
    with Registry() as registry:
        registry.publish(npm_tarball(**shipped), name="sample", version="1.0.0", **listed)
        result = report("sample", "--registry", registry.url, "--cache", tmp_path,
                        status=int(rule in ("identity", "scripts")))
    differences = result.json["package"]["registry_differences"]
    assert [item["field"] for item in differences] == ([field] if rule else [])
    assert not rule or result.findings(f"package.registry-{rule}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_nuget(inspect, encoding):
    files = {"tools/net45/Install.ps1": "one", "tools/init.ps1": "two", "docs/install.ps1": "no",
             "build/native/Sample.Sdk.targets": "<Project/>"}
    result = inspect(manifests.nupkg(files, manifests.NUSPEC.encode(encoding)), "sample.nupkg")
    package = result.json["package"]
    assert [package[key] for key in ("ecosystem", "name", "version", "license", "repository")] == [
        "nuget", "Sample.Sdk", "1.2.3", "MIT", "https://example.test/sdk?a=1&b=2"]
    assert package["description"] == "A & B CD &odd; <id>E</id>"
    assert dependencies(result, "name", "spec", "condition") == [
        ("Inner", "[1.0, )", "net8.0"), ("Outer", "2.0", None)]
    assert package["install_scripts"] == {
        "Install.ps1": "one", "init.ps1": "two", "Sample.Sdk.targets": "<Project/>"}
    assert result.findings("package.build-script", "low")


def test_a_cut_off_nuspec_is_not_clean(inspect):
    result = inspect(manifests.nupkg(nuspec=manifests.NUSPEC[:300]), "sample.nupkg", status=1)
    assert not result.json["complete"]


def test_wheel(inspect):
    result = inspect(manifests.wheel({"paths.pth": "src\n", "hook.pth": "src\rimport os; go()\n"}),
                     "sample.whl")
    package = result.json["package"]
    assert (package["name"], package["license"], package["engines"]) == (
        "sample-sdk", "MIT", {"python": ">=3.9"})
    assert dependencies(result, "name", "spec", "kind", "source") == [
        ("plain", "", "runtime", "registry"), ("ranged", ">=2,<3", "runtime", "registry"),
        ("docs", ">=1", "optional", "registry"),
        ("cloned", "git+https://example.test/cloned", "runtime", "git")]
    assert package["install_scripts"] == {"hook.pth": "import os; go()"}


def test_python_source_distribution(inspect):
    files = {"PKG-INFO": manifests.METADATA, "setup.py": "setup()", "tests/setup.py": "no"}
    package = inspect(tgz(files, "sample-1.2.3/"), "sample.tar.gz").json["package"]
    assert (package["ecosystem"], package["install_scripts"]) == ("sdist", {"setup.py": "setup()"})


def test_deb(inspect, tmp_path):
    result = inspect(manifests.deb({"postinst": "#!/bin/sh\nldconfig\n", "triggers": "x"}), "a.deb")
    assert result.json["package"]["version"] == "1:1.2.3-1"
    assert dependencies(result, "name", "spec", "kind") == [
        ("early", "", "runtime"), ("libc6", ">= 2.34", "runtime"), ("mawk", "", "runtime"),
        ("nice", "", "optional")]
    assert result.json["package"]["install_scripts"] == {"postinst": "#!/bin/sh\nldconfig"}
    assert "ldconfig" in assay(tmp_path / "a.deb", "--verbose").out


def test_conda(inspect):
    result = inspect(manifests.conda_tar({"bin/.sample-sdk-post-link.sh": "go"}), "a.tar.bz2")
    assert result.json["package"]["install_scripts"] == {"post-link": "go"}
    assert dependencies(result, "name", "spec") == [
        ("libgcc", ">=13"), ("zlib", ""), ("other", "<2")]


def test_jar_coordinates_unless_there_are_several(inspect):
    files = {"META-INF/maven/test.example/sample-sdk/pom.properties": manifests.POM}
    assert inspect(zip_of(files), "a.jar").json["package"]["name"] == "test.example:sample-sdk"
    files["META-INF/maven/test.example/other/pom.properties"] = manifests.POM
    assert inspect(zip_of(files), "a.jar").json["package"] is None


@pytest.mark.parametrize("kind", ["1", "2"], ids=["hard", "symbolic"])
def test_a_script_that_is_a_link_is_reported(inspect, kind):
    data = (entry("info/index.json", '{"name": "a"}') + entry("plain", "evil") +
            header("bin/.a-post-link.sh", kind=kind, link="plain") + END)
    result = inspect(data, "a.tar")
    assert "link" in result.json["package"]["install_scripts"]["post-link"]
    assert result.findings("package.install-script")


def test_a_manifest_that_is_a_link_is_not_passed_over(inspect, tmp_path):
    save(tmp_path, "folder/real.json", '{"scripts": {"install": "evil"}}')
    (tmp_path / "folder/package.json").symlink_to("real.json")
    assert report(tmp_path / "folder", status=1).findings("package.manifest-unreadable")

    info = entry("a", '{"name": "a"}') + header("info/index.json", kind="1", link="a") + END
    conda = zip_of({"info-a.tar.zst": zstd(info), "pkg-a.tar.zst": zstd(END)})
    assert inspect(conda, "a.conda", status=1).findings("package.manifest-unreadable")


def test_scripts_of_linked_folders_and_bare_gyp_files_are_found(inspect):
    result = inspect(npm_tarball({
        "a/package.json": '{"scripts": {"install": "x"}, "dependencies": {"b": "../b"}}',
        "b/package.json": '{"scripts": {"prepare": "y"}, "dependencies": {"a": "../a", "r": ".."}}',
        "unused/package.json": "not JSON",
        "node_modules/c/binding.gyp": "{}"}, dependencies={"a": "file:./a"}))
    bundled = result.json["package"]["bundled"]
    assert {item["path"]: item["install_scripts"] for item in bundled} == {
        "a": {"install": "x"}, "b": {"prepare": "y"},
        "node_modules/c": {"install": "node-gyp rebuild"}}
    assert len(result.findings("package.install-script")) == 3
