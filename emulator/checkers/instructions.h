/* Hands each instruction to the checkers that it concerns. */
#ifndef EMULATOR_CHECKERS_INSTRUCTIONS_H
#define EMULATOR_CHECKERS_INSTRUCTIONS_H

#include "emulator/checkers/basics.h"

/* The observer's hook. */
void check_before_instruction(void *state, emu_wave *engine, emu_instruction *instruction);

/* Only what the instruction at hand does to counters, fences, barriers and calls. */
void check_follow_event(check_wave *wave);

#endif
