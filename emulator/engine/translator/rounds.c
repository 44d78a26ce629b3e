/*
 * Values that rise or fall by the same step in each round of a walk. Whether such a value stays in range is
 * worked out as the lane starts, and so is the number of rounds if such a value ends the loop.
 */
#include "emulator/engine/translator/walks.h"

#include <stdlib.h>

#define LONGEST_STEP (1 << 16)

static walk *current;
static value *required;
static uint32_t required_count;

typedef struct line {
    value start;
    int64_t step;
} line;

/* `from` + step * round must stay below `end`, or not pass it. */
static struct limit {
    value from, end;
    uint64_t step;
    bool allows_equal;
} * limits;
static uint32_t limit_count;

uint64_t dependences_of(value v)
{
    static uint64_t *known;
    static uint32_t count;
    while (count <= v) {
        node made = at(count);
        uint64_t all = made.op == NODE_CARRIED ? made.number : made.op == NODE_LOAD ? ON_LOAD : 0;
        for (unsigned i = 0; i < EMU_LANE_INPUTS && made.inputs[i]; i++)
            all |= known[made.inputs[i]];
        *APPEND(known, count) = all;
    }
    return known[v];
}

void begin_rounds(walk *made)
{
    current = made;
    required_count = limit_count = 0;
}

/* For a u32 that is start + step * round, but for wrapping. */
static bool line_of(value v, unsigned effort, line *found)
{
    node made = at(v);
    bool is_round = made.op == NODE_HALF && made.inputs[0] == current->round;
    *found = (line){is_round ? U32(0) : v, is_round};
    if (is_round || dependences_of(v) <= ON_LANE)
        return made.type == EMU_TYPE_u32;
    line a, b;
    if (!effort || !made.inputs[1] || !line_of(made.inputs[0], effort - 1, &a) ||
        !line_of(made.inputs[1], effort - 1, &b))
        return false;
    value by = made.inputs[1];
    if (made.op == EMU_LANE_ADD || made.op == EMU_LANE_SUBTRACT)
        found->step = made.op == EMU_LANE_ADD ? a.step + b.step : a.step - b.step;
    else if (made.op == EMU_LANE_MULTIPLY && is_constant(by))
        found->step = a.step * (int32_t)at(by).number;
    else if (made.op == EMU_LANE_SHIFT_LEFT && is_constant(by))
        found->step = a.step * (INT64_C(1) << at(by).number);
    else if (made.op == EMU_LANE_XOR && equals(by, UINT32_MAX))
        found->step = -a.step;
    else
        return false;
    found->start = binary(made.op, false, a.start, b.start);
    return found->step >= -LONGEST_STEP && found->step <= LONGEST_STEP;
}

/* For a < b or a <= b, where one of them stays and the other comes towards it. */
static bool limit_rounds(value truth)
{
    node made = at(truth);
    bool allows_equal = made.op == EMU_LANE_XOR && equals(made.inputs[1], 1);
    made = allows_equal ? at(made.inputs[0]) : made;
    line a, b;
    if (made.op != EMU_LANE_LESS || made.is_signed || !line_of(made.inputs[allows_equal], WALK_EFFORT, &a) ||
        !line_of(made.inputs[!allows_equal], WALK_EFFORT, &b) || (a.step && b.step) || a.step <= b.step)
        return false;
    *APPEND(limits, limit_count) =
        (struct limit){WIDEN(a.start), WIDEN(b.start), a.step - b.step, allows_equal};
    return true;
}

/* Returns the round in which the loop ends, as a u64, or none if that is not known as it starts. */
static value find_last_round(void)
{
    node test = at(current->goes_on);
    bool is_negated = test.op == EMU_LANE_XOR && equals(test.inputs[1], 1);
    test = is_negated ? at(test.inputs[0]) : test;
    line a, b;
    if (test.op != (is_negated ? EMU_LANE_EQUAL : EMU_LANE_LESS) ||
        !line_of(test.inputs[0], WALK_EFFORT, &a) || !line_of(test.inputs[1], WALK_EFFORT, &b) ||
        !a.step == !b.step)
        return 0;
    int64_t step = a.step - b.step;
    if (!is_negated)
        return step == 1 ? WIDEN(SUB(binary(EMU_LANE_MAX, test.is_signed, a.start, b.start), a.start)) : 0;
    value gap = step > 0 ? SUB(b.start, a.start) : SUB(a.start, b.start);
    value last = binary(EMU_LANE_DIVIDE, false, gap, U32(llabs(step)));
    assume(BIT(1), EQ(MUL(last, U32(llabs(step))), gap));
    return WIDEN(last);
}

/* The branch that takes the last of the budget ends the wave's turn. */
void end_rounds(void)
{
    value budget = NODE(NODE_WAVE_FIELD, u32, .number = offsetof(emu_wave, budget));
    value allowed = WIDEN(SUB(binary(EMU_LANE_MAX, true, budget, U32(1)), U32(1))), last = find_last_round();
    for (const struct limit *each = limits; each < limits + limit_count; each++) {
        value end = ADD(each->end, U64(each->allows_equal));
        assume(BIT(1), LT(last ? ADD(each->from, MUL(last, U64(each->step))) : each->from, end));
        if (!last)
            allowed = LEAST(
                allowed, binary(EMU_LANE_DIVIDE, false, SUB(SUB(end, U64(1)), each->from), U64(each->step)));
    }
    current->branches = last ? last : current->round;
    if (last) {
        assume(BIT(1), LE(last, allowed));
        current->goes_on = LE(ADD(current->round, U64(1)), last);
    } else {
        current->last_round = allowed;
    }
}

/* Some parts of a conjunction may be the same in each round. */
void require_each_round(value truth)
{
    node made = at(truth);
    *APPEND(required, required_count) = truth;
    if (made.op == EMU_LANE_AND) {
        require_each_round(made.inputs[0]);
        require_each_round(made.inputs[1]);
    } else if (!limit_rounds(truth)) {
        assume(BIT(1), truth);
    }
}

bool is_required(value truth)
{
    for (uint32_t i = 0; at(truth).type == EMU_TYPE_bit && i < required_count; i++)
        if (required[i] == truth)
            return true;
    return false;
}

/* It is below 2 GiB in each round, so no short step has wrapped, nor has the scale of a global index. */
value advance(value pointer, value offset, bool is_local)
{
    node made = at(offset);
    line along;
    if (line_of(offset, WALK_EFFORT, &along))
        return ADD(ADD(pointer, WIDEN(along.start)), MUL(current->round, U64(along.step)));
    if (made.op == EMU_LANE_MULTIPLY && !is_local)
        return ADD(pointer, MUL(WIDEN(made.inputs[0]), WIDEN(made.inputs[1])));
    return ADD(pointer, WIDEN(offset));
}
