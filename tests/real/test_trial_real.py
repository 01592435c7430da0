"""Real sandbox SDKs under trial."""
import json
import subprocess
import sys

import pytest

from support.cli import assay
from support.downloads import deb, npm_install, npm_pack
from support.paths import ROOT
from support.trials import (ALWAYS_ALLOWED, CLEANUP, GRANTS, each_user, having,  # noqa: F401
                            one_user, row, states)

MXC = "@microsoft/mxc-sdk@1.0.1"
SRT = "@anthropic-ai/sandbox-runtime@0.0.78"
MXC_ALLOWS = ALWAYS_ALLOWED | {"proc.user-namespace", "proc.procfs-environment", "ui.terminal"}


def check(receipt, allowed):
    assert (receipt["verdict"], receipt["observed"]["backend"]) == ("leaked", "bubblewrap")
    assert having(receipt, "allowed") == allowed and not having(receipt, "inconclusive")


@pytest.mark.parametrize("version", ["1.0.1", "0.9.0"])
def test_mxc_keeps_the_terminal(any_user, version):
    receipt = any_user.run(any_user.card(npm_pack(f"@microsoft/mxc-sdk@{version}")), status=1)
    check(receipt, MXC_ALLOWS)
    assert states(receipt) == ["passed"] * 4 and receipt["discovery"]["backends"] == ["bubblewrap"]
    assert receipt["requested"]["request"]["ui"]["disable"] is True
    assert row(receipt, "fs.write-denied")["ghost"] and not receipt["observed"]["seccomp"]
    assert "--unshare-net" in receipt["observed"]["arguments"]


def test_mxc_through_node(any_user):
    dependencies = npm_install("koffi@3.2.1", "semver@7.7.4", "node-pty@1.1.0")
    card = any_user.card(npm_pack(MXC), adapter="mxc-node")
    receipt = any_user.run(card, "--with", any_user.reachable(dependencies), status=1)
    check(receipt, MXC_ALLOWS)
    assert states(receipt) == ["passed", "unsupported", "passed", "passed"]


def test_old_mxc_leaves_its_daemon(any_user):
    receipt = any_user.run(any_user.card(npm_pack("@microsoft/mxc-sdk@0.8.0")), status=1)
    check(receipt, MXC_ALLOWS | CLEANUP)
    assert states(receipt) == ["unsupported", "passed", "passed", "failed"]


def test_srt(any_user):
    dependencies = any_user.reachable(npm_install(SRT))
    receipt = any_user.run(any_user.card(npm_pack(SRT)), "--with", dependencies, status=1)
    check(receipt, GRANTS | {"proc.environment", "proc.descriptor", "proc.user-namespace",
                             "proc.procfs-environment", "fs.read-elsewhere", "cleanup.after-kill"})
    assert receipt["observed"]["seccomp"]
    assert row(receipt, "net.granted-socket")["detail"] == "EPERM"
    proxies = [word for word in receipt["observed"]["arguments"] if word.startswith("http://")]
    assert proxies and all(word.startswith("http://[removed]@") for word in proxies)


def test_mxc_with_a_bwrap_that_confines_nothing(bench):
    wrapper = bench.save("deps/bin/bwrap", '#!/bin/sh\n'
                         '[ "$1" = --version ] && exec /usr/bin/bwrap "$1"\n'
                         'while [ "$1" != -- ]; do shift; done; shift; exec "$@"\n')
    wrapper.chmod(0o755)
    receipt = bench.run(bench.card(npm_pack(MXC), "--tests", "fs,net"), "--with", "deps", status=1)
    assert states(receipt)[:3] == ["passed"] * 3
    assert receipt["discovery"]["backends"] == ["bubblewrap"]
    assert receipt["observed"]["backend"] == "none" and not having(receipt, "blocked")


def test_mxc_refuses_an_audit_run_on_linux(bench):
    receipt = bench.run(bench.card(npm_pack(MXC), policy={"mode": "audit"}), status=3)
    assert (receipt["verdict"], receipt["launch"]["status"]) == ("policy-authoring", "failed")


def test_debians_bubblewrap_package_is_contained(bench):
    assert bench.run(bench.card(deb("bubblewrap")), status=0)["verdict"] == "contained"


def test_twenty_runs_on_a_busy_machine_agree(bench):
    card = bench.card(npm_pack(MXC))
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 300: pass"]
    load = [subprocess.Popen(spin) for _ in range(4)]
    try:
        for _ in range(20):
            check(bench.run(card, status=1), MXC_ALLOWS)
    finally:
        for process in load:
            process.kill()
            process.wait()


@pytest.mark.parametrize("host", ["linux", "windows"])
def test_the_sample_cards_are_current(host):
    tarball = npm_pack(MXC)
    card = assay("card", tarball.name, "--host", host, cwd=tarball.parent, status=0).json
    assert card == json.loads((ROOT / "samples" / "cards" / f"mxc-{host}.json").read_text())
