/* Hand-written waits on each generation's counters. */
#include "tests/self/checkers/fragments.h"

#define LOADS "global_load_dword v1, v0, s[4:5]; global_load_dword v2, v0, s[4:5] offset:4; "

#define BRANCH "s_cbranch_execz 0; "

#define READS(count) "ds_read_b32 v1, v0; .rept " #count "; ds_read_b32 v2, v0; .endr; "

static const fragment fragments[] = {
    {"gfx9 gfx10 gfx11", "s_load_dword s6, s[4:5], 0; {s_waitcnt lgkmcnt(0)}; v_mov_b32 v1, s6",
     "s6 is read before its load has been waited for; `s_waitcnt lgkmcnt(0)`"},
    {"gfx9 gfx10 gfx11", LOADS "s_waitcnt vmcnt(1); v_mov_b32 v3, v1; {s_waitcnt vmcnt(0)}; v_mov_b32 v3, v2",
     "v2 is read"},
    {"gfx9 gfx10 gfx11", LOADS "s_waitcnt lgkmcnt(0); {s_waitcnt vmcnt(1)}; v_mov_b32 v1, 0",
     "v1 is overwritten before its load has been waited for; `s_waitcnt vmcnt(1)`"},
    /* In translated code, the load and its use lie in different passages. */
    {"gfx9 gfx10 gfx11",
     LOADS BRANCH "s_waitcnt vmcnt(1); v_mov_b32 v3, v1; {s_waitcnt vmcnt(0)}; v_mov_b32 v3, v2",
     "v2 is read"},
    {"gfx9 gfx10 gfx11",
     LOADS BRANCH "global_load_dword v3, v0, s[4:5]; s_waitcnt vmcnt(2); " BRANCH "v_mov_b32 v4, v1; "
                  "{s_waitcnt vmcnt(1)}; v_mov_b32 v4, v2",
     "v2 is read before its load has been waited for; `s_waitcnt vmcnt(1)`"},
    {"gfx9 gfx10 gfx11",
     "s_load_dword s6, s[4:5], 0; " BRANCH "s_waitcnt lgkmcnt(1); {s_waitcnt lgkmcnt(0)}; v_mov_b32 v1, s6",
     "s6 is read"},
    /* Scalar loads return in any order. */
    {"gfx9 gfx10 gfx11",
     "s_load_dword s6, s[4:5], 0; s_load_dword s7, s[4:5], 4; s_waitcnt lgkmcnt(1); {s_waitcnt lgkmcnt(0)}; "
     "v_mov_b32 v1, s6",
     "s6 is read"},
    {"gfx9 gfx10 gfx11",
     "ds_write_b32 v0, v0; ds_read_b32 v1, v0; s_load_dword s6, s[4:5], 0; s_waitcnt lgkmcnt(1); "
     "{s_waitcnt lgkmcnt(0)}; v_mov_b32 v2, v1",
     "v1 is read"},
    {"gfx9 gfx10 gfx11", "ds_bpermute_b32 v1, v0, v0; {s_waitcnt lgkmcnt(0)}; v_mov_b32 v2, v1",
     "v1 is read"},
    {"gfx9 gfx10 gfx11",
     "v_mov_b32 v2, s4; v_mov_b32 v3, s5; flat_load_dword v1, v[2:3]; s_waitcnt lgkmcnt(0); "
     "{s_waitcnt vmcnt(0)}; v_mov_b32 v2, v1",
     "v1 is read"},
    {"gfx9 gfx10 gfx11",
     "ds_write_b32 v0, v0; {s_waitcnt lgkmcnt(0)}; s_barrier; v_xor_b32 v1, 256, v0; ds_read_b32 v1, v1",
     "the store was not waited for before the barrier"},
    /* Stores share the loads' counter on gfx9, and have their own later. */
    {"gfx9",
     "global_load_dword v1, v0, s[4:5]; global_store_dword v0, v0, s[4:5]; {s_waitcnt vmcnt(1)}; v_mov_b32 "
     "v2, v1",
     "`s_waitcnt vmcnt(1)`"},
    {"gfx10 gfx11",
     "global_load_dword v1, v0, s[4:5]; global_store_dword v0, v0, s[4:5]; s_waitcnt vmcnt(1); "
     "s_waitcnt_vscnt null, 0; {s_waitcnt vmcnt(0)}; v_mov_b32 v2, v1",
     "`s_waitcnt vmcnt(0)`"},

    /* A full counter stalls the wave until the oldest is done. */
    {"gfx9", READS(14) "{ds_read_b32 v2, v0}; v_mov_b32 v3, v1", "`s_waitcnt lgkmcnt(14)`"},
    {"gfx10 gfx11", READS(62) "{ds_read_b32 v2, v0}; v_mov_b32 v3, v1", "`s_waitcnt lgkmcnt(62)`"},
    {"gfx90 gfx11",
     "global_load_dword v1, v0, s[4:5]; .rept 62; global_load_dword v2, v0, s[4:5]; .endr; "
     "{global_load_dword v2, v0, s[4:5]}; v_mov_b32 v3, v1",
     "`s_waitcnt vmcnt(62)`"},

    {"gfx90 gfx11",
     "v_xor_b32 v2, 256, v0; ds_read_b32 v1, v2; {s_waitcnt lgkmcnt(0)}; s_barrier; ds_write_b32 v0, v0",
     "the read was not waited for before the barrier between them; `s_waitcnt lgkmcnt(0)` there"},
    /* Whichever wave reads first, the one that writes has read too. */
    {"gfx90a",
     "v_mov_b32 v2, 0; ds_read_b32 v1, v2; {s_waitcnt lgkmcnt(0)}; s_barrier; v_cmpx_eq_u32 vcc, 0, v0; "
     "ds_write_b32 v2, v0",
     "the read was not waited for"},
    {"gfx90a gfx10",
     "v_readfirstlane_b32 s6, v0; s_mov_b32 m0, s6; s_nop 0; global_load_dword v0, s[4:5] lds; "
     "global_load_dword v1, v0, s[4:5]; {s_waitcnt vmcnt(1)}; ds_read_b32 v2, v0",
     "the load to local memory was not waited for; `s_waitcnt vmcnt(1)`"},
    /* It may be on its way across one barrier, if it has arrived by the next. */
    {"gfx942",
     "v_readfirstlane_b32 s6, v0; s_mov_b32 m0, s6; s_nop 0; global_load_lds_dword v0, s[4:5]; s_barrier; "
     "{s_waitcnt vmcnt(0)}; s_barrier; s_waitcnt vmcnt(0); v_xor_b32 v1, 256, v0; ds_read_b32 v2, v1",
     "the load to local memory was not waited for before the barrier between them; `s_waitcnt vmcnt(0)` "
     "there"},

    {"gfx12",
     LOADS "s_wait_storecnt 0; s_wait_loadcnt 1; v_mov_b32 v3, v1; {s_wait_loadcnt 0}; v_mov_b32 v3, v2",
     "`s_wait_loadcnt 0`"},
    {"gfx12", "s_load_b32 s6, s[4:5], 0; s_wait_dscnt 0; {s_wait_kmcnt 0}; v_mov_b32 v1, s6",
     "`s_wait_kmcnt 0`"},
    {"gfx12", "ds_store_b32 v0, v0; ds_load_b32 v1, v0; s_wait_kmcnt 0; {s_wait_dscnt 0}; v_mov_b32 v2, v1",
     "`s_wait_dscnt 0`"},
    {"gfx12", LOADS "s_wait_loadcnt_dscnt 0x200; {s_wait_loadcnt_dscnt 0x100}; v_mov_b32 v3, v1",
     "`s_wait_loadcnt 1`"},
    {"gfx12",
     "ds_store_b32 v0, v0; {s_wait_dscnt 0}; s_barrier_signal -1; s_barrier_wait -1; v_xor_b32 v1, 256, v0; "
     "ds_load_b32 v1, v1",
     "the store was not waited for before the barrier"},
};

static const fragment_set waits = {"wait", fragments, G_N_ELEMENTS(fragments), false};

TEST_LOOP(a_missing_wait_is_found_at_the_use, CHECKED_GPU_COUNT)
{
    assert_fragments_found(waits, checked_gpus[_i]);
}

TEST_LOOP(with_their_waits_the_same_kernels_give_nothing, CHECKED_GPU_COUNT)
{
    assert_fragments_clean(waits, checked_gpus[_i]);
}

TEST(translated_code_misses_no_wait_and_asks_for_no_more)
{
    force_translation(true);
    assert_fragments_found(waits, checked_gpus[CHECKED_GPU_COUNT - 1]);
    assert_fragments_clean(waits, checked_gpus[CHECKED_GPU_COUNT - 1]);
    stop_forcing_translation();
}
