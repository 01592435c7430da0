/* The parts of the analysis of native code. */
#pragma once

#include "formats/codesign/codesign.h"
#include "inspect/scan/scan.h"

/* Indexes into native_rules. */
enum native_rule {
    NATIVE_RULE_MALFORMED,
    NATIVE_RULE_UNREAD_FORMAT,
    NATIVE_RULE_DIGEST_MISMATCH,
    NATIVE_RULE_SIGNATURE_INVALID,
    NATIVE_RULE_SIGNATURE_UNSUPPORTED,
    NATIVE_RULE_SIGNATURE_WEAK,
    NATIVE_RULE_UNSIGNED_DATA,
    NATIVE_RULE_SIGNATURE_SLACK,
    NATIVE_RULE_UNSIGNED,
    NATIVE_RULE_ENTITLEMENTS,
    NATIVE_RULE_EMBEDDED,
    NATIVE_RULE_EMBEDDED_BROKEN,
    NATIVE_RULE_WRONG_PLATFORM,
    NATIVE_RULE_NOT_EXECUTABLE,
    NATIVE_RULE_SEARCH_PATH,
    NATIVE_RULE_BUILD_PATH,
    NATIVE_RULE_HARDENING,
    NATIVE_RULE_COUNT
};

/* An item of `natives`, as docs/natives.md describes it, without its path, size and digest. */
json_t *natives_describe(struct arena *scratch, struct trust *trust, const struct native *native);
json_t *natives_capabilities(const struct native *native);

/* Takes the array: members in a format that is recognised and not read. */
void natives_report_unread(struct scan *scan, json_t *paths);

/* These work on the finished `natives` array. */
void natives_judge(struct scan *scan, const json_t *natives);
void natives_judge_platforms(struct scan *scan, const json_t *natives);
json_t *natives_platform_table(const struct scan *scan, const json_t *natives);

/* False if package.json's `os`, `cpu` or `libc` list rules out a name as the report spells it. */
bool natives_manifest_allows(const struct scan *scan, const char *field, const char *name);
bool natives_manifest_names(const struct scan *scan, const char *field, const char *name);
