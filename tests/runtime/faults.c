/* Cases that stop a queue or fault the GPU on purpose. Some drivers answer with a reset of the whole GPU. */
#define HT_GROUP "runtime/faults"
#include "tests/runtime/support/smoke.h"

#include <stdio.h>

/* Submits the packet, and returns the cause with which the wait for it must end. */
static const char *provoke(ht_case *t, ht_queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
    static ht_error cause;
    ht_must(t, ht_queue_submit(queue, packet, ht_why()));
    /* The report can come after the packet has completed, so this waits for nothing else. */
    ht_signal_wait(new_signal(t, 1), ht_time_left(t), &cause);
    ht_assert(t, cause.kind == HT_ERROR_DEVICE, "the runtime reported no error");
    return cause.message;
}

static void expect_cause(ht_case *t, const char *cause, const char *wanted)
{
    ht_assert(t, strstr(cause, wanted), "the report is '%s', without '%s'", cause, wanted);
}

static void expect_queue_error(ht_case *t, const hsa_kernel_dispatch_packet_t *packet, int status)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, "queue error 0x%x:", status);
    ht_queue *queue = new_queue(t, ht_case_gpu(t), 0);
    expect_cause(t, provoke(t, queue, packet), wanted);
    ht_queue_destroy(queue);
    expect_queue_works(t, ht_case_queue(t));
}

static hsa_kernel_dispatch_packet_t packet_for(ht_case *t, const char *program, const char *kernel)
{
    return *ht_dispatch_packet(
        DISPATCH(t, ht_case_queue(t), .kernel = kernel_in(t, program, kernel), .grid = {64}));
}

HT_CASE(packet_type, "a packet of an unknown type stops its queue, and no other", .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "basic.cl", "do_nothing");
    packet.header |= 0xff << HSA_PACKET_HEADER_TYPE;
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
}

HT_CASE(dimensions, "a dispatch of no dimensions stops its queue, and no other", .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "basic.cl", "do_nothing");
    packet.setup = 0;
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
}

HT_CASE(local_size, "a dispatch with too much local memory stops its queue, and no other", .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "basic.cl", "do_nothing");
    packet.group_segment_size = UINT32_MAX;
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

HT_CASE(no_kernel, "a dispatch of address 0 stops its queue, and no other", .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "basic.cl", "do_nothing");
    packet.kernel_object = 0;
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
}

HT_CASE(workgroup_size, "a dispatch with too large a workgroup stops its queue, and no other",
        .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "basic.cl", "do_nothing");
    packet.grid_size_x = packet.workgroup_size_x = UINT16_MAX;
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

HT_CASE(trap, "a kernel that traps stops its queue, and no other", .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "faults.cl", "run_trap");
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_EXCEPTION);
}

HT_CASE(illegal_instruction, "an illegal instruction stops its queue, and no other", .disruptive = true)
{
    hsa_kernel_dispatch_packet_t packet = packet_for(t, "faults.cl", "run_illegal_instruction");
    expect_queue_error(t, &packet, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
}

/* Hardware reports the page, so `page` is the start of one. */
static void expect_memory_fault(ht_case *t, void *page)
{
    char wanted[64];
    snprintf(wanted, sizeof wanted, "GPU %u: memory fault at address %p", ht_case_gpu_index(t), page);
    ht_queue *queue = ht_case_queue(t);
    expect_cause(t, provoke(t, queue, ht_dispatch_packet(stamper(t, queue, page, 1, 0))), wanted);
}

HT_CASE(freed_memory, "a store to freed memory is reported with its GPU and address", .disruptive = true)
{
    require_unchecked_memory(t);
    /* Too large for the runtime to keep mapped for reuse, and its middle is past what comes next. */
    ht_memory *memory = new_memory(t, ht_case_gpu(t), HT_MEMORY_DEVICE, 64 * MIB);
    char *page = (char *)address_of(memory) + 32 * MIB;
    expect_queue_works(t, ht_case_queue(t));
    ht_memory_free(memory);
    expect_memory_fault(t, page);
}

HT_CASE(no_access, "a store to system memory that the GPU was not allowed is reported, and changes nothing",
        .disruptive = true)
{
    bool retries = false;
    uint32_t *word;
    expect_queue_works(t, ht_case_queue(t));
    ht_hsa(t, hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &retries));
    ht_require(t, !retries, "with XNACK on, the GPU reaches all host memory");
    ht_hsa(t, hsa_amd_memory_pool_allocate(system_pool(t)->handle, 4, 0, (void **)&word));
    *word = POISON;
    expect_memory_fault(t, word);
    ht_assert_eq(t, *word, POISON);
}

HT_CASE(endless_kernel, "destroying a queue ends a kernel that never would, and the GPU goes on",
        .disruptive = true)
{
    uint32_t *words = shared_words(t, 2, 0);
    ht_queue *queue = new_queue(t, ht_case_gpu(t), 0);
    ht_signal *done = start(t, gated_kernel(t, queue, words));
    expect_held_back(t, done, "the kernel ended by itself");
    ht_queue_destroy(queue);
    __atomic_store_n(words, 9, __ATOMIC_RELEASE);
    expect_queue_works(t, ht_case_queue(t));
    ht_assert(t, words[1] == 0, "the kernel outlived its queue");
}
