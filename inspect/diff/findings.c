/* Which findings and failed checks are new. */
#include "inspect/diff/sections.h"

/*
 * A finding is the same if its rule, file and message are: a line or offset shifts with any edit.
 * So do the sizes and offsets in a message, which are overlooked where little is at stake. One that
 * lists its `paths` stands for each of them, and its message changes with their number.
 */
static struct bytes identity(struct comparison *comparison, const json_t *finding,
                             struct bytes path, bool listed)
{
    struct bytes message = listed ? BYTES("") : delta_field(finding, "message");
    if (finding_severity(finding) <= SEVERITY_LOW)
        message = delta_without_numbers(&comparison->arena, message);
    return bytes_str(arena_printf(&comparison->arena, "%.*s %zu %.*s %.*s",
                                  BYTES_ARG(delta_field(finding, "rule")), path.size,
                                  BYTES_ARG(path), BYTES_ARG(message)));
}

/* Adds the old side's finding to `known`, or says whether all of the new side's is there. */
static bool match(struct comparison *comparison, struct map *known, const json_t *finding,
                  bool is_old)
{
    const json_t *paths = doc_at(finding, "paths");
    size_t listed = json_array_size(paths);
    for (size_t i = 0; i == 0 || i < listed; i++) {
        struct bytes path = doc_bytes(listed ? json_array_get(paths, i) : doc_at(finding, "path"));
        if (is_old)
            map_add(&comparison->arena, known,
                    identity(comparison, finding, diff_path_now(comparison, path), listed));
        else if (!map_get(known, identity(comparison, finding, path, listed)))
            return false;
    }
    return true;
}

void diff_findings(struct comparison *comparison)
{
    struct map known = {0};
    size_t carried = 0;
    size_t i;
    json_t *finding;
    json_array_foreach (doc_at(comparison->before, "findings"), i, finding)
        match(comparison, &known, finding, true);
    json_array_foreach (doc_at(comparison->after, "findings"), i, finding) {
        /* This message changes when its list shrinks too; diff_mechanisms knows if it grew. */
        bool no_more = doc_text_is(finding, "rule", "mechanism.weakening-switch") &&
                       doc_at(comparison->out, "weakening") &&
                       !json_array_size(doc_at(comparison->out, "weakening.added"));
        if (no_more || match(comparison, &known, finding, false))
            carried++;
        else
            json_array_append(doc_array(comparison->out, "findings"), finding);
    }
    doc_set_integer(comparison->out, "carried_findings", carried);
}

void diff_checks(struct comparison *comparison)
{
    json_t *changes = doc_array(comparison->out, "check_changes");
    json_t *lost = diff_scratch(comparison);
    /* A file on disk is not asked for what only a registry offers. */
    json_t *made = diff_scratch(comparison);
    delta_collect(made, comparison->after, "checks.id");
    bool asked = doc_has_text(made, "registry-signature") || doc_has_text(made, "provenance");
    struct pairs pairs = delta_pairs(&comparison->arena, doc_at(comparison->before, "checks"),
                                     doc_at(comparison->after, "checks"), DELTA_BY("id"));
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        if (!delta_value(changes, pair->key, doc_at(pair->before, "status"),
                         doc_at(pair->after, "status")))
            continue;
        if (doc_text_is(pair->after, "status", "mismatch"))
            json_array_append(doc_array(comparison->out, "checks"), (json_t *)pair->after);
        else if (asked && doc_text_is(pair->before, "status", "verified") &&
                 (bytes_is(pair->key, "provenance") || bytes_is(pair->key, "registry-signature")))
            json_array_append_new(lost, doc_string(pair->key));
    }
    diff_flag(comparison, DIFF_CHECK_LOST, "no longer verified", lost);
}
