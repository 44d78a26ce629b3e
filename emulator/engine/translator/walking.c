/*
 * A walk's code. It gives up wherever a check fails or the wave's turn would end, and the segment's own code
 * then runs the loop from its start. So it need not know why, nor stop halfway.
 */
#include "emulator/engine/translator/emit.h"
#include "emulator/engine/translator/walks.h"

#include <stdlib.h>

typedef enum pace { FOR_THE_WAVE, FOR_EACH_LANE, FOR_EACH_ROUND } pace;

static pace pace_of(value v)
{
    return dependences_of(v) > ON_LANE ? FOR_EACH_ROUND : dependences_of(v) ? FOR_EACH_LANE : FOR_THE_WAVE;
}

static void go_on_if(LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef next = new_block();
    branch_mostly_to(condition, next, otherwise);
    move_to(next);
}

static void emit_nodes(const walk *plain, pace wanted, LLVMBasicBlockRef giving_up)
{
    for (value v = plain->first_node; v < plain->end_node; v++) {
        node made = at(v);
        if (pace_of(v) != wanted || made.op == NODE_LOAD)
            continue;
        if (made.op == NODE_ASSUME)
            go_on_if(emit_once(made.inputs[1]), giving_up);
        else
            emit_once(v);
    }
}

/* Between the wave's rows and the frame's. */
static void copy_rows(const walk *plain, bool back)
{
    unsigned index = 1;
    for (const outcome *each = plain->outcomes; each < plain->outcomes + plain->outcome_count; each++) {
        if (!each->is_row)
            continue;
        LLVMValueRef rows[] = {wave_row(each->place), frame_row(index++)};
        store(load(vector_of(out.u32, graph.lanes), rows[back], true), rows[!back], true);
    }
}

static LLVMValueRef phi_from(LLVMValueRef first, LLVMBasicBlockRef before)
{
    LLVMValueRef phi = BUILD(Phi, LLVMTypeOf(first));
    add_incoming(phi, first, before);
    return phi;
}

static LLVMBasicBlockRef begin_block(void)
{
    LLVMBasicBlockRef block = new_block();
    LLVMBuildBr(out.builder, block);
    move_to(block);
    return block;
}

static void emit_rounds(const walk *plain, LLVMBasicBlockRef giving_up)
{
    LLVMBasicBlockRef before = here(), round = begin_block(), again = new_block(), after = new_block();
    LLVMValueRef count = out.nodes[plain->round].once = phi_from(wide(0), before);
    for (const carried *each = plain->carried; each < plain->carried + plain->carried_count; each++)
        if (each->now != each->first)
            out.nodes[each->now].once = phi_from(emit_once(each->first), before);
    emit_nodes(plain, FOR_EACH_ROUND, giving_up);
    LLVMBuildCondBr(out.builder, emit_once(plain->goes_on), again, after);

    move_to(again);
    if (plain->last_round)
        go_on_if(BUILD(ICmp, LLVMIntNE, count, emit_once(plain->last_round)), giving_up);
    add_incoming(count, BUILD(Add, count, wide(1)), here());
    for (const carried *each = plain->carried; each < plain->carried + plain->carried_count; each++)
        if (each->now != each->first)
            add_incoming(emit_once(each->now), emit_once(each->next), here());
    LLVMBuildBr(out.builder, round);
    move_to(after);
    go_on_if(emit_once(plain->is_sound), giving_up);
}

/* Returns what the wave's words are to get, unless it is a row. */
static LLVMValueRef add_lane(const outcome *each, LLVMValueRef total, LLVMValueRef lane,
                             LLVMValueRef is_longest)
{
    LLVMValueRef last = emit_once(each->last);
    if (!each->is_row)
        return pace_of(each->last) == FOR_THE_WAVE ? last : BUILD(Select, is_longest, last, total);
    store(last, BUILD(GEP2, out.u32, wave_row(each->place), &lane, 1), false);
    return total;
}

void emit_walk(const segment *loop, LLVMBasicBlockRef after)
{
    const walk *plain = loop->walk;
    LLVMBasicBlockRef otherwise = new_block(), giving_up = new_block(), finished = new_block();
    emit_nodes(plain, FOR_THE_WAVE, otherwise);
    go_on_if(BUILD(IsNotNull, emit_once(plain->lanes)), otherwise);
    copy_rows(plain, false);
    LLVMValueRef *totals = allocate_cleared(plain->outcome_count, sizeof(LLVMValueRef));

    LLVMBasicBlockRef before = here(), next_lane = begin_block();
    LLVMValueRef left = phi_from(emit_once(plain->lanes), before), most = phi_from(wide(0), before);
    for (uint32_t i = 0; i < plain->outcome_count; i++)
        totals[i] = phi_from(word(0), before);
    LLVMValueRef lane = INTRINSIC("cttz", left, LLVMConstAllOnes(out.bit));
    out.nodes[plain->lane].once = BUILD(Trunc, lane, out.u32);
    emit_nodes(plain, FOR_EACH_LANE, giving_up);
    emit_rounds(plain, giving_up);

    LLVMValueRef branches = emit_once(plain->branches);
    LLVMValueRef is_longest = BUILD(ICmp, LLVMIntUGE, branches, most),
                 rest = BUILD(And, left, BUILD(Sub, left, wide(1)));
    for (uint32_t i = 0; i < plain->outcome_count; i++) {
        LLVMValueRef total = add_lane(&plain->outcomes[i], totals[i], lane, is_longest);
        add_incoming(totals[i], total, here());
        totals[i] = total;
    }
    branches = INTRINSIC("umax", branches, most);
    add_incoming(most, branches, here());
    add_incoming(left, rest, here());
    LLVMBuildCondBr(out.builder, BUILD(IsNull, rest), finished, next_lane);

    move_to(finished);
    for (uint32_t i = 0; i < plain->outcome_count; i++)
        if (!plain->outcomes[i].is_row)
            store(totals[i], wave_word(plain->outcomes[i].place), true);
    for (unsigned half = 0; half < graph.lanes / 32; half++)
        store(word(0), wave_word(EMU_REG_EXEC + half), true);
    spend_budget(BUILD(Trunc, branches, out.u32));
    LLVMBuildBr(out.builder, after);
    free(totals);

    move_to(giving_up);
    copy_rows(plain, true);
    LLVMBuildBr(out.builder, otherwise);
    move_to(otherwise);
}
