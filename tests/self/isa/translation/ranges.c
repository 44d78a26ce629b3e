/* Accesses at the ends of a mapping, by each kind of address. */
#include "tests/self/isa/translation/comparing.h"

#include "emulator/engine/translate/translate.h"

/* Translated code loads from the mapping that it has found, up to the last byte and no further. */
TEST_LOOP(translated_load_faults_past_the_mapping, 6)
{
    static const char *const addresses[] = {"v_lshlrev_b32 v1, 2, v0", "v_mul_u32_u24 v1, 12, v0",
                                            "v_mov_b32 v1, 0"};
    static const unsigned extents[] = {256, 63 * 12 + 4, 4};
    unsigned excess = _i / 3, start = DATA_BYTES - extents[_i % 3] + excess;
    emu_stop stop =
        run_code((kernel){.chip = "gfx90a", .groups = 2},
                 text("%s; s_mul_i32 s10, s8, %u; v_add_u32 v1, s10, v1; global_load_dword v2, v1, s[4:5]",
                      addresses[_i % 3], start));
    ck_assert_int_eq(stop.kind, excess ? EMU_STOP_MEMORY_FAULT : EMU_STOP_NONE);
    ck_assert_uint_eq(stop.address, excess ? (uintptr_t)data + DATA_BYTES : 0);
}

/* The last lane's index is `index`, in v2. The others' are half of it, and the base is in s[10:11]. */
static emu_stop load_by_index(const char *address, int base, int index, const char *size)
{
    return run_code(
        (kernel){.chip = "gfx942", .groups = 2},
        text("s_add_u32 s10, s4, %d; s_addc_u32 s11, s5, %d; v_cmp_eq_u32 vcc, 63, v0; s_mul_i32 s12, s8, %d;"
             "s_add_i32 s12, s12, %d; v_mov_b32 v2, %d; v_mov_b32 v3, s12; v_cndmask_b32 v2, v2, v3, vcc; %s;"
             "global_load_%s, v[4:5], off",
             base, base < 0 ? -1 : 0, index - index / 2, index / 2, index / 2, address, size));
}

/* The second workgroup finds the window that the first has used. */
TEST_LOOP(indexed_load_reaches_the_ends_of_the_mapping_and_no_further, 8)
{
    static const char *const by_zeros = "v_mov_b32 v3, 0; v_lshl_add_u64 v[4:5], v[2:3], 2, s[10:11]";
    static const char *const by_sign = "v_ashrrev_i32 v3, 31, v2; v_lshl_add_u64 v[4:5], v[2:3], 2, s[10:11]";
    static const char *const by_twelve = "v_mad_i64_i32 v[4:5], vcc, v2, 12, s[10:11]";
    static const char *const by_rows = "v_mad_u64_u32 v[4:5], vcc, v2, 4, s[10:11]; s_branch 0";
    const struct {
        const char *address;
        int scale, base, last, beyond;
        const char *size;
    } cases[] = {
        {by_zeros, 4, 0, DATA_BYTES / 4 - 1, 1, "dword v6"},
        {by_zeros, 4, -4096, DATA_BYTES / 4 + 1023, 1, "dword v6"},
        {by_sign, 4, 4096, -1024, -1, "dword v6"},
        {by_sign, 4, DATA_BYTES + 4096, -DATA_BYTES / 4 - 1024, -1, "dword v6"},
        {by_twelve, 12, 4, DATA_BYTES / 12 - 1, 1, "dwordx3 v[6:8]"},
        {by_twelve, 12, 1211, -100, -1, "ubyte v6"},
        {by_twelve, 12, -8, DATA_BYTES / 12, 1, "dword v6"},
        {by_rows, 4, 0, DATA_BYTES / 4 - 1, 1, "dword v6"},
    };
    __typeof__(*cases) each = cases[_i];
    assert_ends(load_by_index(each.address, each.base, each.last, each.size));
    ck_assert_uint_eq(emu_translated.failures, strstr(each.size, "x3") != NULL);
    emu_stop stop = load_by_index(each.address, each.base, each.last + each.beyond, each.size);
    ck_assert_int_eq(stop.kind, EMU_STOP_MEMORY_FAULT);
    ck_assert_uint_eq(stop.address,
                      (uintptr_t)data + each.base + (intptr_t)each.scale * (each.last + each.beyond));
    ck_assert_uint_eq(emu_translated.called, 0);
}
