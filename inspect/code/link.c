#include "inspect/code/link.h"

#include "formats/base/limits.h"
#include "formats/code/module_path.h"
#include "inspect/code/code.h"

/* Limits are looked at between rounds, so one round reads only about this much. */
#define ROUND_SIZE (4 * MIB)

/* In the pool's terms: what a file costs beside its bytes. */
enum { FILE_WEIGHT = 2048 };

struct kept_file {
    const char *path;
    const struct api_facts *facts;
};

bool link_wants(struct bytes path)
{
    return module_path_is_typescript(path) || bytes_ends(path, BYTES("/package.json"));
}

static const char *find_file(void *context, struct bytes path)
{
    const struct linker *linker = context;
    if (link_wants(path)) {
        const struct kept_file *file = map_get(&linker->kept, path);
        return file ? file->path : NULL;
    }
    const struct member *member = scan_member(linker->scan, path);
    return member && member->depth == 0 ? member->path : NULL;
}

/* NULL, with a complaint, if the visit kept none. */
static const struct kept_text *text_of(struct linker *linker, const char *path)
{
    const struct kept_file *file = map_get(&linker->kept, bytes_str(path));
    if (file && file->facts && file->facts->text)
        return file->facts->text;
    program_complain(&linker->program, path,
                     &(struct error){"was not read: it is too large, or a link"});
    return NULL;
}

static struct bytes read_manifest(void *context, const char *path)
{
    struct linker *linker = context;
    const struct kept_text *text = text_of(linker, path);
    return text ? kept_text_read(linker->resolver.arena, text) : BYTES("");
}

void link_begin(struct linker *linker, struct scan *scan, struct arena *arena)
{
    *linker = (struct linker){
        scan,
        {arena, scan->manifest, .find = find_file, .read = read_manifest, .context = linker},
        {&linker->resolver}};
    const member_list *members = &scan->noted[ANALYSIS_API];
    map_reserve(arena, &linker->kept, members->count);
    for (size_t i = 0; i < members->count; i++) {
        const struct member *member = members->items[i];
        if (member->depth || !link_wants(bytes_str(member->path)))
            continue;
        struct kept_file *file = ARENA_NEW(arena, struct kept_file);
        *file = (struct kept_file){member->path, scan_facts(scan, member, ANALYSIS_API)};
        *LIST_PUSH(arena, &linker->resolver.paths) = member->path;
        *map_slot(arena, &linker->kept, bytes_str(member->path)) = file;
    }
}

/* Files that are read at the same time. */
struct round {
    const struct program *program;
    LIST_OF(const struct kept_text *) texts;
};

static void read_one(void *context, size_t index, struct arena *arena)
{
    const struct round *round = context;
    const struct kept_text *text = round->texts.items[index];
    program_read(round->program, index, arena, text ? kept_text_read(arena, text) : BYTES(""));
}

static void read_round(struct linker *linker)
{
    struct arena scratch = {0};
    struct round round = {&linker->program};
    size_t size = 0;
    for (const char *path;
         size < ROUND_SIZE && (path = program_waiting(round.program, round.texts.count));) {
        const struct kept_text *text = *LIST_PUSH(&scratch, &round.texts) = text_of(linker, path);
        size += text ? kept_text_size(text) : 0;
    }
    pool_for_each(linker->scan->pool, round.texts.count,
                  size * CODE_BYTE_WEIGHT + round.texts.count * FILE_WEIGHT, read_one, &round);
    program_take(&linker->program, round.texts.count);
    arena_free(&scratch);
}

void link_entries(struct linker *linker, entry_points points)
{
    struct program *program = &linker->program;
    for (size_t i = 0; i < points.count; i++) {
        if (points.items[i].path)
            program_add(program, points.items[i].path);
        if (points.items[i].require_path)
            program_add(program, points.items[i].require_path);
    }
    while (program_waiting(program, 0))
        read_round(linker);
    program_link(program);
}
