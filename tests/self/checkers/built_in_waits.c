/* Each needed wait of the built-in kernels is reported when it alone is removed. See remove_waits.c. */
#include "tests/self/checkers/corpus.h"

#include <stdio.h>

static const char *const workloads[] = {"arithmetic", "conv2d", "image_layout", "simple_convolution",
                                        "sobel7x7"};
#define WORKLOAD_COUNT ((int)G_N_ELEMENTS(workloads))

typedef struct census {
    unsigned waits, reported;
    const char *unreported;
} census;

static census count_waits(const char *folder)
{
    census found = {.unreported = ""};
    g_autoptr(GDir) waits = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(waits)); found.waits++)
        if (g_file_test(text("reported/%s", name), G_FILE_TEST_EXISTS))
            found.reported++;
        else
            found.unreported =
                text("%s%s: %s\n", found.unreported, name, read_file(text("%s/%s", folder, name)));
    return found;
}

TEST_LOOP(removing_a_needed_wait_is_reported, WORKLOAD_COUNT *CHECKED_GPU_COUNT)
{
    const char *workload = workloads[_i % WORKLOAD_COUNT], *gpu = checked_gpus[_i / WORKLOAD_COUNT];
    assert_status(RUN("mkdir", "needed", "spare", "reported"), 0);
    g_setenv("WORKLOAD", workload, TRUE);
    outcome result = RUN(BUILD_DIR "/tests/bin/remove_waits", "run", text("%s/*sweep", workload), "--device",
                         text("emu:%s", gpu), "--check=wait", "--seed", "1", "--jobs", "1");
    assert_status(result, 0);

    census needed = count_waits("needed"), others = count_waits("spare");
    printf("%s on %s: %u of %u needed waits reported, and %u of %u others\n%s", workload, gpu,
           needed.reported, needed.waits, others.reported, others.waits,
           g_getenv("SHOW_WAITS") ? others.unreported : "");
    ck_assert_uint_gt(needed.waits, 0);
    ck_assert_msg(!*needed.unreported, "not reported:\n%.3000s", needed.unreported);
}
