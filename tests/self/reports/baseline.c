#include "ctest/report/baseline.h"
#include "tests/self/support/support.h"

#define GFX90A "gfx90a:sramecc+:xnack-"
#define OLD_RUNTIME "ROCr 1.5.0"

static const char *reason(const char *lines, const char *name, const char *target, const char *runtime)
{
    write_file("known.txt", lines);
    ht_error error;
    g_autoptr(ht_baseline) baseline = ht_baseline_load("known.txt", &error);
    ck_assert_msg(baseline, "%s", error.message);
    const char *found = ht_baseline_reason(baseline, name, target, runtime);
    return found ? text("%s", found) : NULL;
}

TEST(a_name_covers_itself_and_all_below_it)
{
    ck_assert(reason("conv2d", "conv2d", GFX90A, OLD_RUNTIME));
    ck_assert(reason("conv2d", "conv2d/log", GFX90A, OLD_RUNTIME));
    ck_assert(!reason("conv2d", "conv2d_more", GFX90A, OLD_RUNTIME));
    ck_assert(!reason("conv2d/log", "conv2d", GFX90A, OLD_RUNTIME));
    ck_assert(reason("runtime/*/wrap", "runtime/queues/wrap", GFX90A, OLD_RUNTIME));
    ck_assert(reason("\"a.cl/say \"\"hi\"\" # 2\" *", "a.cl/say \"hi\" # 2", GFX90A, OLD_RUNTIME));
}

TEST(an_equals_sign_names_one_case_alone)
{
    ck_assert(reason("=conv2d gfx90a", "conv2d", GFX90A, OLD_RUNTIME));
    ck_assert(!reason("=conv2d", "conv2d/log", GFX90A, OLD_RUNTIME));
    ck_assert(reason("=\"a * b\"", "a * b", GFX90A, OLD_RUNTIME));
    ck_assert(!reason("=\"a * b\"", "a + b", GFX90A, OLD_RUNTIME));
}

TEST(target_and_runtime_narrow_a_line)
{
    ck_assert(reason("a GFX90A 1.5", "a", GFX90A, OLD_RUNTIME));
    ck_assert(reason("a gfx9* 1.5.*", "a", GFX90A, OLD_RUNTIME));
    ck_assert(reason("a gfx1030\na gfx90a", "a", GFX90A, OLD_RUNTIME));
    ck_assert(reason("a opencl", "a", "", "PoCL 3.1"));
    ck_assert(!reason("a gfx90", "a", GFX90A, OLD_RUNTIME));
    ck_assert(!reason("a gfx90a", "a", "", "PoCL 3.1"));
    ck_assert(!reason("a * 1.1", "a", GFX90A, "ROCr 1.14.0"));
}

TEST(the_reason_is_the_comment_however_the_file_was_saved)
{
    ck_assert_str_eq(reason("\xef\xbb\xbf# hsatest baseline 1\r\n\r\n  a\tgfx90a  # it's stuck \r\n", "a",
                            GFX90A, OLD_RUNTIME),
                     "it's stuck (known.txt:3)");
}

static const char *const bad_lines[][2] = {
    {"a gfx90a 1.5 stuck", "more than three fields"},
    {"a hangs", "'hangs' is not a target"},
    {"a * rocm5", "not a runtime version"},
    {"\"a b", "not closed"},
    {"\"a\"b", "whole field"},
    {"a,gfx90a,1.5", "separated by spaces"},
    {"= a", "must follow '='"},
    {"# hsatest baseline 2", "only version 1"},
};

TEST_LOOP(a_mistake_gets_its_line, G_N_ELEMENTS(bad_lines))
{
    const char *lines = text("fine\n%s\n", bad_lines[_i][0]);
    ht_error error;
    ck_assert(!ht_baseline_parse("known.txt", lines, strlen(lines), &error));
    ck_assert_int_eq(error.kind, HT_ERROR_INPUT);
    assert_contains(error.message, "known.txt:2: ");
    assert_contains(error.message, bad_lines[_i][1]);
}

static ht_status after_baseline(const char *name, ht_status status, ht_cause cause)
{
    static const ht_device_ref device = {.info = {.target = GFX90A, .runtime = OLD_RUNTIME}};
    g_autoptr(ht_baseline) baseline = ht_baseline_parse("known.txt", "a*", 2, NULL);
    g_autoptr(ht_result) result = ht_result_new(name, &device);
    ht_result_set(result, status, cause, "what happened");
    ht_baseline_apply(baseline, result);
    return result->status;
}

TEST(only_real_verdicts_of_listed_cases_change)
{
    ck_assert_int_eq(after_baseline("a", HT_FAIL, HT_CAUSE_CHECK), HT_XFAIL);
    ck_assert_int_eq(after_baseline("a", HT_TIMEOUT, HT_CAUSE_DEVICE), HT_XFAIL);
    ck_assert_int_eq(after_baseline("a", HT_CRASH, HT_CAUSE_DEVICE), HT_XFAIL);
    ck_assert_int_eq(after_baseline("a", HT_PASS, HT_CAUSE_NONE), HT_XPASS);
    ck_assert_int_eq(after_baseline("a", HT_SKIP, HT_CAUSE_NONE), HT_SKIP);
    ck_assert_int_eq(after_baseline("a", HT_FAIL, HT_CAUSE_MISSING), HT_FAIL);
    ck_assert_int_eq(after_baseline("a", HT_FAIL, HT_CAUSE_INPUT), HT_FAIL);
    ck_assert_int_eq(after_baseline("a", HT_FAIL, HT_CAUSE_HOST), HT_FAIL);
    ck_assert_int_eq(after_baseline("b", HT_FAIL, HT_CAUSE_CHECK), HT_FAIL);
}
