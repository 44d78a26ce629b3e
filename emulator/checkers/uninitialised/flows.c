/* Which bits of a result are undefined, given the sources. Exact enough for masks, shifts and packing. */
#include "emulator/checkers/uninitialised/rules.h"

static uint64_t ones(check_bits bits)
{
    return bits.value & ~bits.undefined;
}

static check_bits both(check_bits a, check_bits b)
{
    uint64_t zeros = (~a.value & ~a.undefined) | (~b.value & ~b.undefined);
    return (check_bits){a.value & b.value, (a.undefined | b.undefined) & ~zeros};
}

static check_bits either(check_bits a, check_bits b)
{
    return (check_bits){a.value | b.value, (a.undefined | b.undefined) & ~(ones(a) | ones(b))};
}

static check_bits shifted_left(check_bits bits, unsigned amount)
{
    return (check_bits){bits.value << amount, bits.undefined << amount};
}

static uint64_t upward(uint64_t undefined)
{
    return undefined | -undefined;
}

static check_outcome moved(check_bits bits)
{
    return (check_outcome){bits.undefined, ones(bits), false};
}

static check_outcome computed(uint64_t undefined)
{
    return (check_outcome){undefined, 0, true};
}

static check_outcome spoilt_if(uint64_t undefined)
{
    return computed(undefined ? UINT64_MAX : 0);
}

/* Bits that have left their place in a byte are arithmetic, and no longer a copy. */
static check_outcome displaced(uint64_t undefined, unsigned amount)
{
    return (check_outcome){undefined, 0, amount % 8 != 0};
}

static check_outcome shift(const check_rule *rule, const check_bits *in)
{
    unsigned width = rule->result_width, amount = in[1].value & (width > 32 ? 63 : 31);
    if (in[1].undefined & (width > 32 ? 63 : 31))
        return spoilt_if(true);
    uint64_t sign = rule->sources[0].width ? in[0].undefined >> (rule->sources[0].width - 1) & 1 : 0;
    switch (rule->flow) {
    case CHECK_FLOW_SHIFT_ADD:
        return computed(upward(in[0].undefined << amount | in[2].undefined));
    case CHECK_FLOW_SHIFT_OR:
        return displaced(either(shifted_left(in[0], amount), in[2]).undefined, in[0].undefined ? amount : 0);
    case CHECK_FLOW_SHIFT_LEFT:
        return displaced(in[0].undefined << amount, amount);
    case CHECK_FLOW_SHIFT_SIGNED:
        return displaced(in[0].undefined >> amount | (sign ? ~(check_low_bits(width) >> amount) : 0), amount);
    default:
        return displaced(in[0].undefined >> amount, amount);
    }
}

static check_outcome extract(uint64_t undefined, unsigned position, unsigned width, uint64_t undefined_bounds)
{
    return undefined_bounds ? spoilt_if(true)
                            : displaced(undefined >> position & check_low_bits(width), position);
}

static check_outcome permute_bytes(const check_bits *in)
{
    uint64_t bytes = in[0].undefined << 32 | (uint32_t)in[1].undefined, undefined = 0;
    for (unsigned position = 0; position < 32; position += 8) {
        unsigned choice = in[2].value >> position & 0xff;
        undefined |= (choice < 8 ? bytes >> choice * 8 & 0xff : 0) << position;
    }
    return in[2].undefined ? spoilt_if(true) : displaced(undefined, 0);
}

/* Where both choices agree, it does not matter that the choice is undefined. */
static check_outcome choose(const check_bits *in, check_bits selector)
{
    if (selector.undefined)
        return computed(in[0].undefined | in[1].undefined | (in[0].value != in[1].value ? UINT64_MAX : 0));
    return moved(in[selector.value]);
}

static check_outcome compare_for_equality(const check_rule *rule, const check_bits *in)
{
    uint64_t undefined = in[0].undefined | in[1].undefined;
    uint64_t compared = check_low_bits(check_min(rule->sources[0].width, rule->sources[1].width));
    return spoilt_if((in[0].value ^ in[1].value) & compared & ~undefined ? 0 : undefined);
}

check_outcome check_rule_apply(const check_rule *rule, const check_bits in[CHECK_MAX_SOURCES],
                               check_bits selector)
{
    uint64_t any = in[0].undefined | in[1].undefined | in[2].undefined | in[3].undefined | selector.undefined;
    uint64_t pair = in[0].undefined << 32 | (uint32_t)in[1].undefined;
    switch (rule->flow) {
    case CHECK_FLOW_UPWARD:
        return computed(upward(any));
    case CHECK_FLOW_XOR:
        return computed(any);
    case CHECK_FLOW_EQUALITY:
        return compare_for_equality(rule, in);
    case CHECK_FLOW_COPY:
        return moved(in[0]);
    case CHECK_FLOW_SELECT:
        return choose(in, selector);
    case CHECK_FLOW_AND:
        return moved(both(in[0], in[1]));
    case CHECK_FLOW_OR:
        return moved(either(either(in[0], in[1]), in[2]));
    case CHECK_FLOW_AND_OR:
        return moved(either(both(in[0], in[1]), in[2]));
    case CHECK_FLOW_SHIFT_ADD:
    case CHECK_FLOW_SHIFT_OR:
    case CHECK_FLOW_SHIFT_LEFT:
    case CHECK_FLOW_SHIFT_RIGHT:
    case CHECK_FLOW_SHIFT_SIGNED:
        return shift(rule, in);
    case CHECK_FLOW_EXTRACT:
        return extract(in[0].undefined, in[1].value & 31, in[2].value & 31,
                       (in[1].undefined | in[2].undefined) & 31);
    case CHECK_FLOW_SCALAR_EXTRACT:
        return extract(in[0].undefined, in[1].value & (rule->result_width - 1), in[1].value >> 16 & 127,
                       in[1].undefined);
    case CHECK_FLOW_INSERT:
        return moved(either(both(in[0], in[1]), both((check_bits){~in[0].value, in[0].undefined}, in[2])));
    case CHECK_FLOW_PERMUTE_BYTES:
        return permute_bytes(in);
    case CHECK_FLOW_ALIGN_BITS:
        return extract(pair, in[2].value & 31, 32, in[2].undefined & 31);
    case CHECK_FLOW_ALIGN_BYTES:
        return extract(pair, (in[2].value & 3) * 8, 32, in[2].undefined & 3);
    case CHECK_FLOW_PACK:
        return displaced(in[1].undefined << 16 | (in[0].undefined & 0xffff), 0);
    default:
        return spoilt_if(any);
    }
}
