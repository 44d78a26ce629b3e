/*
 * A thread holds some atomics back and combines them, since a locked instruction is slow, and threads that
 * share its cache line take turns.
 *
 * They are integer ones that commute and have no result, after which their wave only computes and ends. Such
 * a wave can tell nobody that the atomic is done. So on a GPU too, nothing orders it before the dispatch
 * ends, but a barrier that does not wait for the ended wave.
 */
#ifndef EMULATOR_ENGINE_RUN_HELD_H
#define EMULATOR_ENGINE_RUN_HELD_H

#include "emulator/engine/wave.h"

#define EMU_HELD_LINES 1024
#define EMU_HELD_LINE_BYTES 64

typedef union emu_held_line {
    _Alignas(EMU_HELD_LINE_BYTES) uint32_t narrow[EMU_HELD_LINE_BYTES / 4];
    uint64_t wide[EMU_HELD_LINE_BYTES / 8];
} emu_held_line;

/* A line of memory has one slot. The first to come keeps it, for one operation, until all are delivered. */
struct emu_held {
    unsigned count;
    uint64_t since;                  /* the thread's work when it took the first */
    void (*deliver)(emu_held *held); /* among the steps, which have the operations' meanings */
    uintptr_t tags[EMU_HELD_LINES];  /* a line's address, operation and width; 0 if free */
    uint16_t taken[EMU_HELD_LINES];
    emu_held_line lines[EMU_HELD_LINES];
};

enum { EMU_PERHAPS_HELD, EMU_HELD, EMU_NOT_HELD };

/* Sets `holding` in the instruction of an atomic step that `wave` is about to run. */
void emu_find_whether_held(const emu_wave *wave, const emu_step *step);

static inline void emu_deliver_held(emu_held *held)
{
    if (held->count)
        held->deliver(held);
}

#endif
