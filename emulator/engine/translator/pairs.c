/*
 * Meanings work on words, so an address comes of carries and shifted-out bits, each computed in every lane or
 * assumed to be the same in all. Here the sums and products of pairs are followed as a whole too. An access
 * then needs only the index that they began with, and nothing reads the words in between.
 */
#include "emulator/engine/translator/pairs.h"

#include "emulator/engine/translator/trace.h"
#include "generated/meaning_names.h"

/* A pattern that is wider is no use, and neither is a larger scale. */
#define WIDEST_PATTERN (1 << 28)
#define LARGEST_SCALE (1 << 20)

static struct known_pair {
    pair words;
    wide_shape form;
} * pairs;
static struct known_carry {
    value flag, a, b;
    uint32_t instruction;
} * carries;
static uint32_t pair_count, carry_count;

void forget_pairs(void)
{
    pair_count = carry_count = 0;
}

bool is_regular(value word, shape *form)
{
    return shape_of(word, form) && (graph.speculates || at(word).phase == EARLY) &&
           graph.patterns[form->pattern].most < WIDEST_PATTERN &&
           graph.patterns[form->pattern].least > -WIDEST_PATTERN;
}

static const wide_shape *find_pair(pair words)
{
    for (uint32_t i = pair_count; i--;)
        if (pairs[i].words.low == words.low && pairs[i].words.high == words.high)
            return &pairs[i].form;
    return NULL;
}

bool wide_shape_of(pair words, wide_shape *found)
{
    const wide_shape *known = find_pair(words);
    node high = at(words.high);
    shape form;
    if (known && (known->index || graph.speculates)) {
        *found = *known;
        return true;
    }
    if (high.phase == EARLY && is_regular(words.low, &form)) {
        reach span = reach_of(form);
        value start = assume(JOIN(span.least, words.high), stays_in_word(span));
        *found = (wide_shape){SUB(start, U64(graph.patterns[form.pattern].least)),
                              form.scaled ? WIDEN(form.factor) : 0, form.pattern, form.scaled, .index = 0};
    } else if (high.phase == EARLY) {
        *found = (wide_shape){JOIN(U32(0), words.high), .index = words.low, .scale = 1};
    } else if (high.op == EMU_LANE_SHIFT_RIGHT && high.is_signed && high.inputs[0] == words.low &&
               equals(high.inputs[1], 31)) {
        *found = (wide_shape){U64(0), .index = words.low, .scale = 1, .is_signed = true};
    } else {
        return false;
    }
    found->origin = graph.instruction;
    return true;
}

value wide_start(wide_shape form)
{
    value start = ADD(form.base, U64(graph.patterns[form.pattern].least));
    if (!form.scaled)
        return start;
    return assume(start, LT(form.factor, U64(INT32_MAX / graph.patterns[form.scaled].most)));
}

shape offsets_of(wide_shape form)
{
    return (shape){U32(0), form.scaled ? HALF(form.factor, 0) : 0, form.pattern, form.scaled};
}

/* Gives the pattern a * times + b, or false if that is too wide. */
static bool combine(unsigned a, int64_t times, unsigned b, unsigned *found)
{
    uint32_t lanes[EMU_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < graph.lanes; lane++) {
        int64_t offset =
            (int32_t)graph.patterns[a].lanes[lane] * times + (int32_t)graph.patterns[b].lanes[lane];
        if (offset <= -WIDEST_PATTERN || offset >= WIDEST_PATTERN)
            return false;
        lanes[lane] = offset;
    }
    *found = add_pattern(lanes);
    return !*found || graph.patterns[*found].least != graph.patterns[*found].most;
}

static bool varies(wide_shape form)
{
    return form.index || form.pattern || form.scaled;
}

/* `by` is an early u64. */
static bool multiply(wide_shape *form, value by)
{
    form->base = MUL(form->base, by);
    if (!varies(*form) || equals(by, 1))
        return true;
    if (form->scaled)
        form->factor = MUL(form->factor, by);
    if (is_constant(by)) {
        uint64_t times = at(by).number;
        if (!times || times > LARGEST_SCALE || times * form->scale > LARGEST_SCALE)
            return false;
        form->scale *= times;
        return combine(form->pattern, (int64_t)times, 0, &form->pattern);
    }
    if (!form->pattern)
        return !form->index;
    if (form->scaled || graph.patterns[form->pattern].least < 0)
        return false;
    *form = (wide_shape){form->base, by, .scaled = form->pattern, .origin = form->origin};
    return true;
}

static bool add(wide_shape *sum, wide_shape other)
{
    value base = ADD(sum->base, other.base);
    if (!varies(*sum))
        *sum = other;
    else if (varies(other) && (sum->index || other.index || (sum->scaled && other.scaled)))
        return false;
    else if (!combine(sum->pattern, 1, other.pattern, &sum->pattern))
        return false;
    if (other.scaled) {
        sum->scaled = other.scaled;
        sum->factor = other.factor;
    }
    sum->base = base;
    return true;
}

static bool multiply_and_add(pair a, value by, pair b, wide_shape *found)
{
    wide_shape other;
    return at(by).phase == EARLY && wide_shape_of(a, found) && wide_shape_of(b, &other) &&
           multiply(found, by) && add(found, other);
}

static value word_of(const emu_request_step *step, unsigned source)
{
    return read_source(&step->sources[source], 0);
}

static pair pair_of(const emu_request_step *step, unsigned source)
{
    return (pair){word_of(step, source), read_source(&step->sources[source], 1)};
}

/* Either high word may belong to either low one. */
static bool follow_carry(const emu_request_step *step, pair *words, wide_shape *found)
{
    value flag = read_mask(&step->sources[2]), first = word_of(step, 0), second = word_of(step, 1);
    uint32_t i = carry_count;
    while (i && carries[i - 1].flag != flag)
        i--;
    if (!i)
        return false;
    value a = carries[i - 1].a, b = carries[i - 1].b;
    *words = (pair){ADD(a, b), words->low};
    pair ways[2][2] = {{{a, first}, {b, second}}, {{a, second}, {b, first}}};
    bool crossed = find_pair(ways[1][0]) || find_pair(ways[1][1]);
    if (!multiply_and_add(ways[crossed][0], U64(1), ways[crossed][1], found) &&
        !multiply_and_add(ways[!crossed][0], U64(1), ways[!crossed][1], found))
        return false;
    found->origin = found->origin == graph.instruction ? carries[i - 1].instruction : found->origin;
    return true;
}

static pair extended(value word, bool is_signed)
{
    return (pair){word, is_signed ? binary(EMU_LANE_SHIFT_RIGHT, true, word, U32(31)) : U32(0)};
}

static bool follow_product(const emu_request_step *step, bool is_signed, wide_shape *found)
{
    value a = word_of(step, 0), b = word_of(step, 1);
    bool swapped = at(b).phase != EARLY || is_constant(a);
    if (at(swapped ? a : b).phase != EARLY)
        return false;
    pair by = extended(swapped ? a : b, is_signed);
    return multiply_and_add(extended(swapped ? b : a, is_signed), JOIN(by.low, by.high), pair_of(step, 2),
                            found);
}

static bool follow_shift(pair shifted, value count, unsigned most, pair added, wide_shape *found)
{
    return is_constant(count) &&
           multiply_and_add(shifted, U64(UINT64_C(1) << (at(count).number & most)), added, found);
}

static bool follow_operation(const emu_request_step *step, pair *words, wide_shape *found)
{
    switch (step->op) {
    case EMU_OP_v_addc_co_u32:
        return follow_carry(step, words, found);
    case EMU_OP_v_mad_u64_u32:
    case EMU_OP_v_mad_i64_i32:
        return follow_product(step, step->op == EMU_OP_v_mad_i64_i32, found);
    case EMU_OP_v_lshlrev_b64:
        return follow_shift(pair_of(step, 1), word_of(step, 0), 63, (pair){U32(0), U32(0)}, found);
    case EMU_OP_v_lshl_add_u64:
        return follow_shift(pair_of(step, 0), word_of(step, 1), 7, pair_of(step, 2), found);
    default:
        return false;
    }
}

void follow_pairs(const emu_request_step *step, value results[EMU_OUTPUTS])
{
    if (step->op == EMU_OP_v_add_co_u32)
        *APPEND(carries, carry_count) = (struct known_carry){results[EMU_OUT_FLAG], word_of(step, 0),
                                                             word_of(step, 1), graph.instruction};
    pair words = {results[EMU_OUT_LOW], results[EMU_OUT_HIGH]};
    wide_shape form;
    if (!follow_operation(step, &words, &form) || !varies(form))
        return;
    /* One assumption, on the result, then stands for all those on the way to it. Once the first of them is
     * distrusted, none is made. */
    if (!form.index && at(words.high).phase == EARLY && !is_constant(words.high)) {
        uint32_t instruction = graph.instruction;
        graph.instruction = form.origin;
        value start = wide_start(form);
        reach span = {HALF(start, 0), reach_of(offsets_of(form)).extent};
        words.high = assume(HALF(start, 1), stays_in_word(span));
        graph.instruction = instruction;
        results[results[EMU_OUT_HIGH] ? EMU_OUT_HIGH : EMU_OUT_LOW] = words.high;
    }
    *APPEND(pairs, pair_count) = (struct known_pair){words, form};
}
