/* Finds accesses outside buffers, local memory and private memory, and passes the rest on. */
#ifndef EMULATOR_CHECKERS_BOUNDS_H
#define EMULATOR_CHECKERS_BOUNDS_H

#include "emulator/checkers/findings.h"
#include "emulator/checkers/footprint.h"

/* Takes from `lanes` the next part that is within bounds, and those that are not. False when none is left. */
bool check_bounds_next_part(check_wave *wave, const emu_access *access, uint64_t *lanes, check_access *part);

/*
 * Reports nothing. If all of the access is plainly within bounds, sets its region and gives the extent in
 * which that holds. `second_half` is for the second of an instruction's two.
 */
bool check_bounds_find(check_wave *wave, check_access *access, bool second_half, check_extent *extent);

/* For a widened load that ran over the end, once the excess turns out to be used. */
void check_bounds_report_excess(check_wave *wave, const check_place *load, emu_space space,
                                const check_region *region, uint64_t address, unsigned size);

/* For lanes that have left the object that their pointer is based on. */
void check_bounds_report_object(check_wave *wave, const emu_access *access, uint64_t lanes,
                                const check_region *object);

#endif
