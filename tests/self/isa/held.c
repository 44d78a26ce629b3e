/* Atomics that a thread holds back must be in memory before any correct program could miss them. */
#include "emulator/engine/observer.h"
#include "tests/self/isa/machine.h"

#define COUNT_LANES "v_mov_b32 v1, 0; v_mov_b32 v2, 1; global_atomic_add v1, v2, s[4:5];"
#define COPY_COUNT \
    "v_mov_b32 v1, 0; global_load_dword v3, v1, s[4:5]; global_store_dword v1, v3, s[4:5] offset:4;"

/* The second workgroup follows the first on one thread, and looks with no right to. */
static const struct {
    const char *after;
    bool is_held;
} endings[] = {
    {"", true},
    {"s_waitcnt vmcnt(0); buffer_wbinvl1_vol; s_or_b64 exec, exec, 1; v_add_u32 v2, v2, v2", true},
    {"s_cbranch_execz 3f; s_branch 3f; s_trap 2; 3:", true},
    {"global_load_dword v3, v1, s[4:5] offset:8", false},
    {"s_load_dword s9, s[4:5], 8", false},
    {"global_store_dword v1, v2, s[4:5] offset:8", false},
    {"global_atomic_add v1, v2, s[4:5] offset:8", false},
    {"ds_write_b32 v1, v2", false},
    {"s_barrier", false},
    {"s_cbranch_execnz 3f; s_endpgm; 3: global_store_dword v1, v2, s[4:5] offset:8", false},
    {"s_cbranch_execz 3f; global_store_dword v1, v2, s[4:5] offset:8; 3:", false},
    {"s_getpc_b64 s[10:11]; s_add_u32 s10, s10, 8; s_setpc_b64 s[10:11]", false},
};

static uint32_t count_seen_after(const char *ending)
{
    assert_ends(run_code(
        (kernel){.chip = "gfx90a", .groups = 2, .local_bytes = 4},
        text("s_cmp_eq_u32 s8, 0; s_cbranch_scc1 1f;" COPY_COUNT "s_endpgm; 1:" COUNT_LANES "%s", ending)));
    ck_assert_uint_eq(data[0], 64);
    return data[1];
}

TEST_LOOP(only_an_atomic_that_no_access_follows_is_held, G_N_ELEMENTS(endings))
{
    ck_assert_uint_eq(count_seen_after(endings[_i].after), endings[_i].is_held ? 0 : 64);
}

static void *observe_dispatch(emu_dispatch_view *view)
{
    return view;
}

TEST(nothing_is_held_from_an_observer)
{
    static const emu_observer observer = {.begin_dispatch = observe_dispatch};
    emu_observer_register(&observer);
    ck_assert_uint_eq(count_seen_after(""), 64);
}

TEST_LOOP(barrier_brings_the_atomics_of_waves_that_ended, 2)
{
    assert_ends(run_code((kernel){.chip = "gfx90a", .workgroup = 128},
                         text("v_readfirstlane_b32 s10, v0; s_cmp_eq_u32 s10, %d; s_cbranch_scc1 1f;"
                              "s_barrier;" COPY_COUNT "s_endpgm; 1:" COUNT_LANES,
                              64 * _i)));
    ck_assert_uint_eq(data[1], 64);
}

/* With and without a sign that it waits. */
TEST_LOOP(wave_that_waits_for_a_held_atomic_gets_it, 2)
{
    assert_ends(run_code((kernel){.chip = "gfx90a", .groups = 2},
                         text("s_cmp_eq_u32 s8, 0; s_cbranch_scc1 1f; v_mov_b32 v1, 0; s_mov_b32 s10, 0;"
                              "2: s_add_u32 s10, s10, 1; s_cmp_gt_u32 s10, 100000; s_cbranch_scc1 3f;"
                              "global_load_dword v3, v1, s[4:5] %s; v_cmp_eq_u32 vcc, 0, v3;"
                              "s_cbranch_vccnz 2b; 3:" COPY_COUNT "s_endpgm; 1:" COUNT_LANES,
                              _i ? "glc" : "")));
    ck_assert_uint_eq(data[1], 64);
}

/* Another thread or the host may be waiting. */
TEST(atomic_is_not_held_for_all_of_a_long_dispatch)
{
    assert_ends(run_code((kernel){.chip = "gfx90a", .groups = 20000},
                         "s_cmp_eq_u32 s8, 0; s_cbranch_scc1 1f;" COPY_COUNT "s_endpgm; 1:" COUNT_LANES));
    ck_assert_uint_eq(data[1], 64);
}

TEST(held_atomics_reach_memory_despite_a_fault)
{
    emu_stop stop = run_code((kernel){.chip = "gfx90a", .groups = 4},
                             "v_mul_u32_u24 v1, s8, v0; v_lshlrev_b32 v1, 16, v1; v_mov_b32 v2, 1;"
                             "global_atomic_add v1, v2, s[4:5]");
    ck_assert_int_eq(stop.kind, EMU_STOP_MEMORY_FAULT);
    ck_assert_uint_eq(stop.work_item[0], 65);
    ck_assert_uint_eq(data[0], 65);
}

static const char *const operations[] = {"add", "sub", "smin", "smax", "umin", "umax", "and", "or", "xor"};

/*
 * Each work-item's place and value are random. Odd workgroups have another operation, on other words of the
 * same cache lines, and so find slots taken. The load at the end keeps the second kernel's from being held.
 */
TEST_LOOP(held_atomics_leave_what_others_do, G_N_ELEMENTS(operations))
{
    enum { WORDS = DATA_BYTES / 4, TARGETS = 1024 };
    const char *pieces[4];
    for (unsigned i = 0; i < 4; i++) {
        const char *width = i / 2 ? "_x2 v1, v[2:3]" : " v1, v2";
        const char *end = i % 2 ? "global_load_dword v2, v1, s[4:5]" : "";
        pieces[i] = text("v_lshl_add_u32 v0, s8, 6, v0; v_lshlrev_b32 v0, 4, v0; v_add_u32 v0, %d, v0;"
                         "global_load_dwordx2 v[2:3], v0, s[4:5]; global_load_dword v1, v0, s[4:5] offset:8;"
                         "v_mul_lo_u32 v1, v1, v0; v_bfe_u32 v1, v1, 8, 8; v_lshlrev_b32 v1, 4, v1;"
                         "s_bitcmp1_b32 s8, 0; s_cbranch_scc1 1f; global_atomic_%s%s, s[4:5]; %s; s_endpgm;"
                         "1: global_atomic_xor%s, s[4:5] offset:8; %s",
                         TARGETS * 4, operations[_i], width, end, width, end);
    }
    kernel shape = {.chip = "gfx90a", .groups = 32};
    load_code(&shape, pieces, 4);
    machine_settings.threads = 3;
    uint32_t results[2][TARGETS];
    for (unsigned i = 0; i < 4; i++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(_i);
        for (size_t word = 0; word < WORDS; word++)
            data[word] = awkward_bits(random);
        assert_ends(run_piece(&shape, i));
        memcpy(results[i % 2], data, sizeof *results);
        if (i % 2)
            ck_assert_mem_eq(results[0], results[1], sizeof *results);
    }
}
