"""A small Sigstore: a CA, a certificate log, Rekor and a timestamp authority, with fresh keys.

    world = World()
    bundle = world.bundle(statement(tarball, "pkg:npm/sample@1.0.0"))
    assay("verify", path, "--attestations", ..., "--sigstore-root", saved(world.root()))

Keyword arguments spoil one part and sign everything around it properly, so that only one step of
the verification can notice.
"""
import base64
import datetime
import hashlib
import json
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from support.der import der

DER, PEM = serialization.Encoding.DER, serialization.Encoding.PEM
REPOSITORY = "https://github.com/example/sample"
GITHUB = "https://token.actions.githubusercontent.com"
COMMIT = "c0ffee" * 6 + "c0ff"
WORKFLOW = "/.github/workflows/release.yml@refs/tags/v1.0.0"
PROVENANCE = "https://slsa.dev/provenance/v1"
PUBLISH = "https://github.com/npm/attestation/tree/main/specs/publish/v0.1"
IN_TOTO = "application/vnd.in-toto+json"
MEDIA_TYPES = {
    "0.1": "application/vnd.dev.sigstore.bundle+json;version=0.1",
    "0.2": "application/vnd.dev.sigstore.bundle+json;version=0.2",
    "0.3": "application/vnd.dev.sigstore.bundle.v0.3+json",
}
HOUR, YEAR = 3600, 365 * 86400


def b64(data):
    return base64.b64encode(data).decode()


def sha256(data):
    return hashlib.sha256(data).digest()


def canonical(value):
    return json.dumps(value, separators=(",", ":"), sort_keys=True).encode()


def rfc3339(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(seconds))


def sized(content):
    return struct.pack(">H", len(content)) + content


class Key:
    def __init__(self, private=None):
        self.private = private or ec.generate_private_key(ec.SECP256R1())
        self.public = self.private.public_key()
        self.der, self.pem = (
            self.public.public_bytes(encoding, serialization.PublicFormat.SubjectPublicKeyInfo)
            for encoding in (DER, PEM))
        self.id = sha256(self.der)
        self.name = "SHA256:" + b64(self.id).rstrip("=")

    def sign(self, message):
        if isinstance(self.private, ed25519.Ed25519PrivateKey):
            return self.private.sign(message)
        return self.private.sign(message, ec.ECDSA(hashes.SHA256()))

    def served(self, expires=None):
        """As a registry lists it at /-/npm/v1/keys."""
        return {"keyid": self.name, "keytype": "ecdsa-sha2-nistp256", "expires": expires,
                "scheme": "ecdsa-sha2-nistp256", "key": b64(self.der)}

    def sign_version(self, name, version, integrity):
        return {"keyid": self.name, "sig": b64(self.sign(f"{name}@{version}:{integrity}".encode()))}


def key_usage(authority):
    return x509.KeyUsage(not authority, False, False, False, False, authority, authority, False,
                         False)


def common_name(text):
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def draft(name, key, issuer_name, start, end, authority=False):
    """An unsigned certificate."""
    return (x509.CertificateBuilder(issuer_name, name, key.public, x509.random_serial_number())
            .not_valid_before(datetime.datetime.utcfromtimestamp(start))
            .not_valid_after(datetime.datetime.utcfromtimestamp(end))
            .add_extension(x509.BasicConstraints(authority, None), True)
            .add_extension(key_usage(authority), True))


class Authority:
    def __init__(self, name, now, parent=None, purpose=None):
        self.key, self.name = Key(), common_name(name)
        issuer = parent or self
        unsigned = draft(self.name, self.key, issuer.name, now - 3 * YEAR, now + YEAR, not purpose)
        if purpose:
            unsigned = unsigned.add_extension(x509.ExtendedKeyUsage([purpose]), True)
        self.certificate = issuer.issue(unsigned)
        self.chain = [self.certificate] + (parent.chain if parent else [])

    def issue(self, unsigned):
        return unsigned.sign(self.key.private, hashes.SHA256())


def statement(content, name="pkg:npm/sample@1.0.0", predicate=PROVENANCE, algorithm="sha512"):
    digest = {algorithm: hashlib.new(algorithm, content).hexdigest()}
    return {"_type": "https://in-toto.io/Statement/v1", "predicateType": predicate,
            "subject": [{"name": name, "digest": digest}], "predicate": {}}


def claims(repository=REPOSITORY, issuer=GITHUB, old=False):
    """Fulcio's extensions, by their last arc."""
    if old:
        return {1: issuer.encode(), 3: COMMIT.encode(), 6: b"refs/tags/v1.0.0",
                5: repository.removeprefix("https://github.com/").encode()}
    texts = {8: issuer, 12: repository, 13: COMMIT, 14: "refs/tags/v1.0.0",
             18: repository + WORKFLOW}
    return {arc: der(0x0c, text.encode()) for arc, text in texts.items()}


def merkle(leaves, index):
    """The root, and the path from one leaf, by the recursive definition in RFC 9162."""
    if len(leaves) == 1:
        return sha256(b"\0" + leaves[0]), []
    split = 1 << (len(leaves) - 1).bit_length() - 1
    left, left_path = merkle(leaves[:split], index)
    right, right_path = merkle(leaves[split:], index - split)
    path = left_path + [right] if index < split else right_path + [left]
    return sha256(b"\1" + left + right), path


def log_body(kind, payload, message, signature, signer):
    """`signer` is a certificate or a Key."""
    keyed = isinstance(signer, Key)
    pem = b64(signer.pem if keyed else signer.public_bytes(PEM))
    raw = {"rawBytes": b64(signer.der if keyed else signer.public_bytes(DER))}
    old_hash = {"algorithm": "sha256", "value": sha256(payload).hex()}
    new_signature = {"content": b64(signature),
                     "verifier": {"publicKey" if keyed else "x509Certificate": raw}}
    name, version = kind.split()
    spec = {
        "intoto 0.0.2": {"content": {"payloadHash": old_hash, "envelope": {
            "payloadType": IN_TOTO,
            "signatures": [{"publicKey": pem, "sig": b64(b64(signature).encode())}]}}},
        "dsse 0.0.1": {"payloadHash": old_hash,
                       "signatures": [{"signature": b64(signature), "verifier": pem}]},
        "dsse 0.0.2": {"dsseV002": {
            "payloadHash": {"algorithm": "SHA2_256", "digest": b64(sha256(payload))},
            "signatures": [new_signature]}},
        "hashedrekord 0.0.2": {"hashedRekordV002": {
            "data": {"algorithm": "SHA2_256", "digest": b64(sha256(message))},
            "signature": new_signature}},
    }.get(kind, {})
    return canonical({"apiVersion": version, "kind": name, "spec": spec})


class World:
    def __init__(self):
        self.now = int(time.time())
        # Long ago, so that a certificate judged by today's date would fail.
        self.then = self.now - YEAR
        self.fulcio = Authority("intermediate", self.now, Authority("root", self.now))
        self.tsa = Authority("tsa", self.now, Authority("tsa root", self.now),
                             ExtendedKeyUsageOID.TIME_STAMPING)
        self.ct_log, self.rekor = Key(), Key()
        self.rekor2 = Key(ed25519.Ed25519PrivateKey.generate())

    def root(self):
        period = {"start": rfc3339(self.now - 2 * YEAR)}

        def log(key, details="PKIX_ECDSA_P256_SHA_256"):
            return {"baseUrl": "https://log.example.test", "hashAlgorithm": "SHA2_256",
                    "logId": {"keyId": b64(key.id)},
                    "publicKey": {"rawBytes": b64(key.der), "keyDetails": details,
                                  "validFor": dict(period)}}

        def authority(signer):
            chain = [{"rawBytes": b64(item.public_bytes(DER))} for item in signer.chain]
            return {"certChain": {"certificates": chain}, "validFor": dict(period)}

        return {"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
                "tlogs": [log(self.rekor), log(self.rekor2, "PKIX_ED25519")],
                "ctlogs": [log(self.ct_log)],
                "certificateAuthorities": [authority(self.fulcio)],
                "timestampAuthorities": [authority(self.tsa)]}

    def certificate(self, key, at, authority=None, extensions=None, sct=True, sct_key=None,
                    sct_log=None, purpose=ExtendedKeyUsageOID.CODE_SIGNING):
        authority = authority or self.fulcio
        identity = x509.UniformResourceIdentifier(REPOSITORY + WORKFLOW)
        unsigned = (draft(x509.Name([]), key, authority.name, at - 1, at + HOUR)
                    .add_extension(x509.ExtendedKeyUsage([purpose]), False)
                    .add_extension(x509.SubjectAlternativeName([identity]), True))
        for arc, value in (claims() if extensions is None else extensions).items():
            oid = x509.ObjectIdentifier(f"1.3.6.1.4.1.57264.1.{arc}")
            unsigned = unsigned.add_extension(x509.UnrecognizedExtension(oid, value), False)
        if not sct:
            return authority.issue(unsigned)
        body, when = authority.issue(unsigned).tbs_certificate_bytes, struct.pack(">Q", at * 1000)
        signature = (sct_key or self.ct_log).sign(
            b"\0\0" + when + b"\0\1" + authority.key.id + b"\0" + sized(body) + b"\0\0")
        stamp = b"\0" + (sct_log or self.ct_log).id + when + b"\0\0\4\3" + sized(signature)
        extension = x509.UnrecognizedExtension(x509.ObjectIdentifier("1.3.6.1.4.1.11129.2.4.2"),
                                               der(4, sized(sized(stamp))))
        return authority.issue(unsigned.add_extension(extension, False))

    def timestamp(self, data, tsa=None):
        """An RFC 3161 response, dated now."""
        tsa = tsa or self.tsa
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "tsa.pem").write_bytes(
                tsa.certificate.public_bytes(PEM) + tsa.key.private.private_bytes(
                    PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
            (folder / "tsa.cnf").write_text(
                "[tsa]\ndefault_tsa=t\n[t]\nserial=serial\nsigner_cert=tsa.pem\n"
                "signer_key=tsa.pem\nsigner_digest=sha256\ndigests=sha256\n"
                "default_policy=1.2.3\ness_cert_id_alg=sha256\n")
            for step in (["-query", "-sha256", "-digest", sha256(data).hex(), "-out", "query"],
                         ["-reply", "-queryfile", "query", "-out", "reply"]):
                subprocess.run(["openssl", "ts", "-config", "tsa.cnf", *step], cwd=folder,
                               check=True, capture_output=True)
            return {"signedTimestamp": b64((folder / "reply").read_bytes())}

    @staticmethod
    def proof(log, body, index=5, size=11, signer=None, announced=None):
        """`announced` replaces the size and root in the checkpoint."""
        leaves = [body if i == index else bytes([i]) for i in range(size)]
        root, path = merkle(leaves, index)
        noted_size, noted_root = announced or (size, root)
        note = f"log.example.test\n{noted_size}\n{b64(noted_root or root)}\n"
        line = b64(log.id[:4] + (signer or log).sign(note.encode()))
        return {"logIndex": str(index), "treeSize": str(size), "rootHash": b64(root),
                "hashes": [b64(sibling) for sibling in path],
                "checkpoint": {"envelope": f"{note}\n\u2014 log.example.test {line}\n"}}

    def entry(self, log, body, at, proof):
        """With no time `at` it is as Rekor v2 makes them; with no `proof` options, as in v0.1."""
        parsed = json.loads(body)
        entry = {"logIndex": "77", "logId": {"keyId": b64(log.id)}, "canonicalizedBody": b64(body),
                 "kindVersion": {"kind": parsed["kind"], "version": parsed["apiVersion"]}}
        if at:
            promise = log.sign(canonical({"body": b64(body), "integratedTime": at,
                                          "logID": log.id.hex(), "logIndex": 77}))
            entry.update(integratedTime=str(at),
                         inclusionPromise={"signedEntryTimestamp": b64(promise)})
        if proof is not None:
            entry["inclusionProof"] = self.proof(log, body, **proof)
        return entry

    def bundle(self, content, version="0.3", kind="dsse 0.0.1", registry_key=None, signed_by=None,
               delay=1, log=None, logged=None, proof=None, payload_type=IN_TOTO, **certificate):
        """Entries of Rekor v2's kinds get a timestamp in place of the log's promise. `logged`
        replaces arguments of log_body; `delay` is from the certificate's start to the logging."""
        stamped = kind in ("dsse 0.0.2", "hashedrekord 0.0.2")
        at = self.now if stamped else self.then
        key = registry_key or Key()
        signer = registry_key or self.certificate(key, at, **certificate)
        payload = content if isinstance(content, bytes) else canonical(content)
        message = f"DSSEv1 {len(payload_type)} {payload_type} {len(payload)} ".encode() + payload
        signature = (signed_by or key).sign(message)
        body = log_body(kind, **{"payload": payload, "message": message, "signature": signature,
                                 "signer": signer, **(logged or {})})
        material = {"tlogEntries": [self.entry(
            log or (self.rekor2 if stamped else self.rekor), body, None if stamped else at + delay,
            None if version == "0.1" else proof or {})]}
        if stamped:
            material["timestampVerificationData"] = {
                "rfc3161Timestamps": [self.timestamp(signature)]}
        if registry_key:
            material["publicKey"] = {"hint": key.name}
        else:
            raw = {"rawBytes": b64(signer.public_bytes(DER))}
            material.update({"certificate": raw} if version == "0.3" else
                            {"x509CertificateChain": {"certificates": [raw]}})
        return {"mediaType": MEDIA_TYPES[version], "verificationMaterial": material,
                "dsseEnvelope": {"payload": b64(payload), "payloadType": payload_type,
                                 "signatures": [{"sig": b64(signature), "keyid": ""}]}}


def changed(document, path, value):
    """A copy with the value at a dotted path replaced, passed through a function, or if None
    removed."""
    copy = json.loads(json.dumps(document))
    *way, last = [int(key) if key.isdigit() else key for key in path.split(".")]
    parent = copy
    for key in way:
        parent = parent[key]
    if value is None:
        del parent[last]
    else:
        parent[last] = value(parent[last]) if callable(value) else value
    return copy


def flipped(text):
    """Base64 whose last byte differs by one bit."""
    data = base64.b64decode(text)
    return b64(data[:-1] + bytes([data[-1] ^ 1]))


ENTRY = "verificationMaterial.tlogEntries.0"
PROOF = f"{ENTRY}.inclusionProof"
# What anyone can do to a finished bundle, by name: (the step that must notice, path, value).
EDITS = {
    "signature": ("signature", "dsseEnvelope.signatures.0.sig", flipped),
    "payload": ("signature", "dsseEnvelope.payload",
                lambda text: b64(base64.b64decode(text) + b" ")),
    "payload type": ("signature", "dsseEnvelope.payloadType", "text/plain"),
    "no signature": ("signature", "dsseEnvelope.signatures", []),
    "two signatures": ("signature", "dsseEnvelope.signatures", lambda items: items * 2),
    "promise": ("time", f"{ENTRY}.inclusionPromise.signedEntryTimestamp", flipped),
    "no promise": ("time", f"{ENTRY}.inclusionPromise", None),
    "time": ("time", f"{ENTRY}.integratedTime", lambda text: str(int(text) + 1)),
    "time is no number": ("time", f"{ENTRY}.integratedTime", "soon"),
    "log index": ("time", f"{ENTRY}.logIndex", "78"),
    "log id": ("time", f"{ENTRY}.logId.keyId", flipped),
    "no entries": ("inclusion", "verificationMaterial.tlogEntries", []),
    "entry kind": ("log-entry", f"{ENTRY}.kindVersion.kind", "rekord"),
    "key beside certificate": ("certificate", "verificationMaterial.publicKey", {"hint": "x"}),
}
PROOF_EDITS = {
    "no proof": ("inclusion", PROOF, None),
    "sibling": ("inclusion", f"{PROOF}.hashes.1", flipped),
    "short path": ("inclusion", f"{PROOF}.hashes", lambda path: path[:-1]),
    "long path": ("inclusion", f"{PROOF}.hashes", lambda path: path + path[:1]),
    "root": ("inclusion", f"{PROOF}.rootHash", flipped),
    "leaf index": ("inclusion", f"{PROOF}.logIndex", lambda text: str(int(text) - 1)),
    "negative leaf index": ("inclusion", f"{PROOF}.logIndex", -1),
    "checkpoint": ("checkpoint", f"{PROOF}.checkpoint.envelope", lambda text: "x" + text),
    "unsigned checkpoint": ("checkpoint", f"{PROOF}.checkpoint.envelope",
                            lambda text: text.split("\n\n")[0] + "\n\n"),
    "no checkpoint": ("checkpoint", f"{PROOF}.checkpoint", None),
}
