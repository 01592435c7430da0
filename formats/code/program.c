#include "formats/code/program.h"

#include "formats/base/limits.h"
#include "formats/code/lexer.h"
#include "formats/code/module_path.h"

enum { BYTES_IN_A_NAME = 256 };

struct program_file {
    struct outline outline;
    struct symbol module;
    struct map imports; /* from specifier to file, for those in the package */
};

void program_complain(struct program *program, const char *path, const struct error *error)
{
    struct arena *arena = program->resolver->arena;
    *LIST_PUSH(arena, &program->problems) =
        (struct program_problem){path, arena_string(arena, bytes_str(error->message))};
}

bool program_spend(struct program *program, uint64_t names)
{
    if (program->names > limit_of(LIMIT_EXPORTS))
        return false;
    program->names += names;
    struct error error;
    if (limit_allows(LIMIT_EXPORTS, program->names, &error))
        return true;
    program_complain(program, NULL, &error);
    return false;
}

bool program_spend_on(struct program *program, struct bytes text)
{
    return program_spend(program, 1 + text.size / BYTES_IN_A_NAME);
}

/* Binding */

static struct symbol *symbol_in(struct arena *arena, struct map *map, struct bytes name)
{
    void **slot = map_slot(arena, map, name);
    if (!*slot)
        *slot = ARENA_NEW(arena, struct symbol);
    return *slot;
}

static struct symbol *symbol_in_table(struct arena *arena, struct symbol_table *table,
                                      struct bytes name)
{
    struct symbol *symbol = symbol_in(arena, &table->by_name, name);
    if (table->by_name.count > table->list.count)
        *LIST_PUSH(arena, &table->list) = (struct named_symbol){name, symbol};
    return symbol;
}

static void bind(struct program *program, struct scope *scope, struct symbol *owner)
{
    struct arena *arena = program->resolver->arena;
    scope->owner = owner;
    owner->all = NULL;
    *LIST_PUSH(arena, &owner->bodies) = scope;
    for (size_t i = 0; i < scope->declarations.count; i++) {
        const struct declaration *declaration = scope->declarations.items[i];
        bool implied = scope->exports_all || owner == &program->global;
        bool exported = declaration->exported || (implied && declaration->kind != DECLARED_ALIAS);
        struct symbol *symbol = exported && !declaration->is_default
                                    ? symbol_in_table(arena, &owner->own, declaration->name)
                                    : symbol_in(arena, &scope->locals, declaration->name);
        symbol->is_alias = declaration->kind >= DECLARED_ALIAS &&
                           (symbol->is_alias || !symbol->declarations.count);
        *LIST_PUSH(arena, &symbol->declarations) = declaration;
        if (declaration->is_default) {
            struct symbol *exposed = symbol_in_table(arena, &owner->own, BYTES("default"));
            *LIST_PUSH(arena, &exposed->declarations) = declaration;
            exposed->target = symbol;
        }
        if (declaration->body)
            bind(program, declaration->body, symbol);
    }
}

/* In a module, `declare module` adds to another module; elsewhere it declares one. */
static bool augments(const struct scope *scope)
{
    return scope->name.size && (scope->outline->is_module || scope->parent->parent);
}

static struct program_file *file_at(struct program *program, const char *path)
{
    struct arena *arena = program->resolver->arena;
    void **slot = map_slot(arena, &program->files, bytes_str(path));
    if (!*slot) {
        struct program_file *file = ARENA_NEW(arena, struct program_file);
        file->outline.path = path;
        *LIST_PUSH(arena, &program->queue) = *slot = file;
    }
    return *slot;
}

void program_add(struct program *program, const char *path)
{
    file_at(program, path);
}

/*
 * Most files are only imported, and no name in them is ever asked for, so this is done on demand.
 */
static struct symbol *module_of(struct program *program, struct program_file *file)
{
    if (!file || !file->outline.is_module)
        return NULL;
    if (!file->outline.top.owner)
        bind(program, &file->outline.top, &file->module);
    return &file->module;
}

static void add_import(struct program *program, struct program_file *file, struct bytes specifier)
{
    if (map_get(&file->imports, specifier))
        return;
    const char *path = resolver_import(program->resolver, file->outline.path, specifier);
    if (path)
        *map_slot(program->resolver->arena, &file->imports, specifier) = file_at(program, path);
}

static void load(struct program *program, struct program_file *file)
{
    struct resolver *resolver = program->resolver;
    struct outline *outline = &file->outline;
    struct error error;
    const char *path = outline->path;
    if (!outline_read(resolver->arena, path, resolver->read(resolver->context, path), outline,
                      &error))
        program_complain(program, path, &error);

    if (!outline->is_module)
        bind(program, &outline->top, &program->global);
    else if (outline->ambients.count)
        module_of(program, file);
    for (size_t i = 0; i < outline->ambients.count; i++) {
        struct scope *scope = outline->ambients.items[i];
        if (augments(scope))
            add_import(program, file, scope->name);
        else if (scope->name.size)
            bind(program, scope, symbol_in_table(resolver->arena, &program->ambient, scope->name));
        else
            bind(program, scope, &program->global);
    }
    for (size_t i = 0; i < outline->references.count; i++) {
        const char *referenced = resolver_reference(resolver, path, outline->references.items[i]);
        if (referenced)
            file_at(program, referenced);
    }
    for (size_t i = 0; i < outline->imports.count; i++)
        add_import(program, file, outline->imports.items[i]);
    program_spend(program, outline->top.declarations.count + outline->imports.count);
}

/* Modules */

struct symbol *program_module(struct program *program, const char *path)
{
    struct program_file *file = map_get(&program->files, bytes_str(path));
    return module_of(program, file);
}

static struct symbol *module_named(struct program *program, const struct scope *scope,
                                   struct bytes specifier)
{
    struct symbol *ambient =
        module_path_is_relative(specifier) ? NULL : map_get(&program->ambient.by_name, specifier);
    if (ambient)
        return ambient;
    /* An outline is the first member of its file. */
    struct program_file *file =
        map_get(&((struct program_file *)scope->outline)->imports, specifier);
    return module_of(program, file);
}

struct symbol *program_assigned(struct program *program, struct symbol *module)
{
    struct symbol *assigned = map_get(&module->own.by_name, BYTES(OUTLINE_ASSIGNED));
    return assigned ? program_resolve(program, assigned) : NULL;
}

void program_link(struct program *program)
{
    for (; program->loaded < program->queue.count && program_spend(program, 1); program->loaded++)
        load(program, program->queue.items[program->loaded]);
    for (size_t i = 0; i < program->loaded; i++) {
        const struct outline *outline = &program->queue.items[i]->outline;
        for (size_t j = 0; j < outline->ambients.count; j++) {
            struct scope *scope = outline->ambients.items[j];
            struct symbol *module =
                augments(scope) ? module_named(program, scope, scope->name) : NULL;
            struct symbol *assigned = module ? program_assigned(program, module) : NULL;
            if (module)
                bind(program, scope, assigned && !assigned->is_alias ? assigned : module);
        }
    }
}

/* A stack of the modules that a walk through `export *` has still to visit. */
struct pending {
    struct symbol *module;
    struct pending *below;
};

/* Backwards, so that the first `export *` comes off the stack first, and its names win. */
static struct pending *push_stars(struct program *program, const struct symbol *module,
                                  struct pending *top, struct symbol_table *all)
{
    struct arena *arena = program->resolver->arena;
    for (size_t i = module->bodies.count; i-- && program_spend(program, 1);) {
        const struct scope *scope = module->bodies.items[i];
        for (size_t j = scope->stars.count;
             j-- && program_spend_on(program, scope->stars.items[j]);) {
            struct pending next = {module_named(program, scope, scope->stars.items[j]), top};
            if (next.module)
                *(top = ARENA_NEW(arena, struct pending)) = next;
            else
                *LIST_PUSH(arena, &all->unresolved) = scope->stars.items[j];
        }
    }
    return top;
}

static void add_names(struct program *program, struct symbol_table *all,
                      const struct symbol *module, bool with_default)
{
    struct arena *arena = program->resolver->arena;
    for (size_t i = 0; i < module->own.list.count; i++) {
        struct named_symbol export = module->own.list.items[i];
        if (!program_spend_on(program, export.name))
            return;
        if (!with_default && bytes_is(export.name, "default"))
            continue;
        void **slot = map_slot(arena, &all->by_name, export.name);
        if (!*slot)
            *LIST_PUSH(arena, &all->list) = export;
        *slot = *slot ? *slot : export.symbol;
    }
}

const struct symbol_table *program_exports(struct program *program, struct symbol *symbol)
{
    if (symbol->all)
        return symbol->all;
    struct symbol_table *all = ARENA_NEW(program->resolver->arena, struct symbol_table);
    struct pending *top = push_stars(program, symbol, NULL, all);
    if (!top && !all->unresolved.count)
        return symbol->all = &symbol->own;

    symbol->visit = ++program->walks;
    add_names(program, all, symbol, true);
    while (top) {
        struct symbol *module = top->module;
        top = top->below;
        if (module->visit == program->walks)
            continue;
        module->visit = program->walks;
        add_names(program, all, module, false);
        top = push_stars(program, module, top, all);
    }
    return symbol->all = all;
}

/* Names */

static struct symbol *export_named(struct program *program, struct symbol *symbol,
                                   struct bytes name)
{
    struct symbol *own = map_get(&symbol->own.by_name, name);
    return own ? own : map_get(&program_exports(program, symbol)->by_name, name);
}

static struct symbol *visible(struct program *program, const struct scope *scope, struct bytes name)
{
    for (; scope; scope = scope->parent) {
        struct symbol *symbol = map_get(&scope->locals, name);
        if (symbol)
            return symbol;
        symbol = scope->owner ? map_get(&scope->owner->own.by_name, name) : NULL;
        if (symbol && (symbol->declarations.count > 1 ||
                       symbol->declarations.items[0]->kind != DECLARED_REEXPORT))
            return symbol;
    }
    return bytes_is(name, "globalThis") ? &program->global
                                        : map_get(&program->global.own.by_name, name);
}

struct symbol *program_lookup(struct program *program, const struct scope *scope, struct bytes name)
{
    struct lexer parts = lexer_glance(name, 0);
    struct symbol *symbol = visible(program, scope, token_content(&parts.token));
    for (;;) {
        symbol = symbol ? program_resolve(program, symbol) : NULL;
        lexer_next(&parts);
        if (!symbol || symbol->is_alias || !lexer_take(&parts, '.'))
            return symbol;
        symbol = export_named(program, symbol, parts.token.text);
    }
}

static struct symbol *follow(struct program *program, const struct declaration *alias)
{
    if (!alias->module.size)
        return program_lookup(program, alias->scope, alias->target);
    struct symbol *module = module_named(program, alias->scope, alias->module);
    if (!module)
        return NULL;
    struct symbol *assigned = program_assigned(program, module);
    if (!alias->target.size)
        return assigned ? assigned : module;
    struct symbol *found = export_named(program, module, alias->target);
    if (!found && assigned)
        found = export_named(program, assigned, alias->target);
    if (found)
        return program_resolve(program, found);
    return bytes_is(alias->target, "default") ? assigned : NULL;
}

struct symbol *program_resolve(struct program *program, struct symbol *symbol)
{
    if (symbol->target)
        return symbol->target;
    /* Set first, so that a cycle ends here. */
    symbol->target = symbol;
    if (!symbol->is_alias)
        return symbol;
    if (program->depth >= limit_of(LIMIT_DEPTH)) {
        struct error error;
        if (!program->too_deep && !limit_allows(LIMIT_DEPTH, program->depth + 1, &error))
            program_complain(program, symbol->declarations.items[0]->scope->outline->path, &error);
        program->too_deep = true;
        return symbol;
    }
    program->depth++;
    struct symbol *target = follow(program, symbol->declarations.items[0]);
    program->depth--;
    return symbol->target = target ? target : symbol;
}
