/* Each case has a process: statuses, deadlines, interruptions, and what is printed. */
#include "tests/self/harness/common.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static const struct {
    const char *how, *known, *status, *message;
    int exit_status;
} endings[] = {
    {"pass", "0", "pass", "", 0},
    {"fail", "0", "fail", "it fails", 1},
    {"unequal", "0", "fail", "2 + 2 is 4 (0x4), but should be 5", 1},
    {"skip", "0", "skip", "it lacks something", 77},
    {"crash", "0", "crash", "killed by SIGABRT (Aborted) in the case's own code", 1},
    {"exit", "0", "crash", "exited with status 0", 1},
    {"pass", "1", "xpass", "a known fault", 1},
    {"fail", "1", "xfail", "a known fault", 0},
    {"crash", "1", "xfail", "SIGABRT", 0},
    {"skip", "1", "skip", "", 77},
};

TEST_LOOP(each_ending_has_its_status, G_N_ELEMENTS(endings))
{
    assert_status(RUN_ONE(host_case("ends"), "--set", text("how=%s", endings[_i].how), "--set",
                          text("known=%s", endings[_i].known)),
                  endings[_i].exit_status);
    assert_result(0, endings[_i].status, endings[_i].message);
    assert_contains(result_text(0, "output"), "printed by the case");
}

static void wait_for_two_pids(void)
{
    while (!g_file_test("pids", G_FILE_TEST_EXISTS) ||
           strchr(read_file("pids"), '\n') == strrchr(read_file("pids"), '\n'))
        g_usleep(10000);
}

/* A zombie is as good as gone: in a container, nothing may be there to reap it. */
static bool is_running(long pid)
{
    g_autofree char *status = NULL;
    return g_file_get_contents(text("/proc/%ld/stat", pid), &status, NULL, NULL) && !strstr(status, ") Z ");
}

/* Check's own deadline ends this if one stays. */
static void wait_until_all_are_gone(void)
{
    char *next = (char *)read_file("pids");
    for (long pid; (pid = strtol(next, &next, 10));)
        while (is_running(pid))
            g_usleep(10000);
}

static bool has_timed_out(size_t index)
{
    return g_str_equal(result_text(index, "status"), "timeout");
}

TEST(a_hang_or_a_crash_is_one_result_and_the_run_goes_on)
{
    /* On a slow machine the deadline may pass before a case has got anywhere, so it grows until none does. */
    outcome run;
    unsigned seconds = 0;
    do {
        seconds = 2 * seconds + 1;
        remove("pids");
        run = RUN_ONE(host_case("ends/hang"), host_case("ends/crash"), host_case("ends/pass"),
                      text("--timeout=%u", seconds));
        assert_status(run, 1);
    } while (!g_file_test("pids", G_FILE_TEST_EXISTS) || has_timed_out(1) || has_timed_out(2));
    assert_result(0, "timeout",
                  text("no verdict within %u s; it was stopped in the case's own code", seconds));
    assert_result(1, "crash", "");
    assert_result(2, "pass", "");
    assert_contains(run.out, "1 passed, 1 timed out, 1 crashed");
    wait_until_all_are_gone();
}

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

static void restore_hangup(void *unused G_GNUC_UNUSED)
{
    signal(SIGHUP, SIG_DFL);
}

TEST_LOOP(an_interruption_leaves_a_report_and_no_process, G_N_ELEMENTS(interruptions))
{
    const char *argv[] = {text(HSATEST_PROGRAM),  "run",
                          "--device=emu",         "--json=report.json",
                          host_case("ends/pass"), host_case("ends/hang"),
                          host_case("ends/fail"), NULL};
    GPid pid;
    ck_assert(g_spawn_async(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                            restore_hangup, NULL, &pid, NULL));
    wait_for_two_pids();
    kill(pid, interruptions[_i]);
    int status;
    waitpid(pid, &status, 0);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == interruptions[_i]);
    wait_until_all_are_gone();

    const json_t *report = read_json("report.json");
    ck_assert(json_is_true(json_object_get(report, "interrupted")));
    ck_assert_int_eq(json_integer_value(json_object_get(report, "not_run")), 2);
    ck_assert_uint_eq(json_array_size(results()), 1);
    assert_result(0, "pass", "");
}

TEST(a_skip_beside_a_pass_is_counted_as_a_skip)
{
    outcome run = RUN_ONE(host_case("ends/skip"), host_case("ends/pass"));
    assert_status(run, 0);
    assert_contains(run.out, "1 passed, 1 skipped");
}

TEST(only_the_end_of_a_flood_is_kept)
{
    assert_status(RUN_ONE(host_case("ends"), "--set=how=flood"), 0);
    ck_assert_uint_lt(strlen(result_text(0, "output")), 100000);
}

TEST(output_is_shown_for_a_failure_or_on_request)
{
    assert_lacks(RUN_ONE(host_case("ends")).out, "printed by the case");
    assert_contains(RUN_ONE(host_case("ends"), "--verbose").out, "| printed by the case");
    assert_contains(RUN_ONE(host_case("ends/fail")).out, "| printed by the case");
}

TEST(in_the_foreground_a_case_is_the_process_itself)
{
    assert_status(HSATEST("run", "--device=emu", "--foreground", host_case("ends/crash")), 128 + SIGABRT);
    assert_status(HSATEST("run", "--device=emu", "--foreground", host_case("raw_copy")), 0);
    outcome run = HSATEST("run", "--device=emu", "--foreground", host_case("ends/fail"));
    assert_status(run, 1);
    assert_contains(run.out, "printed by the case\nfail\n    host.c:");
    assert_status(HSATEST("run", "--device=emu", "--foreground", host_case("ends")), 2);
}

TEST(the_seed_is_always_printed)
{
    outcome run = RUN_ONE(host_case("ends"));
    json_int_t seed = json_integer_value(json_object_get(read_json("report.json"), "seed"));
    ck_assert(g_str_has_prefix(run.out, text("seed %" JSON_INTEGER_FORMAT ",", seed)));
    RUN_ONE(host_case("odd_seeds"), "--seed=18446744073709551615");
    assert_contains(result_text(0, "output"), "seed 18446744073709551615");
    ck_assert_str_eq(result_text(0, "seed"), "18446744073709551615");
}

TEST(a_terminal_gets_colour_and_progress_and_a_pipe_does_not)
{
    const char *command =
        text("TERM=xterm NO_COLOR= '%s' run --device emu --exact '%s'", HSATEST_PROGRAM, host_case("ends"));
    const char *on_terminal = RUN("script", "-qec", command, "/dev/null").out;
    assert_contains(on_terminal, "\033[32mpass");
    assert_contains(on_terminal, "[0/1] ends\r\033[K");
    ck_assert_ptr_null(strpbrk(RUN("sh", "-c", command).all, "\033\r"));
}

TEST(a_replay_leaves_out_what_was_meant_for_other_cases)
{
    assert_status(
        RUN_ONE(kernel_case("add_one"), host_case("parameters"), "--set=Small=1", "--set=kernel=no_write"),
        1);
    assert_status(RUN("sh", "-c", text("%s --json report.json", result_text(0, "replay"))), 1);
    assert_result(0, "fail", "never written");
}

TEST(hostile_names_and_messages_stay_text)
{
    outcome run = RUN_ON_EMULATOR(host_case("ends/..*"), "--set=text=\033[2J'\"$(touch y)\xfe");
    assert_status(run, 1);
    ck_assert(g_utf8_validate(run.all, -1, NULL) && !strchr(run.all, '\033'));
    const char *name = result_text(0, "case"), *message = result_text(0, "message");
    assert_contains(name, "<a b=\"c\">&'$(touch x)\t\033[31m\xef\xbf\xbd");

    assert_status(RUN("bash", "-c", text("%s --json report.json", result_text(0, "replay"))), 1);
    ck_assert_str_eq(result_text(0, "case"), name);
    ck_assert_str_eq(result_text(0, "message"), message);
    ck_assert(!g_file_test("x", G_FILE_TEST_EXISTS) && !g_file_test("y", G_FILE_TEST_EXISTS));
}
