/* Raw asynchronous copies between buffers whose right contents the host keeps track of. */
#ifndef TESTS_RUNTIME_SUPPORT_COPY_H
#define TESTS_RUNTIME_SUPPORT_COPY_H

#include "tests/runtime/support/smoke.h"

/* The GPU under test, after applying the parameter sdma=on|off. HSA must not have been started yet. */
ht_agent *gpu_with_engine(ht_case *t);

typedef struct buffer {
    ht_memory *memory;
    uint8_t *address;  /* for a GPU */
    hsa_agent_t owner; /* by which the runtime routes a copy */
    uint8_t *model;    /* what it should hold; random at first */
} buffer;

buffer new_buffer(ht_case *t, ht_agent *gpu, ht_memory_kind kind, uint64_t size);

#define MAX_DEPENDENCIES 2

typedef struct copy {
    const buffer *to, *from;
    uint64_t size, to_offset, from_offset;
    ht_signal *after[MAX_DEPENDENCIES]; /* the unused ones are NULL */
} copy;

/* Any thread. Starts the copy and makes it in the model. Returns its completion signal. */
ht_signal *start_copy(ht_case *t, copy request);
#define COPY(t, ...) start_copy(t, (copy){.to = __VA_ARGS__}) /* to, from, size, options... */

/* The same without the model, for a signal that is used again. */
void submit_copy(ht_case *t, const copy *request, ht_signal *done);

/* Compares all of the buffer, so that bytes written beside a copy show too. */
void expect_model(ht_case *t, const buffer *b, const char *format, ...) HT_PRINTF(3);

/* Gives two GPUs access to each other's buffer. False if the machine has no path between them. */
bool connect_peers(ht_case *t, ht_agent *a, const buffer *of_a, ht_agent *b, const buffer *of_b);

#endif
