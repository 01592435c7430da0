/* Each binary in a section of its own. */
#include "formats/base/doc.h"
#include "reports/views/natives.h"

/* Longer lists are whole in the JSON. Embedded executables are shown this many levels down. */
enum { MOST_NAMES = 24, MOST_EVIDENCE = 8, MOST_LEVELS = 4 };

static void add_if_any(struct page *page, const char *words, const json_t *native, const char *path)
{
    const char *value = page_value(page, native, path);
    if (*value)
        page_add(page, TONE_PLAIN, ", %s %s", words, value);
}

static void show_identity(struct page *page, const json_t *native)
{
    const json_t *sized = doc_at(native, "slice") ? doc_at(native, "slice") : native;
    page_field(page, "Kind", TONE_PLAIN, "%s%s %s%s%s for %s %s, %s",
               json_is_true(doc_at(native, "static")) ? "static " : "",
               page_value(page, native, "format"), page_value(page, native, "kind"),
               json_is_true(doc_at(native, "node_addon")) ? " (Node addon)" : "",
               json_is_true(doc_at(native, "dotnet")) ? " (.NET)" : "",
               page_value(page, native, "os"), page_value(page, native, "arch"),
               page_size(page, (uint64_t)doc_integer(sized, "size")));
    if (doc_text(native, "glibc_min"))
        add_if_any(page, "needs glibc", native, "glibc_min");
    else
        add_if_any(page, "with", native, "libc");
    add_if_any(page, "system from", native, "os_min");
    add_if_any(page, "objects:", native, "objects");
    if (doc_at(native, "error"))
        page_field(page, "Damaged", TONE_BAD, "%s", page_value(page, native, "error"));
    if (doc_at(native, "version_info")) {
        page_field(page, "Claims", TONE_PLAIN, "%s %s",
                   page_value(page, native, "version_info.ProductName"),
                   page_value(page, native, "version_info.FileVersion"));
        add_if_any(page, "by", native, "version_info.CompanyName");
    }
    page_list_field(page, "Toolchain", doc_at(native, "toolchain"), 4);
    page_value_field(page, "Build", native, "build_id");
}

static void show_signature(struct page *page, const json_t *native)
{
    const json_t *signature = doc_at(native, "signature");
    enum standing standing = natives_standing(native);
    if (standing == STANDING_UNSIGNED) {
        if (doc_text_is(native, "format", "pe") || doc_text_is(native, "format", "macho"))
            page_field(page, "Signature", TONE_PLAIN, "none");
        return;
    }
    enum tone tone = standing == STANDING_BROKEN    ? TONE_BAD
                     : standing == STANDING_TRUSTED ? TONE_GOOD
                                                    : TONE_PLAIN;
    page_field(page, "Signature", tone, "digest %s, signature %s, trust %s",
               page_value(page, signature, "digest"), page_value(page, signature, "signature"),
               page_value(page, signature, "trust"));
    const char *reason =
        page_value(page, signature, doc_at(signature, "problem") ? "problem" : "distrust");
    if (*reason)
        page_add(page, tone, ": %s", reason);
    if (doc_text(signature, "signer")) {
        page_field(page, "Signer", TONE_PLAIN, "%s\"%s\"",
                   standing == STANDING_TRUSTED ? "" : "claimed: ", doc_text(signature, "signer"));
        add_if_any(page, "team", signature, "team");
        add_if_any(page, "at", signature, "timestamp");
    }
    page_list_field(page, "Entitled", doc_at(native, "entitlements"), 0);
}

static void show_hardening(struct page *page, const json_t *hardening)
{
    static const struct label groups[] = {
        {"yes", "has"},          {"partial", "partial"},     {"no", "no"},
        {"unknown", "unknown:"}, {"n/a", "not applicable:"}, {0},
    };
    bool first = true;
    for (const struct label *group = groups; group->key; group++) {
        json_t *names = doc_adopt(&page->arena, json_array());
        for (const struct label *label = natives_protection_labels; label->key; label++)
            if (doc_text_is(hardening, label->key, group->key))
                json_array_append_new(names, json_string(label->text));
        if (!json_array_size(names))
            continue;
        if (first)
            page_field(page, "Hardening", TONE_PLAIN, "%s %s", group->text,
                       page_join(page, names, 0));
        else
            page_add(page, TONE_PLAIN, "; %s %s", group->text, page_join(page, names, 0));
        first = false;
    }
}

static void show_linking(struct page *page, const json_t *native)
{
    page_list_field(page, "Libraries", doc_at(native, "libraries"), MOST_NAMES);
    page_list_field(page, "Searches", doc_at(native, "search_paths"), MOST_NAMES);
    size_t imports = json_array_size(doc_at(native, "imports")) +
                     json_array_size(doc_at(native, "ordinal_imports"));
    page_field(page, "Symbols", TONE_PLAIN, "%s, %s",
               page_count(page, imports, "import", "imports"),
               page_count(page, json_array_size(doc_at(native, "exports")), "export", "exports"));
    page_list_field(page, "Exports", doc_at(native, "exports"), MOST_EVIDENCE);

    const json_t *capabilities = doc_at(native, "capabilities");
    for (size_t i = 0; i < json_array_size(capabilities); i++) {
        const json_t *capability = json_array_get(capabilities, i);
        page_field(page, i ? "" : "Can", TONE_PLAIN, "%s: %s",
                   natives_label(natives_capability_labels, page_value(page, capability, "name")),
                   page_join(page, doc_at(capability, "evidence"), MOST_EVIDENCE));
    }
}

static void show_components(struct page *page, const json_t *components)
{
    json_t *names = doc_adopt(&page->arena, json_array());
    bool lower_bound = true;
    for (size_t i = 0; i < json_array_size(components); i++) {
        const json_t *component = json_array_get(components, i);
        json_array_append_new(names, doc_printf("%s %s", page_value(page, component, "name"),
                                                page_value(page, component, "version")));
        lower_bound &= doc_text_is(component, "source", "path");
    }
    if (json_array_size(names))
        page_field(page, "Contains", TONE_PLAIN, "%s%s", lower_bound ? "at least " : "",
                   page_join(page, names, MOST_NAMES));
}

static void show_native(struct page *page, const json_t *native, const char *path, unsigned level)
{
    show_identity(page, native);
    show_signature(page, native);
    show_hardening(page, doc_at(native, "hardening"));
    show_linking(page, native);
    show_components(page, doc_at(native, "components"));
    page_list_field(page, "Hosts", doc_at(native, "hosts"), MOST_NAMES);

    const json_t *embedded = doc_at(native, "embedded");
    for (size_t i = 0; i < json_array_size(embedded) && level < MOST_LEVELS; i++) {
        const json_t *guest = json_array_get(embedded, i);
        page_section(page, "Embedded at 0x%llx in %s",
                     (unsigned long long)doc_integer(guest, "offset"), path);
        page_value_field(page, "SHA-256", guest, "sha256");
        show_native(page, guest, path, level + 1);
    }
}

void natives_detail(struct page *page, const json_t *report)
{
    const json_t *natives = doc_at(report, "natives");
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *native = json_array_get(natives, i);
        const char *path = page_value(page, native, "path");
        if (doc_at(native, "slice"))
            page_section(page, "Binary %s (%s)", path, page_value(page, native, "arch"));
        else
            page_section(page, "Binary %s", path);
        show_native(page, native, path, 0);
    }
}
