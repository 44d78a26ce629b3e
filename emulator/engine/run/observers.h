/* Passes the engine's events on to the observers that took an interest in the dispatch. */
#ifndef EMULATOR_ENGINE_RUN_OBSERVERS_H
#define EMULATOR_ENGINE_RUN_OBSERVERS_H

#include "emulator/engine/wave.h"

typedef struct emu_audience {
    unsigned count;
    const emu_observer *observers[EMU_MAX_OBSERVERS];
    void *states[EMU_MAX_OBSERVERS];
    bool before_instructions;
    bool after_instructions;
    bool accesses;
    unsigned watchers; /* those with any of these three hooks */
    unsigned follower; /* the last of them */
} emu_audience;

/* Translated code serves one watcher at most, and only in passages. */
static inline bool emu_audience_allows_translation(const emu_audience *audience)
{
    return !audience->watchers ||
           (audience->watchers == 1 && audience->observers[audience->follower]->enter_passage);
}

void emu_observe_begin_dispatch(emu_audience *audience, emu_dispatch_view *view);
void emu_observe_end_dispatch(const emu_audience *audience, const emu_stop *stop);
void emu_observe_begin_workgroup(emu_workgroup *group);
void emu_observe_end_workgroup(emu_workgroup *group, bool finished);
void emu_observe_barrier_released(emu_workgroup *group);
void emu_observe_begin_wave(emu_wave *wave);
void emu_observe_end_wave(emu_wave *wave, bool finished);
void emu_observe_before_instruction(emu_wave *wave, emu_instruction *instruction);
void emu_observe_after_instruction(emu_wave *wave, emu_instruction *instruction);
void emu_observe_access(emu_wave *wave, emu_access *access);

#endif
