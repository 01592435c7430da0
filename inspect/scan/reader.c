/* What every reader of an archive reports. */
#include "inspect/scan/rules.h"
#include "inspect/scan/state.h"

#include <inttypes.h>

bool reader_expect(struct reader *reader, const char *path, uint64_t entries, uint64_t size)
{
    struct error why;
    if (!reader_has_stopped(reader) &&
        !budget_has_room(&reader->state->budget, entries, size, &why)) {
        contents_finding(reader->contents, ARCHIVE_LIMIT, path,
                         "reading stopped here: it declares %s", why.message);
        reader->refused = true;
    }
    return !reader_has_stopped(reader);
}

bool reader_has_stopped(const struct reader *reader)
{
    return reader->refused || reader->state->budget.spent;
}

void reader_identify(struct reader *reader, enum container container, const char *format)
{
    reader->contents->container = container;
    reader->contents->format = format;
    if (!reader->contents->outer)
        reader->state->scan->container = container;
}

void reader_damage(struct reader *reader, const char *path, const char *message)
{
    if (!reader_has_stopped(reader))
        contents_finding(reader->contents, ARCHIVE_UNREADABLE, path, "%s", message);
}

void reader_hidden_entry(struct reader *reader, const struct entry *entry)
{
    if (!budget_add_entry(&reader->state->budget, entry->path))
        return;
    const char *path = contents_path(reader->contents, entry->path);
    contents_skip(reader->contents, path, "it follows the archive's end marker");
    contents_finding(reader->contents, ARCHIVE_HIDDEN_ENTRIES, path,
                     "lies at byte %" PRIu64 ", behind the end marker", entry->offset);
}
