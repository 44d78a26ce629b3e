/* What a passage does to a wave's counters is worked out once, and then applied in a few steps. */
#ifndef EMULATOR_CHECKERS_PASSAGES_WAITS_H
#define EMULATOR_CHECKERS_PASSAGES_WAITS_H

#include "emulator/checkers/wait.h"

/* Positions in each queue, counted from its end when the passage starts. */
typedef struct check_wait_progress {
    int16_t issued[EMU_COUNTER_COUNT], completed[EMU_COUNTER_COUNT]; /* the second is a lower bound */
    unsigned changed;                                                /* a bit for each queue */
} check_wait_progress;

/* For each register, the most operations from before a passage that are left in a queue when it is touched.
 */
typedef struct check_wait_leeway {
    uint8_t left[EMU_REG_END][EMU_COUNTER_COUNT];
} check_wait_leeway;

/* These take a wave that has done nothing else. `operations` gets each queue's. */
void check_wait_begin_rehearsal(check_wave *wave, check_wait_progress *progress);
/* Returns false if the instruction at hand has a finding. */
bool check_wait_rehearse_uses(check_wave *wave, check_wait_leeway *leeway);
void check_wait_rehearse_event(check_wave *wave, check_wait_progress *progress,
                               check_operation *const *operations);
void check_wait_end_rehearsal(const check_wait_progress *end, check_operation *const *operations);

/* Whether all that the wave has on its way arrives before the passage touches it. */
bool check_wait_is_within(const check_wait_wave *wait, const check_wait_leeway *leeway);

/* `from` is NULL at the passage's start, when the wave's time was `start`. */
void check_wait_advance(check_wait_wave *wait, const check_wait_progress *from, const check_wait_progress *to,
                        check_operation *const *operations, uint32_t start);

#endif
