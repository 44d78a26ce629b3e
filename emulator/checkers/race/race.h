/* Finds accesses of one dispatch that conflict and that nothing orders, in local and in global memory. */
#ifndef EMULATOR_CHECKERS_RACE_RACE_H
#define EMULATOR_CHECKERS_RACE_RACE_H

#include "emulator/checkers/race/fences.h"
#include "emulator/checkers/race/grid.h"
#include "emulator/checkers/race/order.h"

#define CHECK_LOCAL_LINES (EMU_MAX_LOCAL_BYTES / CHECK_LINE_BYTES)

/* A wave's accesses to local memory from before these times are complete. */
typedef struct check_completion {
    uint32_t local, direct;
} check_completion;

typedef struct check_race_dispatch {
    void *_Atomic releases;
    atomic_size_t memory; /* of the history */
    check_grid_dispatch grid;
    _Atomic uint64_t implied[64]; /* for each variable, those that its releasers knew */
} check_race_dispatch;

typedef struct check_race_thread {
    check_pool pool;
    uint64_t reads;
    /* The wave whose store is in the history but perhaps not yet in memory, as check_actor gives it; or 0. */
    _Atomic uint64_t storing;
    check_access watched; /* an atomic read that is about to happen */
    check_piece watched_pieces[CHECK_MAX_PIECES];
} check_race_thread;

typedef struct check_race_group {
    uint32_t phase;       /* barriers released */
    uint32_t grid_rounds; /* and those across the grid */
    check_knowledge knowledge;
    check_completion done_before[CHECK_MAX_WAVES]; /* at the last barrier */

    /* The same for the next barrier. */
    uint32_t arriving_grid_rounds;
    check_knowledge arriving;
    check_completion arriving_done_before[CHECK_MAX_WAVES];
    bool accesses_in_flight;

    unsigned first_line, end_line; /* all others are empty */
    check_line lines[CHECK_LOCAL_LINES];
    uint64_t ever_written[CHECK_LOCAL_LINES]; /* which barriers do not clear */
} check_race_group;

typedef struct check_race_wave {
    bool unfinished; /* check_race_finish_access is due after the instruction at hand */
    bool watching, only_glimpsing;
    uint32_t phase;
    uint32_t last_arrival;
    uint32_t last_direct; /* the time of the last load straight to local memory, or 0 */
    check_fences_wave fences;
    uint32_t unwritten_from; /* the time of the first store that still needs a write-back */
    check_knowledge knowledge;
} check_race_wave;

void check_race_begin_group(check_group *group);
void check_race_begin_wave(check_wave *wave);
/* Returns true for a read that adds nothing to what is known. */
bool check_race_access(check_wave *wave, const check_access *access);
/* The same for a plain run, if it can be a stretch of its page. Otherwise it returns false. */
bool check_race_add_run(check_wave *wave, check_region *region, const check_run *run, bool stores);
/* Whether the operand of an atomic is zero in every lane. */
bool check_race_adds_nothing(const check_access *access);
/* Once the atomic read that the wave is `watching` has happened. */
void check_race_finish_watch(check_wave *wave);
void check_race_fence(check_wave *wave);
void check_race_arrive(check_wave *wave);
void check_race_barrier_released(check_group *group);

static inline uint64_t check_actor(uint32_t group, unsigned wave)
{
    return (uint64_t)group * CHECK_MAX_WAVES + wave + 1;
}

#endif
