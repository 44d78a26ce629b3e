/* Random programs leave the same bits in memory whether they are translated or interpreted. */
#include "tests/self/isa/translation/comparing.h"

#include "emulator/engine/translate/translate.h"
#include "tests/self/isa/translation/watcher.h"

#define KERNELS 4
#define PROGRAMS 8 /* in each kernel */
#define WORKGROUPS 2
#define ITEM_BYTES 16
#define PROGRAM_BYTES (WORKGROUPS * 128 * ITEM_BYTES)
#define INPUT_START (PROGRAMS * PROGRAM_BYTES)
#define SCRATCH_START (DATA_BYTES - 8192) /* what the programs store to and load from */

/*
 * After a %: v is a vector register, s a scalar one and a either or a constant; V and S are pairs; M is a
 * mask; k masks an address to a few values, to the input, or to more than local memory has; n is a small
 * number, and w one near where a word wraps; L and W are a load's and a store's size, with their registers.
 * A puts an offset in v10, I an index in v8, and P a whole address in v[10:11].
 */
static const char *const instructions[] = {
    "v_mov_b32 %v, %a",
    "v_swap_b32 %v, %v",
    "v_xor_b32 %v, %a, %v",
    "v_and_b32 %v, %a, %v",
    "v_lshrrev_b32 %v, %a, %v",
    "v_mad_u32_u24 %v, %a, %v, %v",
    "v_bfe_i32 %v, %v, %a, 7",
    "v_lshlrev_b64 %V, %a, %V",
    "v_mad_u64_u32 %V, %M, %a, %v, %V",
    "v_add_co_u32 %v, VCC, %a, %v; ADDC %v, VCC, %v, %v, VCC",
    "v_sub_co_u32 %v, %M, %a, %v",
    "v_add_f32 %v, %a, -%v",
    "v_fma_f32 %v, %v, %a, %v",
    "v_max_f32 %v, |%v|, %a clamp",
    "v_cvt_f32_u32 %v, %a",
    "v_fma_f64 %V, %V, -%V, %V",
    "v_mul_f64 %V, %V, %S",
    "v_pk_add_u16 %v, %v, %v op_sel:[1,0]",
    "v_cmp_lt_u32 %M, %a, %v",
    "v_cmp_ngt_f32 %M, %a, %v",
    "v_cmp_lt_f64 %M, %V, %V",
    "v_cndmask_b32 %v, %v, %v, %M",
    "s_and_BN %M, %M, %M",
    "s_xor_BN %M, %M, EXEC",
    "s_orn2_BN %M, %M, %M",
    "s_and_saveexec_BN %M, %M",
    "s_andn2_saveexec_BN %M, %M",
    "s_or_BN EXEC, EXEC, %M",
    "s_mov_BN EXEC, -1",
    "s_mov_b64 %S, %S",
    "s_mov_b32 %s, %s",
    "s_mov_b32 s21, s12; s_mov_b32 s12, s15; s_mov_b32 s15, s21",
    "s_add_u32 %s, %s, %s; s_addc_u32 %s, %s, 0",
    "s_lshr_b32 %s, %s, 9",
    "s_cmp_lt_i32 %s, %s",
    "s_cselect_b32 %s, %s, 5",
    "s_and_b32 s21, %s, 0xfc; s_load_dwordx2 %S, s[10:11], s21",
    "global_load_dword %v, v1, s[10:11] offset:-4",
    "global_load_ubyte %v, v0, s[10:11] offset:3",
    "v_lshlrev_b32 v10, 1, v0; global_load_sshort %v, v10, s[10:11]",
    "v_and_b32 v10, %k, %v; global_load_dword %v, v10, s[10:11]",
    ("v_and_b32 v10, %k, %v; v_mov_b32 v11, s11; v_add_co_u32 v10, VCC, s10, v10; ADDC v11, VCC, 0, v11, VCC;"
     "global_load_ushort %v, v[10:11], off offset:-2"),
    "v_and_b32 v10, %k, %v; ds_read_u8 %v, v10 offset:5",
    "ds_read2_b32 %V, v1 offset0:1 offset1:200",
    "ds_write_b32 v1, %v",
    "v_bcnt_u32_b32 %v, %v, %v",
    "v_readfirstlane_b32 %s, %v",
    "v_readlane_b32 %s, %v, 17",
    "v_writelane_b32 %v, %s, 3",
    "v_add_f32_dpp %v, %v, %v quad_perm:[1,0,3,2] row_mask:0x5 bank_mask:0xf bound_ctrl:1",
    "ds_swizzle_b32 %v, %v offset:0x41f",
    "ds_bpermute_b32 %v, %v, %v offset:4",
    "v_cmp_class_f32 %M, %v, %v",
    "v_div_scale_f32 %v, VCC, %v, %v, %v; v_div_fmas_f32 %v, %v, %v, %v",
    "v_cvt_f32_f16 %v, %v",
    "s_bcnt1_i32_BN %s, %M",
    "s_quadmask_b32 %s, %s",
    "v_xor_b32 v10, 64, v1; ds_bpermute_b32 %v, v10, %v",
    "v_max_u32_dpp %v, %v, %v row_mirror row_mask:0xf bank_mask:0x6",
    "BARRIER",

    /* Values that rise with the lane. */
    "v_mov_b32 %v, v0",
    "v_mov_b32 %v, v1",
    "v_mad_u32_u24 %v, v0, %n, %n",
    "s_mov_b32 %s, %w",
    "s_mov_b32 %s, %n",
    "s_mov_b32 s21, %w; v_lshl_add_u32 %v, v0, %n, s21",
    "v_add3_u32 %v, %v, %v, %a",
    "v_add3_u32 %v, %v, %n, 0",
    "v_bfe_u32 %v, v0, %n, %n",
    "v_and_b32 %v, %w, %v",
    "v_and_b32 %v, %n, %v",
    "v_or_b32 %v, %a, %v",
    "v_xor_b32 %v, %n, %v",
    "v_not_b32 %v, %v",
    "v_lshlrev_b32 %v, %n, %v",
    "v_lshrrev_b32 %v, %n, %v",
    "v_ashrrev_i32 %v, %n, %v",
    "v_ashrrev_i32 %v, 31, %v",
    "v_lshlrev_b64 %V, %n, %V",
    "v_mul_lo_u32 %v, %v, %a",
    "v_mad_i64_i32 %V, %M, %a, %v, %V",
    "v_max_u32 %v, %v, %v",
    "v_mbcnt_lo_u32_b32 %v, -1, 0",
    "v_cmp_gt_i32 %M, %a, %v",
    "v_cmp_eq_u32 %M, %n, %v",
    "v_cmp_lt_u64 %M, %S, %V",

    /* Accesses, by such values too. */
    "%A; global_load_%L, v10, s[10:11] offset:%n",
    "%A; global_load_%L, v10, s[26:27]",
    "%A; global_store_%W, s[26:27] offset:%n",
    "%P; global_load_%L, v[10:11], off offset:%n",
    "%P; global_load_%L, v[10:11], off; v_xor_b32 %v, v10, v11",
    "%P; global_store_%X, off offset:%n",
    "%P; v_add_co_u32 v10, VCC, -4, v10; ADDC v11, VCC, -1, v11, VCC; global_load_%L, v[10:11], off",
    "%P; s_cbranch_scc1 0; global_load_%L, v[10:11], off",
    "global_load_ubyte v10, v0, s[10:11]; v_lshlrev_b32 v10, 2, v10; global_load_%L, v10, s[10:11]",
    "%A; ds_read_%R offset:%n",
    "%A; ds_write_%T offset:%n",
    "%A; v_and_b32 v10, -4, v10; ds_add_u32 v10, %v",
    "v_add3_u32 v10, v1, -16, -16; v_cmp_lt_u32 VCC, 7, v0; s_and_saveexec_BN s24_MASK, VCC; ds_read_b32 %v, "
    "v10; s_mov_BN EXEC, s24_MASK",
    "%A; v_mov_b32 v11, s27; v_add_co_u32 v10, VCC, s26, v10; ADDC v11, VCC, 0, v11, VCC; flat_load_dwordx2 "
    "%V, v[10:11]",
    "%A; v_mov_b32 v11, s27; v_add_co_u32 v10, VCC, s26, v10; ADDC v11, VCC, 0, v11, VCC; flat_store_dword "
    "v[10:11], %v",
    "%A; v_and_b32 v10, 44, v10; TO_PRIVATE; %A; v_and_b32 v10, 47, v10; FROM_PRIVATE",
    "%A; buffer_load_%L, v10, s[40:43], s44 offen offset:%n",
    "%A; buffer_store_%U, v10, s[40:43], s44 offen offset:%n",
    "s_and_b32 s21, %s, 0xfc; s_load_dwordx16 s[48:63], s[10:11], s21; s_xor_b32 %s, s49, s63",
    "v_mov_b32_dpp %v, %v row_shr:1 row_mask:0xf bank_mask:0xf",
};

typedef struct writer {
    GRand *random;
    GString *code;
    const kernel *shape;
    bool is_structured; /* only branches and loops change EXEC */
} writer;

static unsigned below(const writer *out, unsigned count)
{
    return g_rand_int_range(out->random, 0, (int)count);
}

static void add(const writer *out, const char *pattern);

#define ADD_ANY(out, ...) \
    do { \
        static const char *const choices[] = {__VA_ARGS__}; \
        add(out, choices[below(out, G_N_ELEMENTS(choices))]); \
    } while (0)

static bool add_phrase(const writer *out, char kind)
{
    if (kind == 'n')
        ADD_ANY(out, "0", "1", "2", "3", "4", "5", "7", "8", "15", "16", "24", "30");
    else if (kind == 'w')
        ADD_ANY(out, "0xffffffc8", "0x7fffffd0", "0xffffff", "0xffff", "0xffe0", "0xfffffffc", "0x3fffffe0");
    else if (kind == 'A')
        ADD_ANY(out, "v_and_b32 v10, %k, %v", "v_mov_b32 v10, v1", "v_lshlrev_b32 v10, 3, v0",
                "v_mov_b32 v10, v0", "v_mul_u32_u24 v10, %n, v0", "v_mul_u32_u24 v10, 12, v0",
                "v_mov_b32 v10, %n", "v_xor_b32 v10, 28, v1", "v_min_u32 v10, 0x130, v1",
                "v_and_b32 v10, 60, v1; v_lshrrev_b32 v11, 4, v0; s_and_b32 s21, %s, 0xff; v_mad_u32_u24 "
                "v10, v11, s21, v10");
    else if (kind == 'I')
        ADD_ANY(out, "v_mov_b32 v8, v0", "v_add3_u32 v8, v0, -9, 0", "v_add3_u32 v8, v0, %n, 0",
                "v_xor_b32 v8, 5, v0", "v_and_b32 v8, 63, %v", "v_min_u32 v8, 60, %v",
                "v_med3_i32 v8, %v, -16, 50", "v_lshrrev_b32 v8, 1, v0");
    else if (kind == 'E')
        ADD_ANY(out, "v_ashrrev_i32 v9, 31, v8", "v_max_i32 v8, 0, v8; v_mov_b32 v9, 0",
                "v_and_b32 v8, 0xff, v8; v_mov_b32 v9, 0");
    else if (kind == 'P')
        ADD_ANY(
            out,
            "%I; %E; v_lshlrev_b64 v[8:9], 2, v[8:9]; v_mov_b32 v11, s27; v_add_co_u32 v10, VCC, s26, v8;"
            "ADDC v11, VCC, v11, v9, VCC",
            "%I; %E; v_mov_b32 v11, s27; v_add_co_u32 v10, VCC, s26, v8; ADDC v11, VCC, v9, v11, VCC",
            "%I; v_mad_i64_i32 v[10:11], VCC, v8, 12, s[26:27]",
            "%I; %E; v_mad_i64_i32 v[10:11], VCC, -3, v8, s[26:27]",
            "%I; v_max_i32 v8, 0, v8; v_mad_u64_u32 v[10:11], VCC, %n, v8, s[26:27]",
            "s_and_b32 s21, %s, 15; v_mad_u64_u32 v[8:9], VCC, v0, s21, 0; v_lshlrev_b64 v[8:9], 1, v[8:9];"
            "v_mov_b32 v11, s27; v_add_co_u32 v10, VCC, s26, v8; ADDC v11, VCC, v11, v9, VCC;"
            "v_add_co_u32 v10, VCC, v10, v1; ADDC v11, VCC, 0, v11, VCC");
    else if (kind == 'X')
        ADD_ANY(out, "byte v[10:11], %v", "dword v[10:11], %v", "dwordx2 v[10:11], %V",
                "dwordx3 v[10:11], v[4:6]");
    else if (kind == 'L')
        ADD_ANY(out, "ubyte %v", "sshort %v", "dword %v", "dwordx2 %V", "dwordx3 v[2:4]", "dwordx4 v[4:7]");
    else if (kind == 'U')
        ADD_ANY(out, "byte %v", "short %v", "dword %v", "dwordx2 %V", "dwordx4 v[4:7]");
    else if (kind == 'W')
        ADD_ANY(out, "byte v10, %v", "short v10, %v", "dword v10, %v", "dwordx2 v10, %V",
                "dwordx3 v10, v[2:4]", "dwordx4 v10, v[2:5]");
    else if (kind == 'R')
        ADD_ANY(out, "i8 %v, v10", "u16 %v, v10", "b32 %v, v10", "b64 %V, v10", "b96 v[4:6], v10",
                "b128 v[2:5], v10");
    else if (kind == 'T')
        ADD_ANY(out, "b8 v10, %v", "b16 v10, %v", "b32 v10, %v", "b64 v10, %V", "b96 v10, v[4:6]",
                "b128 v10, v[2:5]");
    else
        return false;
    return true;
}

static void add_operand(const writer *out, char kind)
{
    static const char *const constants[] = {"0", "1", "-1", "33", "0.5"}, *const masks[] = {"0", "12",
                                                                                            "0xfff"};
    if (add_phrase(out, kind))
        return;
    unsigned number = below(out, 6), even = number & ~1u;
    kind = kind == 'a' ? "vvsc"[below(out, 4)] : kind;
    kind = kind != 'M' ? kind : below(out, 3) == 0 ? 'C' : out->shape->lanes == 64 ? 'S' : 's';
    if (kind == 'v' || kind == 's')
        g_string_append_printf(out->code, "%c%u", kind, number + (kind == 'v' ? 2 : 12));
    else if (kind == 'V')
        g_string_append_printf(out->code, "v[%u:%u]", even + 2, even + 3);
    else if (kind == 'S')
        g_string_append_printf(out->code, "s[%u:%u]", even + 12, even + 13);
    else
        g_string_append(out->code, kind == 'C'   ? "VCC"
                                   : kind == 'k' ? masks[number % 3]
                                                 : constants[number % 5]);
}

static void add(const writer *out, const char *pattern)
{
    for (const char *at = pattern; *at; at++)
        if (*at == '%')
            add_operand(out, *++at);
        else
            g_string_append_c(out->code, *at);
}

static void add_line(const writer *out, const char *pattern)
{
    add(out, text("%s;", pattern));
}

static void add_instructions(const writer *out, unsigned most)
{
    for (unsigned count = below(out, most + 1); count; count--) {
        const char *chosen = instructions[below(out, G_N_ELEMENTS(instructions))];
        if (!out->is_structured || !(strstr(chosen, "saveexec_BN %") || strstr(chosen, "_BN EXEC, EXEC") ||
                                     strstr(chosen, "EXEC, -1")))
            add(out, text("\n%s\n", chosen));
    }
}

static const char *mask_register(const writer *out, unsigned number)
{
    return out->shape->lanes == 64 ? text("s[%u:%u]", number, number + 1) : text("s%u", number);
}

/* Branches and loops, as compilers make them of work-items' own. */
static void add_block(const writer *out, unsigned depth)
{
    static const char *const skips[] = {"s_cbranch_execz", "s_cbranch_scc1", "s_cbranch_vccz"};
    const char *saved = mask_register(out, 28 + 4 * depth), *counter = text("s%u", 30 + 4 * depth);
    unsigned label = 10 * depth + 1, kind = depth < 3 ? below(out, 5 + depth) : UINT_MAX;
    add_instructions(out, 5);
    if (kind <= 1) {
        ADD_ANY(out, "v_cmp_lt_u32 VCC, %a, %v;", "v_cmp_gt_u32 VCC, %n, v0;", "v_cmp_ne_u32 VCC, %s, %v;");
        add_line(out, text("s_and_saveexec_BN %s, VCC", saved));
        add_line(out, kind ? text("s_xor_BN %s, EXEC, %s", saved, saved) : "");
        add_line(out, below(out, 2) ? text("s_cbranch_execz %uf", label) : "");
        add_block(out, depth + 1);
        add_line(out, text("%u:", label));
        if (kind) {
            add_line(out, text("s_andn2_saveexec_BN %s, %s", saved, saved));
            add_block(out, depth + 1);
        }
        add_line(out, text("s_or_BN EXEC, EXEC, %s", saved));
    } else if (kind <= 3) {
        add_line(out, text("s_mov_b32 %s, 2; s_mov_BN %s, 0; %u:", counter, saved, label));
        add_block(out, depth + 1);
        if (kind == 3)
            add_line(out, text("v_cmp_lt_u32 VCC, %%a, %%v; s_or_BN %s, VCC, %s; s_andn2_BN EXEC, EXEC, %s",
                               saved, saved, saved));
        add_line(out, text("s_sub_u32 %s, %s, 1; s_cbranch_scc0 %ub", counter, counter, label));
        add_line(out, kind == 3 ? text("s_or_BN EXEC, EXEC, %s", saved) : "");
    } else if (kind == 4) {
        add_line(out, text("%s %uf", skips[below(out, G_N_ELEMENTS(skips))], label));
        add_block(out, depth + 1);
        add_line(out, text("%u:", label));
    }
    add_instructions(out, 5);
}

/* It shows only some registers, so that the others' last values are not needed. */
static void add_program(const writer *out, unsigned index)
{
    add_line(out, "s_load_dwordx8 s[12:19], s[10:11], s20; s_add_u32 s20, s20, 32; s_mov_b64 vcc, s[18:19]");
    add_line(
        out,
        below(out, 2)
            ? "global_load_dwordx4 v[2:5], v12, s[10:11]; global_load_dwordx2 v[6:7], v12, s[10:11] offset:16"
            : "v_mov_b32 v2, v0; v_mov_b32 v3, 0; v_add3_u32 v4, v1, %s, 0; v_mov_b32 v5, %s; v_mov_b32 v6, "
              "v12");
    add_block(out, 0);
    add_block(out, 0);
    add_line(
        out,
        text("s_cselect_b32 s21, 1, 2; s_mov_BN EXEC, s22_MASK; v_mov_b32 v8, %%s; v_xor_b32 v8, s21, v8;"
             "v_xor_b32 v8, vcc_lo, v8; v_mov_b32 v9, %%v; v_or_b32 v13, %u, v12;"
             "global_store_dwordx2 v13, v[8:9], s[4:5]; global_store_dwordx2 v13, %%V, s[4:5] offset:8",
             index * PROGRAM_BYTES));
}

static const char *random_kernel(GRand *random, const kernel *shape)
{
    g_autoptr(GString) code = g_string_new(NULL);
    writer out = {random, code, .shape = shape};
    add_line(
        &out,
        text("s_add_u32 s10, s4, %d; s_addc_u32 s11, s5, 0; s_add_u32 s26, s4, %d; s_addc_u32 s27, s5, 0; "
             "s_lshl_b32 s20, s8, 8;"
             "s_mov_b64 s[40:41], s[26:27]; s_mov_b32 s42, 400; s_mov_b32 s43, 0x30000000; s_mov_b32 s44, 8;"
             "s_mov_BN s22_MASK, EXEC;"
             "s_mov_BN EXEC, -1; .irp r, 2, 3, 4, 5, 6, 7, 1, 10; v_mov_b32 v\\r, 0; .endr; s_mov_BN EXEC, "
             "s22_MASK;"
             "v_lshlrev_b32 v1, 2, v0; v_lshl_or_b32 v12, s8, 7, v0; v_lshlrev_b32 v12, 4, v12",
             INPUT_START, SCRATCH_START));
    for (unsigned i = 0; i < PROGRAMS; i++) {
        out.is_structured = below(&out, 4);
        add_program(&out, i);
    }
    g_string_replace(code, "s22_MASK", mask_register(&out, 22), 0);
    g_string_replace(code, "s24_MASK", mask_register(&out, 24), 0);
    bool has_buffer = !emu_chip_find(shape->chip)->architected_scratch;
    g_string_replace(code, "TO_PRIVATE",
                     has_buffer ? "buffer_store_dwordx2 v[2:3], v10, s[0:3], s9 offen"
                                : "scratch_store_b64 v10, v[2:3], off",
                     0);
    g_string_replace(code, "FROM_PRIVATE",
                     has_buffer ? "buffer_load_dword v4, v10, s[0:3], s9 offen offset:4"
                                : "scratch_load_b32 v4, v10, off offset:4",
                     0);
    return in_dialect(shape, code->str);
}

TEST_LOOP(random_programs_give_what_the_interpreter_gives, 4)
{
    g_autoptr(GRand) random = seeded_random(_i);
    for (unsigned i = 0; i < KERNELS; i++) {
        kernel shape = {.chip = (const char *[]){"gfx90a", "gfx1030", "gfx1100", "gfx1201"}[_i],
                        .lanes = _i % 2 ? 32 : 64,
                        .workgroup = i ? 128 : 75,
                        .groups = WORKGROUPS,
                        .local_bytes = 1024,
                        .scratch = true};
        watcher.is_watching = i == KERNELS - 1;
        compare_runs(shape, random_kernel(random, &shape), random);
    }
    watcher.is_watching = false;
    ck_assert_uint_gt(watcher.refused, 0);
    ck_assert_uint_gt(watcher.admitted, watcher.refused);
    ck_assert_uint_eq(watcher.broken_promises, 0);
    ck_assert_uint_ge(emu_translated.compiled, KERNELS);
    ck_assert_uint_lt(emu_translated.called, emu_translated.instructions / 10);
}
