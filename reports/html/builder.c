/* The form is written here, so that it can be read without scripts; builder.js makes the card. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/html/markup.h"
#include "reports/html/parts.h"
#include "reports/json.h"

static const char *title_of(const char *name)
{
    static const char *const titles[][2] = {
        {"linux", "Linux"}, {"macos", "macOS"},  {"windows", "Windows"}, {"fs", "Filesystem"},
        {"net", "Network"}, {"proc", "Process"}, {"ui", "Interface"},    {"cleanup", "Cleanup"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcmp(name, titles[i][0]) == 0)
            return titles[i][1];
    return name;
}

static const char *basis_of(const json_t *card)
{
    if (doc_text_is(card, "backend.basis", "documented"))
        return "documented default, not probed";
    return doc_text_is(card, "backend.basis", "inspection") ? "seen in the archive, not probed"
                                                            : "no default is known";
}

static void write_hosts(struct buffer *out, struct page *page, json_t *hosts)
{
    const char *checked = " checked";
    const char *key;
    json_t *card;
    buffer_add_text(out, "<fieldset class=\"hosts\"><legend>Host class</legend>\n");
    json_object_foreach (hosts, key, card) {
        const char *host = page_value(page, card, "host");
        const char *backend = page_value(page, card, "backend.name");
        markup_fill(out,
                    "<label><input type=\"radio\" name=\"host\" value=\"$\"$><b>$</b>"
                    "<span class=\"code\">$</span><small>$</small></label>\n",
                    host, checked, title_of(host), *backend ? backend : "unknown", basis_of(card));
        checked = "";
    }
    buffer_add_text(out, "</fieldset>\n");
}

static void write_tests(struct buffer *out, struct page *page, const json_t *tests)
{
    const char *area = NULL;
    size_t i;
    const json_t *test;
    buffer_add_text(out, "<fieldset><legend>Required negative tests <span class=\"scripted\">"
                         "<button type=\"button\" id=\"all\">All</button> "
                         "<button type=\"button\" id=\"none\">None</button></span></legend>\n"
                         "<div class=\"tests\"><div>");
    json_array_foreach (tests, i, test) {
        if (json_is_true(doc_at(test, "grant")))
            continue;
        const char *next = page_value(page, test, "area");
        if (!area || strcmp(area, next) != 0)
            markup_fill(out, area ? "</div><div><h3>$</h3>\n" : "<h3>$</h3>\n", title_of(next));
        area = next;
        const char *id = page_value(page, test, "id");
        markup_fill(out,
                    "<label><input type=\"checkbox\" name=\"test\" value=\"$\" checked>"
                    "<span>$<small class=\"warn\"></small></span> <small class=\"code\">$</small>"
                    "</label>\n",
                    id, page_value(page, test, "title"), id);
    }
    buffer_add_text(out,
                    "</div></div><p class=\"quiet\">Every card also tests the granted accesses, "
                    "so that a sandbox which runs nothing cannot pass.</p></fieldset>\n");
}

static void write_settings(struct buffer *out, struct page *page, const json_t *settings)
{
    size_t i;
    const json_t *setting;
    buffer_add_text(out, "<details class=\"scripted\"><summary>Policy to request</summary>"
                         "<div class=\"settings\">\n");
    json_array_foreach (settings, i, setting) {
        markup_fill(out, "<label>$ <select name=\"$\">", page_value(page, setting, "title"),
                    page_value(page, setting, "key"));
        size_t j;
        const json_t *choice;
        json_array_foreach (doc_at(setting, "choices"), j, choice)
            markup_fill(out, "<option>$</option>", page_value(page, choice, NULL));
        buffer_add_text(out, "</select></label>\n");
    }
    buffer_add_text(out, "</div></details>\n");
}

static const char introduction[] =
    "<form id=\"builder\" autocomplete=\"off\">\n"
    "<p class=\"notice\">This page defines a test. It has probed nothing: only "
    "<code>assay-trial</code> launches the sandbox, and only when you give it this archive's "
    "digest.</p>\n<ol class=\"route\">"
    "<li class=\"chosen\"><b>Select host</b><output id=\"route-host\">your choice</output></li>"
    "<li><b>Probe backend</b><output id=\"route-backend\">planned</output></li>"
    "<li><b>Run denials</b><output id=\"route-tests\">planned</output></li>"
    "<li><b>Close receipt</b><span>written by the trial</span></li></ol>\n";

static const char result[] =
    "<p class=\"unscripted\">Without scripts, <code>assay card</code> writes the same card.</p>\n"
    "<div class=\"scripted\"><p id=\"caution\" class=\"warn\" role=\"status\"></p>\n"
    "<h3>Card <button type=\"button\" id=\"copy-card\">Copy card</button> "
    "<button type=\"button\" id=\"download\">Download card.json</button></h3>"
    "<pre id=\"card\" tabindex=\"0\"></pre>\n"
    "<h3>Trial command <button type=\"button\" id=\"copy-command\">Copy command</button></h3>"
    "<pre id=\"command\"></pre><p id=\"copied\" role=\"status\"></p></div>\n</form>\n";

void html_card_builder(struct buffer *out, struct page *page, const json_t *report)
{
    const json_t *templates = doc_at(report, "card_templates");
    buffer_add_text(out, introduction);
    write_hosts(out, page, doc_at(templates, "hosts"));
    write_tests(out, page, doc_at(templates, "tests"));
    write_settings(out, page, doc_at(templates, "settings"));
    buffer_add_text(out, result);
    buffer_add_text(out, "<script type=\"application/json\" id=\"templates\">");
    json_render(out, templates, LAYOUT_IN_HTML);
    buffer_add_text(out, "</script>\n");
}
