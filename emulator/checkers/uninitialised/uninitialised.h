/*
 * Finds uses of memory that nothing wrote. To load such bytes is no fault: they are followed bit by bit
 * through registers, and reported when they decide a branch or an address, or are stored as a result.
 */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_UNINITIALISED_H
#define EMULATOR_CHECKERS_UNINITIALISED_UNINITIALISED_H

#include "emulator/checkers/footprint.h"

#define CHECK_LOCAL_WORDS (EMU_MAX_LOCAL_BYTES / CHECK_LINE_BYTES + 1)
#define CHECK_RECENT_STORES 16

/* The load that brought them in, as its first affected lane saw it. */
typedef struct check_origin {
    const emu_instruction *instruction;
    const check_region *region;
    uint64_t address;
    uint8_t space;
    uint8_t lane;
    uint8_t excess_of;   /* the size of a widened load whose end is out of bounds; otherwise 0 */
    bool in_registers;   /* an element of a private array that the compiler keeps in registers */
    bool from_idle_lane; /* no load, but a shuffle in `wave`; `address` is the lane that it read */
    uint8_t wave;
    bool computed; /* they have been through arithmetic since */
} check_origin;

typedef struct check_uninitialised_group {
    _Atomic uint64_t local[CHECK_LOCAL_WORDS]; /* a bit for each byte that has been written */
    /* The stretch of local memory in which values from lanes that were not active lie, and the last of those.
     */
    uint64_t idle_start, idle_end;
    check_origin idle_origin;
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
bool check_uninitialised_loads_defined(check_wave *wave, const check_access *load);

/* Taints what these lanes load from beyond their first `valid` bytes, so that a use of it is a finding of
 * bounds. */
void check_uninitialised_mark_excess(check_wave *wave, const check_access *part, uint64_t lanes,
                                     unsigned valid);

#endif
