/* Which bytes of each buffer have been written. It lasts from the allocation to the free, across dispatches.
 */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_DEFINEDNESS_H
#define EMULATOR_CHECKERS_UNINITIALISED_DEFINEDNESS_H

#include "emulator/checkers/footprint.h"

typedef struct check_definedness {
    uint64_t first_line;
    uint64_t end; /* the allocation's */
    atomic_uint references;
    atomic_bool patterned;    /* the host writes it too; see host_writes.h */
    atomic_bool has_results;  /* then, whether the GPU has */
    _Atomic uint64_t lines[]; /* a bit for each byte that has been written */
} check_definedness;

/* Starts to follow an allocation, as unwritten. VRAM that the CPU cannot reach needs no call. */
void check_definedness_add(uint64_t address, uint64_t size);

/* Of the allocation that includes `address`; NULL if the CPU can write it unseen, or if nobody checks. */
check_definedness *check_definedness_hold(uint64_t address);
void check_definedness_drop(check_definedness *definedness);

bool check_is_defined(const check_definedness *definedness, uint64_t address, uint64_t size);

/* The same bits in any array of lines. `count` is at most 64, and the array has a line to spare. */
uint64_t check_bits_get(const _Atomic uint64_t *lines, uint64_t position, unsigned count);
void check_bits_put(_Atomic uint64_t *lines, uint64_t position, unsigned count, uint64_t bits);

#endif
