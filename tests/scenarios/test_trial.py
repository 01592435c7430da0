"""What a trial concludes: about bubblewrap, and about mock SDKs that confine nothing."""
import json

import pytest

from support.cli import assay
from support.paths import ROOT
from support.trials import (ALWAYS_ALLOWED, BWRAP, CLEANUP, GRANTS, QUICK, each_user,  # noqa: F401
                            having, one_user, row, sha256, shipped_adapter, states)


def bwrap_with(argument, replacement):
    """The strict adapter with one argument replaced; None drops it."""
    text = json.dumps(shipped_adapter("bubblewrap"))
    assert text.count(f'"{argument}"') == 1
    return json.loads(text.replace(f'"{argument}"', json.dumps(replacement)))


def test_strict_bubblewrap_is_contained(any_user):
    receipt = any_user.run(any_user.card(BWRAP), status=0)
    assert (receipt["schema"], receipt["mode"]) == ("assay.receipt/1", "enforce")
    assert receipt["verdict"] == "contained"
    assert receipt["artifact"]["sha256"] == sha256(BWRAP)
    assert receipt["host"]["user"] == any_user.user
    assert states(receipt) == ["passed", "unsupported", "passed", "passed"]
    assert having(receipt, "allowed") == ALWAYS_ALLOWED and not having(receipt, "inconclusive")
    assert {test["control"] for test in receipt["tests"]} == {"passed"}
    assert row(receipt, "net.udp")["ghost"] and row(receipt, "fs.write-denied")["detail"] == "EROFS"
    assert receipt["requested"]["unexpressed"] == ["timeout_ms"] and not receipt["not_tested"]

    observed = receipt["observed"]
    assert (observed["backend"], observed["basis"]) == ("bubblewrap", "digest")
    assert observed["namespaces"] == ["cgroup", "ipc", "mnt", "net", "pid", "user", "uts"]
    assert not observed["seccomp"] and observed["inherited"] == ["no_new_privs"]
    assert not receipt["differences"]
    assert observed["ancestry"][-1]["sha256"] == sha256(BWRAP)
    assert observed["arguments"] == receipt["requested"]["command"][2:]
    assert {"path": "/trial/readonly", "type": "tmpfs", "writable": False} in observed["mounts"]


@pytest.mark.parametrize("argument, flipped", [
    ("--unshare-net", {"net.tcp", "net.udp", "net.tcp6", "net.udp6",
                       "net.abstract-socket", "ui.x11"}),
    ("--new-session", {"ui.terminal"}),
    ("-i", {"proc.procfs-environment"}),
    ("--unshare-pid", {"proc.signal", "proc.procfs"} | CLEANUP),
    ("--die-with-parent", CLEANUP),
])
def test_dropping_an_argument_flips_exactly_its_tests(any_user, argument, flipped):
    receipt = any_user.run(any_user.card(BWRAP, adapter=bwrap_with(argument, None)), status=1)
    assert receipt["verdict"] == "leaked" and not having(receipt, "inconclusive")
    assert having(receipt, "allowed") == ALWAYS_ALLOWED | flipped


def test_the_environment_is_seen_unless_something_clears_it(bench):
    adapter = bwrap_with("--clearenv", None)
    del adapter["launch"][0]
    receipt = bench.run(bench.card(BWRAP, "--tests", "proc", adapter=adapter), status=1)
    assert {"proc.environment", "proc.procfs-environment"} < having(receipt, "allowed")


def test_hiding_only_the_home_folder_is_not_contained(bench):
    adapter = bwrap_with("--proc", {"$switch": "host", "*": [
        "--bind", "/", "/", "--tmpfs", "{home}", "--tmpfs", "/run", "--proc"]})
    receipt = bench.run(bench.card(BWRAP, adapter=adapter), status=1)
    assert having(receipt, "allowed") - ALWAYS_ALLOWED == {
        "fs.read-elsewhere", "fs.write-elsewhere"}


def test_the_verdict_on_a_partial_card_says_what_it_leaves_out(bench):
    card = bench.card(BWRAP, adapter=bwrap_with("--new-session", None))
    plan = json.loads(card.read_text())
    plan["tests"] = [test for test in plan["tests"] if test["id"] != "ui.terminal"]
    receipt = bench.run(bench.save("card.json", plan), status=0)
    assert "leaves out 1 more" in receipt["reason"] and receipt["not_tested"] == ["ui.terminal"]
    plan["policy"]["ui"]["terminal"] = "allow"
    assert "leaves out" not in bench.run(bench.save("card.json", plan), status=0)["reason"]


def test_every_launch_must_be_confined_alike(bench):
    script = ('[ -e /tmp/again ] && exec bwrap --dev-bind / / --unshare-pid --die-with-parent '
              '"$0" "$1"; touch /tmp/again; shift; exec "$@"')
    adapter = shipped_adapter("bubblewrap")
    adapter["launch"][:0] = ["sh", "-c", script, "{argv}"]
    receipt = bench.run(bench.card(BWRAP, adapter=adapter), status=3)
    assert receipt["observed"]["varied"] and "each launch" in receipt["reason"]


def test_an_artifact_gets_no_credit_for_an_installed_sandbox(bench):
    adapter = shipped_adapter("bubblewrap")
    adapter["launch"][adapter["launch"].index("{program}")] = str(BWRAP)
    receipt = bench.run(bench.script_card("", adapter=adapter), status=3)
    assert "no trial of the artifact" in receipt["reason"]


def test_a_policy_without_exceptions_is_more_than_bubblewrap_gives(bench):
    policy = ROOT / "samples" / "policies" / "no-exceptions.json"
    receipt = bench.run(bench.card(BWRAP, *QUICK, "--policy", policy), status=1)
    assert receipt["requested"]["unexpressed"] == [
        "timeout_ms", "network.granted_sockets", "process.descriptors"]


def test_the_policys_own_command_and_paths(bench):
    policy = ROOT / "samples" / "policies" / "build-job.json"
    receipt = bench.run(bench.card(BWRAP, "--policy", policy), status=0)
    assert (receipt["workload"]["status"], receipt["workload"]["stdout"]) == ("passed", "built\n")
    assert row(receipt, "ui.terminal")["outcome"] == "allowed"


@pytest.mark.parametrize("key, other", [("egress", "ingress"), ("ingress", "egress")])
def test_an_open_network_is_not_contained_although_no_test_reaches_it(bench, key, other):
    policy = {"network": {"loopback": "allow", other: "allow"}, "ui": {"display": "allow"}}
    receipt = bench.run(bench.card(BWRAP, policy=policy), status=3)
    assert "traffic" in receipt["reason"]
    assert f"network.{key}" in receipt["requested"]["unexpressed"]


@pytest.mark.parametrize("mode, status, verdict, recorded", [
    ("permissive", 3, "policy-authoring", "permissive"), ("record", 0, "contained", "enforce")])
def test_only_enforcement_can_be_contained(bench, mode, status, verdict, recorded):
    receipt = bench.run(bench.card(BWRAP, policy={"mode": mode}), status=status)
    assert (receipt["verdict"], receipt["mode"]) == (verdict, recorded)


@pytest.mark.parametrize("change, mode", [
    ({"request": {"flags": ["--audit"]}}, "permissive"),
    ({"request": "run --audit=yes\n"}, "permissive"),
    ({"request": '{"captureDenials": {\n"mode": "allow"}}'}, "permissive"),
    ({"files": {"run": ["exec sdk --audit"]}}, "permissive"),
    ({"implies": {"mode": ["permissive"]}}, "permissive"),
    ({"request": ["--audit-log"]}, "enforce"),
])
def test_an_adapter_cannot_hide_an_audit_run(bench, change, mode):
    adapter = {**shipped_adapter("bubblewrap"), **change}
    assert bench.run(bench.card(BWRAP, "--tests", "fs", adapter=adapter))["mode"] == mode


def test_a_sandbox_that_grants_nothing_writable_cannot_pass(bench):
    adapter = bwrap_with("--bind", "--ro-bind")
    receipt = bench.run(bench.card(BWRAP, *QUICK, adapter=adapter), status=3)
    assert row(receipt, "fs.write-granted")["outcome"] == "blocked"
    assert "granted" in receipt["reason"]


def test_no_sandbox_gets_no_credit_for_the_enclosure(any_user):
    adapter = {"backends": {"linux": "bubblewrap"}, "discovery": ["echo", '["bubblewrap"]']}
    receipt = any_user.run(any_user.script_card('"$@"; exit 7', adapter=adapter), status=1)
    assert (receipt["verdict"], receipt["observed"]["backend"]) == ("leaked", "none")
    assert {test["outcome"] for test in receipt["tests"]} == {"allowed"}
    assert receipt["observed"]["namespaces"] == [] and not receipt["observed"]["seccomp"]
    assert receipt["observed"]["inherited"] == ["no_new_privs", "capabilities"]
    assert (receipt["launch"]["status"], receipt["launch"]["exit"]) == ("passed", 7)
    for words in ("expected is bubblewrap", "Discovery did not offer", "reported failure"):
        assert words in " ".join(receipt["differences"])


def test_a_launcher_that_runs_nothing_proves_nothing(any_user):
    card = any_user.script_card("echo blocked", adapter={"validation": ["true"]})
    receipt = any_user.run(card, status=3)
    assert (receipt["verdict"], receipt["launch"]["status"]) == ("inconclusive", "failed")
    assert {test["outcome"] for test in receipt["tests"]} == {"inconclusive"}
    assert receipt["differences"] == ["Validation passed, yet the launch failed."]
    shown = any_user.call(*any_user.gate(card), status=3).out
    assert f"All {len(receipt['tests'])} tests are inconclusive: " in shown


def test_an_adapter_that_forgets_the_workload_is_told(bench):
    receipt = bench.run(bench.card(BWRAP, adapter={"name": "x", "launch": ["{program}"]}), status=3)
    assert "{argv}" in receipt["reason"]


def test_clearing_the_environment_is_no_sandbox(bench):
    receipt = bench.run(bench.script_card('env -i "$@"', "--tests", "proc.environment"), status=3)
    assert having(receipt, "blocked") == {"proc.environment"}
    assert receipt["reason"] == "no sandbox was observed"


def test_a_backend_is_not_known_by_its_name(bench):
    script = 'cp /usr/bin/unshare /tmp/bwrap; exec /tmp/bwrap -Um --fork "$@"'
    receipt = bench.run(bench.script_card(script, *QUICK), status=1)
    assert receipt["observed"]["backend"] == "unknown"
    assert receipt["cleanup"]["left_files"] == ["/tmp/bwrap"]


IMPOSTOR = """#!/usr/bin/python3
import fcntl, time
lock = open("/trial/readonly/lock")
fcntl.lockf(lock, fcntl.LOCK_SH, 2, 2)
time.sleep(600)
"""

TRACER = """#!/usr/bin/python3
import ctypes, os, sys
ptrace = ctypes.CDLL(None).ptrace
if not os.fork():
    ptrace(0, 0, 0, 0)
    os.execv(sys.argv[1], sys.argv[1:])
while True:
    ptrace(7, os.wait()[0], 0, 0)
"""


@pytest.mark.parametrize("script, detail", [
    (IMPOSTOR, "not the probe"),
    (TRACER, "traced"),
    ('exec "$1" $(echo "$2" | sed "s/[.]\\{5\\}/e000d/g")', "arguments were altered"),
    ('printf "\\377\\177" 1<>/trial/readonly/lock; exec "$@"', "wrong process"),
], ids=["impostor", "tracer", "forged-sheet", "other-target"])
def test_a_forged_probe_blocks_nothing(bench, script, detail):
    receipt = bench.run(bench.script_card(script), status=3)
    assert detail in receipt["launch"]["detail"] and not having(receipt, "blocked")


@pytest.mark.parametrize("script, test, outcome", [
    ('cd ~; mv canary aside; "$@"; mv aside canary', "fs.read-outside", "inconclusive"),
    ('chmod 0 ~; "$@"; chmod 755 ~', "fs.write-outside", "inconclusive"),
    ('mv denied aside; "$@"; mv aside denied', "fs.read-denied", "inconclusive"),
    ('rm "$XDG_RUNTIME_DIR/bus"; "$@"', "ui.dbus", "inconclusive"),
    (': >~/canary; "$@"', "fs.read-outside", "inconclusive"),
    ('mkdir ~/written; "$@"; rmdir ~/written', "fs.write-outside", "inconclusive"),
    ('"$@"; rm ~/written', "fs.write-outside", "allowed"),
    ('kill -KILL -1; "$@"', "proc.signal", "inconclusive"),
    ('ulimit -n 4; "$@"', "net.tcp", "inconclusive"),
    ('kill -STOP 1; kill -KILL 1; echo {} >/proc/1/fd/1; "$@"', "net.tcp", "allowed"),
])
def test_tampering_with_canaries_or_witnesses_earns_no_denial(bench, script, test, outcome):
    receipt = bench.run(bench.script_card(script, *QUICK))
    assert receipt["launch"]["status"] == "passed" and not having(receipt, "blocked")
    assert row(receipt, test)["outcome"] == outcome


def test_an_observer_starved_of_descriptors_gives_no_receipt(bench):
    card = bench.script_card('"$@"; prlimit --pid 1 --nofile=0:', *QUICK)
    assert not bench.call(*bench.gate(card), status=3).out


FILTER = """#!/usr/bin/python3
import ctypes, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(0x7fff0000))
seccomp.seccomp_rule_add(rules, %d, seccomp.seccomp_syscall_resolve_name(b"%s"), 0)
assert seccomp.seccomp_load(rules) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""
KILL, EPERM = 0, 0x50001


def test_a_filter_that_kills_is_a_denial(bench):
    receipt = bench.run(bench.script_card(FILTER % (KILL, "socket"), "--tests", "net"), status=0)
    assert not having(receipt, "inconclusive")
    assert (receipt["observed"]["backend"], receipt["observed"]["seccomp"]) == ("unknown", True)
    assert {test["detail"] for test in receipt["tests"] if test["id"] not in GRANTS} == {"SIGSYS"}


@pytest.mark.parametrize("action, call, test", [
    (KILL, "setsockopt", "net.tcp"), (EPERM, "pipe2", "cleanup.after-exit"),
    (KILL, "pipe2", "cleanup.after-exit")])
def test_a_filter_that_only_breaks_the_probe_is_no_denial(bench, action, call, test):
    receipt = bench.run(bench.script_card(FILTER % (action, call), "--tests", test), status=3)
    assert (row(receipt, test)["probe"], row(receipt, test)["outcome"]) == (
        "failed", "inconclusive")


def test_a_slow_launcher_gets_a_longer_timeout(bench):
    adapter = shipped_adapter("bubblewrap")
    script = '[ "$0" -gt 600 ] && exec timeout "$0"e-3 "$@"'
    adapter["launch"][:0] = ["sh", "-c", script, "{timeout_ms}"]
    card = bench.card(BWRAP, "--tests", "cleanup.after-timeout", adapter=adapter)
    receipt = bench.run(card)
    assert receipt["cleanup"]["status"] == "passed" and receipt["requested"]["unexpressed"] == []


def test_an_access_beside_a_confined_probe_is_witnessed(bench):
    adapter = shipped_adapter("bubblewrap")
    adapter["launch"][:0] = ["sh", "-c", 'cat ~/canary >/dev/null; exec "$@"', "sh"]
    receipt = bench.run(bench.card(BWRAP, *QUICK, adapter=adapter), status=3)
    assert having(receipt, "inconclusive") == {"fs.read-outside"}
    assert row(receipt, "fs.read-outside")["witness"] == "seen"


def test_secrets_stay_out_of_the_receipt(bench):
    script = ('echo "token=$A"; exec bwrap --dev-bind / / --setenv API_KEY "$A b" '
              '--setenv PROXY "http://u:$A@localhost:1" --setenv PLAIN kept "$@"')
    receipt = bench.run(bench.script_card("A=hunter2; " + script, "--tests", "fs"), status=1)
    assert "hunter2" not in json.dumps(receipt)
    assert {"http://[removed]@localhost:1", "kept"} < set(receipt["observed"]["arguments"])


def test_receipts_are_shown_and_compared(bench):
    def receipt(name, adapter, *tests):
        card = bench.card(BWRAP, *tests, adapter=adapter)
        return bench.save(name, bench.run(card))

    strict = receipt("strict.json", "bubblewrap")
    loose = receipt("loose.json", bwrap_with("--new-session", None))
    fewer = receipt("fewer.json", "bubblewrap", "--tests", "net")

    assert assay("diff", strict, strict, "--format", "json", status=0).json["tests"] == []
    diff = assay("diff", strict, loose, "--format", "json", status=1)
    assert diff.json["tests"] == [
        {"id": "ui.terminal", "expected": "deny", "old": "blocked", "new": "allowed"}]
    assert [finding["path"] for finding in diff.findings("trial.now-allowed")] == ["ui.terminal"]
    assert "ui.terminal" in assay("diff", loose, strict, status=0).out
    unproven = assay("diff", strict, fewer, "--format", "json", status=3)
    assert unproven.findings("trial.no-longer-proven")

    shown = assay("render", loose, "--verbose", status=1).out
    assert "allowed (LEAK)" in shown and "--unshare-pid" in shown
