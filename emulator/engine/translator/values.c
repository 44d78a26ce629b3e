/* Emits nodes as they are asked for, which keeps a value close to its first use. */
#include "emulator/engine/translator/emit.h"
#include "emulator/engine/translator/helpers.h"

#include <math.h>

static LLVMValueRef emit_in(value v, unsigned lanes)
{
    return lanes ? emit_lanes(v) : emit_once(v);
}

static bool is_call_of(node made, const char *name)
{
    return made.op == EMU_LANE_CALL && helper_is(made.number, name);
}

static LLVMTypeRef halves(unsigned lanes)
{
    return vector_of(LLVMHalfTypeInContext(out.context), lanes);
}

static LLVMTypeRef shorts(unsigned lanes)
{
    return vector_of(LLVMInt16TypeInContext(out.context), lanes);
}

static bool is_widened(node made)
{
    return made.op == EMU_LANE_CONVERT && at(made.inputs[0]).type == EMU_TYPE_f32;
}

/* The float that rounds to the same half as this double, if one is at hand. */
static LLVMValueRef as_single(node real, unsigned lanes)
{
    if (is_widened(real))
        return emit_in(real.inputs[0], lanes);
    if (real.op < EMU_LANE_ADD || real.op > EMU_LANE_MAX)
        return NULL;
    /* A float has more than twice a half's digits, so rounding one such result twice does no harm. */
    LLVMValueRef in[2];
    for (unsigned i = 0; i < 2; i++) {
        node input = at(real.inputs[i]);
        if (!is_widened(input) || !is_call_of(at(input.inputs[0]), "half_to_f32"))
            return NULL;
    }
    for (unsigned i = 0; i < 2; i++)
        in[i] = emit_in(real.inputs[i] = at(real.inputs[i]).inputs[0], lanes);
    real.type = EMU_TYPE_f32;
    return emit_operation(&real, in, lanes);
}

static LLVMValueRef round_to_half(LLVMValueRef single, LLVMValueRef holds_overflow, unsigned lanes)
{
    LLVMValueRef infinity = LLVMConstReal(out.f32, INFINITY), size = INTRINSIC("fabs", single);
    LLVMValueRef limit = splat(BUILD(Select, holds_overflow, LLVMConstReal(out.f32, 65504), infinity), lanes);
    LLVMValueRef held = BUILD(And, BUILD(FCmp, LLVMRealOGT, size, limit),
                              BUILD(FCmp, LLVMRealOLT, size, splat(infinity, lanes)));
    single = BUILD(Select, held, INTRINSIC("copysign", limit, single), single);
    LLVMValueRef bits = BUILD(BitCast, BUILD(FPTrunc, single, halves(lanes)), shorts(lanes));
    return BUILD(Select, BUILD(FCmp, LLVMRealUNO, size, size), splat(word(0x7e00), lanes),
                 BUILD(ZExt, bits, vector_of(out.u32, lanes)));
}

/* Returns NULL unless the host has an instruction for this helper. */
static LLVMValueRef convert_half(node made, unsigned lanes)
{
    if (is_call_of(made, "half_to_f32")) {
        LLVMValueRef bits = BUILD(Trunc, emit_in(made.inputs[0], lanes), shorts(lanes));
        return BUILD(FPExt, BUILD(BitCast, bits, halves(lanes)), vector_of(out.f32, lanes));
    }
    bool may_hold = is_call_of(made, "half_of");
    LLVMValueRef single =
        may_hold || is_call_of(made, "f16_result") ? as_single(at(made.inputs[0]), lanes) : NULL;
    return single
               ? round_to_half(single, may_hold ? emit_once(made.inputs[1]) : LLVMConstNull(out.bit), lanes)
               : NULL;
}

static LLVMValueRef compute(node made, unsigned lanes)
{
    LLVMValueRef in[EMU_LANE_INPUTS] = {convert_half(made, lanes)};
    if (in[0])
        return in[0];
    for (unsigned i = 0; i < EMU_LANE_INPUTS && made.inputs[i]; i++)
        in[i] = emit_in(made.inputs[i], lanes);
    return made.op == EMU_LANE_CALL ? inline_helper(made.number, in, lanes)
                                    : emit_operation(&made, in, lanes);
}

static LLVMValueRef part_of(node made)
{
    emitted *whole = &out.nodes[made.inputs[0]];
    if (!whole->parts) {
        whole->parts = allocate_cleared(MAX_DWORDS, sizeof(LLVMValueRef));
        emit_load(&plan.accesses[at(made.inputs[0]).number], whole->parts);
    }
    return whole->parts[made.number];
}

static LLVMValueRef decide(node made)
{
    LLVMValueRef same = BUILD(SExt, emit_once(made.inputs[1]), out.u64), known = emit_once(made.inputs[0]);
    LLVMBasicBlockRef before = here(), mixed = new_block(), after = new_block();
    branch_mostly_to(known, after, mixed);
    move_to(mixed);
    lane_loop loop = begin_loop(wide(UINT64_MAX));
    LLVMValueRef total = begin_total(loop, out.u64), mask = add_to_mask(total, emit_lanes(made.inputs[2]));
    add_incoming(total, mask, here());
    end_loop(loop);
    LLVMBuildBr(out.builder, after);
    mixed = here();
    move_to(after);
    LLVMValueRef either = BUILD(Phi, out.u64);
    add_incoming(either, same, before);
    add_incoming(either, mask, mixed);
    return either;
}

static LLVMValueRef compute_once(node made)
{
    LLVMTypeRef type = type_of(made.type, 0);
    switch (made.op) {
    case EMU_LANE_CONSTANT:
        return LLVMConstBitCast(made.type == EMU_TYPE_bit        ? LLVMConstInt(out.bit, made.number, false)
                                : emu_type_bits(made.type) == 64 ? wide(made.number)
                                                                 : word(made.number),
                                type);
    case NODE_EXTENT:
        return wide(made.number);
    case NODE_WORD:
        return load(type, wave_word(made.number), true);
    case NODE_WAVE_FIELD:
    case NODE_FRAME_FIELD:
        return load(type, past(made.op == NODE_WAVE_FIELD ? out.wave : out.frame, wide(made.number)), false);
    case NODE_ROW_LANE:
        return load(type, past(wave_row(made.number), BUILD(Shl, emit_once(made.inputs[0]), word(2))), false);
    case NODE_PATTERN_LANE:
        return load(type, past(table_of(made.number), BUILD(Shl, emit_once(made.inputs[0]), word(2))), false);
    case NODE_FIRST_LANE:
        return BUILD(And,
                     BUILD(Trunc, INTRINSIC("cttz", emit_once(made.inputs[0]), LLVMConstNull(out.bit)), type),
                     word(63));
    case NODE_DECIDE:
        return decide(made);
    case NODE_PART:
        return part_of(made);
    default:
        return compute(made, 0);
    }
}

LLVMValueRef emit_once(value v)
{
    if (!out.nodes[v].once)
        out.nodes[v].once = compute_once(at(v));
    return out.nodes[v].once;
}

static LLVMValueRef lanes_of_pattern(unsigned index)
{
    const uint32_t *lanes = graph.patterns[index].lanes;
    for (unsigned lane = out.width; lane < graph.lanes; lane++)
        if (lanes[lane] != lanes[lane - out.width])
            return load_lanes(table_of(index));
    return words(lanes, out.width);
}

static LLVMValueRef spread_shape(value v)
{
    shape form;
    shape_of(v, &form);
    LLVMValueRef sum = BUILD(Add, emit_lanes(form.base), lanes_of_pattern(form.pattern));
    return form.scaled ? BUILD(Add, sum, BUILD(Mul, emit_lanes(form.factor), lanes_of_pattern(form.scaled)))
                       : sum;
}

LLVMValueRef unpack(LLVMValueRef mask)
{
    LLVMValueRef bits = BUILD(Trunc, BUILD(LShr, mask, out.first), out.u32);
    if (out.has_mask_type)
        return BUILD(BitCast, BUILD(Trunc, bits, LLVMIntTypeInContext(out.context, out.width)),
                     vector_of(out.bit, out.width));
    /* With each lane's bit in its sign, a blend needs no comparison. */
    uint32_t counts[MAX_WIDTH];
    for (unsigned lane = 0; lane < out.width; lane++)
        counts[lane] = 31 - lane;
    return BUILD(ICmp, LLVMIntSLT, BUILD(Shl, splat(bits, out.width), words(counts, out.width)),
                 splat(word(0), out.width));
}

static LLVMValueRef compute_lanes(value v)
{
    node made = at(v);
    if (made.phase != LANES)
        return splat(emit_once(v), out.width);
    if (out.nodes[v].kept_in)
        return load_lanes(out.nodes[v].kept_in);
    switch (made.op) {
    case NODE_ROW:
        return load_lanes(wave_row(made.number));
    case NODE_PATTERN:
        return spread_shape(v);
    case NODE_UNPACK:
        return unpack(emit_once(made.inputs[0]));
    case NODE_PART:
        return part_of(made);
    case NODE_CHECK:
        return emit_check(made);
    case NODE_MERGE:
        if (!plan.events[made.number].merges)
            return emit_lanes(made.inputs[1]);
        made.op = EMU_LANE_SELECT;
        return compute(made, out.width);
    default:
        return compute(made, out.width);
    }
}

LLVMValueRef emit_lanes(value v)
{
    if (out.nodes[v].loop != out.loop) {
        out.nodes[v].spread = compute_lanes(v);
        out.nodes[v].loop = out.loop;
    }
    return out.nodes[v].spread;
}
