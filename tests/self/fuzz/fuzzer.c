/* libFuzzer's side. FUZZ_TARGET names the target; run.sh sets it. */
#include "tests/self/fuzz/targets.h"

#include <err.h>
#include <jansson.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const fuzz_target *target;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    for (target = fuzz_targets; target->name; target++)
        if (g_strcmp0(target->name, getenv("FUZZ_TARGET")) == 0)
            return 0;
    errx(2, "FUZZ_TARGET must name a folder of tests/self/fuzz/cases");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_one(target, bytes, size);
    return 0;
}

/* A place in a JSON tree: a member of an object, or else an element of an array. */
typedef struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
} place;

static void list_places(json_t *parent, GArray *places)
{
    place at = {.parent = parent};
    json_array_foreach(parent, at.index, at.value)
        list_places(at.value, g_array_append_val(places, at));
    json_object_foreach(parent, at.key, at.value)
        list_places(at.value, g_array_append_val(places, at));
}

static json_t *other_value(const json_t *old, const json_t *elsewhere)
{
    static const char *const extremes[] = {
        "0",
        "-1",
        "1",
        "2",
        "1e-15",
        "1e-300",
        "1e9",
        "1e308",
        "1000000",
        "4294967296",
        "9223372036854775807",
        "null",
        "true",
        "[]",
        "{}",
        "\"\"",
        "\"fail\"",
        "\"pass\"",
        "\"<x-y>&\\\"'\\u001b\\n\\uffff]]>%s%n\"",
    };
    switch (g_random_int_range(0, 3)) {
    case 0:
        return json_deep_copy(elsewhere);
    case 1:
        if (json_is_number(old))
            return json_real(json_number_value(old) * g_random_double_range(0, 1) /
                             g_random_double_range(0.01, 1));
        return json_sprintf("%s%d", json_is_string(old) ? json_string_value(old) : "",
                            g_random_int_range(0, 4));
    default:
        return json_loads(extremes[g_random_int_range(0, G_N_ELEMENTS(extremes))], JSON_DECODE_ANY, NULL);
    }
}

static void mutate_tree(json_t *root)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(place));
    list_places(root, places);
    if (!places->len)
        return;
    place at = g_array_index(places, place, g_random_int_range(0, places->len));
    place other = g_array_index(places, place, g_random_int_range(0, places->len));
    int action = g_random_int_range(0, 6);
    if (action == 0 && at.key)
        json_object_del(at.parent, at.key);
    else if (action == 0)
        json_array_remove(at.parent, at.index);
    else if (at.key)
        json_object_set_new(at.parent, at.key, other_value(at.value, other.value));
    else if (action == 1)
        json_array_set_new(at.parent, at.index, other_value(at.value, other.value));
    else
        json_array_append_new(at.parent, json_deep_copy(at.value));
}

/* Changed bytes seldom leave valid JSON, so most reports are changed as trees, to reach what lies behind. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    json_auto_t *root =
        target->take_text == take_report && seed % 3 ? json_loadb((char *)bytes, size, 0, NULL) : NULL;
    if (!root)
        return LLVMFuzzerMutate(bytes, size, room);
    g_random_set_seed(seed);
    mutate_tree(root);
    return MIN(room, json_dumpb(root, (char *)bytes, room, JSON_COMPACT));
}
