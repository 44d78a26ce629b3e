/* Holds a kernel's translation against the interpreter. */
#ifndef TESTS_SELF_ISA_TRANSLATION_COMPARING_H
#define TESTS_SELF_ISA_TRANSLATION_COMPARING_H

#include "tests/self/isa/machine.h"

/* HSATEST_TRANSLATION_SEED chooses other numbers. */
GRand *seeded_random(unsigned index);
/* Spells BARRIER and ADDC for the chip. */
const char *in_dialect(const kernel *shape, const char *code);
/* Both runs start from the same awkward data. A failure prints the code, without any odd line that it can
 * spare. */
void compare_runs(kernel shape, const char *code, GRand *random);

#endif
