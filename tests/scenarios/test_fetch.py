"""Targets of every kind, faulty servers and the cache."""
import gzip
import hashlib
import json
import os
import pty
import random
import resource
import subprocess
import threading
import time

import pytest

from support.archives import npm_tarball, save
from support.cli import assay, environment, report
from support.paths import BUILD
from support.registry import (IMPATIENT, Registry, Verdaccio, cut_off, integrity, redirect, stall,
                              status)

TARBALL = npm_tarball({"blob": random.Random(0).randbytes(320_000)}, name="a")
SHA256 = hashlib.sha256(TARBALL).hexdigest()
PATH = "/a/-/a-1.0.0.tgz"


class Site:
    """A registry that holds a@1.0.0, and a cache."""

    def __init__(self, registry, cache):
        self.registry, self.cache = registry, cache
        self.entry = registry.publish(TARBALL)
        self.options = ["--registry", registry.url, "--cache", cache]

    def run(self, *args, env=None, **options):
        return report(*args, *self.options, env={**IMPATIENT, **(env or {})}, **options)

    def start(self, *args, **options):
        return subprocess.Popen([BUILD / "assay", *args, *self.options], env=environment(),
                                **options)

    def stored(self):
        """Every file in the cache but the records."""
        return [path for path in self.cache.rglob("*")
                if path.is_file() and path.parent.name != "records"]


@pytest.fixture
def site(tmp_path):
    with Registry() as registry:
        yield Site(registry, tmp_path / "cache")


def digest_of(result):
    assert result.status == 0, result.err + result.out
    return result.json["artifact"]["sha256"]


def test_standard_input_and_pipes(tmp_path):
    assert digest_of(report("inspect", "-", input=TARBALL)) == SHA256
    with open(save(tmp_path, "padded", b"skip" + TARBALL), "rb", buffering=0) as padded:
        padded.seek(4)
        assert digest_of(report("inspect", "-", stdin=padded)) == SHA256
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(TARBALL,), daemon=True).start()
    assert digest_of(report(tmp_path / "pipe")) == SHA256
    limited = assay("inspect", "-", "--limit", "download=1K", input=TARBALL, status=3)
    assert "--limit download" in limited.err


@pytest.mark.parametrize("target", [
    "./a", "/no/such", "a.tgz", "A.ZIP", "dir/a", "@s/a/b", "package-lock.json", "~/a", "a\\b",
    "a@1.0.0.tgz", "libz.so.1", "", "odd://a", "a b", "a@owner/repo"])
def test_a_missing_path_is_never_a_request(site, tmp_path, target):
    assert site.run("inspect", target, cwd=tmp_path, status=3).err
    assert site.registry.requests == []


def test_a_file_wins_unless_npm_is_forced(site, tmp_path):
    save(tmp_path, "a", npm_tarball(name="local"))
    assert site.run("a", cwd=tmp_path).json["artifact"]["source"] == "a"
    assert site.registry.requests == []
    assert digest_of(site.run("npm:a", cwd=tmp_path)) == SHA256


@pytest.mark.parametrize("spec, message", [
    ("b", "404"), ("a@2", "no version of a matches 2; the highest is 1.0.0"),
    ("a@beta", "has the tag beta")])
def test_what_the_registry_lacks(site, spec, message):
    assert message in site.run(spec, status=3).err
    assert len(site.registry.requests) == 1


@pytest.mark.parametrize("private", [False, True])
def test_verdaccio(tmp_path, private):
    versions = {version: npm_tarball(name="@s/a.js", version=version)
                for version in ("1.0.0", "1.2.0", "2.0.0-rc.1")}
    with Verdaccio(tmp_path / "verdaccio", private) as verdaccio:
        for version, tarball in versions.items():
            verdaccio.publish(tarball, "next" if "rc" in version else "latest")
        home = {"HOME": tmp_path, "npm_config_registry": verdaccio.url}
        if private:
            assert "no .npmrc has credentials" in assay("@s/a.js", env=home, status=3).err
            save(tmp_path, ".npmrc", verdaccio.npmrc)
        specs = {"": "1.2.0", "@1.0.0": "1.0.0", "@~1.0": "1.0.0", "@next": "2.0.0-rc.1"}
        online = {spec: report("@s/a.js" + spec, env=home) for spec in specs}
    for spec, version in specs.items():
        offline = report("@s/a.js" + spec, "--offline", env=home)
        assert digest_of(online[spec]) == hashlib.sha256(versions[version]).hexdigest()
        assert online[spec].json["artifact"]["source"] == f"@s/a.js@{version}"
        assert offline.json["artifact"] == online[spec].json["artifact"]
        assert verdaccio.token not in online[spec].out


FAULTS = {
    "cut off": (cut_off(TARBALL), "cut off after"),
    "429": (status(429, Retry_After=1), "HTTP 429"),
    "500": (status(500, b"oops" * 50_000), "HTTP 500"),
    "silence": (stall(), "stalled"),
    "stall": (stall(TARBALL), "stalled"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_a_lasting_one_named(site, fault):
    answer, message = FAULTS[fault]
    brief = {"npm_config_fetch_timeout": 400} if message == "stalled" else {}
    url = site.registry.url + PATH
    site.registry.script(PATH, *[answer] * 4)
    failed = site.run(url, env=brief, status=3)
    assert message in failed.err and "3 attempts" in failed.err
    assert site.stored() == []
    assert digest_of(site.run("a", env=brief)) == SHA256
    assert [path.read_bytes() for path in site.stored()] == [TARBALL]


def test_retries_are_configurable(site):
    site.registry.script("/a", status(503))
    site.run("a", env={"npm_config_fetch_retries": 0}, status=3)
    assert len(site.registry.requests) == 1
    mistyped = site.run("a", env={"npm_config_fetch_retries": "many"}, status=3)
    assert "npm_config_fetch_retries: fetch-retries needs a number" in mistyped.err


@pytest.mark.parametrize("dist", [
    {}, {"integrity": None},
    {"integrity": f"{integrity(b'other', 'sha1')} {integrity(TARBALL)}"}])
def test_wrong_bytes_are_a_mismatch_and_are_not_kept(site, dist):
    site.registry.publish(TARBALL, dist=dist)
    site.registry.script(PATH, status(200, b"other"))
    assert "integrity mismatch" in site.run("a", status=1).err
    assert site.stored() == []
    site.run("a", "--offline", status=3)
    assert digest_of(site.run("a")) == SHA256


@pytest.mark.parametrize("body", [b"", b"<html>log in</html>", b'{"versions": {"1.0.0": {', b"[]"])
def test_a_broken_packument_does_not_replace_a_good_one(site, body):
    site.run("a", status=0)
    site.registry.script("/a", status(200, body))
    assert "not a JSON package document" in site.run("a", status=3).err
    assert digest_of(site.run("a", "--offline")) == SHA256


def test_only_documents_are_decoded_and_the_limit_counts_the_result(site):
    text = json.dumps(site.registry.packuments["a"]).encode() + b" " * 2_000_000
    site.registry.script("/a", *[status(200, gzip.compress(text), Content_Encoding="gzip")] * 2)
    site.registry.script(PATH, status(200, TARBALL, Content_Encoding="gzip"))
    assert "--limit document" in site.run("a", "--limit", "document=1M", status=3).err
    assert digest_of(site.run("a")) == SHA256


def test_redirects(site, tmp_path):
    site.registry.serve("/moved", TARBALL)
    local = save(tmp_path, "local.tgz", TARBALL).as_uri()
    site.registry.script(PATH, redirect(local), *[redirect(PATH)] * 21, redirect("../../moved"))
    assert "refused a redirect" in site.run("a", status=3).err
    assert "more than 20 redirects" in site.run("a", status=3).err
    assert site.stored() == []
    assert digest_of(site.run("a")) == SHA256


def test_a_tarball_url_cannot_name_a_file(site, tmp_path):
    site.entry["dist"]["tarball"] = save(tmp_path, "local.tgz", TARBALL).as_uri()
    assert "no http(s) URL" in site.run("a", status=3).err


def test_a_declared_size_past_the_limit_is_refused(site):
    site.registry.script(PATH, lambda handler: handler.answer(200, b"x", length=1 << 40))
    assert "--limit download" in site.run("a", status=3).err
    assert len(site.registry.requests_for(PATH)) == 1


def test_a_second_run_revalidates_and_sees_a_new_version(site):
    assert site.run("a").out == site.run("a").out
    assert [request.path for request in site.registry.requests] == ["/a", PATH, "/a"]
    assert site.registry.requests[-1].headers["If-None-Match"]
    site.registry.publish(npm_tarball(name="a", version="1.1.0"))
    assert site.run("a").json["artifact"]["source"] == "a@1.1.0"


def test_a_url_is_fetched_afresh_unless_offline(site):
    url = site.registry.serve("/sdk.tgz", npm_tarball())
    assert "--offline" in site.run(url, "--offline", status=3).err
    site.run(url, status=0)
    site.registry.serve("/sdk.tgz", TARBALL)
    assert digest_of(site.run(url)) == digest_of(site.run(url, "--offline")) == SHA256
    assert len(site.registry.requests) == 2


@pytest.mark.parametrize("folder", ["content/sha512", "records"])
def test_a_damaged_entry_is_not_used_and_is_replaced(site, folder):
    site.run("a", status=0)
    (entry,) = (site.cache / "v1" / folder).iterdir()
    entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    site.run("a", "--offline", status=3)
    assert digest_of(site.run("a")) == digest_of(site.run("a", "--offline")) == SHA256


def test_a_cache_in_the_first_layout_opens(site):
    """Spelled out here, so that a change of layout cannot pass unnoticed."""
    rest = b'"etag"\n' + json.dumps(site.registry.packuments["a"]).encode()
    key = hashlib.sha256(f"document {site.registry.url}/a".encode()).hexdigest()
    save(site.cache, f"v1/records/{key}", hashlib.sha256(rest).hexdigest().encode() + b"\n" + rest)
    save(site.cache, f"v1/content/sha512/{hashlib.sha512(TARBALL).hexdigest()}", TARBALL)
    assert digest_of(site.run("a", "--offline")) == SHA256


def test_parallel_runs_share_a_cache(site):
    runs = [site.start("a", "--format", "json", stdout=subprocess.PIPE) for _ in range(6)]
    assert {json.loads(run.communicate()[0])["artifact"]["sha256"] for run in runs} == {SHA256}
    assert [run.returncode for run in runs] == [0] * 6
    assert [path.read_bytes() for path in site.stored()] == [TARBALL]


def test_progress_on_a_terminal_and_a_kill_in_mid_download(site):
    site.registry.script(PATH, stall(TARBALL))
    screen, terminal = pty.openpty()
    run = site.start("a", stderr=terminal)
    os.close(terminal)
    shown = b""
    try:
        while b"Fetching a@1.0.0: 0.2 of 0.3 MB" not in shown:
            shown += os.read(screen, 4096)
    finally:
        run.kill()
        run.wait()
        os.close(screen)
    assert site.stored() == []
    site.registry.script(PATH, lambda handler: (time.sleep(0.4), handler.answer(200, TARBALL)))
    again = site.run("a")
    assert digest_of(again) == SHA256 and again.err == ""


def test_no_room_for_the_download(site):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    assert "cannot save the download" in site.run("a", preexec_fn=small_files, status=3).err
    assert site.stored() == []


def test_a_full_cache_costs_only_a_warning(site):
    site.cache.mkdir()
    confined = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                'mount -t tmpfs -o size=128k none "$0" && "$@"', site.cache]
    if subprocess.run([*confined, "true"], capture_output=True).returncode:
        pytest.skip("a small file system needs user namespaces")
    run = subprocess.run([*confined, BUILD / "assay", "a", "--format", "json", *site.options],
                         env=environment(), capture_output=True, text=True, check=True)
    assert json.loads(run.stdout)["artifact"]["sha256"] == SHA256
    assert "without the cache" in run.stderr and "No space left" in run.stderr


def test_an_unusable_cache_costs_only_a_warning(site):
    site.cache.write_text("a file")
    result = site.run("a")
    assert digest_of(result) == SHA256 and result.err.count("without the cache") == 1
