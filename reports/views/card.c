#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/card_parts.h"
#include "reports/views/views.h"

#include <stdlib.h>

const char *card_part_subject(struct page *page, const json_t *document)
{
    if (!doc_text(document, "package.name"))
        return page_value(page, document, "artifact.source");
    return arena_printf(&page->arena, "%s@%s", page_value(page, document, "package.name"),
                        page_value(page, document, "package.version"));
}

const char *card_part_command(struct page *page, const json_t *words)
{
    struct buffer all = {0};
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = page_value(page, json_array_get(words, i), NULL);
        const char *quote = !*word || strchr(word, ' ') ? "'" : "";
        buffer_printf(&all, "%s%s%s%s", i ? " " : "", quote, word, quote);
    }
    const char *line = arena_string(&page->arena, buffer_bytes(&all));
    buffer_free(&all);
    return line;
}

static void add_settings(struct page *page, const json_t *policy, const char *wanted,
                         const char *lead)
{
    static const char *const groups[] = {"network", "ui", "process"};
    json_t *names = doc_adopt(&page->arena, json_array());
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *key;
        json_t *value;
        json_object_foreach (doc_at(policy, groups[i]), key, value)
            if (bytes_is(doc_bytes(value), wanted))
                json_array_append_new(names, doc_printf("%s", key));
    }
    if (json_array_size(names))
        page_field(page, "", TONE_PLAIN, "%s %s", lead, page_join(page, names, 0));
}

void card_part_policy(struct page *page, const json_t *policy)
{
    page_field(page, "Policy", doc_text_is(policy, "mode", "permissive") ? TONE_WARN : TONE_PLAIN,
               "mode %s, containment %s, timeout %s ms", page_value(page, policy, "mode"),
               page_value(page, policy, "containment"), page_value(page, policy, "timeout_ms"));
    add_settings(page, policy, "deny", "denies");
    add_settings(page, policy, "allow", "allows");
    const char *key;
    json_t *paths;
    json_object_foreach (doc_at(policy, "filesystem"), key, paths)
        if (json_array_size(paths))
            page_field(page, "", TONE_PLAIN, "%s %s", key, page_join(page, paths, 0));
    if (!doc_text_is(policy, "command", "{probe}"))
        page_field(page, "", TONE_PLAIN, "command %s", page_value(page, policy, "command"));
}

void card_part_json(struct page *page, const char *title, const json_t *value)
{
    if (!value || json_is_null(value))
        return;
    page_section(page, "%s", title);
    page_code(page, bytes_str(doc_dump(&page->arena, value, JSON_INDENT(2))));
}

static void add_backend(struct page *page, const json_t *card)
{
    page_field(page, "Host", TONE_PLAIN, "%s", page_value(page, card, "host"));
    if (!doc_text(card, "backend.name"))
        page_field(page, "Backend", TONE_WARN, "not known for this host");
    else
        page_field(page, "Backend", TONE_PLAIN, "%s (%s, not probed)",
                   page_value(page, card, "backend.name"),
                   doc_text_is(card, "backend.basis", "documented") ? "the documented default"
                                                                    : "named in the archive");
    const char *adapter = doc_text(card, doc_text(card, "adapter") ? "adapter" : "adapter.name");
    page_field(page, "Adapter", adapter ? TONE_PLAIN : TONE_WARN, "%s",
               adapter ? adapter : "none matches; a trial needs --adapter");
}

/* assay-trial adds `calls` when it shows a card whose gate is closed. */
static void add_calls(struct page *page, const json_t *card)
{
    const json_t *calls = doc_at(card, "calls");
    static const char *const steps[] = {"discovery", "validation", "launch"};
    if (!calls)
        return;
    page_section(page, "Would run, inside the enclosure");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const json_t *call = doc_at(calls, steps[i]);
        page_field(page, steps[i], call ? TONE_PLAIN : TONE_QUIET, "%s",
                   call ? card_part_command(page, call) : "unsupported");
    }
    if (json_array_size(doc_at(card, "adapter.needs")))
        page_field(page, "needs", TONE_PLAIN, "%s",
                   page_join(page, doc_at(card, "adapter.needs"), 0));
    if (json_is_true(doc_at(calls, "permissive")))
        page_line(page, TONE_WARN, "This run is permissive, so it cannot be contained.");
    if (json_array_size(doc_at(calls, "unexpressed")))
        page_line(page, TONE_WARN, "The adapter cannot express %s.",
                  page_join(page, doc_at(calls, "unexpressed"), 0));
    card_part_json(page, "Request", doc_at(calls, "request"));
    card_part_json(page, "The adapter's scripts", doc_at(card, "adapter.files"));
}

static void summary(struct page *page, const json_t *card)
{
    page_title(page, "Test card for %s", card_part_subject(page, card));
    page_field(page, "State", TONE_PLAIN, "a plan: nothing has been run");
    if (json_is_false(doc_at(card, "inspection.complete")))
        page_add(page, TONE_BAD, ", and the inspection was incomplete");
    page_field(page, "SHA-256", TONE_PLAIN, "%s", page_value(page, card, "artifact.sha256"));
    add_backend(page, card);
    card_part_policy(page, doc_at(card, "policy"));

    json_t *denied = doc_adopt(&page->arena, json_array());
    json_t *allowed = doc_adopt(&page->arena, json_array());
    size_t i;
    const json_t *test;
    json_array_foreach (doc_at(card, "tests"), i, test)
        json_array_append(doc_text_is(test, "expected", "allow") ? allowed : denied,
                          doc_at(test, "id"));
    page_field(page, "Tests", TONE_PLAIN, "must be blocked: %s",
               json_array_size(denied) ? page_join(page, denied, 0) : "none");
    page_field(page, "", TONE_PLAIN, "permitted: %s", page_join(page, allowed, 0));
    add_calls(page, card);
}

static void detail(struct page *page, const json_t *card)
{
    card_part_json(page, "Policy", doc_at(card, "policy"));
    if (json_is_object(doc_at(card, "adapter")))
        card_part_json(page, "Adapter", doc_at(card, "adapter"));
}

const struct view card_view = {summary, detail};
