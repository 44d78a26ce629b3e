/* One dispatch while it runs: what its kernel's descriptor asks for, and what its threads share. */
#ifndef EMULATOR_ENGINE_RUN_LAUNCH_H
#define EMULATOR_ENGINE_RUN_LAUNCH_H

#include "emulator/engine/run/observers.h"

#include <pthread.h>

struct emu_launch {
    emu_dispatch_view view;
    emu_audience audience;
    emu_program *program;
    bool may_translate;

    unsigned id_dimensions;
    bool gets_group_id[3], gets_group_info; /* in the registers after the user's */
    uint32_t mode_register;
    unsigned vector_registers;
    unsigned user_sgpr_count;
    uint32_t user_sgprs[EMU_MAX_USER_SGPRS];
    unsigned waves_per_group;
    bool uses_two_units; /* a workgroup's waves spread over a pair */
    bool shuffled;
    uint64_t seed;

    atomic_bool stopped;
    /* Apart from the rest, which every thread keeps reading. Some hosts fetch cache lines in pairs. */
    _Alignas(128) atomic_uint_fast64_t next_group;
    unsigned threads;
    pthread_mutex_t lock;
    uint32_t scratch_slots_taken; /* a slot holds one workgroup's private memory */
    uint32_t scratch_slots;       /* 0 if the kernel has none */
    emu_stop *stop;
};

/* Reads the kernel's descriptor into a launch whose dispatch is set. Returns false after filling in `stop`.
 */
bool emu_launch_prepare(emu_launch *launch);

/* Runs workgroups on the calling thread until none is left. */
void emu_launch_work(emu_launch *launch);

#endif
