/* Runs a dispatch on the calling thread, and on as many of a pool's as it can use. */
#include "emulator/base/process.h"
#include "emulator/base/settings.h"
#include "emulator/engine/handlers.h"
#include "emulator/engine/lower/program.h"
#include "emulator/engine/run/launch.h"
#include "emulator/engine/translate/translate.h"

#include <stdio.h>

/* An invitation to help with a dispatch. */
typedef struct job {
    emu_launch *launch;
    unsigned wanted;
    unsigned working;
    struct job *next;
} job;

typedef struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t posted, left;
    job *jobs;
    unsigned threads;
} thread_pool;

#define EMPTY_POOL \
    { \
        .lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER, \
        .left = PTHREAD_COND_INITIALIZER \
    }

static thread_pool pool = EMPTY_POOL;

EMU_AFTER_FORK(forget_pool)
{
    pool = (thread_pool)EMPTY_POOL;
}

static job *open_job(void)
{
    job *found = pool.jobs;
    while (found && !found->wanted)
        found = found->next;
    return found;
}

static void *help(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        job *work = open_job();
        if (!work) {
            pthread_cond_wait(&pool.posted, &pool.lock);
            continue;
        }
        work->wanted--;
        work->working++;
        pthread_mutex_unlock(&pool.lock);
        emu_launch_work(work->launch);
        pthread_mutex_lock(&pool.lock);
        if (--work->working == 0)
            pthread_cond_broadcast(&pool.left);
    }
    return unused;
}

/* If no thread can be made, the caller works alone. */
static void grow_pool(unsigned threads)
{
    for (pthread_t thread; pool.threads < threads && emu_thread_start(&thread, "emu-compute", help, NULL);
         pool.threads++)
        pthread_detach(thread);
}

static void work_together(emu_launch *launch)
{
    job work = {.launch = launch, .wanted = launch->threads - 1};
    pthread_mutex_lock(&pool.lock);
    if (pool.threads < work.wanted)
        grow_pool(work.wanted);
    work.next = pool.jobs;
    pool.jobs = &work;
    pthread_cond_broadcast(&pool.posted);
    pthread_mutex_unlock(&pool.lock);

    emu_launch_work(launch);

    pthread_mutex_lock(&pool.lock);
    job **link = &pool.jobs;
    while (*link != &work)
        link = &(*link)->next;
    *link = work.next;
    while (work.working)
        pthread_cond_wait(&pool.left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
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
