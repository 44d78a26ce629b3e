/* A wave's registers during a segment, with the graph's values in place of their bits. */
#ifndef EMULATOR_ENGINE_TRANSLATOR_TRACE_H
#define EMULATOR_ENGINE_TRANSLATOR_TRACE_H

#include "emulator/engine/translator/plan.h"

/* The words of a mask. With 32 lanes, they are the same. */
typedef struct mask {
    value words[2];
} mask;

extern struct trace {
    segment *at;
    const emu_request_instruction *instruction;
    struct cell {
        value current; /* in the lanes of `level`; none if it must be read from the row */
        value row;     /* in all lanes, if it has been written */
        uint8_t level;
        bool seen, written;
    } cells[EMU_CELL_CONSTANT];

    unsigned depth;
    unsigned lowest; /* the levels up to here are still those that the segment began with */
    mask levels[MAX_DEPTH + 1];
    value narrowed; /* a bit, while an instruction has put other lanes in the place of EXEC */

    value scalar_base, scalar_extent;    /* of the last scalar load */
    value scalar_start;                  /* where that base is in this process */
    const emu_request_step *scalar_step; /* whose window that used */
    unsigned shuffles;
    bool accessed;  /* memory */
    bool stored[2]; /* by whether it was local: a load from there must wait for the next segment */
} trace;

/* registers.c */
void add_event(event happened);
value read_cell(unsigned cell);
value read_source(const emu_request_operand *source, unsigned dword);
void write_scalar(unsigned cell, value word);
void write_vector(unsigned cell, value word);
/* Says that a level's lanes are read from a register's row. False if that is not as the segment found it. */
bool read_row(unsigned cell, unsigned level);
/* Adds the segment's results, and says what is known after it. */
void finish_registers(facts *known);
/* Changes that as the interpreter's steps for the instruction at hand do. */
void follow_call(facts *known);

/* masks.c */
void begin_masks(void);
void follow_exec(void);
value active_lanes(void);
/* As an early u64. */
value active_mask(void);
/* Completes a NODE_CHECK, which only active lanes can fail. */
value check_lanes(node check);
value read_mask(const emu_request_operand *source);
void write_mask(const uint16_t cells[2], value truth);
fact fact_of_scalar(unsigned reg, value word);
/* For a new EXEC of which nothing is known. */
void forget_nesting(facts *known);

/* sightings.c. For a step of observed code that reads other lanes. */
void require_all_lanes(void);

/* These set the graph's conflict if they cannot follow the step. */
void follow_step(const emu_request_step *step);
void follow_access(const emu_request_step *step);
void follow_lane_step(const emu_request_step *step);

#endif
