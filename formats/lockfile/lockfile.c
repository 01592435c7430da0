#include "formats/lockfile/lockfile.h"

#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "formats/lockfile/reader.h"
#include "formats/package/package.h"

typedef bool lock_reader(struct lock *lock, struct bytes text);

static bool refuse_binary(struct lock *lock, struct bytes text)
{
    (void)text;
    return error_set(lock->error, "Bun's binary lockfile cannot be read; `bun install "
                                  "--save-text-lockfile --lockfile-only` writes a bun.lock");
}

static bool has_line(struct bytes text, struct bytes start)
{
    for (struct bytes line; bytes_line(&text, &line);)
        if (bytes_starts(line, start))
            return true;
    return false;
}

static lock_reader *reader_by_content(struct bytes head)
{
    if (bytes_starts(head, BYTES("#!/usr/bin/env bun\nbun-lockfile-format")))
        return refuse_binary;
    /* A tarball's first member may be a lockfile. */
    if (bytes_contains(head, BYTES("\0")))
        return NULL;
    if (bytes_starts(bytes_trim(head), BYTES("{"))) {
        if (!bytes_contains(head, BYTES("\"lockfileVersion\"")))
            return NULL;
        /* npm's has "workspaces" too, but only inside "packages". */
        return bytes_find(head, BYTES("\"workspaces\"")) < bytes_find(head, BYTES("\"packages\""))
                   ? lock_read_bun
                   : lock_read_npm;
    }
    return has_line(head, BYTES("# yarn lockfile v1")) ? lock_read_yarn
           : has_line(head, BYTES("__metadata:"))      ? lock_read_berry
           : has_line(head, BYTES("lockfileVersion:")) ? lock_read_pnpm
                                                       : NULL;
}

/* The name comes first, because it decides which package manager acts on the file. */
static lock_reader *reader_for(struct bytes name, struct bytes text)
{
    static const struct {
        const char *name;
        lock_reader *read;
    } names[] = {
        {"package-lock.json", lock_read_npm}, {"npm-shrinkwrap.json", lock_read_npm},
        {"yarn.lock", lock_read_yarn},        {"pnpm-lock.yaml", lock_read_pnpm},
        {"bun.lock", lock_read_bun},          {"bun.lockb", refuse_binary},
    };
    lock_reader *by_content = reader_by_content(bytes_first(text, LOCKFILE_HEAD_SIZE));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (bytes_is_nocase(name, names[i].name))
            return names[i].read == lock_read_yarn && by_content == lock_read_berry ? by_content
                                                                                    : names[i].read;
    return by_content;
}

bool lockfile_recognise(struct bytes name, struct bytes head)
{
    struct arena arena = {0};
    bool known = reader_for(name, text_decode(&arena, head)) != NULL;
    arena_free(&arena);
    return known;
}

static int compare_packages(const json_t *a, const json_t *b)
{
    int order = bytes_compare(doc_bytes(doc_at(a, "name")), doc_bytes(doc_at(b, "name")));
    return order ? order
                 : bytes_compare(doc_bytes(doc_at(a, "version")), doc_bytes(doc_at(b, "version")));
}

json_t *lockfile_read(struct bytes name, struct bytes saved, struct error *error)
{
    struct lock lock = {.error = error};
    lock.packages = doc_adopt(&lock.arena, json_array());
    struct bytes text = text_decode(&lock.arena, saved);
    lock_reader *read = reader_for(name, text);
    json_t *result = NULL;
    if (!read) {
        error_set(error, "it is no lockfile of npm, Yarn, pnpm or Bun");
    } else if (read(&lock, text)) {
        doc_sort(lock.packages, compare_packages);
        result = json_pack("{ss sO}", "format", lock.format, "packages", lock.packages);
    }
    arena_free(&lock.arena);
    return result;
}

static json_t *string_or_null(struct bytes text)
{
    return text.size ? doc_string(text) : json_null();
}

/* A flag holds for a package only if it holds for every entry of it. */
static void merge_flag(json_t *package, const char *key, bool value)
{
    json_t *earlier = json_object_get(package, key);
    json_object_set_new(package, key, json_boolean(value && !json_is_false(earlier)));
}

static json_t *package_for(struct lock *lock, const struct lock_entry *entry)
{
    const char *source = entry->source ? entry->source : "registry";
    /* Two bundled copies of one version come from different tarballs. */
    struct bytes place = strcmp(source, "bundled") == 0 ? entry->location : entry->url;
    const char *key =
        arena_printf(&lock->arena, "%s\n%.*s\n%.*s\n%.*s\n%.*s", source, BYTES_ARG(entry->name),
                     BYTES_ARG(entry->version), BYTES_ARG(place), BYTES_ARG(entry->integrity));
    void **slot = map_slot(&lock->arena, &lock->seen, bytes_str(key));
    if (!*slot) {
        *slot =
            json_pack("{so so ss so so}", "name", doc_string(entry->name), "version",
                      string_or_null(entry->version), "source", source, "url",
                      string_or_null(entry->url), "integrity", string_or_null(entry->integrity));
        json_array_append_new(lock->packages, *slot);
    }
    return *slot;
}

static const char *omit_groups(const struct lock_entry *entry)
{
    if (entry->optional)
        return "optional";
    if (entry->dev)
        return entry->peer ? "dev peer" : "dev";
    if (entry->dev_optional)
        return entry->peer ? "devOptional peer" : "devOptional";
    return entry->peer ? "peer" : NULL;
}

bool lock_add(struct lock *lock, const struct lock_entry *entry)
{
    const struct bytes texts[] = {entry->name, entry->version, entry->url, entry->location};
    if (!limit_allows(LIMIT_PACKAGES, ++lock->entry_count, lock->error) ||
        !limit_allows(LIMIT_NAME, entry->integrity.size, lock->error))
        return false;
    bool controls = bytes_contains(entry->integrity, BYTES("\0"));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!limit_allows(LIMIT_NAME, texts[i].size, lock->error))
            return false;
        for (size_t j = 0; j < texts[i].size; j++)
            controls |= texts[i].data[j] < ' ';
    }
    if (controls)
        return error_set(lock->error, "it holds a control character");
    if (!entry->name.size)
        return error_set(lock->error, "it names no package");

    json_t *package = package_for(lock, entry);
    merge_flag(package, "dev", entry->dev);
    merge_flag(package, "optional", entry->optional);
    if (entry->has_install_script)
        json_object_set_new(package, "announces_script", json_true());
    if (entry->copied)
        json_object_set_new(package, "copied", json_true());
    if (entry->folder)
        package_read_bins(package, entry->folder);
    if (entry->alias.size)
        json_array_append_new(doc_array(package, "undeclared_aliases"), doc_string(entry->alias));
    if (entry->location.size)
        json_array_append_new(
            doc_array(package, "locations"),
            json_pack("{so ss?}", "path", doc_string(entry->location), "omit", omit_groups(entry)));
    return true;
}

bool lock_add_unlocked(struct lock *lock, struct bytes name)
{
    return lock_add(lock, &(struct lock_entry){name, .source = "unknown"});
}

void lock_locate(struct lock_entry *entry, struct bytes place)
{
    const char *source = package_spec_source(place);
    entry->url = place;
    if (strcmp(source, "git") == 0 || strcmp(source, "url") == 0) {
        entry->source = source;
    } else if (strcmp(source, "file") == 0 || strcmp(source, "workspace") == 0) {
        for (const char *const *scheme =
                 (const char *const[]){"file:", "link:", "portal:", "workspace:", NULL};
             *scheme; scheme++)
            bytes_consume(&entry->url, bytes_str(*scheme));
        entry->url = bytes_until(entry->url, '#');
        entry->source = spec_names_tarball(entry->url) ? "file" : "link";
    } else {
        entry->source = "unknown";
    }
}

void lock_resolve(struct lock_entry *entry, struct bytes resolved)
{
    if (!resolved.size)
        return;
    bool versioned = !entry->source;
    lock_locate(entry, resolved);
    if (versioned && strcmp(entry->source, "url") == 0)
        entry->source = NULL;
}

void lock_resolve_tarball(struct lock_entry *entry, struct bytes resolved)
{
    lock_resolve(entry, resolved);
    if (resolved.size && bytes_is(bytes_str(entry->source), "link"))
        entry->source = "file";
}

void lock_pin(struct lock_entry *entry, struct bytes text)
{
    if (strcmp(package_spec_source(text), "registry") == 0)
        entry->version = text;
    else
        lock_locate(entry, text);
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

bool lock_text(struct lock *lock, const json_t *object, const char *key, struct bytes *text)
{
    const json_t *value = json_object_get(object, key);
    *text = doc_bytes(value);
    return is_absent(value) || json_is_string(value) ||
           error_set(lock->error, "\"%s\" is not a string", key);
}

bool lock_object(struct lock *lock, const json_t *object, const char *key, json_t **found)
{
    json_t *value = json_object_get(object, key);
    *found = json_is_object(value) ? value : NULL;
    return is_absent(value) || *found || error_set(lock->error, "\"%s\" is not an object", key);
}
