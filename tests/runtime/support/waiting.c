#include "tests/runtime/support/smoke.h"

#include <pthread.h>
#include <unistd.h>

ht_signal *new_signal(ht_case *t, int64_t value)
{
    /* The case's own handle is for its main thread, and opening again only counts. */
    ht_runtime *runtime = ht_must(t, ht_runtime_open(ht_why()));
    ht_signal *signal = ht_must(t, ht_signal_create(runtime, value, ht_why()));
    ht_runtime_close(runtime);
    return signal;
}

hsa_signal_t raw_signal(ht_case *t, int64_t value)
{
    return ht_signal_handle(new_signal(t, value));
}

void await(ht_case *t, ht_signal *signal)
{
    ht_must(t, ht_signal_wait(signal, ht_time_left(t), ht_why()));
}

void linger(void)
{
    usleep(25000);
}

void expect_held_back(ht_case *t, const ht_signal *signal, const char *what)
{
    linger();
    ht_assert(t, hsa_signal_load_scacquire(ht_signal_handle(signal)) > 0, "%s", what);
}

void await_word(ht_case *t, const uint32_t *word, uint32_t value, const char *what)
{
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != value) {
        ht_error *error = ht_why();
        if (ht_time_left(t) <= 0) {
            ht_error_set(error, HT_ERROR_TIMEOUT, "%s", what);
            ht_fail_with(t, __FILE__, __LINE__, error);
        }
        usleep(50);
    }
    ht_count_check(t);
}

uint64_t system_ticks(ht_case *t)
{
    uint64_t ticks = 0;
    ht_hsa(t, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks));
    return ticks;
}

uint64_t ticks_in(ht_case *t, double seconds)
{
    uint64_t frequency = 0;
    ht_hsa(t, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency));
    return seconds > 0 ? seconds * frequency : 0;
}

void expect_interval(ht_case *t, uint64_t began, uint64_t ended, uint64_t submitted, uint64_t completed)
{
    uint64_t slack = ticks_in(t, 0.005);
    double tick = 1.0 / ticks_in(t, 1);
    ht_assert(t, began < ended && began + slack >= submitted && ended <= completed + slack,
              "the GPU says from %.6f to %.6f s after submission, but the host saw it done after %.6f s",
              (int64_t)(began - submitted) * tick, (int64_t)(ended - submitted) * tick,
              (completed - submitted) * tick);
}

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *start_line;
    ht_case *t;
    unsigned index;
    thread_body *body;
    void *context;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    pthread_barrier_wait(self->start_line);
    self->body(self->t, self->index, self->context);
    return NULL;
}

void on_threads(ht_case *t, thread_body *body, void *context)
{
    worker workers[THREADS];
    pthread_barrier_t start_line;
    pthread_barrier_init(&start_line, NULL, THREADS);
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] =
            (worker){.start_line = &start_line, .t = t, .index = i, .body = body, .context = context};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            ht_fail(t, "cannot start a thread");
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start_line);
}
