/* What the report and the runtime are told when a GPU stops. */
#include "tests/self/driver/rig.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIB (UINT64_C(1) << 30)

static json_t *await_fault(const rig_gpu *gpu, const char *cause)
{
    ck_assert(!ht_queue_finish(gpu->queue, DEADLINE, &rig_error));
    ck_assert_int_eq(rig_error.kind, HT_ERROR_DEVICE);
    json_t *record = find_record(HT_EMU_RECORD_GPU_FAULT, "cause", cause);
    ck_assert_msg(record, "no %s in:\n%s", cause, read_file("report.jsonl"));
    return record;
}

static ht_dispatch *prepare_store(const rig_gpu *gpu, void *base, uint64_t index)
{
    ht_dispatch_request request = {
        .kernel = MUST(ht_module_kernel(gpu->module, "store_at", &rig_error)),
        .grid = {128},
        .workgroup = {64},
        HT_KERNARGS(HT_PASS_ADDRESS(base), HT_PASS_VALUE(index)),
    };
    return MUST(ht_dispatch_create(gpu->queue, &request, &rig_error));
}

static void store_at(const rig_gpu *gpu, void *base, uint64_t index)
{
    MUST(ht_dispatch_submit(prepare_store(gpu, base, index), NULL, &rig_error));
}

static int line_of(const char *marker)
{
    const char *source = read_file(SOURCE_DIR "/tests/self/driver/driver_kernels.cl");
    int line = 1;
    for (const char *next = source, *end = strstr(source, marker); next < end; next++)
        line += *next == '\n';
    return line;
}

TEST(a_wild_store_names_its_kernel_line_work_item_instruction_and_address)
{
    rig machine = rig_start(1, NULL);
    store_at(machine.gpus, NULL, 0x12345);
    json_t *record = await_fault(machine.gpus, "memory-fault");
    assert_contains(rig_error.message, "0x48000");
    ck_assert_str_eq(record_text(record, "address"), "0x48d14");
    ck_assert_str_eq(record_text(record, "kernel"), "store_at");
    ck_assert(g_str_has_suffix(record_text(record, "file"), "driver_kernels.cl"));
    ck_assert_int_eq(record_number(record, "line"), line_of("the wild store"));
    ck_assert(g_str_has_prefix(record_text(record, "instruction"), "global_store_"));
    ck_assert_int_eq(json_integer_value(json_array_get(json_object_get(record, "work_item"), 0)), 70);
    ck_assert(json_is_true(json_object_get(record, "in_work")));
    assert_contains(record_text(record, "message"), "work-item (70, 0, 0)");
}

TEST(a_fault_in_freed_memory_names_the_buffer_whatever_its_name)
{
    rig machine = rig_start(1, NULL);
    ht_memory *memory = rig_alloc(machine.gpus, HT_MEMORY_DEVICE, GIB / 4);
    uint32_t *base = device_address(memory);
    rig_requests()->name_buffer((uintptr_t)(base + 100), GIB / 2, "a \"b\"\\\t\xff\xc3\xa9");
    /* First, or its arguments might be given the freed addresses. */
    ht_dispatch *store = prepare_store(machine.gpus, base, 102);
    ht_memory_free(memory);
    MUST(ht_dispatch_submit(store, NULL, &rig_error));
    assert_contains(record_text(await_fault(machine.gpus, "memory-fault"), "message"),
                    "8 bytes into `a \"b\"\\\t\xef\xbf\xbd\xc3\xa9`, which was freed");
}

TEST(code_loaded_through_the_deprecated_calls_has_names_too)
{
    rig machine = rig_start(1, NULL);
    rig_gpu *gpu = machine.gpus;
    g_autofree char *bytes = NULL;
    gsize size;
    ck_assert(g_file_get_contents(rig_code_path(gpu), &bytes, &size, NULL));
    hsa_code_object_t object;
    hsa_executable_t executable;
    hsa_executable_symbol_t symbol;
    HSA(hsa_code_object_deserialize(bytes, size, NULL, &object));
    HSA(hsa_executable_create(HSA_PROFILE_BASE, HSA_EXECUTABLE_STATE_UNFROZEN, NULL, &executable));
    HSA(hsa_executable_load_code_object(executable, gpu->handle, object, NULL));
    HSA(hsa_executable_freeze(executable, NULL));
    HSA(hsa_executable_get_symbol_by_name(executable, "trap.kd", &gpu->handle, &symbol));

    hsa_kernel_dispatch_packet_t packet = *ht_dispatch_packet(
        rig_dispatch(gpu, gpu->queue, "trap", rig_alloc(gpu, HT_MEMORY_SYSTEM, 128), 128));
    HSA(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                       &packet.kernel_object));
    MUST(ht_queue_submit(gpu->queue, &packet, &rig_error));
    ck_assert_str_eq(record_text(await_fault(gpu, "trap"), "kernel"), "trap");
}

TEST(a_memory_fault_stops_the_other_queues_of_that_gpu_only)
{
    rig machine = rig_start(2, NULL);
    ht_queue *queues[] = {MUST(ht_queue_create(machine.gpus[0].agent, 0, &rig_error)), machine.gpus[1].queue};
    ht_signal *gate = rig_signal(&machine, 1), *done[] = {rig_signal(&machine, 1), rig_signal(&machine, 1)};
    for (int i = 0; i < 2; i++)
        MUST(ht_queue_barrier(queues[i], HT_BARRIER_AND, &gate, 1, done[i], &rig_error));
    store_at(machine.gpus, NULL, 0);
    await_fault(machine.gpus, "memory-fault");
    ht_signal_set(gate, 0);
    hsa_signal_wait_scacquire(ht_signal_handle(done[1]), HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                              HSA_WAIT_STATE_BLOCKED);
    g_usleep(MOMENT * G_USEC_PER_SEC);
    ck_assert_int_eq(hsa_signal_load_scacquire(ht_signal_handle(done[0])), 1);
}

TEST(a_queue_created_after_a_memory_fault_never_runs)
{
    rig machine = rig_start(1, NULL);
    ht_signal *done = rig_signal(&machine, 1);
    store_at(machine.gpus, NULL, 0);
    await_fault(machine.gpus, "memory-fault");

    hsa_queue_t *queue;
    HSA(hsa_queue_create(machine.gpus->handle, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
    hsa_signal_store_screlease(queue->doorbell_signal, write_barrier(queue, done));
    g_usleep(MOMENT * G_USEC_PER_SEC);
    ck_assert_int_eq(hsa_signal_load_scacquire(ht_signal_handle(done)), 1);
}

TEST(a_copy_engine_faults_too)
{
    rig machine = rig_start(1, NULL);
    ht_memory *from = rig_alloc(machine.gpus, HT_MEMORY_SYSTEM, 1);
    ht_signal *done = rig_signal(&machine, 1);
    HSA(hsa_amd_memory_async_copy((void *)0x7000, machine.gpus->handle, host_words(from), machine.cpu, 4, 0,
                                  NULL, ht_signal_handle(done)));
    ck_assert(!ht_signal_wait(done, DEADLINE, &rig_error));
    assert_contains(record_text(find_record(HT_EMU_RECORD_GPU_FAULT, "address", "0x7000"), "message"),
                    "a copy engine was writing 0x7000");
}

TEST(a_trap_is_an_error_of_its_queue_alone)
{
    rig machine = rig_start(1, NULL);
    rig_gpu *gpu = machine.gpus;
    ht_memory *out = rig_alloc(gpu, HT_MEMORY_SYSTEM, 128);
    MUST(ht_dispatch_submit(rig_dispatch(gpu, gpu->queue, "trap", out, 128), NULL, &rig_error));
    json_t *record = await_fault(gpu, "trap");
    ck_assert_str_eq(record_text(record, "kernel"), "trap");
    assert_contains(record_text(record, "instruction"), "s_trap");

    ht_queue_destroy(gpu->queue);
    gpu->queue = MUST(ht_queue_create(gpu->agent, 0, &rig_error));
    rig_run(gpu, "number", out, 128);
    ck_assert_uint_eq(host_words(out)[70], 71);
}

TEST(an_illegal_instruction_points_to_an_override_of_the_chip)
{
    setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0", true);
    setenv(HT_EMU_ENV_GPUS, "gfx90a", true);
    rig_configure(1, NULL);
    /* The runtime aborts when one of its own kernels fails. */
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        ht_runtime *runtime = MUST(ht_runtime_open(&rig_error));
        rig_gpu gpu = {.agent = MUST(ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &rig_error))};
        hsa_amd_memory_fill(device_address(rig_alloc(&gpu, HT_MEMORY_DEVICE, 64)), 0, 64);
        _exit(0);
    }
    wait(NULL);
    assert_contains(record_text(find_record(HT_EMU_RECORD_GPU_FAULT, NULL, NULL), "message"),
                    "HSA_OVERRIDE_GFX_VERSION is set, so the runtime may take this gfx90a for another GPU");
}

static const struct {
    size_t offset;
    uint64_t value;
    size_t size;
    const char *cause;
    hsa_status_t status;
} bad_packets[] = {
#define MEMBER(name, value) \
    offsetof(hsa_kernel_dispatch_packet_t, name), value, sizeof((hsa_kernel_dispatch_packet_t){0}.name)
    {MEMBER(header, HSA_PACKET_TYPE_AGENT_DISPATCH), "no packet of type 4",
     HSA_STATUS_ERROR_INVALID_PACKET_FORMAT},
    {0, 0x70000, 4, "unknown format 7", HSA_STATUS_ERROR_INVALID_PACKET_FORMAT},
    {MEMBER(setup, 0), "0 dimensions", HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS},
    {MEMBER(workgroup_size_x, 1025), "1025 x 1 x 1", HSA_STATUS_ERROR_INVALID_ARGUMENT},
    {MEMBER(workgroup_size_y, 0), "64 x 0 x 1", HSA_STATUS_ERROR_INVALID_ARGUMENT},
    {MEMBER(group_segment_size, 65537), "65537 bytes of local memory", HSA_STATUS_ERROR_INVALID_ALLOCATION},
    {MEMBER(kernel_object, 0), "no kernel object", HSA_STATUS_ERROR_INVALID_CODE_OBJECT},
#undef MEMBER
};

TEST_LOOP(a_bad_packet_is_explained_and_reaches_the_queues_callback, G_N_ELEMENTS(bad_packets))
{
    rig machine = rig_start(1, NULL);
    rig_gpu *gpu = machine.gpus;
    hsa_kernel_dispatch_packet_t packet = *ht_dispatch_packet(
        rig_dispatch(gpu, gpu->queue, "number", rig_alloc(gpu, HT_MEMORY_SYSTEM, 64), 64));
    memcpy((char *)&packet + bad_packets[_i].offset, &bad_packets[_i].value, bad_packets[_i].size);
    MUST(ht_queue_submit(gpu->queue, &packet, &rig_error));
    assert_contains(record_text(await_fault(gpu, "bad-packet"), "message"), bad_packets[_i].cause);
    assert_contains(rig_error.message, text("0x%x", bad_packets[_i].status));
}
