/* The compiled kernels of this folder, and checks of errors. */
#ifndef TESTS_SELF_HSA_SAMPLES_H
#define TESTS_SELF_HSA_SAMPLES_H

#include "tests/self/support/support.h"

#include <hsatest/code.h>

/* What every call in these suites reports to. */
extern ht_error error;

/* The bytes of KERNEL_DIR/`name`.co, for a test to change. */
GByteArray *sample_bytes(const char *name);
ht_code *sample_code(const char *name);

#define assert_ok(call) ck_assert_msg(call, "%s: %s", #call, error.message)

#define assert_refused(call, wanted_kind, cause) \
    do { \
        error = (ht_error){0}; \
        ck_assert_msg(!(call), "%s succeeded", #call); \
        assert_contains(error.message, cause); \
        ck_assert_int_eq(error.kind, wanted_kind); \
    } while (0)

#define assert_bad_input(call, cause) assert_refused(call, HT_ERROR_INPUT, cause)

#endif
