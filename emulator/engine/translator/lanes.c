/* Steps that move values between lanes, as in steps/cross_lane.c. Those whose route is known now need no
 * call. */
#include "emulator/engine/translator/trace.h"

static void read_one_lane(const emu_request_step *step, value lane)
{
    unsigned cell = step->sources[0].cells[0];
    bool is_vector = cell >= EMU_REG_V0 && cell < REGISTERS;
    if (is_vector && read_row(cell, 0))
        write_scalar(step->results[0], NODE(NODE_ROW_LANE, u32, .inputs = {lane}, .number = cell));
    else if (is_vector)
        graph.conflict = true;
    else
        write_scalar(step->results[0], read_source(&step->sources[0], 0));
}

/* With no lane active, that is the first of all, in which a shape need not hold. */
static void read_first_lane(const emu_request_step *step)
{
    value lanes = active_mask(), source = read_source(&step->sources[0], 0);
    if (at(source).phase == EARLY && (graph.speculates || !trace.depth))
        write_scalar(step->results[0], assume(source, NOT(EQ(lanes, U64(0)))));
    else
        read_one_lane(step, NODE(NODE_FIRST_LANE, u32, .inputs = {lanes}));
}

static value is_active(unsigned sources)
{
    value lanes = active_mask(), lane = from_shape((shape){.base = U32(0), .pattern = sources});
    value word = choose(LT(lane, U32(32)), HALF(lanes, 0), HALF(lanes, 1));
    return NOT(EQ(AND(SHR(word, AND(lane, U32(31))), U32(1)), U32(0)));
}

static void shuffle(const emu_request_step *step, unsigned source, const emu_request_map *map)
{
    uint32_t sources[EMU_MAX_LANES] = {0};
    uint64_t present = 0;
    for (unsigned lane = 0; lane < graph.lanes; lane++) {
        graph.conflict |= map->source[lane] >= (int)graph.lanes;
        sources[lane] = map->source[lane] < 0 ? lane : (unsigned)map->source[lane];
        present |= (uint64_t)(map->source[lane] >= 0) << lane;
    }
    uint64_t route = add_pattern(sources);
    value valid = NODE(NODE_UNPACK, bit, .inputs = {U64(present)});
    if (!map->fetch_inactive)
        valid = AND(valid, is_active(route));
    for (unsigned dword = 0; dword < map->registers; dword++) {
        unsigned cell = step->sources[source].cells[dword > 0];
        graph.conflict |= dword > 1 || !read_row(cell, map->fetch_inactive ? 0 : trace.depth);
        write_vector(step->results[dword > 0],
                     choose(valid, NODE(NODE_SHUFFLE, u32, .number = cell | route << 32), U32(0)));
        trace.shuffles++;
    }
    value served =
        AND(NODE(NODE_UNPACK, bit, .inputs = {U64(map->enabled)}), map->zero_missing ? BIT(1) : valid);
    if (!equals(served, 1))
        trace.narrowed = AND(active_lanes(), served);
}

static void permute_rows(const emu_request_step *step)
{
    emu_request_map map = emu_request_maps(plan.request)[step->immediate];
    value selectors[] = {read_source(&step->sources[1], 0), read_source(&step->sources[2], 0)};
    unsigned cell = step->sources[1].cells[0];
    graph.conflict |=
        !is_constant(selectors[0]) || !is_constant(selectors[1]) || (cell >= EMU_REG_V0 && cell < REGISTERS);
    for (unsigned lane = 0; lane < graph.lanes; lane++)
        map.source[lane] |= at(selectors[lane / 8 % 2]).number >> lane % 8 * 4 & 15;
    shuffle(step, 0, &map);
}

static void permute_backward(const emu_request_step *step)
{
    uint32_t within = step->sources[2].constants[0] - 1;
    value address = ADD(read_source(&step->sources[0], 0), U32(step->immediate));
    value partners = AND(SHR(address, U32(2)), U32(within));
    graph.conflict |= plan.request->is_observed && ~at(address).zeros & 3;
    shape form;
    graph.conflict |= !shape_of(partners, &form) || !is_constant(form.base) || form.scaled;
    emu_request_map map = {UINT64_MAX, .zero_missing = true,
                           .fetch_inactive = step->sources[3].constants[0] != 0, .registers = 1};
    for (unsigned lane = 0; lane < graph.lanes; lane++)
        map.source[lane] =
            (int8_t)((lane & ~within) | (at(form.base).number + graph.patterns[form.pattern].lanes[lane]));
    if (!graph.conflict)
        shuffle(step, 1, &map);
}

void follow_lane_step(const emu_request_step *step)
{
    if (plan.request->is_observed && step->op != EMU_OP_read_first_lane)
        require_all_lanes();
    if (step->op == EMU_OP_read_first_lane)
        read_first_lane(step);
    else if (step->op == EMU_OP_read_lane)
        read_one_lane(step, AND(read_source(&step->sources[1], 0), U32(graph.lanes - 1)));
    else if (step->op == EMU_OP_shuffle_lanes)
        shuffle(step, 0, &emu_request_maps(plan.request)[step->immediate]);
    else if (step->op == EMU_OP_permute_rows)
        permute_rows(step);
    else if (step->op == EMU_OP_permute_backward)
        permute_backward(step);
    else
        graph.conflict = true;
}
