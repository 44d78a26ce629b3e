/* Asks the source, where it is at hand, about accesses that machine code does not mark as atomic. */
#ifndef EMULATOR_CHECKERS_RACE_SPELLING_H
#define EMULATOR_CHECKERS_RACE_SPELLING_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the instruction's line has an atomic store, or load. Slow: for an access that is about to be
 * reported. */
bool check_is_spelt_atomic(uint64_t pc, bool store);

#endif
