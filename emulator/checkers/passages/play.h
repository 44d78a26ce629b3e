/*
 * Checks translated code, a passage at a time. One in which anything is unusual is refused and then
 * interpreted. For the others the checkers get the same accesses, in the same order and state, as from the
 * interpreter.
 */
#ifndef EMULATOR_CHECKERS_PASSAGES_PLAY_H
#define EMULATOR_CHECKERS_PASSAGES_PLAY_H

#include "emulator/checkers/passages/script.h"

/* How far the passage at hand has got. */
typedef struct check_play_thread {
    struct check_admission *admission; /* made when it is first needed; freed with free() */
    const check_script *script;
    struct check_admitted *next, *end;
    uint32_t start, events; /* the wave's time before it, and how many it has had */
    bool may_follow;        /* at its start */
    const check_wait_progress *waits;
} check_play_thread;

emu_passage_hook check_enter_passage;
emu_store_hook check_continue_passage;

#endif
