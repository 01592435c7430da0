#include "reports/html/html.h"

#include "formats/base/digest.h"
#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "inspect/model/report.h"
#include "reports/html/assets.h"
#include "reports/html/markup.h"
#include "reports/html/parts.h"
#include "reports/views/views.h"

struct section {
    const char *title;
    const struct block *blocks;
    size_t count;
    /* What follows the blocks, if anything. */
    void (*extra)(struct buffer *out, struct page *page, const json_t *document);
};

struct outline {
    struct page page;
    const json_t *document;
    struct section answers; /* its title is the page's */
    LIST_OF(struct section) sections;
    bool has_builder;
};

static void explain_rules(struct buffer *out, struct page *page, const json_t *document)
{
    struct map seen = {0};
    size_t i;
    const json_t *finding;
    buffer_add_text(out,
                    "<details><summary>What these findings mean</summary><dl class=\"rules\">");
    json_array_foreach (doc_at(document, "findings"), i, finding) {
        const struct rule *rule = rule_named(page_value(page, finding, "rule"));
        if (rule && map_add(&page->arena, &seen, bytes_str(rule->id)))
            markup_fill(out, "<div><dt class=\"code\">$</dt><dd><b>$.</b> $</dd></div>\n", rule->id,
                        rule->title, rule->explanation);
    }
    buffer_add_text(out, "</dl></details>\n");
}

/* The blocks from the heading at `*at` to the next. */
static struct section take_section(const struct page *page, size_t *at)
{
    const struct block *blocks = page->blocks.items;
    struct section section = {"assay"};
    if (*at < page->blocks.count && blocks[*at].type <= BLOCK_SECTION)
        section.title = blocks[(*at)++].spans.items[0].text;
    for (; *at < page->blocks.count && blocks[*at].type > BLOCK_SECTION; ++*at)
        if (section.count++ == 0)
            section.blocks = &blocks[*at];
    return section;
}

static void add_section(struct outline *outline, struct section section)
{
    *LIST_PUSH(&outline->page.arena, &outline->sections) = section;
}

/* The size map follows the findings, and the builder comes before what was not done. */
static void make_outline(struct outline *outline)
{
    struct page *page = &outline->page;
    bool map_due = json_array_size(doc_at(outline->document, "files")) > 0;
    outline->has_builder = doc_text_is(outline->document, "schema", SCHEMA_REPORT) &&
                           json_object_size(doc_at(outline->document, "card_templates.hosts"));
    view_document(page, outline->document, true);
    size_t at = 0;
    outline->answers = take_section(page, &at);
    while (at < page->blocks.count) {
        struct section section = take_section(page, &at);
        if (strcmp(section.title, "Findings") == 0) {
            section.extra = explain_rules;
        } else if (map_due) {
            add_section(outline, (struct section){"Size map", .extra = html_size_map});
            map_due = false;
        }
        if (at == page->blocks.count && outline->has_builder)
            add_section(outline, (struct section){"Test card", .extra = html_card_builder});
        add_section(outline, section);
    }
}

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
    for (size_t i = 0; i < outline->sections.count; i++) {
        buffer_printf(out, "<li><a href=\"#section-%zu\">", i + 1);
        markup_fill(out, "$</a></li>\n", outline->sections.items[i].title);
    }
    buffer_add_text(out, "</ul></nav>\n");
}

static bool starts_pair(const struct outline *outline, size_t index)
{
    const struct section *sections = outline->sections.items;
    return index + 1 < outline->sections.count &&
           bytes_starts(bytes_str(sections[index].title), BYTES("Requested")) &&
           bytes_starts(bytes_str(sections[index + 1].title), BYTES("Observed"));
}

static void write_section(struct buffer *out, struct outline *outline, size_t index)
{
    const struct section *section = &outline->sections.items[index];
    buffer_printf(out, "<section id=\"section-%zu\">", index + 1);
    markup_fill(out, "<h2>$</h2>\n", section->title);
    markup_blocks(out, section->blocks, section->count);
    if (section->extra)
        section->extra(out, &outline->page, outline->document);
    buffer_add_text(out, "</section>\n");
}

static void write_main(struct buffer *out, struct outline *outline)
{
    markup_fill(out, "<main>\n<header id=\"summary\"><h1>$</h1>\n", outline->answers.title);
    markup_blocks(out, outline->answers.blocks, outline->answers.count);
    buffer_add_text(out, "</header>\n");
    for (size_t i = 0; i < outline->sections.count; i++) {
        bool paired = starts_pair(outline, i);
        buffer_add_text(out, paired ? "<div class=\"pair\">" : "");
        write_section(out, outline, i);
        if (paired) {
            write_section(out, outline, ++i);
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
    make_outline(&outline);
    write_head(out, &outline);
    buffer_printf(out, "<body data-fold=\"%d\">\n", MARKUP_FOLD);
    write_navigation(out, &outline);
    write_main(out, &outline);
    buffer_add_text(out, "</body>\n</html>\n");
    arena_free(&outline.page.arena);
}
