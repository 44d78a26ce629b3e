/*
 * Checks translated code, a passage at a time. One in which anything is unusual is refused and then
 * interpreted. For the others the checkers hear of the same events and accesses, in the same order, as from
 * the interpreter.
 */
#ifndef EMULATOR_CHECKERS_PASSAGES_PLAY_H
#define EMULATOR_CHECKERS_PASSAGES_PLAY_H

#include "emulator/checkers/basics.h"

/* How far the passage at hand has got. */
typedef struct check_play_thread {
    struct check_admission *admission; /* made when it is first needed; freed with free() */
    const struct check_cue *cue, *end;
    const emu_passage *passage;
    const emu_sighting *sightings;
    unsigned access, cue_end; /* the next access, and the one after the cue's last */
} check_play_thread;

emu_passage_hook check_enter_passage;
emu_store_hook check_continue_passage;

#endif
