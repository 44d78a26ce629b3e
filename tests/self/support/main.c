/* The main function of every Check suite. CK_RUN_CASE=NAME runs one test. */
#include "tests/self/support/support.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a hang should reach this, even under sanitizers on a busy machine. */
#define TEST_DEADLINE_SECONDS 300

static Suite *suite;
static char *scratch_root;

static void enter_empty_folder(void)
{
    g_autofree char *folder = g_build_filename(scratch_root, "XXXXXX", NULL);
    ck_assert(g_mkdtemp(folder) && chdir(folder) == 0);
}

void register_test(const TTest *test, int rounds)
{
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, TEST_DEADLINE_SECONDS);
    tcase_add_checked_fixture(group, enter_empty_folder, NULL);
    tcase_add_loop_test(group, test, 0, rounds);
    suite_add_tcase(suite, group);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

int main(void)
{
    scratch_root = g_dir_make_tmp("hsatest-self-XXXXXX", NULL);
    if (!suite || !scratch_root)
        return EXIT_FAILURE;
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    /* Check itself counts a run of no tests as a success. */
    int status =
        srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    srunner_free(runner);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return status;
}
