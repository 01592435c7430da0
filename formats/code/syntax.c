#include "formats/code/syntax.h"

#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "formats/code/search.h"

#include <ctype.h>

/* How far back the "(" of a condition is looked for. */
enum { CONDITION_REACH = 160 };

__extension__ const bool syntax_word_bytes[256] = {
    ['$'] = true, ['0' ... '9'] = true, ['A' ... 'Z'] = true,
    ['_'] = true, ['a' ... 'z'] = true, [0x80 ... 0xff] = true,
};

size_t syntax_start(struct bytes text)
{
    struct bytes code = text_without_bom(text);
    size_t start = text.size - code.size;
    return bytes_starts(code, BYTES("#!")) ? search_any(text, start, BYTES("\n\r")) : start;
}

static bool is_line_separator(const struct syntax *syntax, size_t at)
{
    return syntax_byte(syntax, at) == 0xe2 && syntax_byte(syntax, at + 1) == 0x80 &&
           (syntax_byte(syntax, at + 2) | 1) == 0xa9;
}

size_t syntax_wide_space(const struct syntax *syntax, size_t at)
{
    struct bytes rest = bytes_from(syntax->text, at);
    if (syntax_byte(syntax, at) < 0x80)
        return 0;
    uint32_t c = text_next(&rest);
    bool space = c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 ||
                 c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000 || c == 0xfeff;
    return space ? syntax->text.size - rest.size - at : 0;
}

size_t syntax_word_end(const struct syntax *syntax, size_t at)
{
    for (uint8_t byte; syntax_is_word(byte = syntax_byte(syntax, at)); at++)
        if (byte >= 0xc2 && syntax_wide_space(syntax, at))
            break;
    return at;
}

size_t syntax_skip_string(struct syntax *syntax, size_t at)
{
    const uint8_t stops[] = {syntax->text.data[at], '\\', '\n'};
    for (at++;; at += 2) {
        at = search_any(syntax->text, at, bytes_of(stops, sizeof stops));
        uint8_t byte = syntax_byte(syntax, at);
        if (byte == stops[0])
            return at + 1;
        if (byte != '\\')
            break;
        at += syntax_byte(syntax, at + 1) == '\r' && syntax_byte(syntax, at + 2) == '\n';
    }
    syntax->unclosed = true;
    return at;
}

size_t syntax_skip_template(struct syntax *syntax, size_t at, bool *open)
{
    for (at++;; at++) {
        at = search_any(syntax->text, at, BYTES("`$\\"));
        uint8_t byte = syntax_byte(syntax, at);
        *open = byte == '$' && syntax_byte(syntax, at + 1) == '{';
        if (*open || byte == '`')
            return at + 1 + *open;
        if (!byte)
            break;
        at += byte == '\\';
    }
    syntax->unclosed = syntax->ran_out = true;
    return at;
}

/* U+2028 and U+2029 end a line too, and code could hide behind them. */
static size_t line_end(const struct syntax *syntax, size_t at)
{
    for (;; at++) {
        at = search_any(syntax->text, at, BYTES("\n\r\xe2"));
        if (syntax_byte(syntax, at) != 0xe2 || is_line_separator(syntax, at))
            return at;
    }
}

static size_t note_comment(struct syntax *syntax, size_t start, size_t end)
{
    syntax->comments_start = syntax_back(syntax, start);
    return syntax->comments_end = end;
}

size_t syntax_skip_line(struct syntax *syntax, size_t at)
{
    return note_comment(syntax, at, line_end(syntax, at));
}

size_t syntax_skip_comment(struct syntax *syntax, size_t at)
{
    uint8_t second = syntax_byte(syntax, at + 1);
    if (second != '*')
        return second == '/' ? syntax_skip_line(syntax, at) : at;
    size_t end = search_pair(syntax->text, at + 2, '*', '/');
    if (end < syntax->text.size)
        end += 2;
    else
        syntax->unclosed = syntax->ran_out = true;
    return note_comment(syntax, at, end);
}

static bool starts_line(const struct syntax *syntax, size_t at)
{
    size_t before = syntax_back(syntax, at);
    struct syntax so_far = {bytes_first(syntax->text, at)};
    return !before || line_end(&so_far, before) < at;
}

size_t syntax_html_comment(const struct syntax *syntax, size_t at)
{
    if (at >= 2 && bytes_starts(bytes_from(syntax->text, at - 2), BYTES("<!--")))
        return at - 2;
    return bytes_starts(bytes_from(syntax->text, at), BYTES("-->")) && starts_line(syntax, at)
               ? at
               : BYTES_NOT_FOUND;
}

/* The bytes in a space that ends at `end`, or 0. */
static size_t space_before(const struct syntax *syntax, size_t end)
{
    uint8_t last = syntax->text.data[end - 1];
    if (last < 0x80)
        return last <= ' ';
    for (size_t size = 2; size <= 3 && size <= end; size++)
        if (syntax_wide_space(syntax, end - size) == size)
            return size;
    return 0;
}

size_t syntax_back(const struct syntax *syntax, size_t at)
{
    for (size_t size; at && (size = space_before(syntax, at));)
        at -= size;
    return at > syntax->comments_start && at <= syntax->comments_end ? syntax->comments_start : at;
}

struct bytes syntax_word_before(const struct syntax *syntax, size_t end)
{
    size_t start = end;
    while (start && syntax_is_word(syntax->text.data[start - 1]) && !space_before(syntax, start))
        start--;
    return syntax_span(syntax, start, end);
}

static bool is_keyword_before(const struct syntax *syntax, size_t end, const char *keywords)
{
    struct bytes word = syntax_word_before(syntax, end);
    return word.size > 1 && syntax_byte(syntax, end - word.size - 1) != '.' &&
           syntax_is_one_of(word, keywords);
}

/* True if the ")" before `end` closes the head of an `if` or a loop. */
static bool closes_condition(struct syntax *syntax, size_t end)
{
    size_t depth = 0;
    for (size_t at = end; at && end - at < CONDITION_REACH; at--) {
        uint8_t byte = syntax->text.data[at - 1];
        /* A literal or comment may hold parentheses that do not count. */
        syntax->doubtful |= byte == '"' || byte == '\'' || byte == '`' || byte == '/';
        depth += byte == ')';
        if (byte == '(' && --depth == 0)
            return is_keyword_before(syntax, syntax_back(syntax, at - 1),
                                     "if while for with await");
    }
    syntax->doubtful = true;
    return false;
}

static bool word_expects_operand(struct syntax *syntax, size_t end)
{
    if (is_keyword_before(syntax, end,
                          "return typeof case in void delete throw new else do instanceof default "
                          "extends break continue debugger"))
        return true;
    /* These may be the names of variables too. */
    bool keyword = is_keyword_before(syntax, end, "of yield await");
    syntax->doubtful |= keyword;
    return keyword;
}

/* The grammar decides whether a slash divides; the token before it nearly always tells. */
static bool expects_operand(struct syntax *syntax, size_t at)
{
    size_t end = syntax_back(syntax, at);
    uint8_t last = syntax_byte(syntax, end - 1);
    uint8_t earlier = syntax_byte(syntax, end - 2);
    /* A line's end may have ended a statement, as in `import "a"` or `let a`. */
    syntax->doubtful = end < at && last != '(' && last != ',' && last != '=' && last != ':' &&
                       starts_line(syntax, at);
    switch (last) {
    case ']':
    case '"':
    case '\'':
    case '`':
        return false;
    case ')':
        return closes_condition(syntax, end);
    case '+':
    case '-':
        syntax->doubtful = earlier == last;
        return earlier != last;
    case '.':
        return earlier == last;
    case '!': /* TypeScript's `a! / b` */
        return earlier != ']' &&
               (!syntax_is_word(earlier) || word_expects_operand(syntax, end - 1));
    case '/': /* a division or the end of a regular expression */
        return syntax->doubtful = true;
    case '<': /* JSX's closing tag */
        syntax->doubtful = end == at;
        return end != at;
    case '}': /* a block or an object; JSX's empty element */
        syntax->doubtful = true;
        return syntax_byte(syntax, at + 1) != '>';
    default:
        return !syntax_is_word(last) || word_expects_operand(syntax, end);
    }
}

size_t syntax_skip_regex(struct syntax *syntax, size_t at)
{
    const size_t start = at;
    bool in_class = false;
    for (at++;; at++) {
        at = search_any(syntax->text, at, BYTES("/\\[]\n"));
        uint8_t byte = syntax_byte(syntax, at);
        if (byte == '/' && !in_class)
            return at + 1;
        if (!byte || byte == '\n') {
            syntax->no_regex_until = at;
            return start + 1;
        }
        at += byte == '\\';
        in_class = byte == '[' || (in_class && byte != ']');
    }
}

size_t syntax_skip_slash(struct syntax *syntax, size_t at)
{
    size_t end = syntax_skip_comment(syntax, at);
    syntax->doubtful = false;
    if (end != at)
        return end;
    return at >= syntax->no_regex_until && expects_operand(syntax, at)
               ? syntax_skip_regex(syntax, at)
               : at + 1;
}

/*
 * Takes the digits of an escape such as `x41`, `u{41}` or `101` off `rest`, if it starts with one.
 */
static bool take_code_point(struct bytes *rest, uint64_t *value)
{
    struct bytes after = *rest;
    struct bytes digits = {after.data};
    unsigned base = 16;
    bool braced = bytes_consume(&after, BYTES("u{"));
    if (braced) {
        digits.data = after.data;
        while (digits.size < after.size && isxdigit(after.data[digits.size]))
            digits.size++;
    } else if (bytes_consume(&after, BYTES("u"))) {
        digits = bytes_first(after, 4);
    } else if (bytes_consume(&after, BYTES("x"))) {
        digits = bytes_first(after, 2);
    } else {
        base = 8;
        struct bytes most = bytes_first(after, after.data[0] < '4' ? 3 : 2);
        while (digits.size < most.size && most.data[digits.size] - (unsigned)'0' < base)
            digits.size++;
    }
    if (!digits.size || !bytes_to_number(digits, base, value) || *value > 0x10ffff)
        return false;
    *rest = bytes_from(after, digits.size + braced);
    return true;
}

/* Takes what follows a backslash off `rest`. */
static void add_escape(struct buffer *out, struct bytes *rest)
{
    static const char *const line_ends[] = {"\r\n", "\n", "\r", "\u2028", "\u2029"};
    for (size_t i = 0; i < COUNT_OF(line_ends); i++)
        if (bytes_consume(rest, bytes_str(line_ends[i])))
            return;
    uint64_t value;
    if (take_code_point(rest, &value)) {
        text_add_character(out, (uint32_t)value);
        return;
    }
    uint8_t letter = rest->data[0];
    *rest = bytes_from(*rest, 1);
    static const char letters[] = "bfnrtv";
    const char *control = letter ? strchr(letters, letter) : NULL;
    buffer_add_byte(out, control ? (uint8_t) "\b\f\n\r\t\v"[control - letters] : letter);
}

struct bytes syntax_unescape(struct arena *arena, struct bytes content)
{
    if (bytes_until(content, '\\').size == content.size)
        return content;
    struct buffer out = {0};
    for (struct bytes plain; bytes_split(&content, '\\', &plain);) {
        buffer_add(&out, plain);
        if (content.size)
            add_escape(&out, &content);
    }
    struct bytes copy = arena_copy(arena, buffer_bytes(&out));
    buffer_free(&out);
    return copy;
}

bool syntax_is_one_of(struct bytes word, const char *words)
{
    while (word.size) {
        size_t same = 0;
        while (same < word.size && words[same] > ' ' && (uint8_t)words[same] == word.data[same])
            same++;
        if (same == word.size && words[same] <= ' ')
            return true;
        words = strchr(words + same, ' ');
        if (!words)
            break;
        words++;
    }
    return false;
}

size_t syntax_line(struct line_counter *counter, const uint8_t *place)
{
    if (place > counter->rest.data) {
        size_t distance = (size_t)(place - counter->rest.data);
        counter->line += search_count(bytes_first(counter->rest, distance), '\n');
        counter->rest = bytes_from(counter->rest, distance);
    }
    return counter->line;
}
