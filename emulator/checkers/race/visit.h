/* Takes an access through the history of its lines: it meets the entries there, and leaves its own. */
#ifndef EMULATOR_CHECKERS_RACE_VISIT_H
#define EMULATOR_CHECKERS_RACE_VISIT_H

#include "emulator/checkers/race/history.h"

typedef struct check_visit {
    check_wave *wave;
    const check_access *access;
    check_entry entry;
    bool first_is_enough;
    bool keeps_readers;
    unsigned depth_limit;

    uint64_t block_index; /* of `block`, in global memory */
    check_block *block;
    bool locked;
} check_visit;

/* Most reads are of bytes that others have read and nobody has written, and most atomics likewise. */
bool check_is_nothing_new(const check_wave *wave, const check_access *access, bool is_atomic);

void check_visit_pieces(check_visit *state);

/* Just before that, for a store in which this lane repeats another. */
void check_visit_lost_update(check_visit *state, unsigned lane);

/* Treats the stores that an atomic read has seen as flags. */
void check_find_flags(check_wave *wave, const check_access *access);

#endif
