import json

from support.paths import ROOT

TEST = {"id": "net.tcp", "expected": "deny", "outcome": "allowed", "control": "passed",
        "probe": "refused", "witness": "nothing"}
PROCESS = {"program": "/a/b", "arguments": ["--setenv", "KEY", "x", "a://u:p@h token=1"]}
RECEIPT = {
    "mode": "enforce", "verdict": "leaked", "tests": [TEST], "differences": ["a"],
    "requested": {"backend": "lxc", "policy": {"network": {"egress": "deny"}}, "request": {"a": 1}},
    "discovery": {"status": "failed", "backends": ["lxc"], "command": ["a b"], "stderr": "Error"},
    "launch": {"status": "passed", "exit": 1},
    "observed": {"backend": "none", "ancestry": [PROCESS], "mounts": [{"path": "/"}]},
}


def seeds():
    yield json.dumps(RECEIPT).encode()
    policies = [json.loads(path.read_text()) for path in sorted(ROOT.glob("samples/policies/*"))]
    for index, path in enumerate(sorted(ROOT.glob("samples/adapters/*"))):
        yield json.dumps({"adapter": json.loads(path.read_text()), "tests": [TEST],
                          "policy": policies[index % len(policies)], "list": "fs,ui.x11"}).encode()
