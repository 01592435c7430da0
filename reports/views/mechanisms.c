#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

enum { SHOWN_SWITCHES = 4 };

static const struct {
    const char *key, *title;
} hosts[] = {{"linux", "Linux"}, {"macos", "macOS"}, {"windows", "Windows"}};

static const char *const levels[] = {"declared, imported", "declared", "imported", "mentioned"};
static const char *const stages[] = {"discovery", "validation", "execution"};

static json_t *titles_at(struct page *page, const json_t *document, const char *host,
                         const char *level)
{
    json_t *titles = doc_adopt(&page->arena, json_array());
    size_t i;
    const json_t *mechanism;
    json_array_foreach (doc_at(document, "mechanisms"), i, mechanism) {
        const json_t *own = doc_at(doc_at(mechanism, "by_host"), host);
        if (strcmp(page_join(page, own, 0), level) == 0)
            json_array_append(titles, doc_at(mechanism, "title"));
    }
    return titles;
}

static void show_hosts(struct page *page, const json_t *document)
{
    for (size_t host = 0; host < COUNT_OF(hosts); host++) {
        bool started = false;
        for (size_t level = 0; level < COUNT_OF(levels); level++) {
            const json_t *titles = titles_at(page, document, hosts[host].key, levels[level]);
            if (!json_array_size(titles))
                continue;
            if (!started)
                page_field(page, "", TONE_PLAIN, "%s:", hosts[host].title);
            page_add(page, TONE_PLAIN, "%s %s", started ? ";" : "", page_join(page, titles, 0));
            page_add(page, TONE_QUIET, " (%s)", levels[level]);
            started = true;
        }
    }
}

static void show_switches(struct page *page, const json_t *switches)
{
    json_t *names = doc_adopt(&page->arena, json_array());
    size_t i;
    const json_t *item;
    json_array_foreach (switches, i, item)
        json_array_append(names, doc_at(item, "name"));
    if (json_array_size(names)) {
        page_field(page, "Weakens", TONE_WARN, "%s", page_join(page, names, SHOWN_SWITCHES));
        page_add(page, TONE_QUIET, " (inferred from names)");
    }
}

/* The plainest name is most often the main call. */
static const json_t *shortest(const json_t *names)
{
    const json_t *best = json_array_get(names, 0);
    for (size_t i = 1; i < json_array_size(names); i++)
        if (json_string_length(json_array_get(names, i)) < json_string_length(best))
            best = json_array_get(names, i);
    return best;
}

static void show_calls(struct page *page, const json_t *api)
{
    const char *separator = NULL;
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        const json_t *calls = doc_at(api, stages[i]);
        if (!json_array_size(calls))
            continue;
        if (!separator)
            page_field(page, "Calls", TONE_PLAIN, "%s", "");
        page_add(page, TONE_QUIET, "%s%s: ", separator ? separator : "", stages[i]);
        page_add(page, TONE_PLAIN, "%s", page_value(page, shortest(calls), NULL));
        if (json_array_size(calls) > 1)
            page_add(page, TONE_QUIET, " +%zu", json_array_size(calls) - 1);
        separator = "; ";
    }
}

static void summary(struct page *page, const json_t *document)
{
    size_t count = json_array_size(doc_at(document, "mechanisms"));
    if (!count)
        return;
    const json_t *api = doc_at(document, "sandbox_api");
    page_field(page, "Sandbox", TONE_PLAIN, "%s",
               page_count(page, count, "mechanism", "mechanisms"));
    size_t backends = json_array_size(doc_at(api, "backends"));
    if (backends)
        page_add(page, TONE_PLAIN, ", %s",
                 page_count(page, backends, "declared backend", "declared backends"));
    page_add(page, TONE_QUIET, ": static evidence, which proves no containment");
    show_hosts(page, document);
    show_calls(page, api);
    show_switches(page, doc_at(api, "weakening"));
}

static void show_evidence(struct page *page, const json_t *mechanism)
{
    page_section(page, "Evidence of %s (%s): %s", page_value(page, mechanism, "title"),
                 page_join(page, doc_at(mechanism, "hosts"), 0),
                 page_join(page, doc_at(mechanism, "levels"), 0));
    page_table(page, "Type", "Value", "Place", NULL);
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(mechanism, "evidence"), i, item) {
        page_add(page, TONE_PLAIN, "%s", page_value(page, item, "type"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, item, "value"));
        page_add(page, TONE_QUIET, "%s", page_place(page, item));
    }
    if (doc_at(mechanism, "more_evidence"))
        page_line(page, TONE_QUIET, "and %s more", page_value(page, mechanism, "more_evidence"));
}

static void show_api(struct page *page, const json_t *api)
{
    static const struct {
        const char *label, *key;
    } lists[] = {
        {"Backends", "backends"},
        {"Discovery", "discovery"},
        {"Validation", "validation"},
        {"Execution", "execution"},
        {"Filesystem", "policy.filesystem"},
        {"Network", "policy.network"},
        {"UI", "policy.ui"},
        {"Timeout", "policy.timeout"},
    };
    size_t count = json_array_size(doc_at(api, "weakening"));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        count += json_array_size(doc_at(api, lists[i].key));
    if (!count)
        return;
    page_section(page, "Sandbox API, inferred from names");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        page_list_field(page, lists[i].label, doc_at(api, lists[i].key), 0);
    if (json_array_size(doc_at(api, "weakening"))) {
        page_line(page, TONE_PLAIN, "Switches that may weaken enforcement:");
        page_table(page, "Switch", "Reason", "Place", NULL);
    }
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(api, "weakening"), i, item) {
        page_add(page, TONE_WARN, "%s", page_value(page, item, "name"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, item, "reason"));
        page_add(page, TONE_QUIET, "%s", page_place(page, item));
    }
}

static void detail(struct page *page, const json_t *document)
{
    const json_t *mechanisms = doc_at(document, "mechanisms");
    if (!json_array_size(mechanisms))
        return;
    page_section(page, "Sandbox mechanisms");
    show_hosts(page, document);
    page_line(page, TONE_QUIET,
              "Static evidence proves no containment, and a missing string proves nothing.");
    show_api(page, doc_at(document, "sandbox_api"));
    size_t i;
    const json_t *mechanism;
    json_array_foreach (mechanisms, i, mechanism)
        show_evidence(page, mechanism);
}

const struct view mechanisms_view = {summary, detail};
