#include "formats/code/loads.h"

#include <ctype.h>

enum {
    WRAPPERS = 4, /* calls and `await`s between a binding and its `require` */
    /* A minifier gives one short name to many things, so it is trusted only near its binding. */
    SHORT_NAME = 2,
    SHORT_NAME_REACH = 1024,
};

struct binding {
    enum family family;
    size_t offset;
};

static void bind(struct scanner *scanner, struct bytes name, enum family family, size_t offset)
{
    void **slot = map_slot(&scanner->scratch, &scanner->bindings, name);
    if (!*slot)
        *slot = ARENA_NEW(&scanner->scratch, struct binding);
    *(struct binding *)*slot = (struct binding){family, offset};
}

bool loads_is_bound(const struct site *site, struct bytes name, enum family family)
{
    const struct binding *binding = map_get(&site->scanner->bindings, name);
    return binding && binding->family == family &&
           (name.size > SHORT_NAME || syntax_is_one_of(name, "fs cp rm") ||
            site->start - binding->offset < SHORT_NAME_REACH);
}

/* Binds every name in an import clause or a pattern, and notes the known members among them. */
static void bind_all(struct scanner *scanner, size_t start, size_t end, enum family family)
{
    struct lexer names = lexer_glance(bytes_first(scanner->syntax.text, end), start);
    for (; names.token.kind != TOKEN_END; lexer_next(&names)) {
        if (names.token.kind != TOKEN_WORD)
            continue;
        bind(scanner, names.token.text, family, end);
        const struct known_word *word = vocabulary_word(names.token.text);
        bool is_key = names.previous.kind == '{' || names.previous.kind == ',';
        if (word && word->role == ROLE_ENV && family == FAMILY_PROCESS && is_key) {
            struct token next = lexer_peek(&names);
            if (next.kind == ':' || token_is(&next, "as"))
                site_note(scanner, TOPIC_ENV, BYTES("*"), names.at);
        }
        if (word && word->family == family && word->role != ROLE_OPEN && is_key) {
            struct sighting sighting = {word->topic, bytes_str(word->name)};
            scanner_note(scanner, (struct candidate){sighting, names.at, family, true});
        }
    }
}

void loads_bind_result(struct scanner *scanner, size_t before, enum family family)
{
    const struct syntax *syntax = &scanner->syntax;
    for (int i = 0; i < WRAPPERS && before && site_byte_before(scanner, before) != '='; i++) {
        size_t end = before - (site_byte_before(scanner, before) == '(');
        before = syntax_back(syntax, end - syntax_word_before(syntax, end).size);
    }
    size_t end;
    size_t start = site_target_start(syntax, before, &end);
    bind_all(scanner, start, end, family);
}

static void note_addon(struct scanner *scanner, const struct token *path, size_t offset)
{
    struct sighting sighting = {TOPIC_NATIVE_ADDON, BYTES(".node"), site_detail(scanner, path)};
    scanner_note(scanner, (struct candidate){sighting, offset});
}

static enum family load(struct scanner *scanner, const struct token *specifier, size_t offset)
{
    struct bytes name = site_literal(scanner, specifier);
    if (bytes_ends(name, BYTES(".node")))
        note_addon(scanner, specifier, offset);
    if (bytes_starts(name, BYTES("."))) {
        buffer_add(&scanner->loads, name);
        buffer_add_byte(&scanner->loads, 0);
        return FAMILY_NONE;
    }
    bytes_consume(&name, BYTES("node:"));
    const struct known_module *module = vocabulary_module(name);
    if (!module)
        return FAMILY_NONE;
    if (module->topic != TOPIC_NONE)
        site_note(scanner, module->topic, bytes_str(module->name), offset);
    scanner->families |= 1U << module->family;
    return module->family;
}

/* `ahead` is at the ")" after the specifier. */
static void load_by_call(struct scanner *scanner, const struct lexer *ahead, size_t before)
{
    enum family family = load(scanner, &ahead->previous, ahead->at - 1);
    scanner->load_end = ahead->at;
    scanner->load_family = family;
    if (family)
        loads_bind_result(scanner, before, family);
}

void loads_read_require(const struct site *site)
{
    struct lexer ahead;
    bool detached;
    if (!site_enter_call(site, &ahead, &detached) || ahead.token.kind == ')' ||
        (ahead.token.kind == TOKEN_WORD && isdigit(ahead.token.text.data[0])) ||
        site_defines(site, ahead))
        return;
    struct token first = ahead.token;
    if (lexer_take(&ahead, TOKEN_STRING) && (ahead.token.kind == ')' || ahead.token.kind == ',')) {
        load_by_call(site->scanner, &ahead, site->before);
        return;
    }
    site_note_word(site, site_detail(site->scanner, &first));
    int depth = 0;
    for (int budget = ARGUMENT_TOKENS; site_next_in_call(&ahead, &depth, &budget);)
        if (ahead.token.kind == TOKEN_STRING && depth >= 0 &&
            bytes_ends(token_content(&ahead.token), BYTES(".node")))
            note_addon(site->scanner, &ahead.token, site->start);
}

void loads_read_import(const struct site *site)
{
    struct lexer ahead = lexer_glance(site->scanner->syntax.text, site->end);
    struct token next = ahead.token;
    if (next.kind == '(')
        loads_read_require(site);
    else if (next.kind == TOKEN_STRING)
        load(site->scanner, &next, site->start);
    else if (next.kind == '{' || next.kind == '*' ||
             (lexer_take(&ahead, TOKEN_WORD) && lexer_peek(&ahead).kind != '='))
        site->scanner->import_end = site->end;
}

/* TypeScript's `import type {A} from` loads nothing. `import type from` is JavaScript. */
static bool imports_types(const struct scanner *scanner)
{
    if (!scanner->import_end)
        return false;
    struct lexer clause = lexer_glance(scanner->syntax.text, scanner->import_end);
    return lexer_take_word(&clause, "type") && clause.token.kind != ',' &&
           !token_is(&clause.token, "from");
}

void loads_read_from(const struct site *site)
{
    struct scanner *scanner = site->scanner;
    struct token next = lexer_glance(scanner->syntax.text, site->end).token;
    if (next.kind != TOKEN_STRING)
        return;
    enum family family = imports_types(scanner) ? FAMILY_NONE : load(scanner, &next, site->start);
    if (family && scanner->import_end)
        bind_all(scanner, scanner->import_end, site->start, family);
    scanner->import_end = 0;
}

void loads_read_argument(struct scanner *scanner, size_t start, size_t end)
{
    const struct syntax *syntax = &scanner->syntax;
    struct bytes content = syntax_span(syntax, start + 1, end - 1);
    bool telling = bytes_starts(content, BYTES("node:")) || bytes_is(content, "child_process");
    if ((!telling && !(scanner->families >> FAMILY_REQUIRE & 1)) || end < scanner->load_end)
        return;
    struct bytes callee = syntax_word_before(syntax, start - 1);
    if (!telling &&
        !loads_is_bound(&(struct site){scanner, .start = start}, callee, FAMILY_REQUIRE))
        return;
    struct lexer ahead = lexer_glance(syntax->text, start);
    lexer_next(&ahead);
    size_t before = syntax_back(syntax, start - 1 - callee.size);
    if (ahead.token.kind == ')' && site_byte_before(scanner, before) != '.')
        load_by_call(scanner, &ahead, before);
}
