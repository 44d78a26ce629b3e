/* An open runtime on an emulated machine with two GPUs, one gfx90a and one gfx1030, in either order. */
#ifndef TESTS_SELF_HSA_RIG_H
#define TESTS_SELF_HSA_RIG_H

#include "tests/self/hsa/samples.h"

#include <hsatest/hsa.h>

/* Only a hang should reach this. */
#define DEADLINE 120

extern ht_runtime *runtime;
extern ht_agent *gpu, *peer;

/* Both set the variables above. The second also makes a queue, and loads wrapper.cl in that version. */
void open_machine(void);
void open_with_kernels(int version);
extern ht_queue *queue;
extern ht_module *module;

ht_module *load_sample(ht_agent *agent, const char *stem);
const ht_kernel *kernel_named(const char *name);
ht_memory *allocate(ht_agent *agent, ht_memory_kind kind, uint64_t size);
ht_signal *new_signal(int64_t value);

/* Zeroed system memory, at one address for the host and `gpu`. */
uint32_t *shared_words(size_t count);

#define REQUEST(name, ...) (&(ht_dispatch_request){.kernel = kernel_named(name), __VA_ARGS__})
#define DISPATCH(name, ...) ht_queue_run(queue, REQUEST(name, __VA_ARGS__), DEADLINE, &error)

#endif
