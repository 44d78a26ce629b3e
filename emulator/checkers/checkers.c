/* The one observer behind --check. It keeps the levels of state, and hands each event to the checkers. */
#include "emulator/checkers/accesses.h"
#include "emulator/checkers/filter.h"
#include "emulator/checkers/instructions.h"
#include "emulator/checkers/program/work.h"
#include "emulator/checkers/state.h"
#include "emulator/checkers/total.h"

#include <stdlib.h>

/* Up to here a dispatch runs on one thread, in the seed's order, so its findings are the same on a replay. */
#define MAX_SHUFFLED_WAVES 1024

static _Atomic uint64_t dispatches;

/* These move bytes for hipMemcpy and the like. ROCr's own are in no code object. */
static bool is_runtime_kernel(uint64_t kernel_object, emu_symbol *kernel)
{
    if (!emu_code_is_loaded(kernel_object))
        return true;
    if (!emu_code_find_kernel(kernel_object, kernel))
        *kernel = (emu_symbol){.name = "(unnamed)"};
    return check_starts_with(kernel->name, "__amd_rocclr_");
}

static void *begin_dispatch(emu_dispatch_view *view)
{
    unsigned selected = check_kinds_selected();
    if (!selected)
        return NULL;
    emu_symbol kernel = {0};
    bool is_runtimes = is_runtime_kernel(view->dispatch->kernel_object, &kernel);
    unsigned kinds = is_runtimes || !check_filter_passes(kernel.name) ? 0 : selected;
    if (!kinds && !is_runtimes)
        check_total_add_skipped();
    bool follows_memory = selected & 1u << CHECK_UNINITIALISED || kinds & 1u << CHECK_LANES;
    bool follows_values = follows_memory || kinds & 1u << CHECK_BOUNDS;
    if (!kinds && !follows_values && !(*kernel.name && check_program_is_followed()))
        return NULL;

    const uint32_t *size = view->dispatch->workgroup;
    check_dispatch *dispatch = check_allocate_zeroed(sizeof *dispatch);
    dispatch->view = view;
    dispatch->serial = ++dispatches;
    dispatch->kinds = kinds;
    dispatch->follows_values = follows_values;
    dispatch->follows_memory = follows_memory;
    dispatch->follows_local = kinds & (1u << CHECK_RACE | 1u << CHECK_WAIT);
    dispatch->waves_per_group = (size[0] * size[1] * size[2] - 1) / view->lanes + 1;
    dispatch->kernel = kernel;
    pthread_mutex_init(&dispatch->lock, NULL);
    check_grid_begin_dispatch(dispatch);
    check_program_begin_dispatch(dispatch, is_runtimes);
    view->shuffle |= kinds && view->group_count <= MAX_SHUFFLED_WAVES / dispatch->waves_per_group;
    return dispatch;
}

static void free_thread(check_thread *thread)
{
    for (check_wave *wave; (wave = thread->free_waves); free(wave)) {
        thread->free_waves = wave->next_free;
        check_uninitialised_free_wave(wave);
    }
    for (check_group *group; (group = thread->free_groups); free(group))
        thread->free_groups = group->next_free;
    check_pool_free(&thread->race.pool);
    free(thread->objects.objects);
    free(thread->play.admission);
    free(thread);
}

static void end_dispatch(void *state, const emu_stop *stop)
{
    (void)stop;
    check_dispatch *dispatch = state;
    check_tallies_finish(dispatch);
    check_program_end_dispatch(dispatch);
    check_regions_free(&dispatch->regions);
    free(dispatch->calls.chains);
    free(dispatch->race.releases);
    free(dispatch->race.grid.phases);
    for (check_thread *thread; (thread = dispatch->threads); free_thread(thread))
        dispatch->threads = thread->next;
    pthread_mutex_destroy(&dispatch->lock);
    free(dispatch);
}

static check_thread *this_thread(check_dispatch *dispatch)
{
    static _Thread_local uint64_t serial;
    static _Thread_local check_thread *thread;
    if (serial == dispatch->serial)
        return thread;
    serial = dispatch->serial;
    thread = check_allocate_zeroed(sizeof *thread);
    thread->dispatch = dispatch;
    thread->race.pool.taken_by_all = &dispatch->race.memory;
    pthread_mutex_lock(&dispatch->lock);
    thread->next = dispatch->threads;
    dispatch->threads = thread;
    pthread_mutex_unlock(&dispatch->lock);
    return thread;
}

static void *begin_workgroup(void *dispatch, emu_workgroup_view *view)
{
    check_thread *thread = this_thread(dispatch);
    check_group *group = thread->free_groups;
    if (group)
        thread->free_groups = group->next_free;
    else
        group = check_allocate_zeroed(sizeof *group);
    group->thread = thread;
    group->view = view;
    check_barrier_begin_group(group);
    check_race_begin_group(group);
    check_uninitialised_begin_group(group);
    return group;
}

static void end_workgroup(void *state, bool finished)
{
    (void)finished;
    check_group *group = state;
    check_barrier_settle(group);
    group->next_free = group->thread->free_groups;
    group->thread->free_groups = group;
}

static void meet_kernel(check_wave *wave)
{
    const check_site *entry =
        check_site_of(wave, emu_wave_instruction_at(wave->engine, wave->dispatch->view->entry));
    wave->thread->lacks_padding = entry->function && entry->function->lacks_padding;
    wave->thread->has_met_kernel = true;
    wave->thread->has_facts = entry->function && entry->function->offsets;
    wave->thread->compiler = check_compiler_of(wave->dispatch->view->entry);
    if (!atomic_exchange(&wave->dispatch->counted, true))
        check_total_add(wave->dispatch->kernel.name, wave->thread->has_facts);
    check_objects_begin_thread(wave->thread, entry->function);
}

static void *begin_wave(void *state, emu_wave *engine, unsigned index)
{
    check_group *group = state;
    check_thread *thread = group->thread;
    check_wave *wave = thread->free_waves;
    if (wave)
        thread->free_waves = wave->next_free;
    else
        wave = check_allocate_zeroed(sizeof *wave);
    wave->engine = engine;
    wave->dispatch = thread->dispatch;
    wave->thread = thread;
    wave->group = group;
    wave->index = index;
    wave->time = wave->calls.depth = 0;
    if (!thread->has_met_kernel && thread->dispatch->kinds)
        meet_kernel(wave);
    check_lanes_begin_wave(&wave->lanes);
    check_hazard_begin_wave(wave);
    check_race_begin_wave(wave);
    check_uninitialised_begin_wave(wave);
    wave->program = (check_program_wave){0};
    return wave;
}

static void end_wave(void *state, bool finished)
{
    check_wave *wave = state;
    check_race_finish_access(wave);
    check_wait_end_wave(wave);
    check_uninitialised_end_wave(wave, finished);
    wave->next_free = wave->thread->free_waves;
    wave->thread->free_waves = wave;
}

static void barrier_released(void *group)
{
    check_barrier_released(group);
    check_race_barrier_released(group);
}

static void on_access(void *wave, emu_wave *engine, emu_access *access)
{
    (void)engine;
    check_examine_access(wave, access);
}

__attribute__((constructor)) static void register_checkers(void)
{
    static const emu_observer observer = {
        .begin_dispatch = begin_dispatch,
        .end_dispatch = end_dispatch,
        .begin_workgroup = begin_workgroup,
        .end_workgroup = end_workgroup,
        .begin_wave = begin_wave,
        .end_wave = end_wave,
        .before_instruction = check_before_instruction,
        .access = on_access,
        .barrier_released = barrier_released,
        .enter_passage = check_enter_passage,
        .continue_passage = check_continue_passage,
    };
    check_note_index = emu_observer_register(&observer);
}
