/*
 * Takes workgroups from a dispatch and runs each to its end. One that seems to be waiting for another stays
 * resident while more are started, as on a GPU, so workgroups that wait on one another make progress.
 */
#include "emulator/engine/run/worker.h"

#include "emulator/base/process.h"
#include "emulator/engine/lower/store.h"
#include "emulator/engine/run/order.h"

#include <fenv.h>
#include <sched.h>
#include <string.h>

/* For each thread. More than fit on the emulated GPU's compute units, so more than a kernel may count on. */
#define MAX_RESIDENT_WAVES 1024
/* Neighbouring workgroups share cache lines, so a thread takes a run of them. */
#define MAX_BATCH 64

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static emu_worker *idle_workers;

/* Their windows are of mappings that the child has not. */
EMU_AFTER_FORK(forget_windows)
{
    for (emu_worker *worker = idle_workers; worker; worker = worker->next_idle)
        worker->cache.windows_used = 0;
}

typedef struct schedule {
    emu_worker *worker;
    uint64_t next, end;          /* positions that this thread has claimed */
    emu_workgroup *first, *last; /* resident, in the order of their turns */
    unsigned resident;
} schedule;

static emu_worker *take_worker(emu_launch *launch)
{
    pthread_mutex_lock(&idle_lock);
    emu_worker *worker = idle_workers;
    if (worker)
        idle_workers = worker->next_idle;
    pthread_mutex_unlock(&idle_lock);
    if (!worker) {
        worker = memset(emu_allocate(sizeof *worker), 0, offsetof(emu_worker, cache.frame.windows));
        worker->cache.held = memset(&worker->held, 0, offsetof(emu_held, taken));
    }
    worker->launch = launch;
    worker->start.ids.size[0] = 0;
    memset(&worker->cache, 0, offsetof(emu_thread_cache, work));
    return worker;
}

static void enter_memory(emu_worker *worker)
{
    uint64_t mappings = emu_vm_enter();
    unsigned gpu = worker->launch->view.dispatch->gpu;
    if (mappings != worker->mappings || gpu != worker->gpu) {
        memset(worker->cache.spans, 0, sizeof worker->cache.spans);
        worker->cache.windows_used = 0;
    }
    worker->mappings = mappings;
    worker->gpu = gpu;
}

static void leave_memory(emu_worker *worker)
{
    emu_deliver_held(&worker->held);
    emu_vm_leave();
}

static void return_worker(emu_worker *worker)
{
    pthread_mutex_lock(&idle_lock);
    worker->next_idle = idle_workers;
    idle_workers = worker;
    pthread_mutex_unlock(&idle_lock);
}

/* They shrink toward the end, so that the threads finish together. */
static uint64_t size_batch(uint64_t count, uint64_t left, uint64_t threads)
{
    uint64_t batch = (count / 32 < left / 4 ? count / 32 : left / 4) / threads + 1;
    return batch < MAX_BATCH ? batch : MAX_BATCH;
}

static bool claim_work(schedule *plan)
{
    emu_launch *launch = plan->worker->launch;
    uint64_t count = launch->view.group_count;
    if (plan->next < plan->end)
        return true;
    /* Where scratch limits how many can be resident, a claimed workgroup must not be left without a slot. */
    uint64_t batch = launch->scratch_slots ? 1 : size_batch(count, count - plan->end, launch->threads);
    plan->next = atomic_fetch_add_explicit(&launch->next_group, batch, memory_order_relaxed);
    plan->end = plan->next + batch < count ? plan->next + batch : count;
    return plan->next < plan->end;
}

static bool take_scratch_slot(emu_launch *launch, uint32_t *slot)
{
    *slot = 0;
    if (!launch->scratch_slots)
        return true;
    pthread_mutex_lock(&launch->lock);
    *slot = launch->scratch_slots_taken;
    launch->scratch_slots_taken += *slot < launch->scratch_slots;
    pthread_mutex_unlock(&launch->lock);
    return *slot < launch->scratch_slots;
}

static emu_workgroup *begin_next(schedule *plan, uint32_t scratch_slot)
{
    const emu_launch *launch = plan->worker->launch;
    if (!claim_work(plan))
        return NULL;
    uint64_t position = plan->next++;
    uint64_t index =
        launch->shuffled ? emu_shuffled(launch->seed, position, launch->view.group_count) : position;
    return emu_workgroup_begin(plan->worker, index, scratch_slot);
}

static emu_workgroup *begin_another(schedule *plan)
{
    emu_launch *launch = plan->worker->launch;
    uint32_t slot;
    bool has_room = (plan->resident + 1) * launch->waves_per_group <= MAX_RESIDENT_WAVES;
    return has_room && take_scratch_slot(launch, &slot) ? begin_next(plan, slot) : NULL;
}

static void park(schedule *plan, emu_workgroup *group)
{
    group->next = NULL;
    *(plan->first ? &plan->last->next : &plan->first) = group;
    plan->last = group;
    plan->resident++;
}

static emu_workgroup *unpark(schedule *plan)
{
    emu_workgroup *group = plan->first;
    if (group) {
        plan->first = group->next;
        plan->resident--;
    }
    return group;
}

static void stop_launch(emu_launch *launch, const emu_stop *stop)
{
    if (!atomic_exchange(&launch->stopped, true))
        *launch->stop = *stop;
}

static bool may_go_on(schedule *plan)
{
    emu_launch *launch = plan->worker->launch;
    const atomic_bool *cancel = launch->view.dispatch->cancel;
    if (cancel && atomic_load_explicit(cancel, memory_order_relaxed))
        stop_launch(launch, &(emu_stop){.kind = EMU_STOP_CANCELLED});
    if (emu_vm_change_pending()) {
        leave_memory(plan->worker);
        enter_memory(plan->worker);
    }
    return !atomic_load_explicit(&launch->stopped, memory_order_relaxed);
}

/* Gives `group` a turn, and returns the one whose turn is next. */
static emu_workgroup *take_turn(schedule *plan, emu_workgroup *group)
{
    emu_turn turn = emu_workgroup_run(plan->worker, group);
    /* This workgroup may be waiting for what is held. So may another thread, which must not wait long. */
    emu_held *held = &plan->worker->held;
    if (turn != EMU_TURN_FINISHED || group->polled || plan->worker->cache.work - held->since > EMU_TURN)
        emu_deliver_held(held);
    emu_workgroup *next = NULL;
    if (turn == EMU_TURN_FINISHED) {
        uint32_t slot = group->scratch_slot;
        emu_workgroup_end(plan->worker, group);
        next = begin_next(plan, slot);
    } else {
        park(plan, group);
        if (turn == EMU_TURN_STOPPED)
            stop_launch(plan->worker->launch, &plan->worker->stop);
        else if (group->polled && !(next = begin_another(plan)))
            sched_yield(); /* it may be waiting for the host, or for another thread */
    }
    return next ? next : unpark(plan);
}

void emu_launch_work(emu_launch *launch)
{
    /* A thread inherits its floating-point settings from a program that may have changed them. */
    fesetenv(FE_DFL_ENV);
    schedule plan = {.worker = take_worker(launch)};
    enter_memory(plan.worker);
    emu_workgroup *group = begin_another(&plan);
    while (group && may_go_on(&plan))
        group = take_turn(&plan, group);
    for (; group; group = unpark(&plan))
        emu_workgroup_end(plan.worker, group);
    leave_memory(plan.worker);
    return_worker(plan.worker);
}
