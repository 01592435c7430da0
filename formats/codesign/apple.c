/*
 * A Mach-O signature: code directories list a hash for each page and for each other blob, and a
 * CMS signature covers the first directory and names the others. All numbers are big-endian.
 */
#include "formats/base/cursor.h"
#include "formats/base/memory.h"
#include "formats/codesign/cms.h"

#define MAGIC_SIGNATURE 0xfade0cc0U
#define MAGIC_DIRECTORY 0xfade0c02U

enum { BLOB_HEADER_SIZE = 8, TRUNCATED_HASH_SIZE = 20 };
enum { SLOT_INFO_PLIST = 1, SLOT_RESOURCES = 3, SLOT_ENTITLEMENTS = 5, SLOT_DER_ENTITLEMENTS = 7 };
enum { SPECIAL_SLOTS = 12, SLOT_ALTERNATES = 0x1000, ALTERNATES = 5, SLOT_CMS = 0x10000 };
enum { VERSION_SCATTER = 0x20100, VERSION_TEAM = 0x20200, VERSION_LIMIT_64 = 0x20300 };
enum { FLAG_AD_HOC = 0x2, FLAG_RUNTIME = 0x10000 };

struct blobs {
    struct bytes special[SPECIAL_SLOTS]; /* the first is the main directory */
    struct bytes alternates[ALTERNATES];
    struct bytes cms;
    struct bytes index;
};

struct directory {
    struct bytes whole, identifier, team;
    struct bytes special_hashes, page_hashes;
    uint32_t flags;
    uint64_t code_size, page_size, hash_size;
    enum digest_kind kind;
};

static struct bytes *slot_of(struct blobs *blobs, uint32_t type)
{
    if (type < SPECIAL_SLOTS)
        return &blobs->special[type];
    if (type - SLOT_ALTERNATES < ALTERNATES)
        return &blobs->alternates[type - SLOT_ALTERNATES];
    return type == SLOT_CMS ? &blobs->cms : NULL;
}

static bool read_blobs(struct bytes region, struct blobs *blobs)
{
    struct cursor index = cursor_at(region, 0, true);
    if (cursor_u32(&index) != MAGIC_SIGNATURE)
        return false;
    uint32_t size = cursor_u32(&index);
    for (uint32_t count = cursor_u32(&index); count && !index.failed; count--) {
        struct bytes *slot = slot_of(blobs, cursor_u32(&index));
        uint64_t offset = cursor_u32(&index);
        struct cursor length = cursor_at(region, offset + 4, true);
        if (slot && (slot->size || !bytes_slice(region, offset, cursor_u32(&length), slot) ||
                     slot->size < BLOB_HEADER_SIZE))
            return false;
    }
    blobs->index = bytes_first(region, region.size - index.rest.size);
    return !index.failed && size <= region.size;
}

static bool set_hash_type(struct directory *directory, uint8_t type)
{
    static const struct {
        enum digest_kind kind;
        unsigned size;
    } types[] = {
        {0}, {DIGEST_SHA1, 20}, {DIGEST_SHA256, 32}, {DIGEST_SHA256, 20}, {DIGEST_SHA384, 48}};
    if (!type || type > 4)
        return false;
    directory->kind = types[type].kind;
    return directory->hash_size == types[type].size;
}

static bool read_directory(struct bytes blob, struct directory *directory)
{
    struct cursor header = cursor_at(blob, 0, true);
    uint32_t magic = cursor_u32(&header);
    cursor_skip(&header, 4);
    uint32_t version = cursor_u32(&header);
    *directory = (struct directory){.whole = blob, .flags = cursor_u32(&header)};
    uint64_t hashes = cursor_u32(&header);
    directory->identifier = bytes_until(bytes_from(blob, cursor_u32(&header)), 0);
    uint64_t special_count = cursor_u32(&header);
    uint64_t page_count = cursor_u32(&header);
    directory->code_size = cursor_u32(&header);
    uint64_t size = directory->hash_size = cursor_u8(&header);
    bool known = set_hash_type(directory, cursor_u8(&header));
    cursor_skip(&header, 1);
    unsigned page_shift = cursor_u8(&header);
    cursor_skip(&header, 4);
    bool scattered = version >= VERSION_SCATTER && cursor_u32(&header);
    uint32_t team = version >= VERSION_TEAM ? cursor_u32(&header) : 0;
    if (team)
        directory->team = bytes_until(bytes_from(blob, team), 0);
    if (version >= VERSION_LIMIT_64) {
        cursor_skip(&header, 4);
        uint64_t wide = cursor_u64(&header);
        directory->code_size = wide ? wide : directory->code_size;
    }
    if (header.failed || magic != MAGIC_DIRECTORY || !known || scattered || page_shift > 32)
        return false;
    directory->page_size = page_shift ? (uint64_t)1 << page_shift : UINT64_MAX;
    /* The special hashes stand before the page hashes, last first. */
    return bytes_slice(blob, hashes - special_count * size, special_count * size,
                       &directory->special_hashes) &&
           bytes_slice(blob, hashes, page_count * size, &directory->page_hashes);
}

static bool hashes_to(const struct directory *directory, struct bytes data, struct bytes hash)
{
    struct digest digest = digest_of(directory->kind, data);
    return bytes_equal(bytes_of(digest.value, directory->hash_size), hash);
}

static void check_pages(struct arena *arena, const struct native *native,
                        const struct directory *directory, struct codesign *result)
{
    if (directory->code_size != native->seal.offset) {
        codesign_mismatch(result, "the page hashes do not cover the file up to its signature");
        return;
    }
    struct cursor hashes = cursor_at(directory->page_hashes, 0, true);
    struct bytes code = bytes_first(native->data, directory->code_size);
    for (; code.size; code = bytes_from(code, directory->page_size)) {
        if (!hashes_to(directory, bytes_first(code, directory->page_size),
                       cursor_take(&hashes, directory->hash_size))) {
            size_t at = native->offset + directory->code_size - code.size;
            codesign_mismatch(result,
                              arena_printf(arena, "the page at 0x%zx is not the signed one", at));
            return;
        }
    }
    if (hashes.rest.size)
        codesign_mismatch(result, "there are more page hashes than pages");
}

/* A blob without its hash was added, and a hash without its blob shows that one was removed. */
static void check_special(const struct blobs *blobs, const struct directory *directory,
                          struct codesign *result)
{
    struct bytes hashes = directory->special_hashes;
    for (unsigned slot = 1; slot < SPECIAL_SLOTS; slot++) {
        struct bytes hash;
        bytes_slice(hashes, hashes.size - slot * directory->hash_size, directory->hash_size, &hash);
        bool elsewhere = slot == SLOT_INFO_PLIST || slot == SLOT_RESOURCES;
        if (blobs->special[slot].size ? !hashes_to(directory, blobs->special[slot], hash)
                                      : !elsewhere && native_count_nonzero(hash))
            codesign_mismatch(result, "the entitlements or requirements are not the signed ones");
    }
}

/* The signed attributes hold each directory's hash whole, or cut short inside a property list. */
static bool signer_names(const struct cms *cms, const struct directory *directory)
{
    struct digest digest = digest_of(directory->kind, directory->whole);
    struct buffer text = {0};
    base64_encode(&text, bytes_of(digest.value, TRUNCATED_HASH_SIZE));
    bool named = bytes_contains(cms->signer.attributes.content, digest_bytes(&digest)) ||
                 bytes_contains(cms->signer.attributes.content, buffer_bytes(&text));
    buffer_free(&text);
    return named;
}

static bool team_fits(const struct codesign *result)
{
    return !result->team.size || !result->certified_team ||
           bytes_is(result->team, result->certified_team);
}

static void check_signer(struct arena *arena, struct trust *trust, const struct blobs *blobs,
                         const struct directory *directories, size_t count, struct codesign *result)
{
    struct bytes encoded = bytes_from(blobs->cms, BLOB_HEADER_SIZE);
    struct cms cms;
    if (!encoded.size) {
        if (directories[0].team.size && !(directories[0].flags & FLAG_AD_HOC))
            codesign_reject(result, SEAL_INVALID, "it names a team, and the signature is gone");
        else
            result->signature = SEAL_AD_HOC;
        return;
    }
    if (!cms_parse(encoded, &cms)) {
        codesign_reject(result, SEAL_INVALID, "the signature is damaged");
        return;
    }
    for (size_t i = 1; i < count; i++)
        if (!signer_names(&cms, &directories[i]))
            codesign_reject(result, SEAL_INVALID, "the signer did not sign every code directory");
    cms_judge(arena, trust, &cms, directories[0].whole, result);
    if (result->trusted && !team_fits(result)) {
        result->trusted = false;
        result->distrust = "it names another team than its certificate does";
    }
}

/* How many there are, the main one first; 0 if any is damaged. */
static size_t read_directories(const struct blobs *blobs, struct directory *directories)
{
    size_t count = 0;
    if (!read_directory(blobs->special[0], &directories[count++]))
        return 0;
    for (size_t i = 0; i < ALTERNATES; i++)
        if (blobs->alternates[i].size &&
            !read_directory(blobs->alternates[i], &directories[count++]))
            return 0;
    return count;
}

static void describe(struct arena *arena, const struct blobs *blobs, const struct directory *best,
                     struct codesign *result)
{
    result->algorithm = best->kind;
    result->computed = digest_of(best->kind, best->whole);
    result->identifier = best->identifier;
    result->team = best->team;
    result->hardened_runtime = best->flags & FLAG_RUNTIME;
    entitlements_read(arena, bytes_from(blobs->special[SLOT_ENTITLEMENTS], BLOB_HEADER_SIZE),
                      &result->entitlements);
    entitlements_read(arena, bytes_from(blobs->special[SLOT_DER_ENTITLEMENTS], BLOB_HEADER_SIZE),
                      &result->entitlements);
}

/* The sizes of the whole signature and of its CMS blob are not signed, so they excuse nothing. */
static uint64_t count_uncovered(struct bytes tail, const struct blobs *blobs)
{
    struct bytes encoded = bytes_from(blobs->cms, BLOB_HEADER_SIZE);
    struct bytes parts[2 + SPECIAL_SLOTS + ALTERNATES] = {
        blobs->index, bytes_first(blobs->cms, BLOB_HEADER_SIZE + der_next(&encoded).whole.size)};
    memcpy(parts + 2, blobs->special, sizeof blobs->special);
    memcpy(parts + 2 + SPECIAL_SLOTS, blobs->alternates, sizeof blobs->alternates);
    return native_count_outside(tail, parts, COUNT_OF(parts));
}

void apple_check(struct arena *arena, struct trust *trust, const struct native *native,
                 struct codesign *result)
{
    struct bytes tail = bytes_from(native->data, native->seal.offset);
    struct blobs blobs = {0};
    struct directory directories[1 + ALTERNATES];
    size_t count = read_blobs(bytes_first(tail, native->seal.size), &blobs)
                       ? read_directories(&blobs, directories)
                       : 0;
    if (!count) {
        codesign_reject(result, SEAL_INVALID, "the signature's code directory is damaged");
        return;
    }

    const struct directory *best = directories;
    result->digest = SEAL_DIGEST_MATCH;
    for (const struct directory *each = directories; each < directories + count; each++) {
        check_pages(arena, native, each, result);
        check_special(&blobs, each, result);
        best = each->kind > best->kind ? each : best;
    }
    codesign_check_overlap(native, result);
    describe(arena, &blobs, best, result);
    if (blobs.cms.size > BLOB_HEADER_SIZE && tail.size > native->seal.size)
        codesign_mismatch(result, "data was added after the signature");
    result->unsigned_bytes = count_uncovered(tail, &blobs);
    check_signer(arena, trust, &blobs, directories, count, result);
}
