/* A second opinion: whatever kind of fault Oclgrind finds in a kernel of kernels/, we find too. */
#include "tests/self/checkers/corpus.h"

#include <stdio.h>

/* Oclgrind runs a workgroup's items one after another, so ordering.cl's waits for flags would never end. */
static const char *const files[] = {"bounds", "arrays", "uninitialised", "results", "race", "barrier"};

static const struct {
    const char *complaint, *kind;
} complaints[] = {
    {"Invalid read", "bounds"}, {"Invalid write", "bounds"},        {"ninitialized", "uninitialised"},
    {"data race", "race"},      {"divergence detected", "barrier"},
};

/* Harmless code, of kinds that compilers also make, to which Oclgrind objects. */
static const char *const mistaken[] = {"padding_copied_through_local_memory",
                                       "padding_copied_and_a_member_changed",
                                       "vector_of_three_copied",
                                       "loaded_but_not_chosen",
                                       "undefined_bytes_masked_off",
                                       "float_sum_by_compare_and_swap"};

static const char *ask_oclgrind(const corpus *kernels, const twin *kernel)
{
    write_file("kernel.sim", text("%s\n%s\n512 1 1\n128 1 1\n"
                                  "<size=2048 int fill=0>\n<size=2048 int range=0:1:511>\n"
                                  "<size=2048 int noinit>\n<size=2048 int fill=0>\n",
                                  kernels->path, kernel->name));
    /* Its check of uninitialised values crashes on some accesses that are out of bounds. */
    bool overruns = g_strcmp0(kernels->twins[0].kind, "bounds") == 0;
    const char *check = overruns ? "--data-races" : "--uninitialized";
    outcome result = RUN("oclgrind-kernel", "--data-races", check, "--max-errors", "1", "--num-threads", "1",
                         "--build-options", "-DFAULTY=1 -I" KERNEL_SOURCES, "kernel.sim");
    assert_status(result, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(complaints); i++)
        if (strstr(result.err, complaints[i].complaint))
            return complaints[i].kind;
    ck_assert_str_eq(result.err, "");
    return NULL;
}

static bool has_finding(const json_t *findings, const char *kernel, const char *kind)
{
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (g_str_equal(member_text(json_array_get(findings, i), "kernel"), kernel) &&
            g_str_equal(member_text(json_array_get(findings, i), "kind"), kind))
            return true;
    return false;
}

static bool is_mistaken(const twin *kernel)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistaken); i++)
        if (g_str_equal(mistaken[i], kernel->name))
            return true;
    return false;
}

TEST_LOOP(we_find_all_that_oclgrind_finds, G_N_ELEMENTS(files))
{
    corpus kernels = read_corpus(files[_i]);
    json_t *findings[CHECKED_GPU_COUNT];
    for (int gpu = 0; gpu < CHECKED_GPU_COUNT; gpu++) {
        assert_status(run_corpus(&kernels, NULL, checked_gpus[gpu], "-DFAULTY=1", "--check"), 1);
        findings[gpu] = read_findings();
    }

    unsigned faulty = 0, found = 0;
    const char *missed = "";
    for (const twin *kernel = kernels.twins; kernel < kernels.twins + kernels.count; kernel++) {
        const char *kind = is_mistaken(kernel) ? NULL : ask_oclgrind(&kernels, kernel);
        faulty += kernel->kind != NULL;
        found += kind != NULL;
        for (int gpu = 0; kind && gpu < CHECKED_GPU_COUNT; gpu++)
            if (!has_finding(findings[gpu], kernel->name, kind))
                missed = text("%s%s in %s on %s\n", missed, kind, kernel->name, checked_gpus[gpu]);
    }
    printf("%s: Oclgrind finds a fault in %u kernels; %u are faulty\n", files[_i], found, faulty);
    ck_assert_uint_gt(found, 0);
    ck_assert_msg(!*missed, "only Oclgrind finds:\n%s", missed);
}
