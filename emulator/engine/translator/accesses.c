/*
 * Loads and stores that stay within one mapping, or within the workgroup's local memory. Any other makes the
 * segment fail, so only the interpreter knows what happens outside.
 */
#include "emulator/engine/translator/accesses.h"

/* Offsets that cannot reach further than this are checked together, as if all occurred. */
#define SMALL_TABLE 4096
/* A pattern that is wider is no use. */
#define WIDEST_PATTERN (1 << 28)

#define FRAME_FIELD(T, offset) NODE(NODE_FRAME_FIELD, T, .number = (offset))

window window_of(const emu_request_step *step)
{
    uint32_t index =
        2 * plan.access_numbers[step - emu_request_steps(plan.request)] + (step->kind == EMU_ACCESS_STORE);
    size_t start = offsetof(emu_frame, windows) + index * sizeof(emu_window);
    graph.conflict |= index >= EMU_WINDOWS;
    if (index < EMU_WINDOWS && index >= plan.window_count)
        plan.window_count = index + 1;
    return (window){FRAME_FIELD(u64, start + offsetof(emu_window, address)),
                    FRAME_FIELD(u64, start + offsetof(emu_window, size)),
                    FRAME_FIELD(u64, start + offsetof(emu_window, host)), (uint64_t)(index + 1) << 32};
}

/* Where `bytes` bytes from `address` on lie in this process. */
static value locate(window area, value address, value bytes)
{
    value offset = SUB(address, area.address);
    return add_node((node){.op = NODE_ASSUME,
                           .type = EMU_TYPE_u64,
                           .inputs = {ADD(area.host, offset),
                                      AND(LT(offset, area.size), LE(ADD(offset, bytes), area.size)), address},
                           .number = area.culprit | graph.instruction});
}

bool is_regular(value low, shape *form)
{
    return shape_of(low, form) && (graph.speculates || at(low).phase == EARLY) &&
           graph.patterns[form->pattern].most < WIDEST_PATTERN &&
           graph.patterns[form->pattern].least > -WIDEST_PATTERN;
}

static void use_pattern(checked_access *made, shape form, value start)
{
    made->start = start;
    made->length = ADD(reach_of(form).extent, U64(made->size));
    made->pointer = SUB(start, U64(graph.patterns[form.pattern].least));
    form.base = U32(0);
    made->offsets = form.pattern || form.scaled ? from_shape(form) : 0;
}

static bool follows_a_load(value v, unsigned effort)
{
    node made = at(v);
    if (made.op == NODE_PART || made.phase != LANES || !effort)
        return made.op == NODE_PART && made.phase == LANES;
    return follows_a_load(made.inputs[0], effort - 1) || follows_a_load(made.inputs[1], effort - 1);
}

/* A lane that is off may point anywhere, and gets the first offset. */
static void use_offsets(checked_access *made, value offsets, value inside, node check)
{
    check.inputs[0] = equals(active_lanes(), 1) ? offsets : choose(inside, offsets, U32(0));
    check.inputs[1] = NOT(inside);
    made->may_be_adjacent = !follows_a_load(offsets, 8);
    made->offsets = check_lanes(check);
}

value places_in(value bytes, unsigned size)
{
    return SUB(binary(EMU_LANE_MAX, false, bytes, U64(size - 1)), U64(size - 1));
}

/* Lanes that are off read at the pointer, even before the window has a mapping. */
static value readable(value pointer)
{
    return choose(EQ(pointer, U64(0)), FRAME_FIELD(u64, offsetof(emu_frame, local)), pointer);
}

static void reach_scattered(checked_access *made, window area, value base, value low, value high)
{
    value places = places_in(area.size, made->size), most = U64(INT32_MAX);
    value address = add_node((node){.op = NODE_JOIN, .type = EMU_TYPE_u64, .inputs = {low, high}});
    node check = {.inputs = {[2] = address, [3] = base}, .number = area.culprit};
    if (at(high).phase == LANES) {
        value origin = SUB(area.address, base), first = HALF(origin, 0), offsets = SUB(low, first);
        value expected = ADD(choose(LT(low, first), U32(1), U32(0)), HALF(origin, 1));
        made->pointer = readable(area.host);
        use_offsets(made, offsets, AND(EQ(high, expected), LT(offsets, HALF(LEAST(places, most), 0))), check);
        return;
    }
    base = ADD(base, JOIN(U32(0), high));
    if (graph.speculates && ~at(low).zeros < SMALL_TABLE) {
        made->length = U64(~at(low).zeros + made->size);
        made->pointer = made->start = locate(area, base, made->length);
        made->offsets = add_node((node){.op = NODE_OPAQUE, .type = EMU_TYPE_u32, .inputs = {low}});
        return;
    }
    /* The offsets that reach the window are `count` from `first` on. */
    value skipped = SUB(base, area.address), starts_inside = LT(skipped, places);
    value first = choose(starts_inside, U64(0), SUB(area.address, base));
    skipped = choose(starts_inside, skipped, U64(0));
    value room = SUB(U64(UINT64_C(1) << 32), LEAST(first, U64(UINT64_C(1) << 32)));
    value count = LEAST(LEAST(SUB(places, skipped), room), most), offsets = SUB(low, HALF(first, 0));
    made->pointer = readable(ADD(area.host, skipped));
    use_offsets(made, offsets, LT(offsets, HALF(count, 0)), check);
}

void reach_global(checked_access *made, window area, value base, value low, value high)
{
    graph.conflict |= at(base).phase != EARLY;
    made->host = area.host;
    made->address = area.address;
    shape form;
    if (at(high).phase == EARLY && is_regular(low, &form)) {
        reach span = reach_of(form);
        value start = assume(ADD(JOIN(span.least, high), base), stays_in_word(span));
        use_pattern(made, form, locate(area, start, ADD(span.extent, U64(made->size))));
    } else {
        reach_scattered(made, area, base, low, high);
    }
}

static void reach_local(checked_access *made, const emu_request_step *step)
{
    value address = ADD(read_source(&step->sources[0], 0), U32(step->immediate));
    value bytes = FRAME_FIELD(u64, offsetof(emu_frame, local_size)),
          host = FRAME_FIELD(u64, offsetof(emu_frame, local));
    value inside = LT(address, HALF(places_in(bytes, made->size), 0));
    made->host = host;
    made->address = U64(0);
    shape form;
    if (!is_regular(address, &form)) {
        made->pointer = host;
        use_offsets(made, address, inside, (node){0});
        return;
    }
    reach span = reach_of(form);
    value length = ADD(span.extent, U64(made->size)), fits = LE(ADD(WIDEN(span.least), length), bytes);
    value start = WIDEN(span.least);
    if (trace.depth && at(address).phase == LANES) {
        /* Lanes that are off may point a little outside, where there is memory that nothing uses. */
        value padded = WIDEN(ADD(span.least, U32(EMU_LOCAL_MARGIN)));
        value outside = NODE(NODE_DECIDE, u64, .inputs = {fits, BIT(0), NOT(inside)});
        fits = AND(EQ(AND(outside, active_mask()), U64(0)),
                   LE(ADD(padded, length), U64(EMU_LOCAL_MARGIN + EMU_MAX_LOCAL_BYTES)));
        start = SUB(padded, U64(EMU_LOCAL_MARGIN));
    }
    use_pattern(made, form, assume(ADD(host, start), fits));
}

value read_pair(const emu_request_operand *source)
{
    return JOIN(read_source(source, 0), read_source(source, 1));
}

/* Loads from just past one base, as of a kernel's arguments, share a window and most of its check. */
static void reach_scalar(checked_access *made, const emu_request_step *step)
{
    value base = ADD(read_pair(&step->sources[0]), WIDEN(read_source(&step->sources[1], 0)));
    uint64_t unit = made->size < 4 ? made->size : 4, offset = step->immediate;
    if (!graph.speculates || offset >= SMALL_TABLE || offset % unit) {
        base = ADD(base, U64(offset));
        offset = 0;
    }
    base = AND(base, U64(-unit));
    if (base != trace.scalar_base)
        trace.scalar_step = step;
    trace.scalar_base = base;
    window area = window_of(trace.scalar_step);
    made->host = area.host;
    made->address = area.address;
    made->pointer = ADD(locate(area, base, U64(offset + made->size)), U64(offset));
    if (plan.request->is_observed)
        made->pointer = if_parts_are_aligned(made->pointer, unit);
}

static bool is_one_row(const checked_access *made)
{
    shape form;
    if (made->size != 4 || !made->offsets || !shape_of(made->offsets, &form) || form.scaled)
        return false;
    const uint32_t *offsets = graph.patterns[form.pattern].lanes;
    for (unsigned lane = 0; lane < graph.lanes; lane++)
        if (offsets[lane] - offsets[0] != 4 * lane)
            return false;
    return true;
}

/* No lane may then see another's store too soon, and no other thread may see two stores out of order. */
static value can_store_directly(const checked_access *store)
{
    if (!is_one_row(store) || plan.request->is_observed)
        return 0;
    value possible = EQ(store->lanes, U64(UINT64_MAX >> (64 - graph.lanes)));
    for (const checked_access *other = plan.accesses + trace.at->first_access;
         other < plan.accesses + plan.access_count; other++) {
        if (other->is_local != store->is_local || (!other->is_store && !other->offsets))
            continue;
        if (!other->start || (other->is_store && !other->is_local))
            return 0;
        value apart =
            LE(ADD(other->length, store->length), ADD(SUB(other->start, store->start), other->length));
        if (!other->is_store && is_one_row(other))
            apart = OR(apart, EQ(other->start, store->start));
        possible = AND(possible, apart);
    }
    return possible;
}

void add_access(const emu_request_step *step, checked_access made, unsigned dword, value inside)
{
    for (unsigned i = 0; made.is_store && i * 4 < made.size; i++)
        made.data[i] = read_source(&step->sources[2], dword + i);
    made.is_direct = made.is_store ? can_store_directly(&made) : 0;
    *APPEND(plan.accesses, plan.access_count) = made;
    if (made.is_store)
        return;
    value load = add_node(
        (node){.op = NODE_LOAD, .inputs = {made.pointer, made.offsets}, .number = plan.access_count - 1});
    for (unsigned i = 0; i * 4 < made.size; i++, dword++) {
        value part = NODE(NODE_PART, u32, .inputs = {load},
                          .zeros = made.size < 4 ? UINT32_MAX << 8 * made.size : 0, .number = i);
        (made.is_scalar ? write_scalar : write_vector)(
            dword ? step->results[1] + dword - 1 : step->results[0], choose(inside, part, U32(0)));
    }
}

static value read_flat_scratch(void)
{
    return JOIN(read_cell(EMU_REG_FLAT_SCRATCH), read_cell(EMU_REG_FLAT_SCRATCH + 1));
}

static void follow_plain(const emu_request_step *step, checked_access made)
{
    const emu_request_operand *address = &step->sources[0];
    if (made.is_scalar) {
        reach_scalar(&made, step);
    } else if (made.is_local) {
        reach_local(&made, step);
    } else {
        /* The interpreter may yet have to take a flat access to private memory. */
        value base = step->op == EMU_OP_flat ? (read_flat_scratch(), U64(0)) : read_pair(&step->sources[1]);
        reach_global(&made, window_of(step), ADD(base, U64(step->immediate)), read_source(address, 0),
                     read_source(address, 1));
    }
    if (plan.request->is_observed)
        sight_access(&made, step, BIT(1));
    add_access(step, made, 0, BIT(1));
}

void follow_access(const emu_request_step *step)
{
    checked_access made = {.is_local = is_local(step),
                           .is_store = step->kind == EMU_ACCESS_STORE,
                           .is_scalar = step->op == EMU_OP_scalar_load,
                           .size = step->size};
    /* Where twelve bytes may be split depends on their address. */
    bool is_whole = made.size != 12 || made.is_local || made.is_scalar || step->op == EMU_OP_scratch;
    if (!is_whole || step->op == EMU_OP_scalar_buffer_load || step->kind == EMU_ACCESS_ATOMIC ||
        (!made.is_store && trace.stored[made.is_local])) {
        graph.conflict = true;
        return;
    }
    made.lanes = made.is_scalar ? 0 : active_mask();
    if (step->op == EMU_OP_through_buffer)
        follow_buffer(step, made);
    else if (step->op == EMU_OP_scratch)
        follow_private(step, made, read_flat_scratch(),
                       ADD(read_source(&step->sources[0], 0),
                           ADD(read_source(&step->sources[1], 0), U32(step->immediate))));
    else
        follow_plain(step, made);

    /* Loads are not made in order within a segment, and what follows a coherent one may depend on it. */
    trace.accessed = true;
    trace.stored[made.is_local] |= made.is_store || trace.instruction->coherent;
}
