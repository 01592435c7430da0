"""Certificates, and signed PE and Mach-O files. osslsigncode and openssl make the signatures."""
import base64
import hashlib
import plistlib
import struct
import subprocess
import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from support.der import der, der_children

CODE = ExtendedKeyUsageOID.CODE_SIGNING
TIMESTAMPS = ExtendedKeyUsageOID.TIME_STAMPING
SERVERS = ExtendedKeyUsageOID.SERVER_AUTH
PAGE = 4096
SHA256 = der(0x30, der(6, bytes.fromhex("608648016503040201")))


def days_from_now(days):
    return datetime.now(timezone.utc).replace(microsecond=0) + timedelta(days=days)


class Identity:
    """A key and its certificate, self-signed unless it has an `issuer`. "a/b" is two names."""

    def __init__(self, name, issuer=None, usages=(), authority=False, days=(-1000, 1000),
                 critical=None, with_rsa=False, units=(), key=None):
        self.issuer = issuer
        self.key = key or (rsa.generate_private_key(65537, 2048) if with_rsa
                           else ec.generate_private_key(ec.SECP256R1()))
        self.name = x509.Name(
            [x509.NameAttribute(NameOID.COMMON_NAME, part) for part in name.split("/")] +
            [x509.NameAttribute(NameOID.ORGANIZATIONAL_UNIT_NAME, unit) for unit in units])
        builder = x509.CertificateBuilder(
            (issuer or self).name, self.name, self.key.public_key(), x509.random_serial_number(),
            *(days_from_now(day).replace(tzinfo=None) for day in days))
        builder = builder.add_extension(x509.BasicConstraints(authority, None), True)
        builder = builder.add_extension(
            x509.SubjectKeyIdentifier.from_public_key(self.key.public_key()), False)
        if usages:
            builder = builder.add_extension(x509.ExtendedKeyUsage(usages), True)
        if critical:
            unknown = x509.UnrecognizedExtension(x509.ObjectIdentifier(critical), b"\5\0")
            builder = builder.add_extension(unknown, True)
        self.certificate = builder.sign((issuer or self).key, hashes.SHA256())
        self.pem = self.certificate.public_bytes(serialization.Encoding.PEM)
        self.der = self.certificate.public_bytes(serialization.Encoding.DER)

    def chain(self):
        """This certificate and those above it, without the root."""
        return [self, *(self.issuer.chain() if self.issuer and self.issuer.issuer else [])]

    def save(self, folder, stem):
        (folder / f"{stem}.pem").write_bytes(b"".join(each.pem for each in self.chain()))
        (folder / f"{stem}.key").write_bytes(self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption()))

    def sign(self, data):
        if isinstance(self.key, rsa.RSAPrivateKey):
            return self.key.sign(data, padding.PKCS1v15(), hashes.SHA256())
        if isinstance(self.key, ec.EllipticCurvePrivateKey):
            return self.key.sign(data, ec.ECDSA(hashes.SHA256()))
        return self.key.sign(data)


def run_signer(data, identities, *command):
    """Runs a command that reads `in` and writes `out`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").write_bytes(data)
        for stem, identity in identities.items():
            identity.save(folder, stem)
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return (folder / "out").read_bytes()


def sign_pe(binary, signer, digest="sha256", nest=False, stamper=None, day=0):
    """`stamper` adds an RFC 3161 timestamp, dated `day` days from now."""
    signed = run_signer(binary, {"signer": signer}, "osslsigncode", "sign", "-certs", "signer.pem",
                        "-key", "signer.key", "-h", digest, *(["-nest"] if nest else []),
                        "-in", "in", "-out", "out")
    return timestamp_pe(signed, stamper, day) if stamper else signed


def pkcs(rest):
    return der(6, bytes.fromhex("2a864886f70d01" + rest))


def attribute(kind, value):
    return der(0x30, kind, der(0x31, value))


def signer_info(signer, content, *attributes, content_type=pkcs("0701")):
    """A SignerInfo made here, for attributes that the tools cannot add."""
    signed = sorted([attribute(pkcs("0903"), content_type), *attributes,
                     attribute(pkcs("0904"), der(4, hashlib.sha256(content).digest()))])
    fields = der_children(der_children(signer.der)[0])
    return der(0x30, der(2, b"\1"), der(0x30, fields[3], fields[1]),
               SHA256, der(0xa0, *signed),
               der(0x30, pkcs("0101")), der(4, signer.sign(der(0x31, *signed))))


def certificate_entry(binary):
    """Where a PE file says where its signatures are."""
    optional = struct.unpack_from("<I", binary, 0x3c)[0] + 24
    return optional + (144 if binary[optional + 1] == 2 else 128)


def pe_signature(binary):
    """The offset of the table of signatures, and the first one's parts: SignedData, SignerInfo."""
    offset = struct.unpack_from("<I", binary, certificate_entry(binary))[0]
    fields = der_children(der_children(der_children(binary[offset + 8:])[1])[0])
    return offset, fields, der_children(der_children(fields[-1])[0])


def with_signature(binary, fields, signer_fields, extra=b""):
    """The same PE file with its signature rebuilt from parts, and `extra` after it."""
    signed_data = der(0x30, *fields[:-1], der(0x31, der(0x30, *signer_fields)))
    return with_cms(binary, der(0x30, pkcs("0702"), der(0xa0, signed_data)) + extra)


def with_cms(binary, body):
    offset, entry = pe_signature(binary)[0], certificate_entry(binary)
    body += bytes(-len(body) % 8)
    table = struct.pack("<IHH", len(body) + 8, 0x200, 2) + body
    return binary[:entry + 4] + struct.pack("<I", len(table)) + binary[entry + 8:offset] + table


def signature_in(signer_fields):
    octets = signer_fields[5]
    return octets[2 + (octets[1] & 127 if octets[1] & 128 else 0):]


def timestamp_pe(binary, stamper, day):
    """Adds an RFC 3161 token. Debian 12's osslsigncode can get one only from a server."""
    _, fields, signer = pe_signature(binary)
    imprint = der(0x30, SHA256, der(4, hashlib.sha256(signature_in(signer)).digest()))
    info = der(0x30, der(2, b"\1"), der(6, b"\x2a\3"), imprint, der(2, b"\1"),
               der(0x18, days_from_now(day).strftime("%Y%m%d%H%M%SZ").encode()))
    info_type = pkcs("09100104")
    named = der(0x30, der(0x30, der(0x30, der(4, hashlib.sha256(stamper.der).digest()))))
    stamp = signer_info(stamper, info, attribute(pkcs("0910022f"), named), content_type=info_type)
    token = der(0x30, pkcs("0702"), der(0xa0, der(
        0x30, der(2, b"\3"), der(0x31, SHA256), der(0x30, info_type, der(0xa0, der(4, info))),
        der(0xa0, *(each.der for each in stamper.chain())), der(0x31, stamp))))
    microsoft_timestamp = der(6, bytes.fromhex("2b060104018237030301"))
    return with_signature(binary, fields,
                          [*signer[:6], der(0xa1, attribute(microsoft_timestamp, token))])


def countersign_pe(binary, stamper, day):
    """Adds a timestamp in the form that came before RFC 3161."""
    _, fields, signer = pe_signature(binary)
    when = der(0x17, days_from_now(day).strftime("%y%m%d%H%M%SZ").encode())
    counter = signer_info(stamper, signature_in(signer), attribute(pkcs("0905"), when))
    fields[3] = der(0xa0, *der_children(fields[3]), stamper.der)
    return with_signature(binary, fields,
                          [*signer[:6], der(0xa1, attribute(pkcs("0906"), counter))])


def blob(magic, body):
    return struct.pack(">II", magic, len(body) + 8) + body


def code_directory(code, special, algorithm, flags, team):
    def digest(data):
        return hashlib.new(algorithm, data).digest()
    size, slots = len(digest(b"")), max(special, default=0)
    names = b"sample\0" + team.encode() + b"\0"
    pages = [digest(code[at:at + PAGE]) for at in range(0, len(code), PAGE)]
    before = [digest(special[n]) if n in special else bytes(size) for n in range(slots, 0, -1)]
    header = struct.pack(">7I4B4IQ", 0x20300, flags, 64 + len(names) + slots * size, 64, slots,
                         len(pages), len(code), size, 1 if algorithm == "sha1" else 2, 0, 12,
                         0, 0, 71 if team else 0, 0, 0)
    return blob(0xfade0c02, header + names + b"".join(before + pages))


def entitlement_blobs(entitlements):
    pairs = [der(0x30, der(12, key.encode()), der(1, b"\xff" if value else b"\0"))
             for key, value in entitlements.items()]
    return {5: blob(0xfade7171, plistlib.dumps(entitlements)),
            7: blob(0xfade7172, der(0x70, der(2, b"\1"), der(0xb0, *pairs)))}


def detached_cms(content, signer, *options):
    """With open lengths, as Apple writes them."""
    made = run_signer(content, {"signer": signer}, "openssl", "cms", "-sign", "-binary", "-signer",
                      "signer.pem", "-inkey", "signer.key", *options, "-outform", "DER",
                      "-in", "in", "-out", "out")
    kind, wrapped = der_children(made)
    fields = der_children(der_children(wrapped)[0])
    fields[3] = der(0xa0, *(each.der for each in signer.chain()))
    return b"\x30\x80" + kind + b"\xa0\x80\x30\x80" + b"".join(fields) + bytes(6)


def cms_naming(directories, signer):
    """Signs the first directory and lists the others' hashes."""
    listed = b" ".join(base64.b64encode(hashlib.sha256(d).digest()[:20]) for d in directories[1:])
    hashes_oid = der(6, bytes.fromhex("2a864886f763640901"))
    info = signer_info(signer, directories[0], attribute(hashes_oid, der(4, listed)))
    fields = [der(2, b"\1"), der(0x31), der(0x30, pkcs("0701")),
              der(0xa0, *(each.der for each in signer.chain())), der(0x31, info)]
    return der(0x30, pkcs("0702"), der(0xa0, der(0x30, *fields)))


def load_commands(binary):
    """Yields the type and offset of each one in a 64-bit Mach-O file."""
    at = 32
    for _ in range(struct.unpack_from("<I", binary, 16)[0]):
        kind, size = struct.unpack_from("<II", binary, at)
        yield kind, at
        at += size


def sign_macho(binary, signer=None, entitlements=None, algorithms=("sha256",), team="TEAM123456",
               cms_options=(), name_alternates=True, unlisted=None, room=8192):
    """Replaces the linker's ad hoc signature. `unlisted` adds entitlements that no hash covers."""
    command = next(at for kind, at in load_commands(binary) if kind == 0x1d)
    code = bytearray(binary[:struct.unpack_from("<I", binary, command + 8)[0]])
    struct.pack_into("<I", code, command + 12, room)
    last = [at for kind, at in load_commands(binary) if kind == 0x19][-1]
    struct.pack_into("<Q", code, last + 48,
                     len(code) + room - struct.unpack_from("<Q", code, last + 40)[0])

    blobs = {2: blob(0xfade0c01, bytes(4)),
             **(entitlement_blobs(entitlements) if entitlements else {})}
    directories = [code_directory(code, blobs, algorithm, 0x10000, team)
                   for algorithm in algorithms]
    blobs.update(zip([0, 0x1000], directories))
    blobs.update(entitlement_blobs(unlisted) if unlisted else {})
    if signer and len(directories) > 1 and name_alternates:
        blobs[0x10000] = blob(0xfade0b01, cms_naming(directories, signer))
    elif signer:
        blobs[0x10000] = blob(0xfade0b01, detached_cms(directories[0], signer, *cms_options))

    index, body = b"", b""
    for slot, content in sorted(blobs.items()):
        index += struct.pack(">II", slot, 12 + 8 * len(blobs) + len(body))
        body += content
    signature = blob(0xfade0cc0, struct.pack(">I", len(blobs)) + index + body)
    return bytes(code) + signature.ljust(room, b"\0")
