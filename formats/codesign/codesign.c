#include "formats/codesign/cms.h"

#include <openssl/err.h>

void codesign_mismatch(struct codesign *result, const char *problem)
{
    if (result->digest != SEAL_DIGEST_MISMATCH)
        result->problem = problem;
    result->digest = SEAL_DIGEST_MISMATCH;
    result->trusted = false;
}

void codesign_check_overlap(const struct native *native, struct codesign *result)
{
    if (native->seal.offset < native->seal.content_end)
        codesign_mismatch(result, "a section reaches into the signature, which no digest covers");
}

void codesign_reject(struct codesign *result, enum seal_signature verdict, const char *problem)
{
    if (verdict > result->signature)
        result->signature = verdict;
    if (!result->problem)
        result->problem = problem;
    result->trusted = false;
}

struct codesign codesign_check(struct arena *arena, struct trust *trust,
                               const struct native *native)
{
    struct codesign result = {0};
    if (!native->seal.size)
        return result;
    struct bytes region;
    if (!bytes_slice(native->data, native->seal.offset, native->seal.size, &region)) {
        codesign_mismatch(&result, "the file ends before its signature does");
        codesign_reject(&result, SEAL_INVALID, NULL);
    } else if (native->format == KIND_PE) {
        authenticode_check(arena, trust, native, &result);
    } else {
        apple_check(arena, trust, native, &result);
    }
    if (result.signature != SEAL_AD_HOC)
        ERR_clear_error();
    return result;
}
