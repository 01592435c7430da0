import json

from support.sigstore import (EDITS, HOUR, PROOF_EDITS, Key, World, changed, claims, rfc3339,
                              statement)


def bundles(world, key):
    about = statement(b"")
    yield world.bundle(about, "0.1", "intoto 0.0.2", extensions=claims(old=True))
    for how in ({"kind": "dsse 0.0.2"}, {"kind": "hashedrekord 0.0.2"}, {"kind": "other 1"},
                {"registry_key": key}, {"registry_key": Key()}, {"delay": 2 * HOUR}, {"log": Key()},
                {"sct": False}, {"sct_key": Key()}, {"sct_log": Key()},
                {"logged": {"payload": b""}}):
        yield world.bundle(about, **how)
    for other in b"{", b"{}", statement(b"x"), statement(b"", "pkg:npm/%40a/b@1"):
        yield world.bundle(other)
    good = world.bundle(about)
    yield good
    for _, *edit in [*EDITS.values(), *PROOF_EDITS.values()]:
        yield changed(good, *edit)


def seeds():
    world, key = World(), Key()
    keys = [key.served(rfc3339(world.now))]
    for bundle in bundles(world, key):
        yield json.dumps({"root": world.root(), "keys": keys,
                          "attestations": [{"bundle": bundle}]}).encode()
    for published in rfc3339(world.then), rfc3339(world.now), None:
        for digest in "digest", "other":
            signatures = [signer.sign_version("sample", "1.0.0", digest) for signer in (Key(), key)]
            yield json.dumps({"keys": keys, "published": published,
                              "signatures": signatures}).encode()
    yield from (b"{}\n[]\n{", b"git@github.com:a/b.git", b"gitlab:a/b#c", b"a/b",
                b"https://www.github.com/a/b/tree/c/", b"ssh://example.test:22/a/-/b")
