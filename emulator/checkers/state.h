/* All that the checkers know of a running dispatch. Each checker keeps its own part at each level. */
#ifndef EMULATOR_CHECKERS_STATE_H
#define EMULATOR_CHECKERS_STATE_H

#include "emulator/checkers/barrier.h"
#include "emulator/checkers/findings.h"
#include "emulator/checkers/passages/play.h"
#include "emulator/checkers/program/kernels.h"
#include "emulator/checkers/race/race.h"
#include "emulator/checkers/regions.h"
#include "emulator/checkers/site.h"
#include "emulator/checkers/uninitialised/uninitialised.h"

#include <pthread.h>

struct check_dispatch {
    const emu_dispatch_view *view;
    uint64_t serial;
    unsigned kinds;      /* a bit for each that is reported; none for a runtime's own kernels */
    bool follows_values; /* whether registers' undefined bits are tracked */
    bool follows_memory; /* and those of memory */
    bool follows_local;  /* whether the history of local memory is kept */
    unsigned waves_per_group;
    emu_symbol kernel;
    atomic_bool counted;
    atomic_uint gathers; /* until there have been enough */

    pthread_mutex_t lock; /* for the rest */
    check_thread *_Atomic threads;
    check_region_table regions;
    check_calls_table calls;
    check_tally_table tallies;
    check_race_dispatch race;
    check_program_dispatch program;
};

struct check_thread {
    check_dispatch *dispatch;
    check_thread *next;
    check_group *free_groups;
    check_wave *free_waves;
    bool has_met_kernel;
    bool has_facts;
    unsigned compiler;  /* the release of clang that made the kernel; 0 if none says so */
    bool lacks_padding; /* no type of the source has any */
    check_objects_thread objects;
    check_region_cache regions;
    check_race_thread race;
    check_play_thread play;
};

struct check_group {
    check_thread *thread;
    const emu_workgroup_view *view;
    check_group *next_free;
    check_barrier_group barrier;
    check_race_group race;
    check_uninitialised_group uninitialised;
};

struct check_wave {
    emu_wave *engine;
    check_dispatch *dispatch;
    check_thread *thread;
    check_group *group;
    check_wave *next_free;
    unsigned index;

    emu_instruction *instruction; /* the one at hand */
    check_site *site;
    uint32_t time; /* counts memory instructions, from 1 */
    check_calls calls;
    check_objects_wave objects;

    check_race_wave race;
    check_lanes_wave lanes;
    check_hazard_wave hazard;
    check_wait_wave wait;
    check_uninitialised_wave uninitialised;
    check_program_wave program;
};

static inline bool check_wants(const check_wave *wave, check_kind kind)
{
    return wave->dispatch->kinds >> kind & 1;
}

/* Once the wave's last access has happened. */
static inline void check_race_finish_access(check_wave *wave)
{
    atomic_store_explicit(&wave->thread->race.storing, 0, memory_order_release);
    if (wave->race.watching)
        check_race_finish_watch(wave);
    wave->race.unfinished = false;
}

#endif
