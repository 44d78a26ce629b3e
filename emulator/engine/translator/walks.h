/*
 * A walk runs a loop of one segment to its end for one lane after another, in the host's scalar registers.
 * That suits lanes that each read their own stretch of memory, of its own length, as for the rows of a sparse
 * matrix: vectors would gather every element, and be half empty.
 */
#ifndef EMULATOR_ENGINE_TRANSLATOR_WALKS_H
#define EMULATOR_ENGINE_TRANSLATOR_WALKS_H

#include "emulator/engine/translator/plan.h"

/* How far to look into the way that a value was made. */
#define WALK_EFFORT 8

typedef struct carried {
    value now, first, next;
    value original; /* in the segment */
} carried;

/* What is read after the loop, as of a lane's last round. A word is that of the lane with the most rounds. */
typedef struct outcome {
    bool is_row;
    unsigned place; /* a register, or an index into the wave's words */
    value last;
} outcome;

/* Its nodes are all early, and each comes after the assumptions that make it safe. */
typedef struct walk {
    uint32_t first_node, end_node;
    value lanes, lane;
    value round;      /* a u64 that counts from zero */
    value last_round; /* that it may reach; none if the loop is known to end by then */
    value goes_on;
    value branches, is_sound; /* as of the last round. Without the second, the walk gives up */
    carried *carried;
    outcome *outcomes;
    uint32_t carried_count, outcome_count;
} walk;

/* rounds.c: for the walk that is being made. */
#define ON_LANE UINT64_C(1)
#define ON_ROUND (UINT64_C(1) << 62)
#define ON_LOAD (UINT64_C(1) << 63)
void begin_rounds(walk *made);
/* Sets `last_round` and `branches`, and may simplify `goes_on`. */
void end_rounds(void);
/* Besides those, a bit for each carried value. */
uint64_t dependences_of(value v);
/* The walk gives up before any round in which this does not hold. */
void require_each_round(value truth);
bool is_required(value truth);
/* Adds the checked offset of an access to its pointer. */
value advance(value pointer, value offset, bool is_local);

/* walks.c. Gives each segment that suits one its walk. It needs the whole plan, and returns their number. */
uint32_t find_walks(void);

#endif
