#include <hsatest/parallel.h>

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

/* A range is worth about this many operations, which is several times the cost of starting a thread. */
#define RANGE_COST ((size_t)1 << 20)
#define MAX_THREADS 64

typedef struct loop {
    size_t count, step, ranges;
    atomic_size_t next_range;
    ht_range_function *body;
    void *context;
} loop;

static void *take_ranges(void *argument)
{
    loop *work = argument;
    for (size_t range; (range = work->next_range++) < work->ranges;) {
        size_t begin = range * work->step;
        work->body(begin, begin + MIN(work->step, work->count - begin), work->context);
    }
    return NULL;
}

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MAX_THREADS;
}

/* Threads live for one call, so a process can fork between calls. */
void ht_parallel_for(size_t count, size_t cost, ht_range_function *body, void *context)
{
    size_t step = MAX(RANGE_COST / MAX(cost, 1), 1);
    loop work = {count, step, count / step + (count % step != 0), 0, body, context};
    size_t wanted = work.ranges > 1 ? MIN(MIN(usable_cores(), MAX_THREADS), work.ranges) - 1 : 0;

    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, take_ranges, &work) == 0)
        started++;
    take_ranges(&work);
    while (started)
        pthread_join(helpers[--started], NULL);
}
