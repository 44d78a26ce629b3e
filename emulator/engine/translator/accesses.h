/* What the kinds of memory access share. */
#ifndef EMULATOR_ENGINE_TRANSLATOR_ACCESSES_H
#define EMULATOR_ENGINE_TRANSLATOR_ACCESSES_H

#include "emulator/engine/translator/pairs.h"
#include "emulator/engine/translator/trace.h"

typedef struct window {
    value address, size, host;
    uint64_t culprit; /* its part of one */
} window;

window window_of(const emu_request_step *step);
value read_pair(const emu_request_operand *source);
/* How many places an access of this size has in so many bytes. */
value places_in(value bytes, unsigned size);

/* Sets the pointer and the offsets, for lanes whose addresses are `base` plus their two words. */
void reach_global(checked_access *made, window area, value base, value low, value high);
/* `dword` is the first of the step's that it moves. Lanes without `inside` load zero. */
void add_access(const emu_request_step *step, checked_access made, unsigned dword, value inside);

/* sightings.c: for observed code. The first two are for an access that is about to be added. */
void sight_access(checked_access *made, const emu_request_step *step, value inside);
void sight_private(checked_access *made, const emu_request_step *step, value scratch, value offset);
/* Gives `kept`, in a segment that fails unless each register of the address is a multiple of the unit. */
value if_parts_are_aligned(value kept, unsigned unit);

/* buffers.c */
void follow_private(const emu_request_step *step, checked_access made, value scratch, value offset);
void follow_buffer(const emu_request_step *step, checked_access made);

#endif
