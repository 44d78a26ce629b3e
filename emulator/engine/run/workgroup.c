/* Runs the waves of one workgroup, with their barriers. */
#include "emulator/engine/lower/store.h"
#include "emulator/engine/run/order.h"
#include "emulator/engine/run/start.h"
#include "emulator/engine/run/worker.h"

#include <string.h>

/* Hardware leaves whatever was there, which is seldom zero. */
#define LOCAL_GARBAGE 0xcd

static void place(emu_workgroup *group, uint64_t index)
{
    const emu_launch *launch = group->launch;
    const emu_dispatch *dispatch = launch->view.dispatch;
    emu_workgroup_view *view = &group->view;
    view->index = index;
#pragma GCC unroll 3
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t count = launch->view.groups[axis];
        view->id[axis] = index < count ? index : index % count;
        index = index < count ? 0 : index / count;
        uint32_t left = dispatch->grid[axis] - view->id[axis] * dispatch->workgroup[axis];
        view->size[axis] = left < dispatch->workgroup[axis] ? left : dispatch->workgroup[axis];
    }
    view->waves = (view->size[0] * view->size[1] * view->size[2] - 1) / launch->view.lanes + 1;
    for (unsigned i = 0; launch->shuffled && i < view->waves; i++)
        group->order[i] = emu_shuffled(launch->seed + ~view->index * 8, i, view->waves);
}

emu_workgroup *emu_workgroup_begin(emu_worker *worker, uint64_t index, uint32_t scratch_slot)
{
    emu_workgroup *group = worker->free_groups;
    if (group) {
        worker->free_groups = group->next;
    } else {
        group = emu_allocate(sizeof *group);
        *group = (emu_workgroup){.local.host =
                                     (uint8_t *)emu_allocate(EMU_MAX_LOCAL_BYTES + 2 * EMU_LOCAL_MARGIN) +
                                     EMU_LOCAL_MARGIN};
    }
    group->launch = worker->launch;
    group->scratch_slot = scratch_slot;
    place(group, index);
    const uint32_t *size = worker->start.ids.size;
    if (size[0] != group->view.size[0] || size[1] != group->view.size[1] || size[2] != group->view.size[2])
        emu_start_prepare(&worker->start, worker->launch, group->view.size);
    group->variant = worker->start.variant;
    group->translation = NULL;

    const emu_dispatch *dispatch = worker->launch->view.dispatch;
    uint32_t most = dispatch->chip->local_memory_bytes, granule = dispatch->chip->local_granule;
    group->local.size =
        dispatch->local_bytes < most ? (dispatch->local_bytes + granule - 1) / granule * granule : most;
    if (group->local.size)
        memset(group->local.host, LOCAL_GARBAGE, group->local.size);
    group->view.skip = false;
    if (worker->launch->audience.count)
        emu_observe_begin_workgroup(group);
    group->started = group->arrived = 0;
    group->barriers_released = 0;
    group->living = group->view.skip ? 0 : group->view.waves;
    return group;
}

static emu_wave *take_wave(emu_worker *worker, emu_workgroup *group)
{
    emu_wave *wave = worker->free_waves;
    if (wave) {
        worker->free_waves = wave->next_free;
    } else {
        /* Most vector registers are never touched, and so cost no memory. */
        wave = memset(emu_allocate(sizeof *wave), 0, offsetof(emu_wave, temporaries));
        wave->cache = &worker->cache;
        wave->stop = &worker->stop;
    }
    const emu_launch *launch = worker->launch;
    wave->group = group;
    wave->lanes = launch->view.lanes;
    wave->gpu = launch->view.dispatch->gpu;
    wave->chip = launch->view.dispatch->chip;
    wave->observes_accesses = launch->audience.accesses;
    wave->barrier_awaited = 0;
    return wave;
}

static emu_wave *start_wave(emu_worker *worker, emu_workgroup *group, unsigned slot)
{
    emu_wave *wave = take_wave(worker, group);
    emu_start_modes(&worker->start, wave);
    emu_start_words(&worker->start, wave);
    emu_start_own(&worker->start, wave, worker->launch->shuffled ? group->order[slot] : slot);
    if (worker->launch->audience.count)
        emu_observe_begin_wave(wave);
    return wave;
}

static void retire_wave(emu_worker *worker, emu_workgroup *group, unsigned slot)
{
    emu_wave *wave = group->waves[slot];
    if (worker->launch->audience.count)
        emu_observe_end_wave(wave, wave->state == EMU_WAVE_ENDED);
    group->waves[slot] = NULL;
    wave->next_free = worker->free_waves;
    worker->free_waves = wave;
}

/* As on hardware, a barrier does not wait for waves that have ended. */
static void release_barrier_if_full(emu_workgroup *group, emu_held *held)
{
    if (!group->arrived || group->arrived < group->living)
        return;
    if (group->living < group->view.waves)
        emu_deliver_held(held);
    /* A wave may now release what another has stored, and need no wait of its own for that. Free on x86. */
    atomic_thread_fence(memory_order_acq_rel);
    group->arrived = 0;
    group->barriers_released++;
    emu_observe_barrier_released(group);
}

void emu_wave_arrive_at_barrier(emu_wave *wave)
{
    wave->barrier_awaited = wave->group->barriers_released + 1;
    wave->group->arrived++;
    release_barrier_if_full(wave->group, wave->cache->held);
}

static inline void run_wave(emu_wave *wave)
{
    wave->state = EMU_WAVE_READY;
    wave->budget = EMU_TURN;
    if (!wave->group->translation) {
        for (const emu_step *step = wave->resume; step;)
            step = step->run(wave, step);
    } else if (wave->translation == wave->group->translation || emu_catch_up(wave)) {
        uint32_t result = emu_run_segment(wave);
        if (result % EMU_EXITS == EMU_EXIT_ENDED) {
            wave->state = EMU_WAVE_ENDED;
        } else if (result % EMU_EXITS == EMU_EXIT_BARRIER && wave->group->arrived + 1 < wave->group->living) {
            emu_wave_arrive_at_barrier(wave);
            wave->state = EMU_WAVE_AT_BARRIER;
            wave->segment = result / EMU_EXITS;
        } else {
            emu_finish_turn(wave, result);
        }
    }
    wave->cache->work += EMU_TURN - wave->budget + 1;
}

static emu_turn run_waves(emu_worker *worker, emu_workgroup *group)
{
    group->polled = false;
    for (int32_t budget = EMU_TURN; group->living && budget > 0;) {
        for (unsigned slot = 0; slot < group->view.waves; slot++) {
            if (slot == group->started)
                group->waves[group->started++] = start_wave(worker, group, slot);
            emu_wave *wave = group->waves[slot];
            if (!wave ||
                (wave->state == EMU_WAVE_AT_BARRIER && wave->barrier_awaited > group->barriers_released))
                continue;
            run_wave(wave);
            budget -= EMU_TURN - wave->budget;
            if (wave->state == EMU_WAVE_STOPPED)
                return EMU_TURN_STOPPED;
            if (wave->state == EMU_WAVE_ENDED) {
                group->living--;
                group->arrived -= wave->barrier_awaited > group->barriers_released;
                retire_wave(worker, group, slot);
                release_barrier_if_full(group, &worker->held);
            }
        }
        budget--;
    }
    return group->living ? EMU_TURN_UNFINISHED : EMU_TURN_FINISHED;
}

/* The same with less to note, for waves that can neither wait nor use up their turn. One's state serves all.
 */
static emu_turn run_brief_waves(emu_worker *worker, emu_workgroup *group)
{
    emu_wave *wave = group->waves[0] = take_wave(worker, group);
    const emu_start *start = &worker->start;
    emu_host_code *code = group->translation->code;
    bool keeps_words = group->translation->keeps_words, is_spoilt = true;
    for (unsigned index = 0, count = group->view.waves; index < count; index++) {
        if (is_spoilt)
            emu_start_modes(start, wave);
        if (is_spoilt || !keeps_words)
            emu_start_words(start, wave);
        emu_start_own(start, wave, index);
        wave->budget = EMU_TURN;
        uint32_t result = code(wave, &worker->cache.frame, 0);
        is_spoilt = result % EMU_EXITS != EMU_EXIT_ENDED;
        wave->state = is_spoilt ? EMU_WAVE_READY : EMU_WAVE_ENDED;
        if (is_spoilt)
            emu_finish_turn(wave, result);
        worker->cache.work += EMU_TURN - wave->budget + 1;
        if (wave->state != EMU_WAVE_ENDED)
            break;
    }
    retire_wave(worker, group, 0);
    if (wave->state != EMU_WAVE_ENDED)
        return EMU_TURN_STOPPED;
    group->living = 0;
    return EMU_TURN_FINISHED;
}

emu_turn emu_workgroup_run(emu_worker *worker, emu_workgroup *group)
{
    emu_thread_cache *cache = &worker->cache;
    cache->frame.local = group->local.host;
    cache->frame.local_size = group->local.size;
    uint64_t began = group->variant ? emu_variant_begin_turn(group) : 0;
    while (group->translation && cache->windows_used < group->translation->window_count)
        cache->frame.windows[cache->windows_used++] = (emu_window){0};
    const emu_audience *audience = &worker->launch->audience;
    if (group->translation && audience->watchers) {
        cache->frame.enter_passage = audience->observers[audience->follower]->enter_passage;
        cache->frame.continue_passage = audience->observers[audience->follower]->continue_passage;
        cache->frame.passages = group->translation->passages;
    }
    bool is_brief = group->translation && group->translation->is_brief && !group->started &&
                    !audience->count && !worker->launch->shuffled;
    emu_turn turn = is_brief ? run_brief_waves(worker, group) : run_waves(worker, group);
    if (began)
        emu_variant_end_turn(group, began);
    return turn;
}

void emu_workgroup_end(emu_worker *worker, emu_workgroup *group)
{
    for (unsigned slot = 0; group->living && slot < group->started; slot++)
        if (group->waves[slot])
            retire_wave(worker, group, slot);
    emu_observe_end_workgroup(group, !group->living);
    group->next = worker->free_groups;
    worker->free_groups = group;
}
