/* Follows instructions for as long as one loop over the lanes can do their work. */
#include "emulator/engine/translator/trace.h"

#include "emulator/engine/translator/pairs.h"

#include <string.h>

/* LLVM's time grows faster than a block's length. */
#define MAX_NODES 1500
#define MAX_ACCESSES (EMU_MAX_SIGHTINGS - 8)
/* Each of these may take rows of the frame. */
#define MAX_STORES 12
#define MAX_SHUFFLES 16

struct trace trace;

static const emu_request_step *steps_of(const emu_request_instruction *instruction)
{
    return emu_request_steps(plan.request) + instruction->first_step;
}

static void begin(segment *made)
{
    memset(&trace, 0, sizeof trace);
    trace.at = made;
    graph_begin(made->first_node);
    plan.event_count = made->first_event;
    plan.access_count = made->first_access;
    made->lanes = made->required = made->polls = made->image.length = 0;
    made->fences = made->checks_lanes = false;
    begin_masks();
    forget_pairs();
}

static bool follow_instruction(uint32_t index)
{
    const emu_request_instruction *instruction = trace.instruction = &plan.instructions[index];
    graph.instruction = index;
    graph.speculates = instruction->trust == EMU_TRUST_PATTERNS;
    graph.compares = true;
    graph.conflict = instruction->trust == EMU_TRUST_NOTHING;
    memset(trace.cells + REGISTERS, 0, (EMU_CELL_CONSTANT - REGISTERS) * sizeof *trace.cells);
    for (unsigned i = 0; i < instruction->step_count && !graph.conflict; i++)
        follow_step(steps_of(instruction) + i);
    return !graph.conflict;
}

static value any_lane(unsigned reg)
{
    value word = read_cell(reg);
    return NOT(EQ(graph.lanes == 64 ? OR(word, read_cell(reg + 1)) : word, U32(0)));
}

static value condition_of(emu_op op)
{
    if (op == EMU_OP_branch)
        return BIT(1);
    value set = op == EMU_OP_branch_scc0 || op == EMU_OP_branch_scc1 ? NOT(EQ(read_cell(EMU_REG_SCC), U32(0)))
                : op == EMU_OP_branch_vccz || op == EMU_OP_branch_vccnz ? any_lane(EMU_REG_VCC)
                                                                        : any_lane(EMU_REG_EXEC);
    return op == EMU_OP_branch_scc0 || op == EMU_OP_branch_vccz || op == EMU_OP_branch_execz ? NOT(set) : set;
}

/* Returns false for an instruction that does not pass control. */
static bool end_with(segment *made, const emu_request_instruction *instruction)
{
    const emu_request_step *last = steps_of(instruction) + instruction->step_count - 1;
    const emu_request_step *steps = steps_of(instruction);
    steps += steps->op == EMU_OP_observe_before && steps < last;
    if (instruction->leaves) {
        made->image.ending = EMU_ENDS_LEAVING;
    } else if (instruction->target != EMU_NOWHERE) {
        made->image.ending = EMU_ENDS_BRANCHING;
        made->condition = condition_of(steps->op);
        made->target = instruction->target;
    } else if (steps->op == EMU_OP_end_program) {
        made->image.ending = EMU_ENDS_WAVE;
    } else if (steps->op == EMU_OP_signal_barrier || steps->op == EMU_OP_await_barrier) {
        made->image.ending = EMU_ENDS_AT_BARRIER;
        made->image.barrier = (steps->op == EMU_OP_signal_barrier ? EMU_BARRIER_SIGNALS : 0) |
                              (last->op == EMU_OP_await_barrier ? EMU_BARRIER_WAITS : 0);
    }
    return made->image.ending != EMU_ENDS_GOING_ON;
}

static bool is_full(const segment *made)
{
    unsigned stores = 0;
    for (uint32_t i = made->first_access; i < plan.access_count; i++)
        stores += plan.accesses[i].is_store;
    return graph.count - made->first_node > MAX_NODES ||
           plan.access_count - made->first_access >= MAX_ACCESSES || stores >= MAX_STORES ||
           trace.shuffles >= MAX_SHUFFLES;
}

/* Returns the instruction that it stopped at, before which it stops in any case if that is `limit`. */
static uint32_t follow_run(segment *made, const bool *is_head, uint32_t limit)
{
    begin(made);
    uint32_t index = made->image.first;
    graph.conflict = false;
    while (index != limit && (index == made->image.first || !is_head[index]) &&
           !end_with(made, &plan.instructions[index]) && !is_full(made) && follow_instruction(index)) {
        index = plan.instructions[index].next;
        made->image.length++;
    }
    made->image.length += made->image.ending == EMU_ENDS_BRANCHING || made->image.ending == EMU_ENDS_WAVE;
    return index;
}

segment *trace_segment(uint32_t first, const bool *is_head, facts *known)
{
    segment *made = APPEND(plan.segments, plan.segment_count);
    made->before = *known;
    made->image.first = first;
    made->target = made->image.last = EMU_NOWHERE;
    made->first_node = graph.count;
    made->first_event = plan.event_count;
    made->first_access = plan.access_count;
    made->first_result = plan.result_count;

    /* An instruction that does not fit is tried again in a segment of its own, and only then called. */
    uint32_t stop = follow_run(made, is_head, EMU_NOWHERE);
    if (graph.conflict) {
        follow_run(made, is_head, stop);
        made->image.ending = stop == first ? EMU_ENDS_CALLING : EMU_ENDS_GOING_ON;
    }
    if (!made->lanes) {
        const mask *entered = &trace.levels[trace.lowest < made->before.depth ? 0 : trace.lowest];
        made->lanes = JOIN(entered->words[0], graph.lanes == 64 ? entered->words[1] : U32(0));
        if (at(made->lanes).phase != EARLY)
            made->lanes = U64(UINT64_MAX >> (64 - graph.lanes));
    }
    finish_registers(known);
    trace.instruction = &plan.instructions[stop];
    made->call_event = plan.event_count;
    if (made->image.ending == EMU_ENDS_CALLING)
        follow_call(known);

    made->image.next = stop;
    if (made->image.ending != EMU_ENDS_GOING_ON) {
        made->image.last = stop;
        made->image.next = trace.instruction->next;
    }
    made->depth_after = known->depth;
    made->end_node = graph.count;
    made->end_event = plan.event_count;
    made->end_access = plan.access_count;
    made->end_result = plan.result_count;
    return made;
}
