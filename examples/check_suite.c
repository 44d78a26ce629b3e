/* The wrapper in a Check suite of your own. Check forks for each test, so HSA starts in the fixture. */
#include <check.h>
#include <hsatest/hsa.h>

static ht_error error;
static ht_runtime *runtime;
static ht_memory *memory;

#define MUST(call) ck_assert_msg(call, "%s", error.message)

static void set_up(void)
{
    runtime = ht_runtime_open(&error);
    MUST(runtime);
    ht_agent *gpu = ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &error);
    MUST(gpu);
    memory = ht_memory_alloc(gpu, HT_MEMORY_DEVICE, 4096, &error);
    MUST(memory);
}

static void tear_down(void)
{
    ht_runtime_close(runtime);
}

START_TEST(device_memory_keeps_what_was_written)
{
    char text[] = "through the GPU and back", copy[sizeof text] = "";
    MUST(ht_memory_write(memory, 101, text, sizeof text, &error));
    MUST(ht_memory_read(memory, 101, copy, sizeof copy, &error));
    ck_assert_str_eq(copy, text);
}
END_TEST

START_TEST(a_write_past_the_end_is_refused)
{
    ck_assert(!ht_memory_write(memory, 4095, "ab", 2, &error));
    ck_assert_int_eq(error.kind, HT_ERROR_INPUT);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("memory");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, device_memory_keeps_what_was_written);
    tcase_add_test(tests, a_write_past_the_end_is_refused);
    Suite *suite = suite_create("wrapper");
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
