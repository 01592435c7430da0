/* yarn.lock: Yarn 1's own syntax, and the YAML of later versions ("Berry"). */
#include "formats/base/sri.h"
#include "formats/lockfile/reader.h"

#include <ctype.h>

/* One entry: a line of patterns, then its fields. */
struct block {
    size_t line;
    struct bytes patterns;
    struct bytes version, resolved, integrity;
    size_t indent; /* of its fields */
    bool in_dependencies;
    struct wants *wants;
};

/* The patterns that have an entry, and those that entries depend on. */
struct wants {
    struct map locked;
    LIST_OF(struct bytes) needed;
};

static bool at_line_end(struct bytes rest)
{
    rest = bytes_trim(rest);
    return !rest.size || rest.data[0] == '#';
}

/* Takes a bare word or a JSON string off a line. */
static bool take_word(struct lock *lock, struct bytes *rest, struct bytes *word)
{
    *rest = bytes_trim(*rest);
    bool quoted = bytes_starts(*rest, BYTES("\""));
    size_t size = quoted;
    if (quoted) {
        for (; size < rest->size && rest->data[size] != '"'; size++)
            size += rest->data[size] == '\\';
        if (size++ >= rest->size)
            return error_set(lock->error, "a string is not closed");
    } else {
        while (size < rest->size && !strchr(" \t:,", rest->data[size]))
            size++;
    }
    *word = bytes_first(*rest, size);
    *rest = bytes_trim(bytes_from(*rest, size));
    if (quoted && bytes_contains(*word, BYTES("\\"))) {
        const json_t *string =
            doc_adopt(&lock->arena, doc_parse(*word, JSON_DECODE_ANY, lock->error));
        *word = doc_bytes(string);
        return string || error_set(lock->error, "a string has a wrong escape");
    }
    if (quoted)
        bytes_slice(*word, 1, size - 2, word);
    return size || error_set(lock->error, "a name or value is missing");
}

/* Older entries have only a SHA-1, after the URL. */
static struct bytes integrity_of(struct lock *lock, const struct block *block)
{
    struct digest digest;
    if (block->integrity.size || !digest_from_hex(bytes_after_last(block->resolved, '#'), &digest))
        return block->integrity;
    struct buffer sri = {0};
    sri_format(&sri, &digest);
    struct bytes integrity = arena_copy(&lock->arena, buffer_bytes(&sri));
    buffer_free(&sri);
    return integrity;
}

static bool add_pattern(struct lock *lock, const struct block *block, struct bytes pattern)
{
    map_add(&lock->arena, &block->wants->locked, pattern);
    struct lock_entry entry = {.name = spec_take_name(&pattern)};
    if (bytes_consume(&pattern, BYTES("npm:")))
        entry.name = spec_take_name(&pattern);
    lock_pin(&entry, pattern);
    entry.version = block->version;
    /* A repository on a well-known host is resolved to the URL of an archive of it. */
    bool git = entry.source && strcmp(entry.source, "git") == 0;
    lock_resolve(&entry, block->resolved);
    if (git || (entry.source && strcmp(entry.source, "git") == 0))
        entry.source = "git";
    else
        entry.integrity = integrity_of(lock, block);
    return lock_add(lock, &entry);
}

/* Each pattern counts: one that was slipped onto another package's entry gets that tarball. */
static bool add_block(struct lock *lock, const struct block *block)
{
    struct bytes rest = block->patterns;
    if (!rest.size)
        return true;
    bool ok;
    do {
        struct bytes pattern;
        ok = take_word(lock, &rest, &pattern) && add_pattern(lock, block, pattern);
    } while (ok && bytes_consume(&rest, BYTES(",")));
    if (ok && !(bytes_consume(&rest, BYTES(":")) && at_line_end(rest)))
        ok = error_set(lock->error, "expected a line such as `name@^1.0.0:`");
    if (ok && !block->version.size)
        ok = error_set(lock->error, "the entry has no version");
    return ok || error_prefix(lock->error, "line %zu", block->line);
}

static bool read_field(struct lock *lock, struct block *block, struct bytes rest, size_t indent)
{
    if (!block->indent)
        block->indent = indent;
    if (!block->patterns.size || indent < block->indent)
        return error_set(lock->error, "the indentation is wrong");
    struct bytes key, value = {0};
    if (!take_word(lock, &rest, &key))
        return false;
    bool opens = bytes_consume(&rest, BYTES(":")) && at_line_end(rest);
    if (!opens && !take_word(lock, &rest, &value))
        return false;
    if (!at_line_end(rest))
        return error_set(lock->error, "expected one name and one value");
    if (indent > block->indent) {
        if (block->in_dependencies)
            *LIST_PUSH(&lock->arena, &block->wants->needed) = bytes_str(
                arena_printf(&lock->arena, "%.*s@%.*s", BYTES_ARG(key), BYTES_ARG(value)));
        return true;
    }
    block->in_dependencies = bytes_is(key, "dependencies");
    if (bytes_is(key, "version"))
        block->version = value;
    else if (bytes_is(key, "resolved"))
        block->resolved = value;
    else if (bytes_is(key, "integrity"))
        block->integrity = value;
    return true;
}

/* Yarn resolves afresh a dependency whose entry was deleted. */
static bool add_unlocked(struct lock *lock, const struct wants *wants)
{
    for (size_t i = 0; i < wants->needed.count; i++) {
        struct bytes pattern = wants->needed.items[i];
        if (!map_get(&wants->locked, pattern) &&
            !lock_add(lock, &(struct lock_entry){spec_take_name(&pattern), .source = "unknown"}))
            return false;
    }
    return true;
}

bool lock_read_yarn(struct lock *lock, struct bytes text)
{
    lock->format = "yarn-lock";
    if (!bytes_trim(text).size)
        return error_set(lock->error, "it is empty");
    struct wants wants = {0};
    struct block block = {.wants = &wants};
    size_t number = 1;
    for (struct bytes line; bytes_line(&text, &line); number++) {
        /* Yarn ends a comment at a lone CR, and would read what follows it. */
        if (bytes_contains(bytes_trim(line), BYTES("\r")))
            return error_set(lock->error, "line %zu: a carriage return is inside the line", number);
        if (at_line_end(line))
            continue;
        size_t indent = 0;
        while (isspace(line.data[indent]))
            indent++;
        if (indent && !read_field(lock, &block, line, indent))
            return error_prefix(lock->error, "line %zu", number);
        if (indent)
            continue;
        if (!add_block(lock, &block))
            return false;
        block = (struct block){number, line, .wants = &wants};
    }
    return add_block(lock, &block) && add_unlocked(lock, &wants);
}

static bool read_berry_entry(struct lock *lock, const json_t *item)
{
    struct bytes resolution;
    struct lock_entry entry = {0};
    if (!lock_text(lock, item, "resolution", &resolution) ||
        !lock_text(lock, item, "version", &entry.version))
        return false;
    entry.name = spec_take_name(&resolution);
    if (bytes_starts(resolution, BYTES("patch:")))
        entry.source = "unknown";
    else if (bytes_contains(resolution, BYTES("#commit=")))
        entry = (struct lock_entry){entry.name, entry.version, "git", resolution};
    else if (!bytes_starts(resolution, BYTES("npm:")))
        lock_locate(&entry, bytes_first(resolution, bytes_find(resolution, BYTES("::"))));
    return lock_add(lock, &entry);
}

bool lock_read_berry(struct lock *lock, struct bytes text)
{
    lock->format = "yarn-berry-lock";
    json_t *documents = lock_parse_yaml(lock, text);
    if (!documents)
        return false;
    if (json_array_size(documents) != 1 || !doc_at(json_array_get(documents, 0), "__metadata"))
        return error_set(lock->error, "it is not one YAML document with __metadata");
    const char *key;
    json_t *item;
    json_object_foreach (json_array_get(documents, 0), key, item)
        if (strcmp(key, "__metadata") != 0 && !read_berry_entry(lock, item))
            return error_prefix(lock->error, "%.*s", BYTES_ARG(bytes_until(bytes_str(key), ':')));
    return true;
}
