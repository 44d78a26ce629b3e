/* Finds addresses whose low bits hardware ignores, or faults on. */
#ifndef EMULATOR_CHECKERS_ALIGNMENT_H
#define EMULATOR_CHECKERS_ALIGNMENT_H

#include "emulator/checkers/basics.h"

/* The driver lets all other accesses have any address. */
typedef enum check_alignment {
    CHECK_ALIGNMENT_ANY,
    CHECK_ALIGNMENT_OF_PARTS, /* a scalar access's base and offsets, each by itself */
    CHECK_ALIGNMENT_OF_M0,
    CHECK_ALIGNMENT_OF_LANE_ADDRESS,
    CHECK_ALIGNMENT_OF_DATA,
} check_alignment;

check_alignment check_alignment_of(const emu_instruction *instruction);

/* Whether the instruction at hand has no finding in a passage, whose registers have been seen to. */
bool check_alignment_is_certain(const check_wave *wave);

/* For an instruction that has one. */
void check_alignment_instruction(check_wave *wave);
void check_alignment_access(check_wave *wave, const emu_access *access);

#endif
