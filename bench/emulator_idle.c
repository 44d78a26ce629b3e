/* What the emulated GPU costs while it has nothing to do, and how soon it answers then. */
#include <hsatest/hsa.h>

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define QUEUES 32
#define BLOCKED_QUEUES 4
#define ROUNDS 201
#define DEADLINE 10.0

static ht_error error;

#define MUST(call) \
    ({ \
        __auto_type result_ = (call); \
        if (!result_) { \
            fprintf(stderr, "%s\n", error.message); \
            exit(EXIT_FAILURE); \
        } \
        result_; \
    })

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void print_idle_share(const char *label)
{
    g_usleep(G_USEC_PER_SEC / 5);
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID), wall = seconds(CLOCK_MONOTONIC);
    g_usleep(2 * G_USEC_PER_SEC);
    cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    printf("%-52s %7.2f %% of a core   target: under 5 %%\n", label,
           100 * cpu / (seconds(CLOCK_MONOTONIC) - wall));
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void print_round_trip(const char *label, ht_runtime *runtime, ht_queue *queue,
                             unsigned pause_microseconds)
{
    ht_signal *done = MUST(ht_signal_create(runtime, 1, &error));
    double times[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        ht_signal_set(done, 1);
        if (pause_microseconds)
            g_usleep(pause_microseconds);
        double start = seconds(CLOCK_MONOTONIC);
        MUST(ht_queue_barrier(queue, HT_BARRIER_AND, NULL, 0, done, &error));
        MUST(ht_signal_wait(done, DEADLINE, &error));
        times[i] = seconds(CLOCK_MONOTONIC) - start;
    }
    qsort(times, ROUNDS, sizeof *times, compare);
    printf("%-52s %7.1f us\n", label, times[ROUNDS / 2] * 1e6);
}

int main(void)
{
    double start = seconds(CLOCK_MONOTONIC);
    ht_runtime *runtime = MUST(ht_runtime_open(&error));
    ht_agent *gpu = MUST(ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &error));
    ht_queue *queues[QUEUES] = {MUST(ht_queue_create(gpu, 0, &error))};
    printf("%-52s %7.1f ms\n", "from hsa_init to the first queue", (seconds(CLOCK_MONOTONIC) - start) * 1e3);

    print_round_trip("an empty packet's round trip, back to back", runtime, queues[0], 0);
    print_round_trip("an empty packet's round trip, after 5 ms idle", runtime, queues[0], 5000);

    for (int i = 1; i < QUEUES; i++)
        queues[i] = MUST(ht_queue_create(gpu, 0, &error));
    print_idle_share("idle, with " G_STRINGIFY(QUEUES) " queues");
    ht_signal *gate = MUST(ht_signal_create(runtime, 1, &error));
    for (int i = 0; i < BLOCKED_QUEUES; i++)
        MUST(ht_queue_barrier(queues[i], HT_BARRIER_AND, &gate, 1, NULL, &error));
    print_idle_share("the same, " G_STRINGIFY(BLOCKED_QUEUES) " of them waiting at a barrier");
    ht_runtime_close(runtime);
    return EXIT_SUCCESS;
}
