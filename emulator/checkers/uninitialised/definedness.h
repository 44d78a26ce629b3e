/* Which bytes of each buffer have been written. It lasts from the allocation to the free, across dispatches.
 */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_DEFINEDNESS_H
#define EMULATOR_CHECKERS_UNINITIALISED_DEFINEDNESS_H

#include "emulator/checkers/footprint.h"

typedef struct check_definedness {
    uint64_t first_line;
    uint64_t end; /* the allocation's */
    atomic_uint references;
    _Atomic uint64_t lines[]; /* a bit for each byte that has been written */
} check_definedness;

/* Of the allocation that includes `address`; NULL if the CPU can write it unseen, or if nobody checks. */
check_definedness *check_definedness_hold(uint64_t address);
void check_definedness_drop(check_definedness *definedness);

/* The same bits in any array of lines. `count` is at most 64, and the array has a line to spare. */
uint64_t check_bits_get(const _Atomic uint64_t *lines, uint64_t position, unsigned count);
void check_bits_put(_Atomic uint64_t *lines, uint64_t position, unsigned count, uint64_t bits);

#endif
