/* CycloneDX as JSON. */
#include "formats/sbom/readers.h"

static void read_component(struct listing *listing, struct pull *pull)
{
    struct listed_component component = {0};
    struct claim claim = {0};
    struct bytes type = {0};
    const struct pull_field fields[] = {
        {"type", &type},
        {"name", &component.name},
        {"version", &component.version},
        {"purl", &component.purl},
        {0},
    };
    struct bytes key;
    if (!pull_object(pull))
        return;
    while (pull_key(pull, &key)) {
        if (bytes_is(key, "hashes"))
            sbom_read_hashes(&claim, pull, "alg", "content");
        else if (bytes_is(key, "components"))
            cyclonedx_read_components(listing, pull);
        else
            pull_field(pull, key, fields);
    }

    claim.path = component.name;
    if (!bytes_is(type, "file")) {
        claim.about = component.purl.size ? CLAIM_PACKAGE : CLAIM_COMPONENT;
        listing_add_component(listing, &component);
    }
    if (claim.hashed && claim.path.size)
        listing_add_claim(listing, &claim);
}

void cyclonedx_read_components(struct listing *listing, struct pull *pull)
{
    sbom_read_each(listing, pull, read_component);
}

void cyclonedx_read_metadata(struct listing *listing, struct pull *pull)
{
    struct bytes key;
    if (!pull_object(pull))
        return;
    while (pull_key(pull, &key)) {
        if (bytes_is(key, "component"))
            read_component(listing, pull);
        else
            pull_skip(pull);
    }
}
