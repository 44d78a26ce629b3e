/*
 * Times dispatches through the wrapper beside a hand-written HSA loop, in turns, on one queue. The argument
 * is gpu_kernels/runtime/basic.cl, compiled for the first GPU.
 */
#include <hsatest/hsa.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 200, ROUNDS = 101, DEADLINE_SECONDS = 30 };

static ht_error error;

static void need(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "dispatch_overhead: %s\n", error.message);
        exit(1);
    }
}

/* The kernel is fold_step: *value = *value * 31 + step. Each dispatch has another step. */
static struct {
    ht_queue *queue;
    const ht_kernel *kernel;
    ht_memory *value;
    ht_dispatch *dispatch;
    ht_signal *done;
    /* The same, as the raw loop sees it. */
    hsa_queue_t *ring;
    hsa_kernel_dispatch_packet_t packet;
    uint32_t *address;
} rig;

#define REQUEST(step) \
    (&(ht_dispatch_request){.kernel = rig.kernel, \
                            .grid = {1}, \
                            .workgroup = {1}, \
                            HT_KERNARGS(HT_PASS_MEMORY(rig.value), HT_PASS_VALUE(step))})

static void raw_dispatch(uint32_t step, hsa_wait_state_t state)
{
    struct {
        uint32_t *value, step;
    } *arguments = rig.packet.kernarg_address;
    arguments->value = rig.address;
    arguments->step = step;
    hsa_signal_store_screlease(rig.packet.completion_signal, 1);

    uint64_t index = hsa_queue_add_write_index_relaxed(rig.ring, 1);
    while (index - hsa_queue_load_read_index_scacquire(rig.ring) >= rig.ring->size)
        ;
    uint32_t *slot = (uint32_t *)rig.ring->base_address + (index & (rig.ring->size - 1)) * 16;
    memcpy(slot + 1, &rig.packet.workgroup_size_x, 60);
    __atomic_store_n(slot, rig.packet.header | (uint32_t)rig.packet.setup << 16, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(rig.ring->doorbell_signal, index);
    while (hsa_signal_wait_scacquire(rig.packet.completion_signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                     state))
        ;
}

static void raw_spinning(uint32_t step)
{
    raw_dispatch(step, HSA_WAIT_STATE_ACTIVE);
}

static void raw_blocked(uint32_t step)
{
    raw_dispatch(step, HSA_WAIT_STATE_BLOCKED);
}

static void wrapper_spinning(uint32_t step)
{
    ht_signal_set(rig.done, 1);
    need(ht_dispatch_update(rig.dispatch, REQUEST(step), &error) &&
         ht_dispatch_submit(rig.dispatch, rig.done, &error) &&
         ht_signal_spin(rig.done, DEADLINE_SECONDS, &error));
}

static void wrapper_blocked(uint32_t step)
{
    need(ht_queue_run(rig.queue, REQUEST(step), DEADLINE_SECONDS, &error));
}

static double microseconds_each(void (*dispatch)(uint32_t))
{
    struct timespec start, end;
    uint32_t wanted = *rig.address;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (uint32_t step = 0; step < BATCH; step++)
        dispatch(step);
    clock_gettime(CLOCK_MONOTONIC, &end);
    for (uint32_t step = 0; step < BATCH; step++)
        wanted = wanted * 31 + step;
    need(*rig.address == wanted || ht_error_set(&error, HT_ERROR_DEVICE, "the kernels gave a wrong result"));
    return ((end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3) / BATCH;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

/* The ratio is taken within each round, so a change in the machine's load between rounds cancels. */
static void compare(const char *label, void (*wrapper)(uint32_t), void (*raw)(uint32_t))
{
    double ours[ROUNDS], theirs[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = microseconds_each(wrapper);
        theirs[round] = microseconds_each(raw);
        ratios[round] = ours[round] / theirs[round];
    }
    printf("%-28s wrapper %7.2f us   raw %7.2f us   ratio %.3f   target: at most 1.1\n", label, median(ours),
           median(theirs), median(ratios));
}

static void set_up(ht_runtime *runtime, const ht_code *code)
{
    uint32_t step = 0;
    ht_agent *gpu = ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &error);
    ht_module *module = gpu ? ht_module_load(gpu, code, &error) : NULL;
    rig.kernel = module ? ht_module_kernel(module, "fold_step", &error) : NULL;
    rig.queue = rig.kernel ? ht_queue_create(gpu, 0, &error) : NULL;
    rig.value = rig.queue ? ht_memory_alloc(gpu, HT_MEMORY_SYSTEM, sizeof step, &error) : NULL;
    rig.done = rig.value ? ht_signal_create(runtime, 1, &error) : NULL;
    rig.dispatch = rig.done ? ht_dispatch_create(rig.queue, REQUEST(step), &error) : NULL;
    need(rig.dispatch);
    rig.ring = ht_queue_handle(rig.queue);
    rig.address = ht_memory_describe(rig.value)->host;
    *rig.address = 1;
    rig.packet = *ht_dispatch_packet(rig.dispatch);
    rig.packet.completion_signal = ht_signal_handle(rig.done);
}

int main(int argc, char **argv)
{
    need(argc == 2 || ht_error_set(&error, HT_ERROR_INPUT, "the one argument is a code object"));
    ht_code *code = ht_code_read(argv[1], &error);
    ht_runtime *runtime = code ? ht_runtime_open(&error) : NULL;
    need(runtime);
    set_up(runtime, code);
    compare("update, submit and spin", wrapper_spinning, raw_spinning);
    compare("ht_queue_run, blocked", wrapper_blocked, raw_blocked);
    ht_runtime_close(runtime);
    ht_code_free(code);
    return 0;
}
