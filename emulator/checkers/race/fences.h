/*
 * What orders the work-items of one wave. Hardware does so by itself, so a fence or a barrier for them leaves
 * no instruction, and is known only from the compiler's facts.
 */
#ifndef EMULATOR_CHECKERS_RACE_FENCES_H
#define EMULATOR_CHECKERS_RACE_FENCES_H

#include "emulator/checkers/basics.h"

typedef struct check_fences_wave {
    uint32_t before;      /* the wave's accesses from before this time are ordered for all its lanes */
    bool may_follow;      /* a fence may come after the last access */
    bool last_was_atomic; /* which orders those before it */
} check_fences_wave;

void check_fences_begin_wave(check_wave *wave);

/* Before each instruction that has an event. `has_facts` is the kernel's. */
struct check_site;
void check_fences_pass(check_fences_wave *fences, const struct check_site *site, bool has_facts,
                       uint32_t time);

#endif
