/* Signals, and the waits that end at a deadline or a fault. */
#include "hsa/internal.h"

#include <hsa/amd_hsa_signal.h>
#include <time.h>

/*
 * How long a wait stays inside HSA before it looks for a fault. Waiting on a second, shared signal would be
 * prompter, but on drivers without event ages ROCr then makes every waiter but the first spin. ROCr spins
 * for 0.2 ms, sleeps whole milliseconds and spins out the rest, which this length keeps short.
 */
#define SLICE_SECONDS 0.01025

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void release_signal(void *self)
{
    ht_signal *signal = self;
    if (signal->handle.handle)
        hsa_signal_destroy(signal->handle);
}

ht_signal *ht_signal_create(ht_runtime *runtime, int64_t value, ht_error *error)
{
    (void)runtime;
    ht_signal *signal = owned_new(OWNED_SIGNAL, sizeof *signal, release_signal, error);
    if (signal &&
        ht_status_check(hsa_signal_create(value, 0, NULL, &signal->handle), "cannot create a signal", error))
        return signal;
    return owned_free(signal);
}

void ht_signal_destroy(ht_signal *signal)
{
    owned_free(signal);
}

hsa_signal_t ht_signal_handle(const ht_signal *signal)
{
    return signal->handle;
}

void ht_signal_set(ht_signal *signal, int64_t value)
{
    hsa_signal_store_screlease(signal->handle, value);
}

bool signal_for_completion(const ht_signal *done, hsa_signal_t *handle, ht_error *error)
{
    *handle = done ? done->handle : (hsa_signal_t){0};
    if (!done || hsa_signal_load_relaxed(done->handle) >= 1)
        return true;
    ht_error_set(error, HT_ERROR_INPUT, "the completion signal is already below 1, so a wait would not wait");
    return ht_error_hint(error, "set it again with ht_signal_set()");
}

/* HSA lets a wait return early for no reason, so only the value and our own clock count. */
static bool wait_below_one(const ht_signal *signal, double seconds, hsa_wait_state_t state, ht_error *error)
{
    double left = seconds, deadline = 0;
    for (;;) {
        double slice = left > SLICE_SECONDS ? SLICE_SECONDS : left > 0 ? left : 0;
        bool complete = hsa_signal_wait_scacquire(signal->handle, HSA_SIGNAL_CONDITION_LT, 1,
                                                  slice * process_runtime.ticks_per_second, state) < 1;
        if (!ht_runtime_check(&process_runtime, error))
            return false;
        if (complete)
            return true;
        if (!(left > 0))
            return ht_error_set(error, HT_ERROR_TIMEOUT, "the GPU did not finish within %.3g s", seconds);
        if (deadline == 0) /* only now, so that a short wait never reads the clock */
            deadline = seconds_now() + seconds;
        left = deadline - seconds_now();
    }
}

bool ht_signal_wait(ht_signal *signal, double seconds, ht_error *error)
{
    return wait_below_one(signal, seconds, HSA_WAIT_STATE_BLOCKED, error);
}

bool ht_signal_spin(ht_signal *signal, double seconds, ht_error *error)
{
    return wait_below_one(signal, seconds, HSA_WAIT_STATE_ACTIVE, error);
}

static uint64_t to_nanoseconds(uint64_t ticks)
{
    return (unsigned __int128)ticks * 1000000000 / process_runtime.ticks_per_second;
}

bool ht_signal_times(ht_signal *done, ht_agent *gpu, uint64_t *start, uint64_t *end, ht_error *error)
{
    /* HSA would turn times that were never written into plausible ones. */
    if (hsa_signal_load_scacquire(done->handle) >= 1 ||
        ((const amd_signal_t *)done->handle.handle)->end_ts == 0)
        return ht_error_set(error, HT_ERROR_INPUT,
                            "no dispatch has completed this signal, so it has no times");
    hsa_amd_profiling_dispatch_time_t time;
    if (!ht_status_check(hsa_amd_profiling_get_dispatch_time(gpu->info.handle, done->handle, &time),
                         "cannot read the times of a dispatch", error))
        return false;
    *start = to_nanoseconds(time.start);
    *end = to_nanoseconds(time.end);
    return true;
}
