/* A tar stream as npm installs it, checked against what libarchive lists in the same pass. */

#include "formats/archive/npm_path.h"
#include "formats/archive/npm_tar.h"
#include "formats/archive/unpacker.h"
#include "formats/base/limits.h"
#include "formats/base/text.h"
#include "inspect/scan/intake.h"
#include "inspect/scan/rules.h"

#include <inttypes.h>

/* A regular file as one reader sees it. Equal offsets and sizes mean equal bytes. */
struct sighting {
    uint64_t offset, size;
    size_t path_size; /* the path follows */
};

struct install {
    struct reader *reader;
    struct arena arena;
    struct npm_tar tar;
    struct buffer path;
    struct intake intake;
    struct item *item; /* whose body is arriving, if it is wanted */
    bool stays;
    bool saw_invalid;
    struct map ignore_files;
    LIST_OF(const char *) links;
    /* npm's reader is ahead. What libarchive has seen too is dropped; their first difference stays.
     */
    struct buffer by_npm, by_libarchive;
    size_t agreed; /* in `by_npm` */
};

static void sight(struct buffer *sightings, const struct entry *entry)
{
    if (entry->type != ENTRY_FILE)
        return;
    struct sighting sighting = {entry->offset, entry->size};
    size_t start = sightings->size;
    buffer_add(sightings, bytes_of(&sighting, sizeof sighting));
    text_repair(sightings, bytes_first(entry->path, limit_of(LIMIT_NAME) + 1));
    sighting.path_size = sightings->size - start - sizeof sighting;
    memcpy(sightings->data + start, &sighting, sizeof sighting);
}

/* pacote's own rule: a .gitignore becomes .npmignore, unless that has come already. */
static const char *apply_ignore_rule(struct install *install, struct entry *entry, bool *renamed)
{
    struct bytes name = bytes_after_last(entry->path, '/');
    if (bytes_is(name, ".npmignore"))
        map_add(&install->arena, &install->ignore_files, arena_copy(&install->arena, entry->path));
    if (!bytes_is(name, ".gitignore"))
        return NULL;
    struct bytes other = arena_copy(&install->arena, entry->path);
    memcpy((uint8_t *)other.data + other.size - name.size, ".npm", 4);
    if (map_get(&install->ignore_files, other))
        return "npm drops a .gitignore that follows an .npmignore";
    entry->path = other;
    *renamed = true;
    return NULL;
}

static void note_dropped(struct install *install, const struct entry *entry, const char *path,
                         const char *reason)
{
    struct contents *contents = install->reader->contents;
    if (entry->type != ENTRY_DIRECTORY)
        contents_skip(contents, path, reason);
    if (entry->type == ENTRY_SYMLINK || entry->type == ENTRY_HARDLINK)
        *LIST_PUSH(&install->arena, &install->links) = path;
    if (entry->type == ENTRY_SPECIAL)
        contents_finding(contents, ARCHIVE_SPECIAL_FILE, path, "is a device or FIFO; npm drops it");
}

static bool begin_entry(struct install *install, struct entry entry)
{
    struct contents *contents = install->reader->contents;
    if (!budget_add_entry(&install->reader->state->budget, entry.path))
        return false;
    npm_traits_add(&install->reader->state->traits, &entry);
    sight(&install->by_npm, &entry);

    bool renamed = false;
    const char *ignored =
        entry.type == ENTRY_FILE ? apply_ignore_rule(install, &entry, &renamed) : NULL;
    install->path.size = 0;
    struct npm_destination destination = npm_path_of(&install->path, &entry);
    const char *dropped = ignored ? ignored : destination.dropped;
    struct bytes inside = buffer_bytes(&install->path);
    struct item *item = contents_item(contents, inside.size ? inside : entry.path);
    item->renamed = renamed;
    /* npm writes a plain file into the one that is there, which keeps its mode. */
    const struct item *earlier =
        install->tar.header.type == '0' ? contents_find(contents, item->member.path) : NULL;
    item->member.mode = earlier ? earlier->member.mode : npm_installed_mode(entry.mode);
    item->member.mode_known = true;

    if (destination.escapes)
        contents_finding(contents, ARCHIVE_PATH_ESCAPES, item->member.path,
                         "its name in the tarball is '%.*s'; npm %s", BYTES_ARG(entry.path),
                         dropped ? "drops it" : "moves it into the package");
    if (dropped)
        note_dropped(install, &entry, item->member.path, dropped);
    bool rival = entry.type == ENTRY_FILE && (dropped || !bytes_is(inside, "package.json")) &&
                 npm_path_is_manifest_anywhere(entry.path);
    if (rival)
        *LIST_PUSH(contents->arena, &contents->manifest_rivals) = item;
    if (dropped && !rival)
        return budget_add_content(&install->reader->state->budget, entry.size);
    if (!intake_begin(&install->intake, install->reader, item, entry.size))
        return false;
    install->item = item;
    install->stays = !dropped;
    return true;
}

static void end_entry(struct install *install)
{
    if (!install->item)
        return;
    if (install->stays)
        contents_place(install->reader->contents, install->item);
    intake_end(&install->intake);
    install->item = NULL;
}

static void note_invalid(struct install *install)
{
    struct error error;
    error_set(&error, "the tar header at byte %" PRIu64 " %s; npm passes over it",
              install->tar.offset - TAR_BLOCK_SIZE, install->tar.header.fault);
    if (!install->saw_invalid)
        reader_damage(install->reader, NULL, error.message);
    install->saw_invalid = true;
}

static bool handle(struct install *install, enum npm_event event)
{
    if (event == NPM_ENTRY)
        return begin_entry(install, install->tar.entry);
    if (event == NPM_BODY)
        return !install->item || intake_add(&install->intake, install->tar.body);
    if (event == NPM_ENTRY_END)
        end_entry(install);
    else
        note_invalid(install);
    return true;
}

static bool watch(void *context, struct bytes chunk, struct error *error)
{
    struct install *install = context;
    for (enum npm_event event; (event = npm_tar_next(&install->tar, &chunk)) != NPM_NEEDS_MORE;) {
        if (install->tar.ended && event == NPM_ENTRY)
            reader_hidden_entry(install->reader, &install->tar.entry);
        else if (!install->tar.ended && !handle(install, event))
            return error_set(error, "a limit was reached");
    }
    return true;
}

static struct bytes unconfirmed(const struct install *install)
{
    return bytes_from(buffer_bytes(&install->by_npm), install->agreed);
}

static bool agrees(struct install *install, const struct entry *entry)
{
    sight(&install->by_libarchive, entry);
    if (!bytes_starts(unconfirmed(install), buffer_bytes(&install->by_libarchive)))
        return false;
    install->agreed += install->by_libarchive.size;
    install->by_libarchive.size = 0;
    if (install->agreed == install->by_npm.size)
        install->agreed = install->by_npm.size = 0;
    return true;
}

static void list_with_libarchive(struct install *install, struct stream *stream)
{
    struct unpacker *unpacker = unpacker_of_stream(KIND_TAR, stream);
    struct entry entry;
    struct error error;
    for (enum unpacked result = UNPACKED_ENTRY;
         result != UNPACKED_END && result != UNPACKED_FAILURE;) {
        result = unpacker_next(unpacker, &entry, &error);
        if (result == UNPACKED_ENTRY && !agrees(install, &entry))
            break;
    }
    unpacker_free(unpacker);
}

static const char *describe_first(struct install *install, struct bytes sightings)
{
    struct sighting file;
    if (!sightings.size)
        return "no more files";
    memcpy(&file, sightings.data, sizeof file);
    struct bytes path = bytes_first(bytes_from(sightings, sizeof file), file.path_size);
    return arena_printf(&install->arena, "'%.*s' (%" PRIu64 " bytes at %" PRIu64 ")",
                        BYTES_ARG(path), file.size, file.offset);
}

static void compare_readers(struct install *install)
{
    if (unconfirmed(install).size || install->by_libarchive.size)
        contents_finding(install->reader->contents, ARCHIVE_READERS_DIFFER, NULL,
                         "npm sees %s where libarchive sees %s",
                         describe_first(install, unconfirmed(install)),
                         describe_first(install, buffer_bytes(&install->by_libarchive)));
}

/* Other tools make the links that npm drops, and then show or write something else there. */
static void check_links(struct install *install)
{
    struct contents *contents = install->reader->contents;
    for (size_t i = 0; i < install->links.count; i++) {
        const char *path = install->links.items[i];
        if (contents_find(contents, path))
            contents_finding(contents, ARCHIVE_READERS_DIFFER, path,
                             "npm installs a file here, where other tools see a link too");
        else if (contents_has_folder(contents, path))
            contents_finding(contents, ARCHIVE_PATH_ESCAPES, path,
                             "npm makes a folder here; other tools write through a link");
    }
}

static void conclude(struct install *install, const struct stream *stream)
{
    struct error error;
    const char *path = install->item ? install->item->member.path : NULL;
    if (install->item)
        intake_abandon(&install->intake);
    if (stream->failed)
        error = stream->error;
    else if (!install->reader->state->traits.entries)
        error_set(&error,
                  "npm finds no tar entry here; it reads only tar, plain or with gzip or zstd");
    else if (!npm_tar_is_whole(&install->tar))
        error_set(&error, "truncated at byte %" PRIu64 " of the tar data", install->tar.offset);
    else {
        compare_readers(install);
        check_links(install);
        return;
    }
    reader_damage(install->reader, path, error.message);
}

void read_npm(struct reader *reader, struct stream *tar)
{
    struct install install = {reader};
    struct stream *stream = stream_watched(tar, watch, &install);
    list_with_libarchive(&install, stream);
    stream_drain(stream);
    conclude(&install, stream);
    stream_free(stream);
    npm_tar_free(&install.tar);
    buffer_free(&install.path);
    buffer_free(&install.by_npm);
    buffer_free(&install.by_libarchive);
    arena_free(&install.arena);
}
