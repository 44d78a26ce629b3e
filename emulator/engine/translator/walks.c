/* Copies a loop's graph for a single lane, which is active. A mask becomes that lane's bit. */
#include "emulator/engine/translator/walks.h"

#include <string.h>

#define MOST_NODES 600
#define MOST_CARRIED 32
/* With more arithmetic than this, vectors are faster even when half empty. */
#define MOST_NODES_FOR_A_LOAD 24
#define LONGEST_STEP 64

static struct {
    const segment *loop;
    walk made;
    bool fails;
    const result *written[REGISTERS];
    bool is_high_address[REGISTERS];
    bool is_read[EMU_REG_V0]; /* of a mask */
    value copies[MOST_NODES];
    value reals[MOST_NODES]; /* which would need standard bits as NaNs */
    unsigned real_count;
    value after[MOST_CARRIED]; /* what the segment makes of each carried value */
} work;

/* By the segment's nodes: what each round adds, if a first copy has shown that it is a short step. */
static uint32_t steps[MOST_NODES];

static value copy_of(value v);

static value fail(emu_type type)
{
    work.fails = true;
    return constant(type, 0);
}

static value variable(emu_type type, uint64_t dependence)
{
    return add_node((node){.op = NODE_CARRIED, .type = type, .number = dependence});
}

static unsigned halves(void)
{
    return graph.lanes / 32;
}

static bool is_mask(uint64_t reg)
{
    return reg < EMU_REG_V0 && work.written[reg] &&
           (at(work.written[reg]->word).phase == LATE || reg - EMU_REG_EXEC < halves());
}

/* One that `is_fixed` is required to stay as it is. */
static value carry(value original, value first, value after, bool is_fixed)
{
    uint32_t index = work.made.carried_count, step = steps[original - work.loop->first_node];
    if (step)
        return ADD(first, MUL(HALF(work.made.round, 0), U32(step)));
    if (index == MOST_CARRIED || !after)
        return fail(at(first).type);
    value now = is_fixed ? first : variable(at(first).type, ON_LANE << (index + 1));
    *APPEND(work.made.carried, work.made.carried_count) = (carried){now, first, .original = original};
    work.after[index] = after;
    return now;
}

static value own_bit(value low, value high)
{
    value word = choose(LT(work.made.lane, U32(32)), low, high);
    if (equals(word, UINT32_MAX))
        return BIT(1);
    return NOT(EQ(AND(SHR(word, AND(work.made.lane, U32(31))), U32(1)), U32(0)));
}

static value word_of(unsigned index)
{
    return NODE(NODE_WORD, u32, .number = index);
}

/* But for EXEC, the loop may read only a mask of the lanes that have left it. */
static value bit_before(unsigned reg, bool is_active)
{
    if (reg == EMU_REG_EXEC)
        return BIT(is_active);
    work.is_read[reg] = true;
    work.fails |= reg % halves();
    return is_active ? BIT(0) : own_bit(word_of(reg), word_of(reg + halves() - 1));
}

/* With 32 lanes, the two words are the same. */
static value bit_of(value low, value high, bool is_active, unsigned effort)
{
    node a = at(low), b = at(high), whole = at(a.inputs[0]);
    if (a.op == NODE_WORD && is_mask(a.number) && b.op == NODE_WORD && b.number == a.number + halves() - 1)
        return bit_before(a.number, is_active);
    if (a.op == NODE_HALF && b.op == NODE_HALF && a.inputs[0] == b.inputs[0] && !a.number &&
        b.number == halves() - 1 && whole.op == NODE_PACK)
        return copy_of(whole.inputs[0]);
    if (!effort || a.op != b.op || a.op < EMU_LANE_AND || a.op > EMU_LANE_XOR)
        return own_bit(copy_of(low), copy_of(high));
    return binary(a.op, false, bit_of(a.inputs[0], b.inputs[0], is_active, effort - 1),
                  bit_of(a.inputs[1], b.inputs[1], is_active, effort - 1));
}

static value bit_after(unsigned reg, bool is_active)
{
    unsigned last = reg + halves() - 1;
    if (!is_mask(reg) || !is_mask(last))
        return fail(EMU_TYPE_bit);
    return bit_of(work.written[reg]->word, work.written[last]->word, is_active, WALK_EFFORT);
}

static value copy_word(value v)
{
    unsigned index = at(v).number;
    bool is_factor = index >= REGISTERS;
    const result *written =
        work.written[is_factor ? index - emu_factor_word(EMU_REG_V0) + EMU_REG_V0 : index];
    if (is_mask(index))
        return fail(EMU_TYPE_u32);
    return written ? carry(v, word_of(index), is_factor ? written->factor : written->word, false)
                   : word_of(index);
}

static value copy_row(value v)
{
    unsigned reg = at(v).number;
    value first = NODE(NODE_ROW_LANE, u32, .inputs = {work.made.lane}, .number = reg);
    return work.written[reg] ? carry(v, first, work.written[reg]->row, work.is_high_address[reg]) : first;
}

static value lane_of_pattern(unsigned index)
{
    return index ? NODE(NODE_PATTERN_LANE, u32, .inputs = {work.made.lane}, .number = index) : U32(0);
}

static value copy_shape(value v)
{
    shape form;
    shape_of(v, &form);
    value sum = ADD(copy_of(form.base), lane_of_pattern(form.pattern));
    return form.scaled ? ADD(sum, MUL(copy_of(form.factor), lane_of_pattern(form.scaled))) : sum;
}

static value copy_unpacked(value mask)
{
    node made = at(mask);
    if (made.op == NODE_JOIN)
        return bit_of(made.inputs[0], made.inputs[halves() - 1], true, WALK_EFFORT);
    return own_bit(HALF(copy_of(mask), 0), HALF(copy_of(mask), 1));
}

static value copy_load(node made)
{
    checked_access single = plan.accesses[made.number];
    single.pointer = copy_of(single.pointer);
    if (single.offsets)
        single.pointer = advance(single.pointer, copy_of(single.offsets), single.is_local);
    single.offsets = 0;
    *APPEND(plan.accesses, plan.access_count) = single;
    return add_node((node){.op = NODE_LOAD, .inputs = {single.pointer}, .number = plan.access_count - 1});
}

static value copy_node(value v)
{
    node made = at(v);
    switch (made.op) {
    case NODE_WORD:
        return copy_word(v);
    case NODE_ROW:
        return copy_row(v);
    case NODE_PATTERN:
        return copy_shape(v);
    case NODE_UNPACK:
        return copy_unpacked(made.inputs[0]);
    case NODE_LOAD:
        return copy_load(made);
    case NODE_MERGE:
        if (!plan.events[made.number].merges || equals(copy_of(made.inputs[0]), 1))
            return copy_of(made.inputs[1]);
        return choose(copy_of(made.inputs[0]), copy_of(made.inputs[1]), copy_of(made.inputs[2]));
    case NODE_ASSUME:
    case NODE_CHECK:
        require_each_round(made.op == NODE_CHECK ? NOT(copy_of(made.inputs[1])) : copy_of(made.inputs[1]));
        return copy_of(made.inputs[0]);
    case EMU_LANE_STANDARDISE:
        v = copy_of(made.inputs[0]);
        return work.reals[work.real_count++] = v;
    case NODE_ROW_LANE:
    case NODE_SHUFFLE:
    case NODE_PACK:
    case NODE_DECIDE:
        return fail(made.type);
    default:
        for (unsigned i = 0; i < EMU_LANE_INPUTS && made.inputs[i]; i++)
            made.inputs[i] = copy_of(made.inputs[i]);
        return make(made);
    }
}

static value copy_of(value v)
{
    value *copy = &work.copies[v - work.loop->first_node];
    if (!*copy)
        *copy = copy_node(v);
    return is_required(*copy) ? BIT(1) : *copy;
}

static void mark_high_address(value v, unsigned effort)
{
    node made = at(v);
    if (made.op == NODE_ROW)
        work.is_high_address[made.number] = true;
    for (unsigned i = 0; effort && made.op == EMU_LANE_ADD && i < 2; i++)
        mark_high_address(made.inputs[i], effort - 1);
}

/* An access must be in range even if nothing reads what it loads. */
static void copy_checks(void)
{
    const segment *loop = work.loop;
    for (value v = loop->first_node; v < loop->end_node; v++)
        if (at(v).op == NODE_CHECK)
            mark_high_address(at(at(v).inputs[2]).inputs[1], WALK_EFFORT);
    for (uint32_t i = loop->first_access; i < loop->end_access; i++) {
        checked_access each = plan.accesses[i];
        shape form;
        work.fails |= each.is_store || (each.offsets && shape_of(each.offsets, &form));
        copy_of(each.pointer);
    }
    for (value v = loop->first_node; v < loop->end_node; v++)
        if (at(v).op == NODE_CHECK)
            copy_of(v);
}

static void add_outcome(outcome wanted)
{
    *APPEND(work.made.outcomes, work.made.outcome_count) = wanted;
}

static void copy_outcomes(const result *written, const liveness *live)
{
    unsigned reg = written->reg;
    if (written->row && live->row[reg] != DEAD)
        add_outcome((outcome){true, reg, copy_of(written->row)});
    if (written->word && live->word[reg] && !is_mask(reg))
        add_outcome((outcome){false, reg, copy_of(written->word)});
    if (written->factor && live->word[reg])
        add_outcome((outcome){false, emu_factor_word(reg), copy_of(written->factor)});
}

/* It must gain a lane as that leaves, and keep it through the rounds that others still make. */
static void follow_leavers(unsigned reg)
{
    work.fails |=
        NOT(bit_after(reg, true)) != work.made.goes_on || bit_after(reg, false) != bit_before(reg, false);
    for (unsigned half = 0; half < halves(); half++) {
        value before = word_of(reg + half), lanes = word_of(EMU_REG_EXEC + half);
        require_each_round(EQ(AND(before, lanes), U32(0)));
        add_outcome((outcome){false, reg + half, OR(before, lanes)});
    }
}

/* Following one may show that another is read. */
static void follow_masks(const liveness *live)
{
    bool is_followed[EMU_REG_V0] = {[EMU_REG_EXEC] = true};
    for (unsigned reg = 0; reg < EMU_SCALAR_REGS; reg++) {
        unsigned first = reg - reg % halves();
        if (!is_followed[first] && is_mask(reg) && (work.is_read[first] || live->word[reg])) {
            is_followed[first] = true;
            follow_leavers(first);
            reg = -1;
        }
    }
}

static void require_unchanged(value first, value next)
{
    node sum = at(next), added = at(sum.inputs[sum.inputs[0] == first]);
    bool adds_carry = sum.op == EMU_LANE_ADD && sum.inputs[sum.inputs[0] != first] == first &&
                      added.op == EMU_LANE_SELECT && equals(added.inputs[2], 0);
    require_each_round(adds_carry ? NOT(added.inputs[0]) : EQ(next, first));
}

/* Each may bring in others. */
static void copy_next_values(void)
{
    for (uint32_t i = 0; i < work.made.carried_count; i++) {
        value next = copy_of(work.after[i]);
        carried *each = &work.made.carried[i];
        each->next = next;
        if (each->now == each->first)
            require_unchanged(each->first, next);
    }
}

/* Such a sum stays a NaN once it is one. */
static bool accumulates(value real)
{
    node made = at(real);
    bool keeps_nan = made.op == EMU_LANE_ADD || made.op == EMU_LANE_FMA;
    for (const carried *each = work.made.carried; each < work.made.carried + work.made.carried_count; each++)
        for (unsigned i = 0; keeps_nan && made.type == EMU_TYPE_f32 && i < EMU_LANE_INPUTS; i++)
            if (each->next == reinterpret(EMU_TYPE_u32, real) &&
                made.inputs[i] == reinterpret(EMU_TYPE_f32, each->now))
                return true;
    return false;
}

/* The next round need not wait for a test that only branches. */
static void require_no_nans(void)
{
    work.made.is_sound = BIT(1);
    for (const value *real = work.reals; real < work.reals + work.real_count; real++) {
        value is_number = NOT(binary(EMU_LANE_UNORDERED, false, *real, *real));
        if (accumulates(*real))
            work.made.is_sound = AND(work.made.is_sound, is_number);
        else
            require_each_round(is_number);
    }
}

/* Returns 0 unless each round adds a small constant. */
static uint32_t short_step(carried each)
{
    node next = at(each.next);
    uint32_t step = at(next.inputs[1]).number;
    bool adds = next.op == EMU_LANE_ADD && next.inputs[0] == each.now && is_constant(next.inputs[1]);
    return adds && each.now != each.first && step + LONGEST_STEP <= 2 * LONGEST_STEP ? step : 0;
}

/* Where a load decides the next round's addresses or the loop's end, vectors hide its latency and a walk does
 * not. */
static bool pays(void)
{
    uint64_t addresses = 0;
    unsigned nodes = 0, loads = 0;
    for (value v = work.made.first_node; v < graph.count; v++) {
        nodes += dependences_of(v) > ON_LANE;
        addresses |= at(v).op == NODE_LOAD ? dependences_of(v) : 0;
    }
    for (uint32_t i = work.loop->first_access; i < work.loop->end_access; i++)
        loads += plan.accesses[i].offsets != 0;
    bool goes_along = false, waits = dependences_of(work.made.goes_on) & ON_LOAD;
    for (const carried *each = work.made.carried; each < work.made.carried + work.made.carried_count; each++)
        if (dependences_of(each->now) & addresses & ~ON_LANE) {
            goes_along |= short_step(*each) != 0;
            waits |= dependences_of(each->next) & ON_LOAD;
        }
    return goes_along && !waits && nodes <= (loads + 1) * MOST_NODES_FOR_A_LOAD;
}

/* No lane may come back, and none that is off may change. */
static bool is_loop_of_lanes(const segment *each)
{
    return each->target == each - plan.segments && !plan.request->is_observed &&
           emu_request_steps(plan.request)[plan.instructions[each->image.last].first_step].op ==
               EMU_OP_branch_execnz &&
           !is_constant(each->lanes) && !each->polls && !each->fences &&
           each->end_node - each->first_node <= MOST_NODES;
}

static bool copy_loop(const segment *loop)
{
    graph_begin(graph.count);
    work = (__typeof__(work)){loop, .made.first_node = graph.count};
    for (uint32_t i = loop->first_result; i < loop->end_result; i++)
        work.written[plan.results[i].reg] = &plan.results[i];
    work.made.lanes = JOIN(word_of(EMU_REG_EXEC), halves() == 2 ? word_of(EMU_REG_EXEC + 1) : U32(0));
    work.made.lane = variable(EMU_TYPE_u32, ON_LANE);
    work.made.round = variable(EMU_TYPE_u64, ON_ROUND);
    begin_rounds(&work.made);
    copy_checks();
    work.made.goes_on = bit_after(EMU_REG_EXEC, true);
    const liveness *live = &plan.segments[loop->image.next].live_before;
    for (uint32_t i = loop->first_result; i < loop->end_result; i++)
        copy_outcomes(&plan.results[i], live);
    copy_next_values();
    uint32_t carried_count = work.made.carried_count;
    follow_masks(live);
    work.fails |= work.made.carried_count != carried_count;
    require_no_nans();
    end_rounds();
    work.made.end_node = graph.count;
    return !work.fails;
}

static walk *find_walk(const segment *loop)
{
    memset(steps, 0, sizeof steps);
    if (!copy_loop(loop) || !pays())
        return NULL;
    for (const carried *each = work.made.carried; each < work.made.carried + work.made.carried_count; each++)
        steps[each->original - loop->first_node] = short_step(*each);
    return copy_loop(loop) ? memcpy(allocate_cleared(1, sizeof(walk)), &work.made, sizeof(walk)) : NULL;
}

uint32_t find_walks(void)
{
    uint32_t count = 0;
    for (segment *each = plan.segments; each < plan.segments + plan.segment_count; each++)
        if (is_loop_of_lanes(each) && (each->walk = find_walk(each)))
            count++;
    return count;
}
