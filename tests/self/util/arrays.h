/* Arrays for the tests of util/. They live until the test ends. */
#ifndef TESTS_SELF_UTIL_ARRAYS_H
#define TESTS_SELF_UTIL_ARRAYS_H

#include "tests/self/support/support.h"
#include "util/array.h"
#include "util/array_file.h"
#include "util/generate.h"

#include <math.h>

static inline ht_array *kept(ht_array *array, const ht_error *error)
{
    static GSList *arrays;
    ck_assert_msg(array, "%s", error->message);
    arrays = g_slist_prepend(arrays, array);
    return array;
}

static inline ht_array *generated(ht_type type, ht_shape shape, ht_generator generator)
{
    ht_error error;
    ht_array *array = kept(ht_array_new(type, shape, &error), &error);
    ck_assert_msg(ht_generate(array, generator, 1, &error), "%s", error.message);
    return array;
}

static inline ht_array *copy_of(const ht_array *array)
{
    return generated(array->type, array->shape, ht_copy_of(array->data));
}

static inline ht_array *loaded(const char *path)
{
    ht_error error;
    return kept(ht_array_load(path, &error), &error);
}

#define ARRAY_OF(type, element, ...) \
    generated(type, HT_SHAPE(G_N_ELEMENTS(((element[]){__VA_ARGS__}))), ht_copy_of((element[]){__VA_ARGS__}))

/* `call` takes &error, and must fail with an input error whose message holds `cause`. */
#define assert_refused(call, cause) \
    do { \
        ht_error error = {0}; \
        ck_assert_msg(!(call), "accepted, but should say: %s", cause); \
        assert_contains(error.message, cause); \
        ck_assert_int_eq(error.kind, HT_ERROR_INPUT); \
    } while (0)

#endif
