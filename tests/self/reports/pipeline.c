/* From a real run through a baseline to JUnit XML and `hsatest report`. */
#include "tests/self/support/support.h"

#define RUN_PAIR(...) \
    HSATEST("run", "--exact", "simple_convolution", "--device", "emu:gfx90a+gfx1030", "--json", "run.json", \
            "--junit", "run.xml", "--baseline", "known.txt", "--seed", "1", __VA_ARGS__)

TEST(a_known_failure_passes_until_it_is_mended)
{
    write_file("known.txt", "simple_convolution gfx1030 1 # a bad <lane>\n");
    assert_status(RUN_PAIR("--inject", "skipped-workgroup@1"), 0);
    assert_contains(HSATEST("report", "run.json").out, "OK: 1 pass, 1 xfail on 2 devices (2 emulated)");
    assert_contains(read_file("run.xml"),
                    "<skipped message=\"expected failure: a bad &lt;lane&gt; (known.txt:1): ");
    assert_contains(read_file("run.xml"), "<property name=\"emulated\" value=\"true\"/>");

    assert_status(RUN_PAIR("--inject", "skipped-workgroup"), 1);

    outcome mended = RUN_PAIR(NULL);
    assert_status(mended, 1);
    assert_contains(mended.out, "passed, but the baseline expects a failure: a bad <lane> (known.txt:1)");
    assert_contains(read_file("run.xml"), "type=\"xpass\"");
}

TEST(a_bad_baseline_stops_the_run_before_it_starts)
{
    write_file("known.txt", "simple_convolution is broken\n");
    outcome result = RUN_PAIR(NULL);
    assert_status(result, 2);
    assert_contains(result.err, "known.txt:1: 'is' is not a target");
    ck_assert(!g_file_test("run.json", G_FILE_TEST_EXISTS));
}

TEST(shards_of_a_run_merge_into_the_whole)
{
    for (int i = 1; i <= 2; i++)
        assert_status(HSATEST("run", "--device", "emu", "--exact", "simple_convolution",
                              "runtime/health/quick", "--shard", text("%d/2", i), "--json",
                              text("%d.json", i)),
                      0);
    ck_assert_str_eq(HSATEST("report", ".").all, "OK: 2 pass on 1 device (1 emulated) of 1 host\n");
    assert_contains(HSATEST("report", "2.json").out, "no report for shard 1/2");
}
