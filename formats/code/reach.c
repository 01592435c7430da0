/* What a known word means where it stands: a load, a call, or a use of the environment. */
#include "formats/code/loads.h"

#include <ctype.h>

/* A template that ends in ".node", as the last argument of a call, names an addon. */
void reach_template_end(struct scanner *scanner, size_t start, size_t end)
{
    if (bytes_ends(syntax_span(&scanner->syntax, start, end), BYTES(".node`")) &&
        syntax_byte(&scanner->syntax, end) == ')' && scanner->syntax.text.data[start] == '}')
        site_note(scanner, TOPIC_NATIVE_ADDON, BYTES(".node"), end);
}

static void read_call(const struct site *site)
{
    struct lexer ahead;
    bool detached;
    bool constructs = site->word->role == ROLE_CONSTRUCTOR;
    if (constructs && !bytes_is(site_word_before(site), "new"))
        return;
    if (site_enter_call(site, &ahead, &detached) && !site_defines(site, ahead))
        site_note_word(site, site_detail(site->scanner, &ahead.token));
    else if (constructs)
        site_note_word(site, BYTES(""));
    if (strcmp(site->word->word, "createRequire") == 0) {
        site->scanner->families |= 1U << FAMILY_REQUIRE;
        loads_bind_result(site->scanner, site->before, FAMILY_REQUIRE);
    }
}

static bool has_write_flags(struct lexer ahead)
{
    int depth = 0;
    for (int budget = ARGUMENT_TOKENS; site_next_in_call(&ahead, &depth, &budget);)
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
        return loads_is_bound(site, syntax_span(&scanner->syntax, site->start, site->end), family);
    return (site->owner_end == scanner->load_end && scanner->load_family == family) ||
           loads_is_bound(site, site->owner, family);
}

static void read_member(const struct site *site)
{
    const struct known_word *word = site->word;
    bool certain = is_of_family(site, word->family);
    if (!certain && word->role != ROLE_MEMBER &&
        site_byte_before(site->scanner, site->before) != ',')
        return;
    struct lexer ahead;
    bool detached;
    if (!site_enter_call(site, &ahead, &detached)) {
        if (certain && site->is_member && word->role != ROLE_OPEN)
            site_note_word(site, BYTES(""));
        return;
    }
    /* Compilers call an imported function as `(0, m.exec)(...)`, which no method survives. */
    bool likely = word->role == ROLE_MEMBER ? !bytes_is(site->owner, "this") : detached;
    if ((certain || likely) && !site_defines(site, ahead) &&
        (word->role != ROLE_OPEN || has_write_flags(ahead)))
        site_note_word(site, site_detail(site->scanner, &ahead.token));
}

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
    *name = site_literal(scanner, &ahead->token);
    return indexed ? lexer_take(ahead, TOKEN_STRING) && lexer_take(ahead, ']')
                   : dotted && lexer_take(ahead, TOKEN_WORD);
}

/* `{A, B: b} = process.env`. False if something else is done with the environment. */
static bool read_env_pattern(const struct site *site)
{
    struct scanner *scanner = site->scanner;
    size_t end;
    size_t start = site_target_start(&scanner->syntax, site->before, &end);
    struct lexer names = lexer_glance(bytes_first(scanner->syntax.text, end), start);
    bool named = names.token.kind == '{';
    for (; named && names.token.kind != TOKEN_END; lexer_next(&names)) {
        if (names.previous.kind != '{' && names.previous.kind != ',')
            continue;
        if (names.token.kind == TOKEN_WORD || names.token.kind == TOKEN_STRING)
            site_note(scanner, TOPIC_ENV, site_literal(scanner, &names.token), names.at);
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
    bool direct = site_has_owner(site) || is_on_process(site);
    if (!direct && (site->is_member || !scanner->holds_env))
        return;
    struct lexer ahead = lexer_glance(scanner->syntax.text, site->end);
    struct bytes name;
    if (take_property(scanner, &ahead, &name) && ahead.token.kind != '(') {
        if (name.size && !is_assignment(&ahead) && (direct || isupper(name.data[0])))
            site_note(scanner, TOPIC_ENV, name, site->start);
    } else if (direct && site->is_member && !read_env_pattern(site)) {
        site_note(scanner, TOPIC_ENV, BYTES("*"), site->start);
        scanner->holds_env = true;
    }
}

/* `p = process` or `{env} = process`. */
static void read_process(const struct site *site)
{
    if (site_byte_before(site->scanner, site->before) != '=' || !site_has_owner(site))
        return;
    int next = lexer_glance(site->scanner->syntax.text, site->end).token.kind;
    if (next != '.' && next != '?' && next != '[' && next != '(')
        loads_bind_result(site->scanner, site->before, FAMILY_PROCESS);
}

static void read_site(const struct site *site)
{
    switch (site->word->role) {
    case ROLE_REQUIRE:
        if (site_has_owner(site) || syntax_is_one_of(site->owner, "module mainModule main parent"))
            loads_read_require(site);
        break;
    case ROLE_IMPORT:
        if (!site->is_member)
            loads_read_import(site);
        break;
    case ROLE_FROM:
        if (!site->is_member)
            loads_read_from(site);
        break;
    case ROLE_PROCESS:
        read_process(site);
        break;
    case ROLE_ENV:
        read_env(site);
        break;
    case ROLE_CALL:
    case ROLE_CONSTRUCTOR:
        if (site_has_owner(site) || is_on_process(site))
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
    uint8_t before = site_byte_before(scanner, start);
    if (before == '(')
        loads_read_argument(scanner, start, end);
    else if (before == '[' && syntax_byte(&scanner->syntax, end) == ']')
        read_index(scanner, start, end);
}
