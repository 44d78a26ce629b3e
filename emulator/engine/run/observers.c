#include "emulator/engine/run/launch.h"

#include <assert.h>
#include <string.h>

static const emu_observer *registered[EMU_MAX_OBSERVERS];
static unsigned registered_count;

unsigned emu_observer_register(const emu_observer *observer)
{
    assert(registered_count < EMU_MAX_OBSERVERS);
    registered[registered_count] = observer;
    return registered_count++;
}

/* Runs the statement that follows for each observer, numbered i, that has the hook. */
#define EACH_WITH(hook, audience) \
    for (unsigned i = 0; i < (audience)->count; i++) \
        for (const emu_observer *observer = (audience)->observers[i]; observer && observer->hook; \
             observer = NULL)

void emu_observe_begin_dispatch(emu_audience *audience, emu_dispatch_view *view)
{
    for (unsigned i = 0; i < registered_count; i++) {
        const emu_observer *observer = registered[i];
        void *state = observer->begin_dispatch(view);
        if (!state)
            continue;
        if (observer->before_instruction || observer->after_instruction || observer->access) {
            audience->watchers++;
            audience->follower = audience->count;
        }
        audience->observers[audience->count] = observer;
        audience->states[audience->count++] = state;
        audience->before_instructions |= observer->before_instruction != NULL;
        audience->after_instructions |= observer->after_instruction != NULL;
        audience->accesses |= observer->access != NULL;
    }
}

void emu_observe_end_dispatch(const emu_audience *audience, const emu_stop *stop)
{
    EACH_WITH(end_dispatch, audience)
        observer->end_dispatch(audience->states[i], stop);
}

void emu_observe_begin_workgroup(emu_workgroup *group)
{
    const emu_audience *audience = &group->launch->audience;
    memcpy(group->observed, audience->states, sizeof group->observed);
    EACH_WITH(begin_workgroup, audience)
        group->observed[i] = observer->begin_workgroup(audience->states[i], &group->view);
}

void emu_observe_end_workgroup(emu_workgroup *group, bool finished)
{
    EACH_WITH(end_workgroup, &group->launch->audience)
        observer->end_workgroup(group->observed[i], finished);
}

void emu_observe_barrier_released(emu_workgroup *group)
{
    EACH_WITH(barrier_released, &group->launch->audience)
        observer->barrier_released(group->observed[i]);
}

static const emu_audience *audience_of(const emu_wave *wave)
{
    return &wave->group->launch->audience;
}

void emu_observe_begin_wave(emu_wave *wave)
{
    memcpy(wave->observed, wave->group->observed, sizeof wave->observed);
    EACH_WITH(begin_wave, audience_of(wave))
        wave->observed[i] = observer->begin_wave(wave->group->observed[i], wave, wave->index);
    wave->follower_state = wave->observed[audience_of(wave)->follower];
}

void emu_observe_end_wave(emu_wave *wave, bool finished)
{
    EACH_WITH(end_wave, audience_of(wave))
        observer->end_wave(wave->observed[i], finished);
}

void emu_observe_before_instruction(emu_wave *wave, emu_instruction *instruction)
{
    EACH_WITH(before_instruction, audience_of(wave))
        observer->before_instruction(wave->observed[i], wave, instruction);
}

void emu_observe_after_instruction(emu_wave *wave, emu_instruction *instruction)
{
    EACH_WITH(after_instruction, audience_of(wave))
        observer->after_instruction(wave->observed[i], wave, instruction);
}

void emu_observe_access(emu_wave *wave, emu_access *access)
{
    EACH_WITH(access, audience_of(wave))
        observer->access(wave->observed[i], wave, access);
}
