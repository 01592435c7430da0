#include "inspect/scan/read_entries.h"

#include "formats/archive/gzip.h"
#include "formats/archive/path.h"
#include "inspect/scan/intake.h"
#include "inspect/scan/rules.h"

static bool escapes(const struct walk *walk, struct bytes path)
{
    /* An rpm's paths are meant for the root, and a colon is ordinary in a directory's names. */
    enum container container = walk->reader->contents->container;
    return container != CONTAINER_DIRECTORY &&
           (path_climbs(path) ||
            (container != CONTAINER_RPM && path_without_root(path).size != path.size &&
             path_without_root(path).size));
}

/* An escaping path is shown as it was written. */
static struct item *item_for(struct walk *walk, struct bytes path)
{
    struct buffer tidy = {0};
    buffer_add_text(&tidy, walk->prefix);
    if (escapes(walk, path))
        buffer_add(&tidy, path);
    else
        path_tidy(&tidy, path);
    struct item *item = contents_item(walk->reader->contents, buffer_bytes(&tidy));
    buffer_free(&tidy);
    return item;
}

static void add_symlink(struct contents *contents, struct item *item, const struct entry *entry)
{
    struct contents outermost = {.names = contents->names, .budget = contents->budget};
    item->link = contents_path(&outermost, entry->link);
    if (bytes_starts(entry->link, BYTES("/")) || path_link_leaves(entry->path, entry->link))
        contents_finding(contents, ARCHIVE_LINK_OUTSIDE, item->member.path, "points to %s",
                         item->link);
    contents_place(contents, item);
}

/* In a tar the first name brings the bytes, and in an rpm's cpio the last. */
static bool add_hardlink(struct walk *walk, struct item *item, const struct entry *entry,
                         struct stream *body)
{
    struct contents *contents = walk->reader->contents;
    const char *target = item_for(walk, entry->link)->member.path;
    struct item *first = contents_find(contents, target);
    if (!first) {
        contents_finding(
            contents, escapes(walk, entry->link) ? ARCHIVE_PATH_ESCAPES : ARCHIVE_UNREADABLE,
            item->member.path, "is a hard link to %s, which is not in the archive", target);
        contents_skip(contents, item->member.path, "a hard link to nothing in the archive");
        return true;
    }
    if (first->same_as)
        first = first->same_as;
    if (entry->size && entry->size != ENTRY_SIZE_UNKNOWN) {
        if (!intake_stream(walk->reader, item, entry->size, body))
            return false;
        if (first->member.size)
            contents_finding(contents, ARCHIVE_OVERWRITTEN, target,
                             "the hard link %s brings other content for it", item->member.path);
        first->same_as = item;
    } else {
        item->same_as = first;
        item->link = first->link;
    }
    contents_place(contents, item);
    return true;
}

static bool add_file(struct walk *walk, struct item *item, const struct entry *entry,
                     struct stream *body)
{
    struct contents *contents = walk->reader->contents;
    if (walk->claim && walk->claim(walk, entry, body))
        return true;
    if (!intake_stream(walk->reader, item, entry->size, body))
        return false;
    contents_place(contents, item);
    return true;
}

bool walk_entry(struct walk *walk, const struct entry *entry, struct stream *body)
{
    struct contents *contents = walk->reader->contents;
    if (!budget_add_entry(&walk->reader->state->budget, entry->path))
        return false;
    struct item *item = item_for(walk, entry->path);
    item->member.mode = entry->mode;
    item->member.mode_known = entry->mode_known || walk->unix_modes;
    if (escapes(walk, entry->path))
        contents_finding(contents, ARCHIVE_PATH_ESCAPES, item->member.path,
                         "would be written outside the folder that the archive is unpacked in");

    switch (entry->type) {
    case ENTRY_FILE:
        return add_file(walk, item, entry, body);
    case ENTRY_HARDLINK:
        return add_hardlink(walk, item, entry, body);
    case ENTRY_SYMLINK:
        add_symlink(contents, item, entry);
        return true;
    case ENTRY_DIRECTORY:
        return true;
    default:
        contents_finding(contents, ARCHIVE_SPECIAL_FILE, item->member.path,
                         "is a device, FIFO or socket");
        contents_skip(contents, item->member.path, "a device, FIFO or socket has no content");
        return true;
    }
}

static bool walk_unpacked(struct walk *walk, const struct entry *entry, struct unpacker *unpacker)
{
    const struct zip_deflated *deflated = walk->index && entry->type == ENTRY_FILE
                                              ? zip_index_deflated(walk->index, entry->offset)
                                              : NULL;
    if (!deflated || deflated->size != entry->size || entry->offset > walk->zip->size ||
        deflated->packed_size > walk->zip->size - entry->offset)
        return walk_entry(walk, entry, unpacker_body(unpacker));
    struct input range = input_first(input_from(walk->zip, entry->offset), deflated->packed_size);
    struct stream *packed = stream_of_input(&range);
    struct stream *body = gzip_bare_stream(packed, deflated->crc);
    bool sound = walk_entry(walk, entry, body);
    stream_free(body);
    stream_free(packed);
    return sound;
}

uint64_t walk_entries(struct walk *walk, struct unpacker *unpacker, bool *intact)
{
    uint64_t count = 0;
    bool reported = false; /* what goes wrong right after damage is the same damage */
    enum unpacked result = UNPACKED_ENTRY;
    *intact = true;
    while (result != UNPACKED_FAILURE && !reader_has_stopped(walk->reader)) {
        struct entry entry;
        struct error error;
        result = unpacker_next(unpacker, &entry, &error);
        if (result == UNPACKED_END)
            return count;
        if (result == UNPACKED_ENTRY) {
            count++;
            reported = !walk_unpacked(walk, &entry, unpacker);
        } else if (budget_add_entry(&walk->reader->state->budget, BYTES("")) && !reported) {
            reader_damage(walk->reader, NULL, error.message);
            reported = true;
        }
        *intact = *intact && !reported;
    }
    *intact = false;
    return count;
}
