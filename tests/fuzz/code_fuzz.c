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

static void describe_module(struct program *program, struct symbol *module)
{
    json_t *entry = json_object();
    json_t *exports = doc_array(entry, "exports");
    const struct symbol_table *table = program_exports(program, module);
    for (size_t i = 0; i < table->list.count; i++)
        describe_export(program, exports, table->list.items[i]);
    struct symbol *assigned = program_assigned(program, module);
    if (assigned) {
        describe_statics(program, exports, assigned);
        describe_assigned(program, entry, (struct named_symbol){BYTES("a"), assigned});
    }
    json_decref(entry);
}

static void read_program(struct resolver *resolver)
{
    struct program program = {resolver};
    entry_points points = resolver_entries(resolver);
    for (size_t i = 0; i < points.count; i++)
        if (points.items[i].path)
            program_add(&program, points.items[i].path);
    program_link(&program);
    for (size_t i = 0; i < points.count; i++) {
        const char *path = points.items[i].path;
        if (path && program_module(&program, path))
            describe_module(&program, program_module(&program, path));
    }
    for (size_t i = 0; i < program.ambient.list.count; i++)
        describe_module(&program, program.ambient.list.items[i].symbol);
    describe_module(&program, &program.global);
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
