#define HT_GROUP "runtime/atomics"
#include "tests/runtime/support/smoke.h"

enum { ITEMS = 3001 };

/* The cells of gpu_kernels/runtime/atomics.cl. */
enum { ADD, SUBTRACT, AND, OR, XOR, MIN, MAX, EXCHANGE, CELLS };

static uint64_t element(const void *elements, size_t width, size_t index)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)elements + index * width, width);
    return value;
}

/* Every order gives one result but for the exchange, where what came out must add up to what went in. */
static void apply(uint64_t cells[CELLS], uint64_t x, uint64_t bit, uint64_t displaced)
{
    cells[ADD] += x;
    cells[SUBTRACT] -= x;
    cells[AND] &= ~bit;
    cells[OR] |= bit;
    cells[XOR] ^= x;
    cells[MIN] = x < cells[MIN] ? x : cells[MIN];
    cells[MAX] = x > cells[MAX] ? x : cells[MAX];
    cells[EXCHANGE] += x - displaced;
}

static void contend(ht_case *t, const char *kernel, size_t width)
{
    static const char *const names[] = {"add", "subtract", "and", "or", "xor", "min", "max", "exchange"};
    ht_memory *cells = new_memory(t, ht_case_gpu(t), HT_MEMORY_DEVICE, CELLS * width);
    const uint8_t *initial = scramble(t, cells);
    void *operands = shared_words(t, 2 * ITEMS, 0), *displaced = shared_words(t, 2 * ITEMS, POISON);
    memcpy(operands, random_bytes(t, ITEMS * width), ITEMS * width);
    RUN(t, .kernel = kernel_in(t, "atomics.cl", kernel), .grid = {ITEMS}, .workgroup = {256},
        HT_KERNARGS(HT_PASS_MEMORY(cells), HT_PASS_ADDRESS(operands), HT_PASS_ADDRESS(displaced)));

    uint64_t wanted[CELLS], found[CELLS];
    for (size_t i = 0; i < CELLS; i++)
        wanted[i] = element(initial, width, i);
    for (size_t i = 0; i < ITEMS; i++)
        apply(wanted, element(operands, width, i), UINT64_C(1) << i % (8 * width - 3),
              element(displaced, width, i));
    ht_must(t, ht_memory_read(cells, 0, found, CELLS * width, ht_why()));
    for (size_t i = 0; i < CELLS; i++)
        ht_assert(t, element(found, width, i) == element(&wanted[i], width, 0),
                  "atomic %s gave 0x%" PRIx64 ", not 0x%" PRIx64, names[i], element(found, width, i),
                  element(&wanted[i], width, 0));
}

HT_CASE(device_32, "each 32-bit atomic operation loses nothing when thousands of work-items meet at one word")
{
    contend(t, "contend_32", 4);
}

HT_CASE(device_64, "each 64-bit atomic operation loses nothing when thousands of work-items meet at one word")
{
    contend(t, "contend_64", 8);
}

static void expect_each_once(ht_case *t, const uint32_t *tickets, uint32_t count)
{
    uint8_t *taken = ht_u8(ht_host_array(t, HT_U8, HT_SHAPE(count)));
    for (uint32_t i = 0; i < count; i++)
        ht_assert(t, tickets[i] < count && taken[tickets[i]]++ == 0,
                  "work-item %u got number %u, which is taken or out of range", i, tickets[i]);
}

HT_CASE(compare_and_swap, "work-items that count by compare-and-swap each get a number of their own")
{
    enum { TAKERS = 301 };
    uint32_t *tickets = shared_words(t, TAKERS, POISON), zero = 0;
    ht_memory *counter = new_memory(t, ht_case_gpu(t), HT_MEMORY_DEVICE, 4);
    ht_must(t, ht_memory_write(counter, 0, &zero, 4, ht_why()));
    RUN(t, .kernel = kernel_in(t, "atomics.cl", "take_by_swap"), .grid = {TAKERS}, .workgroup = {128},
        HT_KERNARGS(HT_PASS_MEMORY(counter), HT_PASS_ADDRESS(tickets)));
    expect_each_once(t, tickets, TAKERS);
}

HT_CASE(local, "work-items that count in local memory each get a number of their own")
{
    uint32_t *tickets = shared_words(t, ITEMS, POISON);
    RUN(t, .kernel = kernel_in(t, "atomics.cl", "take_in_group"), .grid = {ITEMS}, .workgroup = {256},
        HT_KERNARGS(HT_PASS_ADDRESS(tickets)));
    expect_each_once(t, tickets, ITEMS);
}

static void require_atomics_on_link(ht_case *t)
{
    hsa_amd_memory_pool_link_info_t links[8] = {0};
    uint32_t hops = 0;
    hsa_agent_t gpu = gpu_info(t)->handle;
    hsa_amd_memory_pool_t pool = system_pool(t)->handle;
    ht_hsa(t, hsa_amd_agent_memory_pool_get_info(gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS,
                                                 &hops));
    ht_assert(t, hops <= COUNT(links));
    ht_hsa(t, hsa_amd_agent_memory_pool_get_info(gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links));
    for (uint32_t i = 0; i < hops; i++)
        ht_require(t, links[i].atomic_support_64bit,
                   "the link between the GPU and the host carries no atomics");
}

HT_CASE(with_host, "no addition is lost while the host and a kernel add to one word of system memory")
{
    enum { ADDERS = 512 };
    require_atomics_on_link(t);
    uint64_t *total = (uint64_t *)shared_words(t, 2, 0), addend = UINT64_C(1) << 40, by_host = 0;
    uint32_t rounds = 100;
    ht_signal *done =
        start(t, DISPATCH(t, ht_case_queue(t), .kernel = kernel_in(t, "atomics.cl", "add_with_host"),
                          .grid = {ADDERS},
                          HT_KERNARGS(HT_PASS_ADDRESS(total), HT_PASS_VALUE(addend), HT_PASS_VALUE(rounds))));
    do {
        for (int i = 0; i < 100; i++, by_host++)
            __atomic_fetch_add(total, 1, __ATOMIC_ACQ_REL);
    } while (!ht_signal_spin(done, 0, ht_why()) && ht_why()->kind == HT_ERROR_TIMEOUT && ht_time_left(t) > 0);
    await(t, done);
    ht_assert(t, *total == by_host + ADDERS * rounds * addend,
              "the host's %" PRIu64 " additions and the GPU's %u count as %" PRIu64 " and %" PRIu64, by_host,
              ADDERS * rounds, *total % addend, *total / addend);
}

HT_CASE(messages, "release and acquire carry plain data between the host and a running kernel, both ways")
{
    uint32_t *turn = shared_words(t, 1, 0), *message = shared_words(t, 2, POISON), rounds = 16;
    ht_signal *done = start(
        t, DISPATCH(t, ht_case_queue(t), .kernel = kernel_in(t, "atomics.cl", "answer_host"), .grid = {1},
                    HT_KERNARGS(HT_PASS_ADDRESS(turn), HT_PASS_ADDRESS(message), HT_PASS_VALUE(rounds))));
    for (uint32_t i = 0; i < rounds; i++) {
        message[0] = ht_random(ht_seed(t), i);
        __atomic_store_n(turn, 2 * i + 1, __ATOMIC_RELEASE);
        await_word(t, turn, 2 * i + 2, "the kernel did not answer");
        ht_assert_eq(t, message[1], ~message[0]);
    }
    await(t, done);
}
