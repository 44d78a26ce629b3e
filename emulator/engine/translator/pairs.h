/* Addresses, which a kernel computes in pairs of registers, seen as one number of 64 bits. */
#ifndef EMULATOR_ENGINE_TRANSLATOR_PAIRS_H
#define EMULATOR_ENGINE_TRANSLATOR_PAIRS_H

#include "emulator/engine/translator/graph.h"

typedef struct pair {
    value low, high;
} pair;

/* Exactly base + scale * index in each lane, or with no index, base + pattern + factor * scaled. */
typedef struct wide_shape {
    value base, factor; /* early u64s */
    unsigned pattern, scaled;
    value index; /* any u32 */
    uint32_t scale;
    bool is_signed;
    uint32_t origin; /* the instruction that first made 64 bits of what the lanes add */
} wide_shape;

/* Whether a word has a shape that an access can use. */
bool is_regular(value word, shape *form);
bool wide_shape_of(pair words, wide_shape *found);

/* For a shape with no index: its lowest lane, how far the others lie from there, and its offsets. */
value wide_start(wide_shape form);
shape offsets_of(wide_shape form);

/* Call it at the start of each segment. */
void forget_pairs(void);
/* Notes what a step with these results has computed. It may put a cheaper high word in their place. */
void follow_pairs(const emu_request_step *step, value results[EMU_OUTPUTS]);

#endif
