/* Cases that never launch a kernel, for testing the runner. */
#include <hsatest/hsa_case.h>

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void note_process(const char *path)
{
    FILE *file = fopen(path, "a");
    fprintf(file, "%d\n", getpid());
    fclose(file);
}

static void hang_with_a_child(void)
{
    signal(SIGTERM, SIG_IGN);
    fork();
    note_process("pids");
    for (;;)
        pause();
}

HT_CASE(ends, "in the way that `how` names")
{
    enum { PASS, FAIL, SKIP, CRASH, HANG, EXIT, UNEQUAL, FLOOD };
    unsigned how =
        ht_param_choice(t, "how", "pass", "fail", "skip", "crash", "hang", "exit", "unequal", "flood");
    if (ht_param_u32(t, "known", 0))
        ht_expect_failure(t, "a known fault");
    puts("printed by the case");
    ht_assert(t, how != FAIL, "%s", ht_param_text(t, "text", "it fails"));
    ht_require(t, how != SKIP, "it lacks something");
    if (how == CRASH)
        abort();
    if (how == HANG)
        hang_with_a_child();
    if (how == EXIT)
        exit(0);
    if (how == UNEQUAL)
        ht_assert_eq(t, 2 + 2, 5);
    for (int i = 0; how == FLOOD && i < 30000; i++)
        puts("a flood of text");
}
HT_VARIANT(ends, "fail", "how=fail");
HT_VARIANT(ends, "skip", "how=skip");
HT_VARIANT(ends, "crash", "how=crash");
HT_VARIANT(ends, "hang", "how=hang", .timeout = 200);
HT_VARIANT(ends, "pass", "how=pass");
HT_VARIANT(ends, "../../<a b=\"c\">&'$(touch x)\t\033[31m\xff", "how=fail");

HT_CASE(parameters, "prints them")
{
    ht_shape shape = ht_param_shape(t, "shape", HT_SHAPE(2, 3));
    printf("%" PRId64 " %g %u %" PRIu64 "\n", ht_param_int(t, "small", 0, -5, 20),
           ht_param_real(t, "real", 0.5), shape.rank, shape.extent[shape.rank - 1]);
}
HT_VARIANT(parameters, "misspelt", "smal=1");

HT_CASE(own_seed, "has a parameter named seed")
{
    ht_assert_eq(t, ht_param_u32(t, "seed", 0), 0);
}

HT_CASE(odd_seeds, "fails for every odd seed")
{
    printf("seed %" PRIu64 "\n", ht_seed(t));
    ht_assert(t, ht_seed(t) % 2 == 0);
}

HT_CASE(sizes, "fails for one size that a sweep must reach")
{
    ht_assert(t, ht_param_u32(t, "n", 1) != 65);
}
HT_SWEEP(sizes, "sweep", 12, "n=1..300");

/* Passes only if `partners` cases run at the same time, this one included. */
HT_CASE(meets, "the other cases")
{
    off_t partners = ht_param_u32(t, "partners", 1);
    int file = open("arrivals", O_WRONLY | O_APPEND | O_CREAT, 0666);
    ht_assert(t, write(file, "x", 1) == 1);
    while (lseek(file, 0, SEEK_END) < partners)
        usleep(10000);
}
HT_VARIANT(meets, "too", "");

HT_CASE(alone, "fails if another of its kind runs on the same GPU")
{
    char path[32];
    snprintf(path, sizeof path, "gpu%u", ht_case_gpu_index(t));
    ht_assert(t, open(path, O_WRONLY | O_CREAT | O_EXCL, 0666) >= 0);
    usleep(100000);
    unlink(path);
}
HT_VARIANT(alone, "too", "");

HT_CASE(raw_copy, "uses the wrapper itself")
{
    uint64_t sent = ht_seed(t), received = ~sent;
    ht_memory *memory = ht_must(t, ht_memory_alloc(ht_case_gpu(t), HT_MEMORY_DEVICE, sizeof sent, ht_why()));
    ht_must(t, ht_memory_write(memory, ht_param_u32(t, "offset", 0), &sent, sizeof sent, ht_why()));
    ht_must(t, ht_memory_read(memory, 0, &received, sizeof sent, ht_why()));
    ht_assert_eq(t, received, sent);
    ht_hsa_gives(t, hsa_signal_create(0, 0, NULL, NULL),
                 ht_param_u32(t, "status", HSA_STATUS_ERROR_INVALID_ARGUMENT));
}

HT_CASE(which_gpu, "prints its target")
{
    printf("target %s\n", ht_device_target(t));
    ht_assert(t, ht_runtime_is(t, "[0-9]*.*") && !ht_runtime_is(t, "0.0"));
    ht_assert(t, ht_device_has(t, "cl_khr_fp64") && !ht_device_has(t, "cl_khr_fp6"));
}

HT_CASE(measures, "is only for hsatest bench", .benchmark = true)
{
    ht_figure(t, "answer", 42);
}
