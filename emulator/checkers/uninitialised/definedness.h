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

/* Others' bytes may share the line. */
static inline void check_line_define(_Atomic uint64_t *line, uint64_t bytes)
{
    uint64_t before = bytes == UINT64_MAX ? 0 : atomic_load_explicit(line, memory_order_relaxed);
    if ((before | bytes) == UINT64_MAX)
        atomic_store_explicit(line, UINT64_MAX, memory_order_relaxed);
    else if (bytes & ~before)
        atomic_fetch_or_explicit(line, bytes, memory_order_relaxed);
}

/* A kernel that streams moves through the bits too slowly for the host to see where it is going. */
#define CHECK_LINES_AHEAD 32

/* In these two, `size` is not 0. */
static inline bool check_is_defined(const check_definedness *definedness, uint64_t address, uint64_t size)
{
    const _Atomic uint64_t *line = &definedness->lines[address / CHECK_LINE_BYTES - definedness->first_line];
    uint64_t end = address % CHECK_LINE_BYTES + size, bytes = UINT64_MAX << address % CHECK_LINE_BYTES,
             missing = 0;
    __builtin_prefetch((const void *)(line + CHECK_LINES_AHEAD));
    for (; end > CHECK_LINE_BYTES; end -= CHECK_LINE_BYTES, bytes = UINT64_MAX)
        missing |= bytes & ~atomic_load_explicit(line++, memory_order_relaxed);
    return !(missing |
             (bytes & UINT64_MAX >> (64 - end) & ~atomic_load_explicit(line, memory_order_relaxed)));
}

static inline void check_define(check_definedness *definedness, uint64_t address, uint64_t size)
{
    _Atomic uint64_t *line = &definedness->lines[address / CHECK_LINE_BYTES - definedness->first_line];
    uint64_t end = address % CHECK_LINE_BYTES + size, bytes = UINT64_MAX << address % CHECK_LINE_BYTES;
    __builtin_prefetch((const void *)(line + CHECK_LINES_AHEAD), 1);
    for (; end > CHECK_LINE_BYTES; end -= CHECK_LINE_BYTES, bytes = UINT64_MAX)
        check_line_define(line++, bytes);
    check_line_define(line, bytes & UINT64_MAX >> (64 - end));
}

/* The same bits in any array of lines. `count` is at most 64, and the array has a line to spare. */
uint64_t check_bits_get(const _Atomic uint64_t *lines, uint64_t position, unsigned count);
void check_bits_put(_Atomic uint64_t *lines, uint64_t position, unsigned count, uint64_t bits);

#endif
