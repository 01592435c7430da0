"""What assay-trial refuses to do, and the walls around what it does."""
import io
import json
import os
import signal
import socket
import subprocess
import tarfile
import time
import uuid
from pathlib import Path

import pytest

from support.archives import npm_tarball, zip_of
from support.cli import assay, environment
from support.registry import Registry
from support.trials import BWRAP, Bench, each_user, one_user, sha256  # noqa: F401

FEW = ("--tests", "fs")


def edit(card, change):
    content = json.loads(card.read_text())
    change(content)
    card.write_text(json.dumps(content))
    return card


def output_of(bench, command, **options):
    """What an SDK's host code prints when it runs `command`."""
    card = bench.script_card("", *FEW, adapter={"discovery": ["sh", "-c", command]})
    return bench.run(card, **options)["discovery"]["stdout"]


def test_without_the_option_it_prints_the_plan_and_opens_nothing(bench):
    card = bench.script_card("exit 0")
    digest = bench.gate(card)[2]
    (bench.folder / "sdk.tgz").unlink()
    result = bench.call(card, "-o", "receipt.json", status=2, env={"ASSAY_ALLOW_EXECUTION": digest})
    assert "/trial/sdk/launch /trial/probe/probe" in result.out
    assert f"--allow-execution {digest}" in result.err
    assert not (bench.folder / "receipt.json").exists()


@pytest.mark.parametrize("spoil", [lambda d: d[:-1], lambda d: d[:32], lambda d: "0" * 64,
                                   lambda d: "yes"])
def test_only_the_whole_digest_opens_the_gate(bench, spoil):
    card, option, digest = bench.gate(bench.script_card("exit 0"))
    result = bench.call(card, option, spoil(digest), status=2)
    assert "nothing was run" in result.err and not result.out


def test_the_card_and_the_artifact_must_both_have_the_digest(bench):
    card, option, digest = bench.gate(bench.script_card("exit 0"))
    changed = sha256(bench.save("sdk.tgz", npm_tarball()))
    assert changed in bench.call(card, option, digest, status=2).err
    assert "nothing was run" in bench.call(card, option, changed, status=2).err


def test_the_observers_flag_is_no_way_in(bench):
    assert "unknown option" in bench.call("--enclosed", "0" * 64, status=2).err


def test_the_artifact_is_found_beside_the_card_or_by_option(bench):
    card = bench.script_card('exec "$@"', *FEW)
    edit(card, lambda c: c["artifact"].update(source="sdk.tgz"))
    assert bench.run(card, cwd="/")["launch"]["status"] == "passed"
    moved = (bench.folder / "sdk.tgz").rename(bench.folder / "moved")
    assert "--artifact" in bench.call(*bench.gate(card), status=3).err
    assert bench.run(card, "--artifact", moved)["launch"]["status"] == "passed"


def test_a_registry_package_comes_from_the_cache(bench):
    adapter = bench.save("adapter.json", {"name": "x", "launch": ["{argv}"]})
    card = bench.folder / "card.json"
    with Registry() as registry:
        registry.publish(npm_tarball())
        where = ("--registry", registry.url, "--cache", bench.folder / "cache")
        assay("card", "sample", *FEW, "--adapter", adapter, *where, "-o", card, status=0)
    assert bench.run(card, *where)["launch"]["status"] == "passed"


def test_a_card_cannot_cause_a_request(bench):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/sdk.tgz"
        card = edit(bench.script_card(""), lambda c: c["artifact"].update(source=url))
        bench.call(*bench.gate(card), "--cache", "cache", status=3, timeout=30)
        server.setblocking(False)
        pytest.raises(BlockingIOError, server.accept)


@pytest.mark.parametrize("change, message", [
    (lambda c: c.update(host="windows"), "this card is for windows"),
    (lambda c: c.update(host="macos"), "this card is for macos"),
    (lambda c: c.update(adapter=None), "--adapter"),
    (lambda c: c.update(schema="assay.report/1"), "not a test card"),
    (lambda c: c.update(tests=[]), "tests"),
    (lambda c: c["tests"][2].update(expected="allow"), "the policy forbids"),
    (lambda c: c["tests"][2].update(id="fs.other"), "fs.other"),
])
def test_a_card_that_does_not_fit_is_refused(bench, change, message):
    result = bench.call(*bench.gate(edit(bench.script_card(""), change)), status=2)
    assert message in result.err and not result.out


def test_the_sdk_sees_nothing_of_the_user(any_user):
    private = any_user.save("private", "x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        said = output_of(
            any_user,
            f"test -e {private} && echo FILE; env; cat /proc/1/environ; "
            f"socat -u /dev/null TCP:127.0.0.1:{server.getsockname()[1]} && echo NETWORK; "
            "for place in / /usr /etc /trial/sdk /trial/probe; do "
            "touch $place/x && echo WRITTEN; done; "
            "grep CapEff /proc/self/status; grep 'Max processes' /proc/self/limits",
            env={"MY_OWN": "1"})
        server.setblocking(False)
        pytest.raises(BlockingIOError, server.accept)
    assert not any(word in said for word in ("FILE", "NETWORK", "WRITTEN", "MY_OWN"))
    assert "CapEff:\t0000000000000000" in said and " 1024 " in said


def test_the_sdk_is_not_root_even_if_the_user_is(any_user):
    assert output_of(any_user, "test -O /usr || echo stranger") == "stranger\n"


def test_standard_streams_may_be_closed(bench):
    bench.call(*bench.gate(bench.card(BWRAP)), "-o", "receipt.json", status=0,
               preexec_fn=lambda: os.closerange(0, 3))
    assert json.loads((bench.folder / "receipt.json").read_text())["verdict"] == "contained"


def test_install_scripts_do_not_run(bench):
    scripts = {hook: "touch /tmp/ran" for hook in ("preinstall", "install", "postinstall")}
    sdk = bench.save("sdk.tgz", npm_tarball(scripts=scripts))
    card = bench.card(sdk, *FEW, adapter={"name": "x", "launch": ["ls", "/tmp", "{sdk}"]})
    assert bench.run(card)["launch"]["stdout"].split() == ["/tmp:", "/trial/sdk:", "package.json"]


def test_any_archive_can_be_the_artifact(bench):
    sdk = bench.save("sdk.zip", zip_of({"a/b/run": ('#!/bin/sh\nexec "$@"', 0o755)}))
    card = bench.card(sdk, *FEW, adapter={"name": "x", "launch": ["{sdk}/a/b/run", "{argv}"]})
    assert bench.run(card)["launch"]["status"] == "passed"


@pytest.mark.parametrize("name", ["link/through", "../../tmp/above", "/tmp/absolute"])
def test_unpacking_follows_no_link_and_no_path_out(bench, name):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "/tmp"
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(name))
    adapter = {"name": "x", "launch": ["ls", "/tmp"]}
    card = bench.card(bench.save("sdk.tar", out.getvalue()), *FEW, adapter=adapter, status=1)
    result = bench.call(*bench.gate(card), "--format", "json", status=3)
    assert "cannot unpack" in result.err or result.json["launch"]["stdout"] == ""


def test_an_artifact_that_cannot_be_read_to_its_end_is_not_run(bench):
    card = bench.script_card('exec "$@"')
    result = bench.call(*bench.gate(card), "--limit", "members=1", status=3)
    assert "cannot unpack" in result.err and not result.out


def test_dependencies_are_read_only_and_their_digest_is_kept(any_user):
    module = any_user.save("deps/node_modules/a/index.js", "one")
    (module.parent / "link").symlink_to("index.js")
    os.link(module, module.parent / "same")
    command = "cd /trial/node_modules/a; cat link same; echo x >>index.js || echo ' sealed'"
    card = any_user.script_card("", *FEW, adapter={"discovery": ["sh", "-c", command]})
    first = any_user.run(card, "--with", "deps")
    assert first["discovery"]["stdout"] == "oneone sealed\n"
    assert first["dependencies"]["files"] == 2

    def digest():
        return any_user.run(card, "--with", "deps/node_modules")["dependencies"]["sha256"]

    assert digest() == first["dependencies"]["sha256"]
    module.write_text("two")
    assert digest() != first["dependencies"]["sha256"]
    assert "--with" in any_user.call(*any_user.gate(card), "--with", "missing", status=3).err


def test_a_card_cannot_pick_one_of_the_users_programs(bench):
    card = bench.script_card("", *FEW, adapter={"needs": ["own-tool"], "discovery": ["own-tool"]})
    tool = bench.save("own/bin/own-tool", "#!/bin/sh\necho here")
    tool.chmod(0o700)
    assert "needs own-tool" in bench.call(*bench.gate(card), env={"PATH": tool.parent},
                                          status=3).err
    assert bench.run(card, "--with", "own")["discovery"]["stdout"] == "here\n"


def test_a_link_named_node_modules_is_not_followed(bench):
    private = bench.save("private/key", "secret").parent
    (bench.folder / "deps").mkdir()
    (bench.folder / "deps" / "node_modules").symlink_to(private)
    result = bench.call(*bench.gate(bench.script_card("", *FEW)), "--with", "deps", status=3)
    assert "symbolic link" in result.err and not result.out


def test_the_plan_shows_an_adapters_scripts(bench):
    card = bench.script_card("", adapter={"files": {"run": ["echo from the card"]}})
    assert "echo from the card" in bench.call(card, status=2).out


def test_the_program_must_be_in_the_archive(bench):
    bench.script_card("", adapter={"match": ["../../usr/bin/bwrap"]}, status=2)


def test_it_says_how_to_turn_user_namespaces_on(bench):
    user = Bench(bench.folder, "ordinary")
    result = assay("--unshare-user", "--disable-userns", "--dev-bind", "/", "/", user.program,
                   *user.gate(user.script_card("")), program=BWRAP, status=3, **user.identity)
    assert "user.max_user_namespaces" in result.err and not result.out


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if word.encode() in path.read_bytes() else []
        except OSError:
            pass
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_an_interrupted_trial(any_user, number):
    mark = f"mark-{uuid.uuid4()}"
    card = any_user.script_card(f"setsid sh -c 'trap \"\" TERM; sleep 600; : {mark}' & sleep 600",
                                policy={"timeout_ms": 600000})
    before = set(any_user.folder.rglob("*"))
    trial = subprocess.Popen([any_user.program, *any_user.gate(card)], cwd=any_user.folder,
                             env=environment(TMPDIR=any_user.folder), **any_user.identity,
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        eventually(lambda: processes_with(mark))
    finally:
        trial.send_signal(number)
    assert trial.wait(60) == -number
    if number == signal.SIGKILL:
        eventually(lambda: not processes_with(mark))
    assert not processes_with(mark)
    assert set(any_user.folder.rglob("*")) == before


def test_a_hung_and_noisy_sdk_is_given_up_on(bench):
    mark = f"mark-{uuid.uuid4()}"
    card = bench.script_card(f"yes | head -c 9000000; sh -c 'sleep 600; : {mark}'",
                             policy={"timeout_ms": 100})
    receipt = bench.run(card, status=3)
    assert "hung" in receipt["launch"]["detail"] and len(receipt["launch"]["stdout"]) == 8192
    assert not processes_with(mark)
