/* Tells an undefined result, which is a finding, from padding that is copied along with a structure. */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_RESULTS_H
#define EMULATOR_CHECKERS_UNINITIALISED_RESULTS_H

#include "emulator/checkers/uninitialised/taint.h"

/* The undefined bytes of an access. `bytes` is valid in `lanes` only. */
typedef struct check_undefined {
    uint64_t lanes;
    uint64_t bytes[CHECK_MAX_LANES];
    const check_origin *origin; /* of a store's */
} check_undefined;

/* Reports what is a result, and gives the bytes that the store leaves undefined. */
void check_results_examine(check_wave *wave, const check_access *store, check_undefined *undefined);

/* The same for a store to global memory that is known to have no undefined bit. */
void check_results_note_defined(check_wave *wave, check_store store);

#endif
