#include "formats/code/site.h"

#include "formats/code/signature.h"

enum { LONGEST_DETAIL = 200 };

#define GLOBAL_OBJECTS "globalThis window self global"

/* If a dot ends at `site->before`, steps back over it and the name before it. */
static bool step_to_owner(struct site *site)
{
    const struct syntax *syntax = &site->scanner->syntax;
    uint8_t earlier = syntax_byte(syntax, site->before - 2);
    if (site_byte_before(site->scanner, site->before) != '.' || earlier == '.')
        return false;
    site->owner_end = syntax_back(syntax, site->before - 1 - (earlier == '?'));
    site->owner = syntax_word_before(syntax, site->owner_end);
    site->before = syntax_back(syntax, site->owner_end - site->owner.size);
    return true;
}

struct site site_at(struct scanner *scanner, const struct known_word *word, size_t start,
                    size_t end)
{
    struct site site = {scanner, word, start, end, .before = syntax_back(&scanner->syntax, start)};
    site.is_member = step_to_owner(&site);
    if (bytes_is(site.owner, "default") || bytes_is(site.owner, "promises"))
        step_to_owner(&site);
    return site;
}

bool site_has_owner(const struct site *site)
{
    const char *owners = site->word->owners;
    if (!owners)
        return !site->is_member || syntax_is_one_of(site->owner, GLOBAL_OBJECTS);
    return owners[0] == '*' || syntax_is_one_of(vocabulary_unnumbered(site->owner), owners);
}

struct bytes site_word_before(const struct site *site)
{
    return syntax_word_before(&site->scanner->syntax, site->before);
}

struct bytes site_literal(struct scanner *scanner, const struct token *token)
{
    return syntax_unescape(&scanner->scratch, token_content(token));
}

struct bytes site_detail(struct scanner *scanner, const struct token *token)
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

void site_note(struct scanner *scanner, enum topic topic, struct bytes name, size_t offset)
{
    scanner_note(scanner, (struct candidate){{topic, name}, offset});
}

void site_note_word(const struct site *site, struct bytes detail)
{
    const struct known_word *word = site->word;
    struct sighting sighting = {word->topic, bytes_str(word->name), detail};
    scanner_note(site->scanner, (struct candidate){sighting, site->start, word->family});
}

bool site_enter_call(const struct site *site, struct lexer *ahead, bool *detached)
{
    *ahead = lexer_glance(site->scanner->syntax.text, site->end);
    *detached = site_byte_before(site->scanner, site->before) == ',' && lexer_take(ahead, ')');
    if (lexer_take(ahead, '?') && !lexer_take(ahead, '.'))
        return false;
    return lexer_take(ahead, '(');
}

bool site_next_in_call(struct lexer *ahead, int *depth, int *budget)
{
    int kind = ahead->token.kind;
    *depth += (kind == '(' || kind == '{') - (kind == ')' || kind == '}');
    /* After a brace that closes nothing, the text of a template may follow. */
    if (*depth >= 0 || kind == ')')
        lexer_next(ahead);
    return *depth >= 0 && kind != TOKEN_END && --*budget > 0;
}

bool site_defines(const struct site *site, struct lexer ahead)
{
    if (site->is_member || ahead.token.kind == TOKEN_STRING)
        return false;
    if (syntax_is_one_of(site_word_before(site), "function async static"))
        return true;
    struct lexer typed = ahead; /* TypeScript's `name: type` or `name?: type` */
    if (lexer_take(&typed, TOKEN_WORD) &&
        (typed.token.kind == ':' || (lexer_take(&typed, '?') && typed.token.kind == ':')))
        return true;
    int depth = 0;
    for (int budget = ARGUMENT_TOKENS; site_next_in_call(&ahead, &depth, &budget);)
        ;
    /* A colon starts a return type, unless the call is a part of `a ? b : c` or of a `case`. */
    uint8_t before = site_byte_before(site->scanner, site->before);
    if (ahead.token.kind == ':')
        return depth < 0 && before && strchr(",;{}", before);
    return depth < 0 && ahead.token.kind == '{' && !ahead.token.starts_line;
}

size_t site_target_start(const struct syntax *syntax, size_t before, size_t *end)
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
