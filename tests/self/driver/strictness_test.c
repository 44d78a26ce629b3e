/* The emulator forgives nothing that hardware would not. */
#include "tests/self/driver/rig.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(the_cpu_cannot_read_vram)
{
    rig machine = rig_start(1, NULL);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], device_address(rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, 1)), 1), 1);
    ck_assert_int_eq(write(ends[1], device_address(rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1)), 1), -1);
    ck_assert_int_eq(errno, EFAULT);
}

TEST(a_packet_waits_for_its_doorbell)
{
    rig machine = rig_start(1, NULL);
    hsa_queue_t *queue = ht_queue_handle(machine.gpus->queue);
    for (int round = 0; round < 2; round++) {
        ht_signal *done = rig_signal(&machine, 1);
        uint64_t index = write_barrier(queue, done);
        ck_assert(stays_pending(done));
        hsa_signal_store_screlease(queue->doorbell_signal, index);
        MUST(ht_signal_wait(done, DEADLINE, &rig_error));
    }
}

TEST(a_ring_is_noticed_without_any_call_that_the_emulator_interposes)
{
    rig machine = rig_start(1, NULL);
    hsa_queue_t *queue = ht_queue_handle(machine.gpus->queue);
    ht_signal *done = rig_signal(&machine, 1);
    hsa_signal_store_release(queue->doorbell_signal, write_barrier(queue, done));
    MUST(ht_signal_spin(done, DEADLINE, &rig_error));
}

TEST(an_active_wait_lasts_until_its_timeout)
{
    rig machine = rig_start(1, NULL);
    uint64_t frequency, before, after;
    HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency));
    HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
    ck_assert_int_eq(hsa_signal_wait_scacquire(ht_signal_handle(rig_signal(&machine, 7)),
                                               HSA_SIGNAL_CONDITION_LT, 7, frequency / 20,
                                               HSA_WAIT_STATE_ACTIVE),
                     7);
    HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
    ck_assert_uint_ge(after - before, frequency / 21);
}

TEST(a_gpu_faults_on_memory_that_only_its_peer_was_given)
{
    rig machine = rig_start(2, NULL);
    rig_gpu *second = &machine.gpus[1];
    ht_memory *granted = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1 << 20);
    ht_memory *withheld = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1 << 20);
    MUST(ht_memory_grant(granted, second->agent, &rig_error));
    rig_run(second, "number", granted, 64);

    MUST(ht_dispatch_submit(rig_dispatch(second, second->queue, "number", withheld, 64), NULL, &rig_error));
    ck_assert(!ht_queue_finish(second->queue, DEADLINE, &rig_error));
    json_t *record = find_record(HT_EMU_RECORD_GPU_FAULT, "cause", "memory-fault");
    ck_assert_int_eq(record_number(record, "gpu"), 1);
    assert_contains(record_text(record, "message"), "this GPU was not given access");
}

TEST(vram_runs_out_and_comes_back)
{
    setenv(HT_EMU_ENV_VRAM, "512", true);
    rig machine = rig_start(1, NULL);
    size_t words = (200 << 20) / sizeof(uint32_t);
    ht_memory *first = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, words);
    ck_assert(!ht_memory_alloc(machine.gpus->agent, HT_MEMORY_DEVICE, 350 << 20, &rig_error));
    ht_memory_free(first);
    rig_alloc(machine.gpus, HT_MEMORY_DEVICE, (350 << 20) / sizeof(uint32_t));
}

TEST_LOOP(checks_keep_buffers_apart_and_freed_addresses_out_of_use, 2)
{
    bool checked = _i;
    setenv(HT_EMU_ENV_CHECK, checked ? "bounds" : "", true);
    rig machine = rig_start(1, NULL);
    ht_memory *first = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1024);
    char *address = device_address(first);
    ck_assert_int_eq(device_address(rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1024)) != address + 4096,
                     checked);
    ht_memory_free(first);
    ck_assert_int_eq(device_address(rig_alloc(machine.gpus, HT_MEMORY_DEVICE, 1024)) != address, checked);
    if (checked)
        ck_assert_int_eq(hsa_amd_memory_pool_free(address), HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

static void start_number_and_stop(void)
{
    rig machine = rig_start(1, NULL);
    ht_memory *out = rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, 64);
    rig_run(machine.gpus, "number", out, 64);
    ck_assert_uint_eq(host_words(out)[63], 64);
    ht_runtime_close(machine.runtime);
}

TEST(the_runtime_starts_again_and_again_in_little_vram)
{
    setenv(HT_EMU_ENV_VRAM, "256", true);
    for (int round = 0; round < 20; round++)
        start_number_and_stop();
}

TEST(a_forked_child_has_a_driver_of_its_own)
{
    start_number_and_stop();
    pid_t child = fork();
    start_number_and_stop();
    if (child == 0)
        _exit(0);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
