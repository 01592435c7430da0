#include "inspect/mechanisms/names.h"

#include "formats/base/doc.h"
#include "formats/code/member_row.h"

#include <ctype.h>

static void see_export(const json_t *export, enum names_wanted wanted,
                       void (*see)(void *, struct declared), void *context)
{
    see(context, (struct declared){export, export});
    const json_t *members = json_object_get(export, "members");
    size_t i;
    const json_t *member;
    json_array_foreach (members, i, member) {
        struct member_row row = member_row_read(member);
        if (wanted == NAMES_WITH_VALUES && !row.values.size)
            continue;
        json_t *item = member_row_object(&row);
        see(context, (struct declared){export, item});
        json_decref(item);
    }
}

void names_each(const json_t *report, enum names_wanted wanted,
                void (*see)(void *context, struct declared declared), void *context)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (doc_at(report, "api"), i, entry) {
        if (doc_at(entry, "assigned"))
            see_export(doc_at(entry, "assigned"), wanted, see, context);
        const json_t *exports = doc_at(entry, "exports");
        size_t j;
        const json_t *export;
        json_array_foreach (exports, j, export)
            see_export(export, wanted, see, context);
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
