"""Digest, signature and trust are three verdicts, and each falls to its own kind of change."""
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support import binaries
from support.archives import save
from support.cli import assay, report
from support.codesigning import (
    CODE, SERVERS, TIMESTAMPS, Identity, certificate_entry, countersign_pe, days_from_now,
    load_commands, pe_signature, pkcs, sign_macho, sign_pe, signer_info, with_cms, with_signature,
    x509)
from support.der import der, der_children
from support.native_parts import flipped, patched

ROOT = Identity("Sample Root", authority=True)
MIDDLE = Identity("Sample Authority", ROOT, authority=True)
SIGNER = Identity("Sample Signer", MIDDLE, [CODE], with_rsa=True)
EXPIRED = Identity("Former Signer", MIDDLE, [CODE], days=(-300, -100))
STAMPER = Identity("Sample Clock", ROOT, [TIMESTAMPS], with_rsa=True)
PE = binaries.pe(["Sleep"], strings=["some signed text"])
MACHO = binaries.macho(["sleep"], strings=["some signed text"])
SIGNERS = [pytest.param(lambda who: sign_pe(PE, who), id="pe"),
           pytest.param(lambda who: sign_macho(MACHO, who), id="macho")]


class Outcome:
    def __init__(self, result):
        self.native = result.json["natives"][0]
        self.signature = self.native["signature"]
        self.verdicts = tuple(self.signature[key] for key in ("digest", "signature", "trust"))
        self.rules = {each["rule"] for each in result.findings()} - {"native.hardening"}


@pytest.fixture
def check(tmp_path):
    def run(binary, status=0, roots=ROOT.pem, **options):
        trust = ["--trust", save(tmp_path, "roots", roots)] if roots else []
        return Outcome(report(save(tmp_path, "target", binary), *trust, status=status, **options))
    return run


@pytest.mark.parametrize("sign", SIGNERS)
def test_signer_is_a_claim_until_a_root_confirms_it(check, tmp_path, sign):
    binary = sign(SIGNER)
    alone = check(binary, roots=None)
    assert alone.verdicts == ("match", "valid", "untrusted") and not alone.rules
    assert alone.signature["signer"] == "Sample Signer"
    assert alone.native["vouched_by"] == ["signature"]
    assert 'claimed by "Sample Signer"' in assay(tmp_path / "target").out
    assert check(binary).verdicts == ("match", "valid", "trusted")
    shown = assay(tmp_path / "target", "--trust", tmp_path / "roots").out
    assert "by Sample Signer, trusted" in shown


@pytest.mark.parametrize("roots", [
    ROOT.der, MIDDLE.pem, b"\xef\xbb\xbf# ours\r\n\r\n" + ROOT.pem.replace(b"\n", b"\r\n"),
    (STAMPER.pem + ROOT.pem).decode().encode("utf-16"), b"\xef\xbb\xbf" + ROOT.pem,
    STAMPER.pem.strip() + ROOT.pem, b"roots: |\n  " + ROOT.pem.replace(b"\n", b"\n  "),
    STAMPER.pem + b"\xef\xbb\xbf" + ROOT.pem, (STAMPER.pem + ROOT.pem).replace(b"\n", b"\r"),
], ids=["der", "middle", "crlf", "utf16", "bom", "joined", "indented", "joined-bom", "cr"])
def test_forms_of_roots(check, roots):
    assert check(sign_pe(PE, SIGNER), roots=roots).verdicts[2] == "trusted"


@pytest.mark.parametrize("retired", [b"# " + ROOT.pem, b"#" + ROOT.pem.replace(b"\n", b"\n#")],
                         ids=["marker", "every-line"])
def test_a_root_that_is_commented_out_is_not_trusted(check, retired):
    assert check(sign_pe(PE, SIGNER), roots=STAMPER.pem + retired).verdicts[2] == "untrusted"


def test_system_roots(check, tmp_path):
    bundle = save(tmp_path, "bundle.pem", ROOT.pem)
    assert check(sign_pe(PE, SIGNER), roots=None,
                 env={"SSL_CERT_FILE": bundle}).verdicts[2] == "trusted"


@pytest.mark.parametrize("roots, words", [(b"hello", "no certificate"),
                                          (ROOT.pem + ROOT.pem[:200], "certificate 2 is damaged")],
                         ids=["none", "damaged"])
def test_unusable_roots_are_a_usage_error(tmp_path, roots, words):
    result = assay(save(tmp_path, "target", PE), "--trust", save(tmp_path, "roots", roots),
                   status=2)
    assert words in result.err


@pytest.mark.parametrize("sign", SIGNERS)
@pytest.mark.parametrize("signer, words", [
    (Identity("Web", MIDDLE, [SERVERS]), "not for code signing"),
    (Identity("Anything", MIDDLE), "not for code signing"),
    (Identity("Under Web", Identity("Web Authority", ROOT, [SERVERS], True), [CODE]),
     "an authority"),
    (Identity("Under Leaf", SIGNER, [CODE]), "invalid CA"),
    (Identity("Forged", Identity("Sample Root", authority=True), [CODE]), "signature failure"),
    (Identity("Odd", MIDDLE, [CODE], critical="1.2.3.4"), "critical extension"),
    (EXPIRED, "expired"),
])
def test_chain_must_be_good_for_signing_code(check, sign, signer, words):
    outcome = check(sign(signer))
    assert outcome.verdicts == ("match", "valid", "untrusted")
    assert words in outcome.signature["distrust"]


def test_apple_marks_its_certificates_with_critical_extensions(check):
    signer = Identity("Developer", MIDDLE, [CODE], critical="1.2.840.113635.100.6.1.13")
    assert check(sign_macho(MACHO, signer)).verdicts[2] == "trusted"


@pytest.mark.parametrize("stamp", [
    lambda signer, stamper, day: sign_pe(PE, signer, stamper=stamper, day=day),
    lambda signer, stamper, day: countersign_pe(sign_pe(PE, signer), stamper, day),
], ids=["rfc3161", "countersignature"])
def test_only_a_trusted_timestamp_outlives_the_certificate(check, stamp):
    in_time = check(stamp(EXPIRED, STAMPER, -200))
    assert in_time.verdicts[2] == "trusted" and in_time.signature["timestamp_trusted"]
    assert in_time.signature["timestamp"][:7] in {f"{days_from_now(d):%Y-%m}" for d in (-200, -201)}
    assert check(stamp(EXPIRED, STAMPER, -50)).verdicts[2] == "untrusted"
    stranger = Identity("Clock", Identity("Other Root", authority=True), [TIMESTAMPS],
                        with_rsa=True)
    assert check(stamp(EXPIRED, stranger, -200)).verdicts[2] == "untrusted"
    lifetime = x509.ObjectIdentifier("1.3.6.1.4.1.311.10.3.13")
    brief = Identity("Brief", MIDDLE, [CODE, lifetime], days=(-300, -100))
    assert check(stamp(brief, STAMPER, -200)).verdicts[2] == "untrusted"

    # A true timestamp, moved to another signature.
    late = sign_pe(binaries.pe(), EXPIRED)
    _, fields, signer = pe_signature(late)
    _, stamped_fields, stamped = pe_signature(stamp(EXPIRED, STAMPER, -200))
    fields[3] = stamped_fields[3]
    moved = check(with_signature(late, fields, [*signer[:6], stamped[6]]))
    assert moved.verdicts == ("match", "valid", "untrusted")


def test_a_code_signer_cannot_date_signatures(check):
    assert check(countersign_pe(sign_pe(PE, EXPIRED), SIGNER, -200)).verdicts[2] == "untrusted"
    both = Identity("Both", MIDDLE, [CODE, TIMESTAMPS], days=(-300, -100), with_rsa=True)
    assert check(countersign_pe(sign_pe(PE, both), both, -200)).verdicts[2] == "untrusted"
    assert check(sign_pe(PE, both, stamper=both, day=-200)).verdicts[2] == "untrusted"


@pytest.mark.parametrize("sign", SIGNERS)
def test_changed_file_is_a_mismatch(check, sign):
    binary = sign(SIGNER)
    for changed in (flipped(binary, binary.index(b"signed text")), flipped(binary, 0x15),
                    flipped(binary, 0x101), binary + b"more", binary[:-9]):
        outcome = check(changed, status=1)
        assert outcome.verdicts[::2] == ("mismatch", "untrusted")
        assert "native.digest-mismatch" in outcome.rules and outcome.native["vouched_by"] == []


def test_pe_checksum_is_not_signed(check):
    binary = sign_pe(PE, SIGNER)
    assert check(flipped(binary, certificate_entry(binary) - 80)).verdicts[0] == "match"


def test_changed_signature_is_invalid(check):
    binary = sign_pe(PE, SIGNER)
    offset, _, signer = pe_signature(binary)
    attributes_end = binary.index(signer[3]) + len(signer[3])
    for at in binary.index(signer[5]) + 20, attributes_end - 1, offset + 8:
        outcome = check(flipped(binary, at), status=1)
        assert outcome.verdicts[1:] == ("invalid", "untrusted")
        assert outcome.rules == {"native.signature-invalid"} and outcome.native["vouched_by"] == []


def test_forged_digest_is_caught_by_the_signature(check):
    binary = sign_pe(PE, SIGNER)
    changed = flipped(binary, binary.index(b"signed text"))
    old, new = (bytes.fromhex(check(each, None).signature["computed"])
                for each in (binary, changed))
    assert check(changed.replace(old, new), status=1).verdicts == ("match", "invalid", "untrusted")
    macho = sign_macho(MACHO, SIGNER).replace(b"TEAM123456", b"TEAM654321")
    assert check(macho, status=1).verdicts == ("match", "invalid", "untrusted")


def test_data_in_the_padding_is_reported(check):
    binary = sign_pe(PE, SIGNER)
    macho = sign_macho(MACHO, SIGNER)
    both = binaries.universal(MACHO, binaries.macho(arch="x86_64"))
    padded = check(with_signature(binary, *pe_signature(binary)[1:], extra=b"payload"))
    assert padded.rules == {"native.unsigned-data"} and padded.signature["unsigned_bytes"] == 7
    slack = check(patched(macho, len(macho) - 7, "7s", b"payload"))
    assert slack.rules == {"native.signature-slack"} and slack.signature["unsigned_bytes"] == 7
    stray = check(patched(both, 99, "7s", b"payload"))
    assert "native.unsigned-data" in stray.rules and stray.native["stray_bytes"] == 7


@pytest.mark.parametrize("place", ["nowhere", "outer", "wrapper", "fields", "enclosed", "content",
                                   "signers", "signer"])
def test_nothing_may_be_left_over_inside_a_signature(check, place):
    binary = sign_pe(PE, SIGNER)
    _, fields, signer = pe_signature(binary)
    content_type, content = der_children(fields[2])

    def level(name, tag, *parts):
        return der(tag, *parts, der(0x30, *signer) if name == place else b"")

    fields[2] = level("enclosed", 0x30, content_type,
                      level("content", 0xa0, *der_children(content)))
    fields[-1] = level("signers", 0x31, level("signer", 0x30, *signer))
    cms = level("outer", 0x30, pkcs("0702"), level("wrapper", 0xa0, level("fields", 0x30, *fields)))
    outcome = check(with_cms(binary, cms), status=int(place != "nowhere"))
    assert outcome.verdicts[1] == ("valid" if place == "nowhere" else "invalid")


def test_content_type_cannot_be_left_out(check):
    binary = sign_macho(MACHO, SIGNER)
    typed = der(0x30, pkcs("0701"))
    assert typed in binary
    untyped = binary.replace(typed, der(0x30), 1) + bytes(len(typed) - 2)
    assert check(untyped, status=1).verdicts[1] == "invalid"


def test_signature_moved_into_signed_data_is_a_mismatch(check):
    binary = sign_pe(PE + b"appended archive" * 4, SIGNER)
    offset = pe_signature(binary)[0]
    moved = patched(binary[:len(PE)] + binary[offset:] + binary[len(PE):offset],
                    certificate_entry(binary), "<I", len(PE))
    outcome = check(moved, status=1)
    assert outcome.signature["computed"] == check(binary).signature["computed"]
    assert outcome.verdicts[::2] == ("mismatch", "untrusted") and not outcome.native["vouched_by"]


@pytest.mark.parametrize("kind, verdict", [(15, "valid"), (21, "valid"), (25, "invalid")],
                         ids=["pe", "pesign", "cabinet"])
def test_signature_must_be_about_a_pe_file(check, kind, verdict):
    binary = sign_pe(PE, SIGNER)
    _, fields, _ = pe_signature(binary)
    family = bytes.fromhex("2b0601040182370201")
    fields[2] = fields[2].replace(family + bytes([15]), family + bytes([kind]))
    content_type, wrapped = der_children(fields[2])
    content = b"".join(der_children(der_children(wrapped)[0]))
    signer = der_children(signer_info(SIGNER, content, content_type=content_type))
    assert check(with_signature(binary, fields, signer), None).verdicts[1] == verdict


def test_page_hashes_must_reach_the_end_of_the_code(check):
    last = [at for kind, at in load_commands(MACHO) if kind == 0x19][-1]
    outcome = check(sign_macho(patched(MACHO, last + 8, "16s", b"__MORE"), SIGNER), status=1)
    assert "reaches into the signature" in outcome.signature["problem"]


def test_unsigned_sizes_hide_no_data(check):
    binary = sign_macho(MACHO, SIGNER)
    start = binary.index(b"\xfa\xde\x0c\xc0")
    cms = binary.index(b"\xfa\xde\x0b\x01", start)
    stuffed = patched(binary[:-7] + b"payload", start + 4, ">I", len(binary) - start)
    for each in stuffed, patched(stuffed, cms + 4, ">I", len(binary) - cms):
        assert check(each).signature["unsigned_bytes"] == 7


def test_signer_is_the_last_common_name(check):
    signer = Identity("Users/Builder", MIDDLE, [CODE])
    assert check(sign_pe(PE, signer)).signature["signer"] == "Builder"


@pytest.mark.parametrize("units", [["TEAM123456"], ["Tools", "TEAM123456", "Builds"]])
def test_team_must_be_that_of_the_certificate(check, units):
    developer = Identity("Developer", MIDDLE, [CODE], units=units)
    assert check(sign_macho(MACHO, developer)).verdicts[2] == "trusted"
    borrowed = check(sign_macho(MACHO, developer, team="TEAM654321"))
    assert borrowed.verdicts[2] == "untrusted" and "team" in borrowed.signature["distrust"]


@pytest.mark.parametrize("sign", SIGNERS)
def test_embedded_executable_that_was_changed(check, sign):
    guest = sign(SIGNER)
    assert check(binaries.elf(strings=[guest])).rules == {"native.embedded"}
    changed = flipped(guest, guest.index(b"signed text"))
    outcome = check(binaries.elf(strings=[binaries.elf(strings=[changed])]))
    assert outcome.rules == {"native.embedded", "native.embedded-signature"}


def test_weak_digests(check):
    sha1 = sign_pe(PE, SIGNER, "sha1")
    weak = check(sha1)
    assert weak.verdicts == ("match", "valid", "untrusted")
    assert weak.rules == {"native.signature-weak"}
    dual = sign_pe(sha1, SIGNER, "sha384", nest=True)
    assert check(dual).verdicts[2] == "trusted" and check(dual).signature["algorithm"] == "sha384"
    assert check(flipped(dual, len(dual) - 30), status=1).verdicts[1] == "invalid"
    md5 = check(sign_pe(PE, SIGNER, "md5"), status=3)
    assert md5.verdicts == ("none", "unsupported", "untrusted") and md5.native["vouched_by"] == []


def test_a_key_of_another_kind_is_unsupported_and_not_invalid(check):
    signer = Identity("Edwards", MIDDLE, [CODE], key=Ed25519PrivateKey.generate())
    outcome = check(sign_macho(MACHO, signer, algorithms=("sha1", "sha256")), status=3)
    assert outcome.verdicts[1:] == ("unsupported", "untrusted") and not outcome.native["vouched_by"]


def test_ad_hoc_vouches_for_nothing(check):
    outcome = check(MACHO)
    assert outcome.verdicts == ("match", "adhoc", "none") and outcome.rules == {"native.unsigned"}
    assert outcome.signature["signer"] is None and outcome.native["vouched_by"] == []
    assert check(flipped(MACHO, MACHO.index(b"signed text")), status=1).verdicts[0] == "mismatch"
    assert check(sign_macho(MACHO, None), status=1).verdicts[1] == "invalid"
    assert check(PE).verdicts == ("none", "none", "none")


def test_entitlements_are_listed_and_signed(check):
    debuggable = "com.apple.security.get-task-allow"
    binary = sign_macho(MACHO, SIGNER, {debuggable: True, "sample.refused": False})
    outcome = check(binary)
    assert outcome.native["entitlements"] == [debuggable]
    assert outcome.rules == {"native.entitlements"}
    assert outcome.native["hardening"]["hardened_runtime"] == "yes"
    assert outcome.signature["team"] == "TEAM123456"
    for changed in (flipped(binary, binary.index(b"refused")),
                    flipped(binary, binary.rindex(b"refused")),
                    sign_macho(MACHO, SIGNER, unlisted={debuggable: True})):
        assert check(changed, status=1).verdicts[0] == "mismatch"


def test_every_code_directory_must_be_signed(check):
    both = ("sha1", "sha256")
    assert check(sign_macho(MACHO, SIGNER, algorithms=both)).verdicts[2] == "trusted"
    added = sign_macho(MACHO, SIGNER, algorithms=both, name_alternates=False)
    assert check(added, status=1).verdicts == ("match", "invalid", "untrusted")


PSS = ["-keyopt", "rsa_padding_mode:pss"]


@pytest.mark.parametrize("options", [["-keyid"], ["-noattr"], ["-md", "sha512"], PSS,
                                     [*PSS, "-keyopt", "rsa_mgf1_md:sha512"],
                                     [*PSS, "-keyopt", "rsa_mgf1_md:sha1"]])
def test_forms_of_cms(check, options):
    assert check(sign_macho(MACHO, SIGNER, cms_options=options)).verdicts[2] == "trusted"


def test_verify_does_not_rest_on_a_signer_that_nobody_trusts(tmp_path):
    target = save(tmp_path, "target", sign_pe(PE, SIGNER))
    assert report("verify", target, status=3).check("code-signatures")["status"] == "unavailable"
    report("verify", target, "--trust", save(tmp_path, "roots", ROOT.pem), status=0)
