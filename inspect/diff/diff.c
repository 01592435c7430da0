#include "inspect/diff/diff.h"

#include "formats/base/memory.h"
#include "inspect/diff/sections.h"
#include "inspect/model/roster.h"

/*
 * A section is compared only if both reports have the key that it `needs`. A package without
 * scripts has no `scripts`, but `mechanisms` is written whenever they were read.
 */
static const struct {
    const char *name;
    const char *needs;
    void (*compare)(struct comparison *comparison);
} sections[] = {
    {"files", "files", diff_files},
    {"package", "package", diff_package},
    {"capabilities", "mechanisms", diff_reach},
    {"mechanisms", "mechanisms", diff_mechanisms},
    {"natives", "natives", diff_natives},
    {"api", "api", diff_api},
    {"checks", "checks", diff_checks},
    {"findings", "findings", diff_findings},
};

json_t *diff_set(struct comparison *comparison, const char *key, const json_t *before,
                 const json_t *after, const char *path)
{
    json_t *delta = delta_sets(before, after, path);
    json_object_set_new(comparison->out, key, delta);
    return delta;
}

void diff_flag(struct comparison *comparison, int rule, const char *lead, const json_t *strings)
{
    struct roster roster = {0};
    for (size_t i = 0; i < json_array_size(strings); i++)
        roster_add(&roster, "%.*s", BYTES_ARG(doc_bytes(json_array_get(strings, i))));
    roster_report(&roster, comparison->out, &diff_rules[rule], NULL, lead);
}

json_t *diff_scratch(struct comparison *comparison)
{
    return doc_adopt(&comparison->arena, json_array());
}

static struct bytes why_incomplete(const json_t *report)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (doc_at(report, "findings"), i, finding) {
        const struct rule *rule = rule_named(doc_text(finding, "rule"));
        if (rule && rule->incomplete)
            return delta_field(finding, "message");
    }
    return BYTES("its report says so");
}

static void describe_side(json_t *out, const char *name, const json_t *report)
{
    json_t *side = doc_object(out, name);
    json_object_set(side, "artifact", doc_at(report, "artifact"));
    json_object_set_new(side, "package",
                        json_pack("{s:O?, s:O?}", "name", doc_at(report, "package.name"), "version",
                                  doc_at(report, "package.version")));
    bool complete = json_is_true(doc_at(report, "complete"));
    json_object_set_new(side, "complete", json_boolean(complete));
    if (!complete)
        report_finding(out, &diff_rules[DIFF_INCOMPLETE], NULL, "the %s side is incomplete: %.*s",
                       name, BYTES_ARG(why_incomplete(report)));
}

/* What neither inspection did, the comparison did not do either. */
static void add_omissions(struct comparison *comparison)
{
    json_t *omissions = doc_array(comparison->out, "not_checked");
    delta_collect(omissions, comparison->after, "not_checked");
    const json_t *delta = doc_adopt(
        &comparison->arena, delta_sets(comparison->before, comparison->after, "not_checked"));
    size_t i;
    const json_t *sentence;
    json_array_foreach (doc_at(delta, "removed"), i, sentence)
        report_not_checked(comparison->out, "Old side: %.*s", BYTES_ARG(doc_bytes(sentence)));
    if (!json_equal(doc_at(comparison->before, "tool"), doc_at(comparison->after, "tool")))
        report_not_checked(comparison->out, "The reports come from different versions of assay, "
                                            "which may account for some changes.");
}

json_t *diff_reports(const json_t *before, const json_t *after)
{
    struct comparison comparison = {before, after, report_new("")};
    json_t *out = comparison.out;
    doc_set_text(out, "schema", SCHEMA_DIFF);
    json_object_del(out, "artifact");
    describe_side(out, "old", before);
    describe_side(out, "new", after);

    json_t *left_out = doc_array(out, "not_compared");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (doc_at(before, sections[i].needs) && doc_at(after, sections[i].needs))
            sections[i].compare(&comparison);
        else
            json_array_append_new(left_out, json_string(sections[i].name));
    }
    diff_flag(&comparison, DIFF_NOT_COMPARED, "missing from one side", left_out);
    add_omissions(&comparison);
    report_close(out);
    arena_free(&comparison.arena);
    return out;
}
