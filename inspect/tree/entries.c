/* Entries that protect less than they should. What many share is one finding. */
#include "formats/base/map.h"
#include "formats/base/sri.h"
#include "formats/npm/url.h"
#include "inspect/model/roster.h"
#include "inspect/tree/survey.h"

struct group {
    const char *path;
    struct roster roster;
    json_t *ids;
};

static void group_add(struct survey *survey, struct group *group, const struct node *node)
{
    if (!group->ids)
        group->ids = doc_adopt(&survey->arena, json_array());
    json_array_append_new(group->ids, doc_string(bytes_str(node->id)));
    roster_add(&group->roster, "%s", node->id);
}

static void group_report(struct survey *survey, struct group *group, enum tree_rule rule,
                         const char *lead)
{
    json_t *finding =
        roster_report(&group->roster, survey->report, &tree_rules[rule], group->path, lead);
    json_object_set(finding, "packages", group->ids);
    if (json_array_size(group->ids) == 1)
        json_object_set(finding, "package", json_array_get(group->ids, 0));
}

static bool is_downloaded(const struct node *node)
{
    return doc_text_is(node->package, "source", "registry") ||
           doc_text_is(node->package, "source", "url");
}

static void flag_integrity(struct survey *survey)
{
    struct group none = {0};
    struct group weak = {0};
    for (size_t i = 0; i < survey->nodes.count; i++) {
        const struct node *node = &survey->nodes.items[i];
        enum digest_kind kind;
        bool unresolved = !survey->format && !doc_text(node->package, "version");
        if (unresolved || doc_text_is(node->package, "status", "skipped") ||
            !(is_downloaded(node) || doc_text_is(node->package, "source", "file")))
            continue;
        if (!sri_strongest(doc_bytes(doc_at(node->package, "integrity")), &kind))
            group_add(survey, &none, node);
        else if (kind == DIGEST_SHA1)
            group_add(survey, &weak, node);
    }
    group_report(survey, &none, TREE_NO_INTEGRITY, "no usable integrity");
    group_report(survey, &weak, TREE_WEAK_INTEGRITY, "pinned by SHA-1 only");
}

static bool is_mirrored(const struct node *node)
{
    return node->on_registry && !node->weak && doc_text_is(node->package, "status", "verified");
}

static void flag_hosts(struct survey *survey, bool mirrored)
{
    struct map by_origin = {0};
    LIST_OF(struct group *) groups = {0};
    for (size_t i = 0; i < survey->nodes.count; i++) {
        const struct node *node = &survey->nodes.items[i];
        const char *text = doc_text(node->package, "url");
        if (!text || !is_downloaded(node) || is_mirrored(node) != mirrored ||
            !batch_is_foreign(survey->fetcher, text))
            continue;
        struct url url;
        const char *origin = url_parse(&survey->arena, bytes_str(text), &url)
                                 ? url.origin
                                 : url_redact(&survey->arena, bytes_str(text));
        void **slot = map_slot(&survey->arena, &by_origin, bytes_str(origin));
        if (!*slot) {
            struct group *group = ARENA_NEW(&survey->arena, struct group);
            group->path = origin;
            *slot = *LIST_PUSH(&survey->arena, &groups) = group;
        }
        group_add(survey, *slot, node);
    }
    for (size_t i = 0; i < groups.count; i++)
        group_report(survey, groups.items[i], mirrored ? TREE_MIRROR_HOST : TREE_FOREIGN_HOST,
                     arena_printf(&survey->arena, "from %s, %s", groups.items[i]->path,
                                  mirrored ? "with the configured registry's bytes"
                                           : "which is not a configured registry"));
}

static void flag_aliases(struct survey *survey, const struct node *node)
{
    const json_t *aliases = doc_at(node->package, "undeclared_aliases");
    const char *what = doc_text_is(node->package, "source", "registry") ? "alias" : "file or URL";
    for (size_t i = 0; i < json_array_size(aliases); i++)
        survey_finding(survey, node, TREE_UNDECLARED_ALIAS, NULL,
                       arena_printf(&survey->arena,
                                    "is installed as %.*s, but no dependent asks for that %s",
                                    BYTES_ARG(doc_bytes(json_array_get(aliases, i))), what));
}

void survey_flag_entries(struct survey *survey)
{
    if (!survey_is_berry(survey))
        flag_integrity(survey);
    if (survey->format) {
        flag_hosts(survey, false);
        flag_hosts(survey, true);
    }
    for (size_t i = 0; i < survey->nodes.count; i++)
        flag_aliases(survey, &survey->nodes.items[i]);
}
