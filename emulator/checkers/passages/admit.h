/*
 * Looks at a passage's accesses before it has any effect. It is admitted only if none has a finding of its
 * bounds and none loads an undefined byte, so the interpreter is all that ever deals with those.
 */
#ifndef EMULATOR_CHECKERS_PASSAGES_ADMIT_H
#define EMULATOR_CHECKERS_PASSAGES_ADMIT_H

#include "emulator/checkers/passages/habit.h"
#include "emulator/checkers/passages/script.h"
#include "emulator/checkers/passages/shapes.h"

#define CHECK_HABITS 256

/* A cue that is to be played. */
typedef struct check_admitted {
    const check_cue *cue;
    const emu_sighting *seen; /* NULL if there is no access to record */
    check_habit *habit;
    bool is_run; /* the habit's, and the rest has not been filled in */
    check_access part;
    emu_access whole;
} check_admitted;

/* A thread's, in one dispatch. */
typedef struct check_admission {
    uint64_t version; /* of the allocations, as the habits know them */
    check_habit habits[CHECK_HABITS];
    check_shapes shapes;
    const void *family; /* of the passage at hand */
    check_piece *room;
    check_admitted admitted[CHECK_MAX_CUES];
    check_piece pieces[EMU_MAX_SIGHTINGS * CHECK_MAX_PIECES];
} check_admission;

/* The caller frees it. */
check_admission *check_admission_new(void);

/* Fills in `admitted` and returns its end, or NULL to refuse. Changes the instruction at hand. */
check_admitted *check_admit(check_wave *wave, check_admission *admission, const check_script *script,
                            const void *family, const emu_sighting *sightings);

/* Fills in an access's `part` and `whole`. */
void check_admitted_measure(check_admission *admission, check_admitted *access);

#endif
