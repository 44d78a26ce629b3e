/*
 * Looks at a passage's accesses before it has any effect. It is admitted only if none has a finding of its
 * bounds and none loads an undefined byte, so the interpreter is all that ever deals with those.
 */
#ifndef EMULATOR_CHECKERS_PASSAGES_ADMIT_H
#define EMULATOR_CHECKERS_PASSAGES_ADMIT_H

#include "emulator/checkers/passages/script.h"
#include "emulator/checkers/passages/shapes.h"

#define CHECK_HABITS 256

/* What a thread has learnt of one access of a script. */
typedef struct check_habit {
    uint64_t serial;
    check_region *region;
    uint64_t start, size;            /* within these it is in bounds */
    uint64_t quiet_start, quiet_end; /* within these it has nothing to record, until the region is written */
    uint64_t gathered;               /* lanes, since its bounds were last searched for undefined bytes */
} check_habit;

typedef struct check_admitted {
    check_access part; /* with no lanes if there is nothing to record */
    emu_access whole;
    check_habit *habit;
} check_admitted;

/* A thread's, in one dispatch. */
typedef struct check_admission {
    uint64_t version; /* of the allocations, as the habits know them */
    check_habit habits[CHECK_HABITS];
    check_shapes shapes;
    check_admitted accesses[EMU_MAX_SIGHTINGS];
    check_piece pieces[EMU_MAX_SIGHTINGS * CHECK_MAX_PIECES];
} check_admission;

/* The caller frees it. */
check_admission *check_admission_new(void);

/* Fills in the admission's accesses. Changes the instruction at hand. */
bool check_admit(check_wave *wave, check_admission *admission, const check_script *script,
                 const emu_passage *passage, const emu_sighting *sightings);

/* For a load that has turned out to add nothing. */
void check_habit_note_quiet(const check_admitted *load);

#endif
