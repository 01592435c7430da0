#include "formats/patch/unified.h"

#include "formats/patch/lines.h"

enum { CONTEXT = 3 };

struct position {
    uint32_t before, after;
};

struct texts {
    struct lines before, after;
};

static bool is_plain(uint8_t byte)
{
    return byte > ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

void unified_path(struct buffer *out, const char *prefix, const char *path)
{
    struct bytes name = bytes_str(path);
    size_t plain = 0;
    while (plain < name.size && is_plain(name.data[plain]))
        plain++;
    if (plain == name.size) {
        buffer_printf(out, "%s%s", prefix, path);
        return;
    }
    buffer_printf(out, "\"%s", prefix);
    for (size_t i = 0; i < name.size; i++) {
        if (is_plain(name.data[i]) || name.data[i] == ' ')
            buffer_add_byte(out, name.data[i]);
        else
            buffer_printf(out, "\\%03o", name.data[i]);
    }
    buffer_add_byte(out, '"');
}

static void write_path_line(struct buffer *out, const char *lead, const char *prefix,
                            const char *path)
{
    buffer_add_text(out, lead);
    if (path)
        unified_path(out, prefix, path);
    buffer_add_text(out, path ? "\n" : "/dev/null\n");
}

static const char *mode_of(const struct unified_file *file)
{
    return file->executable ? "100755" : "100644";
}

static void write_header(struct buffer *out, const struct unified_file *before,
                         const struct unified_file *after)
{
    buffer_add_text(out, "diff --git ");
    unified_path(out, "a/", before->path ? before->path : after->path);
    write_path_line(out, " ", "b/", after->path ? after->path : before->path);
    if (!before->path) {
        buffer_printf(out, "new file mode %s\n", mode_of(after));
    } else if (!after->path) {
        buffer_printf(out, "deleted file mode %s\n", mode_of(before));
        /* Without git's id of the empty file, GNU patch does not see that one is to go. */
        if (!before->text.size)
            buffer_add_text(out, "index e69de29..0000000\n");
    } else {
        if (before->executable != after->executable)
            buffer_printf(out, "old mode %s\nnew mode %s\n", mode_of(before), mode_of(after));
        if (strcmp(before->path, after->path) != 0) {
            write_path_line(out, "rename from ", "", before->path);
            write_path_line(out, "rename to ", "", after->path);
        }
    }
}

/* Moves past the lines that both texts have here, and counts them. */
static uint32_t pass_common(const struct texts *texts, struct position *at)
{
    uint32_t count = 0;
    for (; at->before < texts->before.count && at->after < texts->after.count &&
           texts->before.kept[at->before] && texts->after.kept[at->after];
         count++)
        *at = (struct position){at->before + 1, at->after + 1};
    return count;
}

static uint32_t next_kept(const struct lines *lines, uint32_t at)
{
    while (at < lines->count && !lines->kept[at])
        at++;
    return at;
}

static bool at_end(const struct texts *texts, struct position at)
{
    return at.before == texts->before.count && at.after == texts->after.count;
}

static void write_line(struct buffer *out, uint8_t mark, const struct lines *lines, uint32_t index)
{
    struct bytes line = lines_at(lines, index);
    buffer_add_byte(out, mark);
    buffer_add(out, line);
    if (!bytes_ends(line, BYTES("\n")))
        buffer_add_text(out, "\n\\ No newline at end of file\n");
}

static void write_span(struct buffer *out, const char *lead, uint32_t from, uint32_t to)
{
    buffer_printf(out, "%s%u", lead, to > from ? from + 1 : from);
    if (to - from != 1)
        buffer_printf(out, ",%u", to - from);
}

static void write_hunk(struct buffer *out, const struct texts *texts, struct position at,
                       struct position end)
{
    write_span(out, "@@ -", at.before, end.before);
    write_span(out, " +", at.after, end.after);
    buffer_add_text(out, " @@\n");
    while (at.before < end.before || at.after < end.after) {
        if (at.before < end.before && !texts->before.kept[at.before]) {
            write_line(out, '-', &texts->before, at.before++);
        } else if (!texts->after.kept[at.after]) {
            write_line(out, '+', &texts->after, at.after++);
        } else {
            write_line(out, ' ', &texts->before, at.before++);
            at.after++;
        }
    }
}

static uint32_t context_of(uint32_t common)
{
    return common < CONTEXT ? common : CONTEXT;
}

static void write_hunks(struct buffer *out, const struct texts *texts)
{
    struct position at = {0};
    uint32_t common = pass_common(texts, &at);
    while (!at_end(texts, at)) {
        struct position start = {at.before - context_of(common), at.after - context_of(common)};
        do {
            at = (struct position){next_kept(&texts->before, at.before),
                                   next_kept(&texts->after, at.after)};
            common = pass_common(texts, &at);
        } while (common <= 2 * CONTEXT && !at_end(texts, at));
        uint32_t unused = common - context_of(common);
        write_hunk(out, texts, start, (struct position){at.before - unused, at.after - unused});
    }
}

void unified_write(struct buffer *out, const struct unified_file *before,
                   const struct unified_file *after)
{
    bool same_text = bytes_equal(before->text, after->text);
    if (same_text && before->path && after->path && strcmp(before->path, after->path) == 0 &&
        before->executable == after->executable)
        return;
    write_header(out, before, after);
    if (same_text)
        return;
    write_path_line(out, "--- ", "a/", before->path);
    write_path_line(out, "+++ ", "b/", after->path);

    struct arena arena = {0};
    struct texts texts = {lines_split(&arena, before->text), lines_split(&arena, after->text)};
    lines_compare(&arena, &texts.before, &texts.after);
    write_hunks(out, &texts);
    arena_free(&arena);
}
