#include "reports/html/html.h"

#include "formats/base/digest.h"
#include "reports/html/assets.h"
#include "reports/html/markup.h"
#include "reports/html/outline.h"

enum { MOST_OPEN = 4 }; /* sections in a chapter that folds */

static void allow_source(struct buffer *out, struct bytes source)
{
    struct digest digest = digest_of(DIGEST_SHA256, source);
    buffer_add_text(out, " 'sha256-");
    base64_encode(out, digest_bytes(&digest));
    buffer_add_byte(out, '\'');
}

static void write_source(struct buffer *out, const char *tag, struct bytes source)
{
    buffer_printf(out, "<%s>%.*s</%s>\n", tag, BYTES_ARG(source), tag);
}

static void write_head(struct buffer *out, const struct outline *outline)
{
    /* Should any text escape its quoting, the browser still runs and loads nothing of it. */
    buffer_add_text(out,
                    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
                    " base-uri 'none'; form-action 'none'; img-src data:;"
                    " require-trusted-types-for 'script'; style-src");
    allow_source(out, html_style());
    buffer_add_text(out, "; script-src");
    allow_source(out, html_search_script());
    allow_source(out, html_builder_script());
    markup_fill(out,
                "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<link rel=\"icon\" href=\"data:,\">\n<title>$ · assay</title>\n",
                outline->answers.title);
    write_source(out, "style", html_style());
    write_source(out, "script", html_search_script());
    if (outline->has_builder)
        write_source(out, "script", html_builder_script());
    buffer_add_text(out, "</head>\n");
}

static void write_navigation(struct buffer *out, const struct outline *outline)
{
    buffer_add_text(
        out,
        "<nav aria-label=\"Sections\">\n<a class=\"skip\" href=\"#summary\">Skip to the summary</a>"
        "<b class=\"brand\">assay</b>\n<div class=\"scripted\" role=\"search\">"
        "<input id=\"search\" type=\"search\" aria-label=\"Search this page\" "
        "placeholder=\"Search  /\" autocomplete=\"off\" spellcheck=\"false\">"
        "<p id=\"matches\" role=\"status\"></p></div>\n"
        "<ul><li><a href=\"#summary\">Summary</a></li>\n");
    for (size_t i = 0; i < outline->chapters.count; i++) {
        buffer_printf(out, "<li><a href=\"#section-%zu\">", i + 1);
        markup_fill(out, "$</a></li>\n", outline->chapters.items[i].title);
    }
    buffer_add_text(out, "</ul></nav>\n");
}

static bool starts_pair(const struct outline *outline, size_t index)
{
    const struct chapter *chapters = outline->chapters.items;
    return index + 1 < outline->chapters.count &&
           bytes_starts(bytes_str(chapters[index].title), BYTES("Requested")) &&
           bytes_starts(bytes_str(chapters[index + 1].title), BYTES("Observed"));
}

static void write_sections(struct buffer *out, const struct page *page,
                           const struct chapter *chapter)
{
    size_t count = 0;
    for (size_t at = chapter->start; at < chapter->end; count++)
        outline_take(page, &at, chapter->end);
    bool headed = false; /* the chapter's own heading serves, until another has come between */
    for (size_t at = chapter->start; at < chapter->end;) {
        struct chapter section = outline_take(page, &at, chapter->end);
        headed |= *section.title && strcmp(section.title, chapter->title) != 0;
        bool closed = headed && chapter->folds && count > MOST_OPEN;
        markup_fill(out,
                    closed   ? "<details class=\"part\"><summary>$</summary>\n"
                    : headed ? "<div class=\"part\"><h3>$</h3>\n"
                             : "<div class=\"part\">",
                    section.title);
        markup_blocks(out, page, section.start, section.end);
        buffer_add_text(out, closed ? "</details>\n" : "</div>\n");
    }
}

static void write_chapter(struct buffer *out, struct outline *outline, size_t index)
{
    const struct chapter *chapter = &outline->chapters.items[index];
    buffer_printf(out, "<section id=\"section-%zu\">", index + 1);
    markup_fill(out, "<h2>$</h2>\n", chapter->title);
    write_sections(out, &outline->page, chapter);
    if (chapter->extra)
        chapter->extra(out, &outline->page, outline->document);
    buffer_add_text(out, "</section>\n");
}

static void write_main(struct buffer *out, struct outline *outline)
{
    markup_fill(out, "<main>\n<header id=\"summary\"><h1>$</h1>\n", outline->answers.title);
    markup_blocks(out, &outline->page, outline->answers.start, outline->answers.end);
    buffer_add_text(out, "</header>\n");
    for (size_t i = 0; i < outline->chapters.count; i++) {
        bool paired = starts_pair(outline, i);
        buffer_add_text(out, paired ? "<div class=\"pair\">" : "");
        write_chapter(out, outline, i);
        if (paired) {
            write_chapter(out, outline, ++i);
            buffer_add_text(out, "</div>\n");
        }
    }
    markup_fill(
        out, "<footer>Written by assay " ASSAY_VERSION " from an $ document.</footer>\n</main>\n",
        page_value(&outline->page, outline->document, "schema"));
}

void html_render(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    (void)how;
    struct outline outline = {.document = json_array_get(documents, 0)};
    outline_make(&outline);
    write_head(out, &outline);
    buffer_printf(out, "<body data-fold=\"%d\">\n", MARKUP_FOLD);
    write_navigation(out, &outline);
    write_main(out, &outline);
    buffer_add_text(out, "</body>\n</html>\n");
    arena_free(&outline.page.arena);
}
