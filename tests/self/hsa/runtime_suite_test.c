/* `hsatest run runtime` itself. CTest runs this once for each ROCr that is installed. */
#include "tests/self/support/support.h"

#include <stdbool.h>

static const char *member(const json_t *result, const char *key)
{
    return json_string_value(json_object_get(result, key));
}

/* Skips and expected failures exit with 0 too, so each one must be known here. */
static const char *wanted_status(const char *name, bool one_gpu)
{
    if (one_gpu && (strstr(name, "peer") || strstr(name, "between_gpus")))
        return "skip";
    if (strcmp(name, "runtime/code/version_6") == 0 || strcmp(name, "runtime/memory/available") == 0)
        return g_getenv("ROCM_PATH") ? "pass" : "skip";
    if (strcmp(name, "runtime/init/concurrent_first_init") == 0)
        return g_getenv("ROCM_PATH") ? "skip" : "pass";
    return strcmp(name, "runtime/memory/fill_on_host") == 0 ? "xfail" : "pass";
}

static void expect_suite_passes(const char *device, bool one_gpu)
{
    g_setenv("HSATEST_EMU_VRAM_MIB", "6144", TRUE);
    outcome run = HSATEST("run", "runtime", "--device", device, "--jobs", "2", "--json", "report.json");
    const json_t *results = json_object_get(read_json("report.json"), "results"), *result;
    size_t i;
    json_array_foreach(results, i, result)
        ck_assert_msg(strcmp(member(result, "status"), wanted_status(member(result, "case"), one_gpu)) == 0,
                      "%s: %s: %.2000s\n%.200s", member(result, "case"), member(result, "status"),
                      member(result, "message"), run.out);
    ck_assert_uint_ge(json_array_size(results), 100);
    assert_status(run, 0);
}

TEST(the_suite_passes_on_one_gpu)
{
    expect_suite_passes(g_getenv("ROCM_PATH") ? "emu:gfx942" : "emu:gfx90a", true);
}

TEST(the_suite_passes_on_the_second_of_two_gpus)
{
    expect_suite_passes(g_getenv("ROCM_PATH") ? "emu:gfx1100+gfx1201:1" : "emu:gfx90a+gfx1030:1", false);
}

/* Each fault is caught by the case that is about it, in words that point to it. */
static const struct {
    const char *fault, *name, *words;
} catches[] = {
    {"stuck-bit", "memory/vram/walking_bits", "words of VRAM are wrong"},
    {"aliased-addresses", "memory/vram/own_address", "words of VRAM are wrong"},
    {"flipped-bit", "memory/vram/moving_inversions", "words of VRAM are wrong"},
    {"non-atomic", "atomics/device_64", "atomic add gave"},
    {"corrupt-peer-copy", "copies/peers", "a copy from GPU 0 to GPU 1"},
    {"exhausted-memory", "memory/exhaustion", "only 0 sixteenths"},
};

TEST_LOOP(a_fault_is_named_by_the_case_for_it, G_N_ELEMENTS(catches))
{
    outcome run = HSATEST("run", text("runtime/%s", catches[_i].name), "--exact", "--device",
                          "emu:gfx90a+gfx90a:0", "--inject", catches[_i].fault, "--seed", "1");
    assert_status(run, 1);
    assert_contains(run.out, catches[_i].words);
}

TEST(the_checkers_fail_no_case_that_looks_at_allocations)
{
    assert_status(HSATEST("run", "runtime/memory/pointer_info", "runtime/memory/free_callback",
                          "runtime/memory/locked", "runtime/faults/freed_memory", "--device", "emu",
                          "--check", "--timeout", "100"),
                  0);
}

TEST(the_share_of_vram_is_checked)
{
    assert_status(
        HSATEST("run", "runtime/memory/vram/own_address", "--device", "emu", "--set", "percent=101"), 2);
}

TEST(all_of_the_vram_can_be_asked_for)
{
    g_setenv("HSATEST_EMU_VRAM_MIB", "256", TRUE);
    assert_status(
        HSATEST("run", "runtime/memory/vram/own_address", "--device", "emu", "--set", "percent=100"), 0);
}

TEST(the_benchmarks_run_and_check_their_work)
{
    outcome run = HSATEST("run", "runtime/bench/dispatch_latency", "runtime/bench/dispatch_rate",
                          "runtime/bench/signal_round_trip", "runtime/bench/copy_bandwidth",
                          "runtime/bench/peer_bandwidth", "--device", "emu:gfx90a+gfx1030:0");
    assert_status(run, 0);
    assert_contains(run.out, "5 passed");
}
