/*
 * Finds values that come from a lane which is not active. They are followed as undefined bits are, and so
 * reported only once they are used.
 */
#ifndef EMULATOR_CHECKERS_LANES_H
#define EMULATOR_CHECKERS_LANES_H

#include "emulator/checkers/basics.h"

typedef enum check_lanes_role {
    CHECK_LANES_NONE,
    CHECK_LANES_GATHERS,
    CHECK_LANES_WRITES_ONE,
    CHECK_LANES_WAKES_ALL, /* as compilers do around a spill or a scan */
    CHECK_LANES_INVERTS,
} check_lanes_role;

typedef struct check_lanes_wave {
    bool is_woken;   /* lanes run that the source has switched off */
    bool meets_idle; /* the instruction at hand may read a lane that is not active */
    bool has_whole_wave;
    check_registers whole_wave; /* those in which such lanes have been given values */
} check_lanes_wave;

static inline void check_lanes_begin_wave(check_lanes_wave *lanes)
{
    if (lanes->has_whole_wave)
        lanes->whole_wave = (check_registers){0};
    lanes->is_woken = lanes->meets_idle = lanes->has_whole_wave = false;
}

check_lanes_role check_lanes_role_of(const emu_instruction *instruction);

/* For an instruction with a role, and for any while the wave is woken. Returns `meets_idle`. */
bool check_lanes_instruction(check_wave *wave);

/* The active lanes that a step serves from one that is not. */
typedef struct check_idle_sources {
    uint64_t lanes;
    unsigned first_source;
    bool keeps_result; /* they get nothing, and keep what the instruction's result held by chance */
} check_idle_sources;

struct emu_step;
check_idle_sources check_lanes_find_idle(check_wave *wave, const struct emu_step *step);

#endif
