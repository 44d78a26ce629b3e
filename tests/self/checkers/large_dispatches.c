/* The shortcuts that a large dispatch takes, interpreted or translated, lose neither a fault nor its place.
 */
#include "tests/self/checkers/corpus.h"

enum { LAST = (1 << 17) - 1, HOLE = 130003, ANY = -1 };

static const struct expected {
    const char *kernel, *kind;
    int offset, work_item, other_work_item;
} faults[] = {
    {"write_over_a_stream", "race", 4 * 100037, LAST, 100037},
    {"write_over_a_stream_of_reads", "race", 4 * 100101, LAST, 100101},
    {"read_an_update_in_place", "race", 4 * 77777, LAST, 77777},
    {"write_over_a_falling_stream", "race", 4 * (LAST - 5003), LAST, 5003},
    {"write_over_a_stream_of_bytes_off_its_lines", "race", 90005, LAST, 90000},
    {"write_over_one_of_many_results_in_a_line", "race", 4 * 1003, LAST, 128 * 1003 + 3},
    {"write_over_one_of_many_waves_in_a_line", "race", 8042, LAST, 32 * 2010 + 30},
    {"write_what_all_have_read", "race", 4 * 9, LAST, ANY},
    {"stream_over_a_hole", "uninitialised", 4 * HOLE, HOLE, HOLE},
    {"gather_from_a_hole", "uninitialised", 4 * HOLE, LAST - 3, LAST - 3},
    {"stream_past_the_end", "bounds", 4 * (LAST + 1), LAST, ANY},
    {"gather_past_the_end", "bounds", 4 * (LAST + 1), LAST - 3, ANY},
    {"store_past_the_end", "bounds", 4 * (LAST + 1), LAST, ANY},
};

static outcome run_all(const char *gpu, bool translated, bool faulty, const char *threads)
{
    const char *kernels = faults[0].kernel;
    for (size_t i = 1; i < G_N_ELEMENTS(faults); i++)
        kernels = text("%s,%s", kernels, faults[i].kernel);
    g_setenv(HT_EMU_ENV_THREADS, threads, true);
    force_translation(translated);
    outcome result =
        HSATEST("run", KERNEL_SOURCES "/large.c", "--device", text("emu:%s", gpu), "--check", "--json",
                "report.json", "--set", text("kernels=%s", kernels), "--set", text("faulty=%d", faulty));
    g_unsetenv(HT_EMU_ENV_THREADS);
    stop_forcing_translation();
    return result;
}

static int first_of(const json_t *finding, const char *name)
{
    return (int)json_integer_value(json_array_get(json_object_get(finding, name), 0));
}

static bool is_found(const struct expected *fault, const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (g_str_equal(member_text(finding, "kernel"), fault->kernel) &&
            g_str_equal(member_text(finding, "kind"), fault->kind) &&
            member_number(finding, "offset") == fault->offset &&
            first_of(finding, "work_item") == fault->work_item &&
            (fault->other_work_item == ANY || first_of(finding, "other_work_item") == fault->other_work_item))
            return true;
    }
    return false;
}

/* On one thread, so that the last work-item comes last. */
TEST_LOOP(one_late_fault_is_found_with_its_place, 2 * CHECKED_GPU_COUNT)
{
    assert_status(run_all(checked_gpus[_i / 2], _i % 2, true, "1"), 1);
    json_t *findings = read_findings();
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        ck_assert_msg(is_found(&faults[i], findings), "%s:\n%.3000s", faults[i].kernel,
                      messages_of(findings));
    ck_assert_uint_eq(json_array_size(findings), G_N_ELEMENTS(faults));
}

TEST(without_it_several_threads_find_nothing)
{
    assert_status(run_all(checked_gpus[0], true, false, "4"), 0);
}
