/* Hands each instruction to the checkers that it concerns. */
#ifndef EMULATOR_CHECKERS_INSTRUCTIONS_H
#define EMULATOR_CHECKERS_INSTRUCTIONS_H

#include "emulator/checkers/basics.h"

/* The observer's hook. */
void check_before_instruction(void *state, emu_wave *engine, emu_instruction *instruction);

#endif
