/* Private memory and buffers, as accesses to global memory. */
#include "emulator/engine/translator/accesses.h"

/* Gives `kept`, in a segment that fails if an active lane lacks the bit. */
static value require(value kept, value truth)
{
    return at(truth).phase == LANES ? check_lanes((node){.inputs = {kept, NOT(truth)}}) : assume(kept, truth);
}

/* As in steps/spaces.c, for offsets that are small and aligned. */
void follow_private(const emu_request_step *step, checked_access made, value scratch, value offset)
{
    made.size = made.size < 4 ? made.size : 4;
    offset = require(offset, EQ(AND(offset, U32(0xff000000 | (made.size - 1))), U32(0)));
    value place = ADD(ADD(MUL(AND(offset, U32(~3u)), U32(graph.lanes)), AND(offset, U32(3))),
                      MUL(lane_numbers(), U32(4)));
    for (unsigned dword = 0; dword * 4 < step->size; dword++) {
        checked_access piece = made;
        reach_global(&piece, window_of(step), ADD(scratch, U64(dword * 4 * graph.lanes)), place, U32(0));
        if (plan.request->is_observed && !dword)
            sight_private(&piece, step, scratch, offset);
        add_access(step, piece, dword, BIT(1));
    }
}

/* For plain bytes, with each lane's access wholly inside the buffer or wholly outside. */
static void follow_raw_buffer(const emu_request_step *step, checked_access made, value base, value offset)
{
    value records = read_source(&step->sources[1], 2), places = HALF(places_in(WIDEN(records), made.size), 0),
          inside = BIT(1);
    shape form;
    if (graph.speculates && is_regular(offset, &form)) {
        reach span = reach_of(form);
        base = assume(base, LT(ADD(WIDEN(span.least), span.extent), WIDEN(places)));
        reach_global(&made, window_of(step), base, offset, U32(0));
    } else {
        inside = LT(offset, places);
        offset = check_lanes((node){.inputs = {offset, AND(NOT(inside), LT(offset, records))}});
        trace.narrowed = AND(active_lanes(), inside);
        reach_global(&made, window_of(step), base, offset, U32(0));
        trace.narrowed = 0;
        made.lanes = AND(NODE(NODE_PACK, u64, .inputs = {inside}), made.lanes);
    }
    if (plan.request->is_observed)
        sight_access(&made, step, inside);
    add_access(step, made, 0, inside);
}

/* The descriptor is as in steps/addressing.c. Which kind it will be is a guess. */
void follow_buffer(const emu_request_step *step, checked_access made)
{
    enum { ADDS_LANE = 1 << 23, INTERLEAVING = 21, RULE = 28, CHECKS_BYTES = 3 };
    const emu_request *request = plan.request;
    value head = read_pair(&step->sources[1]), flags = read_source(&step->sources[1], 3);
    value base = ADD(AND(head, U64(0xffffffffffff)), WIDEN(read_source(&step->sources[3], 0)));
    value offset = ADD(read_source(&step->sources[0], 0), U32(step->immediate));
    value is_swizzled = NOT(EQ(SHR(head, U64(request->buffer_swizzle_bit)), U64(0)));
    graph.conflict |= step->indexed || (!step->has_offset && step->sources[0].cells[0] != EMU_CELL_CONSTANT);
    read_source(&step->sources[1], 2);
    if (request->has_scratch_buffer && graph.speculates) {
        uint32_t wanted = ADDS_LANE | (graph.lanes == 64 ? 3 : 2) << INTERLEAVING;
        value is_scratch = AND(is_swizzled, EQ(AND(flags, U32(ADDS_LANE | 3 << INTERLEAVING)), U32(wanted)));
        follow_private(step, made, assume(base, is_scratch), offset);
    } else {
        uint32_t rule = request->buffer_range_rules ? CHECKS_BYTES << RULE : 0;
        value is_raw = AND(NOT(is_swizzled), EQ(AND(flags, U32(ADDS_LANE | rule)), U32(rule)));
        follow_raw_buffer(step, made, assume(base, is_raw), offset);
    }
}
