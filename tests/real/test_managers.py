"""Lockfiles and installs made by the real package managers, against Verdaccio on loopback."""
import json
import shutil

import pytest

from support.archives import npm_tarball, save
from support.cli import assay, report
from support.downloads import npm_pack
from support.lockfiles import MANAGERS, install
from support.registry import Registry, Verdaccio

INNER = json.dumps({"name": "inner", "version": "3.0.0", "bin": {"inner": "inner.js"}})
PACKAGES = [
    npm_tarball({"index.js": "one"}, name="leaf", version="1.0.0"),
    npm_tarball({"index.js": "two"}, name="leaf", version="2.0.0"),
    npm_tarball({"cli.js": "#!/usr/bin/env node\r\nrun()\r\n", ".gitignore": "x"},
                name="@scope/tool", bin={"tool": "./cli.js"}, dependencies={"leaf": "^1"},
                scripts={"postinstall": "node cli.js"}),
    npm_tarball(name="plugin", peerDependencies={"leaf": "*"}),
    npm_tarball({"node_modules/inner/package.json": INNER,
                 "node_modules/inner/inner.js": "#!/bin/sh\r\n"},
                name="bundler", dependencies={"inner": "3.0.0"}, bundleDependencies=["inner"]),
    npm_tarball(name="inner", version="3.0.0"),
    npm_tarball(name="elsewhere", os=["aix"]),
    npm_tarball(name="checker"),
]
PROJECT = {
    "name": "project", "version": "1.0.0",
    "dependencies": {"leaf": "^2", "@scope/tool": "1", "old-leaf": "npm:leaf@1.0.0", "plugin": "*",
                     "bundler": "1.0.0", "folder": "file:./folder"},
    "optionalDependencies": {"elsewhere": "1.0.0"},
    "devDependencies": {"checker": "1.0.0"},
}
LOCKED = {"leaf@1.0.0", "leaf@2.0.0", "@scope/tool@1.0.0", "plugin@1.0.0", "bundler@1.0.0",
          "elsewhere@1.0.0", "checker@1.0.0"}


@pytest.fixture(scope="module")
def verdaccio(tmp_path_factory):
    with Verdaccio(tmp_path_factory.mktemp("verdaccio")) as server:
        for tarball in PACKAGES:
            server.publish(tarball)
        yield server


def make_project(tmp_path, **changes):
    save(tmp_path, "project/folder/package.json", '{"name": "folder", "version": "0.1.0"}')
    return save(tmp_path, "project/package.json", json.dumps({**PROJECT, **changes})).parent


def ids(result, status):
    return {f"{package['name']}@{package['version']}" for package in result.json["packages"]
            if package["status"] == status}


@pytest.mark.parametrize("manager", [name for name in MANAGERS if name != "berry"])
def test_lockfile_verifies_and_a_swapped_tarball_is_named(manager, verdaccio, tmp_path):
    lockfile = install(manager, make_project(tmp_path), verdaccio.url)
    command = ["verify", lockfile, "--registry", verdaccio.url, "--cache"]
    result = report(*command, tmp_path / "first", status=0)
    assert ids(result, "verified") - {"inner@3.0.0"} == LOCKED
    assert result.findings() == []

    stored = verdaccio.storage / "leaf" / "leaf-1.0.0.tgz"
    try:
        stored.write_bytes(npm_tarball({"index.js": "evil"}, name="leaf", version="1.0.0"))
        result = report(*command, tmp_path / "second", status=1)
    finally:
        stored.write_bytes(PACKAGES[0])
    assert ids(result, "mismatch") == {"leaf@1.0.0"}
    assert ids(result, "verified") >= LOCKED - {"leaf@1.0.0"}


def test_yarn_berry_is_read_but_never_verified(verdaccio, tmp_path):
    command = [install("berry", make_project(tmp_path), verdaccio.url), "--registry", verdaccio.url,
               "--cache", tmp_path / "cache"]
    assert ids(report("verify", *command, status=3), "unavailable") >= LOCKED
    assert "@scope/tool@1.0.0 postinstall" in assay("inspect", *command, status=0).out


@pytest.mark.parametrize("manager, extra", [
    ("npm1", []), ("npm3", []), ("npm3", ["--omit=dev"]), ("npm3", ["--install-strategy=nested"])])
def test_an_install_matches_and_an_edit_is_named(manager, extra, verdaccio, tmp_path):
    project = make_project(tmp_path)
    lockfile = install(manager, project, verdaccio.url, *extra)
    command = ["verify", lockfile, "--registry", verdaccio.url, "--cache", tmp_path / "cache",
               "--installed", project / "node_modules"]
    assert report(*command, status=0).check("installed")["status"] == "verified"

    (project / "node_modules/leaf/index.js").write_text("evil")
    assert "node_modules/leaf/index.js" in assay(*command, status=1).out


def test_workspaces_and_local_tarballs(verdaccio, tmp_path):
    project = make_project(tmp_path, workspaces=["parts/*"],
                           dependencies={"leaf": "2", "local": "file:vendor/local.tgz"})
    save(project, "vendor/local.tgz", npm_tarball(name="other-name"))
    save(project, "parts/a/run.js", "#!/bin/sh\n")
    save(project, "parts/a/package.json", json.dumps(
        {"name": "a", "version": "1.0.0", "bin": "run.js", "dependencies": {"leaf": "1"}}))
    command = ["verify", install("npm3", project, verdaccio.url), "--registry", verdaccio.url,
               "--cache", tmp_path / "cache", "--installed", project]
    assert report(*command, status=0).findings() == []

    shutil.copy(project / "node_modules/leaf/index.js", project / "parts/a/node_modules/leaf")
    assert report(*command, status=1).json["installed"]["changed"] == [
        "parts/a/node_modules/leaf/index.js"]


@pytest.mark.parametrize("manager, fields, status", [
    ("npm1", {}, 0), ("npm1", {"bin": "bin/run.js"}, 3), ("npm2", {"bin": ["bin/run.js"]}, 0),
    ("npm3", {"directories": {"bin": "bin"}}, 0)])
def test_an_untouched_workspace_is_no_mismatch(manager, fields, status, verdaccio, tmp_path):
    project = make_project(tmp_path, workspaces=["parts/*"], dependencies={"leaf": "2"})
    save(project, "parts/a/bin/run.js", "#!/bin/sh\n")
    save(project, "parts/a/package.json", json.dumps(
        {"name": "@own/a", "version": "1.0.0", "dependencies": {"leaf": "1"}, **fields}))
    report("verify", install(manager, project, verdaccio.url), "--registry", verdaccio.url,
           "--cache", tmp_path / "cache", "--installed", project, status=status)


def test_deps_of_mxc_show_the_scripts_of_node_pty(tmp_path):
    with Registry() as registry:
        for spec in ["node-pty@1.1.0", "node-addon-api@7.1.1", "semver@7.7.4"]:
            registry.publish(npm_pack(spec).read_bytes())
        registry.publish(npm_tarball(name="koffi", version="3.2.1"))
        result = report(npm_pack("@microsoft/mxc-sdk@1.0.1"), "--deps", "--registry", registry.url,
                        "--cache", tmp_path, status=0)
    node_pty = next(package for package in result.json["packages"] if package["name"] == "node-pty")
    assert list(node_pty["install_scripts"]) == ["install", "postinstall"]
    assert node_pty["natives"]
