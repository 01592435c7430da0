/* The in-toto statement: what the signature is about. */
#include "formats/sigstore/steps.h"

#include "formats/sbom/purl.h"

enum match { MATCH_NO_DIGEST, MATCH_OTHER_BYTES, MATCH_OTHER_NAME, MATCH_ARTIFACT };

static bool name_fits(struct verification *v, struct bytes name)
{
    const struct bundle_policy *policy = v->policy;
    if (!policy->purl || !bytes_starts(name, BYTES("pkg:")))
        return !policy->purl_required;
    return bytes_is(purl_decode(v->arena, name), policy->purl);
}

/* Every strong digest that the subject gives must match; weak ones count for nothing. */
static enum match match_subject(struct verification *v, const json_t *subject)
{
    enum match match = MATCH_NO_DIGEST;
    for (enum digest_kind kind = DIGEST_SHA256; kind < DIGEST_KINDS; kind++) {
        const json_t *hex = doc_at(doc_at(subject, "digest"), digest_name(kind));
        if (!hex)
            continue;
        struct digest claimed;
        const struct digest *actual = v->policy->digest(v->policy->context, kind);
        if (!actual || !digest_from_hex(doc_bytes(hex), &claimed) ||
            !digest_equal(&claimed, actual))
            return MATCH_OTHER_BYTES;
        match = MATCH_OTHER_NAME;
    }
    bool named = match == MATCH_OTHER_NAME && name_fits(v, doc_bytes(doc_at(subject, "name")));
    return named ? MATCH_ARTIFACT : match;
}

static void verify_subjects(struct verification *v, const json_t *subjects)
{
    enum match best = MATCH_NO_DIGEST;
    const char *name = NULL;
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        enum match match = match_subject(v, json_array_get(subjects, i));
        if (match > best) {
            best = match;
            name = doc_text(json_array_get(subjects, i), "name");
        }
    }
    v->result->subject = name;
    name = name ? name : "something unnamed";
    if (best == MATCH_NO_DIGEST)
        judgement_doubt(v->judgement, "subject", "the statement gives no SHA-2 digest");
    else if (best == MATCH_OTHER_BYTES)
        judgement_break(v->judgement, "subject", "the statement is about other bytes (%s)", name);
    else if (best == MATCH_OTHER_NAME)
        judgement_break(v->judgement, "subject", "the statement is about %s, not %s", name,
                        v->policy->purl ? v->policy->purl : "this package");
}

void statement_verify(struct verification *v)
{
    struct error error;
    json_t *statement = doc_adopt(v->arena, doc_parse(v->payload, JSON_REJECT_DUPLICATES, &error));
    if (!statement) {
        judgement_break(v->judgement, "subject", "the statement is not JSON: %s", error.message);
        return;
    }
    v->result->predicate = doc_text(statement, "predicateType");
    if (v->result->predicate &&
        (doc_text_is(statement, "_type", "https://in-toto.io/Statement/v0.1") ||
         doc_text_is(statement, "_type", "https://in-toto.io/Statement/v1")))
        verify_subjects(v, doc_at(statement, "subject"));
    else
        judgement_doubt(v->judgement, "form", "the statement's type is not supported");
}
