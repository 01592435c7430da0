/*
 * The input is package.json and then pairs of a path and a text, all separated by byte 1. The whole
 * input is also read as a script, a header and a shell line.
 */
#include "formats/base/limits.h"
#include "formats/code/header.h"
#include "formats/code/module_path.h"
#include "formats/code/script.h"
#include "formats/code/shell.h"
#include "formats/code/signature.h"
#include "inspect/code/describe.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

struct file {
    const char *path;
    struct bytes text;
};

static const char *find_file(void *files, struct bytes path)
{
    const struct file *file = map_get(files, path);
    return file ? file->path : NULL;
}

static struct bytes read_file(void *files, const char *path)
{
    return ((const struct file *)map_get(files, bytes_str(path)))->text;
}

static void link_files(struct program *program, entry_points points)
{
    struct resolver *resolver = program->resolver;
    for (size_t i = 0; i < points.count; i++)
        if (points.items[i].path)
            program_add(program, points.items[i].path);
    for (const char *path; (path = program_waiting(program, 0)); program_take(program, 1))
        program_read(program, 0, resolver->arena, read_file(resolver->context, path));
    program_link(program);
}

static void describe(struct program *program, struct pool *pool, struct symbol *module)
{
    if (!module)
        return;
    struct studio *studio = studio_new(program, pool);
    struct offer offer = describe_module(studio, module);
    studio_finish(studio);
    for (size_t i = 0; i < offer.exports.count; i++)
        json_decref(portrait_item(&offer.exports.items[i]));
}

static void read_program(struct resolver *resolver)
{
    struct program program = {resolver};
    struct pool *pool = pool_new(1);
    entry_points points = resolver_entries(resolver);
    link_files(&program, points);
    for (size_t i = 0; i < points.count; i++)
        if (points.items[i].path)
            describe(&program, pool, program_module(&program, points.items[i].path));
    for (size_t i = 0; i < program.ambient.count; i++)
        describe(&program, pool, program.ambient.entries[i].value);
    describe(&program, pool, &program.global);
    pool_free(pool);
}

static void read_package(struct arena *arena, struct bytes rest)
{
    struct bytes manifest;
    struct error error;
    bytes_split(&rest, 1, &manifest);
    struct map files = {0};
    struct resolver resolver = {arena, doc_adopt(arena, doc_parse(manifest, 0, &error)),
                                .find = find_file, .read = read_file, .context = &files};
    for (struct bytes path, text; bytes_split(&rest, 1, &path) && bytes_split(&rest, 1, &text);) {
        struct file *file = ARENA_NEW(arena, struct file);
        *file = (struct file){arena_string(arena, path), text};
        *map_slot(arena, &files, bytes_str(file->path)) = file;
        if (module_path_is_typescript(bytes_str(file->path)))
            *LIST_PUSH(arena, &resolver.paths) = file->path;
    }
    read_program(&resolver);
    resolver_is_whole(&resolver, &error);
    resolver_free(&resolver);
}

static void check_inside(void *context, struct bytes content)
{
    const struct bytes *text = context;
    if (content.data < text->data || content.data + content.size > text->data + text->size)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes text = bytes_of(data, size);
    struct arena arena = {0};
    struct error error;
    limit_assign("exports=20000", &error);
    read_package(&arena, text);

    struct script script;
    script_is_javascript(bytes_first(text, 8), text);
    script_read(&arena, text, &(struct string_listener){check_inside, &text, 5}, &script, &error);
    struct buffer condensed = {0};
    signature_condense(&condensed, text);
    buffer_free(&condensed);
    struct header header;
    header_read(&arena, text, size % 2, &header, &error);
    for (shell_words words; shell_next_command(&arena, &text, &words);)
        ;
    arena_free(&arena);
    return 0;
}
