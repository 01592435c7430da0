#include "inspect/model/report.h"

#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "inspect/scan/rules.h"

json_t *report_new(const char *source)
{
    json_t *report =
        json_pack("{s:s, s:b, s:b, s:{s:s, s:s}}", "schema", SCHEMA_REPORT, "complete", true,
                  "executed", false, "tool", "name", "assay", "version", ASSAY_VERSION);
    doc_set_text(doc_object(report, "artifact"), "source", source);
    return report;
}

json_t *report_finding(json_t *report, const struct rule *rule, const char *path,
                       const char *format, ...)
{
    json_t *finding =
        json_pack("{s:s, s:s}", "rule", rule->id, "severity", severity_name(rule->severity));
    doc_set_text(finding, "path", path);
    va_list args;
    va_start(args, format);
    json_object_set_new(finding, "message", doc_vprintf(format, args));
    va_end(args);
    json_array_append_new(doc_array(report, "findings"), finding);
    if (rule->incomplete)
        json_object_set_new(report, "complete", json_false());
    return finding;
}

json_t *report_check(json_t *report, const char *id, enum check status, bool requested,
                     const char *format, ...)
{
    static const char *const names[] = {
        [CHECK_VERIFIED] = "verified",
        [CHECK_MISMATCH] = "mismatch",
        [CHECK_UNAVAILABLE] = "unavailable",
    };
    va_list args;
    va_start(args, format);
    json_t *check = json_pack("{s:s, s:s, s:b, s:o}", "id", id, "status", names[status],
                              "requested", requested, "detail", doc_vprintf(format, args));
    va_end(args);
    json_array_append_new(doc_array(report, "checks"), check);
    return check;
}

void report_not_checked(json_t *report, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    json_array_append_new(doc_array(report, "not_checked"), doc_vprintf(format, args));
    va_end(args);
}

static const char *const shared_lists[] = {"checks", "findings", "not_checked", NULL};

void report_merge(json_t *report, const json_t *part)
{
    for (const char *const *key = shared_lists; *key; key++)
        if (json_object_get(part, *key))
            json_array_extend(doc_array(report, *key), json_object_get(part, *key));
    if (json_is_false(json_object_get(part, "complete")))
        json_object_set_new(report, "complete", json_false());
}

enum severity finding_severity(const json_t *finding)
{
    enum severity severity;
    return severity_named(doc_text(finding, "severity"), &severity) && severity != SEVERITY_NONE
               ? severity
               : SEVERITY_HIGH;
}

bool finding_is_waived(const json_t *finding)
{
    return json_is_object(doc_at(finding, "waiver"));
}

static int compare_findings(const json_t *a, const json_t *b)
{
    int order = (int)finding_severity(b) - (int)finding_severity(a);
    for (const char *const *key = (const char *const[]){"rule", "path", NULL}; !order && *key;
         key++)
        order = bytes_compare(doc_bytes(doc_at(a, *key)), doc_bytes(doc_at(b, *key)));
    return order;
}

void report_close(json_t *report)
{
    for (const char *const *key = shared_lists; *key; key++)
        doc_array(report, *key);
    json_t *findings = doc_array(report, "findings");
    doc_sort(findings, compare_findings);

    struct error error;
    if (limit_allows(LIMIT_FINDINGS, json_array_size(findings), &error))
        return;
    /* The gravest stays even under a limit of 0, so that the exit status does. */
    while (json_array_size(findings) > limit_of(LIMIT_FINDINGS) && json_array_size(findings) > 1)
        json_array_remove(findings, json_array_size(findings) - 1);
    report_finding(report, &archive_rules[ARCHIVE_LIMIT], NULL, "%s", error.message);
    doc_sort(findings, compare_findings);
}

enum status status_worst(enum status a, enum status b)
{
    static const int rank[] = {
        [STATUS_OK] = 0, [STATUS_UNFINISHED] = 1, [STATUS_FAILED] = 2, [STATUS_USAGE] = 3};
    return rank[a] > rank[b] ? a : b;
}

enum status report_status(const json_t *report, enum severity fail_on)
{
    enum status status = json_is_true(doc_at(report, "complete")) ? STATUS_OK : STATUS_UNFINISHED;
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(report, "checks"), i, item) {
        if (doc_text_is(item, "status", "mismatch"))
            return STATUS_FAILED;
        if (!doc_text_is(item, "status", "verified") && json_is_true(doc_at(item, "requested")))
            status = STATUS_UNFINISHED;
    }
    json_array_foreach (doc_at(report, "findings"), i, item)
        if (finding_severity(item) >= fail_on && !finding_is_waived(item))
            return STATUS_FAILED;
    return status;
}
