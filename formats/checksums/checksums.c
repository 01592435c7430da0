#include "formats/checksums/checksums.h"

#include "formats/base/sri.h"

#include <ctype.h>

bool checksums_parse_digest(struct bytes word, struct digest *digest)
{
    word = bytes_trim(word);
    if (digest_from_hex(word, digest))
        return true;
    struct bytes name;
    enum digest_kind kind;
    return bytes_split(&word, ':', &name) && digest_kind_named(name, &kind) &&
           digest_from_hex(word, digest) && digest->kind == kind;
}

static bool parse_word(struct bytes word, struct digest *digest)
{
    return checksums_parse_digest(word, digest) || sri_next(&word, digest);
}

static struct bytes first_word(struct bytes line)
{
    size_t size = 0;
    while (size < line.size && !isspace(line.data[size]))
        size++;
    return bytes_first(line, size);
}

static struct bytes last_word(struct bytes line)
{
    size_t start = line.size;
    while (start && !isspace(line.data[start - 1]))
        start--;
    return bytes_from(line, start);
}

static struct bytes without_end(struct bytes text, size_t size)
{
    return bytes_trim(bytes_first(text, text.size - size));
}

/* "DIGEST  name", "DIGEST *name" or "DIGEST". */
static bool parse_digest_first(struct bytes line, struct claim *claim)
{
    struct bytes word = first_word(line);
    claim->path = bytes_trim(bytes_from(line, word.size));
    bytes_consume(&claim->path, BYTES("*"));
    if (bytes_is(claim->path, "-"))
        claim->path.size = 0;
    return parse_word(word, &claim->digest);
}

/* OpenSSL 3 calls SHA-256 "SHA2-256". */
static bool parse_tag(struct bytes tag, enum digest_kind *kind)
{
    if (!bytes_consume(&tag, BYTES("SHA2-")))
        return digest_kind_named(tag, kind);
    for (*kind = DIGEST_SHA256; *kind < DIGEST_KINDS; (*kind)++)
        if (bytes_is(tag, digest_name(*kind) + strlen("sha")))
            return true;
    return false;
}

/* "SHA256 (name) = HEX". The tag decides, since SHA3-256 and BLAKE2s have the same length. */
static bool parse_tagged(struct bytes line, struct claim *claim)
{
    struct bytes hex = bytes_after_last(line, '=');
    struct bytes rest = without_end(line, hex.size + 1);
    struct bytes tag;
    enum digest_kind kind;
    if (!bytes_split(&rest, '(', &tag) || !bytes_ends(rest, BYTES(")")))
        return false;
    claim->path = without_end(rest, 1);
    if (bytes_is(claim->path, "stdin"))
        claim->path.size = 0;
    return parse_tag(bytes_trim(tag), &kind) && digest_from_hex(bytes_trim(hex), &claim->digest) &&
           claim->digest.kind == kind;
}

/* "name DIGEST" or "name: DIGEST", where the name may be the algorithm's. */
static bool parse_digest_last(struct bytes line, struct claim *claim)
{
    struct bytes word = last_word(line);
    claim->path = without_end(line, word.size);
    if (bytes_ends(claim->path, BYTES(":")))
        claim->path = without_end(claim->path, 1);
    if (!parse_word(word, &claim->digest))
        return false;
    enum digest_kind kind;
    if (!digest_kind_named(claim->path, &kind))
        return true;
    claim->path.size = 0;
    return kind == claim->digest.kind;
}

static bool parse_line(struct bytes line, struct claim *claim)
{
    if (parse_digest_first(line, claim))
        return true;
    if (bytes_contains(line, BYTES(")=")) || bytes_contains(line, BYTES(") =")))
        return parse_tagged(line, claim);
    return parse_digest_last(line, claim);
}

/* GNU starts a line with a backslash when it has escaped the name. */
static struct bytes unescape(struct buffer *out, struct bytes name)
{
    out->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t byte = name.data[i];
        if (byte == '\\' && ++i < name.size)
            byte = name.data[i] == 'n' ? '\n' : name.data[i] == 'r' ? '\r' : name.data[i];
        buffer_add_byte(out, byte);
    }
    return buffer_bytes(out);
}

/* Ends at LF, CRLF, a lone CR, or the NUL of `sha256sum --zero`. */
static bool take_line(struct bytes *rest, struct bytes *line)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] && rest->data[size] != '\n' &&
           rest->data[size] != '\r')
        size++;
    bool any = rest->size;
    *line = bytes_first(*rest, size);
    *rest = bytes_from(*rest, size);
    if (!bytes_consume(rest, BYTES("\r\n")))
        *rest = bytes_from(*rest, 1);
    return any;
}

void checksums_read(struct listing *listing, struct bytes text)
{
    struct buffer name = {0};
    struct bytes line;
    listing->format = "checksums";
    for (size_t number = 1; take_line(&text, &line); number++) {
        line = bytes_trim(line);
        if (!line.size || line.data[0] == '#' || line.data[0] == ';')
            continue;
        bool escaped = bytes_consume(&line, BYTES("\\"));
        struct claim claim = {.hashed = true, .line = number};
        if (parse_line(line, &claim)) {
            claim.path = escaped ? unescape(&name, claim.path) : claim.path;
            listing_add_claim(listing, &claim);
        } else if (!listing->odd_line) {
            listing->odd_line = number;
        }
    }
    buffer_free(&name);
}

/* Takes the last field off a row. Only the path, which is first, can be quoted. */
static bool take_last_field(struct bytes *row, struct bytes *field)
{
    *field = bytes_after_last(*row, ',');
    if (field->size == row->size)
        return false;
    row->size -= field->size + 1;
    return true;
}

static struct bytes unquote(struct buffer *out, struct bytes field)
{
    if (!bytes_consume(&field, BYTES("\"")))
        return field;
    out->size = 0;
    for (size_t i = 0; i < field.size; i++)
        if (field.data[i] != '"' || ++i < field.size)
            buffer_add_byte(out, field.data[i]);
    return buffer_bytes(out);
}

/* The specification asks for base64, but some packers write hex. */
static void read_record_hash(struct claim *claim, struct bytes hash)
{
    struct bytes algorithm;
    enum digest_kind kind;
    if (!bytes_split(&hash, '=', &algorithm) || !digest_kind_named(algorithm, &kind))
        return;
    claim_offer_hex(claim, algorithm, hash);
    if (!claim->hashed)
        claim_set_base64(claim, kind, hash);
}

void checksums_read_record(struct listing *listing, struct bytes text)
{
    struct buffer path = {0};
    struct bytes row;
    listing->format = "wheel-record";
    for (size_t number = 1; bytes_line(&text, &row); number++) {
        struct bytes size;
        struct bytes hash;
        if (take_last_field(&row, &size) && take_last_field(&row, &hash)) {
            struct claim claim = {.path = unquote(&path, row), .line = number};
            read_record_hash(&claim, hash);
            listing_add_claim(listing, &claim);
        } else if (bytes_trim(row).size && !listing->odd_line) {
            listing->odd_line = number;
        }
    }
    buffer_free(&path);
}
