/* Runs a dispatch on the calling thread, and on as many of a pool's as it can use. */
#include "emulator/base/process.h"
#include "emulator/base/settings.h"
#include "emulator/engine/handlers.h"
#include "emulator/engine/lower/program.h"
#include "emulator/engine/run/launch.h"
#include "emulator/engine/translate/translate.h"

#include <sched.h>
#include <stdio.h>

/* Waking a thread is slow, so one that is likely to be needed soon stays awake for this long. */
#define PATIENCE (100 * EMU_MICROSECOND)

/* An invitation to help with a dispatch. */
typedef struct job {
    emu_launch *launch;
    unsigned wanted;
    atomic_uint working;
    struct job *next;
} job;

typedef struct thread_pool {
    pthread_mutex_t lock; /* all want it at once, and briefly, so they do not sleep on it at first */
    emu_alarm posted, left;
    job *jobs;
    unsigned threads;
} thread_pool;

static thread_pool pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

EMU_AFTER_FORK(forget_pool)
{
    pool = (thread_pool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

static void await(emu_alarm *alarm, unsigned count, uint64_t awake_until)
{
    while (alarm->count == count && emu_now() < awake_until)
        sched_yield();
    if (alarm->count == count)
        emu_alarm_sleep(alarm, count, EMU_FOREVER);
}

/* No longer than the work took that began then, so that waiting never takes more of a core than working. */
static uint64_t end_of_patience(uint64_t began)
{
    uint64_t now = emu_now();
    return now + (now - began < PATIENCE ? now - began : PATIENCE);
}

static job *join_job(void)
{
    EMU_LOCK(&pool.lock);
    job *found = pool.jobs;
    while (found && !found->wanted)
        found = found->next;
    if (found) {
        found->wanted--;
        found->working++;
    }
    return found;
}

static void *help(void *unused)
{
    for (uint64_t awake_until = 0;;) {
        unsigned posted = pool.posted.count;
        job *work = join_job();
        if (!work) {
            await(&pool.posted, posted, awake_until);
            continue;
        }
        uint64_t began = emu_now();
        emu_launch_work(work->launch);
        if (--work->working == 0)
            emu_alarm_wake(&pool.left);
        awake_until = end_of_patience(began);
    }
    return unused;
}

/* If no thread can be made, the caller works alone. */
static void post_job(job *work)
{
    EMU_LOCK(&pool.lock);
    for (pthread_t thread;
         pool.threads < work->wanted && emu_thread_start(&thread, "emu-compute", help, NULL); pool.threads++)
        pthread_detach(thread);
    work->next = pool.jobs;
    pool.jobs = work;
}

static void withdraw_job(const job *work)
{
    EMU_LOCK(&pool.lock);
    job **link = &pool.jobs;
    while (*link != work)
        link = &(*link)->next;
    *link = work->next;
}

static void work_together(emu_launch *launch)
{
    job work = {.launch = launch, .wanted = launch->threads - 1};
    uint64_t began = emu_now();
    post_job(&work);
    emu_alarm_wake(&pool.posted);
    emu_launch_work(launch);
    withdraw_job(&work);
    uint64_t awake_until = end_of_patience(began);
    for (unsigned left = pool.left.count; work.working; left = pool.left.count)
        await(&pool.left, left, awake_until);
}

/* A shuffled order must replay, so it has one thread. */
static unsigned count_threads(const emu_launch *launch)
{
    unsigned threads = launch->shuffled || launch->view.one_thread ? 1 : emu_settings_get()->threads;
    return launch->view.group_count < threads ? (unsigned)launch->view.group_count : threads;
}

void emu_compute_run(const emu_dispatch *dispatch, emu_stop *stop)
{
    const emu_settings *settings = emu_settings_get();
    *stop = (emu_stop){.kind = EMU_STOP_NONE};
    if (!emu_handler_of(EMU_OP_end_program)) {
        stop->kind = EMU_STOP_ILLEGAL_INSTRUCTION;
        snprintf(stop->detail, sizeof stop->detail, "%s asks for %s, which this host lacks", HT_EMU_ENV_SIMD,
                 settings->simd);
        return;
    }

    emu_launch launch = {.view.dispatch = dispatch,
                         .shuffled = settings->shuffle,
                         .seed = settings->seed,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .stop = stop};
    emu_vm_enter();
    bool prepared = emu_launch_prepare(&launch);
    emu_vm_leave();
    if (!prepared)
        return;

    emu_observe_begin_dispatch(&launch.audience, &launch.view);
    launch.shuffled |= launch.view.shuffle;
    launch.program = emu_program_acquire(&(emu_program_key){
        .chip = dispatch->chip,
        .entry = launch.view.entry,
        .gpu = dispatch->gpu,
        .lanes = launch.view.lanes,
        .vector_registers = launch.vector_registers,
        .observed_before = launch.audience.before_instructions,
        .observed_accesses = launch.audience.accesses,
        .observed_after = launch.audience.after_instructions,
    });
    launch.may_translate = emu_audience_allows_translation(&launch.audience) && emu_can_translate();
    launch.threads = count_threads(&launch);
    if (launch.threads > 1)
        work_together(&launch);
    else
        emu_launch_work(&launch);
    emu_observe_end_dispatch(&launch.audience, stop);
    emu_program_release(launch.program);
}
