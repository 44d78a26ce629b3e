/* Generations rename operations. The tables use gfx9's names where it has the operation. */
#include "emulator/isa/decode/syntax.h"

#include "util/count.h"

#include <stdio.h>
#include <string.h>

/* Each is applied in turn, wherever in the name it matches. */
static const struct {
    const char *from, *to;
} spellings[] = {
    {"v_dual_", "v_"},
    {"v_cmpx_", "v_cmp_"},
    {"_tru_", "_t_"},
    {"_nc_", "_"},
    {"_num_", "_"},

    {"and_not0", "andn1"},
    {"and_not1", "andn2"},
    {"or_not0", "orn1"},
    {"or_not1", "orn2"},
    {"s_ctz_i32", "s_ff1_i32"},
    {"s_clz_i32_u", "s_flbit_i32_b"},
    {"s_cls_i32", "s_flbit_i32"},
    {"v_ctz_i32_b32", "v_ffbl_b32"},
    {"v_clz_i32_u32", "v_ffbh_u32"},
    {"v_cls_i32", "v_ffbh_i32"},

    {"s_add_co_ci_", "s_addc_"},
    {"s_sub_co_ci_", "s_subb_"},
    {"s_add_co_", "s_add_"},
    {"s_sub_co_", "s_sub_"},
    {"s_addk_co_", "s_addk_"},
    {"v_add_co_ci_", "v_addc_co_"},
    {"v_sub_co_ci_", "v_subb_co_"},
    {"v_subrev_co_ci_", "v_subbrev_co_"},
    {"v_mad_co_", "v_mad_"},
    {"v_mul_lo_i32", "v_mul_lo_u32"},

    {"cvt_pk_rtz", "cvt_pkrtz"},
    {"cvt_pk_norm", "cvt_pknorm"},
    {"cvt_floor", "cvt_flr"},
    {"cvt_nearest", "cvt_rpi"},
    {"dx9_zero", "legacy"},
    {"legacy_f16", "f16"},
    {"legacy_u16", "u16"},
    {"legacy_i16", "i16"},
    {"v_exp_legacy", "v_exp"},
    {"v_log_legacy", "v_log"},
    {"v_rcp_iflag", "v_rcp"},

    /* These differ only in where an operand is. */
    {"s_movk_i32", "s_mov_b32"},
    {"s_cmovk_i32", "s_cmov_b32"},
    {"s_cmpk_", "s_cmp_"},
    {"_fmac_", "_fma_"},
    {"_fmaak_", "_fma_"},
    {"_fmamk_", "_fma_"},
    {"_mac_", "_mad_"},
    {"_madak_", "_mad_"},
    {"_madmk_", "_mad_"},
    {"dot2acc_", "dot2_"},
    {"dot2c_", "dot2_"},
    {"dot4c_", "dot4_"},
    {"dot8c_", "dot8_"},
    {"accvgpr_read", "mov"},
    {"accvgpr_write", "mov"},
    {"accvgpr_mov", "mov"},
};

void emu_canonical_name(const char *mnemonic, char name[EMU_MAX_NAME])
{
    snprintf(name, EMU_MAX_NAME, "%s", mnemonic);
    for (size_t i = 0; i < HT_COUNT(spellings); i++) {
        char *match = strstr(name, spellings[i].from);
        if (!match)
            continue;
        char rest[EMU_MAX_NAME];
        strcpy(rest, match + strlen(spellings[i].from));
        snprintf(match, EMU_MAX_NAME - (match - name), "%s%s", spellings[i].to, rest);
    }
}
