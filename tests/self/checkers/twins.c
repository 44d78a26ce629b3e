/* Faulty kernels give the right kind and line, and their clean twins give nothing. */
#include "tests/self/checkers/corpus.h"

static const char *const files[] = {"bounds",     "arrays",      "uninitialised", "results",  "lanes",
                                    "race",       "ordering",    "barrier",       "pointers", "atomicity",
                                    "staggering", "within_wave", "idle_lanes"};
#define FILE_COUNT ((int)G_N_ELEMENTS(files))
#define ROUNDS (FILE_COUNT * CHECKED_GPU_COUNT)

static bool is_marked(const twin *kernel, int line)
{
    return line && (line == kernel->lines[0] || line == kernel->lines[1]);
}

/* Returns what is wrong with a kernel's findings, or "". */
static const char *judge(const corpus *kernels, const twin *kernel, const json_t *findings)
{
    const char *faults = "";
    bool found = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (!g_str_equal(member_text(finding, "kernel"), kernel->name))
            continue;
        bool right =
            kernel->kind && g_str_equal(member_text(finding, "kind"), kernel->kind) &&
            g_str_equal(member_text(finding, "file"), kernels->path) &&
            is_marked(kernel, member_number(finding, "line")) &&
            (!g_str_equal(kernel->kind, "race") || is_marked(kernel, member_number(finding, "other_line")));
        found |= right;
        if (!right)
            faults = text("%swrong: %s\n", faults, member_text(finding, "message"));
    }
    return found || !kernel->kind ? faults : text("%smissed: %s\n", faults, kernel->name);
}

static void assert_all_had_facts(void)
{
    ck_assert_int_gt(member_number(read_result(), "dispatches"), 0);
    ck_assert_int_eq(member_number(read_result(), "foreign_dispatches"), 0);
    ck_assert_uint_eq(json_array_size(json_object_get(read_result(), "undecided")), 0);
}

static void assert_found(const char *file, const char *gpu, const char *options)
{
    corpus kernels = read_corpus(file);
    assert_status(run_corpus(&kernels, NULL, gpu, text("-DFAULTY=1 %s", options), "--check"), 1);
    assert_all_had_facts();
    json_t *findings = read_findings();
    const char *faults = "";
    for (unsigned i = 0; i < kernels.count; i++)
        faults = text("%s%s", faults, judge(&kernels, &kernels.twins[i], findings));
    ck_assert_msg(!*faults, "%s on %s:\n%.3000s", file, gpu, faults);
}

static void assert_clean(const char *file, const char *gpu, const char *options)
{
    corpus kernels = read_corpus(file);
    assert_status(run_corpus(&kernels, NULL, gpu, text("-DFAULTY=0 %s", options), "--check"), 0);
    assert_all_had_facts();
    ck_assert_uint_eq(json_array_size(read_findings()), 0);
}

TEST_LOOP(faulty_kernels_give_their_kind_and_line, ROUNDS)
{
    assert_found(files[_i % FILE_COUNT], checked_gpus[_i / FILE_COUNT], "");
}

/* To keep the suite short, the files take turns on the GPUs from here on. */
static const char *gpu_in_turn(int turn)
{
    return checked_gpus[turn % CHECKED_GPU_COUNT];
}

/* Addresses differ from run to run. */
static const char *findings_when(bool translated, const char *file, const char *gpu)
{
    force_translation(translated);
    assert_found(file, gpu, "");
    stop_forcing_translation();
    g_autofree char *findings = json_dumps(read_findings(), JSON_INDENT(1));
    g_autoptr(GRegex) address = g_regex_new("0x[0-9a-f]{9,}", 0, 0, NULL);
    g_autofree char *steady = g_regex_replace_literal(address, findings, -1, 0, "ADDRESS", 0, NULL);
    return text("%s", steady);
}

TEST_LOOP(translated_code_gives_the_very_same_findings, FILE_COUNT)
{
    const char *interpreted = findings_when(false, files[_i], gpu_in_turn(_i));
    ck_assert_msg(g_str_equal(findings_when(true, files[_i], gpu_in_turn(_i)), interpreted), "%s", files[_i]);
}

TEST_LOOP(clean_twins_give_nothing, FILE_COUNT)
{
    assert_clean(files[_i], gpu_in_turn(_i), "");
}

TEST_LOOP(clean_twins_give_nothing_without_optimisation, FILE_COUNT)
{
    assert_clean(files[_i], gpu_in_turn(_i + 1), "-O0");
}

TEST_LOOP(what_compilers_make_of_correct_code_gives_nothing, CHECKED_GPU_COUNT + 1)
{
    assert_clean("benign", gpu_in_turn(_i), _i == CHECKED_GPU_COUNT ? "-O0" : "");
}

TEST_LOOP(neither_spelling_nor_optimisation_decides_a_finding, 3)
{
    static const char *const builds[][2] = {{"pointers", "-O0"}, {"pointers", "-O3"}, {"atomicity", "-O0"}};
    assert_found(builds[_i][0], gpu_in_turn(_i), builds[_i][1]);
}

TEST_LOOP(a_barrier_counts_though_the_compiler_removes_it_from_a_workgroup_of_one_wave, CHECKED_GPU_COUNT)
{
    write_file("one_wave.cl",
               "/*!\n[config]\nglobal_size: 32\nlocal_size: 32\n"
               "[test]\nkernel_name: reverse\narg_out: 0 buffer int[32] repeat 1 0\n!*/\n"
               "__attribute__((reqd_work_group_size(32, 1, 1))) kernel void reverse(global int *out) {\n"
               "    local int tile[32];\n"
               "    tile[get_local_id(0)] = get_local_id(0) % 2;\n"
               "    barrier(CLK_LOCAL_MEM_FENCE);\n"
               "    out[get_local_id(0)] = tile[31 - get_local_id(0)];\n"
               "}\n");
    assert_status(HSATEST("run", "one_wave.cl", "--device", text("emu:%s", checked_gpus[_i]), "--check"), 0);
}
