/* Running a workload on DEVICE, which the build defines, with arrays that the test makes. */
#ifndef TESTS_SELF_WORKLOADS_H
#define TESTS_SELF_WORKLOADS_H

#include "tests/self/util/arrays.h"

#define VECTORS SOURCE_DIR "/tests/vectors"

/* `arguments` are separated by spaces. */
static inline outcome run_words(const char *arguments)
{
    g_auto(GStrv) words = g_strsplit(text("hsatest run --device " DEVICE " --seed 1 %s", arguments), " ", -1);
    g_free(words[0]);
    words[0] = g_strdup(HSATEST_PROGRAM);
    return run_argv((const char *const *)words);
}

static inline void save(const char *path, const ht_array *array)
{
    ck_assert(ht_npy_save(path, array, NULL));
}

#define SAVE(path, type, element, shape, ...) \
    save(path, generated(type, shape, ht_copy_of((element[]){__VA_ARGS__})))

/* The file of the only result that `--save saved` wrote. */
static inline ht_array *saved(const char *name)
{
    outcome found = RUN("find", "saved", "-name", name);
    ck_assert_msg(*found.out, "no %s was saved", name);
    return loaded(text("%.*s", (int)strcspn(found.out, "\n"), found.out));
}

/* Runs with a report, and demands that there are `count` results, of which none is a skip. */
static inline void assert_all_pass(const char *arguments, size_t count)
{
    assert_status(run_words(text("--json report.json %s", arguments)), 0);
    json_t *results = json_object_get(read_json("report.json"), "results");
    ck_assert_uint_eq(json_array_size(results), count);
    for (size_t i = 0; i < count; i++)
        ck_assert_pstr_eq(json_string_value(json_object_get(json_array_get(results, i), "status")), "pass");
}

#endif
