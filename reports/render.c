#include "reports/render.h"

#include "formats/base/memory.h"
#include "inspect/model/report.h"
#include "reports/exchange.h"
#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/markdown.h"
#include "reports/text.h"

#include <strings.h>

static void render_text(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    for (size_t i = 0; i < json_array_size(documents); i++) {
        if (i)
            buffer_add_byte(out, '\n');
        text_render(out, json_array_get(documents, i), how);
    }
}

static void render_json(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    size_t count = json_array_size(documents);
    for (size_t i = 0; i < count; i++)
        json_stream(out, json_array_get(documents, i), count > 1 ? LAYOUT_COMPACT : LAYOUT_INDENTED,
                    how->drain);
}

enum { REPORT = 1, DIFF = 2, CARD = 4, RECEIPT = 8, RECEIPT_DIFF = 16, ANY = 31 };

static const struct {
    const char *schema;
    unsigned bit;
    const char *noun;
} schemas[] = {
    {SCHEMA_REPORT, REPORT, "a report"},
    {SCHEMA_DIFF, DIFF, "a diff"},
    {SCHEMA_CARD, CARD, "a test card"},
    {SCHEMA_RECEIPT, RECEIPT, "a receipt"},
    {SCHEMA_RECEIPT_DIFF, RECEIPT_DIFF, "a diff of receipts"},
};

static const struct {
    const char *name;
    const char *endings[3]; /* of file names */
    unsigned suits;
    bool single; /* one file holds one document */
    void (*render)(struct buffer *out, const json_t *documents, const struct rendering *how);
} formats[FORMAT_COUNT] = {
    [FORMAT_TEXT] = {"text", {".txt"}, ANY, .render = render_text},
    [FORMAT_JSON] = {"json", {".json", ".jsonl", ".ndjson"}, ANY, .render = render_json},
    [FORMAT_MARKDOWN] = {"markdown", {".md", ".markdown"}, ANY, .render = markdown_render},
    [FORMAT_HTML] = {"html", {".html", ".htm"}, ANY, .single = true, .render = html_render},
    [FORMAT_SARIF] = {"sarif",
                      {".sarif", ".sarif.json"},
                      REPORT | DIFF | RECEIPT_DIFF,
                      .render = sarif_render},
    [FORMAT_CYCLONEDX] = {"cyclonedx",
                          {".cdx", ".cdx.json", ".bom.json"},
                          REPORT,
                          .single = true,
                          .render = cyclonedx_render},
};

bool format_named(const char *name, enum format *format)
{
    for (enum format each = 0; each < FORMAT_COUNT; each++) {
        if (strcasecmp(name, formats[each].name) == 0) {
            *format = each;
            return true;
        }
    }
    return false;
}

bool format_of_file(const char *path, enum format *format)
{
    size_t length = strlen(path);
    size_t longest = 0;
    for (enum format each = 0; each < FORMAT_COUNT; each++) {
        for (size_t i = 0; i < COUNT_OF(formats[each].endings); i++) {
            const char *ending = formats[each].endings[i];
            size_t size = bytes_str(ending).size;
            if (size > longest && size <= length && strcasecmp(path + length - size, ending) == 0) {
                longest = size;
                *format = each;
            }
        }
    }
    return longest > 0;
}

static bool refuse(enum format format, const char *noun, unsigned bit, struct error *error)
{
    struct buffer others = {0};
    for (enum format each = 0; each < FORMAT_COUNT; each++)
        if (formats[each].suits & bit)
            buffer_printf(&others, "%s%s", others.size ? ", " : "", formats[each].name);
    error_set(error, "%s cannot be written as %s; its formats are %s", noun, formats[format].name,
              buffer_string(&others));
    buffer_free(&others);
    return false;
}

bool render_suits(enum format format, const char *schema, size_t count, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        if (!bytes_is(bytes_str(schema), schemas[i].schema))
            continue;
        if (!(formats[format].suits & schemas[i].bit))
            return refuse(format, schemas[i].noun, schemas[i].bit, error);
        return count <= 1 || !formats[format].single ||
               error_set(error, "%s describes one target, not %zu; run assay once for each",
                         formats[format].name, count);
    }
    return error_set(error, "unknown schema '%s'", schema ? schema : "");
}

bool render_takes_sealed(enum format format, bool verbose)
{
    bool shows_a_view = format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
    return shows_a_view ? !verbose : format != FORMAT_HTML;
}

void render_documents(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    formats[how->format].render(out, documents, how);
}
