/* The packages that a binary was built from: Go's build info, and Rust's crates. */
#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/native/contents.h"

#include <ctype.h>
#include <zlib.h>

enum { LONGEST_FOLDER = 160, COMMIT_DIGITS = 40, SHORT_COMMIT = 9, HASH_DIGITS = 16 };
enum { GO_HEADER_SIZE = 32, GO_FLAGS_AT = 14, GO_BIG_ENDIAN = 0x1, GO_INLINE = 0x2 };
enum { GO_SENTINEL_SIZE = 16 };

static void components_add(struct reader *reader, struct native_component component)
{
    if (component.name.size && reader_spend(reader, sizeof component))
        *LIST_PUSH(reader->arena, &reader->native->components) = component;
}

static int compare_identity(const struct native_component *a, const struct native_component *b)
{
    int order = strcmp(a->ecosystem, b->ecosystem);
    order = order ? order : bytes_compare(a->name, b->name);
    return order ? order : bytes_compare(a->version, b->version);
}

/* "cargo-auditable" sorts before "path", so it is the one that stays. */
static int compare_components(const void *left, const void *right)
{
    const struct native_component *a = left;
    const struct native_component *b = right;
    int order = compare_identity(a, b);
    return order ? order : strcmp(a->source, b->source);
}

void components_sort(struct native *native)
{
    struct native_component *items = native->components.items;
    LIST_SORT(&native->components, compare_components);
    size_t kept = 0;
    for (size_t i = 0; i < native->components.count; i++)
        if (!kept || compare_identity(&items[kept - 1], &items[i]))
            items[kept++] = items[i];
    native->components.count = kept;
}

/* Takes a folder's name and the slash or backslash after it. Empty if there is no such folder. */
static struct bytes take_folder(struct bytes *path)
{
    for (size_t i = 0; i < path->size && i < LONGEST_FOLDER; i++) {
        uint8_t byte = path->data[i];
        if (byte == '/' || byte == '\\') {
            struct bytes folder = bytes_first(*path, i);
            *path = bytes_from(*path, i + 1);
            return folder;
        }
        if (!isalnum(byte) && byte != '-' && byte != '_' && byte != '.' && byte != '+')
            break;
    }
    return (struct bytes){0};
}

static bool starts_with_version(struct bytes text)
{
    for (int part = 0; part < 3; part++) {
        size_t digits = 0;
        while (digits < text.size && isdigit(text.data[digits]))
            digits++;
        text = bytes_from(text, digits);
        if (!digits || (part < 2 && !bytes_consume(&text, BYTES("."))))
            return false;
    }
    return true;
}

/*
 * registry/src/FOLDER/NAME-VERSION/, whatever registry the folder stands for. Cargo's trim-paths
 * option leaves registry/HASH/NAME-VERSION/, and Debian builds from
 * share/cargo/registry/NAME-VERSION/.
 */
void cargo_note_path(struct reader *reader, size_t at)
{
    struct bytes path = bytes_from(reader->data, at);
    if (!bytes_is(take_folder(&path), "registry"))
        return;
    struct bytes folder = take_folder(&path);
    uint64_t hash;
    bool trimmed = folder.size == HASH_DIGITS && bytes_to_number(folder, 16, &hash);
    bool cached = bytes_is(folder, "src") && take_folder(&path).size;
    if (!trimmed && !cached && !bytes_ends(bytes_first(reader->data, at), BYTES("share/cargo/")))
        return;
    struct bytes crate = trimmed || cached ? take_folder(&path) : folder;
    if (!crate.size || !map_add(reader->arena, &reader->noted, crate))
        return;
    for (size_t i = 1; i < crate.size; i++) {
        struct bytes version = bytes_from(crate, i + 1);
        if (crate.data[i] == '-' && starts_with_version(version)) {
            components_add(
                reader, (struct native_component){"cargo", "path", bytes_first(crate, i), version});
            reader->native->rust = true;
            return;
        }
    }
}

void cargo_note_compiler(struct reader *reader, size_t at)
{
    struct native *native = reader->native;
    struct bytes path = bytes_from(reader->data, at + 1);
    if (native->rust_commit.size || !bytes_is(take_folder(&path), "rustc"))
        return;
    struct bytes commit = take_folder(&path);
    if (commit.size == COMMIT_DIGITS && bytes_is(take_folder(&path), "library")) {
        native->rust = true;
        native->rust_commit = bytes_first(commit, SHORT_COMMIT);
    }
}

static bool inflate_all(struct reader *reader, struct bytes packed, struct buffer *out)
{
    enum { STEP = 16 * 1024 };
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit(&stream);
    while (status == Z_OK && out->size <= limit_of(LIMIT_DOCUMENT) && reader_spend(reader, STEP)) {
        stream.next_out = buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

void cargo_read_auditable(struct reader *reader)
{
    if (!reader->auditable.size)
        return;
    struct buffer text = {0};
    struct error error;
    json_t *document = inflate_all(reader, reader->auditable, &text)
                           ? doc_parse(buffer_bytes(&text), 0, &error)
                           : NULL;
    buffer_free(&text);
    const json_t *packages = json_object_get(doc_adopt(reader->arena, document), "packages");
    if (!json_is_array(packages))
        reader_fail(reader, "its cargo-auditable data cannot be read");
    reader->native->rust = true;

    for (size_t i = 0; i < json_array_size(packages); i++) {
        const json_t *package = json_array_get(packages, i);
        /* What only ran during the build is not in the binary. */
        if (!doc_text_is(package, "kind", "build"))
            components_add(reader,
                           (struct native_component){"cargo", "cargo-auditable",
                                                     doc_bytes(doc_at(package, "name")),
                                                     doc_bytes(doc_at(package, "version"))});
    }
}

/* Before Go 1.18 the header held the address of each string's address and length. */
static struct bytes take_go_pointer(struct reader *reader, struct cursor *header, unsigned word)
{
    struct bytes place = reader_at(reader, cursor_uint(header, word), NULL);
    struct cursor string = cursor_at(place, 0, header->big_endian);
    struct bytes text = reader_at(reader, cursor_uint(&string, word), NULL);
    return bytes_first(text, cursor_uint(&string, word));
}

static void add_setting(struct reader *reader, struct bytes name, struct bytes value)
{
    if (reader_spend(reader, sizeof(struct native_property)))
        *LIST_PUSH(reader->arena, &reader->native->build_settings) =
            (struct native_property){name, value};
}

static void read_go_line(struct reader *reader, struct bytes line, bool *after_module)
{
    struct bytes keyword = {0};
    struct bytes name = {0};
    bytes_split(&line, '\t', &keyword);
    bool build = bytes_is(keyword, "build");
    bytes_split(&line, build ? '=' : '\t', &name);
    bool replaces = bytes_is(keyword, "=>");
    /* "=>" names what was built in place of the module on the line before. */
    if (replaces && *after_module)
        reader->native->components.count--;
    size_t count = reader->native->components.count;
    if (replaces || bytes_is(keyword, "mod") || bytes_is(keyword, "dep"))
        components_add(reader, (struct native_component){"golang", "buildinfo", name,
                                                         bytes_until(line, '\t')});
    else if (build)
        add_setting(reader, name, line);
    else if (bytes_is(keyword, "path"))
        add_setting(reader, keyword, name);
    *after_module = reader->native->components.count > count;
}

void go_read_build_info(struct reader *reader, size_t at)
{
    struct cursor header = cursor_at(reader->data, at + GO_FLAGS_AT, false);
    unsigned word = cursor_u8(&header);
    uint8_t flags = cursor_u8(&header);
    if (reader->go_info_read || (word != 4 && word != 8))
        return;
    header.big_endian = flags & GO_BIG_ENDIAN;
    struct cursor strings = cursor_at(reader->data, at + GO_HEADER_SIZE, false);
    struct bytes texts[2];
    for (size_t i = 0; i < 2; i++)
        texts[i] = flags & GO_INLINE ? cursor_take(&strings, cursor_uleb128(&strings))
                                     : take_go_pointer(reader, &header, word);
    if (!bytes_starts(texts[0], BYTES("go")) && !bytes_starts(texts[0], BYTES("devel")))
        return;

    reader->native->go = reader->go_info_read = true;
    reader_add(reader, &reader->native->toolchain, bytes_first(texts[0], LONGEST_FOLDER));
    struct bytes lines = bytes_from(texts[1], GO_SENTINEL_SIZE);
    bool after_module = false;
    if (reader_spend(reader, lines.size))
        for (struct bytes line; bytes_line(&lines, &line);)
            read_go_line(reader, line, &after_module);
}
