/* SPDX 2, as JSON and as tag-value text. */
#include "formats/sbom/readers.h"

/* A file, or a package, which may name the file that it came as. */
struct element {
    struct listed_component component;
    struct claim claim;
};

static void add_element(struct listing *listing, const struct element *element)
{
    listing_add_component(listing, &element->component);
    if (element->claim.hashed && element->claim.path.size)
        listing_add_claim(listing, &element->claim);
}

static void read_purl(struct pull *pull, struct bytes *purl)
{
    if (!pull_array(pull))
        return;
    while (pull_item(pull)) {
        struct bytes locator = {0};
        pull_fields(pull, (struct pull_field[]){{"referenceLocator", &locator}, {0}});
        if (bytes_starts(locator, BYTES("pkg:")))
            *purl = locator;
    }
}

static void read_element(struct listing *listing, struct pull *pull)
{
    struct element element = {0};
    const struct pull_field fields[] = {
        {"fileName", &element.claim.path},
        {"packageFileName", &element.claim.path},
        {"name", &element.component.name},
        {"versionInfo", &element.component.version},
        {0},
    };
    struct bytes key;
    if (!pull_object(pull))
        return;
    while (pull_key(pull, &key)) {
        if (bytes_is(key, "checksums"))
            sbom_read_hashes(&element.claim, pull, "algorithm", "checksumValue");
        else if (bytes_is(key, "externalRefs"))
            read_purl(pull, &element.component.purl);
        else
            pull_field(pull, key, fields);
    }
    add_element(listing, &element);
}

void spdx2_read_elements(struct listing *listing, struct pull *pull)
{
    sbom_read_each(listing, pull, read_element);
}

static void read_tag(struct listing *listing, struct element *element, struct bytes tag,
                     struct bytes value)
{
    if (bytes_is(tag, "FileName") || bytes_is(tag, "PackageName")) {
        add_element(listing, element);
        *element = (struct element){0};
    }
    struct bytes algorithm;
    if (bytes_is(tag, "SPDXVersion") && bytes_starts(value, BYTES("SPDX-2")))
        listing->format = "spdx-2";
    else if (bytes_is(tag, "FileName") || bytes_is(tag, "PackageFileName"))
        element->claim.path = value;
    else if (bytes_is(tag, "PackageName"))
        element->component.name = value;
    else if (bytes_is(tag, "PackageVersion"))
        element->component.version = value;
    else if (bytes_is(tag, "ExternalRef") && bytes_contains(value, BYTES(" pkg:")))
        element->component.purl = bytes_after_last(value, ' ');
    else if ((bytes_is(tag, "FileChecksum") || bytes_is(tag, "PackageChecksum")) &&
             bytes_split(&value, ':', &algorithm))
        claim_offer_hex(&element->claim, bytes_trim(algorithm), bytes_trim(value));
}

void spdx2_read_tags(struct listing *listing, struct bytes text)
{
    struct element element = {0};
    bool in_text = false;
    for (struct bytes line; bytes_line(&text, &line);) {
        struct bytes value = line;
        struct bytes tag;
        if (!in_text && bytes_split(&value, ':', &tag))
            read_tag(listing, &element, bytes_trim(tag), bytes_trim(value));
        in_text = (in_text || bytes_contains(line, BYTES("<text>"))) &&
                  !bytes_contains(line, BYTES("</text>"));
    }
    add_element(listing, &element);
}
