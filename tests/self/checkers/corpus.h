/* The kernels in kernels/, and what their comments say that the checkers must find. */
#ifndef TESTS_SELF_CHECKERS_CORPUS_H
#define TESTS_SELF_CHECKERS_CORPUS_H

#include "tests/self/support/support.h"
#include "util/emulator_protocol.h"

#include <stdbool.h>

#define KERNEL_SOURCES SOURCE_DIR "/tests/self/checkers/kernels"

typedef struct twin {
    const char *name;
    const char *kind; /* NULL if it is clean in both builds */
    int lines[2];
} twin;

typedef struct corpus {
    const char *path;
    const char *options;
    unsigned count;
    twin twins[32];
} corpus;

extern const char *const checked_gpus[];
#define CHECKED_GPU_COUNT (int)(sizeof((const char *[]){GPUS}) / sizeof(const char *))

corpus read_corpus(const char *name);

/* Runs `kernels`, joined by commas, or all if that is NULL. The report is left in report.json. */
outcome run_corpus(const corpus *kernels, const char *names, const char *gpu, const char *options,
                   const char *check);

/* For the runs that follow: all code is translated, or none. */
void force_translation(bool wanted);
void stop_forcing_translation(void);

/* report.json's first result, and its findings. */
json_t *read_result(void);
json_t *read_findings(void);

const char *member_text(const json_t *finding, const char *name);
int member_number(const json_t *finding, const char *name);

/* Every finding's message, for a failure to show. */
const char *messages_of(const json_t *findings);

#endif
