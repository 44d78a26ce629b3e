/* Inputs at and past the stated limits, and small ones that ask for much, under caps on memory and CPU time.
 */
#include "tests/self/support/support.h"

#include <stdio.h>

/* The most is taken by a report's header: 16 MiB of empty objects make a tree of 1.3 GB. */
#define MEMORY_CAP "--data=1610612736"
#define CPU_CAP "--cpu=30"

#define REPORT "{\"format\": 1, "
#define RESULT "{\"case\": \"a\", \"device\": \"gpu:0\", \"status\": \"pass\""
#define CONFIG "[program source]\nkernel void k() {}\n[config]\nkernel_name: k\n"
#define FAILS_AT_ONCE "run", "--device=gpu:99", "--exact", "conv2d"

/* In `text`, $ stands for the number of the copy. */
typedef struct piece {
    const char *text;
    unsigned copies;
} piece;

typedef struct trial {
    const char *file;
    piece pieces[5];
    const char *arguments[6]; /* the file follows them */
    int status;
    const char *message;
} trial;

static const trial trials[] = {
    {"a.program_test", {{CONFIG, 1}, {"[test]\nname: same\n", 100000}}, {"list"}, 0, "a/same (test 100000)"},
    {"a.program_test", {{CONFIG, 1}, {"[test]\n", 100001}}, {"list"}, 2, "100000 tests at most"},
    {"a.program_test",
     {{CONFIG, 1}, {"[test]\narg_in: 255 int 1\narg_out: 254 buffer int[1] 1\n", 100000}},
     {"list"},
     2,
     "argument 0"},
    {"a.program_test",
     {{CONFIG "[test]\narg_in: 0 buffer long[4000000] \\\n", 1}, {"1 2 3 4 \\\n", 1000000}},
     {"list"},
     0,
     "a/test 1"},
    {"a.program_test",
     {{CONFIG "[test]\narg_in: 0 buffer long16[99999999999] repeat 1\n", 1}},
     {"list"},
     2,
     "a length from 1 to"},
    {"a.cl", {{"/*! */", 1000000}}, {"list"}, 2, "there are no tests"},
    {"a.cl", {{"/*!\n", 1000000}}, {"list"}, 2, "there are no tests"},

    {"a/params.txt", {{"case=conv2d\n", 1}, {"key$=1\n", 1000}}, {"list", "a"}, 2, "more than 1000 keys"},
    {"a/params.txt", {{"case=conv2d\n", 1}, {"\n", 1 << 20}}, {"list", "a"}, 2, "limit of 1048576 bytes"},

    {"a.txt", {{"case$ gfx90a\n", 900000}}, {FAILS_AT_ONCE, "--baseline"}, 1, "gpu:99"},
    {"a.txt", {{"case$*\n", 10001}}, {FAILS_AT_ONCE, "--baseline"}, 2, "more than 10000 cases are globs"},
    {"a.txt", {{"a", 4097}}, {FAILS_AT_ONCE, "--baseline"}, 2, "longer than 4096 bytes"},

    {"a.json", {{REPORT "\"results\": [", 1}, {"[", 1000000}}, {"report"}, 2, "depth"},
    {"a.json", {{REPORT "\"a\": [", 1}, {"{},", 6000000}}, {"report"}, 2, "beside the results"},
    {"a.json",
     {{REPORT "\"results\": [" RESULT ", \"a\": [", 1}, {"{},", 1300000}, {"{}]}]}", 1}},
     {"report"},
     0,
     "1 pass"},
    {"a.json",
     {{REPORT "\"shard\": {\"index\": 2, \"count\": 1000000}, \"results\": []}", 1}},
     {"report"},
     1,
     "3/1000000 to 1000000/1000000"},
    {"a.json",
     {{REPORT "\"results\": [", 1},
      {"{\"case\": \"c$\", \"device\": \"gpu:$\", \"status\": \"fail\", \"message\": \"m$\"},", 30000},
      {RESULT "}]}", 1}},
     {"report", "--html=a.html", "--junit=a.xml"},
     1,
     "30000 fail"},
    /* A long text that each of many small items would copy. */
    {"a.json",
     {{REPORT "\"results\": [], \"host\": \"", 1},
      {"h", 1000000},
      {"\", \"devices\": [", 1},
      {"{\"name\": \"$\"},", 10000},
      {"{}]}", 1}},
     {"report"},
     2,
     "\"host\" is longer than"},
    {"a.json",
     {{REPORT "\"results\": [" RESULT ", \"settings\": \"", 1},
      {"s", 1000000},
      {"\", \"measurements\": [", 1},
      {"{\"label\": \"$\", \"median_seconds\": 1},", 10000},
      {"{\"median_seconds\": 1}]}]}", 1}},
     {"report"},
     2,
     "\"settings\" is longer than"},
    {"a.json",
     {{REPORT "\"results\": [" RESULT "}]}", 1}},
     {"report", "--expect-nodes=n[1-999999999]"},
     2,
     "1000000 hosts"},
};

static void write_pieces(const trial *t)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    for (const piece *p = t->pieces; p < t->pieces + G_N_ELEMENTS(t->pieces) && p->text; p++) {
        g_auto(GStrv) parts = g_strsplit(p->text, "$", -1);
        for (unsigned copy = 0; copy < p->copies; copy++) {
            g_string_append(contents, parts[0]);
            for (char **part = parts + 1; *part; part++)
                g_string_append_printf(contents, "%u%s", copy, *part);
        }
    }
    write_file(t->file, contents->str);
}

static outcome run_capped(const char *const *arguments, const char *last)
{
    const char *command[16] = {"prlimit", MEMORY_CAP, CPU_CAP, HSATEST_PROGRAM}, **next = command + 4;
    while (*arguments)
        *next++ = *arguments++;
    *next = last;
    return run_argv(command);
}

TEST_LOOP(large_text_is_served_or_refused_within_the_caps, G_N_ELEMENTS(trials))
{
    const trial *t = &trials[_i];
    write_pieces(t);
    outcome run = run_capped(t->arguments, strchr(t->file, '/') ? NULL : t->file);
    assert_status(run, t->status);
    assert_contains(run.all, t->message);
}

TEST(a_glob_with_many_stars_takes_no_longer)
{
    g_autofree char *name = g_strnfill(100, 'a');
    const char *glob = "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b*a";
    write_file("a.program_test", text(CONFIG "need_image_support: true\n[test]\nname: %s\n", name));
    write_file("a.txt", glob);
    assert_status(
        run_capped((const char *[]){"run", "--device=emu", "--baseline=a.txt", NULL}, "a.program_test"), 77);
}

TEST(an_endless_file_is_cut_off)
{
    outcome run = run_capped((const char *[]){FAILS_AT_ONCE, "--baseline", NULL}, "/dev/zero");
    assert_status(run, 2);
    assert_contains(run.all, "larger than the limit");
}

TEST(an_array_header_is_not_believed)
{
    const char *header = "{'descr': '|u1', 'fortran_order': False, 'shape': (1000000, 1000000)}\n";
    FILE *file = fopen("a.npy", "wb");
    fprintf(file, "\x93NUMPY\x01%c%c%c%s", 0, (int)strlen(header), 0, header);
    fclose(file);
    outcome run =
        run_capped((const char *[]){"run", "--device=emu", "sobel7x7", NULL}, "--input=input=a.npy");
    assert_status(run, 2);
    assert_contains(run.all, "truncated");
}
