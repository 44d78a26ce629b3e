/* Finds barriers that only part of a workgroup reaches. */
#ifndef EMULATOR_CHECKERS_BARRIER_H
#define EMULATOR_CHECKERS_BARRIER_H

#include "emulator/checkers/findings.h"

typedef struct check_arrival {
    const emu_instruction *instruction;
    check_calls calls;
    uint64_t lanes;
} check_arrival;

typedef struct check_barrier_group {
    uint64_t arrived; /* a bit for each wave */
    check_arrival arrivals[CHECK_MAX_WAVES];
} check_barrier_group;

void check_barrier_begin_group(check_group *group);
void check_barrier_arrive(check_wave *wave);
void check_barrier_released(check_group *group);

#endif
