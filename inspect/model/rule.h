/* The rules that findings cite. Each area keeps its rows in a rules.c beside the code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum severity { SEVERITY_INFO, SEVERITY_LOW, SEVERITY_MEDIUM, SEVERITY_HIGH, SEVERITY_NONE };

struct rule {
    const char *id; /* "area.what"; users write it in waivers, so it never changes */
    enum severity severity;
    const char *title;
    const char *explanation; /* what it means, and what a reviewer should do */
    bool incomplete;         /* something was not read: the report gets `complete: false` */
    bool unwaivable;
};

/* Each ends in a row whose id is NULL. */
extern const struct rule archive_rules[], package_rules[], native_rules[], code_rules[],
    mechanism_rules[], verify_rules[], tree_rules[], diff_rules[], receipt_rules[], waiver_rules[];

/* Every rule in turn; NULL past the last. */
const struct rule *rule_at(size_t index);
const struct rule *rule_named(const char *id);

const char *severity_name(enum severity severity);
bool severity_named(const char *name, enum severity *severity);
