/* One thread's share of a dispatch. Its waves and workgroups are kept for the next, as they are large. */
#ifndef EMULATOR_ENGINE_RUN_WORKER_H
#define EMULATOR_ENGINE_RUN_WORKER_H

#include "emulator/engine/run/held.h"
#include "emulator/engine/run/start.h"

typedef struct emu_worker {
    emu_launch *launch;
    emu_stop stop;
    emu_wave *free_waves;
    emu_workgroup *free_groups;
    struct emu_worker *next_idle;
    uint64_t mappings; /* what emu_vm_enter last gave */
    unsigned gpu;
    emu_start start;
    emu_thread_cache cache;
    emu_held held;
} emu_worker;

typedef enum emu_turn { EMU_TURN_FINISHED, EMU_TURN_UNFINISHED, EMU_TURN_STOPPED } emu_turn;

emu_workgroup *emu_workgroup_begin(emu_worker *worker, uint64_t index, uint32_t scratch_slot);
/* Runs its waves until all have ended, or one has used up its turn and the others have had theirs. */
emu_turn emu_workgroup_run(emu_worker *worker, emu_workgroup *group);
void emu_workgroup_end(emu_worker *worker, emu_workgroup *group);

#endif
