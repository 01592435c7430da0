/* Viewers show these strings once the JSON is decoded, so all of them come through page_value. */
#include "formats/base/digest.h"
#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "inspect/model/report.h"
#include "reports/exchange.h"
#include "reports/json.h"
#include "reports/views/views.h"

static const struct {
    const char *level;
    const char *score; /* by which GitHub ranks security alerts */
} severities[] = {
    [SEVERITY_INFO] = {"note", "0.0"},
    [SEVERITY_LOW] = {"note", "2.0"},
    [SEVERITY_MEDIUM] = {"warning", "5.5"},
    [SEVERITY_HIGH] = {"error", "8.0"},
};

struct run {
    struct page page;
    json_t *rules, *results, *notifications;
    struct map described; /* rule ids */
    bool finished;
};

/* In a SARIF message, brackets make a link and braces a placeholder. */
static json_t *message_of(const char *text)
{
    struct buffer quoted = {0};
    for (; *text; text++) {
        if (strchr("[]\\{}", *text))
            buffer_add_byte(&quoted, *text == '{' || *text == '}' ? (uint8_t)*text : '\\');
        buffer_add_byte(&quoted, (uint8_t)*text);
    }
    json_t *message = json_pack("{s:o}", "text", doc_string(buffer_bytes(&quoted)));
    buffer_free(&quoted);
    return message;
}

static void describe_rule(struct run *run, const char *id)
{
    const struct rule *rule = rule_named(id);
    if (!rule || !map_add(&run->page.arena, &run->described, bytes_str(rule->id)))
        return;
    json_array_append_new(
        run->rules,
        json_pack("{s:s, s:o, s:o, s:o, s:{s:s}, s:{s:[s], s:s}}", "id", rule->id,
                  "shortDescription", message_of(rule->title), "fullDescription",
                  message_of(rule->explanation), "help", message_of(rule->explanation),
                  "defaultConfiguration", "level", severities[rule->severity].level, "properties",
                  "tags", "security", "security-severity", severities[rule->severity].score));
}

/* False for a path that a viewer would resolve to somewhere outside its target. */
static bool stays_inside(struct bytes path)
{
    for (struct bytes part; bytes_split(&path, '/', &part);)
        if (!part.size || bytes_is(part, "..") || bytes_contains(part, BYTES("\\")))
            return false;
    return true;
}

/* A member lies under its target, lest a package's own package.json be taken for the project's. */
static json_t *uri_of(struct bytes source, struct bytes member)
{
    struct buffer uri = {0};
    if (bytes_starts(source, BYTES("/")))
        buffer_add_text(&uri, "file://");
    bytes_consume(&source, BYTES("./"));
    exchange_percent_encode(&uri, source.size ? source : BYTES("."), "/@");
    if (member.size && !bytes_ends(source, BYTES("/")))
        buffer_add_byte(&uri, '/');
    exchange_percent_encode(&uri, member, "/@!");
    json_t *text = doc_string(buffer_bytes(&uri));
    buffer_free(&uri);
    return text;
}

static json_t *location_of(const json_t *subject, const json_t *finding, const json_t *path)
{
    struct bytes member = doc_bytes(path);
    /* What is found in a dependency is placed at the lockfile or package that brings it. */
    bool placed =
        stays_inside(member) && !doc_at(finding, "package") && !doc_text(subject, "tree.lockfile");
    json_t *place = json_pack(
        "{s:{s:o}}", "artifactLocation", "uri",
        uri_of(doc_bytes(doc_at(subject, "artifact.source")), placed ? member : BYTES("")));
    bool first = path == doc_at(finding, "path");
    json_int_t line = first ? doc_integer(finding, "line") : 0;
    json_int_t offset = first ? doc_integer(finding, "offset") : 0;
    if (placed && line > 0)
        json_object_set_new(place, "region", json_pack("{s:I}", "startLine", line));
    else if (placed && offset > 0)
        json_object_set_new(place, "region", json_pack("{s:I}", "byteOffset", offset));
    return json_pack("{s:o}", "physicalLocation", place);
}

/* Leaves out the version and the line, so that an alert lasts from one release to the next. */
static json_t *fingerprint_of(struct page *page, const json_t *subject, const json_t *finding)
{
    const char *name = page_value(page, subject, "package.name");
    const char *identity = arena_printf(
        &page->arena, "%s\n%s\n%s\n%s", *name ? name : page_value(page, subject, "artifact.source"),
        page_value(page, finding, "rule"), page_value(page, finding, "path"),
        page_value(page, finding, "message"));
    struct digest digest = digest_of(DIGEST_SHA256, bytes_str(identity));
    return json_pack("{s:o}", "assayFinding/v1", digest_to_json(&digest));
}

/* The other files that one finding stands for. */
static void add_related(struct page *page, json_t *result, const json_t *subject,
                        const json_t *finding)
{
    size_t i;
    const json_t *path;
    json_array_foreach (doc_at(finding, "paths"), i, path) {
        if (json_equal(path, doc_at(finding, "path")))
            continue;
        json_t *location = location_of(subject, finding, path);
        doc_set_integer(location, "id", i + 1);
        json_object_set_new(location, "message", message_of(page_value(page, path, NULL)));
        json_array_append_new(doc_array(result, "relatedLocations"), location);
    }
}

static void add_result(struct run *run, const json_t *subject, const json_t *finding)
{
    struct page *page = &run->page;
    const char *id = page_value(page, finding, "rule");
    const char *path = page_value(page, finding, "path");
    enum severity severity = finding_severity(finding);
    describe_rule(run, id);
    json_t *result = json_pack(
        "{s:s, s:s, s:o, s:[o], s:o, s:{s:s}}", "ruleId", id, "level", severities[severity].level,
        "message",
        message_of(arena_printf(&page->arena, "%s%s%s", path, *path ? ": " : "",
                                page_value(page, finding, "message"))),
        "locations", location_of(subject, finding, doc_at(finding, "path")), "partialFingerprints",
        fingerprint_of(page, subject, finding), "properties", "severity", severity_name(severity));
    add_related(page, result, subject, finding);
    if (finding_is_waived(finding))
        json_object_set_new(result, "suppressions",
                            json_pack("[{s:s, s:s, s:s}]", "kind", "external", "status", "accepted",
                                      "justification", page_value(page, finding, "waiver.reason")));
    json_array_append_new(run->results, result);
}

static void notify(struct run *run, const json_t *subject, const char *level, const char *text)
{
    text = arena_printf(&run->page.arena, "%s: %s",
                        page_value(&run->page, subject, "artifact.source"), text);
    json_array_append_new(run->notifications,
                          json_pack("{s:s, s:o}", "level", level, "message", message_of(text)));
}

static void add_omissions(struct run *run, const json_t *subject, const json_t *document)
{
    struct page *page = &run->page;
    if (!json_is_true(doc_at(document, "complete"))) {
        notify(run, subject, "error", "incomplete, not everything was read");
        run->finished = false;
    }
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(document, "checks"), i, item) {
        if (doc_text_is(item, "status", "verified"))
            continue;
        bool mismatch = doc_text_is(item, "status", "mismatch");
        bool missed = !mismatch && json_is_true(doc_at(item, "requested"));
        notify(run, subject, mismatch || missed ? "error" : "note",
               arena_printf(&page->arena, "check %s: %s: %s", page_value(page, item, "id"),
                            page_value(page, item, "status"), page_value(page, item, "detail")));
        run->finished &= !missed;
    }
    json_array_foreach (doc_at(document, "not_checked"), i, item)
        notify(run, subject, "note", page_value(page, item, NULL));
}

void sarif_render(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    (void)how;
    struct run run = {.rules = json_array(),
                      .results = json_array(),
                      .notifications = json_array(),
                      .finished = true};
    size_t i;
    const json_t *document;
    json_array_foreach (documents, i, document) {
        const json_t *subject = doc_at(document, "new") ? doc_at(document, "new") : document;
        size_t j;
        const json_t *finding;
        json_array_foreach (doc_at(document, "findings"), j, finding)
            add_result(&run, subject, finding);
        add_omissions(&run, subject, document);
    }
    json_t *log =
        json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:[{s:b, s:o}], s:o}]}", "$schema",
                  "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                  "tool", "driver", "name", "assay", "version", ASSAY_VERSION, "rules", run.rules,
                  "invocations", "executionSuccessful", run.finished, "toolExecutionNotifications",
                  run.notifications, "results", run.results);
    json_render(out, log, LAYOUT_INDENTED);
    json_decref(log);
    arena_free(&run.page.arena);
}
