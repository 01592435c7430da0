#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/card_parts.h"
#include "reports/views/views.h"

enum { LINE_MOST = 160 };

static const struct {
    const char *key, *label;
} steps[] = {
    {"discovery", "Discovery"},
    {"validation", "Validation"},
    {"launch", "Launch"},
    {"workload", "Command"},
};

static enum tone status_tone(const json_t *state)
{
    return doc_text_is(state, "status", "passed")   ? TONE_GOOD
           : doc_text_is(state, "status", "failed") ? TONE_BAD
                                                    : TONE_QUIET;
}

/* The line that most likely says why: one that speaks of an error, or else the first. */
static struct bytes telling_line(struct bytes output)
{
    struct bytes line;
    for (struct bytes rest = output; bytes_line(&rest, &line);)
        if (bytes_starts(line, BYTES("Error")) || bytes_contains(line, BYTES("Error: ")) ||
            bytes_contains(line, BYTES("error: ")))
            return line;
    return bytes_until(bytes_trim(output), '\n');
}

static void add_step(struct page *page, const char *label, const json_t *step)
{
    page_field(page, label, status_tone(step), "%s", page_value(page, step, "status"));
    if (json_array_size(doc_at(step, "backends")))
        page_add(page, TONE_PLAIN, ": offers %s", page_join(page, doc_at(step, "backends"), 0));
    if (doc_text(step, "detail"))
        page_add(page, TONE_PLAIN, ": %s", doc_text(step, "detail"));
    struct bytes cause = telling_line(doc_bytes(doc_at(step, "stderr")));
    if (cause.size && doc_text_is(step, "status", "failed"))
        page_field(page, "", TONE_QUIET, "%s",
                   page_clip(page, arena_string(&page->arena, cause), LINE_MOST));
}

static void add_observed(struct page *page, const json_t *observed)
{
    page_field(page, "Backend", doc_text_is(observed, "backend", "none") ? TONE_BAD : TONE_PLAIN,
               "%s", page_value(page, observed, "backend"));
    if (!json_array_size(doc_at(observed, "ancestry"))) {
        page_add(page, TONE_PLAIN, ": the probe was not seen");
        return;
    }
    const json_t *namespaces = doc_at(observed, "namespaces");
    page_add(page, TONE_PLAIN, "; own namespaces: %s; %s seccomp filter",
             json_array_size(namespaces) ? page_join(page, namespaces, 0) : "none",
             json_is_true(doc_at(observed, "seccomp")) ? "a" : "no");
    page_field(page, "", TONE_QUIET, "%s", "");
    const json_t *ancestry = doc_at(observed, "ancestry");
    for (size_t i = json_array_size(ancestry); i-- > 0;) {
        struct bytes program = doc_bytes(doc_at(json_array_get(ancestry, i), "program"));
        struct bytes name = program.size ? bytes_after_last(program, '/') : BYTES("?");
        page_add(page, TONE_QUIET, "%.*s%s", BYTES_ARG(name), i ? " > " : "");
    }
}

static enum tone outcome_tone(const json_t *test)
{
    bool allowed = doc_text_is(test, "outcome", "allowed");
    if (doc_text_is(test, "expected", "allow"))
        return allowed ? TONE_PLAIN : TONE_WARN;
    return allowed ? TONE_BAD : doc_text_is(test, "outcome", "blocked") ? TONE_GOOD : TONE_WARN;
}

/* As when nothing was launched. */
static bool are_all_undecided_alike(const json_t *tests)
{
    size_t i;
    const json_t *test;
    json_array_foreach (tests, i, test)
        if (!doc_text_is(test, "outcome", "inconclusive") ||
            !doc_text_is(test, "control", "passed") || doc_text_is(test, "witness", "seen") ||
            !json_equal(doc_at(test, "detail"), doc_at(json_array_get(tests, 0), "detail")))
            return false;
    return json_array_size(tests) > 1;
}

static void add_matrix(struct page *page, const json_t *receipt)
{
    const json_t *tests = doc_at(receipt, "tests");
    page_section(page, "Denial matrix");
    if (are_all_undecided_alike(tests)) {
        page_line(page, TONE_WARN, "All %zu tests are inconclusive: %s", json_array_size(tests),
                  page_value(page, json_array_get(tests, 0), "detail"));
        return;
    }
    page_table(page, "Test", "Expected", "Outcome", "Control", "Witness", "Probe", NULL);
    size_t i;
    const json_t *test;
    json_array_foreach (tests, i, test) {
        enum tone tone = outcome_tone(test);
        page_add(page, TONE_PLAIN, "%s", page_value(page, test, "id"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, test, "expected"));
        page_add(page, tone, "%s%s", page_value(page, test, "outcome"),
                 tone == TONE_BAD ? " (LEAK)" : "");
        page_add(page, doc_text_is(test, "control", "passed") ? TONE_QUIET : TONE_WARN, "%s",
                 page_value(page, test, "control"));
        page_add(page, TONE_QUIET, "%s", page_value(page, test, "witness"));
        page_add(page, TONE_QUIET, "%s", page_value(page, test, "detail"));
    }
}

static void add_caveats(struct page *page, const json_t *receipt)
{
    const json_t *unexpressed = doc_at(receipt, "requested.unexpressed");
    const json_t *not_tested = doc_at(receipt, "not_tested");
    size_t i;
    const json_t *sentence;
    page_section(page, "Limits of this receipt");
    if (json_array_size(unexpressed))
        page_line(page, TONE_WARN, "The adapter could not ask for %s.",
                  page_join(page, unexpressed, 0));
    json_array_foreach (doc_at(receipt, "requested.notes"), i, sentence)
        page_line(page, TONE_WARN, "%s", page_value(page, sentence, NULL));
    if (json_array_size(not_tested))
        page_line(page, TONE_WARN, "The card left out %s.", page_join(page, not_tested, 0));
    page_line(page, TONE_QUIET,
              "It covers these accesses, under this policy, on this host, and nothing else.");
}

static void add_requested(struct page *page, const json_t *receipt)
{
    page_section(page, "Requested policy");
    page_field(page, "Adapter", TONE_PLAIN, "%s", page_value(page, receipt, "adapter.name"));
    if (doc_text(receipt, "requested.backend"))
        page_add(page, TONE_PLAIN, ", expecting %s", doc_text(receipt, "requested.backend"));
    if (doc_text(receipt, "dependencies.sha256"))
        page_field(page, "With", TONE_PLAIN, "%s", doc_text(receipt, "dependencies.sha256"));
    card_part_policy(page, doc_at(receipt, "requested.policy"));
}

static void add_states(struct page *page, const json_t *receipt)
{
    page_section(page, "Observed containment");
    add_observed(page, doc_at(receipt, "observed"));
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (doc_at(receipt, steps[i].key))
            add_step(page, steps[i].label, doc_at(receipt, steps[i].key));
    if (doc_text_is(receipt, "launch.status", "failed") &&
        !doc_text(receipt, "dependencies.sha256"))
        page_field(page, "", TONE_QUIET,
                   "If the SDK needs other packages, --with DIR supplies them.");
    add_step(page, "Cleanup", doc_at(receipt, "cleanup"));
    if (json_array_size(doc_at(receipt, "cleanup.left_files")))
        page_add(page, TONE_PLAIN, "; left %s",
                 page_join(page, doc_at(receipt, "cleanup.left_files"), 1));
    size_t i;
    const json_t *sentence;
    json_array_foreach (doc_at(receipt, "differences"), i, sentence)
        page_field(page, i ? "" : "Differs", TONE_WARN, "%s", page_value(page, sentence, NULL));
}

static void summary(struct page *page, const json_t *receipt)
{
    page_title(page, "Trial receipt for %s", card_part_subject(page, receipt));
    page_field(page, "Verdict",
               doc_text_is(receipt, "verdict", "contained") ? TONE_GOOD
               : doc_text_is(receipt, "verdict", "leaked")  ? TONE_BAD
                                                            : TONE_WARN,
               "%s", page_value(page, receipt, "verdict"));
    page_add(page, TONE_PLAIN, ": %s", page_value(page, receipt, "reason"));
    page_field(page, "SHA-256", TONE_PLAIN, "%s", page_value(page, receipt, "artifact.sha256"));
    page_field(page, "Host", TONE_PLAIN, "%s %s %s, %s", page_value(page, receipt, "host.os"),
               page_value(page, receipt, "host.kernel"), page_value(page, receipt, "host.arch"),
               page_value(page, receipt, "time"));
    add_requested(page, receipt);
    add_states(page, receipt);
    add_matrix(page, receipt);
    add_caveats(page, receipt);
}

static void add_calls(struct page *page, const json_t *receipt)
{
    static const char *const streams[] = {"stdout", "stderr"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const json_t *step = doc_at(receipt, steps[i].key);
        if (!doc_at(step, "command"))
            continue;
        page_section(page, "%s call", steps[i].label);
        page_code(page, bytes_str(card_part_command(page, doc_at(step, "command"))));
        for (size_t k = 0; k < COUNT_OF(streams); k++) {
            if (!json_string_length(doc_at(step, streams[k])))
                continue;
            page_line(page, TONE_QUIET, "%s:", streams[k]);
            page_code(page, doc_bytes(doc_at(step, streams[k])));
        }
    }
}

static void add_process(struct page *page, const json_t *observed)
{
    size_t i;
    const json_t *row;
    page_section(page, "The probe, seen from outside");
    page_line(page, TONE_PLAIN, "No new privileges: %s. Capabilities: effective %s, bounding %s.",
              page_value(page, observed, "no_new_privs"),
              page_value(page, observed, "capabilities.effective"),
              page_value(page, observed, "capabilities.bounding"));
    if (json_array_size(doc_at(observed, "inherited")))
        page_line(page, TONE_QUIET, "Set by the enclosure, not by the SDK: %s.",
                  page_join(page, doc_at(observed, "inherited"), 0));
    page_table(page, "Ancestor", "SHA-256", NULL);
    json_array_foreach (doc_at(observed, "ancestry"), i, row) {
        page_add(page, TONE_PLAIN, "%s", page_value(page, row, "program"));
        page_add(page, TONE_QUIET, "%s", page_value(page, row, "sha256"));
    }
    if (json_array_size(doc_at(observed, "arguments"))) {
        page_section(page, "The backend's arguments");
        page_code(page, bytes_str(card_part_command(page, doc_at(observed, "arguments"))));
    }
    page_section(page, "Mounts");
    page_table(page, "Path", "Type", "Access", NULL);
    json_array_foreach (doc_at(observed, "mounts"), i, row) {
        page_add(page, TONE_PLAIN, "%s", page_value(page, row, "path"));
        page_add(page, TONE_QUIET, "%s", page_value(page, row, "type"));
        page_add(page, TONE_QUIET, "%s",
                 json_is_true(doc_at(row, "writable")) ? "writable" : "read-only");
    }
}

static void detail(struct page *page, const json_t *receipt)
{
    card_part_json(page, "What the SDK was sent", doc_at(receipt, "requested.request"));
    add_calls(page, receipt);
    if (json_array_size(doc_at(receipt, "observed.ancestry")))
        add_process(page, doc_at(receipt, "observed"));
}

const struct view receipt_view = {summary, detail};
