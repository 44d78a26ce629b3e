/* The environment of child processes, and where the program's own parts are. */
#ifndef CTEST_RUNNER_ENVIRONMENT_H
#define CTEST_RUNNER_ENVIRONMENT_H

#include <hsatest/error.h>

#include <stdint.h>

/* The folder that holds libhsatest.so, as an absolute path, in a build tree or an installed one. */
const char *ht_library_folder(void);

/* A path by which other processes, such as children and debuggers, reach a descriptor of this one. */
char *ht_descriptor_path(int descriptor);

typedef struct ht_emulation {
    const char *machine;                 /* "gfx90a+gfx1030" */
    const char *inject, *check, *report; /* or NULL */
    uint64_t seed;
    bool shuffle, spare_harness;
} ht_emulation;

/*
 * This process's environment, changed to load the runtime that ROCM_PATH selects and, unless `emulation` is
 * NULL, the emulator. Free it with g_strfreev.
 */
char **ht_child_environment(const ht_emulation *emulation, ht_error *error);

#endif
