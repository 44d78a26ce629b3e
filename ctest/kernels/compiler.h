/* Runs a compiler that takes gcc's options, through the cache: for kernels and for users' C cases. */
#ifndef CTEST_KERNELS_COMPILER_H
#define CTEST_KERNELS_COMPILER_H

#include <glib.h>
#include <hsatest/error.h>

/* The file name by which a compiler reads a job's `text`. Unlike "-", it brings no folder into the search. */
#define HT_COMPILER_INPUT "/dev/fd/0"

typedef enum ht_job_inputs {
    HT_INPUTS_TEXT,     /* nothing but the text and the files that the command names */
    HT_INPUTS_INCLUDED, /* also whatever the preprocessor brings in */
    HT_INPUTS_UNKNOWN,  /* cannot be told, so the result is not cached */
} ht_job_inputs;

typedef struct ht_compiler_job {
    const char *const *command; /* the compiler's path and all of its arguments but -o */
    const char *text;           /* its standard input, or NULL */
    const char *identity;       /* of the compiler and its libraries */
    ht_job_inputs inputs;
} ht_compiler_job;

/*
 * Returns the file that the compiler wrote. If the compiler rejects the job, that is an input error with its
 * first complaint, and `*log` gets all that it printed, to be freed with g_free.
 */
GBytes *ht_compiler_run(const ht_compiler_job *job, char **log, ht_error *error);

#endif
