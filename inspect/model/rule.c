#include "inspect/model/rule.h"

#include "formats/base/memory.h"

#include <string.h>

static const struct rule *const tables[] = {
    archive_rules, package_rules, native_rules, code_rules,    mechanism_rules,
    verify_rules,  tree_rules,    diff_rules,   receipt_rules, waiver_rules,
};

static const char *const severities[] = {
    [SEVERITY_INFO] = "info", [SEVERITY_LOW] = "low",   [SEVERITY_MEDIUM] = "medium",
    [SEVERITY_HIGH] = "high", [SEVERITY_NONE] = "none",
};

const struct rule *rule_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct rule *rule = tables[i]; rule->id; rule++)
            if (index-- == 0)
                return rule;
    return NULL;
}

const struct rule *rule_named(const char *id)
{
    for (size_t i = 0; id && i < COUNT_OF(tables); i++)
        for (const struct rule *rule = tables[i]; rule->id; rule++)
            if (strcmp(rule->id, id) == 0)
                return rule;
    return NULL;
}

const char *severity_name(enum severity severity)
{
    return severities[severity];
}

bool severity_named(const char *name, enum severity *severity)
{
    for (enum severity each = 0; name && each <= SEVERITY_NONE; each++) {
        if (strcmp(name, severities[each]) == 0) {
            *severity = each;
            return true;
        }
    }
    return false;
}
