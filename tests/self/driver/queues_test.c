/* Queues, copy engines and scratch memory. */
#include "tests/self/driver/rig.h"

/* A kernel that spins, on a queue of its own, until its flag is set. */
typedef struct spinner {
    ht_queue *queue;
    ht_memory *flag;
    ht_signal *done;
} spinner;

static spinner start_spinner(const rig *machine)
{
    const rig_gpu *gpu = machine->gpus;
    spinner spin = {.flag = rig_alloc(gpu, HT_MEMORY_SYSTEM, 1), .done = rig_signal(machine, 1)};
    spin.queue = MUST(ht_queue_create(gpu->agent, 0, &rig_error));
    *host_words(spin.flag) = 0;
    MUST(
        ht_dispatch_submit(rig_dispatch(gpu, spin.queue, "await_flag", spin.flag, 1), spin.done, &rig_error));
    ck_assert(stays_pending(spin.done));
    return spin;
}

TEST(a_kernel_that_waits_holds_up_no_other_queue)
{
    rig machine = rig_start(1, NULL);
    spinner spin = start_spinner(&machine);

    /* Mappings change, a copy engine works and a second kernel runs, all while the first spins. */
    ht_memory *vram = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1 << 20);
    MUST(ht_memory_write(vram, 0, "data", 4, &rig_error));
    ht_memory_free(vram);
    rig_run(machine.gpus, "count", spin.flag, 1);
    MUST(ht_signal_wait(spin.done, DEADLINE, &rig_error));
}

TEST(destroying_a_queue_ends_its_endless_kernel)
{
    rig machine = rig_start(1, NULL);
    spinner spin = start_spinner(&machine);
    ht_queue_destroy(spin.queue);
    rig_run(machine.gpus, "count", spin.flag, 1);
    ck_assert(stays_pending(spin.done));
}

TEST_LOOP(a_barrier_waits_for_all_or_for_any, 2)
{
    rig machine = rig_start(1, NULL);
    ht_signal *gates[] = {rig_signal(&machine, 1), rig_signal(&machine, 1)}, *done = rig_signal(&machine, 1);
    MUST(ht_queue_barrier(machine.gpus->queue, _i ? HT_BARRIER_OR : HT_BARRIER_AND, gates, 2, done,
                          &rig_error));
    ck_assert(stays_pending(done));
    /* A subtraction is one of the changes that nothing announces to the emulator. */
    hsa_signal_subtract_screlease(ht_signal_handle(gates[1]), 1);
    if (!_i) {
        ck_assert(stays_pending(done));
        ht_signal_set(gates[0], 0);
    }
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
}

TEST(a_barrier_value_packet_compares_under_its_mask)
{
    rig machine = rig_start(1, NULL);
    ht_signal *gate = rig_signal(&machine, 0x1f5), *done = rig_signal(&machine, 1);
    uint64_t packet[8] = {2 << 16, ht_signal_handle(gate).handle, 5,
                          0xf,     HSA_SIGNAL_CONDITION_LT,       [7] = ht_signal_handle(done).handle};
    MUST(ht_queue_submit(machine.gpus->queue, packet, &rig_error));
    ck_assert(stays_pending(done));
    ht_signal_set(gate, 0x1f4);
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
}

TEST(scratch_grows_is_lent_once_and_serves_again)
{
    enum { COUNT = 512 };
    static const char *const kernels[] = {"small_scratch", "medium_scratch", "small_scratch",
                                          "huge_scratch",  "huge_scratch",   "small_scratch"};
    rig machine = rig_start(1, NULL);
    ht_memory *values = rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, COUNT);
    for (size_t k = 0; k < G_N_ELEMENTS(kernels); k++) {
        rig_run(machine.gpus, "number", values, COUNT);
        rig_run(machine.gpus, kernels[k], values, COUNT);
        for (uint32_t i = 0; i < COUNT; i++)
            ck_assert_uint_eq(host_words(values)[i], 2 * (i + 1) + 3);
    }
}

/* Each alignment makes the runtime choose another size of element. */
TEST_LOOP(a_rectangle_copy_moves_its_box_and_nothing_else, 5)
{
    enum { WORDS = 16384 };
    rig machine = rig_start(1, NULL);
    ht_memory *from = rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, WORDS);
    ht_memory *to = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, WORDS);
    uint8_t *source = (uint8_t *)host_words(from), got[WORDS * 4], expected[WORDS * 4] = {0};
    for (size_t i = 0; i < sizeof got; i++)
        source[i] = 1 + i * 7 % 251;
    MUST(ht_memory_write(to, 0, expected, sizeof expected, &rig_error));

    uint32_t unit = 1 << _i;
    hsa_pitched_ptr_t in = {source, 256, 4096}, out = {device_address(to), 512, 8192};
    hsa_dim3_t in_at = {3 * unit, 2, 1}, out_at = {unit, 5, 2}, box = {7 * unit, 9, 3};
    ht_signal *done = rig_signal(&machine, 1);
    HSA(hsa_amd_memory_async_copy_rect(&out, &out_at, &in, &in_at, &box, machine.gpus->handle,
                                       hsaHostToDevice, 0, NULL, ht_signal_handle(done)));
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
    for (size_t z = 0; z < box.z; z++)
        for (size_t y = 0; y < box.y; y++)
            memcpy(&expected[(out_at.z + z) * out.slice + (out_at.y + y) * out.pitch + out_at.x],
                   &source[(in_at.z + z) * in.slice + (in_at.y + y) * in.pitch + in_at.x], box.x);
    MUST(ht_memory_read(to, 0, got, sizeof got, &rig_error));
    ck_assert_mem_eq(got, expected, sizeof got);
}

TEST(copies_go_on_after_the_engines_ring_wraps)
{
    enum { COPIES = 20000 };
    rig machine = rig_start(1, NULL);
    ht_memory *from = rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, COPIES);
    ht_memory *to = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, COPIES);
    ht_signal *done = rig_signal(&machine, COPIES);
    for (uint32_t i = 0; i < COPIES; i++) {
        host_words(from)[i] = ~i;
        if (hsa_amd_memory_async_copy((uint32_t *)device_address(to) + i, machine.gpus->handle,
                                      host_words(from) + i, machine.cpu, 4, 0, NULL, ht_signal_handle(done)))
            ck_abort_msg("copy %u was refused", i);
    }
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
    uint32_t got[COPIES];
    MUST(ht_memory_read(to, 0, got, sizeof got, &rig_error));
    ck_assert_mem_eq(got, host_words(from), sizeof got);
}

TEST(a_dispatchs_timestamps_lie_between_its_submission_and_its_completion)
{
    rig machine = rig_start(1, NULL);
    rig_gpu *gpu = machine.gpus;
    ht_signal *done = rig_signal(&machine, 1);
    ht_dispatch *dispatch =
        rig_dispatch(gpu, gpu->queue, "number", rig_alloc(gpu, HT_MEMORY_DEVICE, 4096), 4096);
    uint64_t before, start, end, after, resolution = 1000;
    HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
    MUST(ht_dispatch_submit(dispatch, done, &rig_error));
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
    HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
    MUST(ht_signal_times(done, gpu->agent, &start, &end, &rig_error));
    ck_assert(before < start + resolution && start < end && end < after + resolution);
}
