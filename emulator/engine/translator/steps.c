/* From steps to the graph. A meaning's nodes are copied one by one, so it is still written only once. */
#include "emulator/engine/translator/helpers.h"
#include "emulator/engine/translator/pairs.h"
#include "emulator/engine/translator/trace.h"

static value source_of(const emu_request_step *step, const emu_lane_node *source, emu_type type)
{
    const emu_request_operand *operand = &step->sources[source->source];
    if (type == EMU_TYPE_bit)
        return read_mask(operand);
    if (type == EMU_TYPE_f64)
        return NODE(NODE_JOIN, f64, .inputs = {read_source(operand, 0), read_source(operand, 1)});
    return reinterpret(type, read_source(operand, source->dword));
}

static value funnel(bool left, value high, value low, value count)
{
    value near = AND(count, U32(31)), far = XOR(near, U32(31));
    if (!is_constant(near))
        return left ? OR(SHL(high, near), SHR(SHR(low, U32(1)), far))
                    : OR(SHR(low, near), SHL(SHL(high, U32(1)), far));
    if (equals(near, 0))
        return left ? high : low;
    far = ADD(far, U32(1));
    return OR(SHL(high, left ? near : far), SHR(low, left ? far : near));
}

static value holds_overflow(void)
{
    value mode = NODE(NODE_WAVE_FIELD, u32, .number = offsetof(emu_wave, mode_register));
    return NOT(EQ(AND(mode, U32(1u << EMU_REGISTER_HOLDS_OVERFLOW)), U32(0)));
}

static value copy_node(const emu_request_step *step, const emu_meaning *meaning, unsigned index,
                       const value *copies)
{
    const emu_lane_node *original = &meaning->nodes[index];
    emu_type type = original->type == EMU_TYPE_i32 ? EMU_TYPE_u32 : original->type;
    node wanted = {.op = original->operation, .type = type};
    for (unsigned i = 0; i < EMU_LANE_INPUTS; i++)
        wanted.inputs[i] = copies[original->inputs[i]];
    value a = wanted.inputs[0], b = wanted.inputs[1];
    bool is_signed = meaning->nodes[original->inputs[0]].type == EMU_TYPE_i32;
    switch (original->operation) {
    case EMU_LANE_CONSTANT:
        return constant(type, original->constant);
    case EMU_LANE_SOURCE:
        a = source_of(step, original, type);
        if (type != EMU_TYPE_bit || !(meaning->flags & EMU_RARELY_FLAGGED) || !graph.speculates)
            return a;
        check_lanes((node){.inputs = {U32(0), a}});
        return BIT(0);
    case EMU_LANE_LANE:
        return lane_numbers();
    case EMU_LANE_SCC:
        return NOT(EQ(read_cell(EMU_REG_SCC), U32(0)));
    case EMU_LANE_HOLDS_OVERFLOW:
        return holds_overflow();
    case EMU_LANE_SHIFT_LEFT:
    case EMU_LANE_SHIFT_RIGHT:
        return binary(wanted.op, is_signed, a, AND(b, U32(31)));
    case EMU_LANE_FUNNEL_LEFT:
    case EMU_LANE_FUNNEL_RIGHT:
        return funnel(wanted.op == EMU_LANE_FUNNEL_LEFT, a, b, wanted.inputs[2]);
    case EMU_LANE_CONVERT:
        if (at(a).type == EMU_TYPE_bit)
            return choose(a, U32(1), U32(0));
        wanted.is_signed = is_signed || original->type == EMU_TYPE_i32 || at(a).zeros >> 31;
        return make(wanted);
    case EMU_LANE_CALL:
        wanted.number = original->constant;
        return make(wanted);
    default:
        return b && !wanted.inputs[2] ? binary(wanted.op, is_signed, a, b) : make(wanted);
    }
}

static bool needs_odd_helper(const emu_meaning *meaning, const value *copies)
{
    bool needed[EMU_MAX_LANE_NODES] = {0};
    for (unsigned i = 0; i < EMU_OUTPUTS; i++)
        needed[meaning->outputs[i]] = true;
    for (unsigned index = meaning->node_count; --index;) {
        const emu_lane_node *each = &meaning->nodes[index];
        if (needed[index] && each->operation == EMU_LANE_CALL && !can_inline_helper(each->constant))
            return true;
        bool skips_first_choice = each->operation == EMU_LANE_SELECT && equals(copies[each->inputs[0]], 0);
        for (unsigned i = 0; i < EMU_LANE_INPUTS; i++)
            needed[each->inputs[i]] |= needed[index] && !(skips_first_choice && i == 1);
    }
    return false;
}

static void follow_meaning(const emu_request_step *step, const emu_meaning *meaning)
{
    value copies[EMU_MAX_LANE_NODES] = {0}, out[EMU_OUTPUTS];
    graph.compares = meaning->result == EMU_TYPE_none ||
                     !(meaning->flags & EMU_WRITES_MASK || emu_type_bits(meaning->result) == 64);
    graph.is_wide = emu_type_bits(meaning->result) == 64;
    for (unsigned index = 1; index < meaning->node_count; index++)
        copies[index] = copy_node(step, meaning, index, copies);
    graph.conflict |= needs_odd_helper(meaning, copies);
    for (unsigned i = 0; i < EMU_OUTPUTS; i++)
        out[i] = copies[meaning->outputs[i]];
    if (at(out[EMU_OUT_LOW]).type == EMU_TYPE_f64) {
        out[EMU_OUT_HIGH] = HALF(out[EMU_OUT_LOW], 1);
        out[EMU_OUT_LOW] = HALF(out[EMU_OUT_LOW], 0);
    }
    graph.compares = true;
    follow_pairs(step, out);

    bool is_scalar = meaning->form == EMU_FORM_SCALAR;
    for (unsigned dword = 0; dword < 2 && out[EMU_OUT_EXEC_LOW + dword]; dword++)
        write_scalar(EMU_REG_EXEC + dword, out[EMU_OUT_EXEC_LOW + dword]);
    if (out[EMU_OUT_EXEC_LOW])
        follow_exec();
    for (unsigned dword = 0; dword < 2 && out[dword]; dword++)
        (is_scalar ? write_scalar : write_vector)(step->results[dword],
                                                  reinterpret(EMU_TYPE_u32, out[dword]));
    if (out[EMU_OUT_FLAG] && is_scalar)
        write_scalar(EMU_REG_SCC, choose(out[EMU_OUT_FLAG], U32(1), U32(0)));
    else if (out[EMU_OUT_FLAG])
        write_mask(step->masks, out[EMU_OUT_FLAG]);
}

void follow_step(const emu_request_step *step)
{
    const emu_meaning *meaning = emu_meaning_of(step->op);
    if (meaning) {
        follow_meaning(step, meaning);
    } else if (step->size) {
        follow_access(step);
    } else if (step->op == EMU_OP_follow_exec) {
        follow_exec();
    } else if (step->op == EMU_OP_activate_all_lanes) {
        trace.narrowed = BIT(1);
        trace.at->lanes = U64(UINT64_MAX >> (64 - graph.lanes));
    } else if (step->op == EMU_OP_poll) {
        trace.at->polls++;
    } else if (step->op == EMU_OP_fence) {
        graph.conflict |= trace.accessed;
        trace.at->fences = true;
    } else if (step->op != EMU_OP_observe_before) {
        follow_lane_step(step);
    }
}
