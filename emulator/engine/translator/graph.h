/*
 * What a segment computes, as a graph of lane operations. Equal nodes are one, and each is simplified as it
 * is made. What is the same in every lane is computed once, outside the loop over the lanes.
 */
#ifndef EMULATOR_ENGINE_TRANSLATOR_GRAPH_H
#define EMULATOR_ENGINE_TRANSLATOR_GRAPH_H

#include "emulator/engine/translate/format.h"

/* A node's index. Nodes come after their inputs, and 0 is none. */
typedef uint32_t value;

typedef enum phase {
    EARLY, /* one value, known before the loop */
    LANES,
    LATE, /* one value that the loop gives */
} phase;

/* The lane operations come first. Integers are u32 or u64, and a shift's count is less than their width. */
enum {
    NODE_WORD = EMU_LANE_CALL + 1, /* `number` is an index into the wave's words */
    NODE_ROW,                      /* a vector register, as the segment found it */
    NODE_ROW_LANE,                 /* one lane of that */
    NODE_FIRST_LANE,               /* of a u64; 0 if it has none */
    NODE_WAVE_FIELD,               /* `number` is an offset */
    NODE_FRAME_FIELD,
    NODE_EXTENT,  /* of all that is loaded from a base: a constant, which grows until the segment ends */
    NODE_PATTERN, /* base + pattern + factor * scaled pattern; `number` holds the two indices */
    NODE_ASSUME,  /* a value, a bit without which the segment fails, and any address; `number` is the culprit
                   */
    NODE_CHECK,   /* likewise in the loop, with a bit that no lane may have, a JOIN and a base for the address
                   */
    NODE_MERGE,   /* active lanes, new, old; `number` is the event of the write */
    NODE_OPAQUE,  /* a u32 of each lane, whose shape is not to be used */
    NODE_UNPACK,  /* a lane's bit of a u64 */
    NODE_PACK,    /* the reverse */
    NODE_DECIDE,  /* PACK of the third input, but early; if the first is set, all lanes have the second */
    NODE_JOIN,    /* two words to a u64 or f64 */
    NODE_HALF,    /* the reverse; `number` says which */
    NODE_NEGATE,  /* these two are for reals whose NaNs nothing looks into */
    NODE_MAGNITUDE,
    NODE_LOAD,         /* a pointer and any offsets; `number` is the access. It has only parts */
    NODE_PART,         /* dword `number` of a load */
    NODE_CARRIED,      /* these two are for a walk: what its loops change, */
    NODE_PATTERN_LANE, /* and one lane of pattern `number` */
    NODE_SHUFFLE,      /* of a row, the lanes that a pattern names; `number` holds both */
};

typedef struct node {
    uint8_t op, type, is_signed, phase;
    value inputs[EMU_LANE_INPUTS];
    uint32_t zeros; /* bits of a u32 that are known to be clear */
    uint64_t number;
} node;

typedef struct pattern {
    uint32_t lanes[EMU_MAX_LANES];
    int32_t least, most;
    uint32_t bits; /* that any lane has */
} pattern;

extern struct graph {
    node *nodes;
    uint32_t count;
    pattern *patterns;
    uint32_t pattern_count;
    unsigned lanes;

    uint32_t instruction; /* at hand */
    bool speculates;      /* that a pattern's carries, signs and high bits are the same in all lanes */
    bool compares;        /* the meaning at hand is a comparison, whose lanes may well differ */
    bool is_wide;         /* it gives 64 bits */
    bool conflict;        /* it needs what is not known until the loop is over */
} graph;

/* Makes room for one more element at the end of an array, and returns it cleared. */
void *append_to(void *array, uint32_t *count, size_t size);
#define APPEND(array, count) ((__typeof__(array))append_to(&(array), &(count), sizeof *(array)))
void *allocate_cleared(size_t count, size_t size);

/* Nodes from here on share nothing with earlier ones. Any beyond `count` are dropped. */
void graph_begin(uint32_t count);
/* With no simplification. */
value add_node(node wanted);
value make(node wanted);

/* Only lanes that the wave has count. */
unsigned add_pattern(const uint32_t lanes[EMU_MAX_LANES]);

static inline node at(value v)
{
    return graph.nodes[v];
}

static inline bool is_constant(value v)
{
    return at(v).op == EMU_LANE_CONSTANT;
}

static inline bool equals(value v, uint64_t number)
{
    return is_constant(v) && at(v).number == number;
}

static inline uint64_t all_ones(emu_type type)
{
    return type == EMU_TYPE_bit ? 1 : type == EMU_TYPE_u64 ? UINT64_MAX : UINT32_MAX;
}

value constant(emu_type type, uint64_t number);
value binary(emu_lane_operation op, bool is_signed, value a, value b);
value choose(value condition, value yes, value no);
value assume(value result, value condition);
value reinterpret(emu_type type, value v);
uint32_t zeros_of_sum(uint32_t a, uint32_t b);

#define NODE(kind, T, ...) make((node){.op = (kind), .type = EMU_TYPE_##T, __VA_ARGS__})
#define U32(number) constant(EMU_TYPE_u32, (uint32_t)(number))
#define U64(number) constant(EMU_TYPE_u64, number)
#define BIT(truth) constant(EMU_TYPE_bit, truth)
#define ADD(a, b) binary(EMU_LANE_ADD, false, a, b)
#define SUB(a, b) binary(EMU_LANE_SUBTRACT, false, a, b)
#define MUL(a, b) binary(EMU_LANE_MULTIPLY, false, a, b)
#define AND(a, b) binary(EMU_LANE_AND, false, a, b)
#define OR(a, b) binary(EMU_LANE_OR, false, a, b)
#define XOR(a, b) binary(EMU_LANE_XOR, false, a, b)
#define SHL(a, b) binary(EMU_LANE_SHIFT_LEFT, false, a, b)
#define SHR(a, b) binary(EMU_LANE_SHIFT_RIGHT, false, a, b)
#define LEAST(a, b) binary(EMU_LANE_MIN, false, a, b)
#define EQ(a, b) binary(EMU_LANE_EQUAL, false, a, b)
#define LT(a, b) binary(EMU_LANE_LESS, false, a, b)
#define NOT(truth) XOR(truth, BIT(1))
#define LE(a, b) NOT(LT(b, a))
#define JOIN(low, high) NODE(NODE_JOIN, u64, .inputs = {low, high})
#define WIDEN(word) JOIN(word, U32(0))
#define HALF(wide, which) NODE(NODE_HALF, u32, .inputs = {wide}, .number = (which))

/* simplify.c. Returns none if no rule applies. */
value simplify(node wanted);
bool fold(const node *wanted, const uint64_t inputs[EMU_LANE_INPUTS], uint64_t *result);

/* patterns.c: values that are one number plus what each lane is known to add. */
typedef struct shape {
    value base, factor;
    unsigned pattern, scaled;
} shape;

bool shape_of(value v, shape *found);
value from_shape(shape form);
value follow_patterns(node wanted);
value lane_numbers(void);

/* What a shape's lanes lie between: `least` is a u32, and `extent` a u64. */
typedef struct reach {
    value least, extent;
} reach;

reach reach_of(shape form);
value stays_in_word(reach span);

/* The mask of a bit of each lane as an early u64, or none if it takes the loop to find it. */
value early_mask(value truth);

#endif
