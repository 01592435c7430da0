"""Fetching many packages: caches, foreign hosts, dead servers, and resolving a tree."""
import hashlib
import json
import resource
import subprocess

import pytest

from support.archives import npm_tarball, save
from support.cli import environment, report
from support.lockfiles import locked, package_lock
from support.registry import IMPATIENT, Registry, status

TARBALL = npm_tarball(name="a")
PATH = "/a/-/a-1.0.0.tgz"


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def run(tmp_path, registry):
    def run(*args, **options):
        return report(*args, "--registry", registry.url, cwd=tmp_path,
                      env={"HOME": tmp_path, **IMPATIENT}, **options)
    return run


@pytest.fixture
def verify(tmp_path, run):
    def verify(entries, *args, **options):
        return run("verify", save(tmp_path, "package-lock.json", package_lock(entries)), *args,
                   **options).json["packages"]
    return verify


def many(registry, count):
    return {f"p{i}": locked(registry.publish(npm_tarball(name=f"p{i}"))) for i in range(count)}


def test_many_packages_need_few_descriptors_and_then_no_network(registry, verify):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
    entries = many(registry, 200)
    assert len(verify(entries, preexec_fn=few_descriptors, status=0)) == 200
    verify(entries, preexec_fn=few_descriptors, status=0)
    assert len(registry.requests) == 200


def test_npms_cache_is_read_checked_and_left_alone(registry, verify, tmp_path):
    entries = {"a": locked(registry.publish(TARBALL))}
    digest = hashlib.sha512(TARBALL).hexdigest()
    name = f".npm/_cacache/content-v2/sha512/{digest[:2]}/{digest[2:4]}/{digest[4:]}"
    save(tmp_path, name, TARBALL)
    verify(entries, "--offline", status=0)
    damaged = save(tmp_path, name, b"damaged")
    verify(entries, "--offline", status=3)
    verify(entries, status=0)
    assert damaged.read_bytes() == b"damaged"


def test_without_a_url_the_packument_is_the_last_resort(registry, verify):
    entry = registry.publish(TARBALL, dist={"tarball": registry.serve("/blob", TARBALL)})
    del registry.files[PATH]
    registry.script("/a", status(404))
    verify({"a": locked(entry, resolved=None)}, status=0)
    assert [request.path for request in registry.requests] == [PATH, "/a", "/a", "/blob"]


def test_a_foreign_host_needs_permission_and_gets_no_token(registry, verify, tmp_path):
    save(tmp_path, ".npmrc", f"//{registry.host}/:_authToken=secret")
    registry.publish(npm_tarball(name="a", description="another package"))
    with Registry() as foreign:
        entries = {"a": locked(foreign.publish(TARBALL))}
        (package,) = verify(entries, status=3)
        assert "--allow-host" in package["detail"] and "differs" in package["detail"]
        assert not foreign.requests
        verify(entries, "--allow-host", f"example.test,{foreign.host}", status=0)
    assert [request.headers["Authorization"] for request in foreign.requests] == [None]


def test_a_server_that_never_answers_is_given_up(registry, verify):
    entries = many(registry, 60)
    for path in registry.files:
        registry.script(path, *[lambda handler: setattr(handler, "close_connection", True)] * 3)
    packages = verify(entries, status=3)
    assert [package["status"] for package in packages] == ["unavailable"] * 60
    assert len({request.path for request in registry.requests}) <= 32


def publish_tree(registry):
    def add(name, version="1.0.0", **fields):
        registry.publish(npm_tarball(name=name, version=version, **fields))
    for version in ("1.0.0", "1.5.0", "2.0.0"):
        add("shared", version)
    add("cycle", dependencies={"@s/mid": "*", "shared": "2"})
    add("@s/mid", dependencies={"cycle": "latest", "shared": "^1"},
        peerDependencies={"peer": "1", "maybe": "1"},
        peerDependenciesMeta={"maybe": {"optional": True}})
    add("extra", dependencies={"below": "1", "cycle": "1"}, os=["linux"])
    add("elsewhere", os=["!linux"])
    for name in ("peer", "maybe", "below", "dev"):
        add(name)
    add("root", dependencies={"shared": "1.0.0", "@s/mid": "1", "other": "npm:shared@~1.5"},
        optionalDependencies={"extra": "1", "elsewhere": "1"}, devDependencies={"dev": "1"})


def test_the_tree_is_the_one_that_npm_resolves(registry, run, tmp_path):
    publish_tree(registry)
    project = save(tmp_path, "project/package.json", '{"dependencies": {"root": "1"}}').parent
    subprocess.run(["npm", "install", "--package-lock-only", "--no-audit", "--silent"], check=True,
                   cwd=project, env=environment(HOME=project, npm_config_registry=registry.url,
                                                npm_config_update_notifier="false"))
    lock = json.loads((project / "package-lock.json").read_text())["packages"]
    theirs = {(entry.get("name", path.split("node_modules/")[-1]), entry["version"],
               entry.get("optional", False))
              for path, entry in lock.items() if path not in ("", "node_modules/root")}
    packages = run("root", "--deps", status=0).json["packages"]
    assert sorted((each["name"], each["version"], each["optional"])
                  for each in packages) == sorted(theirs)
    assert [each["name"] for each in packages if each["status"] == "skipped"] == ["elsewhere"]
    assert run("root", "--deps", "--offline", status=0).json["packages"] == packages


def test_a_tree_past_the_limit_is_incomplete(registry, run):
    publish_tree(registry)
    assert "--limit packages" in run("root", "--deps", "--limit", "packages=3", status=3).out


def test_the_registry_may_keep_tarballs_on_another_host(registry, run):
    with Registry() as storage:
        registry.publish(TARBALL, dist={"tarball": storage.serve("/blob", TARBALL)})
        del registry.files[PATH]
        registry.publish(npm_tarball(name="root", dependencies={"a": "1"}))
        (package,) = run("root", "--deps", status=0).json["packages"]
    assert package["status"] == "verified" and len(storage.requests) == 1
