/* Addresses whose low bits hardware ignores or faults on. */
#include "tests/self/checkers/fragments.h"

static const fragment fragments[] = {
    {"gfx9 gfx12", "s_add_u32 s4, s4, 2; {s_add_u32 s4, s4, 2}; s_load_dword s6, s[4:5], 0",
     "a scalar access's base, 0x"},
    {"gfx9", "s_mov_b32 s6, 6; {s_mov_b32 s6, 8}; s_load_dwordx2 s[8:9], s[4:5], s6",
     "a scalar access's offset, 0x6, is no multiple of 4"},
    {"gfx12", "s_mov_b32 s6, 1; {s_mov_b32 s6, 2}; s_load_u16 s7, s[4:5], s6", "0x1, is no multiple of 2"},
    {"gfx9", "v_add_u32 v1, 4, v0; {v_and_b32 v1, 8, v0}; global_atomic_add_x2 v1, v[2:3], s[4:5]",
     "is no multiple of 8; hardware faults on it"},
    {"gfx9", "v_mov_b32 v1, 1; {v_mov_b32 v1, 2}; ds_add_u32 v1, v0 offset:2",
     "an atomic operation's address, 0x3,"},
    {"gfx9", "v_lshrrev_b32 v1, 2, v0; {v_mov_b32 v1, v0}; ds_bpermute_b32 v2, v1, v0",
     "four times the lane's number"},
    {"gfx9", "s_mov_b32 m0, 2; {s_mov_b32 m0, 4}; s_nop 0; global_load_dword v0, s[4:5] lds",
     "the local address in m0, 0x2,"},
    {"gfx9", "global_load_dwordx2 v[2:3], v0, s[4:5] offset:1; v_mov_b32 v1, 3; ds_read_b64 v[4:5], v1",
     NULL},
    {"gfx12", "s_load_u8 s6, s[4:5], 3; s_load_u16 s7, s[4:5], 2", NULL},
};

static const char *const gpus[] = {"gfx90a", "gfx1201"};

TEST_LOOP(a_misaligned_address_is_found, G_N_ELEMENTS(gpus))
{
    fragment_set addresses = {"alignment", fragments, G_N_ELEMENTS(fragments), false};
    assert_fragments_found(addresses, gpus[_i]);
    assert_fragments_clean(addresses, gpus[_i]);
}

TEST(translated_code_misses_none)
{
    force_translation(true);
    assert_fragments_found((fragment_set){"alignment", fragments, G_N_ELEMENTS(fragments), false}, gpus[0]);
    stop_forcing_translation();
}

/* Each load's parts add up to 12. The last goes through a buffer, whose offsets gfx12 alone rounds apart. */
TEST_LOOP(a_scalar_load_drops_the_low_bits_of_each_part, G_N_ELEMENTS(gpus))
{
    write_file(
        "parts.program_test",
        text("[config]\nprogram_source_file: " KERNEL_SOURCES "/scalar_parts.cl\nkernel_name: parts\n"
             "[test]\nglobal_size: 1\narg_out: 0 buffer int[4] 2 2 1 %d\narg_in: 1 buffer int[4] 0 1 2 3\n",
             _i ? 2 : 3));
    assert_status(HSATEST("run", "parts.program_test", "--device", text("emu:%s", gpus[_i])), 0);
}
