/* Hands a memory access that is within its bounds to the checkers that follow memory. */
#ifndef EMULATOR_CHECKERS_ACCESSES_H
#define EMULATOR_CHECKERS_ACCESSES_H

#include "emulator/checkers/footprint.h"

/* For one of the interpreter's, with its bounds and all else still to be checked. */
void check_examine_access(check_wave *wave, emu_access *access);

/* For a part whose load, if it is one, gives only defined bytes. Returns whether to repeat it would add
 * nothing. */
bool check_record_access(check_wave *wave, check_access *part);

/* Whether the load at hand is a gather of which only bounds and definedness matter, while nothing writes
 * there. */
bool check_skims_gather(const check_wave *wave);

#endif
