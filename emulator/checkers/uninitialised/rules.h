/* How undefined bits pass through an instruction. */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_RULES_H
#define EMULATOR_CHECKERS_UNINITIALISED_RULES_H

#include "emulator/checkers/basics.h"

#define CHECK_MAX_SOURCES 4

typedef enum check_flow {
    CHECK_FLOW_OPAQUE, /* any undefined bit spoils the whole result */
    CHECK_FLOW_UPWARD, /* sums and products: it spoils the bits above it */
    CHECK_FLOW_SHIFT_ADD,
    CHECK_FLOW_XOR,
    CHECK_FLOW_EQUALITY,

    /* These only move bits about, as a copy of a structure may. */
    CHECK_FLOW_COPY,
    CHECK_FLOW_SELECT,
    CHECK_FLOW_AND,
    CHECK_FLOW_OR,
    CHECK_FLOW_AND_OR,
    CHECK_FLOW_SHIFT_OR,
    CHECK_FLOW_SHIFT_LEFT,
    CHECK_FLOW_SHIFT_RIGHT,
    CHECK_FLOW_SHIFT_SIGNED,
    CHECK_FLOW_EXTRACT,
    CHECK_FLOW_SCALAR_EXTRACT,
    CHECK_FLOW_INSERT,
    CHECK_FLOW_PERMUTE_BYTES,
    CHECK_FLOW_ALIGN_BITS,
    CHECK_FLOW_ALIGN_BYTES,
    CHECK_FLOW_PACK,

    CHECK_FLOW_READ_LANE,
    CHECK_FLOW_READ_FIRST_LANE,
    CHECK_FLOW_WRITE_LANE,
    CHECK_FLOW_GATHER,
} check_flow;

/* A constant, or a field of one of the instruction's uses. */
typedef struct check_source {
    int8_t use; /* negative for a constant */
    uint8_t shift, width;
    bool inverted;
    int32_t constant;
} check_source;

/* For one part of an instruction. Indices of uses are negative where there is none. */
typedef struct check_rule {
    uint8_t flow;
    uint8_t source_count;
    int8_t selector; /* a lane mask or SCC that is read */
    int8_t result;
    bool writes_mask, writes_scc;
    bool shuffles; /* the first source comes from a lane that is not followed */
    uint8_t result_shift, result_width;
    uint8_t half_shift; /* 16 for a load or store of a register's upper half */
    check_source sources[CHECK_MAX_SOURCES];
} check_rule;

check_rule check_rule_of(const emu_instruction *instruction, unsigned part);

typedef struct check_bits {
    uint64_t value;
    uint64_t undefined;
} check_bits;

typedef struct check_outcome {
    uint64_t undefined;
    uint64_t known_ones;
    bool computed; /* no longer a mere copy of what was loaded */
} check_outcome;

/* For one lane. Sources that the rule lacks are zero. */
check_outcome check_rule_apply(const check_rule *rule, const check_bits in[CHECK_MAX_SOURCES],
                               check_bits selector);

#endif
