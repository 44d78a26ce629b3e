#include "tests/self/differential/values.h"

#include <hsatest/generator.h>
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#define DESCRIPTION(type, size) {#type, size, offsetof(buffer, type##s)},
static const struct {
    const char *name;
    unsigned size;
    size_t offset;
} scalars[] = {EACH_TYPE(DESCRIPTION)};

uint64_t roll_bits(dice *source)
{
    return ht_random(source->seed, source->throws++);
}

unsigned roll(dice *source, unsigned sides)
{
    return roll_bits(source) % sides;
}

bool chance(dice *source, unsigned percent)
{
    return roll(source, 100) < percent;
}

const char *scalar_name(scalar type)
{
    return scalars[type].name;
}

unsigned scalar_size(scalar type)
{
    return scalars[type].size;
}

bool is_float(scalar type)
{
    return type == TYPE_half || type == TYPE_float || type == TYPE_double;
}

bool is_signed_integer(scalar type)
{
    return !is_float(type) && *scalar_name(type) != 'u';
}

scalar integer_of_size(unsigned size, bool is_signed)
{
    scalar type = 0;
    while (scalar_size(type) != size || is_float(type) || is_signed_integer(type) != is_signed)
        type++;
    return type;
}

static uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static unsigned fraction_bits(scalar type)
{
    return type == TYPE_half ? 10 : type == TYPE_float ? 23 : 52;
}

static uint64_t roll_integer(dice *source, unsigned width)
{
    uint64_t bits = roll_bits(source);
    uint64_t power = UINT64_C(1) << roll(source, width);
    uint64_t choices[] = {
        bits,
        bits,
        bits,
        bits % 81 - 16,
        bits % power,
        -(bits % power),
        power + bits % 3 - 1,
        (bits & 1) << (width - 1) ^ -(bits >> 1 & 1),
    };
    return choices[roll(source, G_N_ELEMENTS(choices))] & low_bits(width);
}

static uint64_t roll_float(dice *source, scalar type)
{
    unsigned width = 8 * scalar_size(type), point = fraction_bits(type);
    uint64_t top = low_bits(width - 1 - point), bias = top / 2;
    uint64_t bits = roll_bits(source), other = roll_bits(source);
    uint64_t ordinary = bias - 4 + other % 12;
    uint64_t exponents[] = {
        ordinary,
        ordinary,
        ordinary,
        ordinary,
        ordinary,
        bias - 1 + other % 4,
        MIN(bias + other % 66, top - 1),
        other % top,
        other % 2,
        top - other % 2,
    };
    uint64_t fractions[] = {
        bits, bits, bits, bits << (point - 3), bits << other % point, 0, -(bits & 1) ^ (bits >> 1 & 1)};
    uint64_t exponent = exponents[roll(source, G_N_ELEMENTS(exponents))];
    uint64_t fraction = fractions[roll(source, G_N_ELEMENTS(fractions))] & low_bits(point);
    /* Compilers make no promises about signalling NaNs. */
    if (exponent == top && fraction)
        fraction |= UINT64_C(1) << (point - 1);
    return (other >> 63) << (width - 1) | exponent << point | fraction;
}

uint64_t roll_value(dice *source, scalar type)
{
    return is_float(type) ? roll_float(source, type) : roll_integer(source, 8 * scalar_size(type));
}

static size_t offset_of(scalar type, unsigned index)
{
    return scalars[type].offset + index * scalar_size(type);
}

void fill_input(buffer *input)
{
    dice source = {0};
    for (scalar type = 0; type < SCALAR_COUNT; type++) {
        for (unsigned i = 0; i < ROWS * ITEMS; i++) {
            uint64_t bits = roll_value(&source, type);
            memcpy((char *)input + offset_of(type, i), &bits, scalar_size(type));
        }
    }
}

static uint64_t element(const buffer *values, scalar type, unsigned index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)values + offset_of(type, index), scalar_size(type));
    return bits;
}

static bool is_nan(scalar type, uint64_t bits)
{
    uint64_t magnitude = low_bits(8 * scalar_size(type) - 1);
    return is_float(type) && (bits & magnitude) > (magnitude & ~low_bits(fraction_bits(type)));
}

char *describe_difference(const buffer *actual, const buffer *expected, bool nans_are_equal)
{
    g_autofree char *first = NULL;
    unsigned count = 0;
    for (scalar type = 0; type < SCALAR_COUNT; type++) {
        size_t start = offset_of(type, 0), size = offset_of(type, ROWS * ITEMS) - start;
        if (memcmp((const char *)actual + start, (const char *)expected + start, size) == 0)
            continue;
        for (unsigned i = 0; i < ROWS * ITEMS; i++) {
            uint64_t got = element(actual, type, i), wanted = element(expected, type, i);
            if (got == wanted || (nans_are_equal && is_nan(type, got) && is_nan(type, wanted)))
                continue;
            if (!count++)
                first = g_strdup_printf("%ss[%u * ITEMS + %u] is 0x%" PRIx64 ", not 0x%" PRIx64,
                                        scalar_name(type), i / ITEMS, i % ITEMS, got, wanted);
        }
    }
    return count ? g_strdup_printf("%s; %u in all differ", first, count) : NULL;
}
