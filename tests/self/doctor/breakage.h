#ifndef TESTS_SELF_DOCTOR_BREAKAGE_H
#define TESTS_SELF_DOCTOR_BREAKAGE_H

#include "tests/self/support/support.h"

/* From here on, the runtime "hangs", "dies" or "exits" as it starts. */
static inline void break_runtime(const char *how)
{
    assert_status(RUN("install", "-D", BROKEN_RUNTIME_LIBRARY, "broken/lib/libhsa-runtime64.so.1"), 0);
    g_setenv("ROCM_PATH", "broken", TRUE);
    g_setenv("BROKEN_RUNTIME", how, TRUE);
}

#endif
