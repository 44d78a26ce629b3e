/* Hand-written waits on each generation's counters. */
#include "tests/self/checkers/corpus.h"

/* A fragment of assembly, in which the braces hold a wait that is needed. ';' ends a line. */
typedef struct fragment {
    const char *gpus; /* the starts of their names */
    const char *code;
    const char *message;
} fragment;

#define LOADS "global_load_dword v1, v0, s[4:5]; global_load_dword v2, v0, s[4:5] offset:4; "

static const fragment fragments[] = {
    {"gfx9 gfx10 gfx11", "s_load_dword s6, s[4:5], 0; {s_waitcnt lgkmcnt(0)}; v_mov_b32 v1, s6",
     "s6 is read before its load has been waited for; `s_waitcnt lgkmcnt(0)`"},
    {"gfx9 gfx10 gfx11", LOADS "s_waitcnt vmcnt(1); v_mov_b32 v3, v1; {s_waitcnt vmcnt(0)}; v_mov_b32 v3, v2",
     "v2 is read"},
    {"gfx9 gfx10 gfx11", LOADS "s_waitcnt lgkmcnt(0); {s_waitcnt vmcnt(1)}; v_mov_b32 v1, 0",
     "v1 is overwritten before its load has been waited for; `s_waitcnt vmcnt(1)`"},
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

static bool suits(const fragment *test, const char *gpu)
{
    g_auto(GStrv) starts = g_strsplit(test->gpus, " ", 0);
    for (char **start = starts; *start; start++)
        if (g_str_has_prefix(gpu, *start))
            return true;
    return false;
}

/* The fragment finds an offset for its work-item in v0, and the buffer in s[4:5]. */
static void add_kernel(GString *code, GString *metadata, const char *name, const char *body, const char *gpu)
{
    bool wave64 = g_str_has_prefix(gpu, "gfx9");
    g_string_append_printf(
        code,
        ".text\n.globl %1$s\n.p2align 8\n.type %1$s,@function\n%1$s:\n"
        "s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_lshlrev_b32 v0, 2, v0\n%2$s\ns_endpgm\n"
        ".size %1$s, .-%1$s\n.rodata\n.p2align 6\n.amdhsa_kernel %1$s\n.amdhsa_user_sgpr_kernarg_segment_ptr "
        "1\n"
        ".amdhsa_group_segment_fixed_size 512\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n%3$s\n"
        ".end_amdhsa_kernel\n",
        name, body, wave64 ? ".amdhsa_accum_offset 4" : ".amdhsa_wavefront_size32 1");
    g_string_append_printf(
        metadata,
        "  - {.name: %1$s, .symbol: %1$s.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,\n"
        "     .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}],\n"
        "     .group_segment_fixed_size: 512, .private_segment_fixed_size: 0, .sgpr_count: 8,\n"
        "     .vgpr_count: 4, .max_flat_workgroup_size: 128, .wavefront_size: %2$d}\n",
        name, wave64 ? 64 : 32);
}

static const char *body_of(const fragment *test, bool waits)
{
    g_auto(GStrv) parts = g_strsplit_set(test->code, "{}", 0);
    g_autofree char *body = g_strconcat(parts[0], waits ? parts[1] : "", parts[2], NULL);
    return text("%s", g_strdelimit(body, ";", '\n'));
}

static void write_kernels(const char *gpu, bool waits)
{
    g_autoptr(GString) tests = g_string_new("/*!\n[config]\nglobal_size: 128\nlocal_size: 128\n");
    g_autoptr(GString) code = g_string_new(NULL), metadata = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fragments); i++) {
        if (!suits(&fragments[i], gpu))
            continue;
        const char *name = text("fragment%zu", i);
        g_string_append_printf(
            tests, "[test]\nname: %s\nkernel_name: %s\narg_in: 0 buffer int[256] repeat 0\n", name, name);
        add_kernel(code, metadata, name, body_of(&fragments[i], waits), gpu);
    }
    write_file(
        "waits.s",
        text("%s!*/\n%s.amdgpu_metadata\namdhsa.version: [1, 1]\namdhsa.target: amdgcn-amd-amdhsa--%s\n"
             "amdhsa.kernels:\n%s.end_amdgpu_metadata\n",
             tests->str, code->str, gpu, metadata->str));
}

static outcome run_kernels(const char *gpu, bool waits)
{
    write_kernels(gpu, waits);
    return HSATEST("run", "waits.s", "--device", text("emu:%s", gpu), "--check=wait", "--json",
                   "report.json");
}

TEST_LOOP(a_missing_wait_is_found_at_the_use, CHECKED_GPU_COUNT)
{
    assert_status(run_kernels(checked_gpus[_i], false), 1);
    g_auto(GStrv) lines = g_strsplit(read_file("waits.s"), "\n", 0);
    json_t *results = json_object_get(read_json("report.json"), "results");
    ck_assert_uint_ge(json_array_size(results), 5);
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i), *findings = json_object_get(result, "findings");
        ck_assert_msg(json_array_size(findings) == 1, "%s:\n%s", member_text(result, "case"),
                      messages_of(findings));
        json_t *finding = json_array_get(findings, 0);
        const char *number = member_text(finding, "kernel") + strlen("fragment");
        ck_assert_str_eq(member_text(finding, "kind"), "wait");
        assert_contains(member_text(finding, "message"),
                        fragments[g_ascii_strtoull(number, NULL, 10)].message);
        assert_contains(member_text(finding, "file"), "waits.s");
        ck_assert_int_gt(member_number(finding, "line"), 0);
        ck_assert_str_eq(lines[member_number(finding, "line")], "s_endpgm");
    }
}

TEST_LOOP(with_their_waits_the_same_kernels_give_nothing, CHECKED_GPU_COUNT)
{
    assert_status(run_kernels(checked_gpus[_i], true), 0);
}
