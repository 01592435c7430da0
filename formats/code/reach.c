/* What a known word means where it stands. Looking around is bounded, so that time stays linear. */
#include "formats/code/lexer.h"
#include "formats/code/scanner.h"
#include "formats/code/signature.h"

#include <ctype.h>

enum {
    ARGUMENT_TOKENS = 24, /* how far into a call's arguments to look */
    WRAPPERS = 4,         /* calls and `await`s between a binding and its `require` */
    LONGEST_DETAIL = 200,
    /* A minifier gives one short name to many things, so it is trusted only near its binding. */
    SHORT_NAME = 2,
    SHORT_NAME_REACH = 1024,
};

#define GLOBAL_OBJECTS "globalThis window self global"

struct binding {
    enum family family;
    size_t offset;
};

/* A known word, and what stands before it. */
struct site {
    struct scanner *scanner;
    const struct known_word *word;
    size_t start, end;
    bool is_member;     /* it follows a dot */
    struct bytes owner; /* the name before the dot, if it is a name */
    size_t owner_end;
    size_t before; /* the end of the token before the word, or before its owner */
};

static uint8_t byte_before(const struct scanner *scanner, size_t end)
{
    return syntax_byte(&scanner->syntax, end - 1);
}

/* If a dot ends at `site->before`, steps back over it and the name before it. */
static bool step_to_owner(struct site *site)
{
    const struct syntax *syntax = &site->scanner->syntax;
    uint8_t earlier = syntax_byte(syntax, site->before - 2);
    if (byte_before(site->scanner, site->before) != '.' || earlier == '.')
        return false;
    site->owner_end = syntax_back(syntax, site->before - 1 - (earlier == '?'));
    site->owner = syntax_word_before(syntax, site->owner_end);
    site->before = syntax_back(syntax, site->owner_end - site->owner.size);
    return true;
}

static struct site site_at(struct scanner *scanner, const struct known_word *word, size_t start,
                           size_t end)
{
    struct site site = {scanner, word, start, end, .before = syntax_back(&scanner->syntax, start)};
    site.is_member = step_to_owner(&site);
    if (bytes_is(site.owner, "default") || bytes_is(site.owner, "promises"))
        step_to_owner(&site);
    return site;
}

static bool has_owner(const struct site *site)
{
    const char *owners = site->word->owners;
    if (!owners)
        return !site->is_member || syntax_is_one_of(site->owner, GLOBAL_OBJECTS);
    return owners[0] == '*' || syntax_is_one_of(vocabulary_unnumbered(site->owner), owners);
}

static struct bytes word_before(const struct site *site)
{
    return syntax_word_before(&site->scanner->syntax, site->before);
}

static struct bytes literal_of(struct scanner *scanner, const struct token *token)
{
    return syntax_unescape(&scanner->scratch, token_content(token));
}

static struct bytes detail_of(struct scanner *scanner, const struct token *token)
{
    struct arena *arena = &scanner->scratch;
    if (token->kind != TOKEN_STRING && token->kind != TOKEN_TEMPLATE)
        return BYTES("");
    struct bytes raw =
        token->kind == TOKEN_STRING ? token_content(token) : bytes_from(token->text, 1);
    struct bytes text = syntax_unescape(arena, bytes_first(raw, 2 * LONGEST_DETAIL));
    if (token->kind == TOKEN_TEMPLATE)
        text = bytes_str(arena_printf(arena, "%.*s…}", BYTES_ARG(text)));
    return signature_clip(arena, text, LONGEST_DETAIL);
}

static void note(struct scanner *scanner, enum topic topic, struct bytes name, size_t offset)
{
    scanner_note(scanner, (struct candidate){{topic, name}, offset});
}

static void note_word(const struct site *site, struct bytes detail)
{
    const struct known_word *word = site->word;
    struct sighting sighting = {word->topic, bytes_str(word->name), detail};
    scanner_note(site->scanner, (struct candidate){sighting, site->start, word->family});
}

/* Moves to the first argument of `f(x)`, `f?.(x)` or `(0, f)(x)`. False if there is no call. */
static bool enter_call(const struct site *site, struct lexer *ahead, bool *detached)
{
    *ahead = lexer_glance(site->scanner->syntax.text, site->end);
    *detached = byte_before(site->scanner, site->before) == ',' && lexer_take(ahead, ')');
    if (lexer_take(ahead, '?') && !lexer_take(ahead, '.'))
        return false;
    return lexer_take(ahead, '(');
}

/* Moves to the next token of a call's arguments. False at the end of them. */
static bool next_in_call(struct lexer *ahead, int *depth, int *budget)
{
    int kind = ahead->token.kind;
    *depth += (kind == '(' || kind == '{') - (kind == ')' || kind == '}');
    /* After a brace that closes nothing, the text of a template may follow. */
    if (*depth >= 0 || kind == ')')
        lexer_next(ahead);
    return *depth >= 0 && kind != TOKEN_END && --*budget > 0;
}

/* Whether what looks like a call, with `ahead` at its first argument, defines a function. */
static bool defines(const struct site *site, struct lexer ahead)
{
    if (site->is_member || ahead.token.kind == TOKEN_STRING)
        return false;
    if (syntax_is_one_of(word_before(site), "function async static"))
        return true;
    struct lexer typed = ahead; /* TypeScript's `name: type` or `name?: type` */
    if (lexer_take(&typed, TOKEN_WORD) &&
        (typed.token.kind == ':' || (lexer_take(&typed, '?') && typed.token.kind == ':')))
        return true;
    int depth = 0;
    for (int budget = ARGUMENT_TOKENS; next_in_call(&ahead, &depth, &budget);)
        ;
    /* A colon starts a return type, unless the call is a part of `a ? b : c` or of a `case`. */
    uint8_t before = byte_before(site->scanner, site->before);
    if (ahead.token.kind == ':')
        return depth < 0 && before && strchr(",;{}", before);
    return depth < 0 && ahead.token.kind == '{' && !ahead.token.starts_line;
}

/* Modules */

static void bind(struct scanner *scanner, struct bytes name, enum family family, size_t offset)
{
    void **slot = map_slot(&scanner->scratch, &scanner->bindings, name);
    if (!*slot)
        *slot = ARENA_NEW(&scanner->scratch, struct binding);
    *(struct binding *)*slot = (struct binding){family, offset};
}

static bool is_bound(const struct site *site, struct bytes name, enum family family)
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
                note(scanner, TOPIC_ENV, BYTES("*"), names.at);
        }
        if (word && word->family == family && word->role != ROLE_OPEN && is_key) {
            struct sighting sighting = {word->topic, bytes_str(word->name)};
            scanner_note(scanner, (struct candidate){sighting, names.at, family, true});
        }
    }
}

/* The name or `{pattern}` that is assigned the expression after `before`; else an empty range. */
static size_t target_start(const struct syntax *syntax, size_t before, size_t *end)
{
    *end = before;
    if (syntax_byte(syntax, before - 1) != '=')
        return before;
    *end = syntax_back(syntax, before - 1);
    if (syntax_byte(syntax, *end - 1) != '}')
        return *end - syntax_word_before(syntax, *end).size;
    for (size_t at = *end - 1; at-- && syntax->text.data[at] != '}';)
        if (syntax->text.data[at] == '{')
            return at;
    return *end;
}

static void bind_result(struct scanner *scanner, size_t before, enum family family)
{
    const struct syntax *syntax = &scanner->syntax;
    for (int i = 0; i < WRAPPERS && before && byte_before(scanner, before) != '='; i++) {
        size_t end = before - (byte_before(scanner, before) == '(');
        before = syntax_back(syntax, end - syntax_word_before(syntax, end).size);
    }
    size_t end;
    size_t start = target_start(syntax, before, &end);
    bind_all(scanner, start, end, family);
}

static void note_addon(struct scanner *scanner, const struct token *path, size_t offset)
{
    struct sighting sighting = {TOPIC_NATIVE_ADDON, BYTES(".node"), detail_of(scanner, path)};
    scanner_note(scanner, (struct candidate){sighting, offset});
}

static enum family load(struct scanner *scanner, const struct token *specifier, size_t offset)
{
    struct bytes name = literal_of(scanner, specifier);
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
        note(scanner, module->topic, bytes_str(module->name), offset);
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
        bind_result(scanner, before, family);
}

static void read_require(const struct site *site)
{
    struct lexer ahead;
    bool detached;
    if (!enter_call(site, &ahead, &detached) || ahead.token.kind == ')' ||
        (ahead.token.kind == TOKEN_WORD && isdigit(ahead.token.text.data[0])) ||
        defines(site, ahead))
        return;
    struct token first = ahead.token;
    if (lexer_take(&ahead, TOKEN_STRING) && (ahead.token.kind == ')' || ahead.token.kind == ',')) {
        load_by_call(site->scanner, &ahead, site->before);
        return;
    }
    note_word(site, detail_of(site->scanner, &first));
    int depth = 0;
    for (int budget = ARGUMENT_TOKENS; next_in_call(&ahead, &depth, &budget);)
        if (ahead.token.kind == TOKEN_STRING && depth >= 0 &&
            bytes_ends(token_content(&ahead.token), BYTES(".node")))
            note_addon(site->scanner, &ahead.token, site->start);
}

static void read_import(const struct site *site)
{
    struct lexer ahead = lexer_glance(site->scanner->syntax.text, site->end);
    struct token next = ahead.token;
    if (next.kind == '(')
        read_require(site);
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

static void read_from(const struct site *site)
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

/* `require` goes by many names. Some specifiers are loaded by whatever is called with them. */
static void read_argument(struct scanner *scanner, size_t start, size_t end)
{
    const struct syntax *syntax = &scanner->syntax;
    struct bytes content = syntax_span(syntax, start + 1, end - 1);
    bool telling = bytes_starts(content, BYTES("node:")) || bytes_is(content, "child_process");
    if ((!telling && !(scanner->families >> FAMILY_REQUIRE & 1)) || end < scanner->load_end)
        return;
    struct bytes callee = syntax_word_before(syntax, start - 1);
    if (!telling && !is_bound(&(struct site){scanner, .start = start}, callee, FAMILY_REQUIRE))
        return;
    struct lexer ahead = lexer_glance(syntax->text, start);
    lexer_next(&ahead);
    size_t before = syntax_back(syntax, start - 1 - callee.size);
    if (ahead.token.kind == ')' && byte_before(scanner, before) != '.')
        load_by_call(scanner, &ahead, before);
}

/* A template that ends in ".node", as the last argument of a call, names an addon. */
void reach_template_end(struct scanner *scanner, size_t start, size_t end)
{
    if (bytes_ends(syntax_span(&scanner->syntax, start, end), BYTES(".node`")) &&
        syntax_byte(&scanner->syntax, end) == ')' && scanner->syntax.text.data[start] == '}')
        note(scanner, TOPIC_NATIVE_ADDON, BYTES(".node"), end);
}

/* Calls */

static void read_call(const struct site *site)
{
    struct lexer ahead;
    bool detached;
    bool constructs = site->word->role == ROLE_CONSTRUCTOR;
    if (constructs && !bytes_is(word_before(site), "new"))
        return;
    if (enter_call(site, &ahead, &detached) && !defines(site, ahead))
        note_word(site, detail_of(site->scanner, &ahead.token));
    else if (constructs)
        note_word(site, BYTES(""));
    if (strcmp(site->word->word, "createRequire") == 0) {
        site->scanner->families |= 1U << FAMILY_REQUIRE;
        bind_result(site->scanner, site->before, FAMILY_REQUIRE);
    }
}

static bool has_write_flags(struct lexer ahead)
{
    int depth = 0;
    for (int budget = ARGUMENT_TOKENS; next_in_call(&ahead, &depth, &budget);)
        if (syntax_is_one_of(token_content(&ahead.token), "O_WRONLY O_RDWR O_CREAT") ||
            (ahead.token.kind == TOKEN_STRING && depth == 0 &&
             syntax_is_one_of(token_content(&ahead.token),
                              "w w+ wx wx+ a a+ ax ax+ as as+ r+ rs+")))
            return true;
    return false;
}

static bool is_of_family(const struct site *site, enum family family)
{
    const struct scanner *scanner = site->scanner;
    if (!site->is_member)
        return is_bound(site, syntax_span(&scanner->syntax, site->start, site->end), family);
    return (site->owner_end == scanner->load_end && scanner->load_family == family) ||
           is_bound(site, site->owner, family);
}

static void read_member(const struct site *site)
{
    const struct known_word *word = site->word;
    bool certain = is_of_family(site, word->family);
    if (!certain && word->role != ROLE_MEMBER && byte_before(site->scanner, site->before) != ',')
        return;
    struct lexer ahead;
    bool detached;
    if (!enter_call(site, &ahead, &detached)) {
        if (certain && site->is_member && word->role != ROLE_OPEN)
            note_word(site, BYTES(""));
        return;
    }
    /* Compilers call an imported function as `(0, m.exec)(...)`, which no method survives. */
    bool likely = word->role == ROLE_MEMBER ? !bytes_is(site->owner, "this") : detached;
    if ((certain || likely) && !defines(site, ahead) &&
        (word->role != ROLE_OPEN || has_write_flags(ahead)))
        note_word(site, detail_of(site->scanner, &ahead.token));
}

/* The environment */

static bool is_assignment(const struct lexer *ahead)
{
    return ahead->token.kind == '=' && syntax_byte(&ahead->syntax, ahead->at) != '=';
}

/* Reads `.NAME` or `["NAME"]`. */
static bool take_property(struct scanner *scanner, struct lexer *ahead, struct bytes *name)
{
    lexer_take(ahead, '?');
    bool dotted = lexer_take(ahead, '.');
    bool indexed = lexer_take(ahead, '[');
    *name = literal_of(scanner, &ahead->token);
    return indexed ? lexer_take(ahead, TOKEN_STRING) && lexer_take(ahead, ']')
                   : dotted && lexer_take(ahead, TOKEN_WORD);
}

/* `{A, B: b} = process.env`. False if something else is done with the environment. */
static bool read_env_pattern(const struct site *site)
{
    struct scanner *scanner = site->scanner;
    size_t end;
    size_t start = target_start(&scanner->syntax, site->before, &end);
    struct lexer names = lexer_glance(bytes_first(scanner->syntax.text, end), start);
    bool named = names.token.kind == '{';
    for (; named && names.token.kind != TOKEN_END; lexer_next(&names)) {
        if (names.previous.kind != '{' && names.previous.kind != ',')
            continue;
        if (names.token.kind == TOKEN_WORD || names.token.kind == TOKEN_STRING)
            note(scanner, TOPIC_ENV, literal_of(scanner, &names.token), names.at);
        else
            named = names.token.kind == '}';
    }
    return named;
}

static bool is_on_process(const struct site *site)
{
    const char *owners = site->word->owners;
    return owners && syntax_is_one_of(BYTES("process"), owners) &&
           is_of_family(site, FAMILY_PROCESS);
}

static void read_env(const struct site *site)
{
    struct scanner *scanner = site->scanner;
    bool direct = has_owner(site) || is_on_process(site);
    if (!direct && (site->is_member || !scanner->holds_env))
        return;
    struct lexer ahead = lexer_glance(scanner->syntax.text, site->end);
    struct bytes name;
    if (take_property(scanner, &ahead, &name) && ahead.token.kind != '(') {
        if (name.size && !is_assignment(&ahead) && (direct || isupper(name.data[0])))
            note(scanner, TOPIC_ENV, name, site->start);
    } else if (direct && site->is_member && !read_env_pattern(site)) {
        note(scanner, TOPIC_ENV, BYTES("*"), site->start);
        scanner->holds_env = true;
    }
}

/* `p = process` or `{env} = process`. */
static void read_process(const struct site *site)
{
    if (byte_before(site->scanner, site->before) != '=' || !has_owner(site))
        return;
    int next = lexer_glance(site->scanner->syntax.text, site->end).token.kind;
    if (next != '.' && next != '?' && next != '[' && next != '(')
        bind_result(site->scanner, site->before, FAMILY_PROCESS);
}

static void read_site(const struct site *site)
{
    switch (site->word->role) {
    case ROLE_REQUIRE:
        if (has_owner(site) || syntax_is_one_of(site->owner, "module mainModule main parent"))
            read_require(site);
        break;
    case ROLE_IMPORT:
        if (!site->is_member)
            read_import(site);
        break;
    case ROLE_FROM:
        if (!site->is_member)
            read_from(site);
        break;
    case ROLE_PROCESS:
        read_process(site);
        break;
    case ROLE_ENV:
        read_env(site);
        break;
    case ROLE_CALL:
    case ROLE_CONSTRUCTOR:
        if (has_owner(site) || is_on_process(site))
            read_call(site);
        break;
    default:
        read_member(site);
    }
}

void reach_word(struct scanner *scanner, const struct known_word *word, size_t start, size_t end)
{
    struct site site = site_at(scanner, word, start, end);
    read_site(&site);
}

/* `owner["word"]` is `owner.word`. */
static void read_index(struct scanner *scanner, size_t start, size_t end)
{
    const struct syntax *syntax = &scanner->syntax;
    struct site site = {scanner, NULL, start, end + 1, true, .owner_end = start - 1};
    site.owner = syntax_word_before(syntax, site.owner_end);
    if (!site.owner.size && site.owner_end != scanner->load_end)
        return;
    site.word = vocabulary_word(
        syntax_unescape(&scanner->scratch, syntax_span(syntax, start + 1, end - 1)));
    site.before = syntax_back(syntax, site.owner_end - site.owner.size);
    if (site.word)
        read_site(&site);
}

void reach_string(struct scanner *scanner, size_t start, size_t end)
{
    uint8_t before = byte_before(scanner, start);
    if (before == '(')
        read_argument(scanner, start, end);
    else if (before == '[' && syntax_byte(&scanner->syntax, end) == ']')
        read_index(scanner, start, end);
}
