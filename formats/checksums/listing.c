#include "formats/checksums/listing.h"

#include "formats/base/limits.h"

static unsigned preference(enum digest_kind kind)
{
    return kind == DIGEST_SHA256 ? DIGEST_KINDS : kind;
}

void claim_offer(struct claim *claim, const struct digest *digest)
{
    struct digest zeros = {.kind = digest->kind};
    if (digest_equal(digest, &zeros) ||
        (claim->hashed && preference(digest->kind) <= preference(claim->digest.kind)))
        return;
    claim->digest = *digest;
    claim->hashed = true;
}

void claim_offer_hex(struct claim *claim, struct bytes algorithm, struct bytes hex)
{
    enum digest_kind kind;
    struct digest digest;
    if (digest_kind_named(algorithm, &kind) && digest_from_hex(hex, &digest) && digest.kind == kind)
        claim_offer(claim, &digest);
}

void claim_set_base64(struct claim *claim, enum digest_kind kind, struct bytes base64)
{
    struct buffer value = {0};
    if (base64_decode(&value, base64) && value.size == digest_size(kind)) {
        claim->digest.kind = kind;
        memcpy(claim->digest.value, value.data, value.size);
        claim->hashed = true;
    }
    buffer_free(&value);
}

static bool has_room(struct listing *listing)
{
    if (listing->claims.count + listing->components.count >= limit_of(LIMIT_MEMBERS))
        listing->overflowed = true;
    return !listing->overflowed;
}

void listing_add_claim(struct listing *listing, const struct claim *claim)
{
    if (!has_room(listing))
        return;
    struct claim *kept = LIST_PUSH(listing->arena, &listing->claims);
    *kept = *claim;
    kept->path = arena_copy(listing->arena, claim->path);
}

void listing_add_component(struct listing *listing, const struct listed_component *component)
{
    if (!(component->name.size || component->purl.size) || !has_room(listing))
        return;
    *LIST_PUSH(listing->arena, &listing->components) = (struct listed_component){
        arena_copy(listing->arena, component->name),
        arena_copy(listing->arena, component->version),
        arena_copy(listing->arena, component->purl),
    };
}

bool listing_is_whole(const struct listing *listing, struct error *error)
{
    return !listing->overflowed || limit_allows(LIMIT_MEMBERS, UINT64_MAX, error);
}
