/* What a checked run says that it checked, and what suppressions take out of its findings. */
#include "tests/self/checkers/corpus.h"

#include <signal.h>

static const char racy[] = "/*!\n[config]\n[test]\nkernel_name: elect\nglobal_size: 128\nlocal_size: 128\n"
                           "arg_in: 0 buffer int[128] repeat 0\n!*/\n"
                           "static void scribble(local int *place, int value) { *place = value; }\n"
                           "kernel void elect(global int *out)\n{\n"
                           "    local int winner;\n"
                           "    scribble(&winner, get_local_id(0) / 64);\n"
                           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                           "    out[get_local_id(0)] = winner;\n}\n";

static outcome run_with(const char *suppressions)
{
    write_file("racy.cl", racy);
    write_file("known.supp", suppressions);
    return HSATEST("run", "racy.cl", "--device", "emu", "--check", "--suppressions", "known.supp", "--json",
                   "report.json");
}

static const char *const covering[] = {
    "race:elect",     "race:^scribble$", "race:racy.cl",
    "race:racy.cl:9", "all:el*t",        "\xef\xbb\xbf# known\r\n\r\n RACE : Elect # for now\r\n",
};

TEST_LOOP(a_suppressed_finding_is_counted_and_does_not_fail, G_N_ELEMENTS(covering))
{
    outcome result = run_with(covering[_i]);
    assert_status(result, 0);
    ck_assert(g_str_has_suffix(result.out, "checked 1 dispatch: 0 findings, 1 suppressed\n"));
    ck_assert_str_eq(result.err, "");
    json_t *first = read_result();
    ck_assert_int_eq(member_number(first, "dispatches"), 1);
    assert_contains(member_text(json_array_get(json_object_get(first, "suppressed"), 0), "suppressed_by"),
                    "known.supp:");
}

TEST(other_kinds_names_and_lines_are_not_suppressed)
{
    outcome result = run_with("bounds:elect\nrace:^lect\nrace:elec$\nrace:racy.cl:1\nrace:9\n");
    assert_status(result, 1);
    assert_contains(result.out, "--suppressions known.supp");
    assert_contains(result.err, "nothing matched known.supp:1, known.supp:2, ");
}

static const char *const refused[][2] = {
    {"race:a\n\nelect\n", "known.supp:3: 'elect' is not of the form KIND:PATTERN"},
    {"typo:elect\n", "known.supp:1: unknown kind of finding 'typo'"},
    {"# all\r\nrace:\r\n", "known.supp:2: no pattern follows 'race:'"},
};

TEST_LOOP(a_bad_suppression_is_refused_by_its_line, G_N_ELEMENTS(refused))
{
    outcome result = run_with(refused[_i][0]);
    assert_status(result, 2);
    assert_contains(result.err, refused[_i][1]);
}

TEST(suppressions_need_a_check_and_a_file_and_are_never_overwritten)
{
    write_file("known.supp", "race:a\n");
    assert_status(HSATEST("emulate", "--suppressions", "known.supp", "--", "true"), 2);
    assert_status(HSATEST("emulate", "--check", "--suppressions", "absent", "--", "true"), 2);
    assert_status(
        HSATEST("emulate", "--check", "--suppressions", "known.supp", "--json", "./known.supp", "--", "true"),
        2);
    ck_assert_str_eq(read_file("known.supp"), "race:a\n");
}

TEST(a_program_that_launches_nothing_is_said_to)
{
    outcome result = HSATEST("emulate", "--check=race", "--seed", "7", "--", "true");
    assert_status(result, 0);
    ck_assert_str_eq(result.err, "hsatest: checked 0 dispatches for race: 0 findings, seed 7\n");
}

TEST(the_dispatches_of_children_count_though_the_program_is_killed)
{
    write_file("racy.cl", racy);
    outcome result = HSATEST(
        "emulate", "--check=bounds", "--", "sh", "-c",
        "for i in 1 2; do \"$0\" run racy.cl --device gpu --foreground; done; kill -9 $$", HSATEST_PROGRAM);
    assert_status(result, 128 + SIGKILL);
    assert_contains(result.err, "checked 2 dispatches for bounds: 0 findings");
}

TEST(processes_that_outlive_the_program_are_mentioned)
{
    outcome result = HSATEST("emulate", "--check", "--", "sh", "-c",
                             "tail --pid=$PPID -s 0.1 -f /dev/null >/dev/null 2>&1 &");
    assert_contains(result.err, "sh left processes running");
}

TEST(a_translator_that_outlives_the_program_is_not_mentioned)
{
    outcome result = HSATEST("emulate", "--check", "--", "sh", "-c",
                             "ln -s \"$(command -v tail)\" " HT_EMU_TRANSLATOR ";"
                             "./" HT_EMU_TRANSLATOR " --pid=$PPID -s 0.1 -f /dev/null >/dev/null 2>&1 &"
                             "until grep -q " HT_EMU_TRANSLATOR_TASK " /proc/$!/comm; do :; done");
    assert_status(result, 0);
    ck_assert_ptr_null(strstr(result.err, "left processes running"));
}
