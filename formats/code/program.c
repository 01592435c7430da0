#include "formats/code/program.h"

#include "formats/base/limits.h"
#include "formats/code/lexer.h"
#include "formats/code/module_path.h"

enum { BYTES_IN_A_NAME = 256 };

struct program_file {
    struct outline outline;
    struct symbol module;
    struct map imports; /* from specifier to file, for those in the package */
    const struct error *problem;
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

static struct space *space_of(struct arena *arena, struct symbol *symbol)
{
    if (!symbol->space)
        symbol->space = ARENA_NEW(arena, struct space);
    return symbol->space;
}

const struct map *program_own(const struct symbol *symbol)
{
    static const struct map nothing;
    return symbol->space ? &symbol->space->own.by_name : &nothing;
}

static bool is_exported(const struct declaration *declaration, bool implied)
{
    return !declaration->is_default &&
           (declaration->exported || (implied && declaration->kind != DECLARED_ALIAS));
}

/* Touches nothing but `scope`, `owner` and what is inside them. */
static void bind(const struct program *program, struct arena *arena, struct scope *scope,
                 struct symbol *owner)
{
    struct space *space = space_of(arena, owner);
    bool implied = scope->exports_all || owner == &program->global;
    scope->owner = owner;
    space->all = NULL;
    *LIST_PUSH(arena, &space->bodies) = scope;

    size_t exported = 0;
    for (size_t i = 0; i < scope->declarations.count; i++)
        exported += is_exported(scope->declarations.items[i], implied);
    map_reserve(arena, &space->own.by_name, exported);
    map_reserve(arena, &scope->locals, scope->declarations.count - exported);

    for (size_t i = 0; i < scope->declarations.count; i++) {
        const struct declaration *declaration = scope->declarations.items[i];
        struct symbol *symbol = symbol_in(
            arena, is_exported(declaration, implied) ? &space->own.by_name : &scope->locals,
            declaration->name);
        symbol->is_alias = declaration->kind >= DECLARED_ALIAS &&
                           (symbol->is_alias || !symbol->declarations.count);
        *LIST_PUSH(arena, &symbol->declarations) = declaration;
        if (declaration->is_default) {
            struct symbol *exposed = symbol_in(arena, &space->own.by_name, BYTES("default"));
            *LIST_PUSH(arena, &exposed->declarations) = declaration;
            exposed->target = symbol;
        }
        if (declaration->body)
            bind(program, arena, declaration->body, symbol);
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
        *slot = file;
    }
    return *slot;
}

void program_add(struct program *program, const char *path)
{
    file_at(program, path);
}

static struct program_file *file_numbered(const struct program *program, size_t number)
{
    return program->files.entries[number].value;
}

static struct symbol *module_of(struct program_file *file)
{
    return file && file->module.space ? &file->module : NULL;
}

const char *program_waiting(const struct program *program, size_t index)
{
    return index < program->files.count - program->taken &&
                   program->names <= limit_of(LIMIT_EXPORTS)
               ? file_numbered(program, program->taken + index)->outline.path
               : NULL;
}

void program_read(const struct program *program, size_t index, struct arena *arena,
                  struct bytes text)
{
    struct program_file *file = file_numbered(program, program->taken + index);
    struct error error;
    if (!outline_read(arena, file->outline.path, text, &file->outline, &error))
        file->problem = memcpy(ARENA_NEW(arena, struct error), &error, sizeof error);
    if (file->outline.is_module)
        bind(program, arena, &file->outline.top, &file->module);
}

static void add_import(struct program *program, struct program_file *file, struct bytes specifier)
{
    if (map_get(&file->imports, specifier))
        return;
    const char *path = resolver_import(program->resolver, file->outline.path, specifier);
    if (path)
        *map_slot(program->resolver->arena, &file->imports, specifier) = file_at(program, path);
}

static void take(struct program *program, struct program_file *file)
{
    struct resolver *resolver = program->resolver;
    struct outline *outline = &file->outline;
    struct arena *arena = resolver->arena;
    const char *path = outline->path;
    if (file->problem)
        program_complain(program, path, file->problem);

    if (!outline->is_module)
        bind(program, arena, &outline->top, &program->global);
    for (size_t i = 0; i < outline->ambients.count; i++) {
        struct scope *scope = outline->ambients.items[i];
        if (augments(scope))
            add_import(program, file, scope->name);
        else if (scope->name.size)
            bind(program, arena, scope, symbol_in(arena, &program->ambient, scope->name));
        else
            bind(program, arena, scope, &program->global);
    }
    for (size_t i = 0; i < outline->references.count; i++) {
        const char *referenced = resolver_reference(resolver, path, outline->references.items[i]);
        if (referenced)
            file_at(program, referenced);
    }
    for (size_t i = 0; i < outline->imports.count; i++)
        add_import(program, file, outline->imports.items[i]);
    program_spend(program, 1 + outline->top.declarations.count + outline->imports.count);
}

void program_take(struct program *program, size_t count)
{
    for (; count && program_spend(program, 0); count--)
        take(program, file_numbered(program, program->taken++));
}

/* Modules */

struct symbol *program_module(struct program *program, const char *path)
{
    return module_of(map_get(&program->files, bytes_str(path)));
}

static struct symbol *module_named(struct program *program, const struct scope *scope,
                                   struct bytes specifier)
{
    struct symbol *ambient =
        module_path_is_relative(specifier) ? NULL : map_get(&program->ambient, specifier);
    if (ambient)
        return ambient;
    /* An outline is the first member of its file. */
    return module_of(map_get(&((struct program_file *)scope->outline)->imports, specifier));
}

struct symbol *program_assigned(struct program *program, struct symbol *module)
{
    struct symbol *assigned = map_get(program_own(module), BYTES(OUTLINE_ASSIGNED));
    return assigned ? program_resolve(program, assigned) : NULL;
}

void program_link(struct program *program)
{
    for (size_t i = 0; i < program->taken; i++) {
        const struct outline *outline = &file_numbered(program, i)->outline;
        for (size_t j = 0; j < outline->ambients.count; j++) {
            struct scope *scope = outline->ambients.items[j];
            struct symbol *module =
                augments(scope) ? module_named(program, scope, scope->name) : NULL;
            struct symbol *assigned = module ? program_assigned(program, module) : NULL;
            if (module)
                bind(program, program->resolver->arena, scope,
                     assigned && !assigned->is_alias ? assigned : module);
        }
    }
}

/* A stack of the modules that a walk through `export *` has still to visit. */
struct pending {
    struct space *module;
    struct pending *below;
};

/* Backwards, so that the first `export *` comes off the stack first, and its names win. */
static struct pending *push_stars(struct program *program, const struct space *module,
                                  struct pending *top, struct symbol_table *all)
{
    struct arena *arena = program->resolver->arena;
    for (size_t i = module->bodies.count; i-- && program_spend(program, 1);) {
        const struct scope *scope = module->bodies.items[i];
        for (size_t j = scope->stars.count;
             j-- && program_spend_on(program, scope->stars.items[j]);) {
            struct symbol *named = module_named(program, scope, scope->stars.items[j]);
            struct pending next = {named ? named->space : NULL, top};
            if (named)
                *(top = ARENA_NEW(arena, struct pending)) = next;
            else
                *LIST_PUSH(arena, &all->unresolved) = scope->stars.items[j];
        }
    }
    return top;
}

static void add_names(struct program *program, struct symbol_table *all, const struct space *module,
                      bool with_default)
{
    struct arena *arena = program->resolver->arena;
    for (size_t i = 0; i < module->own.by_name.count; i++) {
        struct named_symbol export = program_symbol_at(&module->own.by_name, i);
        if (!program_spend_on(program, export.name))
            return;
        if (!with_default && bytes_is(export.name, "default"))
            continue;
        void **slot = map_slot(arena, &all->by_name, export.name);
        *slot = *slot ? *slot : export.symbol;
    }
}

const struct symbol_table *program_exports(struct program *program, struct symbol *symbol)
{
    static const struct symbol_table nothing;
    struct space *space = symbol->space;
    if (!space || space->all)
        return space ? space->all : &nothing;
    struct symbol_table found = {0};
    struct pending *top = push_stars(program, space, NULL, &found);
    if (!top && !found.unresolved.count)
        return space->all = &space->own;

    struct symbol_table *all = ARENA_NEW(program->resolver->arena, struct symbol_table);
    *all = found;
    space->visit = ++program->walks;
    add_names(program, all, space, true);
    while (top) {
        struct space *module = top->module;
        top = top->below;
        if (module->visit == program->walks)
            continue;
        module->visit = program->walks;
        add_names(program, all, module, false);
        top = push_stars(program, module, top, all);
    }
    return space->all = all;
}

/* Names */

static struct symbol *export_named(struct program *program, struct symbol *symbol,
                                   struct bytes name)
{
    struct symbol *own = map_get(program_own(symbol), name);
    return own ? own : map_get(&program_exports(program, symbol)->by_name, name);
}

static struct symbol *visible(struct program *program, const struct scope *scope, struct bytes name)
{
    for (; scope; scope = scope->parent) {
        struct symbol *symbol = map_get(&scope->locals, name);
        if (symbol)
            return symbol;
        symbol = scope->owner ? map_get(program_own(scope->owner), name) : NULL;
        if (symbol && (symbol->declarations.count > 1 ||
                       symbol->declarations.items[0]->kind != DECLARED_REEXPORT))
            return symbol;
    }
    return bytes_is(name, "globalThis") ? &program->global
                                        : map_get(program_own(&program->global), name);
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
