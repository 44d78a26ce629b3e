/* A vector memory access, once the instruction's own way of forming addresses has been dealt with. */
#ifndef EMULATOR_ENGINE_STEPS_ACCESS_H
#define EMULATOR_ENGINE_STEPS_ACCESS_H

#include "emulator/engine/steps/define.h"

typedef struct request {
    const emu_step *step;
    u64 lanes;
    /* A lane's address is base plus its elements of these rows. Local and private ones wrap at 32 bits. */
    u64 base;
    const u32 *low;
    const u32 *high;
    unsigned size;
    unsigned dword;     /* how far into the instruction's registers this part of it starts */
    const u32 *data;    /* stored or combined */
    const u32 *operand; /* an atomic's second value */
    u32 *result;
    bool lose_updates;
    bool may_hold; /* see run/held.h */
} request;

/* The addresses with this high half for which low - origin <= limit. */
typedef struct window {
    uint8_t *host;
    u32 origin;
    u32 limit;
    u32 high;
    bool local; /* so every address has it, and no other thread reaches the memory */
} window;

/* As much of a mapping as shares the high half of an address, which lies `offset` into it. */
INLINE window window_around(const emu_span *span, u64 offset, u32 low, u32 high, unsigned size)
{
    u32 before = (u32)MIN(offset, low), origin = low - before;
    u64 limit = span->size - size - (offset - before);
    return (window){span->host + (offset - before), origin, (u32)MIN(limit, ~origin), high, false};
}

/* The workgroup must have local memory. */
INLINE window local_window(const emu_wave *wave, u64 base, unsigned size)
{
    return (window){wave->group->local.host, -(u32)base, (u32)wave->group->local.size - size, 0, true};
}

/* A vector address of 32 bits has the row of zeros as its high half. */
INLINE const u32 *high_addresses(emu_wave *wave, const emu_step *step)
{
    return (const u32 *)((char *)source_of(wave, step, 0) + step->sources[0].plane);
}

/* Carries out the request for those of `lanes` that lie in the window, and returns the others. */
typedef u64 (*mover)(const emu_wave *wave, const request *access, window area, u64 lanes);

#define movers PER_SIMD(emu_movers)
#define move_atomically PER_SIMD(emu_move_atomically)
#define access_global PER_SIMD(emu_access_global)
#define access_local PER_SIMD(emu_access_local)
#define access_private PER_SIMD(emu_access_private)
#define finish_global PER_SIMD(emu_finish_global)
#define finish_local PER_SIMD(emu_finish_local)
#define find_span PER_SIMD(emu_find_span)
#define clear_results PER_SIMD(emu_clear_results)

#define LARGEST_ACCESS 16
/* By kind, for loads and stores, and by size. */
extern const mover movers[2][LARGEST_ACCESS + 1];
u64 move_atomically(const emu_wave *wave, const request *access, window area, u64 lanes);

/* These return false after stopping the wave. They may change the request. */
bool access_global(emu_wave *wave, request *access);
bool access_local(emu_wave *wave, request *access);
/* `scratch` is the address of the wave's private memory, in which lanes alternate dword by dword. */
bool access_private(emu_wave *wave, request *access, u64 scratch);

/* Carry out a step for some of its lanes, and return as its handler would. */
const emu_step *finish_global(emu_wave *wave, const emu_step *step, u64 lanes);
const emu_step *finish_local(emu_wave *wave, const emu_step *step, u64 lanes);

/* Returns NULL after stopping the wave. */
const emu_span *find_span(emu_wave *wave, const emu_step *step, u64 address, unsigned lane);

INLINE const emu_span *span_of(emu_wave *wave, const emu_step *step, u64 address, unsigned lane)
{
    const emu_span *span = &wave->cache->spans[step->transfer.slot];
    bool allowed = span->writable || step->transfer.kind == EMU_ACCESS_LOAD;
    return LIKELY(address - span->address < span->size && allowed) ? span
                                                                   : find_span(wave, step, address, lane);
}

/* What lanes that reach no memory get. */
void clear_results(const request *access, u64 lanes);

#endif
