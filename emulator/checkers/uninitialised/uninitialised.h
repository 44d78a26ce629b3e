/*
 * Finds uses of memory that nothing wrote. To load such bytes is no fault: they are followed bit by bit
 * through registers, and reported when they decide a branch or an address, or are stored as a result.
 */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_UNINITIALISED_H
#define EMULATOR_CHECKERS_UNINITIALISED_UNINITIALISED_H

#include "emulator/checkers/footprint.h"

#define CHECK_LOCAL_WORDS 1025
#define CHECK_RECENT_STORES 16

typedef struct check_uninitialised_group {
    _Atomic uint64_t local[CHECK_LOCAL_WORDS]; /* a bit for each byte that has been written */
} check_uninitialised_group;

/* A store to global memory, as its first lane made it. */
typedef struct check_store {
    uint64_t address;
    const emu_instruction *instruction;
    uint8_t size, lane;
} check_store;

typedef struct check_uninitialised_wave {
    check_registers tainted;        /* may hold undefined bits */
    uint64_t first_vectors_written; /* of v0 to v63 */
    struct check_taint *taint;      /* the details; made when the first register is tainted */

    /* For each byte of private memory, the lanes that have written it. */
    uint64_t *private_lanes;
    size_t private_capacity, private_used;

    check_store stores[CHECK_RECENT_STORES];
    unsigned store_count;
} check_uninitialised_wave;

void check_uninitialised_begin_group(check_group *group);
void check_uninitialised_begin_wave(check_wave *wave);
void check_uninitialised_end_wave(check_wave *wave, bool finished);
void check_uninitialised_free_wave(check_wave *wave);

/* Before an instruction that may touch a tainted register. */
void check_uninitialised_instruction(check_wave *wave);
void check_uninitialised_access(check_wave *wave, const check_access *access);

/* Taints what these lanes load from beyond their first `valid` bytes, so that a use of it is a finding of
 * bounds. */
void check_uninitialised_mark_excess(check_wave *wave, const check_access *part, uint64_t lanes,
                                     unsigned valid);

#endif
