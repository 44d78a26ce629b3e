/* What the HSA runtime shows. It is asked in a child process, since a broken one may crash or hang. */
#ifndef CTEST_DOCTOR_PROBE_H
#define CTEST_DOCTOR_PROBE_H

#include <hsatest/error.h>

#define HT_OVERRIDE_VARIABLE "HSA_OVERRIDE_GFX_VERSION"
#define HT_VISIBILITY_VARIABLE "ROCR_VISIBLE_DEVICES"

typedef struct ht_agent_view {
    char target[64], product[64], address[16];
    bool has_code;
    ht_error code_error;
} ht_agent_view;

typedef struct ht_runtime_view {
    bool started;
    ht_error error; /* why not */
    unsigned count;
    ht_agent_view agents[128];
} ht_runtime_view;

/*
 * With `plain`, the variables that hide or rename GPUs are left out, and no code object is looked for. The
 * calling process must not have opened a GPU. Free the result with g_free.
 */
ht_runtime_view *ht_runtime_probe(bool plain, double seconds);

#endif
