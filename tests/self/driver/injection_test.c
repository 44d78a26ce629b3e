/* Each injected fault does what its description says, only where and when it is asked for. */
#include "tests/self/driver/rig.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS 4096
#define BYTES (WORDS * sizeof(uint32_t))

static bool fired(const char *fault)
{
    return find_record(HT_EMU_RECORD_FIRED, "fault", fault);
}

/* How words differ from 1, 2, 3 and so on. */
typedef struct damage {
    unsigned words, bits, first, last;
} damage;

static damage assess(const uint32_t *words)
{
    damage found = {0};
    for (unsigned i = 0; i < WORDS; i++) {
        if (words[i] == i + 1)
            continue;
        found.first = found.words++ ? found.first : i;
        found.last = i;
        found.bits += __builtin_popcount(words[i] ^ (i + 1));
    }
    return found;
}

static damage read_back(ht_memory *memory)
{
    uint32_t words[WORDS];
    MUST(ht_memory_read(memory, 0, words, BYTES, &rig_error));
    return assess(words);
}

static damage number(const rig_gpu *gpu, ht_memory_kind kind)
{
    ht_memory *out = rig_alloc(gpu, kind, WORDS);
    rig_run(gpu, "number", out, WORDS);
    return read_back(out);
}

static ht_memory *numbered_on_the_host(const rig_gpu *gpu)
{
    ht_memory *memory = rig_alloc(gpu, HT_MEMORY_SYSTEM, WORDS);
    for (uint32_t i = 0; i < WORDS; i++)
        host_words(memory)[i] = i + 1;
    return memory;
}

TEST(a_bit_flips_in_vram_only)
{
    rig machine = rig_start(1, "flipped-bit");
    ck_assert_uint_eq(number(machine.gpus, HT_MEMORY_SYSTEM).bits, 0);
    ck_assert(!fired("flipped-bit"));
    ck_assert_uint_eq(number(machine.gpus, HT_MEMORY_DEVICE).bits, 1);
    ck_assert(fired("flipped-bit"));
}

TEST(a_stuck_bit_shows_in_one_of_two_opposite_patterns)
{
    rig machine = rig_start(1, "stuck-bit");
    ht_memory *memory = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, WORDS);
    unsigned wrong_bits = 0;
    for (int pass = 0; pass < 2; pass++) {
        uint32_t words[WORDS], pattern = pass ? UINT32_MAX : 0;
        HSA(hsa_amd_memory_fill(device_address(memory), pattern, WORDS));
        MUST(ht_memory_read(memory, 0, words, BYTES, &rig_error));
        for (unsigned i = 0; i < WORDS; i++)
            wrong_bits += __builtin_popcount(words[i] ^ pattern);
    }
    ck_assert_uint_eq(wrong_bits, 1);
}

TEST(an_aliased_page_holds_what_was_written_to_its_twin)
{
    rig machine = rig_start(1, "aliased-addresses");
    damage found = number(machine.gpus, HT_MEMORY_DEVICE);
    ck_assert(found.words == 1024 && found.first % 1024 == 0 && found.last == found.first + 1023);
}

TEST(one_work_items_store_is_dropped)
{
    rig machine = rig_start(1, "dropped-store");
    ck_assert_uint_eq(number(machine.gpus, HT_MEMORY_DEVICE).words, 1);
}

TEST(one_workgroup_is_skipped)
{
    rig machine = rig_start(1, "skipped-workgroup");
    damage found = number(machine.gpus, HT_MEMORY_DEVICE);
    ck_assert(found.words == 64 && found.first % 64 == 0 && found.last == found.first + 63);
}

TEST(one_lane_of_every_wave_gets_one_bit_wrong)
{
    rig machine = rig_start(1, "faulty-lane");
    unsigned lanes = ht_agent_describe(machine.gpus->agent)->wave_size;
    damage found = number(machine.gpus, HT_MEMORY_DEVICE);
    ck_assert_uint_eq(found.words, WORDS / lanes);
    ck_assert_uint_eq(found.bits, found.words);
    ck_assert_uint_eq(found.last - found.first, WORDS - lanes);
}

TEST(atomics_lose_updates_only_where_they_meet)
{
    rig machine = rig_start(1, "non-atomic");
    ht_memory *counter = rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, 1);
    rig_run(machine.gpus, "count", counter, 1);
    ck_assert(*host_words(counter) == 1 && !fired("non-atomic"));
    rig_run(machine.gpus, "count", counter, WORDS);
    ck_assert(*host_words(counter) < 1 + WORDS && fired("non-atomic"));
}

static void copy_async(const rig *machine, ht_memory *to, hsa_agent_t to_agent, ht_memory *from,
                       hsa_agent_t from_agent)
{
    ht_signal *done = rig_signal(machine, 1);
    HSA(hsa_amd_memory_async_copy(device_address(to), to_agent, device_address(from), from_agent, BYTES, 0,
                                  NULL, ht_signal_handle(done)));
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
}

enum { BY_COPY_ENGINE, BY_KERNEL, BLOCKING, COPY_PATHS };

static damage upload(const char *fault, int path)
{
    setenv("HSA_ENABLE_SDMA", path == BY_KERNEL ? "0" : "1", true);
    rig machine = rig_start(1, fault);
    ht_memory *from = numbered_on_the_host(machine.gpus),
              *to = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, WORDS);
    if (path == BLOCKING)
        HSA(hsa_memory_copy(device_address(to), host_words(from), BYTES));
    else
        copy_async(&machine, to, machine.gpus->handle, from, machine.cpu);
    rig_requests()->end_work();
    return read_back(to);
}

TEST_LOOP(a_short_copy_leaves_out_its_last_bytes, COPY_PATHS)
{
    damage found = upload("short-copy", _i);
    ck_assert(found.words >= 1 && found.words <= 4 && found.last == WORDS - 1);
}

TEST_LOOP(a_corrupt_copy_has_one_wrong_bit, COPY_PATHS)
{
    ck_assert_uint_eq(upload("corrupt-copy", _i).bits, 1);
}

TEST(only_a_copy_between_gpus_is_corrupted)
{
    rig machine = rig_start(2, "corrupt-peer-copy@1");
    ht_memory *first = rig_alloc(&machine.gpus[0], HT_MEMORY_DEVICE, WORDS);
    ht_memory *second = rig_alloc(&machine.gpus[1], HT_MEMORY_DEVICE, WORDS);
    rig_run(machine.gpus, "number", first, WORDS);
    MUST(ht_memory_copy(second, 0, first, 0, BYTES, &rig_error));
    ck_assert_uint_eq(read_back(first).bits, 0);
    ck_assert_uint_eq(read_back(second).bits, 1);
    ck_assert(find_record(HT_EMU_RECORD_ACTIVITY, "activity", "peer-copy"));
}

TEST(barrier_packets_and_dependencies_hold_nothing_back)
{
    rig machine = rig_start(1, "ignored-barrier");
    rig_gpu *gpu = machine.gpus;
    ht_signal *gate = rig_signal(&machine, 1), *done = rig_signal(&machine, 2);
    hsa_signal_t dependency = ht_signal_handle(gate);
    MUST(ht_queue_barrier(gpu->queue, HT_BARRIER_AND, &gate, 1, done, &rig_error));
    HSA(hsa_amd_memory_async_copy(device_address(rig_alloc(gpu, HT_MEMORY_DEVICE, WORDS)), gpu->handle,
                                  host_words(numbered_on_the_host(gpu)), machine.cpu, BYTES, 1, &dependency,
                                  ht_signal_handle(done)));
    MUST(ht_signal_wait(done, DEADLINE, &rig_error));
}

TEST(a_dispatch_overtakes_in_spite_of_its_barrier_bit)
{
    rig machine = rig_start(1, "ignored-barrier");
    rig_gpu *gpu = machine.gpus;
    ht_memory *values = rig_alloc(gpu, HT_MEMORY_SYSTEM, WORDS);
    hsa_kernel_dispatch_packet_t packets[] = {
        *ht_dispatch_packet(rig_dispatch(gpu, gpu->queue, "number", values, WORDS)),
        *ht_dispatch_packet(rig_dispatch(gpu, gpu->queue, "twice", values, WORDS)),
    };
    /* One ring for both, so that the second is there in time however busy the machine is. */
    hsa_queue_t *queue = ht_queue_handle(gpu->queue);
    memcpy(queue->base_address, packets, sizeof packets);
    hsa_queue_store_write_index_screlease(queue, 2);
    hsa_signal_store_screlease(queue->doorbell_signal, 1);
    MUST(ht_queue_finish(gpu->queue, DEADLINE, &rig_error));
    ck_assert_uint_eq(assess(host_words(values)).words, 0);
}

TEST(a_page_fault_strikes_a_valid_address)
{
    rig machine = rig_start(1, "page-fault");
    rig_gpu *gpu = machine.gpus;
    ht_memory *out = rig_alloc(gpu, HT_MEMORY_DEVICE, WORDS);
    rig_requests()->name_buffer((uintptr_t)device_address(out), BYTES, "out");
    MUST(ht_dispatch_submit(rig_dispatch(gpu, gpu->queue, "number", out, WORDS), NULL, &rig_error));
    ck_assert(!ht_queue_finish(gpu->queue, DEADLINE, &rig_error));
    assert_contains(record_text(find_record(HT_EMU_RECORD_GPU_FAULT, "kernel", "number"), "message"),
                    "into `out`");
}

TEST(one_gpus_memory_is_exhausted)
{
    rig machine = rig_start(2, "exhausted-memory@1");
    ck_assert(!ht_memory_alloc(machine.gpus[1].agent, HT_MEMORY_DEVICE, 1, &rig_error));
    rig_alloc(&machine.gpus[1], HT_MEMORY_SYSTEM, 1);
    rig_alloc(&machine.gpus[0], HT_MEMORY_DEVICE, 1);
}

TEST_LOOP(system_memory_runs_out_only_if_the_fault_is_tied_to_no_gpu, 2)
{
    bool tied = _i;
    rig machine = rig_start(1, tied ? "exhausted-memory@0" : "exhausted-memory");
    ck_assert(!ht_memory_alloc(machine.gpus->agent, HT_MEMORY_DEVICE, 1, &rig_error));
    ck_assert_int_eq(ht_memory_alloc(machine.gpus->agent, HT_MEMORY_SYSTEM, 1, &rig_error) != NULL, tied);
}

static void await_firing(const char *fault)
{
    while (!fired(fault))
        g_usleep(1000);
}

TEST_LOOP(work_is_done_unless_the_queue_hangs_but_never_completes, 2)
{
    const char *fault = _i ? "hung-queue" : "lost-completion";
    rig machine = rig_start(1, fault);
    rig_gpu *gpu = machine.gpus;
    ht_memory *out = rig_alloc(gpu, HT_MEMORY_SYSTEM, WORDS);
    ht_signal *done = rig_signal(&machine, 1);
    MUST(ht_dispatch_submit(rig_dispatch(gpu, gpu->queue, "number", out, WORDS), done, &rig_error));
    await_firing(fault);
    ck_assert(stays_pending(done));
    ck_assert_uint_eq(assess(host_words(out)).words, _i ? WORDS : 0);
}

static void start_upload(const rig *machine, ht_signal *done)
{
    ht_memory *to = rig_alloc(machine->gpus, HT_MEMORY_DEVICE, WORDS);
    HSA(hsa_amd_memory_async_copy(device_address(to), machine->gpus->handle,
                                  host_words(numbered_on_the_host(machine->gpus)), machine->cpu, BYTES, 0,
                                  NULL, ht_signal_handle(done)));
}

TEST(a_copy_engine_hangs_before_it_copies)
{
    rig machine = rig_start(1, "hung-queue");
    ht_signal *done = rig_signal(&machine, 1);
    start_upload(&machine, done);
    await_firing("hung-queue");
    ck_assert(stays_pending(done));
}

typedef struct sleeper {
    hsa_signal_t signal;
    gint woken;
} sleeper;

static void *sleep_on_signal(void *argument)
{
    sleeper *waiter = argument;
    hsa_signal_wait_scacquire(waiter->signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
    g_atomic_int_set(&waiter->woken, true);
    return NULL;
}

static bool is_asleep(const char *thread_name)
{
    g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
    for (const char *task; (task = g_dir_read_name(tasks));)
        if (strstr(read_file(text("/proc/self/task/%s/stat", task)), text("(%s) S", thread_name)))
            return true;
    return false;
}

TEST_LOOP(a_lost_interrupt_changes_the_signal_and_wakes_nobody, 2)
{
    rig machine = rig_start(1, "lost-interrupt");
    ht_signal *done = rig_signal(&machine, 1);
    sleeper waiter = {.signal = ht_signal_handle(done)};
    GThread *thread = g_thread_new("sleeper", sleep_on_signal, &waiter);
    do
        g_usleep(MOMENT * G_USEC_PER_SEC);
    while (!is_asleep("sleeper"));
    if (_i)
        start_upload(&machine, done);
    else
        MUST(ht_queue_barrier(machine.gpus->queue, HT_BARRIER_AND, NULL, 0, done, &rig_error));
    MUST(ht_signal_spin(done, DEADLINE, &rig_error));
    g_usleep(MOMENT * G_USEC_PER_SEC);
    ck_assert(!g_atomic_int_get(&waiter.woken));
    ht_signal_set(done, 0);
    g_thread_join(thread);
}

static const char *const refusals[] = {"denied-kfd", "missing-kfd"};

TEST_LOOP(the_runtime_does_not_start_without_the_driver, G_N_ELEMENTS(refusals))
{
    rig_configure(1, refusals[_i]);
    ck_assert_int_eq(hsa_init(), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    ck_assert(fired(refusals[_i]));
}

TEST(a_gpu_vanishes_with_its_render_node)
{
    rig_configure(2, "missing-kfd@0");
    ht_runtime *runtime = MUST(ht_runtime_open(&rig_error));
    ck_assert_uint_eq(ht_runtime_agent_count(runtime, HSA_DEVICE_TYPE_GPU), 1);
    ck_assert(!find_record(HT_EMU_RECORD_UNKNOWN_TARGET, NULL, NULL));
}

TEST(a_fault_keeps_to_its_gpu_and_to_the_programs_own_work)
{
    rig machine = rig_start(2, "skipped-workgroup@1");
    ck_assert_uint_eq(number(&machine.gpus[0], HT_MEMORY_DEVICE).words, 0);
    rig_requests()->end_work();
    ck_assert_uint_eq(number(&machine.gpus[1], HT_MEMORY_DEVICE).words, 0);
    ck_assert(!fired("skipped-workgroup"));
    rig_requests()->begin_work();
    ck_assert_uint_eq(number(&machine.gpus[1], HT_MEMORY_DEVICE).words, 64);
    ck_assert_int_eq(record_number(find_record(HT_EMU_RECORD_FIRED, NULL, NULL), "gpu"), 1);
}

/* In a process of its own, since the emulator reads its seed once. */
static const char *damage_under_seed(const char *seed)
{
    rig_seed = seed;
    pid_t child = fork();
    if (child == 0) {
        rig machine = rig_start(1, "flipped-bit,dropped-store");
        damage found = number(machine.gpus, HT_MEMORY_DEVICE);
        write_file("damage", text("%u %u %u", found.words, found.first, found.last));
        _exit(0);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    return read_file("damage");
}

TEST(the_seed_places_a_fault)
{
    const char *first = damage_under_seed("1");
    ck_assert_str_eq(damage_under_seed("1"), first);
    ck_assert_str_ne(damage_under_seed("2"), first);
}

TEST(activities_are_those_of_the_programs_own_work)
{
    rig machine = rig_start(1, NULL);
    ck_assert(!find_record(HT_EMU_RECORD_ACTIVITY, NULL, NULL));
    ht_memory *vram = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, WORDS);
    HSA(hsa_amd_memory_fill(device_address(vram), 0, WORDS));
    static const char *const expected[] = {"allocation", "vram", "packet", "copy"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_msg(find_record(HT_EMU_RECORD_ACTIVITY, "activity", expected[i]), "no %s", expected[i]);
    ck_assert(!find_record(HT_EMU_RECORD_ACTIVITY, "activity", "kernel"));
    rig_run(machine.gpus, "number", vram, WORDS);
    ck_assert(find_record(HT_EMU_RECORD_ACTIVITY, "activity", "kernel"));
}
