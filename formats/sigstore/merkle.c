/* Inclusion proofs (RFC 9162, section 2.1.3.2) and the signed notes that publish a tree's root. */
#include "formats/sigstore/steps.h"

enum { LEAF_PREFIX, NODE_PREFIX };
enum { KEY_HINT_SIZE = 4 };

struct tree {
    int64_t size;
    struct bytes root;
};

static struct digest hash_node(uint8_t prefix, struct bytes left, struct bytes right)
{
    struct hasher *hasher = hasher_new(DIGEST_SHA256);
    hasher_add(hasher, bytes_of(&prefix, 1));
    hasher_add(hasher, left);
    hasher_add(hasher, right);
    return hasher_finish(hasher);
}

static bool leads_to_root(struct arena *arena, const json_t *proof, struct bytes leaf,
                          const struct tree *tree)
{
    int64_t index;
    if (!material_number(proof, "logIndex", &index) || index >= tree->size)
        return false;
    int64_t last = tree->size - 1;
    struct digest hash = hash_node(LEAF_PREFIX, leaf, BYTES(""));
    const json_t *path = doc_at(proof, "hashes");
    for (size_t i = 0; i < json_array_size(path); i++, index /= 2, last /= 2) {
        struct bytes sibling = material_decode(arena, doc_bytes(json_array_get(path, i)));
        if (last == 0 || sibling.size != digest_size(DIGEST_SHA256))
            return false;
        if (index % 2 == 0 && index != last) {
            hash = hash_node(NODE_PREFIX, digest_bytes(&hash), sibling);
            continue;
        }
        hash = hash_node(NODE_PREFIX, sibling, digest_bytes(&hash));
        for (; index && index % 2 == 0; index /= 2)
            last /= 2;
    }
    return last == 0 && bytes_equal(digest_bytes(&hash), tree->root);
}

/* Witnesses may have signed too. The log's own line starts with the first bytes of its id. */
static bool log_signed_note(struct arena *arena, const json_t *log, struct bytes note,
                            struct bytes signatures)
{
    struct bytes hint = bytes_first(material_bytes(arena, log, "logId.keyId"), KEY_HINT_SIZE);
    for (struct bytes line; bytes_line(&signatures, &line);) {
        struct bytes signature = material_decode(arena, bytes_after_last(line, ' '));
        if (bytes_starts(line, BYTES("\xe2\x80\x94 ")) && bytes_consume(&signature, hint))
            return material_log_signed(arena, log, note, signature);
    }
    return false;
}

static bool note_describes(struct arena *arena, struct bytes note, const struct tree *tree)
{
    struct bytes origin;
    struct bytes size;
    struct bytes root;
    uint64_t count;
    return bytes_line(&note, &origin) && bytes_line(&note, &size) && bytes_line(&note, &root) &&
           bytes_to_number(size, 10, &count) && count == (uint64_t)tree->size &&
           bytes_equal(material_decode(arena, root), tree->root);
}

static void verify_checkpoint(struct verification *v, const json_t *log, struct bytes checkpoint,
                              const struct tree *tree)
{
    size_t gap = bytes_find(checkpoint, BYTES("\n\n"));
    struct bytes note = bytes_first(checkpoint, gap + 1);
    if (gap == BYTES_NOT_FOUND ||
        !log_signed_note(v->arena, log, note, bytes_from(checkpoint, gap + 2)))
        judgement_break(v->judgement, "checkpoint", "the log did not sign the checkpoint");
    else if (!note_describes(v->arena, note, tree))
        judgement_break(v->judgement, "checkpoint", "the checkpoint is of another tree");
}

void merkle_verify(struct verification *v, const json_t *log, const json_t *proof,
                   struct bytes body)
{
    struct tree tree = {.root = material_bytes(v->arena, proof, "rootHash")};
    if (!json_is_object(proof))
        judgement_break(v->judgement, "inclusion", "the log entry has no inclusion proof");
    else if (!material_number(proof, "treeSize", &tree.size) ||
             !leads_to_root(v->arena, proof, body, &tree))
        judgement_break(v->judgement, "inclusion", "the inclusion proof does not hold");
    else
        verify_checkpoint(v, log, doc_bytes(doc_at(proof, "checkpoint.envelope")), &tree);
}
