/* A kernel as segments, with what is known of each register between them. */
#ifndef EMULATOR_ENGINE_TRANSLATOR_PLAN_H
#define EMULATOR_ENGINE_TRANSLATOR_PLAN_H

#include "emulator/engine/translator/graph.h"

#define REGISTERS EMU_REG_TRANSIT

/*
 * EXEC is seen as the last of a stack of masks, each within the one before. Level 0 has every lane. That
 * tells which lanes of a register nothing will read, so that a write need not keep them.
 */
#define MAX_DEPTH 30
#define DEAD 0xff

typedef struct fact {
    bool is_held;   /* in the wave's words: a scalar always, and a vector if it has a shape */
    bool is_level;  /* a scalar is its half of that level's mask, and not just within it */
    bool is_spread; /* it is likely to be all of the active lanes or none */
    uint8_t level;  /* a vector's shape holds in these lanes */
    uint16_t pattern, scaled;
    uint32_t zeros, ones; /* bits of its word */
} fact;

typedef struct facts {
    unsigned depth;
    fact of[REGISTERS];
} facts;

/* The uses of registers in order, from which their liveness follows. */
typedef struct event {
    enum { READS_WORD, READS_ROW, WRITES, WRITES_SOME, NESTS } kind : 8;
    uint8_t level;
    bool merges;  /* of a write: the other lanes may still be read */
    uint16_t reg; /* of NESTS: the depth before, of which `level` is kept */
} event;

typedef struct liveness {
    bool word[REGISTERS];
    uint8_t row[REGISTERS]; /* the widest level whose lanes may be read, or DEAD */
} liveness;

/* What observed code shows of an access: as in emu_sighting. */
typedef struct sighting {
    bool is_present; /* not for the further dwords of a private access */
    emu_shown_access image;
    value base, most, factor; /* early */
    uint32_t shape;
    unsigned table; /* the pattern that holds its offsets, if they need no row */
    value offsets;
    value inverted; /* if they have no shape: their complement. Both are zero in lanes that are off */
    unsigned first_row;
} sighting;

typedef struct checked_access {
    bool is_local, is_store;
    bool is_scalar;       /* its lanes are one, and it may be long */
    bool may_be_adjacent; /* though its offsets have no shape */
    unsigned size;
    value pointer; /* early */
    value offsets; /* from there: none, a pattern with no base, or any u32 that is in range */
    value data[4];
    value lanes;         /* of a store: a u64 */
    value start, length; /* of all that its lanes may reach, if they are not checked one by one */
    value host, address; /* a place in its memory, in this process and as the kernel knows it */
    sighting seen;
    value is_direct; /* of a store of one row: an early bit that lets the segment's loop make it */
} checked_access;

typedef struct result {
    unsigned reg;
    value word, factor, row;
} result;

typedef struct segment {
    emu_segment image;
    uint32_t target;   /* like `next`, an instruction until all segments are known */
    value condition;   /* of a branch */
    value lanes;       /* an early u64 beyond which the loop has nothing to do */
    value required;    /* an assumption on which no result depends */
    struct walk *walk; /* another way to run it, if it is a loop that suits one */
    bool checks_lanes;
    bool fences;
    unsigned polls;
    facts before;
    unsigned depth_after;
    uint32_t first_node, end_node, first_event, end_event, first_access, end_access, first_result, end_result;
    uint32_t call_event; /* from here on they are those of the instruction that it calls */
    liveness live_before, live_at_end, live_after;
} segment;

extern struct plan {
    const emu_request *request;
    const emu_request_instruction *instructions;
    uint32_t *access_numbers; /* of each step, among those that need a window */
    segment *segments;
    event *events;
    checked_access *accesses;
    result *results;
    uint32_t segment_count, event_count, access_count, result_count, window_count;
} plan;

static inline bool is_local(const emu_request_step *step)
{
    return step->op == EMU_OP_local || (step->op >= EMU_OP_local_load_1 && step->op <= EMU_OP_local_store_16);
}

/* flow.c. Fills in the plan. The first segment starts the kernel. */
void plan_kernel(const emu_request *request);

/*
 * trace.c. Adds the segment that starts at instruction `first`, and changes `known` to what holds after it.
 * It ends before any instruction that is marked as a head.
 */
segment *trace_segment(uint32_t first, const bool *is_head, facts *known);

/* liveness.c. Also tells each write whether it merges. */
void find_liveness(void);

/* The same lanes, when the stack's depth changes as two paths meet. */
static inline unsigned level_at_depth(unsigned level, unsigned from, unsigned to)
{
    return level == from || level > to ? to : level;
}

/* image.c. Returns the image and its size. */
emu_image *make_image(size_t *size);

#endif
