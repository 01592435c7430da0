/* SPDX 3 as JSON-LD: a flat graph, in which a file holds its hashes or refers to them. */
#include "formats/base/map.h"
#include "formats/sbom/readers.h"

struct node {
    struct bytes type, id, algorithm, value;
    struct listed_component component;
    struct claim claim;
    LIST_OF(struct bytes) references;
};

/* References may point forwards, so files wait here until the whole graph is read. */
struct graph {
    struct map hashes;
    LIST_OF(struct node) files;
};

static void read_hash(struct node *node, struct pull *pull)
{
    if (pull_peek(pull) == '"') {
        struct bytes id = pull_string(pull);
        *LIST_PUSH(pull->arena, &node->references) = id;
        return;
    }
    struct bytes algorithm = {0};
    struct bytes value = {0};
    pull_fields(pull, (struct pull_field[]){{"algorithm", &algorithm}, {"hashValue", &value}, {0}});
    claim_offer_hex(&node->claim, algorithm, value);
}

static void read_node(struct node *node, struct pull *pull)
{
    const struct pull_field fields[] = {
        {"type", &node->type},
        {"@type", &node->type},
        {"@id", &node->id},
        {"spdxId", &node->id},
        {"name", &node->component.name},
        {"software_packageVersion", &node->component.version},
        {"software_packageUrl", &node->component.purl},
        {"algorithm", &node->algorithm},
        {"hashValue", &node->value},
        {0},
    };
    struct bytes key;
    if (!pull_object(pull))
        return;
    while (pull_key(pull, &key)) {
        if (!bytes_is(key, "verifiedUsing"))
            pull_field(pull, key, fields);
        else if (pull_array(pull))
            while (pull_item(pull))
                read_hash(node, pull);
    }
}

static void keep_hash(struct graph *graph, struct node *node, struct arena *arena)
{
    claim_offer_hex(&node->claim, node->algorithm, node->value);
    if (!node->claim.hashed)
        return;
    struct digest *digest = ARENA_NEW(arena, struct digest);
    *digest = node->claim.digest;
    *map_slot(arena, &graph->hashes, node->id) = digest;
}

static void add_file(struct listing *listing, const struct graph *graph, struct node *file)
{
    for (size_t i = 0; i < file->references.count; i++) {
        const struct digest *digest = map_get(&graph->hashes, file->references.items[i]);
        if (digest)
            claim_offer(&file->claim, digest);
    }
    file->claim.path = file->component.name;
    if (file->claim.hashed && file->claim.path.size)
        listing_add_claim(listing, &file->claim);
}

void spdx3_read_graph(struct listing *listing, struct pull *pull)
{
    struct graph graph = {0};
    if (!pull_array(pull))
        return;
    while (pull_item(pull)) {
        struct node node = {0};
        read_node(&node, pull);
        /* Early generators leave the profile's prefix off. */
        bytes_consume(&node.type, BYTES("software_"));
        if (bytes_is(node.type, "Package"))
            listing_add_component(listing, &node.component);
        else if (bytes_is(node.type, "Hash"))
            keep_hash(&graph, &node, pull->arena);
        else if (bytes_is(node.type, "File") && (node.claim.hashed || node.references.count))
            *LIST_PUSH(pull->arena, &graph.files) = node;
    }
    for (size_t i = 0; i < graph.files.count; i++)
        add_file(listing, &graph, &graph.files.items[i]);
}
