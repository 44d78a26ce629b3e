/* What a thread has learnt of one access of a script, and so need not work out for the next wave. */
#ifndef EMULATOR_CHECKERS_PASSAGES_HABIT_H
#define EMULATOR_CHECKERS_PASSAGES_HABIT_H

#include "emulator/checkers/regions.h"

typedef struct check_habit {
    uint64_t serial;
    check_region *region;
    check_extent bounds;
    check_extent quiet; /* a load within this has nothing to record, until the region is written */
    uint64_t gathered;  /* lanes, since the bounds were last searched for undefined bytes */

    /* With these lanes and this shape it is a plain run, as streaming kernels make; 0 lanes if none is known.
     */
    uint64_t run_lanes;
    uint32_t run_shape, run_factor;
    uint32_t run_offset, run_length;
    struct check_touch *touch; /* or NULL */
} check_habit;

static inline bool check_extent_has(check_extent extent, uint64_t address, uint64_t size)
{
    return address - extent.start < extent.size && address - extent.start + size <= extent.size;
}

static inline bool check_extent_has_sighting(check_extent extent, const emu_sighting *seen, unsigned size)
{
    return check_extent_has(extent, seen->base + seen->least, (uint64_t)seen->most - seen->least + size);
}

static inline bool check_habit_is_quiet(const check_habit *habit, const emu_sighting *seen, unsigned size)
{
    return check_extent_has_sighting(habit->quiet, seen, size) && !check_region_is_written(habit->region);
}

/* Its region's, or NULL if that counts as written or nothing follows it. */
check_definedness *check_habit_definedness(const check_habit *habit, const check_wave *wave);

/* After the access at hand has been recorded in full. `is_quiet` if to repeat it would add nothing. */
void check_habit_learn(check_habit *habit, const check_wave *wave, const check_access *access,
                       const emu_sighting *seen, bool is_quiet);

/* Whether this is the habit's run, within bounds, and loads nothing undefined. */
bool check_habit_admits_run(const check_habit *habit, const check_wave *wave, const emu_access *access,
                            const emu_sighting *seen);

/* Records such a run as a whole, if its page allows. Otherwise it is still to be recorded in full. */
bool check_habit_record_run(const check_habit *habit, check_wave *wave, const emu_access *access,
                            const emu_sighting *seen);

#endif
