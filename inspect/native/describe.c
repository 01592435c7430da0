/* One binary as JSON. Keys that only some formats have are left out where they are empty. */
#include "formats/base/doc.h"
#include "formats/base/instant.h"
#include "formats/base/packed.h"
#include "inspect/native/natives.h"

static const char *const answers[] = {
    [ANSWER_NO] = "no",
    [ANSWER_YES] = "yes",
    [ANSWER_PARTIAL] = "partial",
    [ANSWER_UNKNOWN] = "unknown",
    [ANSWER_NOT_APPLICABLE] = "n/a",
};

static const char *const digest_verdicts[] = {
    [SEAL_DIGEST_NONE] = "none",
    [SEAL_DIGEST_MATCH] = "match",
    [SEAL_DIGEST_MISMATCH] = "mismatch",
};

static const char *const signature_verdicts[] = {
    [SEAL_UNSIGNED] = "none",           [SEAL_AD_HOC] = "adhoc",    [SEAL_VALID] = "valid",
    [SEAL_UNSUPPORTED] = "unsupported", [SEAL_INVALID] = "invalid",
};

static json_t *set_names(json_t *object, const char *key, const native_names *names)
{
    json_t *array = doc_array(object, key);
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(array, doc_string(names->items[i]));
    return array;
}

/* A large library has some hundred thousand. */
static void set_exports(json_t *object, const native_names *names)
{
    struct buffer out = {0};
    pack_begin(&out, JSON_ARRAY);
    for (size_t i = 0; i < names->count; i++)
        pack_text(&out, names->items[i]);
    json_object_set_new(object, "exports", pack_end(&out));
    buffer_free(&out);
}

static void set_if_any(json_t *object, const char *key, struct bytes text)
{
    if (text.size)
        json_object_set_new(object, key, doc_string(text));
}

static void set_properties(json_t *object, const char *key,
                           const struct native_property *properties, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* jansson cannot read back a key that holds a NUL. */
        json_t *name = doc_string(bytes_until(properties[i].name, 0));
        json_object_set_new(doc_object(object, key), json_string_value(name),
                            doc_string(properties[i].value));
        json_decref(name);
    }
}

static void describe_signer(json_t *signature, const struct codesign *seal)
{
    set_if_any(signature, "organization", bytes_str(seal->organization));
    set_if_any(signature, "issuer", bytes_str(seal->issuer));
    json_object_set_new(signature, "certificate_sha256", digest_to_json(&seal->certificate));
    if (seal->timestamp) {
        doc_set_text(signature, "timestamp", instant_format(seal->timestamp).text);
        json_object_set_new(signature, "timestamp_trusted", json_boolean(seal->timestamp_trusted));
    }
}

static json_t *describe_signature(const struct codesign *seal)
{
    json_t *signature = json_object();
    bool nobody = seal->signature == SEAL_UNSIGNED || seal->signature == SEAL_AD_HOC;
    doc_set_text(signature, "digest", digest_verdicts[seal->digest]);
    doc_set_text(signature, "signature", signature_verdicts[seal->signature]);
    doc_set_text(signature, "trust", seal->trusted ? "trusted" : nobody ? "none" : "untrusted");
    doc_set_text(signature, "signer", seal->signer);
    set_if_any(signature, "problem", bytes_str(seal->problem));
    set_if_any(signature, "distrust", bytes_str(seal->distrust));
    if (seal->computed.kind != DIGEST_MD5) {
        doc_set_text(signature, "algorithm", digest_name(seal->algorithm));
        json_object_set_new(signature, "computed", digest_to_json(&seal->computed));
    }
    if (seal->signer)
        describe_signer(signature, seal);
    set_if_any(signature, "identifier", seal->identifier);
    set_if_any(signature, "team", seal->team);
    if (seal->unsigned_bytes)
        doc_set_integer(signature, "unsigned_bytes", seal->unsigned_bytes);
    return signature;
}

static void describe_protection(json_t *item, const struct native *native,
                                const struct codesign *seal)
{
    json_t *hardening = doc_object(item, "hardening");
    for (size_t i = 0; i < native->hardening.count; i++)
        doc_set_text(hardening, native->hardening.items[i].name,
                     answers[native->hardening.items[i].answer]);
    if (native->format == KIND_MACHO && native->hardening.count) {
        doc_set_text(hardening, "hardened_runtime", seal->hardened_runtime ? "yes" : "no");
        doc_sort_unique(set_names(item, "entitlements", &seal->entitlements));
    }
    json_object_set_new(item, "signature", describe_signature(seal));
    if (native->stray_bytes)
        doc_set_integer(item, "stray_bytes", native->stray_bytes);
}

static void describe_identity(json_t *item, const struct native *native)
{
    doc_set_text(item, "format", kind_name(native->format));
    doc_set_text(item, "os", native->os ? native->os : "unknown");
    doc_set_text(item, "arch", native->arch ? native->arch : "unknown");
    doc_set_text(item, "kind", native_kind_name(native->kind));
    if (native->bits) {
        doc_set_integer(item, "bits", native->bits);
        doc_set_text(item, "endian", native->big_endian ? "big" : "little");
    }
    if (native->is_slice) {
        doc_set_integer(doc_object(item, "slice"), "offset", native->offset);
        doc_set_integer(doc_object(item, "slice"), "size", native->data.size);
    }
    if (native->format == KIND_AR)
        doc_set_integer(item, "objects", native->objects);
    set_if_any(item, "error", bytes_str(native->error));
    set_if_any(item, "name", native->name);
    json_object_set_new(item, "static", json_boolean(native->is_static));
    json_object_set_new(item, "node_addon", json_boolean(native->node_addon));
    json_object_set_new(item, "dotnet", json_boolean(native->dotnet));
    doc_set_text(item, "libc", native->libc);
    doc_set_text(item, "glibc_min", native->glibc_min);
    doc_set_text(item, "os_min", native->os_min);
}

static void describe_build(json_t *item, const struct native *native)
{
    doc_set_text(item, "build_id", native->build_id);
    set_if_any(item, "debug_file", native->debug_file);
    set_if_any(item, "language", bytes_str(native->go ? "go" : native->rust ? "rust" : NULL));
    set_names(item, "toolchain", &native->toolchain);
    set_properties(item, "version_info", native->version_info.items, native->version_info.count);
    set_properties(item, "build_settings", native->build_settings.items,
                   native->build_settings.count);
    json_t *components = doc_array(item, "components");
    for (size_t i = 0; i < native->components.count; i++) {
        const struct native_component *component = &native->components.items[i];
        json_array_append_new(
            components, json_pack("{ss so so ss}", "ecosystem", component->ecosystem, "name",
                                  doc_string(component->name), "version",
                                  doc_string(component->version), "source", component->source));
    }
}

static void describe_linking(json_t *item, const struct native *native)
{
    set_if_any(item, "interpreter", native->interpreter);
    set_names(item, "libraries", &native->libraries);
    if (native->delayed.count)
        set_names(item, "delay_libraries", &native->delayed);
    set_names(item, "search_paths", &native->search_paths);
    set_names(item, "imports", &native->imports);
    if (native->ordinal_imports.count)
        set_names(item, "ordinal_imports", &native->ordinal_imports);
    set_exports(item, &native->exports);
    json_object_set_new(item, "capabilities", natives_capabilities(native));
}

static json_t *describe_embedded(struct arena *scratch, struct trust *trust,
                                 const struct native *native)
{
    json_t *item = json_object();
    struct digest sha256 = digest_of(DIGEST_SHA256, native->data);
    doc_set_integer(item, "offset", native->offset);
    doc_set_integer(item, "size", native->data.size);
    json_object_set_new(item, "sha256", digest_to_json(&sha256));
    json_object_update_new(item, natives_describe(scratch, trust, native));
    return item;
}

json_t *natives_describe(struct arena *scratch, struct trust *trust, const struct native *native)
{
    json_t *item = json_object();
    struct codesign seal = codesign_check(scratch, trust, native);
    describe_identity(item, native);
    describe_protection(item, native, &seal);
    describe_linking(item, native);
    describe_build(item, native);
    set_names(item, "hosts", &native->hosts);
    set_names(item, "urls", &native->urls);
    json_t *embedded = doc_array(item, "embedded");
    for (size_t i = 0; i < native->embedded.count; i++)
        json_array_append_new(embedded,
                              describe_embedded(scratch, trust, &native->embedded.items[i]));
    return item;
}
