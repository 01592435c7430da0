#include "formats/sbom/sbom.h"

#include "formats/base/memory.h"
#include "formats/sbom/readers.h"

enum { HEAD_SIZE = 512 };

bool sbom_announced(struct bytes text)
{
    static const char *const marks[] = {"\"spdxVersion\"", "\"SPDXRef-", "spdx.org/rdf/3",
                                        "\"bomFormat\"", "cyclonedx.org/schema"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (bytes_contains(bytes_first(text, HEAD_SIZE), bytes_str(marks[i])))
            return true;
    return false;
}

void sbom_read_each(struct listing *listing, struct pull *pull, sbom_reader *read)
{
    if (pull_array(pull))
        while (pull_item(pull))
            read(listing, pull);
}

void sbom_read_hashes(struct claim *claim, struct pull *pull, const char *algorithm_key,
                      const char *value_key)
{
    if (!pull_array(pull))
        return;
    while (pull_item(pull)) {
        struct bytes algorithm = {0};
        struct bytes value = {0};
        pull_fields(pull,
                    (struct pull_field[]){{algorithm_key, &algorithm}, {value_key, &value}, {0}});
        claim_offer_hex(claim, algorithm, value);
    }
}

static void read_spdx_version(struct listing *listing, struct pull *pull)
{
    if (bytes_starts(pull_string(pull), BYTES("SPDX-2")))
        listing->format = "spdx-2";
}

static void read_context(struct listing *listing, struct pull *pull)
{
    if (pull_peek(pull) == '[')
        sbom_read_each(listing, pull, read_context);
    else if (bytes_contains(pull_string(pull), BYTES("spdx.org/rdf/3")))
        listing->format = "spdx-3";
}

static void read_bom_format(struct listing *listing, struct pull *pull)
{
    if (bytes_is(pull_string(pull), "CycloneDX"))
        listing->format = "cyclonedx";
}

/* The key that names the format may come last, so every format's keys are read in the one pass. */
static const struct section {
    const char *key;
    sbom_reader *read;
} sbom_sections[] = {
    {"spdxVersion", read_spdx_version},
    {"files", spdx2_read_elements},
    {"packages", spdx2_read_elements},
    {"@context", read_context},
    {"@graph", spdx3_read_graph},
    {"bomFormat", read_bom_format},
    {"components", cyclonedx_read_components},
    {"metadata", cyclonedx_read_metadata},
    {0},
};

static bool read_sections(struct listing *listing, struct bytes text,
                          const struct section *sections, struct error *error)
{
    struct arena scratch = {0};
    struct pull pull = {.rest = text, .arena = &scratch};
    struct bytes key;
    for (bool entered = pull_object(&pull); entered && pull_key(&pull, &key);) {
        const struct section *section = sections;
        while (section->key && !bytes_is(key, section->key))
            section++;
        if (section->key)
            section->read(listing, &pull);
        else
            pull_skip(&pull);
    }
    arena_free(&scratch);
    return pull_finish(&pull, text, error);
}

bool sbom_read(struct listing *listing, struct bytes text, struct error *error)
{
    if (bytes_starts(bytes_trim(text), BYTES("{")))
        return read_sections(listing, text, sbom_sections, error);
    spdx2_read_tags(listing, text);
    return true;
}

static void read_conda_path(struct listing *listing, struct pull *pull)
{
    struct claim claim = {0};
    struct bytes type = {0};
    struct bytes hex = {0};
    pull_fields(pull, (struct pull_field[]){
                          {"_path", &claim.path}, {"path_type", &type}, {"sha256", &hex}, {0}});
    claim_offer_hex(&claim, BYTES("sha256"), hex);
    if (claim.hashed && !bytes_is(type, "softlink"))
        listing_add_claim(listing, &claim);
}

static void read_conda_paths(struct listing *listing, struct pull *pull)
{
    listing->format = "conda-paths";
    sbom_read_each(listing, pull, read_conda_path);
}

bool sbom_read_conda(struct listing *listing, struct bytes text, struct error *error)
{
    return read_sections(listing, text, (struct section[]){{"paths", read_conda_paths}, {0}},
                         error);
}
