/* Waves that pass between the interpreter and translations, and translations that take one another's place.
 */
#include "emulator/engine/translate/translate.h"
#include "tests/self/isa/translation/comparing.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

static volatile sig_atomic_t children_ended;

static void count_child(int signal)
{
    (void)signal;
    children_ended++;
}

/* Lets the waves go once they have had a turn in translated code, in which a stray load fails. */
static void *release_once_translated(void *unused)
{
    while (!emu_translated.failures)
        g_usleep(1000);
    __atomic_store_n(&data[0], 1, __ATOMIC_RELAXED);
    return unused;
}

TEST(running_waves_change_over_and_the_program_sees_no_child)
{
    machine_settings = (emu_settings){.threads = 2, .translator = machine_settings.translator};
    kernel shape = {.chip = "gfx90a", .workgroup = 100, .groups = 2, .local_bytes = 4};
    const char *code =
        "v_lshl_add_u32 v1, s8, 7, v0; v_lshlrev_b32 v1, 2, v1; v_mov_b32 v2, v0; s_mov_b32 s10, 0;"
        "1: v_add_u32 v2, 3, v2; s_add_u32 s10, s10, 3; s_and_b32 s11, s10, 0xfff; s_cbranch_scc1 1b;"
        "ds_read_b32 v3, v1 offset:4096; s_load_dword s11, s[4:5], 0; s_cmp_eq_u32 s11, 0; s_cbranch_scc1 1b;"
        "v_subrev_u32 v2, s10, v2; global_store_dword v1, v2, s[4:5] offset:4";
    load_code(&shape, &code, 1);
    signal(SIGCHLD, count_child);
    GThread *thread = g_thread_new("release", release_once_translated, NULL);
    assert_ends(run_piece(&shape, 0));
    g_thread_join(thread);
    for (unsigned item = 0; item < 200; item++)
        ck_assert_uint_eq(data[1 + item / 100 * 128 + item % 100], item % 100);
    ck_assert_int_eq(children_ended, 0);
    ck_assert(wait(NULL) < 0 && errno == ECHILD);
}

/* Runs the kernel until a dispatch needs no new translation, and returns how often segments failed in that.
 */
static uint64_t failures_once_settled(kernel shape, const char *code)
{
    load_code(&shape, &code, 1);
    translate_all(true);
    for (;;) {
        uint64_t compiled = emu_translated.compiled, failures = emu_translated.failures;
        assert_ends(run_piece(&shape, 0));
        if (compiled == emu_translated.compiled)
            return emu_translated.failures - failures;
    }
}

TEST(sum_that_always_carries_within_the_wave_is_translated_again)
{
    const char *code = "s_load_dword s10, s[4:5], 1024; s_sub_u32 s10, s10, 9; v_add_co_u32 v2, vcc, s10, v0;"
                       "v_addc_co_u32 v2, vcc, 0, 0, vcc;"
                       "v_lshlrev_b32 v1, 2, v0; global_store_dword v1, v2, s[4:5]";
    ck_assert_uint_eq(failures_once_settled((kernel){.chip = "gfx90a", .groups = 1000}, code), 0);
    ck_assert_uint_eq(emu_translated.compiled, 2);
    ck_assert_uint_eq(emu_translated.called, 0);
    for (unsigned lane = 0; lane < 64; lane++)
        ck_assert_uint_eq(data[lane], lane >= 9);
}

TEST(load_whose_lanes_reach_two_mappings_is_left_to_the_interpreter)
{
    load_code(&(kernel){.chip = "gfx90a"}, NULL, 0);
    data[1000] = 7;
    for (unsigned lane = 0; lane < 64; lane++)
        ((const uint32_t **)data)[lane] = lane % 3 ? read_only : data + 1000;
    const char *code =
        "v_lshlrev_b32 v1, 3, v0; global_load_dwordx2 v[2:3], v1, s[4:5]; global_load_dword v2, v[2:3], off;"
        "global_store_dword v1, v2, s[4:5] offset:1024";
    ck_assert_uint_eq(failures_once_settled((kernel){.chip = "gfx90a", .groups = 1000}, code), 0);
    ck_assert_uint_eq(emu_translated.called, 1);
    for (unsigned lane = 0; lane < 64; lane++)
        ck_assert_uint_eq(data[256 + 2 * lane], lane % 3 ? 0 : 7);
}

/* The callee reads the address of the arguments, which the caller never names. */
TEST(called_function_joins_the_translation)
{
    const char *code =
        "v_lshlrev_b32 v1, 2, v0; v_mov_b32 v2, v0; v_cmp_lt_u32 vcc, 9, v0; s_and_saveexec_b64 s[12:13], "
        "vcc;"
        "s_call_b64 s[14:15], 1f; s_or_b64 exec, exec, s[12:13]; s_call_b64 s[14:15], 1f; s_endpgm;"
        "1: v_add_u32 v2, v2, v2; global_store_dword v1, v2, s[4:5]; s_setpc_b64 s[14:15]";
    ck_assert_uint_eq(failures_once_settled((kernel){.chip = "gfx90a", .groups = 3}, code), 0);
    ck_assert_uint_eq(emu_translated.compiled, 2);
    ck_assert_uint_eq(emu_translated.instructions, 5 + 11);
    for (unsigned lane = 0; lane < 64; lane++)
        ck_assert_uint_eq(data[lane], lane > 9 ? 4 * lane : 2 * lane);
}

/* In each call, a wave notes in local memory that it was the last to run, and sums up who was before. */
TEST(calls_end_a_turn_at_the_same_jump_as_the_interpreter)
{
    g_autoptr(GRand) random = seeded_random(0);
    compare_runs(
        (kernel){.chip = "gfx90a", .workgroup = 128, .groups = 3, .local_bytes = 4},
        "v_lshl_add_u32 v1, s8, 7, v0; v_lshlrev_b32 v1, 2, v1; v_mov_b32 v2, 0; v_mov_b32 v3, 0;"
        "s_mov_b32 s12, 20000; 2: s_getpc_b64 s[14:15]; 3: s_add_u32 s14, s14, 1f - 3b; s_addc_u32 s15, s15, "
        "0;"
        "s_swappc_b64 s[14:15], s[14:15]; s_sub_u32 s12, s12, 1; s_cbranch_scc0 2b;"
        "global_store_dword v1, v2, s[4:5]; s_endpgm;"
        "1: ds_read_b32 v4, v3; ds_write_b32 v3, v0; v_mad_u32_u24 v2, v4, s12, v2; s_setpc_b64 s[14:15]",
        random);
    ck_assert_uint_ge(emu_translated.compiled, 1);
}

TEST(kernel_is_interpreted_if_the_translator_fails)
{
    machine_settings = (emu_settings){.threads = 1, .translator = "/bin/false"};
    assert_ends(run_code((kernel){.chip = "gfx90a"},
                         "v_mov_b32 v1, 0; v_mov_b32 v2, 0; s_mov_b32 s10, 10000000;"
                         "1: v_add_u32 v2, 1, v2; s_sub_u32 s10, s10, 1; s_cbranch_scc0 1b; "
                         "global_store_dword v1, v2, s[4:5]"));
    ck_assert_uint_eq(data[0], 10000001);
    ck_assert_uint_eq(emu_translated.compiled, 0);
}
