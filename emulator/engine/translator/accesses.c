/*
 * Loads and stores that stay within one mapping, or within the workgroup's local memory. Any other makes the
 * segment fail, so only the interpreter knows what happens outside.
 */
#include "emulator/engine/translator/accesses.h"

/* Offsets that cannot reach further than this are checked together, as if all occurred. */
#define SMALL_TABLE 4096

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

/*
 * The offsets are `scale` times the indices. A lane that is off may point anywhere, and then gets the first
 * offset. Where the lanes may be adjacent, it keeps one that is in range.
 */
static void use_indices(checked_access *made, value indices, uint32_t scale, value inside, node check)
{
    made->may_be_adjacent = !follows_a_load(indices, 8);
    value kept = made->may_be_adjacent && !equals(active_lanes(), 1) ? inside : active_lanes();
    check.inputs[0] = MUL(choose(kept, indices, U32(0)), U32(scale));
    check.inputs[1] = NOT(inside);
    made->offsets = check_lanes(check);
}

value places_in(value bytes, unsigned size)
{
    return SUB(binary(EMU_LANE_MAX, false, bytes, U64(size - 1)), U64(size - 1));
}

/* Lanes that are off read at the pointer, even if no lane can reach the window. */
static value readable(value pointer, value count)
{
    return choose(EQ(count, U64(0)), FRAME_FIELD(u64, offsetof(emu_frame, local)), pointer);
}

/* With the address at which the window is to be tried next. */
static node window_check(window area, value base, value low, value high)
{
    value address = add_node((node){.op = NODE_JOIN, .type = EMU_TYPE_u64, .inputs = {low, high}});
    return (node){.inputs = {[2] = address, [3] = base}, .number = area.culprit};
}

/* Few mappings reach across a multiple of 4 GiB. */
static void reach_by_pairs(checked_access *made, window area, value base, pair words)
{
    value origin = SUB(area.address, base), first = HALF(origin, 0), expected = HALF(origin, 1);
    value count = LEAST(places_in(area.size, made->size), U64(INT32_MAX)), offsets = SUB(words.low, first);
    if (graph.speculates)
        count = LEAST(count, SUB(U64(UINT64_C(1) << 32), WIDEN(first)));
    else
        expected = ADD(choose(LT(words.low, first), U32(1), U32(0)), expected);
    made->pointer = readable(area.host, count);
    use_indices(made, offsets, 1, AND(EQ(words.high, expected), LT(offsets, HALF(count, 0))),
                window_check(area, base, words.low, words.high));
}

static value divide_up(value bytes, uint32_t scale)
{
    return scale == 1 ? bytes : binary(EMU_LANE_DIVIDE, false, ADD(bytes, U64(scale - 1)), U64(scale));
}

static void reach_by_index(checked_access *made, window area, wide_shape form)
{
    uint64_t scale = form.scale, most = ~at(form.index).zeros * scale, indices = UINT64_C(1) << 32;
    if (graph.speculates && most < SMALL_TABLE) {
        made->length = U64(most + made->size);
        made->pointer = made->start = locate(area, form.base, made->length);
        made->offsets = add_node(
            (node){.op = NODE_OPAQUE, .type = EMU_TYPE_u32, .inputs = {MUL(form.index, U32(scale))}});
        return;
    }
    /* The indices that reach the window are `count` from `first` on, which counts from the lowest. */
    uint32_t lowest = form.is_signed ? 1u << 31 : 0;
    value places = places_in(area.size, made->size),
          skipped = SUB(SUB(form.base, U64(lowest * scale)), area.address);
    value gap = choose(LT(skipped, places), U64(0), LEAST(SUB(U64(0), skipped), U64(indices * scale)));
    value first = divide_up(gap, scale);
    skipped = ADD(skipped, MUL(first, U64(scale)));
    value bytes = LEAST(SUB(places, LEAST(skipped, places)), U64(INT32_MAX));
    value count = LEAST(divide_up(bytes, scale), SUB(U64(indices), first));
    value from_first = SUB(form.index, ADD(HALF(first, 0), U32(lowest)));
    made->pointer = readable(ADD(area.host, skipped), count);
    use_indices(made, from_first, scale, LT(from_first, HALF(count, 0)),
                window_check(area, form.base, MUL(form.index, U32(scale)),
                             binary(EMU_LANE_MULTIPLY_HIGH, form.is_signed, form.index, U32(scale))));
}

void reach_global(checked_access *made, window area, value base, value low, value high)
{
    graph.conflict |= at(base).phase != EARLY;
    made->host = area.host;
    made->address = area.address;
    wide_shape form;
    if (!wide_shape_of((pair){low, high}, &form)) {
        reach_by_pairs(made, area, base, (pair){low, high});
        return;
    }
    form.base = ADD(form.base, base);
    if (form.index) {
        reach_by_index(made, area, form);
    } else {
        shape offsets = offsets_of(form);
        use_pattern(made, offsets,
                    locate(area, wide_start(form), ADD(reach_of(offsets).extent, U64(made->size))));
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
        use_indices(made, address, 1, inside, (node){0});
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

/* Loads from just past one base, as of a kernel's arguments, share a window and its check. */
static void reach_scalar(checked_access *made, const emu_request_step *step)
{
    value base = ADD(read_pair(&step->sources[0]), WIDEN(read_source(&step->sources[1], 0)));
    uint64_t unit = made->size < 4 ? made->size : 4, offset = step->immediate;
    if (!graph.speculates || offset >= SMALL_TABLE || offset % unit) {
        base = ADD(base, U64(offset));
        offset = 0;
    }
    base = AND(base, U64(-unit));
    bool is_new = base != trace.scalar_base || !graph.speculates;
    if (is_new)
        trace.scalar_step = step;
    window area = window_of(trace.scalar_step);
    if (is_new) {
        trace.scalar_base = graph.speculates ? base : 0;
        trace.scalar_extent = add_node((node){.op = NODE_EXTENT, .type = EMU_TYPE_u64, .inputs = {base}});
        trace.scalar_start = locate(area, base, trace.scalar_extent);
    }
    uint64_t *extent = &graph.nodes[trace.scalar_extent].number;
    *extent = offset + made->size > *extent ? offset + made->size : *extent;
    made->host = area.host;
    made->address = area.address;
    made->pointer = ADD(trace.scalar_start, U64(offset));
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
        made.size = made.size == 12 && !made.is_store ? 16 : made.size;
        reach_global(&made, window_of(step), ADD(base, U64(step->immediate)), read_source(address, 0),
                     read_source(address, 1));
        made.size = step->size;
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
    /* Twelve bytes are loaded as sixteen, which a buffer's range or the end of a mapping may not allow. */
    bool lacks_room = made.size == 12 && (step->op == EMU_OP_through_buffer ||
                                          (!graph.speculates && !made.is_store && !made.is_local &&
                                           !made.is_scalar && step->op != EMU_OP_scratch));
    if (lacks_room || step->op == EMU_OP_scalar_buffer_load || step->kind == EMU_ACCESS_ATOMIC ||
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
