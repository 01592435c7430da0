#include "inspect/mechanisms/backends.h"

#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/code/member_row.h"

#include <ctype.h>

/* A longer list that has "seatbelt" or "firecracker" in it is a set of icons or emoji. */
enum { LONGEST_CHOICE = 32, LONGEST_VALUE = 32 };

struct spelling {
    const struct mechanism *mechanism;
    const struct sign *sign;
};

struct search {
    struct arena *arena;
    struct map spellings;
    struct backends found;
    size_t widest_count;
};

static void learn_spellings(struct search *search)
{
    for (const struct mechanism *mechanism = mechanism_table; mechanism->name; mechanism++) {
        for (const struct sign *sign = mechanism->signs; sign->text; sign++) {
            if (sign->source != SIGN_DECLARED)
                continue;
            struct spelling *spelling = ARENA_NEW(search->arena, struct spelling);
            *spelling = (struct spelling){mechanism, sign};
            *map_slot(search->arena, &search->spellings, bytes_str(sign->text)) = spelling;
        }
    }
}

static const struct spelling *look_up(struct search *search, struct bytes value)
{
    if (value.size > LONGEST_VALUE)
        return NULL;
    if (!search->spellings.count)
        learn_spellings(search);
    char letters[LONGEST_VALUE];
    size_t size = 0;
    for (size_t i = 0; i < value.size; i++)
        if (value.data[i] != '-' && value.data[i] != '_')
            letters[size++] = (char)tolower(value.data[i]);
    return map_get(&search->spellings, bytes_of(letters, size));
}

/* A union's value is a string, and an enum's is a member. */
static json_t *value_at(const json_t *choice, size_t index)
{
    json_t *value = json_array_get(choice, index);
    return json_is_object(value) ? doc_at(value, "name") : value;
}

/* "kvm" or "wsl" may as well say where a program finds itself running. */
static bool is_about_sandboxes(struct search *search, struct declared declared, size_t named)
{
    struct words words = words_of(names_full(search->arena, declared));
    return words_have(&words, "sandbox|sandboxing|containment|isolation|confinement|jail") ||
           (named > 1 && words_have(&words, "backend|backends|runtime|runtimes"));
}

static void keep_choice(struct search *search, struct declared declared, const json_t *choice,
                        size_t named)
{
    doc_adopt(search->arena, json_incref((json_t *)declared.export));
    doc_adopt(search->arena, json_incref((json_t *)declared.item));
    json_t *values = doc_adopt(search->arena, json_array());
    for (size_t i = 0; i < json_array_size(choice); i++) {
        struct bytes value = doc_bytes(value_at(choice, i));
        const struct spelling *spelling = look_up(search, value);
        if (spelling)
            *LIST_PUSH(search->arena, &search->found.all) =
                (struct backend){spelling->mechanism, value, declared};
        json_array_append(values, value_at(choice, i));
    }
    if (named > search->widest_count) {
        search->widest_count = named;
        search->found.widest = values;
    }
}

static void see(void *context, struct declared declared)
{
    struct search *search = context;
    const json_t *choice = json_object_get(declared.item, "values");
    if (declared.item == declared.export && doc_text_is(declared.item, "kind", "enum") &&
        json_array_size(json_object_get(declared.item, "members")) <= LONGEST_CHOICE)
        choice = member_row_objects(search->arena, declared.item);
    if (json_array_size(choice) > LONGEST_CHOICE)
        return;
    size_t named = 0;
    bool decisive = false;
    for (size_t i = 0; i < json_array_size(choice); i++) {
        const struct spelling *spelling = look_up(search, doc_bytes(value_at(choice, i)));
        named += spelling != NULL;
        decisive |= spelling && spelling->sign->weight == WEIGHT_DECISIVE;
    }
    if (decisive || (named && is_about_sandboxes(search, declared, named)))
        keep_choice(search, declared, choice, named);
}

struct backends backends_find(struct arena *arena, const json_t *report)
{
    struct search search = {.arena = arena};
    names_each(report, NAMES_WITH_VALUES, see, &search);
    return search.found;
}
