/* Compiles and runs a source file of generated kernels, for the host or for an emulated GPU. */
#ifndef TESTS_SELF_DIFFERENTIAL_BUILDS_H
#define TESTS_SELF_DIFFERENTIAL_BUILDS_H

#include "tests/self/differential/values.h"

enum { BUILDS_PER_BATCH = 4 };

typedef struct build {
    unsigned clang, level, version, wave_size; /* `version` is that of the code object */
    const char *gpu;
} build;

/* Both compilers at both levels, each on a GPU that changes from batch to batch. */
build build_for(unsigned batch, unsigned index);

/* "clang-19,O2,gfx1100,v5,wave32". The text lives for ever. */
const char *build_name(const build *how);
bool build_parse(const char *name, build *how);

/* The values of HSATEST_EMU_SIMD that this host can run, ended by NULL. The first is "portable". */
const char *const *simd_paths(void);

/* A NULL build is the host's. Both return NULL, or else what went wrong, to be freed with g_free. */
char *compile(const build *how, const char *source, const char *code);

/* Appends a buffer to `outputs` for each kernel up to the first that fails. `fault` is for --inject, or NULL.
 */
char *execute(const build *how, const char *simd, const char *fault, const char *code, unsigned first_seed,
              unsigned count, GByteArray *outputs);

#endif
