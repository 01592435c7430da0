/* Authenticode: a table of CMS signatures at the end of a PE file, each over the file's digest. */
#include "formats/base/cursor.h"
#include "formats/codesign/cms.h"

#define SPC(rest) BYTES("\x2b\x06\x01\x04\x01\x82\x37\x02" rest) /* 1.3.6.1.4.1.311.2 */
#define INDIRECT_DATA SPC("\x01\x04")
#define PE_IMAGE SPC("\x01\x0f")
#define PE_IMAGE_BY_PESIGN SPC("\x01\x15") /* a mistake that verifiers accept */
#define NESTED_SIGNATURE SPC("\x04\x01")

enum { ENTRY_HEADER_SIZE = 8, TYPE_SIGNED_DATA = 2, CHECKSUM_SIZE = 4, DIRECTORY_SIZE = 8 };

/* Files carry one, or two or three for old systems and second signers. */
enum { MOST_SIGNATURES = 8 };

struct check {
    struct arena *arena;
    struct trust *trust;
    const struct native *native;
    struct codesign *result;
    unsigned count;
    bool hashed[DIGEST_KINDS];
    struct digest digests[DIGEST_KINDS];
};

static void hash_between(struct hasher *hasher, struct bytes data, uint64_t start, uint64_t end)
{
    hasher_add(hasher, bytes_from(bytes_first(data, end), start));
}

/* Every byte but the checksum, the table and its directory entry: what follows the table too. */
static struct digest file_digest(struct check *check, enum digest_kind kind)
{
    const struct native_seal *seal = &check->native->seal;
    struct bytes data = check->native->data;
    if (!check->hashed[kind]) {
        struct hasher *hasher = hasher_new(kind);
        hash_between(hasher, data, 0, seal->checksum_at);
        hash_between(hasher, data, seal->checksum_at + CHECKSUM_SIZE, seal->entry_at);
        hash_between(hasher, data, seal->entry_at + DIRECTORY_SIZE, seal->offset);
        hash_between(hasher, data, seal->offset + seal->size, data.size);
        check->digests[kind] = hasher_finish(hasher);
        check->hashed[kind] = true;
    }
    return check->digests[kind];
}

/* The digest is the same wherever the table stands, so moving it would shift signed data. */
static void check_place(const struct native *native, struct codesign *result)
{
    if (native->seal.offset + native->seal.size < native->data.size)
        codesign_mismatch(result, "the signature is not at the end of the file");
    codesign_check_overlap(native, result);
}

static struct codesign judge(struct check *check, const struct cms *cms)
{
    struct codesign one = {0};
    struct bytes fields = cms->content.content;
    struct bytes subject = der_inside(der_take(&fields, DER_SEQUENCE).content, DER_OID);
    bool about_pe = bytes_equal(subject, PE_IMAGE) || bytes_equal(subject, PE_IMAGE_BY_PESIGN);
    struct bytes claim = der_inside(fields, DER_SEQUENCE);
    struct bytes algorithm = der_take(&claim, DER_SEQUENCE).content;
    if (!bytes_equal(cms->content_type, INDIRECT_DATA) || !about_pe || !algorithm.size) {
        codesign_reject(&one, SEAL_INVALID, "the signature is not about a PE file");
    } else if (!cms_digest_kind(algorithm, &one.algorithm)) {
        codesign_reject(&one, SEAL_UNSUPPORTED, "the file's digest is MD5 or of an unknown kind");
    } else {
        one.digest = SEAL_DIGEST_MATCH;
        one.computed = file_digest(check, one.algorithm);
        if (!bytes_equal(der_inside(claim, DER_OCTETS), digest_bytes(&one.computed)))
            codesign_mismatch(&one, "the file's Authenticode digest is not the signed one");
        check_place(check->native, &one);
    }
    cms_judge(check->arena, check->trust, cms, cms->content.content, &one);
    return one;
}

/* Of several signatures, one that fails is shown before all others, and then the best. */
static int prominence(const struct codesign *one)
{
    if (one->digest == SEAL_DIGEST_MISMATCH)
        return 6;
    if (one->signature == SEAL_INVALID)
        return 5;
    if (one->signature != SEAL_VALID)
        return one->signature == SEAL_UNSUPPORTED;
    return one->trusted ? 4 : one->algorithm >= DIGEST_SHA256 ? 3 : 2;
}

/* Gives the size of the signature's encoding. */
static size_t check_signature(struct check *check, struct bytes encoded)
{
    struct cms cms;
    if (++check->count > MOST_SIGNATURES) {
        codesign_reject(check->result, SEAL_UNSUPPORTED, "it has more signatures than are checked");
        return encoded.size;
    }
    if (!cms_parse(encoded, &cms)) {
        codesign_reject(check->result, SEAL_INVALID, "the signature is damaged");
        return encoded.size;
    }
    struct codesign one = judge(check, &cms);
    if (prominence(&one) > prominence(check->result))
        *check->result = one;

    struct bytes attributes = cms.signer.unsigned_attributes;
    for (struct bytes nested; (nested = cms_next_attribute(&attributes, NESTED_SIGNATURE)).size;)
        while (nested.size)
            nested = bytes_from(nested, check_signature(check, nested));
    return cms.size;
}

void authenticode_check(struct arena *arena, struct trust *trust, const struct native *native,
                        struct codesign *result)
{
    struct check check = {arena, trust, native, result};
    struct bytes table =
        bytes_first(bytes_from(native->data, native->seal.offset), native->seal.size);
    uint64_t unsigned_bytes = 0;
    while (table.size) {
        struct cursor entry = cursor_at(table, 0, false);
        uint64_t size = cursor_u32(&entry);
        cursor_skip(&entry, 2); /* revision */
        uint16_t type = cursor_u16(&entry);
        struct bytes encoded = cursor_take(&entry, size - ENTRY_HEADER_SIZE);
        if (entry.failed || type != TYPE_SIGNED_DATA)
            break;
        uint64_t padded = (size + 7) & ~(uint64_t)7;
        uint64_t used = ENTRY_HEADER_SIZE + check_signature(&check, encoded);
        unsigned_bytes += native_count_nonzero(bytes_from(bytes_first(table, padded), used));
        table = bytes_from(table, padded);
    }
    if (!check.count)
        codesign_reject(result, SEAL_INVALID, "the table of signatures is damaged");
    else
        result->unsigned_bytes = unsigned_bytes + native_count_nonzero(table);
}
