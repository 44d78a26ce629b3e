#include "tests/self/hsa/rig.h"

static uint8_t *pattern(size_t size, unsigned salt)
{
    uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (i + salt) * 2654435761u >> 24;
    return bytes;
}

TEST(each_kind_has_the_addresses_that_it_should)
{
    open_machine();
    for (ht_memory_kind kind = HT_MEMORY_SYSTEM; kind <= HT_MEMORY_REFERENCE; kind++) {
        ht_memory *memory = allocate(gpu, kind, 0);
        const ht_memory_info *info = ht_memory_describe(memory);
        ck_assert_int_eq(info->host == NULL, kind == HT_MEMORY_DEVICE);
        ck_assert_int_eq(info->device == NULL, kind == HT_MEMORY_REFERENCE);
        ck_assert(info->size == 0 && ((uintptr_t)info->host | (uintptr_t)info->device) % 4096 == 0);
        ht_memory_free(memory);
    }
    assert_bad_input(ht_memory_alloc(gpu, HT_MEMORY_LOCKED, 1, &error), "cannot be allocated");
    assert_bad_input(ht_memory_lock(gpu, NULL, 1, &error), "no memory to lock");
    assert_bad_input(ht_memory_grant(allocate(gpu, HT_MEMORY_REFERENCE, 1), gpu, &error), "reference memory");
}

TEST(sizes_keep_all_64_bits)
{
    open_machine();
    assert_refused(ht_memory_alloc(gpu, HT_MEMORY_DEVICE, (UINT64_C(1) << 40) + 16, &error), HT_ERROR_DEVICE,
                   "cannot allocate 1099511627792 bytes of device memory for GPU 0");
    assert_refused(ht_memory_alloc(gpu, HT_MEMORY_SYSTEM, UINT64_MAX, &error), HT_ERROR_DEVICE,
                   "out of memory");
}

TEST(copies_work_between_all_kinds_on_both_gpus)
{
    enum { SIZE = 5000, PLACES = 10 };
    open_machine();
    ht_memory *places[PLACES];
    g_autofree uint8_t *first_locked = g_malloc(SIZE), *second_locked = g_malloc(SIZE);
    for (int i = 0; i < 8; i++)
        places[i] = allocate(i % 2 ? peer : gpu, HT_MEMORY_SYSTEM + i / 2, SIZE);
    assert_ok(places[8] = ht_memory_lock(gpu, first_locked, SIZE, &error));
    assert_ok(places[9] = ht_memory_lock(peer, second_locked, SIZE, &error));
    for (int pair = 0; pair < PLACES * PLACES; pair++) {
        ht_memory *from = places[pair / PLACES], *to = places[pair % PLACES];
        g_autofree uint8_t *sent = pattern(2001, pair);
        uint8_t received[2001];
        assert_ok(ht_memory_write(from, 1, sent, sizeof received, &error));
        assert_ok(ht_memory_copy(to, 2999, from, 1, sizeof received, &error));
        assert_ok(ht_memory_read(to, 2999, received, sizeof received, &error));
        ck_assert_mem_eq(received, sent, sizeof received);
    }
    ht_runtime_close(runtime);
}

TEST(a_copy_larger_than_the_staging_buffer_arrives_whole)
{
    enum { SIZE = 9 * 1024 * 1024 + 1 };
    open_machine();
    ht_memory *memory = allocate(gpu, HT_MEMORY_DEVICE, SIZE + 3);
    g_autofree uint8_t *sent = pattern(SIZE, 0), *received = g_malloc0(SIZE);
    assert_ok(ht_memory_write(memory, 3, sent, SIZE, &error) &&
              ht_memory_read(memory, 3, received, SIZE, &error));
    ck_assert(memcmp(sent, received, SIZE) == 0);
}

TEST(ranges_are_checked)
{
    open_machine();
    ht_memory *memory = allocate(gpu, HT_MEMORY_DEVICE, 100);
    char bytes[100] = "";
    assert_ok(ht_memory_write(memory, 100, NULL, 0, &error));
    assert_bad_input(ht_memory_write(memory, 1, bytes, 100, &error),
                     "100 bytes at offset 1 does not fit memory of 100");
    assert_bad_input(ht_memory_read(memory, UINT64_MAX, bytes, 2, &error), "does not fit");
    assert_bad_input(ht_memory_read(memory, 0, NULL, 2, &error), "is NULL");
    assert_bad_input(ht_memory_copy(memory, 49, memory, 0, 50, &error), "overlap");
}

TEST(a_grant_keeps_the_access_of_the_first_gpu)
{
    open_with_kernels(5);
    ht_memory *memory = allocate(gpu, HT_MEMORY_SYSTEM, 4);
    uint32_t *word = ht_memory_describe(memory)->host, factor = 3;
    *word = 7;
    assert_ok(ht_memory_grant(memory, peer, &error));
    for (int round = 0; round < 2; round++) {
        assert_ok(
            DISPATCH("scale", .grid = {1},
                     HT_KERNARGS(HT_PASS_MEMORY(memory), HT_PASS_MEMORY(memory), HT_PASS_VALUE(factor))));
        assert_ok(queue = ht_queue_create(peer, 0, &error));
        module = load_sample(peer, "wrapper-v5");
    }
    ck_assert_uint_eq(*word, 63);
}

TEST(a_copy_that_never_ends_meets_the_deadline)
{
    g_setenv("HSATEST_EMU_INJECT", "lost-completion", TRUE);
    open_machine();
    ht_runtime_set_timeout(runtime, 0.05);
    assert_refused(ht_memory_write(allocate(gpu, HT_MEMORY_DEVICE, 4), 0, "abc", 4, &error), HT_ERROR_TIMEOUT,
                   "a copy of 4 bytes: the GPU did not finish within 0.05 s");
}
