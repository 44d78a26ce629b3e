/* What observed code must know of each access to show it, and what it must leave to the interpreter. */
#include "emulator/engine/translator/accesses.h"

static sighting *begin_sighting(checked_access *made, const emu_request_step *step, emu_space space)
{
    uint32_t first_step = trace.instruction->first_step;
    made->seen =
        (sighting){.is_present = true,
                   .image = {graph.instruction, step - emu_request_steps(plan.request) - first_step, space},
                   .most = U32(0),
                   .factor = U32(0)};
    return &made->seen;
}

static void sight_pattern(sighting *seen, shape form)
{
    uint32_t lanes[EMU_MAX_LANES];
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        lanes[lane] = graph.patterns[form.pattern].lanes[lane] - graph.patterns[form.pattern].least;
    seen->most = HALF(reach_of(form).extent, 0);
    seen->table = form.pattern = add_pattern(lanes);
    seen->shape = form.pattern | form.scaled << 16;
    if (form.scaled) {
        seen->factor = form.factor;
        seen->offsets = from_shape(form);
    }
}

static void sight_scattered(sighting *seen, value offsets, value inside)
{
    value active = AND(active_lanes(), inside);
    offsets = add_node((node){.op = NODE_OPAQUE, .type = EMU_TYPE_u32, .inputs = {offsets}});
    seen->offsets = choose(active, offsets, U32(0));
    seen->inverted = choose(active, XOR(offsets, U32(UINT32_MAX)), U32(0));
}

void sight_access(checked_access *made, const emu_request_step *step, value inside)
{
    sighting *seen = begin_sighting(made, step, made->is_local ? EMU_SPACE_LOCAL : EMU_SPACE_GLOBAL);
    shape form;
    bool has_pattern = made->offsets && shape_of(made->offsets, &form) && made->start;
    seen->base = ADD(SUB(has_pattern ? made->start : made->pointer, made->host), made->address);
    if (has_pattern)
        sight_pattern(seen, form);
    else if (made->offsets)
        sight_scattered(seen, made->offsets, inside);
}

void sight_private(checked_access *made, const emu_request_step *step, value scratch, value offset)
{
    sighting *seen = begin_sighting(made, step, EMU_SPACE_PRIVATE);
    value own = NODE(NODE_WAVE_FIELD, u64, .number = offsetof(emu_wave, scratch_address));
    offset = ADD(offset, HALF(SHR(SUB(scratch, own), U64(__builtin_ctz(graph.lanes))), 0));
    seen->base = at(offset).phase == EARLY ? WIDEN(offset) : U64(0);
    if (at(offset).phase != EARLY)
        sight_scattered(seen, offset, BIT(1));
}

value if_parts_are_aligned(value kept, unsigned unit)
{
    const emu_request_use *uses = trace.instruction->uses;
    value parts = U32(0);
    for (const emu_request_use *use = uses; use < uses + trace.instruction->use_count; use++)
        if (use->role == EMU_ROLE_ADDRESS)
            parts = OR(parts, read_cell(use->first));
    return assume(kept, EQ(AND(parts, U32(unit - 1)), U32(0)));
}

void require_all_lanes(void)
{
    if (!trace.depth)
        return;
    value is_full = EQ(active_mask(), U64(UINT64_MAX >> (64 - graph.lanes)));
    graph.conflict |= !graph.speculates;
    trace.at->required = assume(trace.at->required ? trace.at->required : BIT(1), is_full);
}
