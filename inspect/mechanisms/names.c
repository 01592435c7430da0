#include "inspect/mechanisms/names.h"

#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "formats/code/member_row.h"

#include <ctype.h>

struct looking {
    enum names_wanted wanted;
    void (*see)(void *context, struct declared declared);
    void *context;
};

/* Looks without unsealing it, since few exports have any. */
static bool has_values(const json_t *export)
{
    struct unpacking in;
    if (!packed_open(export, &in))
        return true;
    packed_next(&in);
    for (struct packed_item key; (key = packed_next(&in)).type == JSON_STRING;) {
        struct packed_item value = packed_next(&in);
        if (bytes_is(key.text, "values") ||
            (bytes_is(key.text, "kind") && bytes_is(value.text, "enum")))
            return true;
        while (in.depth > 1 && !in.failed)
            if (member_row_has_values(packed_next(&in).text))
                return true;
    }
    return false;
}

static void see_export(const struct looking *looking, json_t *export)
{
    if (!export || (looking->wanted == NAMES_WITH_VALUES && !has_values(export)))
        return;
    export = packed_unseal(export);
    looking->see(looking->context, (struct declared){export, export});
    size_t i;
    const json_t *member;
    json_array_foreach (json_object_get(export, "members"), i, member) {
        if (looking->wanted == NAMES_WITH_VALUES && !member_row_has_values(doc_bytes(member)))
            continue;
        struct member_row row = member_row_read(doc_bytes(member));
        json_t *item = member_row_object(&row);
        looking->see(looking->context, (struct declared){export, item});
        json_decref(item);
    }
    json_decref(export);
}

void names_each(const json_t *report, enum names_wanted wanted,
                void (*see)(void *context, struct declared declared), void *context)
{
    struct looking looking = {wanted, see, context};
    size_t i;
    const json_t *entry;
    json_array_foreach (doc_at(report, "api"), i, entry) {
        see_export(&looking, json_object_get(entry, "assigned"));
        const json_t *exports = json_object_get(entry, "exports");
        for (size_t j = 0; j < json_array_size(exports); j++)
            see_export(&looking, json_array_get(exports, j));
    }
}

struct bytes names_own(const json_t *item)
{
    return doc_bytes(doc_at(item, "name"));
}

struct bytes names_full(struct arena *arena, struct declared declared)
{
    struct bytes export = names_own(declared.export);
    if (declared.item == declared.export)
        return export;
    struct bytes member = names_own(declared.item);
    return bytes_str(arena_printf(arena, "%.*s.%.*s", BYTES_ARG(export), BYTES_ARG(member)));
}

json_t *names_place(struct arena *arena, struct declared declared)
{
    json_t *place = json_object();
    json_t *path = doc_at(declared.item, "path");
    json_object_set(place, "path", path ? path : doc_at(declared.export, "path"));
    doc_set_text(place, "type", "declaration");
    json_object_set(place, "line", doc_at(declared.item, "line"));
    json_object_set_new(place, "in", doc_string(names_full(arena, declared)));
    return place;
}

/* At the B of "aB" and of "ABc". */
static bool starts_word(struct bytes name, size_t at)
{
    if (at == 0 || !isalnum(name.data[at - 1]))
        return true;
    return isupper(name.data[at]) &&
           (!isupper(name.data[at - 1]) || (at + 1 < name.size && islower(name.data[at + 1])));
}

struct words words_of(struct bytes name)
{
    struct words words = {" ^"};
    size_t size = strlen(words.text);
    for (size_t at = 0; at < name.size && size + sizeof " x $ " < sizeof words.text; at++) {
        if (!isalnum(name.data[at]))
            continue;
        if (starts_word(name, at))
            words.text[size++] = ' ';
        words.text[size++] = (char)tolower(name.data[at]);
    }
    memcpy(words.text + size, " $ ", sizeof " $ ");
    return words;
}

bool words_have(const struct words *words, const char *phrases)
{
    struct bytes phrase;
    for (struct bytes rest = bytes_str(phrases); bytes_split(&rest, '|', &phrase);) {
        for (const char *space = words->text; space; space = strchr(space + 1, ' '))
            if (strncmp(space + 1, (const char *)phrase.data, phrase.size) == 0 &&
                space[1 + phrase.size] == ' ')
                return true;
    }
    return false;
}
