#include "inspect/scan/contents.h"

#include "formats/archive/path.h"
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/text.h"
#include "inspect/scan/rules.h"

/* What remembering a folder costs beside its name, in bytes. */
enum { FOLDER_COST = 64 };

static void release_names(void *names)
{
    arena_free(names);
}

struct contents *contents_new(struct arena *arena, struct item *outer, struct budget *budget)
{
    struct contents *contents = ARENA_NEW(arena, struct contents);
    *contents = (struct contents){arena, arena, outer, CONTAINER_FILE, "file", budget};
    if (!outer)
        arena_defer(arena, release_names, contents->names = ARENA_NEW(arena, struct arena));
    contents->notes = doc_adopt(arena, json_object());
    return contents;
}

const char *contents_path(struct contents *contents, struct bytes path)
{
    budget_add_path(contents->budget,
                    path.size + (contents->outer ? strlen(contents->outer->member.path) : 0));
    bool plain = text_is_valid(path) && !bytes_contains(path, BYTES("\0"));
    if (plain && !contents->outer)
        return arena_string(contents->names, path);
    struct buffer shown = {0};
    if (contents->outer)
        buffer_printf(&shown, "%s!/", contents->outer->member.path);
    /* Escapes, not U+FFFD, so that different names stay different. */
    if (plain)
        buffer_add(&shown, path);
    else
        text_inert(&shown, path, false);
    const char *kept = arena_string(contents->names, buffer_bytes(&shown));
    buffer_free(&shown);
    return kept;
}

struct item *contents_item(struct contents *contents, struct bytes path)
{
    struct item *item = ARENA_NEW(contents->arena, struct item);
    item->member.path = contents_path(contents, path);
    item->member.depth = contents->outer ? contents->outer->member.depth + 1 : 0;
    return item;
}

struct item *contents_find(const struct contents *contents, const char *path)
{
    return map_get(&contents->by_path, bytes_str(path));
}

bool contents_has_folder(const struct contents *contents, const char *path)
{
    return map_get(&contents->folders, bytes_str(path)) != NULL;
}

void contents_skip(struct contents *contents, const char *path, const char *reason)
{
    *LIST_PUSH(contents->arena, &contents->skipped) = (struct skip){path, reason};
}

void contents_finding(struct contents *contents, int rule, const char *path, const char *format,
                      ...)
{
    if (archive_rules[rule].severity == SEVERITY_HIGH && contents->outer &&
        path_is_test_data(bytes_str(contents->outer->member.path)))
        rule = ARCHIVE_UNSAFE_FIXTURE;
    /* One more than the limit shows that it was passed, and the gravest have room of their own. */
    size_t count = json_array_size(json_object_get(contents->notes, "findings"));
    if ((archive_rules[rule].severity == SEVERITY_HIGH ? count / 2 : count) >
        limit_of(LIMIT_FINDINGS))
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(contents->arena, format, args);
    va_end(args);
    if (!path && contents->outer)
        path = contents->outer->member.path;
    report_finding(contents->notes, &archive_rules[rule], path, "%s", message);
}

/* Makes the folders above `item`, or gives the file or link that stands in the way. */
static struct item *make_folders(struct contents *contents, struct item *item)
{
    struct bytes parent = bytes_before_last(bytes_str(item->member.path), '/');
    struct bytes known = parent;
    for (; known.size && !map_get(&contents->folders, known);
         known = bytes_before_last(known, '/')) {
        struct item *obstacle = map_get(&contents->by_path, known);
        if (obstacle)
            return obstacle;
    }
    for (; parent.size > known.size; parent = bytes_before_last(parent, '/')) {
        budget_add_path(contents->budget, parent.size + FOLDER_COST);
        *map_slot(contents->arena, &contents->folders, parent) = item;
    }
    return NULL;
}

static void report_obstacle(struct contents *contents, struct item *item, struct item *obstacle)
{
    if (obstacle->link)
        contents_finding(contents, ARCHIVE_PATH_ESCAPES, item->member.path,
                         "is written through the link %s, which points to %s",
                         obstacle->member.path, obstacle->link);
    else
        contents_finding(contents, ARCHIVE_OVERWRITTEN, item->member.path,
                         "cannot be unpacked beside %s: one name is both a file and a folder",
                         obstacle->member.path);
    contents_skip(contents, item->member.path, "an earlier file, link or folder is in its way");
}

void contents_place(struct contents *contents, struct item *item)
{
    struct bytes path = bytes_str(item->member.path);
    struct item *obstacle = map_get(&contents->folders, path);
    if (!obstacle)
        obstacle = make_folders(contents, item);
    if (obstacle) {
        report_obstacle(contents, item, obstacle);
        return;
    }
    void **slot = map_slot(contents->arena, &contents->by_path, path);
    struct item *earlier = *slot;
    if (earlier)
        earlier->beaten_by = item;
    *slot = item;
    *LIST_PUSH(contents->arena, &contents->items) = item;
}

static bool same_content(const struct item *a, const struct item *b)
{
    if (a->link || b->link)
        return a->link && b->link && strcmp(a->link, b->link) == 0;
    return digest_equal(&a->member.sha256, &b->member.sha256);
}

/* A hard link has had no visit, so it takes over that of the same bytes under the same name. */
static void hand_over(const struct item *item)
{
    struct item *heir = item->beaten_by;
    if (heir->member.visited)
        return;
    unsigned mode = heir->member.mode;
    heir->member = item->member;
    heir->member.mode = mode;
    heir->nested = item->nested;
    heir->same_as = item->same_as;
}

static void settle_beaten(struct contents *contents, const struct item *item)
{
    const char *path = item->member.path;
    if (item->renamed || item->beaten_by->renamed) {
        contents_skip(contents, path,
                      "npm renames .gitignore to .npmignore, and the last one stays");
    } else if (same_content(item, item->beaten_by)) {
        hand_over(item);
        contents_skip(contents, path, "a later entry repeats it with the same content");
    } else {
        contents_skip(contents, path, "a later entry with other content overwrites it");
        contents_finding(contents, ARCHIVE_OVERWRITTEN, path,
                         "a later entry with other content overwrites this one");
    }
}

static void copy_content(struct item *item)
{
    /* Two steps at most: to the first name, and from there to the name that brought the bytes. */
    const struct item *source = item->same_as->same_as ? item->same_as->same_as : item->same_as;
    item->member.size = source->member.size;
    item->member.kind = source->member.kind;
    item->member.sha256 = source->member.sha256;
}

static void check_manifest_rivals(struct contents *contents)
{
    const struct item *manifest = contents_find(contents, "package.json");
    for (size_t i = 0; i < contents->manifest_rivals.count; i++) {
        const struct item *rival = contents->manifest_rivals.items[i];
        if (!manifest || !same_content(rival, manifest))
            contents_finding(contents, ARCHIVE_MANIFEST_COLLISION, rival->member.path,
                             "is package.json on Windows or macOS, with other content");
    }
}

/* One finding for them all: the Linux kernel's headers alone hold a dozen such pairs. */
void contents_check_collisions(struct contents *contents)
{
    struct arena arena = {0};
    struct map folded = {0};
    struct buffer key = {0};
    const struct item *first[2] = {NULL, NULL};
    size_t count = 0;
    map_reserve(&arena, &folded, contents->items.count);
    for (size_t i = 0; i < contents->items.count; i++) {
        struct item *item = contents->items.items[i];
        if (item->beaten_by || item->link)
            continue;
        key.size = 0;
        path_fold(&key, bytes_str(item->member.path));
        void **slot = map_slot(&arena, &folded, arena_copy(&arena, buffer_bytes(&key)));
        if (*slot && !same_content(*slot, item) && count++ == 0) {
            first[0] = item;
            first[1] = *slot;
        }
        *slot = item;
    }
    if (first[0])
        contents_finding(contents, ARCHIVE_NAME_COLLISION, first[0]->member.path,
                         "replaces %s on Windows or macOS (%zu such in all)", first[1]->member.path,
                         count);
    buffer_free(&key);
    arena_free(&arena);
}

static void keep(struct item *item, struct scan *scan)
{
    if (item->link) {
        *LIST_PUSH(&scan->arena, &scan->links) = (struct scan_link){item->member.path, item->link};
        return;
    }
    *LIST_PUSH(&scan->arena, &scan->members) = &item->member;
    if (item->member.notes)
        report_merge(scan->report, item->member.notes);
    if (item->nested) {
        contents_settle(item->nested, scan);
        report_merge(scan->report, item->nested->notes);
    }
}

void contents_settle(struct contents *contents, struct scan *scan)
{
    for (size_t i = 0; i < contents->items.count; i++)
        if (contents->items.items[i]->same_as)
            copy_content(contents->items.items[i]);
    for (size_t i = 0; i < contents->items.count; i++) {
        struct item *item = contents->items.items[i];
        if (item->beaten_by)
            settle_beaten(contents, item);
        else
            keep(item, scan);
    }
    check_manifest_rivals(contents);
}
