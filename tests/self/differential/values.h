/* The types that kernels compute with, seeded values for them, and buffers of such values. */
#ifndef TESTS_SELF_DIFFERENTIAL_VALUES_H
#define TESTS_SELF_DIFFERENTIAL_VALUES_H

#include "tests/self/differential/layout.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define ENUMERATOR(type, size) TYPE_##type,
typedef enum scalar { EACH_TYPE(ENUMERATOR) SCALAR_COUNT } scalar;

#define BYTE_ARRAY(type, size) uint8_t type##s[ROWS * ITEMS * (size)];
typedef struct buffer {
    EACH_TYPE(BYTE_ARRAY)
} buffer;

typedef struct dice {
    uint64_t seed, throws;
} dice;

uint64_t roll_bits(dice *source);
unsigned roll(dice *source, unsigned sides);
bool chance(dice *source, unsigned percent);

const char *scalar_name(scalar type);
unsigned scalar_size(scalar type);
bool is_float(scalar type);
bool is_signed_integer(scalar type);
scalar integer_of_size(unsigned size, bool is_signed);

/* The bits of a value. Small numbers, limits, ties, subnormals, infinities and NaNs are all common. */
uint64_t roll_value(dice *source, scalar type);

/* The input of every kernel. */
void fill_input(buffer *input);

/* Describes the first difference and counts the rest, or returns NULL. Free the result with g_free. */
char *describe_difference(const buffer *actual, const buffer *expected, bool nans_are_equal);

#endif
