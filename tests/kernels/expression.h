/* The arithmetic workload's expressions, such as (d-a)+(c-b), as chains of operations. */
#ifndef TESTS_KERNELS_EXPRESSION_H
#define TESTS_KERNELS_EXPRESSION_H

#include <hsatest/error.h>

#include <stddef.h>

#define PIPELINE_INPUTS 4
#define PIPELINE_OUTPUTS 2
#define PIPELINE_STEPS 64
#define PIPELINE_NESTING 64

/* Values are numbered: first the inputs a to d, then the result of each step. */
typedef struct pipeline_step {
    char operation; /* one of + - & | ^ */
    unsigned left, right;
} pipeline_step;

typedef struct pipeline {
    unsigned step_count, output_count;
    pipeline_step steps[PIPELINE_STEPS];
    unsigned outputs[PIPELINE_OUTPUTS]; /* each the result of a step of its own */
    bool uses_input[PIPELINE_INPUTS];
} pipeline;

/* Operators bind as in C and Python. A comma begins a second output. */
bool pipeline_parse(const char *text, size_t size, pipeline *result, ht_error *error);

#endif
