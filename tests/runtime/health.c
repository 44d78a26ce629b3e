/* What `hsatest health` runs on each GPU. Its messages are short, since they end up in a line of 80 bytes. */
#define HT_GROUP "runtime/health"
#include <hsatest/hsa_case.h>

#include <stdatomic.h>
#include <unistd.h>

enum { WORKGROUP = 256, COUNTERS_IN_GROUP = 2, FALL_ASLEEP_MICROSECONDS = 10000 };

typedef struct {
    ht_case *t;
    uint64_t words;
    uint32_t *pattern, *seen;
    ht_memory *first, *second, *count;
} probe;

static void expect_pattern(const probe *p, ht_memory *memory, uint32_t inversion, const char *step)
{
    ht_must(p->t, ht_memory_read(memory, 0, p->seen, p->words * sizeof *p->seen, ht_why()));
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < p->words; i++)
        wrong += p->seen[i] != (p->pattern[i] ^ inversion);
    if (wrong)
        ht_fail(p->t, "%llu wrong word%s after %s", (unsigned long long)wrong, wrong == 1 ? "" : "s", step);
}

static void invert(const probe *p)
{
    uint32_t count = 0;
    ht_must(p->t, ht_memory_write(p->count, 0, &count, sizeof count, ht_why()));
    ht_dispatch_request request = {.kernel = ht_case_kernel(p->t, "health_invert"),
                                   .grid = {p->words},
                                   .workgroup = {WORKGROUP},
                                   HT_KERNARGS(HT_PASS_MEMORY(p->first), HT_PASS_MEMORY(p->count))};
    ht_must(p->t, ht_queue_run(ht_case_queue(p->t), &request, ht_time_left(p->t), ht_why()));
    ht_must(p->t, ht_memory_read(p->count, 0, &count, sizeof count, ht_why()));
    if (count != p->words / WORKGROUP * COUNTERS_IN_GROUP)
        ht_fail(p->t, "wrong atomic count after a dispatch");
}

static bool on_interrupt(hsa_signal_value_t value __attribute__((unused)), void *arrived)
{
    atomic_store((atomic_bool *)arrived, true);
    return false;
}

/* The wrapper's waits also poll, but a handler is called only after an interrupt, once its thread sleeps. */
static void expect_interrupt(ht_case *t)
{
    static atomic_bool arrived;
    ht_signal *done = ht_must(t, ht_signal_create(ht_case_runtime(t), 1, ht_why()));
    ht_hsa(t, hsa_amd_signal_async_handler(ht_signal_handle(done), HSA_SIGNAL_CONDITION_EQ, 0, on_interrupt,
                                           &arrived));
    usleep(FALL_ASLEEP_MICROSECONDS);
    ht_must(t, ht_queue_barrier(ht_case_queue(t), HT_BARRIER_AND, NULL, 0, done, ht_why()));
    ht_must(t, ht_signal_wait(done, ht_time_left(t), ht_why()));
    while (!atomic_load(&arrived)) {
        if (ht_time_left(t) <= 0.01)
            ht_fail(t, "interrupts are lost");
        usleep(200);
    }
}

HT_CASE(quick, "copies, a dispatch, interrupts and VRAM work, with every bit held as both 0 and 1")
{
    /* On hardware, enough to fill every compute unit many times and to pass through the L2 cache. */
    uint64_t size = (uint64_t)ht_param_int(t, "mib", ht_device_is_emulated(t) ? 1 : 32, 1, 4096) << 20;
    ht_agent *gpu = ht_case_gpu(t);
    probe p = {.t = t, .words = size / sizeof(uint32_t)};
    p.pattern = ht_u32(ht_host_array(t, HT_U32, HT_SHAPE(p.words)));
    p.seen = ht_u32(ht_host_array(t, HT_U32, HT_SHAPE(p.words)));
    p.first = ht_must(t, ht_memory_alloc(gpu, HT_MEMORY_DEVICE, size, ht_why()));
    p.second = ht_must(t, ht_memory_alloc(gpu, HT_MEMORY_DEVICE, size, ht_why()));
    p.count = ht_must(t, ht_memory_alloc(gpu, HT_MEMORY_DEVICE, sizeof(uint32_t), ht_why()));

    /* An odd multiplier gives every word another value, so two addresses cannot share a cell unseen. */
    uint32_t offset = (uint32_t)ht_seed(t);
    for (uint64_t i = 0; i < p.words; i++)
        p.pattern[i] = ((uint32_t)i + offset) * 2654435761U;
    ht_must(t, ht_memory_write(p.first, 0, p.pattern, size, ht_why()));
    expect_pattern(&p, p.first, 0, "a copy to VRAM");

    invert(&p);
    expect_pattern(&p, p.first, UINT32_MAX, "a dispatch");

    ht_must(t, ht_memory_copy(p.second, 0, p.first, 0, size, ht_why()));
    expect_pattern(&p, p.second, UINT32_MAX, "a copy within VRAM");
    expect_interrupt(t);
}
