#include "tests/self/differential/expressions.h"

#include <inttypes.h>

/* Which types a rule suits: one bit of each group must match. */
enum {
    SIGNED = 1 << 0,
    UNSIGNED = 1 << 1,
    FLOATS = 1 << 2,
    INTEGERS = SIGNED | UNSIGNED,
    ANY = INTEGERS | FLOATS,

    /* Leaving out a whole group below means all of it. */
    BITS_8 = 1 << 3,
    BITS_16 = 1 << 4,
    BITS_32 = 1 << 5,
    BITS_64 = 1 << 6,
    SIZES = BITS_8 | BITS_16 | BITS_32 | BITS_64,

    SCALAR = 1 << 7,
    PAIR = 1 << 8,
    QUAD = 1 << 9,
    WIDTHS = SCALAR | PAIR | QUAD,
};

typedef struct rule {
    unsigned suits, weight;
    const char *pattern;
} rule;

static const rule value_rules[] = {
    {ANY, 4, "($T)($c ? $e : $e)"},
    {ANY, 2, "($T)($e < $e ? $e : $e)"},
    {ANY, 1, "($T)($a >= $e ? $a : $e)"},
    {ANY, 1, "select($e, $e, $s)"},
    {ANY, 2, "convert_$T($i)"},
    {ANY | SCALAR, 3, "($T)($i)"},
    {ANY | SCALAR, 1, "($2).y"},
    {ANY | SCALAR, 1, "($4).z"},
    {ANY | SCALAR, 1, "($4)[$x % 4]"},
    {ANY | PAIR, 2, "($T)($1, $1)"},
    {ANY | PAIR, 2, "($e).yx"},
    {ANY | PAIR, 1, "($4).odd"},
    {ANY | QUAD, 1, "($T)($2, $2)"},
    {ANY | QUAD, 2, "($e).wxxz"},
    {ANY | PAIR | QUAD, 1, "($T)($1)"},

    {INTEGERS, 6, "$R($W($e) + $W($e))"},
    {INTEGERS, 4, "$R($W($e) - $W($e))"},
    {INTEGERS, 5, "$R($W($e) * $W($e))"},
    {INTEGERS, 2, "$R($W($e) * $W($e) + $W($e))"},
    {INTEGERS, 1, "$R(-$W($e))"},
    {INTEGERS, 3, "$R($W($e) << $W($e))"},
    {INTEGERS, 2, "$R(($W($e) << $d) + $W($e))"},
    {INTEGERS, 1, "$R(($W($e) << 8) | $W($e))"},
    {INTEGERS, 3, "($T)($e >> $e)"},
    {INTEGERS, 2, "($T)(($e >> $k) & ($T)(0x7f))"},
    {INTEGERS, 3, "($T)($e & $e)"},
    {INTEGERS, 2, "($T)($e | $e)"},
    {INTEGERS, 4, "($T)($e ^ $e)"},
    {INTEGERS, 2, "($T)(~$e)"},
    {INTEGERS, 1, "($T)(($e & $a) | ($e & ~$a))"},
    {INTEGERS | BITS_32 | BITS_64, 2, "(($e >> 16) & 0xff)"},
    {INTEGERS | BITS_32 | BITS_64, 2, "($e & 0xffff)"},
    /* These divisors are neither 0 nor -1. */
    {INTEGERS | SCALAR, 1, "($T)($q / (($e & ~2) | 1))"},
    {INTEGERS | SCALAR, 1, "($T)($q % (($e & ~1) | 2))"},
    {INTEGERS | BITS_8 | BITS_16 | PAIR, 1, "($q / (($e & ($T)(~2)) | ($T)(1)))"},
    {INTEGERS, 1, "($T)($q / ($T)(1$d))"},
    {INTEGERS, 1, "($T)($q % ($T)(2$d))"},
    {INTEGERS, 2, "min($e, $e)"},
    {INTEGERS, 2, "max($e, $e)"},
    {INTEGERS, 1, "min(max($e, ($T)($d)), ($T)(9$d))"},
    /* The device libs overflow in abs of the least int or long, and in abs_diff of those types. */
    {INTEGERS, 1, "as_$T(abs(($T)($e | ($T)($B > 16))))"},
    {UNSIGNED, 1, "abs_diff($e, $e)"},
    {SIGNED | BITS_8 | BITS_16, 1, "as_$T(abs_diff($e, $e))"},
    {INTEGERS, 1, "add_sat($e, $e)"},
    {INTEGERS, 1, "sub_sat($e, $e)"},
    {INTEGERS, 1, "hadd($e, $e)"},
    {INTEGERS, 1, "rhadd($e, $e)"},
    {INTEGERS, 1, "mul_hi($e, $e)"},
    {INTEGERS, 1, "mad_sat($e, $e, $e)"},
    {INTEGERS, 1, "rotate($e, $e)"},
    {INTEGERS, 1, "clz($e)"},
    {INTEGERS, 1, "ctz($e)"},
    {INTEGERS, 1, "popcount($e)"},
    {INTEGERS, 1, "bitselect($e, $e, $e)"},
    {INTEGERS | BITS_32, 1, "mul24($e >> 16, $e >> 17)"},
    {UNSIGNED | BITS_32, 1, "mad24($e >> 8, $e & 0xffffff, $e)"},
    {INTEGERS | SCALAR, 2, "($T)$c"},
    {INTEGERS | PAIR | QUAD, 1, "as_$T($e > $e)"},
    {INTEGERS, 2, "convert_$T_sat($i)"},
    /* The device libs saturate a NaN to the least integer, where OpenCL asks for 0. */
    {INTEGERS, 2, "convert_$T_sat(fmax($f, ($F)(-INFINITY)))"},
    {INTEGERS | SCALAR, 1, "convert_$T_sat_rte(fmin($f, ($F)(INFINITY)))"},
    {INTEGERS | SCALAR, 1, "convert_$T_sat_rt$r(fmin($f, ($F)(INFINITY)))"},
    {INTEGERS | SCALAR | BITS_32, 1, "($T)ilogb($f)"},
    {INTEGERS | SCALAR | BITS_32, 1, "as_$T(convert_uchar4((uint4)($x) >> (uint4)(3, 9, 17, $x)).wzxy)"},
    {SIGNED | SCALAR, 1, "($T)fmin(fmax((float)$f, -120.0f), 120.0f)"},
    {UNSIGNED | SCALAR, 1, "($T)fmin(fmax((double)$f, 0.0), 250.0)"},

    {FLOATS, 7, "($e + $e)"},
    {FLOATS, 5, "($e - $e)"},
    {FLOATS, 7, "($e * $e)"},
    {FLOATS, 3, "(-$e)"},
    {FLOATS, 3, "fabs($e)"},
    {FLOATS, 4, "fma($e, $e, $e)"},
    /* No compiler promises a correctly rounded quotient of halves. */
    {FLOATS | BITS_32 | BITS_64, 4, "($e / $e)"},
    {FLOATS, 2, "sqrt(fabs($e))"},
    {FLOATS, 1, "floor($e)"},
    {FLOATS, 1, "ceil($e)"},
    {FLOATS, 1, "trunc($e)"},
    {FLOATS, 1, "rint($e)"},
    /* Clang 15 rounds a small negative number to a positive zero. */
    {FLOATS, 1, "(round($e) + ($T)(0))"},
    /* Of two zeros, either may be the minimum; adding 0 makes both positive. */
    {FLOATS, 2, "(fmin($e, $e) + ($T)(0))"},
    {FLOATS, 2, "(fmax($e, $e) + ($T)(0))"},
    {FLOATS, 1, "(fmax(fmax($e, $e), $e) + ($T)(0))"},
    {FLOATS, 1, "(fmin(fmax($e, ($T)(0)), ($T)(1)) + ($T)(0))"},
    {FLOATS, 1, "copysign($e, $a == $a ? $a : ($T)(1))"},
    {FLOATS, 1, "ldexp($e, $n % 4$d)"},
    {FLOATS | SCALAR, 1, "fdim($e, $e)"},
    {FLOATS | SCALAR, 1, "logb($e)"},
    {FLOATS | SCALAR, 1, "fmod($e, $e)"},
    {FLOATS, 3, "convert_$T($f)"},
    {FLOATS | SCALAR, 3, "($T)($f)"},
    {FLOATS | SCALAR, 1, "convert_$T_rt$r($f)"},
    /* For a half, the device libs first clamp the integer to 16 bits. */
    {FLOATS | SCALAR | BITS_32 | BITS_64, 1, "convert_$T_rt$r($i)"},
    /* The mask clears a bit of the exponent, so that no signalling NaN results. */
    {FLOATS, 1, "as_$T(($U)($u & ($U)(~(1UL << ($B - 3)))))"},
};

static const rule condition_rules[] = {
    {ANY, 3, "($e < $e)"},
    {ANY, 2, "($e <= $e)"},
    {ANY, 2, "($e > $e)"},
    {ANY, 2, "($e >= $e)"},
    {ANY, 1, "($e == $e)"},
    {ANY, 1, "($e != $e)"},
    {ANY, 2, "($c && $c)"},
    {ANY, 2, "($c || $c)"},
    {ANY, 1, "($c != $c)"},
    {ANY, 2, "(!$c)"},
    {ANY, 1, "(item % 1$d < 5)"},
    {ANY, 1, "(item < 6$d)"},
    {ANY, 1, "(group == 1)"},
    {ANY, 1, "any($2 < $2)"},
    {INTEGERS, 3, "(($e & 1$d) == 0)"},
    {FLOATS, 1, "isnan($e)"},
    {FLOATS, 1, "isinf($e)"},
    {FLOATS, 1, "isnormal($e)"},
    {FLOATS, 1, "isunordered($e, $e)"},
    {FLOATS, 1, "islessgreater($e, $e)"},
    {FLOATS, 1, "($a == $a && signbit($a))"},
};

type roll_type(dice *source)
{
    static const scalar favourites[] = {TYPE_int, TYPE_uint, TYPE_float, TYPE_float, TYPE_half, TYPE_double};
    static const unsigned widths[] = {1, 1, 1, 1, 1, 1, 1, 2, 2, 4};
    scalar element =
        chance(source, 35) ? favourites[roll(source, G_N_ELEMENTS(favourites))] : roll(source, SCALAR_COUNT);
    return (type){element, widths[roll(source, G_N_ELEMENTS(widths))]};
}

const char *type_name(type t)
{
    char name[16];
    g_snprintf(name, sizeof name, t.width > 1 ? "%s%u" : "%s", scalar_name(t.element), t.width);
    return g_intern_string(name);
}

static type as_integer(type t, bool is_signed)
{
    return (type){integer_of_size(scalar_size(t.element), is_signed), t.width};
}

static bool suits(const rule *candidate, type t)
{
    unsigned kind = is_float(t.element) ? FLOATS : is_signed_integer(t.element) ? SIGNED : UNSIGNED;
    unsigned mask = candidate->suits;
    return mask & kind && (!(mask & SIZES) || mask & BITS_8 * scalar_size(t.element)) &&
           (!(mask & WIDTHS) || mask & SCALAR * t.width);
}

static const char *roll_pattern(dice *source, const rule *rules, unsigned count, type t)
{
    enum { HEAVIEST = 7 };
    for (;;) {
        const rule *candidate = &rules[roll(source, count)];
        if (suits(candidate, t) && roll(source, HEAVIEST) < candidate->weight)
            return candidate->pattern;
    }
}

/* Mostly an element type of the palette, since those have variables. */
static scalar roll_element(writer *out)
{
    return chance(out->dice, 70) ? out->palette[roll(out->dice, PALETTE_SIZE)].element
                                 : roll(out->dice, SCALAR_COUNT);
}

static type roll_operand_type(writer *out, bool floating, unsigned width)
{
    for (;;) {
        scalar element = roll_element(out);
        if (is_float(element) == floating)
            return (type){element, width};
    }
}

static void write_constant(writer *out, type t)
{
    /* Those that an instruction can hold without a literal. */
    static const char *const inline_floats[] = {"0.0", "0.5", "1.0", "2.0", "4.0", "-0.5", "-1.0", "-4.0"};
    g_string_append_printf(out->text, "(%s)(", type_name(t));
    for (unsigned i = 0, count = chance(out->dice, 50) ? 1 : t.width; i < count; i++) {
        g_string_append(out->text, i ? ", " : "");
        if (is_float(t.element) && chance(out->dice, 40))
            g_string_append_printf(out->text, "(%s)%s", scalar_name(t.element),
                                   inline_floats[roll(out->dice, G_N_ELEMENTS(inline_floats))]);
        else
            g_string_append_printf(out->text, "as_%s((%s)0x%" PRIx64 ")", scalar_name(t.element),
                                   scalar_name(as_integer(t, false).element),
                                   roll_value(out->dice, t.element));
    }
    g_string_append_c(out->text, ')');
}

void write_input(writer *out, type t)
{
    const char *index = chance(out->dice, out->uniform_percent) ? "group" : "item";
    unsigned offset = roll(out->dice, (ROWS - t.width) * ITEMS);
    if (t.width == 1)
        g_string_append_printf(out->text, "in->%ss[%s + %u]", scalar_name(t.element), index, offset);
    else
        g_string_append_printf(out->text, "vload%u(%s, in->%ss + %u)", t.width, index, scalar_name(t.element),
                               offset);
}

/* A variable with the same elements, cut or repeated to the width. */
static bool write_variable(writer *out, type t)
{
    for (unsigned i = 0, first = roll(out->dice, MAX_VARIABLES); i < out->variable_count; i++) {
        unsigned number = (first + i) % out->variable_count;
        type found = out->variables[number];
        if (found.element != t.element)
            continue;
        if (found.width == 1 && t.width > 1) {
            g_string_append_printf(out->text, "(%s)(v%u)", type_name(t), number);
            return true;
        }
        g_string_append_printf(out->text, found.width == t.width ? "v%u" : "v%u.", number);
        for (unsigned lane = 0; found.width != t.width && lane < t.width; lane++)
            g_string_append_c(out->text, "xyzw"[roll(out->dice, found.width)]);
        return true;
    }
    return false;
}

static void write_leaf(writer *out, type t)
{
    if (chance(out->dice, 17))
        write_constant(out, t);
    else if (chance(out->dice, 12) || !write_variable(out, t))
        write_input(out, t);
}

static void write_value(writer *out, type t, int depth)
{
    g_string_append_c(out->text, '(');
    if (depth <= 0 || chance(out->dice, 15))
        write_leaf(out, t);
    else
        expand(out, roll_pattern(out->dice, value_rules, G_N_ELEMENTS(value_rules), t), t, depth - 1);
    g_string_append_c(out->text, ')');
}

/* Both compilers narrow an unsigned division whose dividend was sign-extended. An input hides that. */
static void write_dividend(writer *out, type t, int depth)
{
    g_string_append_c(out->text, '(');
    write_value(out, t, depth);
    if (!is_signed_integer(t.element)) {
        g_string_append(out->text, " ^ ");
        write_input(out, t);
    }
    g_string_append_c(out->text, ')');
}

static void write_condition(writer *out, int depth)
{
    type t = {roll_element(out), 1};
    const char *pattern = roll_pattern(out->dice, condition_rules, G_N_ELEMENTS(condition_rules), t);
    expand(out, depth < 0 ? "($e < $e)" : pattern, t, depth - 1);
}

static bool write_name(writer *out, char letter, type t)
{
    type wrapping = t.width == 1 && scalar_size(t.element) < 4 ? (type){TYPE_uint, 1} : as_integer(t, false);
    switch (letter) {
    case 'T':
    case 'E':
        g_string_append(out->text, letter == 'T' ? type_name(t) : scalar_name(t.element));
        return true;
    case 'U':
    case 'S':
        g_string_append(out->text, type_name(as_integer(t, letter == 'S')));
        return true;
    case 'W':
    case 'R':
        g_string_append_printf(out->text, t.width == 1 ? "(%s)" : "as_%s",
                               type_name(letter == 'W' ? wrapping : t));
        return true;
    case 'B':
        g_string_append_printf(out->text, "%u", 8 * scalar_size(t.element));
        return true;
    case 'd':
        g_string_append_c(out->text, '0' + roll(out->dice, 10));
        return true;
    case 'r':
        g_string_append_c(out->text, "zpn"[roll(out->dice, 3)]);
        return true;
    default:
        return false;
    }
}

static type operand_type(writer *out, char letter, type t)
{
    switch (letter) {
    case 'e':
        return t;
    case 'u':
    case 's':
        return as_integer(t, letter == 's');
    case 'i':
        return roll_operand_type(out, false, t.width);
    case 'n':
        return (type){TYPE_int, t.width};
    case 'x':
        return (type){TYPE_uint, 1};
    default:
        return (type){t.element, letter - '0'};
    }
}

void expand(writer *out, const char *pattern, type t, int depth)
{
    dice leaf_dice = {roll_bits(out->dice), 0};
    type floating = roll_operand_type(out, true, t.width);
    for (const char *c = pattern; *c; c++) {
        if (*c != '$') {
            g_string_append_c(out->text, *c);
        } else if (*++c == 'a') {
            dice same_dice = leaf_dice;
            writer same = *out;
            same.dice = &same_dice;
            write_value(&same, t, 0);
        } else if (*c == 'f') {
            write_value(out, floating, depth);
        } else if (*c == 'F') {
            g_string_append(out->text, type_name(floating));
        } else if (*c == 'q') {
            write_dividend(out, t, depth);
        } else if (*c == 'k') {
            write_constant(out, t);
        } else if (*c == 'c') {
            write_condition(out, depth);
        } else if (!write_name(out, *c, t)) {
            write_value(out, operand_type(out, *c, t), depth);
        }
    }
}
