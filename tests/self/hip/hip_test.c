/* Unmodified HIP programs, on each of the GPUs that they were built for. */
#include "tests/self/support/support.h"

#include <signal.h>
#include <stdbool.h>

#define FEATURES PROGRAM_DIR "/features"
#define PRIMITIVES PROGRAM_DIR "/primitives"

static const char *const gpus[] = {GPUS};
#define GPU_COUNT ((int)G_N_ELEMENTS(gpus))

#define EMULATE(gpu, ...) HSATEST("emulate", "--gpu", gpu, "--", __VA_ARGS__)

TEST_LOOP(runtime_calls_and_language_features_work, GPU_COUNT)
{
    outcome result =
        EMULATE(gpus[_i], FEATURES, "launch", "memsets", "copies", "streams", "graph", "pool", "threads",
                "pinned", "managed", "shuffles", "atomics", "symbols", "heap", "cooperative", "print");
    assert_status(result, 0);
    assert_contains(result.out, "work-item 5 of the GPU has 42 and 5.25\nprint: ok\n");
    ck_assert_str_eq(result.err, "");
}

TEST_LOOP(rocprim_sorts_scans_and_reduces, GPU_COUNT)
{
    outcome result = EMULATE(gpus[_i], PRIMITIVES, "sort", "scan", "reduce");
    assert_status(result, 0);
    ck_assert_str_eq(result.all, "sort: ok\nscan: ok\nreduce: ok\n");
}

TEST(two_gpus_share_data)
{
    outcome result = EMULATE(text("%s+%s", gpus[0], gpus[1]), FEATURES, "two_gpus");
    assert_status(result, 0);
    assert_contains(result.out, "two_gpus: ok");
}

TEST(a_fault_names_the_kernel_line_work_item_instruction_and_address)
{
    outcome result = EMULATE(gpus[0], FEATURES, "wild_store");
    assert_status(result, 128 + SIGABRT);
    assert_contains(result.err, "in kernel store_at(unsigned int*, unsigned long) at ");
    assert_contains(result.err, "features.hip:");
    assert_contains(result.err, "work-item (9, 0, 0), `global_store_dword");
    assert_contains(result.err, "writing 0x1000 (not mapped)");
}

TEST(a_fault_inside_one_of_hips_inline_functions_is_blamed_on_its_caller)
{
    outcome result = EMULATE(gpus[0], FEATURES, "wild_atomic");
    assert_contains(result.err, "features.hip:");
}

TEST(a_failed_assertion_names_its_condition_and_work_item)
{
    outcome result = EMULATE(gpus[0], FEATURES, "assertion");
    assert_status(result, 128 + SIGABRT);
    assert_contains(result.all, "threadIdx.x != culprit");
    assert_contains(result.err, "trap on GPU 0 in kernel insist(unsigned int)");
    assert_contains(result.err, "work-item (3, 0, 0)");
}

TEST(an_injected_fault_reaches_the_programs_own_checks)
{
    outcome result =
        HSATEST("emulate", "--gpu", gpus[0], "--inject", "skipped-workgroup", "--", FEATURES, "launch");
    assert_status(result, 1);
    assert_contains(result.err, "injected skipped-workgroup on GPU 0");
    assert_contains(result.err, "not true: values.read() ==");
}
