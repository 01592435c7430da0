#include "formats/base/doc.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "reports/json.h"
#include "reports/markdown.h"
#include "reports/text.h"
#include "reports/views/views.h"

/* An operand is a rule's id, or its area: what comes before the dot. */
static bool is_named(const struct rule *rule, const char *name)
{
    struct bytes id = bytes_str(rule->id);
    return bytes_is_nocase(id, name) || bytes_is_nocase(bytes_until(id, '.'), name);
}

/* All of them for a NULL name. False if it names none. */
static bool add_rules(json_t *rules, const char *name)
{
    size_t before = json_array_size(rules);
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++)
        if (!name || is_named(rule, name))
            json_array_append_new(
                rules, json_pack("{s:s, s:s, s:s, s:s, s:b, s:b}", "id", rule->id, "severity",
                                 severity_name(rule->severity), "title", rule->title, "explanation",
                                 rule->explanation, "incomplete", rule->incomplete, "waivable",
                                 !rule->unwaivable));
    return json_array_size(rules) > before;
}

static void list_rules(struct page *page, const json_t *rules)
{
    size_t i;
    const json_t *rule;
    page_table(page, "Rule", "Severity", "Title", NULL);
    json_array_foreach (rules, i, rule) {
        page_add(page, TONE_PLAIN, "%s", doc_text(rule, "id"));
        page_add(page, view_severity_tone(rule), "%s", doc_text(rule, "severity"));
        page_add(page, TONE_PLAIN, "%s", doc_text(rule, "title"));
    }
    page_line(page, TONE_QUIET, "assay rules RULE explains one, and --verbose all of them.");
}

static void explain_rules(struct page *page, const json_t *rules)
{
    size_t i;
    const json_t *rule;
    json_array_foreach (rules, i, rule) {
        page_section(page, "%s: %s", doc_text(rule, "id"), doc_text(rule, "title"));
        page_field(page, "Severity", view_severity_tone(rule), "%s", doc_text(rule, "severity"));
        if (json_is_true(doc_at(rule, "incomplete")))
            page_add(page, TONE_PLAIN, "; makes the report incomplete");
        if (json_is_false(doc_at(rule, "waivable")))
            page_add(page, TONE_PLAIN, "; cannot be waived");
        page_field(page, "Meaning", TONE_PLAIN, "%s", doc_text(rule, "explanation"));
    }
}

static enum status write_rules(const struct options *options, const json_t *rules)
{
    struct page page = {0};
    struct buffer out = {0};
    struct rendering how = command_rendering(options);
    (options->verbose || options->operand_count ? explain_rules : list_rules)(&page, rules);
    if (how.format == FORMAT_JSON)
        json_render(&out, rules, LAYOUT_INDENTED);
    else if (how.format == FORMAT_MARKDOWN)
        markdown_print(&out, &page);
    else if (how.format == FORMAT_TEXT)
        text_render_page(&out, &page, &how);
    enum status status =
        out.size ? command_write(options, buffer_bytes(&out))
                 : program_fail(STATUS_USAGE, "rules are written as text, json or markdown");
    buffer_free(&out);
    arena_free(&page.arena);
    return status;
}

enum status command_rules(const struct options *options)
{
    json_t *rules = json_array();
    enum status status = STATUS_OK;
    if (!options->operand_count)
        add_rules(rules, NULL);
    for (size_t i = 0; i < options->operand_count; i++)
        if (!add_rules(rules, options->operands[i]))
            status = program_fail(STATUS_USAGE, "no rule is named '%s'; `assay rules` lists them",
                                  options->operands[i]);
    if (status == STATUS_OK)
        status = write_rules(options, rules);
    json_decref(rules);
    return status;
}
