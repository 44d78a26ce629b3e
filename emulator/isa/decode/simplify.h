/* Cheaper steps for the address arithmetic that fills compiled code. Results that are read do not change. */
#ifndef EMULATOR_ISA_DECODE_SIMPLIFY_H
#define EMULATOR_ISA_DECODE_SIMPLIFY_H

#include "emulator/isa/step.h"

#include <stddef.h>

typedef struct emu_block_entry {
    emu_instruction *instruction;
    size_t first_step, step_count;
    bool needs_previous; /* it relies on the instructions before it, so a branch may not land here */
} emu_block_entry;

/* Only for code that nobody observes: a register that nothing reads may be left unwritten. */
void emu_simplify_block(emu_block_entry *entries, size_t count, emu_step *steps);

#endif
