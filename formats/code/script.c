/* Jumps through a script from one literal or known word to the next, without making tokens. */
#include "formats/code/script.h"

#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/code/module_path.h"
#include "formats/code/scanner.h"
#include "formats/code/search.h"

#include <ctype.h>

enum {
    LONGEST_HOST = 253,
    LONGEST_USER = 256,
    DOUBT_REACH = 512,  /* how far the other reading of a slash is followed */
    DOUBT_SPACING = 32, /* bounds how often one byte is read again */
};

/* One reading of the text. */
struct pass {
    struct scanner *scanner;
    const struct string_listener *listener;
    size_t next_url; /* the next ":/" that has not been looked at */
    /* For each open substitution of a template, the braces open in it; `depth` is their number. */
    LIST_OF(size_t) braces;
    size_t depth;
    size_t retried_until; /* the end of the latest line with an unclosed string */
    size_t doubted_until; /* the end of the latest other reading of a slash */
    bool html_comments;   /* CommonJS has them, and a module does not */
    bool met_html_comment;
};

static const struct string_listener deaf;

static bool read_from(struct pass *pass, size_t at, struct error *error);

void scanner_note(struct scanner *scanner, struct candidate candidate)
{
    const struct sighting *sighting = &candidate.sighting;
    scanner->key.size = 0;
    buffer_add_byte(&scanner->key, (uint8_t)(sighting->topic * 2 + candidate.imported));
    buffer_add(&scanner->key, sighting->name);
    buffer_add_byte(&scanner->key, 0);
    buffer_add(&scanner->key, sighting->detail);

    struct candidate *kept = map_get(&scanner->seen, buffer_bytes(&scanner->key));
    if (!kept) {
        kept = ARENA_NEW(&scanner->scratch, struct candidate);
        *kept = candidate;
        struct bytes key = arena_copy(&scanner->scratch, buffer_bytes(&scanner->key));
        *map_slot(&scanner->scratch, &scanner->seen, key) = kept;
        *LIST_PUSH(&scanner->scratch, &scanner->candidates) = kept;
    }
    kept->sighting.count += !scanner->rereading;
}

/* What follows "//", up to the port or path, without a user's name. */
static struct bytes host_of(struct bytes rest)
{
    struct bytes authority = bytes_first(rest, LONGEST_USER + LONGEST_HOST);
    authority.size = search_any(authority, 0, BYTES("/?#\\ \n\"'<>"));
    struct bytes host = bytes_after_last(authority, '@');
    if (bytes_starts(host, BYTES("[")))
        return bytes_first(host, bytes_until(host, ']').size + 1);
    size_t size = 0;
    while (size < host.size && (isalnum(host.data[size]) || host.data[size] >= 0x80 ||
                                (size && host.data[size] && strchr("-._", host.data[size]))))
        size++;
    while (size && host.data[size - 1] == '.')
        size--;
    return bytes_first(host, size);
}

static void note_host(struct scanner *scanner, size_t colon, size_t end)
{
    struct bytes before = syntax_span(&scanner->syntax, colon > 5 ? colon - 5 : 0, colon);
    struct bytes rest = syntax_span(&scanner->syntax, colon, end);
    static const char *const schemes[] = {"http", "https", "ws", "wss", "ftp", "ssh", "git", "tcp"};
    bool remote = false;
    for (size_t i = 0; i < COUNT_OF(schemes) && !remote; i++)
        remote = bytes_is_nocase(bytes_from(before, before.size - strlen(schemes[i])), schemes[i]);
    if (!remote || !bytes_consume(&rest, BYTES("://")))
        return;
    struct bytes host = host_of(rest);
    if (bytes_until(host, '.').size == host.size && !bytes_is(host, "localhost") &&
        !(bytes_starts(host, BYTES("[")) && bytes_ends(host, BYTES("]")) &&
          bytes_contains(host, BYTES(":"))))
        return;
    char *lower = arena_string(&scanner->scratch, host);
    for (size_t i = 0; i < host.size; i++)
        lower[i] = (char)tolower(host.data[i]);
    scanner_note(scanner, (struct candidate){{TOPIC_HOST, bytes_of(lower, host.size)}, colon});
}

static void read_content(struct pass *pass, size_t start, size_t end)
{
    const struct syntax *syntax = &pass->scanner->syntax;
    if (end < start + pass->listener->shortest || !pass->listener->hear)
        return;
    pass->listener->hear(pass->listener->context, syntax_span(syntax, start, end));
    while (pass->next_url < end) {
        if (pass->next_url >= start)
            note_host(pass->scanner, pass->next_url, end);
        size_t from = pass->next_url < start ? start : pass->next_url + 1;
        pass->next_url = search_pair(syntax->text, from, ':', '/');
    }
}

static size_t read_string(struct pass *pass, size_t at)
{
    size_t end = syntax_skip_string(&pass->scanner->syntax, at);
    struct bytes text = pass->scanner->syntax.text;
    if (text.data[end - 1] != text.data[at] && at >= pass->retried_until) {
        /* It was no string, then, and the rest of its line may be code. */
        pass->retried_until = end;
        return at + 1;
    }
    read_content(pass, at + 1, end - 1);
    reach_string(pass->scanner, at, end);
    return end;
}

static size_t read_template(struct pass *pass, size_t at)
{
    bool open;
    size_t end = syntax_skip_template(&pass->scanner->syntax, at, &open);
    read_content(pass, at + 1, end - 1 - open);
    if (open) {
        if (pass->depth == pass->braces.count)
            (void)LIST_PUSH(&pass->scanner->scratch, &pass->braces);
        pass->depth++;
    } else {
        reach_template_end(pass->scanner, at, end);
    }
    return end;
}

/* Braces matter only inside a substitution, to find its end. */
static size_t read_brace(struct pass *pass, size_t at, uint8_t byte)
{
    bool opening = byte == '{';
    if (!pass->depth || (!opening && byte != '}'))
        return at + 1;
    size_t *open = &pass->braces.items[pass->depth - 1];
    if (!opening && *open == 0) {
        pass->depth--;
        return read_template(pass, at);
    }
    *open = opening ? *open + 1 : *open - 1;
    return at + 1;
}

static size_t read_word(struct scanner *scanner, size_t at)
{
    const struct syntax *syntax = &scanner->syntax;
    uint8_t before = syntax_byte(syntax, at - 1);
    if (before == '#' || (before < 0x80 && syntax_is_word(before)))
        return at + 1;
    size_t end = syntax_word_end(syntax, at + 1);
    const struct known_word *word = vocabulary_word(syntax_span(syntax, at, end));
    if (word)
        reach_word(scanner, word, at, end);
    return end;
}

/* A name may be spelled with escapes, such as \u0065 for "e". `at` is the first of them. */
static size_t read_escaped_word(struct scanner *scanner, size_t at)
{
    const struct syntax *syntax = &scanner->syntax;
    size_t end = at;
    while (syntax_byte(syntax, end) == '\\' && syntax_byte(syntax, end + 1) == 'u') {
        if (syntax_byte(syntax, end + 2) == '{')
            end = syntax_word_end(syntax, end + 3);
        end = syntax_word_end(syntax, end < syntax->text.size ? end + 1 : end);
    }
    if (end == at)
        return at + 1;
    size_t start = at - syntax_word_before(syntax, at).size;
    const struct known_word *word =
        vocabulary_word(syntax_unescape(&scanner->scratch, syntax_span(syntax, start, end)));
    if (word)
        reach_word(scanner, word, start, end);
    return end;
}

static size_t read_dashes(struct pass *pass, size_t at)
{
    size_t start = syntax_html_comment(&pass->scanner->syntax, at);
    if (start == BYTES_NOT_FOUND)
        return at + 1;
    pass->met_html_comment = true;
    return pass->html_comments ? syntax_skip_line(&pass->scanner->syntax, start) : at + 1;
}

static bool has_regex_flags(const struct syntax *syntax, size_t at)
{
    for (size_t end = syntax_word_end(syntax, at); at < end; at++)
        if (!strchr("dgimsuvy", syntax->text.data[at]))
            return false;
    return true;
}

/* Reads on for a while as if the slash were of the other kind, so that a wrong guess hides less. */
static void read_other_way(struct pass *pass, size_t slash, bool as_regex)
{
    struct scanner *scanner = pass->scanner;
    const struct scanner before = *scanner;
    scanner->syntax.text = bytes_first(scanner->syntax.text, slash + DOUBT_REACH);
    size_t at = as_regex ? syntax_skip_regex(&scanner->syntax, slash) : slash + 1;
    if (!as_regex || (at > slash + 1 && has_regex_flags(&scanner->syntax, at))) {
        pass->doubted_until = slash + DOUBT_SPACING;
        scanner->import_end = 0; /* or each reading could go back over one long clause */
        scanner->rereading = true;
        read_from(&(struct pass){scanner, &deaf, .doubted_until = SIZE_MAX}, at,
                  &(struct error){0});
    }
    scanner->syntax = before.syntax;
    scanner->rereading = before.rereading;
    scanner->import_end = before.import_end;
    scanner->load_end = before.load_end;
    scanner->load_family = before.load_family;
}

static size_t read_slash(struct pass *pass, size_t at)
{
    size_t end = syntax_skip_slash(&pass->scanner->syntax, at);
    if (pass->scanner->syntax.doubtful && at >= pass->doubted_until)
        read_other_way(pass, at, end == at + 1);
    return end;
}

static bool read_from(struct pass *pass, size_t at, struct error *error)
{
    struct scanner *scanner = pass->scanner;
    const struct bytes text = scanner->syntax.text;
    struct sifting sifting = {vocabulary_sieve(), text};
    const uint64_t deepest = limit_of(LIMIT_DEPTH);
    const uint64_t most = limit_of(LIMIT_SIGHTINGS);
    while (pass->depth <= deepest && scanner->candidates.count <= most &&
           (at = sieve_next(&sifting, at, pass->depth > 0)) < text.size) {
        uint8_t byte = text.data[at];
        at = byte == '"' || byte == '\'' ? read_string(pass, at)
             : syntax_is_word(byte)      ? read_word(scanner, at)
             : byte == '/'               ? read_slash(pass, at)
             : byte == '`'               ? read_template(pass, at)
             : byte == '-'               ? read_dashes(pass, at)
             : byte == '\\'              ? read_escaped_word(scanner, at)
                                         : read_brace(pass, at, byte);
    }
    return limit_allows(LIMIT_DEPTH, pass->depth, error) &&
           limit_allows(LIMIT_SIGHTINGS, scanner->candidates.count, error);
}

/* Nothing in a file says for sure whether it is a module, so HTML comments are read both ways. */
static bool read_all(struct scanner *scanner, const struct string_listener *listener,
                     struct error *error)
{
    const struct bytes text = scanner->syntax.text;
    struct pass pass = {scanner, listener};
    bool whole = read_from(&pass, syntax_start(text), error);
    if (whole && pass.met_html_comment) {
        pass = (struct pass){scanner, &deaf, .html_comments = true};
        scanner->syntax = (struct syntax){text};
        scanner->import_end = scanner->load_end = 0;
        scanner->rereading = true;
        whole = read_from(&pass, syntax_start(text), error);
    }
    scanner->syntax.unclosed |= whole && pass.depth;
    return whole && (!scanner->syntax.ran_out ||
                     error_set(error, "a template or comment has no end, so code may have been "
                                      "taken for a part of one"));
}

static int compare_offsets(const void *left, const void *right)
{
    const struct candidate *a = *(const struct candidate *const *)left;
    const struct candidate *b = *(const struct candidate *const *)right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : bytes_compare(a->sighting.name, b->sighting.name);
}

static void keep_sightings(struct arena *arena, struct scanner *scanner, struct script *script)
{
    struct map used = {0};
    for (size_t i = 0; i < scanner->candidates.count; i++) {
        const struct candidate *candidate = scanner->candidates.items[i];
        if (candidate->needs && !candidate->imported)
            map_add(&scanner->scratch, &used, candidate->sighting.name);
    }
    LIST_SORT(&scanner->candidates, compare_offsets);
    struct line_counter lines = {scanner->syntax.text, 1};
    for (size_t i = 0; i < scanner->candidates.count; i++) {
        const struct candidate *candidate = scanner->candidates.items[i];
        struct sighting sighting = candidate->sighting;
        if ((candidate->needs && !(scanner->families >> candidate->needs & 1)) ||
            (candidate->imported && map_get(&used, sighting.name)))
            continue;
        sighting.count += !sighting.count;
        sighting.name = arena_copy(arena, sighting.name);
        sighting.detail = arena_copy(arena, sighting.detail);
        sighting.line = syntax_line(&lines, scanner->syntax.text.data + candidate->offset);
        *LIST_PUSH(arena, &script->sightings) = sighting;
    }
}

bool script_read(struct arena *arena, struct bytes text, const struct string_listener *listener,
                 struct script *script, struct error *error)
{
    struct scanner *scanner = &(struct scanner){.syntax.text = text};
    bool whole = read_all(scanner, listener, error);

    *script = (struct script){.loads = arena_copy(arena, buffer_bytes(&scanner->loads)),
                              .irregular = whole && scanner->syntax.unclosed};
    keep_sightings(arena, scanner, script);
    buffer_free(&scanner->key);
    buffer_free(&scanner->loads);
    arena_free(&scanner->scratch);
    return whole;
}

bool script_is_javascript(struct bytes path, struct bytes text)
{
    if (module_path_is_typescript(path) && !module_path_is_declaration(path))
        return true;
    struct bytes extension = bytes_after_last(path, '.');
    static const char *const extensions[] = {"js", "cjs", "mjs", "jsx"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (extension.size < path.size && bytes_is_nocase(extension, extensions[i]))
            return true;
    struct bytes line = bytes_until(bytes_first(text, 256), '\n');
    if (!bytes_consume(&line, BYTES("#!")))
        return false;
    for (struct bytes word; bytes_split(&line, ' ', &word);)
        if (syntax_is_one_of(bytes_after_last(bytes_trim(word), '/'), "node nodejs bun deno"))
            return true;
    return false;
}
