/* From a sketch to the item of an export. */
#include "formats/base/digest.h"
#include "formats/base/packed.h"
#include "formats/code/signature.h"
#include "inspect/code/sketch.h"

/* Digests */

struct short_digest {
    uint64_t halves[2];
};

static struct short_digest shorten(struct bytes text)
{
    struct digest digest = digest_of(DIGEST_SHA256, text);
    struct short_digest kept;
    memcpy(&kept, digest.value, sizeof kept);
    return kept;
}

static struct short_digest digest_tokens(struct buffer *tokens, const struct symbol *symbol)
{
    tokens->size = 0;
    for (size_t i = 0; i < symbol->declarations.count; i++) {
        const struct declaration *declaration = symbol->declarations.items[i];
        buffer_add_byte(tokens, (uint8_t)declaration->kind);
        /* A namespace counts by its members, which may be declared elsewhere. */
        if (!declaration->body)
            anatomy_normalize(tokens, declaration->text);
        buffer_add(tokens, declaration->module);
        buffer_add(tokens, declaration->target);
    }
    return shorten(buffer_bytes(tokens));
}

static void add_digest(struct easel *easel, struct buffer *out, const struct symbol *symbol,
                       unsigned levels);

static struct short_digest digest_with_hidden(struct easel *easel, const struct symbol *symbol,
                                              unsigned levels)
{
    const struct inside *inside = symbol->description->inside;
    struct buffer parts = {0};
    add_digest(easel, &parts, symbol, 0);
    for (size_t i = 0; i < inside->hidden.count; i++)
        add_digest(easel, &parts, inside->hidden.items[i].symbol, levels - 1);
    struct short_digest digest = shorten(buffer_bytes(&parts));
    buffer_free(&parts);
    return digest;
}

/* Of a symbol's tokens, and those of its properties' unexported types, to so many `levels`. */
static void add_digest(struct easel *easel, struct buffer *out, const struct symbol *symbol,
                       unsigned levels)
{
    struct description *description = symbol->description;
    if (levels && !description->inside->hidden.count)
        levels = 0;
    struct digest_memo *memo =
        levels ? &description->inside->digests[levels - 1] : &description->digest;
    struct short_digest digest = {{memo->halves[0], memo->halves[1]}};
    if (!digest.halves[0] || !digest.halves[1]) {
        digest = levels ? digest_with_hidden(easel, symbol, levels)
                        : digest_tokens(&easel->tokens, symbol);
        atomic_store_explicit(&memo->halves[0], digest.halves[0], memory_order_relaxed);
        atomic_store_explicit(&memo->halves[1], digest.halves[1], memory_order_relaxed);
    }
    buffer_add(out, bytes_of(&digest, sizeof digest));
}

static void pack_digest(struct easel *easel, struct bytes text)
{
    struct short_digest digest = shorten(text);
    PACK_AT(&easel->out, "digest", JSON_STRING, 2 * sizeof digest);
    hex_encode(&easel->out, bytes_of(&digest, sizeof digest));
}

/* Members */

/* All the fields of one name. */
struct gathered {
    struct member_row row;
    struct map values;
};

static void add_overload(struct arena *arena, struct member_row *row, const struct field *field)
{
    if (row->signature.size > SIGNATURE_LONGEST)
        return;
    struct bytes added = signature_of(arena, field->text);
    if (bytes_contains(row->signature, added))
        return;
    const char *both =
        arena_printf(arena, "%.*s; %.*s", BYTES_ARG(row->signature), BYTES_ARG(added));
    row->signature = signature_clip(arena, bytes_str(both), SIGNATURE_LONGEST);
}

/* The branches of a union may each give a property another value. */
static void add_values(struct arena *arena, struct gathered *member, struct bytes type)
{
    if (!anatomy_most_strings(type))
        return;
    struct alternatives found = anatomy_alternatives(arena, type, false);
    for (size_t i = 0; i < found.strings.count; i++)
        map_add(arena, &member->values, found.strings.items[i]);
}

static void pack_row(struct easel *easel, struct member_row row, const char *path,
                     const char *export_path)
{
    row.path = path == export_path ? BYTES("") : bytes_str(path);
    pack_text(&easel->out, member_row_write(&easel->row, &row));
}

static void pack_fields(struct easel *easel, const struct sketch *sketch, const char *path)
{
    struct arena *arena = &easel->scratch;
    struct map by_name[2] = {0}; /* instance and static */
    struct gathered *all = arena_alloc(arena, sketch->fields.count, sizeof *all);
    map_reserve(arena, by_name, sketch->fields.count);
    for (size_t i = 0; i < sketch->fields.count; i++) {
        const struct sketched_field *sketched = &sketch->fields.items[i];
        void **slot = map_slot(arena, &by_name[sketched->field->is_static], sketched->name);
        struct gathered *member = *slot = *slot ? *slot : &all[i];
        if (member == &all[i])
            member->row = brief_of_field(arena, sketched);
        else if (!sketched->field->is_nested)
            add_overload(arena, &member->row, sketched->field);
        add_values(arena, member, sketched->field->type);
    }
    for (size_t i = 0; i < sketch->fields.count; i++) {
        if (!all[i].row.kind.size)
            continue;
        easel->tokens.size = 0;
        for (size_t j = 0; j < all[i].values.count; j++)
            member_row_add_column(&easel->tokens, all[i].values.entries[j].key);
        all[i].row.values = buffer_bytes(&easel->tokens);
        pack_row(easel, all[i].row, sketch->fields.items[i].path, path);
    }
}

/* A symbol may be long, and in many namespaces. */
static struct member_row brief_of_member(struct easel *easel, struct sketched_member member)
{
    struct symbol *symbol = member.named.symbol;
    const struct member_row *known = member.is_repeat ? symbol->description->brief : NULL;
    if (known)
        return *known;
    struct member_row row = brief_of(member.is_repeat ? easel->lasting : &easel->scratch, symbol);
    row.path = bytes_str(brief_path(symbol));
    if (member.is_repeat)
        symbol->description->brief =
            memcpy(ARENA_NEW(easel->lasting, struct member_row), &row, sizeof row);
    return row;
}

static void pack_members(struct easel *easel, const struct sketch *sketch, const char *path)
{
    PACK_AT(&easel->out, "members", JSON_ARRAY, 0);
    if (sketch->fields.count)
        pack_fields(easel, sketch, path);
    for (size_t i = 0; i < sketch->members.count; i++) {
        struct member_row row = brief_of_member(easel, sketch->members.items[i]);
        row.name = sketch->members.items[i].named.name;
        pack_row(easel, row, (const char *)row.path.data, path);
    }
    pack_close(&easel->out);
}

/* Exports */

static int compare_members(const void *a, const void *b)
{
    return bytes_compare(((const struct sketched_member *)a)->named.name,
                         ((const struct sketched_member *)b)->named.name);
}

static void pack_head_of(struct easel *easel, const struct sketch *sketch, const char *path)
{
    struct member_row row = brief_of(&easel->scratch, sketch->symbol);
    row.name = sketch->portrait->name;
    row.path = bytes_str(path);
    member_row_pack(&easel->out, &row);
    const struct declaration *lead = brief_leading(sketch->symbol);
    if (lead && lead->module.size)
        PACK_TEXT_AT(&easel->out, "from",
                     signature_clip(&easel->scratch, lead->module, SIGNATURE_LONGEST));
}

static void pack_symbol(struct easel *easel, struct sketch *sketch)
{
    const char *path = brief_path(sketch->symbol);
    pack_head_of(easel, sketch, path);

    LIST_SORT(&sketch->members, compare_members);
    easel->digests.size = 0;
    for (size_t i = 0; i < sketch->sources.count; i++)
        add_digest(easel, &easel->digests, sketch->sources.items[i], HIDDEN_LEVELS);
    for (size_t i = 0; i < sketch->members.count; i++) {
        buffer_add(&easel->digests, sketch->members.items[i].named.name);
        add_digest(easel, &easel->digests, sketch->members.items[i].named.symbol, 0);
    }
    pack_digest(easel, buffer_bytes(&easel->digests));

    if (sketch->values.count) {
        PACK_AT(&easel->out, "values", JSON_ARRAY, 0);
        for (size_t i = 0; i < sketch->values.count; i++)
            pack_text(&easel->out, sketch->values.items[i]);
        pack_close(&easel->out);
    }
    if (sketch->fields.count || sketch->members.count)
        pack_members(easel, sketch, path);
}

static void pack_static(struct easel *easel, const struct sketched_field *sketched)
{
    struct member_row row = brief_of_field(&easel->scratch, sketched);
    row.path = bytes_str(sketched->path);
    member_row_pack(&easel->out, &row);
    easel->tokens.size = 0;
    anatomy_normalize(&easel->tokens, sketched->field->text);
    pack_digest(easel, buffer_bytes(&easel->tokens));
}

void portrait_write(struct easel *easel, struct sketch *sketch)
{
    if (sketch->symbol)
        pack_symbol(easel, sketch);
    else
        pack_static(easel, &sketch->fields.items[0]);
    sketch->portrait->sealed = doc_adopt(easel->lasting, pack_end(&easel->out));
    arena_free(&easel->scratch);
}

void easel_free(struct easel *easel)
{
    buffer_free(&easel->out);
    buffer_free(&easel->row);
    buffer_free(&easel->tokens);
    buffer_free(&easel->digests);
}

/* A re-export may have a comment of its own, often to deprecate an old name. */
static json_t *with_comment(json_t *sealed, struct bytes comment)
{
    struct arena scratch = {0};
    struct member_row row = {0};
    brief_set_doc(&scratch, &row, comment);
    json_t *own = doc_adopt(&scratch, member_row_object(&row));
    json_t *item = packed_unseal(doc_adopt(&scratch, sealed));
    json_object_set(item, "doc", json_object_get(own, "doc"));
    json_object_set(item, "deprecated", json_object_get(own, "deprecated"));
    arena_free(&scratch);
    return item;
}

json_t *portrait_item(const struct export *export)
{
    const struct portrait *portrait = export->portrait;
    json_t *sealed = bytes_equal(portrait->name, export->name)
                         ? json_incref(portrait->sealed)
                         : packed_with_first(portrait->sealed, export->name);
    return export->comment.size ? with_comment(sealed, export->comment) : sealed;
}
