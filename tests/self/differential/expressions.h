/* Writes random OpenCL C expressions that have one defined value, the payload and sign of a NaN apart. */
#ifndef TESTS_SELF_DIFFERENTIAL_EXPRESSIONS_H
#define TESTS_SELF_DIFFERENTIAL_EXPRESSIONS_H

#include "tests/self/differential/values.h"

enum { PALETTE_SIZE = 3, MAX_VARIABLES = 8 };

typedef struct type {
    scalar element;
    unsigned width; /* 1, 2 or 4 */
} type;

/* One function in the making. Its variables are v0, v1 and so on; `in`, `item` and `group` exist too. */
typedef struct writer {
    GString *text;
    dice *dice;
    const type *palette;      /* the types that this kernel mostly uses */
    unsigned uniform_percent; /* of the inputs: those that a whole group shares, for the scalar unit */
    type variables[MAX_VARIABLES];
    unsigned variable_count;
} writer;

type roll_type(dice *source);
const char *type_name(type t);

/*
 * Appends `pattern`, in which these stand for text that depends on `t`. Operands nest `depth` deep.
 *
 *   $T, $E, $B  the type, that of its elements, and their bits
 *   $U, $S      the unsigned and the signed integer type of its size
 *   $W, $R      convert to a type whose arithmetic wraps around, and back
 *   $e, $u, $s  an expression of type $T, $U or $S
 *   $q, $k, $a  a dividend, a constant, and a leaf that is the same throughout the pattern
 *   $1, $2, $4  an expression with that many elements of type $E
 *   $i, $f, $n  one with as many elements as `t`: of any integer type, of the floating type $F, of int
 *   $x, $c      a uint, a condition
 *   $d, $r      a digit, the letter of a directed rounding
 */
void expand(writer *out, const char *pattern, type t, int depth);

/* A read from the input buffer. */
void write_input(writer *out, type t);

#endif
