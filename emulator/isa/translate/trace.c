#include "emulator/isa/translate/trace.h"

#include "emulator/isa/decode/builder.h"
#include "emulator/isa/translate/recipe.h"

#include "util/count.h"

#include <pthread.h>
#include <string.h>

#define SEVERAL_MASKS UINT16_MAX

#define SIXTEEN(f, first) FOUR(f, first), FOUR(f, (first) + 4), FOUR(f, (first) + 8), FOUR(f, (first) + 12)
#define FOUR(f, first) f(first), f((first) + 1), f((first) + 2), f((first) + 3)
#define ROW(f) \
    { \
        SIXTEEN(f, 0), SIXTEEN(f, 16), SIXTEEN(f, 32), SIXTEEN(f, 48) \
    }
#define BIT_OF(lane) (1u << (lane) % 32)
#define IS_UPPER(lane) ((lane) < 32 ? 0 : UINT32_MAX)
const emu_lane_rows emu_lane_tables = {ROW(BIT_OF), ROW(IS_UPPER)};

typedef struct pair {
    emu_value low, high;
} pair;

void emu_trace_begin(emu_trace *trace, unsigned lanes, bool all_active)
{
    emu_graph *graph = &trace->graph;
    emu_graph_clear(graph);
    memset(&trace->lanes, 0, sizeof *trace - offsetof(emu_trace, lanes));
    trace->lanes = lanes;
    trace->all_active = all_active;
}

/* Registers */

static bool is_scalar_register(size_t offset)
{
    return offset >= offsetof(emu_wave, scalars) && offset < offsetof(emu_wave, temporaries);
}

static bool is_vector_register(size_t offset)
{
    return offset >= offsetof(emu_wave, vectors);
}

static bool is_exec(const emu_trace *trace, size_t offset)
{
    return offset - emu_register_offset(EMU_REG_EXEC) < trace->lanes / 32 * sizeof(emu_chunk);
}

static emu_value value_at(emu_trace *trace, size_t offset)
{
    emu_graph *graph = &trace->graph;
    if (trace->values[offset / EMU_CHUNK_BYTES])
        return trace->values[offset / EMU_CHUNK_BYTES];
    if (offset == offsetof(emu_wave, zeros))
        return CONSTANT(0);
    if (trace->all_active && is_exec(trace, offset))
        return CONSTANT(UINT32_MAX);
    graph->failed |= !is_scalar_register(offset) && !is_vector_register(offset);
    return NODE(.kind = is_vector_register(offset) ? EMU_NODE_VECTOR : EMU_NODE_SCALAR, .number = offset);
}

static void set_scalar(emu_trace *trace, size_t offset, emu_value value)
{
    trace->values[offset / EMU_CHUNK_BYTES] = value;
    trace->changes_exec |= is_exec(trace, offset);
}

/* Masks */

/* Undoes EMU_NODE_MASK, through any logic in between. Gives no value if something else has been done to it.
 */
static emu_value recover_lanes(emu_trace *trace, emu_value low, emu_value high);

static emu_value lanes_of(emu_trace *trace, emu_value low, emu_value high)
{
    emu_graph *graph = &trace->graph;
    if (trace->as_lanes[low].lanes && trace->as_lanes[low].high == high)
        return trace->as_lanes[low].lanes;
    emu_value lanes;
    if (graph->nodes[low].phase == EMU_AFTER_LOOP || graph->nodes[high].phase == EMU_AFTER_LOOP) {
        lanes = recover_lanes(trace, low, high);
    } else if (low == high && (emu_graph_is(graph, low, 0) || emu_graph_is(graph, low, UINT32_MAX))) {
        lanes = low;
    } else {
        emu_value upper = HOST_WITH(LANE_TABLE, offsetof(emu_lane_rows, in_upper_half), EMU_NO_VALUE);
        emu_value bit = HOST_WITH(LANE_TABLE, offsetof(emu_lane_rows, bit), EMU_NO_VALUE);
        lanes = EQUAL(AND(SELECT(upper, high, low), bit), bit);
    }
    graph->failed |= !lanes;
    trace->as_lanes[low].high = high;
    return trace->as_lanes[low].lanes = lanes;
}

static emu_value recover_lanes(emu_trace *trace, emu_value low, emu_value high)
{
    emu_graph *graph = &trace->graph;
    emu_node first = graph->nodes[low], second = graph->nodes[high];
    if (first.kind != second.kind || graph->failed)
        return EMU_NO_VALUE;
    if (first.kind == EMU_NODE_MASK_HALF)
        return first.inputs[0] == second.inputs[0] && first.number == 0 &&
                       second.number == (trace->lanes == 64)
                   ? graph->nodes[first.inputs[0]].inputs[0]
                   : EMU_NO_VALUE;
    if (first.kind != EMU_NODE_AND && first.kind != EMU_NODE_OR && first.kind != EMU_NODE_XOR &&
        first.kind != EMU_NODE_AND_NOT)
        return EMU_NO_VALUE;
    return NODE(.kind = first.kind, .inputs = {lanes_of(trace, first.inputs[0], second.inputs[0]),
                                               lanes_of(trace, first.inputs[1], second.inputs[1])});
}

static emu_value active_lanes(emu_trace *trace)
{
    return lanes_of(trace, value_at(trace, emu_register_offset(EMU_REG_EXEC)),
                    value_at(trace, emu_register_offset(EMU_REG_EXEC + (trace->lanes == 64))));
}

static void set_mask(emu_trace *trace, size_t offset, emu_value lanes)
{
    emu_graph *graph = &trace->graph;
    emu_value mask = HOST(MASK, lanes);
    for (unsigned half = 0; half < trace->lanes / 32; half++)
        set_scalar(trace, offset + half * sizeof(emu_chunk), HOST_WITH(MASK_HALF, half, mask));
}

/* Operands. `active` is no value for a scalar step. */

static emu_value read_dword(emu_trace *trace, emu_operand source, unsigned dword, emu_value active)
{
    emu_graph *graph = &trace->graph;
    uint64_t bits;
    if (emu_is_constant(source, &bits))
        return CONSTANT((uint32_t)(bits >> 32 * dword));
    emu_value value = value_at(trace, emu_further(source, dword).offset);
    /* What the other lanes hold does not matter to this step. */
    const emu_node *merge = &graph->nodes[value];
    return merge->kind == EMU_NODE_SELECT && merge->inputs[2] == active ? merge->inputs[1] : value;
}

static void write_dword(emu_trace *trace, size_t offset, emu_value value, emu_value active)
{
    emu_graph *graph = &trace->graph;
    graph->failed |= graph->nodes[value].phase == EMU_AFTER_LOOP;
    if (is_vector_register(offset)) {
        emu_value *mask = &trace->written_under[(offset - offsetof(emu_wave, vectors)) / EMU_ROW_BYTES];
        *mask = !*mask || *mask == active ? active : SEVERAL_MASKS;
        if (!emu_graph_is(graph, active, UINT32_MAX))
            value = SELECT(active, value, value_at(trace, offset));
    }
    trace->values[offset / EMU_CHUNK_BYTES] = value;
}

static emu_value standard_nan(emu_graph *graph, unsigned size)
{
    return size == 8 ? HOST(JOIN_FIRST, CONSTANT(0), CONSTANT(0x7ff80000)) : CONSTANT(0x7fc00000);
}

static emu_value with_standard_nan(emu_graph *graph, emu_value x, unsigned size)
{
    emu_value is_nan =
        NODE(.kind = EMU_NODE_REAL_COMPARE, .size = size, .number = EMU_COMPARE_UNORDERED, .inputs = {x, x});
    return SELECT(is_nan, standard_nan(graph, size), x);
}

/* Arithmetic does not tell NaNs apart, so only the last result of a chain pays for making them standard. */
static emu_value with_any_nan(emu_graph *graph, emu_value x, unsigned size)
{
    emu_node choice = graph->nodes[x], test = graph->nodes[choice.inputs[2]];
    bool standardised = choice.kind == EMU_NODE_SELECT && test.kind == EMU_NODE_REAL_COMPARE &&
                        test.size == size && test.number == EMU_COMPARE_UNORDERED &&
                        test.inputs[0] == choice.inputs[0] && test.inputs[1] == choice.inputs[0] &&
                        choice.inputs[1] == standard_nan(graph, size);
    return standardised ? choice.inputs[0] : x;
}

static pair read_source(emu_trace *trace, emu_operand source, emu_type type, emu_value active)
{
    emu_graph *graph = &trace->graph;
    emu_value low = read_dword(trace, source, 0, active);
    switch (type) {
    case EMU_TYPE_u16:
        return (pair){AND(low, CONSTANT(0xffff)), EMU_NO_VALUE};
    case EMU_TYPE_i16:
        return (pair){HOST(SHIFT_SIGNED, HOST(SHIFT_LEFT, low, CONSTANT(16)), CONSTANT(16)), EMU_NO_VALUE};
    case EMU_TYPE_f32:
        return (pair){with_any_nan(graph, low, 4), EMU_NO_VALUE};
    case EMU_TYPE_bit:
        return (pair){lanes_of(trace, low, trace->lanes == 64 ? read_dword(trace, source, 1, active) : low),
                      EMU_NO_VALUE};
    default:
        return (pair){low, emu_type_bits(type) == 64 ? read_dword(trace, source, 1, active) : EMU_NO_VALUE};
    }
}

/* Operations */

static emu_ingredients read_sources(emu_trace *trace, const emu_step *step, const emu_opcode *opcode,
                                    emu_value active)
{
    emu_ingredients with = {0};
    for (unsigned i = 0; i < EMU_MAX_SOURCES && opcode->sources[i] != EMU_TYPE_none; i++) {
        pair source = read_source(trace, step->sources[i], opcode->sources[i], active);
        with.low[i] = source.low;
        with.high[i] = source.high;
    }
    return with;
}

/* A host vector holds half as many doubles, so the recipe is followed twice. */
static emu_value build_with_doubles(emu_graph *graph, const emu_recipe *recipe, emu_ingredients *with)
{
    emu_ingredients parts[2] = {0};
    emu_value results[2];
    for (unsigned part = 0; part < 2; part++) {
        for (unsigned i = 0; i < EMU_MAX_SOURCES && with->low[i]; i++) {
            emu_value joined =
                NODE(.kind = EMU_NODE_JOIN_FIRST + part, .inputs = {with->low[i], with->high[i]});
            parts[part].low[i] = with_any_nan(graph, joined, 8);
        }
        results[part] = with_standard_nan(graph, recipe->build(graph, &parts[part]), 8);
    }
    with->flag = HOST_WITH(SPLIT, EMU_SPLIT_LOW, parts[0].flag, parts[1].flag);
    with->result_high = HOST_WITH(SPLIT, EMU_SPLIT_HIGH, results[0], results[1]);
    return HOST_WITH(SPLIT, EMU_SPLIT_LOW, results[0], results[1]);
}

static emu_value begin_vector_step(emu_trace *trace)
{
    trace->leaves_entry_lanes |= trace->changes_exec;
    return active_lanes(trace);
}

static void follow_vector(emu_trace *trace, const emu_step *step, const emu_opcode *opcode,
                          const emu_recipe *recipe)
{
    emu_graph *graph = &trace->graph;
    emu_value active = begin_vector_step(trace);
    emu_ingredients with = read_sources(trace, step, opcode, active);
    emu_value result = opcode->sources[0] == EMU_TYPE_f64 ? build_with_doubles(graph, recipe, &with)
                                                          : recipe->build(graph, &with);
    unsigned bits = emu_type_bits(opcode->result);
    if (bits == 16)
        result = AND(result, CONSTANT(0xffff));
    else if (opcode->result == EMU_TYPE_f32)
        result = with_standard_nan(graph, result, 4);

    if (bits)
        write_dword(trace, step->destination, result, active);
    if (bits == 64)
        write_dword(trace, step->destination + EMU_ROW_BYTES, with.result_high, active);
    if (opcode->flags & EMU_WRITES_MASK)
        set_mask(trace, step->mask_destination, AND(with.flag, active));
}

static void set_scalars(emu_trace *trace, size_t offset, pair value, unsigned bits)
{
    if (bits)
        set_scalar(trace, offset, value.low);
    if (bits == 64)
        set_scalar(trace, offset + sizeof(emu_chunk), value.high);
}

static void follow_scalar(emu_trace *trace, const emu_step *step, const emu_opcode *opcode,
                          const emu_recipe *recipe)
{
    emu_graph *graph = &trace->graph;
    emu_ingredients with = read_sources(trace, step, opcode, EMU_NO_VALUE);
    if (opcode->flags & EMU_READS_SCC)
        with.flag = trace->scc ? trace->scc : GREATER(HOST(SCC, EMU_NO_VALUE), CONSTANT(0));
    pair result = {.low = recipe->build(graph, &with)};
    result.high = with.result_high;
    if (opcode->flags & EMU_WRITES_SCC)
        trace->scc = with.flag;
    if (opcode->flags & EMU_CHANGES_EXEC) {
        set_scalars(trace, emu_register_offset(EMU_REG_EXEC), result, emu_type_bits(opcode->result));
        result = (pair){with.low[1], with.high[1]};
    }
    set_scalars(trace, step->destination, result, emu_type_bits(opcode->result));
}

/* Loads. Their sources are as in ops/addressing.c and ops/spaces.c. */

static void finish_load(emu_trace *trace, const emu_step *step, emu_node load)
{
    emu_graph *graph = &trace->graph;
    load.size = step->transfer.size;
    emu_value value = emu_graph_add(graph, load);
    write_dword(trace, step->destination, AND(value, CONSTANT(UINT32_MAX >> (32 - 8 * load.size))),
                load.inputs[2]);
}

static void follow_global_load(emu_trace *trace, const emu_step *step)
{
    emu_graph *graph = &trace->graph;
    emu_value active = begin_vector_step(trace);
    pair address = read_source(trace, step->sources[0], EMU_TYPE_u64, active);
    pair base = read_source(trace, step->sources[1], EMU_TYPE_u64, active);
    finish_load(
        trace, step,
        (emu_node){.kind = EMU_NODE_LOAD_GLOBAL,
                   .slot = step->transfer.slot,
                   .number = step->immediate,
                   .inputs = {address.low, address.high, active, HOST(JOIN_FIRST, base.low, base.high)}});
}

static void follow_local_load(emu_trace *trace, const emu_step *step)
{
    emu_graph *graph = &trace->graph;
    emu_value active = begin_vector_step(trace);
    emu_value address = ADD(read_dword(trace, step->sources[0], 0, active), CONSTANT(step->immediate));
    finish_load(
        trace, step,
        (emu_node){.kind = EMU_NODE_LOAD_LOCAL, .inputs = {address, CONSTANT(0), active, CONSTANT(0)}});
}

static void follow_scalar_load(emu_trace *trace, const emu_step *step)
{
    emu_graph *graph = &trace->graph;
    pair base = read_source(trace, step->sources[0], EMU_TYPE_u64, EMU_NO_VALUE);
    emu_value offset = read_dword(trace, step->sources[1], 0, EMU_NO_VALUE), low = ADD(base.low, offset);
    emu_value bytes = NODE(.kind = EMU_NODE_LOCATE, .size = step->transfer.size, .slot = step->transfer.slot,
                           .number = step->immediate,
                           .inputs = {HOST(JOIN_FIRST, low, SUB(base.high, ABOVE(offset, low)))});
    graph->failed |= step->transfer.size < 4;
    for (unsigned dword = 0; dword < step->transfer.size / 4; dword++)
        set_scalar(trace, step->destination + dword * sizeof(emu_chunk), HOST_WITH(FETCH, dword * 4, bytes));
}

static void follow_exec(emu_trace *trace, const emu_step *step)
{
    (void)trace, (void)step;
}

/* Steps */

typedef struct method {
    const emu_opcode *opcode;
    const emu_recipe *recipe;
    void (*follow)(emu_trace *trace, const emu_step *step); /* if there is no recipe */
} method;

static emu_map methods; /* by the step's handler */

static void add_method(const char *name, method way)
{
    way.opcode = emu_opcode_find(name);
    emu_map_put(&methods, (uintptr_t)way.opcode->run, memcpy(emu_allocate(sizeof way), &way, sizeof way));
}

static void list_methods(void)
{
    static const struct {
        const char *name;
        void (*follow)(emu_trace *trace, const emu_step *step);
    } others[] = {
        {"global_load_1", follow_global_load}, {"global_load_2", follow_global_load},
        {"global_load_4", follow_global_load}, {"local_load_1", follow_local_load},
        {"local_load_2", follow_local_load},   {"local_load_4", follow_local_load},
        {"scalar_load", follow_scalar_load},   {"follow_exec", follow_exec},
    };
    for (size_t i = 0; i < HT_COUNT(others); i++)
        add_method(others[i].name, (method){.follow = others[i].follow});
    for (const emu_recipe *recipe = __start_emu_recipes; recipe < __stop_emu_recipes; recipe++)
        add_method(recipe->name, (method){.recipe = recipe});
}

static const method *method_for(const emu_step *step)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_methods);
    return emu_map_get(&methods, (uintptr_t)step->run);
}

bool emu_trace_knows(const emu_step *step)
{
    return method_for(step);
}

bool emu_trace_step(emu_trace *trace, const emu_step *step)
{
    const method *way = method_for(step);
    if (!way)
        return false;
    if (way->follow)
        way->follow(trace, step);
    else if (way->opcode->form == EMU_FORM_SCALAR)
        follow_scalar(trace, step, way->opcode, way->recipe);
    else
        follow_vector(trace, step, way->opcode, way->recipe);
    return !trace->graph.failed;
}

static bool may_be_read(const emu_trace *trace, const emu_liveness *after, unsigned reg, emu_value active)
{
    if (reg >= EMU_REG_M0 && reg < EMU_REG_V0)
        return reg < EMU_REG_SCC;
    bool only_active_lanes =
        reg >= EMU_REG_V0 && (!trace->changes_exec || trace->written_under[reg - EMU_REG_V0] == active);
    return emu_set_has(only_active_lanes ? &after->in_active_lanes : &after->in_any_lane, reg);
}

void emu_trace_end(emu_trace *trace, const emu_liveness *after)
{
    emu_graph *graph = &trace->graph;
    bool failed = graph->failed;
    emu_value active = active_lanes(trace);
    graph->failed = failed;
    for (unsigned reg = 0; reg <= EMU_REG_TRANSIT; reg = reg + 1 == EMU_SCALAR_REGS ? EMU_REG_V0 : reg + 1) {
        size_t offset = emu_register_offset(reg);
        emu_value value = trace->values[offset / EMU_CHUNK_BYTES];
        if (!value || !may_be_read(trace, after, reg, active))
            continue;
        /* The register that it came from may be overwritten first. */
        if (graph->nodes[value].kind == EMU_NODE_SCALAR || graph->nodes[value].kind == EMU_NODE_VECTOR)
            value = HOST(COPY, value);
        NODE(.kind = reg < EMU_REG_V0 ? EMU_NODE_SET_SCALAR : EMU_NODE_SET_VECTOR, .number = offset,
             .inputs = {value});
    }
    if (trace->scc && emu_set_has(&after->in_any_lane, EMU_REG_SCC))
        HOST(SET_SCC, AND(trace->scc, CONSTANT(1)));
}
