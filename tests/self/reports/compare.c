/* `hsatest report` on an earlier report and a later one. */
#include "tests/self/reports/samples.h"

static outcome compare_times(double before, double now, double spread)
{
    REPORT("old.json", "a", "", timed("conv2d", 0, before, spread));
    REPORT("new.json", "b", "", timed("conv2d", 0, now, spread));
    return HSATEST("report", "--compare", "old.json", "new.json");
}

TEST(a_regression_fails)
{
    outcome result = compare_times(1e-3, 1.3e-3, 1e-5);
    assert_status(result, 1);
    assert_contains(result.out,
                    "Regressions\n  conv2d on b gpu:0: 1.30 ms, was 1.00 ms: 1.30 times slower\n");
}

TEST(an_improvement_is_shown_and_passes)
{
    outcome result = compare_times(2e-6, 0.5e-6, 1e-8);
    assert_status(result, 0);
    assert_contains(result.out,
                    "Improvements\n  conv2d on b gpu:0: 500 ns, was 2.00 us: 4.00 times faster\n");
}

TEST(a_change_within_the_noise_passes)
{
    outcome result = compare_times(1e-3, 1.3e-3, 0.2e-3);
    assert_status(result, 0);
    assert_contains(result.out, "1 of 1 time moved by no more than the noise or 10%");
}

TEST(a_few_samples_are_trusted_less)
{
    assert_status(compare_times(1e-3, 1.3e-3, 0.12e-3), 1);
    assert_status(RUN("sed", "-i", "s/\"bytes\"/\"samples\": 3, &/", "new.json"), 0);
    assert_status(HSATEST("report", "--compare", "old.json", "new.json"), 0);
}

TEST(the_spread_of_repeats_is_noise)
{
    REPORT("old.json", "a", "", timed("a", 0, 0.7, 0), timed("a", 0, 1, 0), timed("a", 0, 1.4, 0));
    REPORT("new.json", "a", "", timed("a", 0, 1.3, 0));
    assert_status(HSATEST("report", "old.json", "new.json"), 0);
}

TEST(the_threshold_can_be_set)
{
    assert_status(compare_times(1e-3, 1.05e-3, 0), 0);
    assert_status(HSATEST("report", "--threshold", "2", "--compare", "old.json", "new.json"), 1);
}

TEST(two_runs_on_one_device_are_compared_without_being_asked)
{
    REPORT("old.json", "a", "", timed("conv2d", 0, 1e-3, 0));
    REPORT("new.json", "a", "", timed("conv2d", 0, 2e-3, 0));
    assert_status(HSATEST("report", "old.json", "new.json"), 1);
    assert_status(HSATEST("report", "new.json", "old.json"), 0);
    assert_status(HSATEST("report", "old.json", "old.json"), 0);
}

TEST(two_hosts_are_merged_with_a_hint)
{
    compare_times(1e-3, 2e-3, 0);
    outcome result = HSATEST("report", "old.json", "new.json");
    assert_status(result, 0);
    assert_contains(result.err, "--compare OLD NEW");
}

TEST(one_gpu_of_many_that_got_slower_is_a_regression)
{
    for (unsigned i = 0; i < 4; i++) {
        REPORT(text("old/%u.json", i), text("n%u", i), "", timed("conv2d", 0, 1e-3, 0));
        REPORT(text("new/%u.json", i), text("n%u", i), "", timed("conv2d", 0, i == 2 ? 2e-3 : 1e-3, 0));
    }
    outcome result = HSATEST("report", "--compare", "old", "new");
    assert_status(result, 1);
    assert_contains(result.out,
                    "Regressions\n  conv2d on n2 gpu:0: 2.00 ms, was 1.00 ms: 2.00 times slower\n\n");
}

TEST(a_new_failure_is_a_regression_and_an_old_one_is_forgiven)
{
    REPORT("good.json", "a", "", verdict("add", 0, "pass", ""));
    REPORT("bad.json", "a", "", verdict("add", 0, "timeout", "hangs"));
    assert_contains(HSATEST("report", "--compare", "good.json", "bad.json").out,
                    "add on a gpu:0: timeout, was pass");
    assert_status(HSATEST("report", "--compare", "bad.json", "good.json"), 0);
}

TEST_LOOP(comparing_nothing_is_no_pass, 2)
{
    REPORT("old.json", "a", "", timed("conv2d", 0, 1e-3, 0));
    if (_i == 0)
        REPORT("new.json", "a", "", timed("sobel7x7", 0, 1e-3, 0));
    else
        REPORT("new.json", "a", "\"devices\": [{\"name\": \"gpu:0\", \"emulated\": true}],",
               timed("conv2d", 0, 1e-3, 0));
    outcome result = HSATEST("report", "--compare", "old.json", "new.json");
    assert_status(result, 1);
    assert_contains(result.out, "1 earlier time found nothing to compare with");
}

static const char *two_measurements(double second)
{
    return text(
        "{\"case\": \"copy\", \"settings\": \"gpus=1\", \"device\": \"gpu:0\", \"status\": \"pass\", "
        "\"measurements\": "
        "[{\"label\": \"small\", \"median_seconds\": 1}, {\"label\": \"large\", \"median_seconds\": %g}]}",
        second);
}

TEST(each_measurement_of_a_case_is_compared)
{
    REPORT("old.json", "a", "", two_measurements(2));
    REPORT("new.json", "a", "", two_measurements(3));
    assert_contains(HSATEST("report", "old.json", "new.json").out,
                    "Regressions\n  copy [gpus=1, large] on a gpu:0: 3.00 s");
}
