/* The differential test: generated kernels must give the same results on the emulator as on the host. */
#include "tests/self/differential/builds.h"
#include "tests/self/differential/kernels.h"

#include <err.h>
#include <glib/gstdio.h>
#include <stdio.h>

static int first_seed, seed_count = 100, batch_size = 50;
static char *only_build, *given_source, *fault, *folder;
static gboolean keep_code;

static unsigned runs, failures, refusals;

/* Consecutive seeds, in one source file. */
typedef struct batch {
    unsigned first, count;
    const buffer *expected;
} batch;

static char *write_source(const char *prefix, unsigned first, unsigned count)
{
    if (given_source)
        return g_strdup(given_source);
    char *path = g_strdup_printf("%s/%s%u.cl", folder, prefix, first);
    g_autofree char *text = generate_source(first, count);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error))
        errx(2, "%s", error->message);
    return path;
}

static char *compile_batch(const build *how, batch kernels, const char *code)
{
    g_autofree char *source = write_source("batch-", kernels.first, kernels.count);
    char *problem = compile(how, source, code);
    if (!given_source)
        g_remove(source);
    return problem;
}

static void report(const char *verdict, const build *how, unsigned seed, const char *what,
                   const char *problem)
{
    g_autofree char *source = write_source("k", seed, 1);
    printf("%s seed %u, %s, %s: %s\n  replay: %s --seed %u --build %s --source %s\n", verdict, seed,
           build_name(how), what, problem, g_get_prgname(), seed, build_name(how), source);
}

static void compare(const build *how, unsigned seed, const char *what, const buffer *actual,
                    const buffer *expected, bool nans_are_equal)
{
    g_autofree char *difference = describe_difference(actual, expected, nans_are_equal);
    if (difference) {
        failures++;
        report("FAIL", how, seed, what, difference);
    }
}

/* A kernel that faults takes its process with it, so the rest get another. Its output is the expected one. */
static GByteArray *run_all(const build *how, const char *simd, const char *code, batch kernels)
{
    GByteArray *outputs = g_byte_array_new();
    for (unsigned done = 0; done < kernels.count; done++) {
        g_autofree char *problem =
            execute(how, simd, fault, code, kernels.first + done, kernels.count - done, outputs);
        done = outputs->len / sizeof(buffer);
        if (problem || done < kernels.count) {
            done = MIN(done, kernels.count - 1);
            failures++;
            report("FAIL", how, kernels.first + done, simd, problem ? problem : "no output");
            g_byte_array_append(outputs, (const guint8 *)&kernels.expected[done], sizeof(buffer));
        }
    }
    return outputs;
}

static void check_code(const build *how, const char *code, batch kernels)
{
    const char *const *paths = simd_paths();
    g_autoptr(GByteArray) first = run_all(how, *paths, code, kernels);
    const buffer *portable = (const buffer *)first->data;
    for (unsigned i = 0; i < kernels.count; i++)
        compare(how, kernels.first + i, "against the host", &portable[i], &kernels.expected[i], true);
    while (*++paths) {
        g_autoptr(GByteArray) other = run_all(how, *paths, code, kernels);
        g_autofree char *what = g_strdup_printf("%s against portable", *paths);
        for (unsigned i = 0; i < kernels.count; i++)
            compare(how, kernels.first + i, what, (const buffer *)other->data + i, &portable[i], false);
    }
    runs += kernels.count;
}

/* Halves a batch on which the compiler breaks down, until the kernel that it cannot build stands alone. */
static void check_build(const build *how, batch kernels)
{
    g_autofree char *code =
        g_strdup_printf("%s/%u,%u,%s.co", folder, kernels.first, kernels.count, build_name(how));
    g_autofree char *problem = compile_batch(how, kernels, code);
    unsigned half = kernels.count / 2;
    if (!problem) {
        check_code(how, code, kernels);
        if (!keep_code)
            g_remove(code);
    } else if (half) {
        check_build(how, (batch){kernels.first, half, kernels.expected});
        check_build(how, (batch){kernels.first + half, kernels.count - half, kernels.expected + half});
    } else {
        refusals++;
        report("UNBUILT", how, kernels.first, "the compiler failed", problem);
    }
}

static GByteArray *run_on_host(batch kernels)
{
    g_autofree char *code = g_strdup_printf("%s/host-%u.so", folder, kernels.first);
    GByteArray *outputs = g_byte_array_new();
    g_autofree char *problem = compile_batch(NULL, kernels, code);
    if (problem || (problem = execute(NULL, NULL, NULL, code, kernels.first, kernels.count, outputs)))
        errx(2, "on the host, at seed %zu or in its batch: %s", kernels.first + outputs->len / sizeof(buffer),
             problem);
    g_remove(code);
    return outputs;
}

static void check_batch(batch kernels, const build *chosen)
{
    g_autoptr(GByteArray) expected = run_on_host(kernels);
    kernels.expected = (const buffer *)expected->data;
    for (unsigned i = 0; i < (chosen ? 1 : BUILDS_PER_BATCH); i++) {
        build how = chosen ? *chosen : build_for(kernels.first / batch_size, i);
        unsigned before = failures;
        check_build(&how, kernels);
        printf("seeds %u to %u, %s: %s\n", kernels.first, kernels.first + kernels.count - 1, build_name(&how),
               failures == before ? "equal" : "DIFFERENT");
    }
}

static void parse_options(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &first_seed, "The first kernel; 0 by default", "N"},
        {"count", 0, 0, G_OPTION_ARG_INT, &seed_count, "How many kernels; 100 by default", "N"},
        {"batch", 0, 0, G_OPTION_ARG_INT, &batch_size, "Kernels in one source file; 50 by default", "N"},
        {"build", 0, 0, G_OPTION_ARG_STRING, &only_build, "Build only so: clang-19,O2,gfx1100,v5,wave32",
         "HOW"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &given_source, "Take the one kernel from this file", "FILE"},
        {"inject", 0, 0, G_OPTION_ARG_STRING, &fault, "Give the GPU a fault", "FAULT"},
        {"folder", 0, 0, G_OPTION_ARG_FILENAME, &folder,
         "Where failing sources stay; 'differential' by default", "DIR"},
        {"keep-code", 0, 0, G_OPTION_ARG_NONE, &keep_code, "Leave the code objects there too", NULL},
        {0},
    };
    g_set_prgname(argv[0]);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        errx(2, "%s", error->message);
    if (argc > 1 || first_seed < 0 || seed_count < 1 || batch_size < 1 || batch_size > 1000)
        errx(2, "expected only options, with counts above 0 and batches of at most 1000");
    if (given_source)
        seed_count = 1;
    if (!folder)
        folder = "differential";
    if (g_mkdir_with_parents(folder, 0777) != 0)
        err(2, "%s", folder);
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    parse_options(argc, argv);
    build chosen;
    if (only_build && !build_parse(only_build, &chosen))
        errx(2, "--build takes a form like clang-19,O2,gfx1100,v5,wave32");
    for (int done = 0; done < seed_count; done += batch_size)
        check_batch((batch){(unsigned)first_seed + done, MIN(batch_size, seed_count - done), NULL},
                    only_build ? &chosen : NULL);

    g_autofree char *paths = g_strjoinv(", ", (char **)simd_paths());
    printf("%d kernels, %u builds, each run on %s: %u failures; the compilers failed on %u more\n",
           seed_count, runs, paths, failures, refusals);
    g_rmdir(folder);
    return failures || !runs;
}
