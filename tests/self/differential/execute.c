/*
 * Runs generated kernels, and writes each one's output buffer to a file as soon as it is complete.
 *
 *     differential_execute host|gpu CODE FIRST_SEED COUNT OUTPUT
 *
 * CODE is a shared library for the host, or a code object for the first GPU.
 */
#include "tests/self/differential/values.h"

#include <dlfcn.h>
#include <err.h>
#include <hsatest/hsa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 << 10, DEADLINE_SECONDS = 120 };

static _Alignas(64) buffer input, output;

/* On the host, each work-item of a group is a coroutine that yields at a barrier. */
static void (*host_kernel)(const buffer *in, buffer *out);
static ucontext_t scheduler, items[GROUP_SIZE];
static unsigned current_item, finished_items;

HT_API unsigned host_item(void);
HT_API void host_barrier(void);

unsigned host_item(void)
{
    return current_item;
}

void host_barrier(void)
{
    swapcontext(&items[current_item % GROUP_SIZE], &scheduler);
}

static void run_item(void)
{
    host_kernel(&input, &output);
    finished_items++;
}

static void prepare_item(unsigned index)
{
    static char stacks[GROUP_SIZE][STACK_BYTES];
    getcontext(&items[index]);
    items[index].uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_BYTES};
    items[index].uc_link = &scheduler;
    makecontext(&items[index], run_item, 0);
}

static void run_group(unsigned group)
{
    for (unsigned i = 0; i < GROUP_SIZE; i++)
        prepare_item(i);
    for (finished_items = 0; !finished_items;)
        for (current_item = group * GROUP_SIZE; current_item < (group + 1) * GROUP_SIZE; current_item++)
            swapcontext(&scheduler, &items[current_item % GROUP_SIZE]);
    if (finished_items != GROUP_SIZE)
        errx(1, "only some work-items reached a barrier");
}

static void run_on_host(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library || !(host_kernel = dlsym(library, name)))
        errx(1, "%s", dlerror());
    for (unsigned group = 0; group < GROUPS; group++)
        run_group(group);
}

static ht_error error;
#define MUST(call) ((call) ?: (errx(1, "%s", error.message), (__typeof__(call))0))

static struct {
    ht_module *module;
    ht_queue *queue;
    ht_memory *in, *out;
} gpu;

static void open_gpu(const char *path)
{
    ht_code *code = MUST(ht_code_read(path, &error));
    ht_runtime *runtime = MUST(ht_runtime_open(&error));
    ht_agent *agent = MUST(ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &error));
    gpu.module = MUST(ht_module_load(agent, code, &error));
    gpu.queue = MUST(ht_queue_create(agent, 0, &error));
    gpu.in = MUST(ht_memory_alloc(agent, HT_MEMORY_SYSTEM, sizeof input, &error));
    gpu.out = MUST(ht_memory_alloc(agent, HT_MEMORY_SYSTEM, sizeof output, &error));
    memcpy(ht_memory_describe(gpu.in)->host, &input, sizeof input);
    ht_code_free(code);
}

static void run_on_gpu(const char *path, const char *name)
{
    if (!gpu.module)
        open_gpu(path);
    ht_dispatch_request request = {
        .kernel = MUST(ht_module_kernel(gpu.module, name, &error)),
        .grid = {ITEMS},
        .workgroup = {GROUP_SIZE},
        HT_KERNARGS(HT_PASS_MEMORY(gpu.in), HT_PASS_MEMORY(gpu.out)),
    };
    void *shared = memcpy(ht_memory_describe(gpu.out)->host, &output, sizeof output);
    if (!ht_queue_run(gpu.queue, &request, DEADLINE_SECONDS, &error))
        errx(1, "%s", error.message);
    memcpy(&output, shared, sizeof output);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: host|gpu CODE FIRST_SEED COUNT OUTPUT");
    FILE *file = fopen(argv[5], "wb");
    if (!file)
        err(1, "%s", argv[5]);
    fill_input(&input);
    unsigned long first = strtoul(argv[3], NULL, 10), count = strtoul(argv[4], NULL, 10);
    for (unsigned long seed = first; seed < first + count; seed++) {
        char name[32];
        snprintf(name, sizeof name, "k%lu", seed);
        /* Not a NaN in any type, since all of those compare equal. */
        memset(&output, 0x5a, sizeof output);
        (strcmp(argv[1], "host") == 0 ? run_on_host : run_on_gpu)(argv[2], name);
        if (fwrite(&output, sizeof output, 1, file) != 1 || fflush(file) != 0)
            err(1, "%s", argv[5]);
    }
    return fclose(file) != 0;
}
