/* Follows instructions with the graph's values in place of the registers' bits. */
#ifndef EMULATOR_ISA_TRANSLATE_TRACE_H
#define EMULATOR_ISA_TRANSLATE_TRACE_H

#include "emulator/isa/translate/graph.h"
#include "emulator/isa/translate/liveness.h"
#include "emulator/isa/wave.h"

/* Registers and temporaries are known by their offset in the wave, in chunks. */
#define EMU_PLACES (sizeof(emu_wave) / EMU_CHUNK_BYTES)

typedef struct emu_lane_rows {
    emu_row bit; /* the lane's, in its half of a mask */
    emu_row in_upper_half;
} emu_lane_rows;

extern const emu_lane_rows emu_lane_tables;

typedef struct emu_trace {
    emu_graph graph;
    unsigned lanes;
    bool all_active; /* when the run starts */
    bool changes_exec;
    bool leaves_entry_lanes; /* a vector instruction comes after EXEC has changed */
    emu_value scc;
    emu_value values[EMU_PLACES];                      /* none for a register that the run has not written */
    emu_value written_under[EMU_REG_END - EMU_REG_V0]; /* the lanes, if they were the same at each write */
    struct {
        emu_value high, lanes;
    } as_lanes[EMU_MAX_NODES]; /* for a mask's low half */
} emu_trace;

void emu_trace_begin(emu_trace *trace, unsigned lanes, bool all_active);

/* Returns false, and leaves the trace useless, if the step cannot be translated here. */
bool emu_trace_step(emu_trace *trace, const emu_step *step);

/* Adds the nodes that write back the registers which may still be read. */
void emu_trace_end(emu_trace *trace, const emu_liveness *after);

/* Whether the step is of a kind that emu_trace_step knows. */
bool emu_trace_knows(const emu_step *step);

#endif
