/* Loops that translated code runs for one lane after another. */
#include "tests/self/isa/translation/comparing.h"

#include "emulator/engine/translate/translate.h"

#define LOOPS 6 /* in each kernel */
#define TABLE (DATA_BYTES / 2)

#define AT_END "v_cmp_ge_u32 VCC, v2, v3"

#define ANY(random, ...) \
    ((const char *[]){ \
        __VA_ARGS__})[g_rand_int_range(random, 0, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

/* Each lane has `length` rounds from `start` on. It counts in v2, points with v[4:5], and sums in v6 and v7.
 */
static const char *loop_of(const kernel *shape, const char *start, const char *length, const char *body,
                           const char *test)
{
    const char *left = shape->lanes == 64 ? "s[20:21]" : "s20",
               *saved = shape->lanes == 64 ? "s[22:23]" : "s22";
    return text(
        "%s; %s; v_add3_u32 v3, v3, v2, 0; v_mad_u64_u32 v[4:5], VCC, v2, 4, s[10:11]; s_mov_b32 s12, 0;"
        "v_cmp_lt_u32 VCC, v2, v3; s_and_saveexec_BN %s, VCC; s_mov_BN %s, 0;"
        "1: %s; v_add3_u32 v2, v2, 1, 0; %s; s_or_BN %s, VCC, %s;"
        "s_andn2_BN EXEC, EXEC, %s; s_cbranch_execnz 1b; s_or_BN EXEC, EXEC, %s;",
        start, length, saved, left, body, test, left, left, left, saved);
}

static const char *random_loop(GRand *random, const kernel *shape)
{
    const char *load = ANY(
        random, "global_load_dword v8, v[4:5], off; v_add_co_u32 v4, VCC, 4, v4; ADDC v5, VCC, 0, v5, VCC",
        "v_add_co_u32 v4, VCC, -8, v4; ADDC v5, VCC, -1, v5, VCC; global_load_dwordx2 v[8:9], v[4:5], off "
        "offset:4",
        "v_mad_u64_u32 v[8:9], VCC, v2, 12, s[10:11]; global_load_dwordx3 v[8:10], v[8:9], off",
        "v_lshl_add_u32 v8, v2, 1, s12; global_load_sshort v8, v8, s[10:11]",
        "global_load_ubyte v8, v2, s[10:11]", "v_lshlrev_b32 v8, 1, v2; ds_read_u16 v8, v8");
    const char *look_up = ANY(random, "", "v_and_b32 v9, 0xfc, v8; global_load_dword v8, v9, s[10:11]",
                              "v_min_u32 v9, 999, v8; v_mad_u64_u32 v[10:11], VCC, v9, 4, s[10:11];"
                              "global_load_dword v8, v[10:11], off",
                              "s_load_dword s13, s[10:11], s12; v_xor_b32 v8, s13, v8");
    const char *sum = ANY(random, "v_add3_u32 v6, v6, v8, v0", "v_add_f32 v6, v6, v8",
                          "v_cvt_f32_u32 v8, v8; v_add_f32 v6, v8, v6",
                          "v_cvt_f32_u32 v8, v8; v_fma_f32 v6, v8, 0.5, v7; v_mov_b32 v7, v8",
                          "v_add_co_u32 v6, VCC, v6, v8; ADDC v7, VCC, 0, v7, VCC",
                          "v_cmp_lt_u32 VCC, v6, v8; v_cndmask_b32 v7, v7, v2, VCC; v_max_u32 v6, v6, v8",
                          "v_mad_u32_u24 v6, v6, 3, v8; v_mov_b32 v7, s12");
    const char *loop =
        loop_of(shape, ANY(random, "v_and_b32 v2, 0xff, v12", "v_lshrrev_b32 v2, 24, v13"),
                ANY(random, "v_bfe_u32 v3, v12, 8, 4", "v_and_b32 v3, 1, v13", "v_lshrrev_b32 v3, 3, v0"),
                text("%s; %s; %s; s_add_u32 s12, s12, 4", load, look_up, sum),
                ANY(random, AT_END, "v_cmp_le_i32 VCC, v3, v2", "v_cmp_gt_u32 VCC, v2, v3",
                    "v_cmp_eq_u32 VCC, v2, v3",
                    "v_sub_co_u32 v9, VCC, v3, v2; v_lshlrev_b32 v9, 1, v9; v_cmp_eq_u32 VCC, 0, v9",
                    "v_xor_b32 v9, v2, v3; v_cmp_eq_u32 VCC, 0, v9"));
    return text(
        "%s %s;", loop,
        ANY(random, "", "v_xor_b32 v6, s12, v6", "v_xor_b32 v7, s20, v7", "v_add3_u32 v7, v7, v2, v4"));
}

static kernel shape_for(unsigned index)
{
    return (kernel){.chip = index ? "gfx1030" : "gfx90a",
                    .lanes = index ? 32 : 64,
                    .workgroup = 100,
                    .groups = 2,
                    .local_bytes = 1024};
}

static const char *beginning(void)
{
    return text(
        "s_add_u32 s10, s4, %d; s_addc_u32 s11, s5, 0; v_lshl_or_b32 v1, s8, 7, v0; v_lshlrev_b32 v1, 3, v1;"
        "global_load_dwordx2 v[12:13], v1, s[10:11]; v_mov_b32 v6, 0; v_mov_b32 v7, 0;",
        TABLE);
}

TEST_LOOP(random_walks_give_what_the_interpreter_gives, 2)
{
    g_autoptr(GRand) random = seeded_random(_i);
    kernel shape = shape_for(_i);
    for (unsigned i = 0; i < 3; i++) {
        const char *code =
            text("%s v_lshlrev_b32 v8, 3, v0; ds_write_b64 v8, v[12:13]; BARRIER;", beginning());
        for (unsigned loop = 0; loop < LOOPS; loop++)
            code = text(
                "%s %s global_store_dwordx2 v1, v[6:7], s[4:5]; v_add3_u32 v1, v1, s24, 0; v_mov_b32 v6, 0;",
                code, random_loop(random, &shape));
        compare_runs(shape, in_dialect(&shape, text("s_mov_b32 s24, 2048; %s", code)), random);
    }
    ck_assert_uint_ge(emu_translated.walks, LOOPS);
}

/* After each loop, a wave notes in local memory that it was the last to run, and sums up who was before. */
TEST_LOOP(walks_end_a_turn_at_the_same_branch_as_the_interpreter, 2)
{
    g_autoptr(GRand) random = seeded_random(_i);
    kernel shape = shape_for(_i);
    const char *loop = loop_of(&shape, "v_and_b32 v2, 0xff, v12", "v_bfe_u32 v3, v12, 8, 3",
                               "global_load_ubyte v8, v2, s[10:11]; v_add3_u32 v6, v6, v8, 0", AT_END);
    const char *code =
        text("%s s_mov_b32 s14, 9000; v_mov_b32 v14, 0; v_mov_b32 v15, 0; 2: %s ds_read_b32 v8, v14;"
             "ds_write_b32 v14, v0; v_mad_u32_u24 v15, v8, s14, v15; s_sub_u32 s14, s14, 1;"
             "s_cbranch_scc0 2b; v_mov_b32 v7, v15; global_store_dwordx2 v1, v[6:7], s[4:5]",
             beginning(), loop);
    shape.groups = 1;
    compare_runs(shape, in_dialect(&shape, code), random);
    ck_assert_uint_eq(emu_translated.walks, 1);
}

/* The first workgroup stays clear of the end, and leaves its window to the second. */
TEST_LOOP(walk_reaches_the_end_of_the_mapping_and_no_further, 4)
{
    unsigned excess = _i % 2;
    kernel shape = {.chip = "gfx90a", .lanes = 64, .groups = 2};
    const char *loop = loop_of(&shape, "v_and_b32 v2, 7, v12; v_add_u32 v2, s13, v2", "v_add_u32 v3, 1, v0",
                               "global_load_dword v8, v[4:5], off; v_add_co_u32 v4, vcc, 4, v4;"
                               "v_addc_co_u32 v5, vcc, 0, v5, vcc; v_add_u32 v6, v6, v8",
                               _i / 2 ? "v_xor_b32 v9, v2, v3; v_cmp_eq_u32 vcc, 0, v9" : AT_END);
    emu_stop stop = run_code(shape, text("%s s_mul_i32 s13, s8, %d; %s global_store_dword v1, v6, s[4:5]",
                                         beginning(), (DATA_BYTES - TABLE) / 4 - 64 + excess, loop));
    ck_assert_uint_eq(emu_translated.walks, 1);
    ck_assert_int_eq(stop.kind, excess ? EMU_STOP_MEMORY_FAULT : EMU_STOP_NONE);
    ck_assert_uint_eq(stop.address, excess ? (uintptr_t)data + DATA_BYTES : 0);
}
