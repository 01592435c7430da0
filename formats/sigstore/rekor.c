/* Entries in Rekor, the transparency log: its promise to include one, and when it made it. */
#include "formats/sigstore/steps.h"

#include <inttypes.h>

struct entry {
    const json_t *json;
    struct bytes body, promise;
    int64_t time, index;
};

/* The promise is a signature over canonical JSON, whose keys are in this order. */
static bool log_promised(struct verification *v, const json_t *log, const struct entry *entry)
{
    struct buffer message = {0};
    buffer_add_text(&message, "{\"body\":\"");
    base64_encode(&message, entry->body);
    buffer_printf(&message, "\",\"integratedTime\":%" PRId64 ",\"logID\":\"", entry->time);
    hex_encode(&message, material_bytes(v->arena, log, "logId.keyId"));
    buffer_printf(&message, "\",\"logIndex\":%" PRId64 "}", entry->index);
    bool valid = material_log_signed(v->arena, log, buffer_bytes(&message), entry->promise);
    buffer_free(&message);
    return valid;
}

/* An unknown log may be a new one, unless a known log made this very promise. */
static void refuse_relabelled(struct verification *v, const json_t *logs, const struct entry *entry)
{
    for (size_t i = 0; i < json_array_size(logs); i++)
        if (log_promised(v, json_array_get(logs, i), entry))
            judgement_break(v->judgement, "time", "the entry's log id has been changed");
}

static void verify_promise(struct verification *v, const json_t *log, const struct entry *entry)
{
    if (!log_promised(v, log, entry))
        judgement_break(v->judgement, "time", "the log did not sign this entry and its time");
    else
        *LIST_PUSH(v->arena, &v->times) = (time_t)entry->time;
}

static void verify_inclusion(struct verification *v, const json_t *log, const struct entry *entry)
{
    /* A v0.1 bundle rests on the promise, and early ones carry a proof with no checkpoint. */
    const json_t *proof = doc_at(entry->json, "inclusionProof");
    if (v->needs_proof || doc_text(proof, "checkpoint.envelope"))
        merkle_verify(v, log, proof, entry->body);
    if (json_is_object(doc_at(entry->json, "inclusionPromise")))
        verify_promise(v, log, entry);
    else if (!v->needs_proof)
        judgement_break(v->judgement, "time", "the entry lacks the log's signed timestamp");

    if (v->times.count &&
        !material_covers(doc_at(log, "publicKey.validFor"), v->times.items[v->times.count - 1]))
        judgement_break(v->judgement, "time", "the log's key was not in use at the signing time");
}

/* True if the entry is in a known log. */
static bool verify_entry(struct verification *v, const json_t *json)
{
    struct entry entry = {
        .json = json,
        .body = material_bytes(v->arena, json, "canonicalizedBody"),
        .promise = material_bytes(v->arena, json, "inclusionPromise.signedEntryTimestamp"),
    };
    /* Only a promise signs the entry's own index; without one, the proof's index holds. */
    const char *index = entry.promise.size ? "logIndex" : "inclusionProof.logIndex";
    if (!material_number(json, "integratedTime", &entry.time) ||
        !material_number(json, index, &entry.index))
        return judgement_break(v->judgement, "time", "the entry's time or index is no number");

    const json_t *logs = doc_at(v->policy->root, "tlogs");
    const json_t *log = material_log(v->arena, logs, material_bytes(v->arena, json, "logId.keyId"));
    if (log) {
        verify_inclusion(v, log, &entry);
        v->result->log_index = entry.index;
    } else {
        refuse_relabelled(v, logs, &entry);
    }
    rekor_verify_body(v, json, entry.body);
    return log;
}

void rekor_verify(struct verification *v)
{
    const json_t *entries = doc_at(v->material, "tlogEntries");
    bool logged = false;
    for (size_t i = 0; i < json_array_size(entries); i++)
        logged |= verify_entry(v, json_array_get(entries, i));
    if (!json_array_size(entries))
        judgement_break(v->judgement, "inclusion", "the bundle has no transparency log entry");
    else if (!logged)
        judgement_doubt(v->judgement, "inclusion",
                        "the transparency log is unknown; a newer --sigstore-root may have it");
}
