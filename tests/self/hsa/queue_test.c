#include "tests/self/hsa/rig.h"

#include <math.h>

static ht_dispatch *adder(uint32_t addend)
{
    ht_dispatch *dispatch = ht_dispatch_create(
        queue, REQUEST("add_total", .grid = {1}, HT_KERNARGS(HT_PASS_VALUE(addend))), &error);
    assert_ok(dispatch);
    return dispatch;
}

static uint32_t total_added(void)
{
    uint32_t total = 0;
    assert_ok(ht_queue_finish(queue, DEADLINE, &error));
    assert_ok(ht_memory_read(ht_module_global(module, "total", &error), 0, &total, 4, &error));
    return total - 5;
}

TEST(bad_sizes_barriers_and_signals_are_refused)
{
    open_with_kernels(4);
    ht_signal *spent = new_signal(0), *six[] = {spent, spent, spent, spent, spent, spent};
    assert_bad_input(ht_queue_create(gpu, 100, &error), "a power of two");
    assert_bad_input(ht_queue_create(gpu, 1u << 31, &error), "not 2147483648");
    assert_bad_input(ht_queue_barrier(queue, HT_BARRIER_AND, six, 6, NULL, &error), "five signals at most");
    assert_bad_input(ht_queue_barrier(queue, HT_BARRIER_OR, NULL, 0, NULL, &error), "would never end");
    assert_bad_input(ht_dispatch_submit(adder(1), spent, &error), "already below 1");
}

enum { PRODUCERS = 4, EACH = 300 };

/* Half of them share one prepared dispatch, and half make their own at each call. */
static void *produce(void *dispatch)
{
    uint32_t addend = 1000;
    const ht_kernel *kernel = ht_module_kernel(module, "add_total", NULL);
    ht_dispatch_request request = {.kernel = kernel, .grid = {1}, HT_KERNARGS(HT_PASS_VALUE(addend))};
    for (int i = 0; i < EACH; i++)
        if (!(dispatch ? ht_dispatch_submit(dispatch, NULL, NULL)
                       : ht_queue_run(queue, &request, DEADLINE, NULL)))
            return NULL;
    return queue;
}

TEST(several_producers_share_a_small_ring)
{
    open_with_kernels(5);
    ht_dispatch *shared = adder(1);
    GThread *threads[PRODUCERS];
    for (int i = 0; i < PRODUCERS; i++)
        threads[i] = g_thread_new(NULL, produce, i % 2 ? shared : NULL);
    for (int i = 0; i < PRODUCERS; i++)
        ck_assert_ptr_nonnull(g_thread_join(threads[i]));
    ck_assert_uint_eq(total_added(), PRODUCERS / 2 * EACH * 1001);
}

TEST(a_submission_that_gives_up_on_a_full_ring_leaves_the_queue_usable)
{
    open_with_kernels(4);
    ht_signal *gate = new_signal(1);
    ht_dispatch *dispatch = adder(1);
    uint32_t accepted = 0;
    ht_runtime_set_timeout(runtime, 0.02);
    assert_ok(ht_queue_barrier(queue, HT_BARRIER_AND, &gate, 1, NULL, &error));
    while (ht_dispatch_submit(dispatch, NULL, &error))
        accepted++;
    ck_assert_int_eq(error.kind, HT_ERROR_TIMEOUT);
    ck_assert_uint_ge(accepted, ht_queue_handle(queue)->size - 1);
    ht_runtime_set_timeout(runtime, DEADLINE);
    ht_signal_set(gate, 0);
    ck_assert_uint_eq(total_added(), accepted);
}

TEST(an_or_barrier_needs_one_signal_and_an_and_barrier_all)
{
    open_with_kernels(4);
    ht_signal *signals[] = {new_signal(1), new_signal(0)}, *any = new_signal(1), *all = new_signal(1);
    assert_ok(ht_queue_barrier(queue, HT_BARRIER_OR, signals, 2, any, &error));
    assert_ok(ht_queue_barrier(queue, HT_BARRIER_AND, signals, 2, all, &error));
    assert_ok(ht_signal_spin(any, DEADLINE, &error));
    assert_refused(ht_signal_wait(all, 0.03, &error), HT_ERROR_TIMEOUT, "did not finish within 0.03 s");
    ht_signal_set(signals[0], 0);
    assert_ok(ht_signal_wait(all, DEADLINE, &error));
}

TEST(a_deadline_that_has_passed_or_is_no_number_ends_a_wait)
{
    open_machine();
    assert_refused(ht_signal_wait(new_signal(1), -1, &error), HT_ERROR_TIMEOUT, "did not finish");
    assert_refused(ht_signal_spin(new_signal(1), NAN, &error), HT_ERROR_TIMEOUT, "did not finish");
    assert_ok(ht_signal_wait(new_signal(0), 0, &error));
}

TEST(an_endless_kernel_meets_the_deadline_and_can_still_end)
{
    open_with_kernels(5);
    uint32_t *gate = shared_words(1);
    assert_refused(ht_queue_run(queue,
                                REQUEST("wait_for_host", .grid = {1}, HT_KERNARGS(HT_PASS_ADDRESS(gate))),
                                0.05, &error),
                   HT_ERROR_TIMEOUT, "kernel 'wait_for_host': the GPU did not finish");
    g_atomic_int_set(gate, 1);
    assert_ok(ht_queue_finish(queue, DEADLINE, &error));
}

static void *wait_in_vain(void *cause)
{
    ht_signal_wait(ht_signal_create(runtime, 1, NULL), DEADLINE, cause);
    return NULL;
}

TEST(a_memory_fault_ends_every_wait_with_its_address)
{
    open_with_kernels(4);
    ht_error other;
    uint32_t factor = 1;
    GThread *bystander = g_thread_new(NULL, wait_in_vain, &other);
    assert_refused(DISPATCH("scale", .grid = {1},
                            HT_KERNARGS(HT_PASS_ADDRESS((void *)0x123000), HT_PASS_ADDRESS(shared_words(1)),
                                        HT_PASS_VALUE(factor))),
                   HT_ERROR_DEVICE,
                   "kernel 'scale': GPU 0: memory fault at address 0x123000: nothing is mapped there");
    g_thread_join(bystander);
    assert_contains(other.message, "memory fault at address 0x123000");
    assert_refused(ht_queue_finish(queue, DEADLINE, &error), HT_ERROR_DEVICE, "memory fault");
}

/* On hardware, destroying the queue would hang, and the queues of a new runtime would never run. */
TEST(after_a_memory_fault_the_queue_stays_and_the_runtime_does_not_start_again)
{
    open_with_kernels(4);
    hsa_queue_t *ring = ht_queue_handle(queue);
    assert_refused(DISPATCH("wait_for_host", .grid = {1}, HT_KERNARGS(HT_PASS_ADDRESS(NULL))),
                   HT_ERROR_DEVICE, "memory fault");
    ht_queue_destroy(queue);
    ht_runtime_close(runtime);
    ck_assert_int_eq(hsa_queue_inactivate(ring), HSA_STATUS_SUCCESS);
    assert_refused(ht_runtime_open(&error), HT_ERROR_DEVICE, "memory fault at address 0x0");
    assert_contains(error.hint, "a new process");
}

TEST(a_queue_error_lasts_until_its_queue_is_destroyed)
{
    open_with_kernels(5);
    assert_refused(DISPATCH("run_trap", .grid = {1}), HT_ERROR_DEVICE,
                   "GPU 0: queue error 0x1016: a kernel trapped");
    assert_refused(ht_runtime_check(runtime, &error), HT_ERROR_DEVICE, "a kernel trapped");
    ht_queue_destroy(queue);
    assert_ok(ht_runtime_check(runtime, &error) && (queue = ht_queue_create(gpu, 0, &error)));
    assert_ok(ht_dispatch_submit(adder(9), NULL, &error));
    ck_assert_uint_eq(total_added(), 9);
}

TEST(times_exist_only_after_a_dispatch)
{
    open_with_kernels(4);
    ht_signal *first = new_signal(1), *second = new_signal(1);
    uint64_t times[4];
    assert_bad_input(ht_signal_times(new_signal(0), gpu, times, times + 1, &error), "has no times");
    assert_ok(ht_dispatch_submit(adder(1), first, &error) && ht_dispatch_submit(adder(1), second, &error));
    assert_ok(ht_signal_wait(second, DEADLINE, &error));
    assert_ok(ht_signal_times(second, gpu, times + 2, times + 3, &error) &&
              ht_signal_times(first, gpu, times, times + 1, &error));
    ck_assert(0 < times[0] && times[0] <= times[1] && times[1] <= times[2] && times[2] <= times[3]);
}
