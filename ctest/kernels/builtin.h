/* The files of gpu_kernels/, as the build compiled and embedded them. */
#ifndef CTEST_KERNELS_BUILTIN_H
#define CTEST_KERNELS_BUILTIN_H

#include <stddef.h>

typedef struct ht_builtin_code {
    const char *target;
    const char *options; /* as ht_options_canonical spells them */
    const char *bytes;
    size_t size;
} ht_builtin_code;

typedef struct ht_builtin_program {
    const char *name;            /* "gpu_kernels/runtime/atomics.cl" */
    const char *source;          /* with its includes pasted in */
    const ht_builtin_code *code; /* ends with a NULL target */
} ht_builtin_program;

/* Ends with NULL. */
extern const ht_builtin_program *const ht_builtin_programs[];

#endif
