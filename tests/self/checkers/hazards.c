/* Each rule of the manuals' tables, with one wait state too few and with just enough. */
#include "tests/self/checkers/fragments.h"

// clang-format off

/* `count` wait states, of which the last is the one in question. */
#define WAIT(count) "; .rept " #count " - 1; s_nop 0; .endr; {s_nop 0}; "
#define RULE(gpus, first, count, second) {gpus, first WAIT(count) "" second, "instead of " #count "; `s_nop 0`"}
#define FIXED(gpus, first, fix, second) {gpus, first "; s_nop 7; {" fix "}; " second, "too soon; `" fix "`"}
#define FREE(gpus, code) {gpus, code, NULL}

#define DPP "v_mov_b32_dpp v3, v2 quad_perm:[1,0,3,2]"
#define CMPX "v_cmpx_eq_u32 vcc, v0, v0"
#define WIDE_STORE "global_store_dwordx3 v0, v[2:4], s[4:5]"
#define SMALL(result, addend) "v_mfma_f32_4x4x4f16 " result ", v[2:3], v[4:5], " addend
#define MEDIUM(result, addend) "v_mfma_f32_16x16x16f16 " result ", v[2:3], v[4:5], " addend
#define LARGE "v_mfma_f32_32x32x8f16 a[0:15], v[2:3], v[4:5], a[16:31]"
#define FLOATS(result, addend) "v_mfma_f32_16x16x4f32 " result ", v2, v4, " addend
#define DOUBLES(result, addend) "v_mfma_f64_16x16x4f64 " result ", v[2:3], v[4:5], " addend
#define FEW_DOUBLES "v_mfma_f64_4x4x4f64 v[8:9], v[2:3], v[4:5], v[8:9]"
#define DOT "v_dot4_i32_i8 v1, v2, v3, v1"

static const fragment fragments[] = {
    RULE("gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", 2, "s_getreg_b32 s6, hwreg(HW_REG_MODE)"),
    RULE("gfx900", "v_cmp_eq_u32 vcc, v0, v0", 5, "v_mov_b32 v1, src_vccz"),
    RULE("gfx900", "v_readfirstlane_b32 s6, v0", 4, "v_readlane_b32 s7, v0, s6"),
    RULE("gfx900", "v_div_scale_f32 v1, vcc, v2, v2, v3", 4, "v_div_fmas_f32 v4, v2, v2, v3"),
    RULE("gfx900", WIDE_STORE, 1, "v_mov_b32 v4, 0"),
    RULE("gfx900", "v_mov_b32 v1, s4; v_readfirstlane_b32 s4, v1", 5, "global_load_dword v1, v0, s[4:5]"),
    RULE("gfx900", "s_mov_b32 m0, 1", 1, "s_movrels_b32 s6, s4"),
    RULE("gfx900", "s_mov_b32 m0, 0", 1, "ds_read_addtid_b32 v1"),
    RULE("gfx900", "v_mov_b32 v2, 0", 2, DPP),
    RULE("gfx900", CMPX, 5, DPP),
    {"gfx900", "s_mov_b32 s6, 1; s_branch 2f; 1: v_mov_b32 v2, 0; {s_nop 0}; s_branch 3f; 2: s_branch 1b; 3: " DPP,
     "DPP moves a vector instruction's result (v2) after 1 wait state instead of 2"},
    /* The short path is never taken; another register is set; only the moved source counts. */
    FREE("gfx900", "s_cmp_eq_u32 0, 1; v_mov_b32 v2, 0; s_cbranch_scc1 1f; s_nop 0; 1: " DPP "; "
                   "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0; s_getreg_b32 s6, hwreg(HW_REG_HW_ID); "
                   "v_add_f32_dpp v1, v2, v2 row_shr:1; v_add_f32_dpp v1, v2, v1 row_shr:2; "
                   "v_rcp_f32 v1, v2; v_mov_b32 v3, v1; global_store_dwordx2 v0, v[2:3], s[4:5]; v_mov_b32 v2, 0"),

    RULE("gfx908", "v_mov_b32 v2, 0", 2, "v_accvgpr_write_b32 a0, v2"),
    RULE("gfx908", CMPX, 4, LARGE),
    RULE("gfx908", LARGE, 2, SMALL("a[32:35]", "a[0:3]")),
    RULE("gfx908", LARGE, 4, "v_mfma_f32_4x4x1f32 a[32:35], a0, v2, a[32:35]"),
    RULE("gfx908", MEDIUM("a[0:3]", "a[0:3]"), 10, "v_accvgpr_read_b32 v1, a3"),
    RULE("gfx908", LARGE, 15, "v_accvgpr_write_b32 a15, 0"),
    RULE("gfx908", LARGE, 13, "v_accvgpr_write_b32 a16, 0"),
    RULE("gfx908", "v_accvgpr_write_b32 a16, 0", 1, LARGE),
    RULE("gfx908", "v_accvgpr_write_b32 a0, 0", 3, "v_accvgpr_read_b32 v1, a0"),
    RULE("gfx908", "v_accvgpr_read_b32 v1, a0", 2, "ds_write_b32 v0, v1"),

    RULE("gfx90a", "v_accvgpr_write_b32 a16, 0", 2, LARGE),
    RULE("gfx90a", CMPX, 4, LARGE),
    RULE("gfx90a", DOT, 3, "v_dot4_i32_i8 v4, v1, v3, v4"),
    RULE("gfx90a", DOT, 3, "v_mov_b32 v2, v1"),
    RULE("gfx90a", LARGE, 19, "v_accvgpr_read_b32 v1, a15"),
    RULE("gfx90a", LARGE, 15, "v_accvgpr_write_b32 a31, 0"),
    RULE("gfx90a", SMALL("v[8:11]", "0"), 5, "ds_write_b32 v0, v8"),
    RULE("gfx90a", MEDIUM("v[4:7]", "0"), 11, SMALL("a[0:3]", "0")),
    RULE("gfx90a", LARGE, 16, SMALL("a[32:35]", "a[0:3]")),
    RULE("gfx90a", LARGE, 17, DOUBLES("a[32:39]", "a[0:7]")),
    RULE("gfx90a", DOUBLES("v[8:15]", "0"), 11, "v_mov_b32 v1, v8"),
    RULE("gfx90a", DOUBLES("v[8:15]", "0"), 18, "ds_write_b32 v0, v8"),
    RULE("gfx90a", DOUBLES("v[8:15]", "0"), 9, FEW_DOUBLES),
    RULE("gfx90a", FEW_DOUBLES, 4, FEW_DOUBLES),
    RULE("gfx90a", FEW_DOUBLES, 6, "v_mov_b32 v9, 0"),
    {"gfx90a", LARGE "; {s_nop 15; s_nop 2}; v_accvgpr_read_b32 v1, a0", "`s_nop 15` and `s_nop 2`"},
    FREE("gfx90a", DOT "; " DOT "; " SMALL("a[0:3]", "a[0:3]") "; " SMALL("a[0:3]", "a[0:3]")),

    RULE("gfx942", WIDE_STORE, 2, "v_mov_b32 v4, 0"),
    RULE("gfx942", "v_readfirstlane_b32 s6, v0", 2, "v_add_u32 v1, s6, v0"),
    RULE("gfx942", CMPX, 4, "v_readfirstlane_b32 s6, v2"),
    RULE("gfx942", "v_mov_b32 v2, 0", 1, "v_readlane_b32 s6, v2, 0"),
    RULE("gfx942", "v_mov_b32_sdwa v2, v0 dst_sel:WORD_1", 1, "v_mov_b32 v1, v2"),
    RULE("gfx942", "v_cvt_sr_fp8_f32 v2, v0, v0 op_sel:[0,0,1,0]", 1, "v_mov_b32 v1, v2"),
    RULE("gfx942", "v_cvt_pk_fp8_f32 v2, v0, v0 op_sel:[0,0,1]", 1, "v_cvt_pk_fp8_f32 v2, v0, v0"),
    RULE("gfx942", "v_rcp_f32 v2, v0", 1, "v_mul_f32 v1, v2, v2"),
    RULE("gfx942", "s_mov_b32 m0, 0", 1, "global_load_lds_dword v0, s[4:5]"),
    RULE("gfx942", MEDIUM("v[8:11]", "0"), 7, "v_mov_b32 v1, v8"),
    RULE("gfx942", MEDIUM("a[0:3]", "a[4:7]"), 3, "v_accvgpr_write_b32 a4, 0"),
    RULE("gfx942", LARGE, 9, SMALL("a[32:35]", "a[0:3]")),
    RULE("gfx942", SMALL("a[0:3]", "a[0:3]"), 2, SMALL("a[0:3]", "a[0:3]")),
    RULE("gfx942", FLOATS("v[8:11]", "0"), 10, "v_mov_b32 v1, v8"),
    RULE("gfx942", FLOATS("v[8:11]", "0"), 8, FLOATS("v[12:15]", "v[10:13]")),
    FREE("gfx942", "v_add_co_u32 v1, vcc, v0, v0; v_addc_co_u32 v2, vcc, 0, v3, vcc; v_rcp_f32 v2, v0; v_sqrt_f32 v2, v2"),

    FIXED("gfx1010", "global_load_dword v1, v0, s[4:5]", "s_waitcnt_depctr 0xffe3", "s_mov_b32 s4, 0"),
    FIXED("gfx1010", "ds_write_b32 v0, v0", "s_waitcnt_depctr 0xffe3", "s_mov_b32 exec_lo, 1"),
    FIXED("gfx1010", "s_load_dword s6, s[4:5], 0", "s_mov_b32 null, 0", "v_readfirstlane_b32 s4, v0"),
    FIXED("gfx1010", "s_mov_b32 s6, exec_lo", "s_waitcnt_depctr 0xfffe", "v_cmpx_eq_u32 v0, v0"),
    FIXED("gfx1010", "ds_write_b32 v0, v0; s_branch 1f; 1:", "s_waitcnt_vscnt null, 0", "global_load_dword v1, v0, s[4:5]"),
    FIXED("gfx1010", "global_load_dword v1, v0, s[4:5]; s_branch 1f; 1:", "s_waitcnt_vscnt null, 0", "ds_write_b32 v0, v0"),
    RULE("gfx1010", "global_atomic_fmax v0, v0, s[4:5]", 3, "s_denorm_mode 0"),
    FIXED("gfx1010 gfx11 gfx12", "v_cmpx_eq_u32 v0, v0; v_nop", "v_mov_b32 v0, v0", "v_permlane16_b32 v1, v0, 0, 0"),
    FREE("gfx1010", "ds_write_b32 v0, v0; global_load_dword v1, v0, s[4:5]; v_mov_b32 v2, 0; s_mov_b32 s4, 0; " DPP),

    FIXED("gfx1100", "v_rcp_f32 v2, v0; v_sqrt_f32 v3, v0; .rept 4; v_nop; .endr", "s_waitcnt_depctr 0xfff", "v_mov_b32 v1, v2"),
    FREE("gfx1100", "v_rcp_f32 v2, v0; .rept 6; v_nop; .endr; v_mov_b32 v1, v2; "
                    "v_rcp_f32 v2, v0; v_rcp_f32 v3, v0; v_rcp_f32 v4, v0; v_mov_b32 v1, v2; "
                    "v_sqrt_f16 v2.h, v0.l; v_add_f16 v1.l, v2.l, v2.l; "
                    "v_cndmask_b32 v1, 0, 1, s6; s_mov_b32 s6, 0; s_mov_b32 s7, s6"),
    FIXED("gfx1100", "v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[16:23], v[8:15]", "v_nop",
          "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], v[24:31]"),

    FIXED("gfx12", "v_wmma_f32_16x16x16_f16 v[8:15], v[16:19], v[16:19], v[8:15]", "v_nop",
          "v_swmmac_f32_16x16x32_f16 v[24:31], v[16:19], v[16:23], v8"),
    FIXED("gfx12", "v_mov_b32 v1, s7; s_mov_b32 s6, 66", "s_wait_alu 0xfffe", "s_mov_b32 s8, s6"),
    FIXED("gfx12", "v_mov_b32 v1, s7; v_readfirstlane_b32 s6, v0", "s_wait_alu 0xf1ff", "v_mov_b32 v1, s6"),
    FIXED("gfx12", "v_mov_b32 v1, vcc_lo; v_cmp_eq_u32 vcc_lo, v0, v0", "s_wait_alu 0xfffd", "v_cndmask_b32 v1, 0, v0, vcc_lo"),
    FREE("gfx12", "v_mov_b32 v1, s8; s_mov_b32 s6, 66; v_mov_b32 v1, s6; v_rcp_f32 v2, v0; v_mov_b32 v1, v2"),
};

static const fragment in_waves_of_64[] = {
    FIXED("gfx11", "v_cndmask_b32 v1, 0, 1, s[6:7]; s_mov_b64 s[6:7], 0", "s_waitcnt_depctr 0xfffe", "s_mov_b32 s8, s6"),
};

#define SIGNED_BY(release) ".ident \"clang version " #release ".1.7\"; v_mov_b32 v1, s7; s_mov_b32 s6, 66"

static const fragment signed_by_compilers[] = {
    FREE("gfx12", SIGNED_BY(19) "; s_mov_b32 s8, s6"),
    FIXED("gfx12", SIGNED_BY(22), "s_wait_alu 0xfffe", "s_mov_b32 s8, s6"),
};

// clang-format on

TEST_LOOP(one_wait_state_too_few_is_found_and_enough_are_not, CHECKED_GPU_COUNT)
{
    fragment_set hazards = {"hazard", fragments, G_N_ELEMENTS(fragments), false};
    assert_fragments_found(hazards, checked_gpus[_i]);
    assert_fragments_clean(hazards, checked_gpus[_i]);
}

TEST(translated_code_misses_none_of_them)
{
    force_translation(true);
    assert_fragments_found((fragment_set){"hazard", fragments, G_N_ELEMENTS(fragments), false}, "gfx1201");
    stop_forcing_translation();
}

TEST(a_mask_of_64_lanes_has_a_rule_of_its_own)
{
    fragment_set hazards = {"hazard", in_waves_of_64, G_N_ELEMENTS(in_waves_of_64), true};
    assert_fragments_found(hazards, "gfx1100");
    assert_fragments_clean(hazards, "gfx1100");
}

TEST(a_rule_holds_only_for_compilers_that_know_it)
{
    assert_fragments_clean((fragment_set){"hazard", &signed_by_compilers[0], 1, false}, "gfx1201");
    assert_fragments_found((fragment_set){"hazard", &signed_by_compilers[1], 1, false}, "gfx1201");
}
