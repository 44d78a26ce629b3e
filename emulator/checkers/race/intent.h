/*
 * What a memory instruction was in the source. The compiler's facts say which loads and stores are atomic.
 * Flags and locks, and all of this for code without facts, are read from the instructions that follow.
 */
#ifndef EMULATOR_CHECKERS_RACE_INTENT_H
#define EMULATOR_CHECKERS_RACE_INTENT_H

#include "emulator/checkers/footprint.h"

typedef enum check_intent {
    CHECK_INTENT_UNKNOWN,
    CHECK_INTENT_READ,    /* may be an atomic load that nothing waits on */
    CHECK_INTENT_GLIMPSE, /* a load that may be atomic, or the first guess of a compare-and-swap loop */
    CHECK_INTENT_SPIN,    /* a load in a loop that waits for the value to change */
    CHECK_INTENT_WRITE,   /* without facts it may be an atomic store */
    CHECK_INTENT_ATOMIC_STORE,
    CHECK_INTENT_UPDATE,
    CHECK_INTENT_ADDITION, /* an update that with an operand of zero is a load */
    CHECK_INTENT_SWAP,
    CHECK_INTENT_COMPARE_SWAP,

    CHECK_INTENT_ACQUIRE, /* a fence that makes other workgroups' stores visible */
    CHECK_INTENT_ACQUIRE_IN_GROUP,
    CHECK_INTENT_WRITE_BACK,
    CHECK_INTENT_OTHER_FENCE,
} check_intent;

/* Of the instruction at hand. A fence has no access. */
check_intent check_intent_of(check_wave *wave, const check_access *access);

/* Whether the access at hand, whose intent has been asked for, is neither atomic, volatile nor a flag's. */
bool check_is_plain_access(const check_wave *wave);

/* Whether a compare-and-swap may follow the load, and so make up for a stale value. */
bool check_intent_may_be_guess(const check_wave *wave, emu_instruction *load);

static inline bool check_intent_is_atomic(check_intent intent)
{
    return intent >= CHECK_INTENT_ATOMIC_STORE;
}

#endif
