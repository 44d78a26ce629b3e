/*
 * A panel is 16 columns of B, laid out once for all the strips that use them. Every product in this file is
 * exact, so the compiler is allowed to fuse it with a sum.
 */
#include "emulator/engine/steps/matrix_panels.h"

#include "emulator/engine/steps/matrix_sums.h"

#include <string.h>

#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (size_t i = 0; (i) < (count); (i)++)

/* As wide as the host's, so that arrays of them stay in registers. */
typedef f32 floats __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef i32 integers __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef u32 words __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef int8_t bytes __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef uint8_t unsigned_bytes __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef f64 doubles __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

enum {
    FLOAT_VECTORS = EMU_CHUNK * sizeof(f32) / sizeof(floats),
    DOUBLE_VECTORS = EMU_CHUNK * sizeof(f64) / sizeof(doubles),
    TOGETHER = 2,     /* strips, which hide each other's latency */
    MOST_ALIGNED = 8, /* products in a group */
};

/*
 * The exponents of tame values, which may also be zero. With them, nothing on the way to a sum is denormal or
 * overflows, and a product that is zero has a lower exponent than any sum that is not.
 */
enum { TAME_FACTOR = 30, TAME_ADDEND = 90, NO_PRODUCT = ZERO_EXPONENT + TAME_FACTOR };

/* A tame factor's exponent fits a byte, and so does a sum of two, which is negative if either is zero. */
enum { BYTE_BIAS = TAME_FACTOR + 4, ZERO_BYTE = -64 };

typedef struct panel_work {
    const emu_matrix_plan *plan;
    const panel_operands *in;
    u32 *registers;
    union {
        _Alignas(EMU_CHUNK_BYTES) f32 reals[EMU_MATRIX_MAX_DEPTH][EMU_CHUNK];
        f64 doubles[EMU_MATRIX_MAX_DEPTH][EMU_CHUNK];
    } panel;
    _Alignas(EMU_CHUNK_BYTES) u32 panel_exponents[MOST_ALIGNED][EMU_CHUNK]; /* in every byte */
    /* As an aligned_total, for each place of D. A top is the bits of a power of two. */
    _Alignas(EMU_CHUNK_BYTES) i32 units[MATRIX_PLACES];
    u32 tops[MATRIX_PLACES];
    union {
        _Alignas(EMU_CHUNK_BYTES) f64 doubles[MATRIX_PLACES];
        int8_t exponents[MATRIX_PLACES];
    } a;
} panel_work;

INLINE size_t places_of(const emu_matrix_plan *plan, const emu_matrix_operand *operand)
{
    return (size_t)operand->packing.items * plan->lanes / 32 * 32;
}

INLINE bool are_tame(const f32 *values, size_t count, i32 bound)
{
    u32 below_least = UINT32_MAX, most = 0;
#pragma omp simd reduction(min : below_least) reduction(max : most)
    for (size_t i = 0; i < count; i++) {
        u32 size = f32_bits(values[i]) << 1;
        below_least = MIN(below_least, size - 1);
        most = MAX(most, size);
    }
    u32 lowest = f32_bits(float_power(-bound)) << 1, beyond = f32_bits(float_power(bound)) << 1;
    return below_least >= lowest - 1 && most < beyond;
}

INLINE size_t offset_of(const panel_work *work, const emu_matrix_strip *strip, size_t pitch)
{
    unsigned lanes = work->plan->lanes;
    return (strip->d >> __builtin_ctz(lanes)) * pitch + (strip->d & (lanes - 1));
}

INLINE const f32 *addends_of(const panel_work *work, const emu_matrix_strip *strip)
{
    return work->in->c + offset_of(work, strip, work->in->c_pitch);
}

INLINE u32 *results_of(const panel_work *work, const emu_matrix_strip *strip)
{
    return work->registers + offset_of(work, strip, EMU_MAX_LANES);
}

/* As add_trees. Nothing needs flushing, and a sum that starts as no -0 never becomes one. */
INLINE void add_tame_trees(const panel_work *work, const emu_matrix_strip *strips, size_t apart)
{
    const emu_matrix_plan *plan = work->plan;
    floats sums[TOGETHER][FLOAT_VECTORS];
    UNROLLED(s, TOGETHER)
        UNROLLED(v, FLOAT_VECTORS)
            sums[s][v] = ((const floats *)addends_of(work, &strips[s * apart]))[v] + 0.0f;
    for (size_t k = 0; k < plan->depth; k += 4) {
        const floats(*b)[FLOAT_VECTORS] = (const void *)work->panel.reals[k];
        const uint16_t *along = plan->along_a + k;
        UNROLLED(s, TOGETHER) {
            const f32 *a = work->in->a + strips[s * apart].a;
            UNROLLED(v, FLOAT_VECTORS)
                sums[s][v] += (a[along[0]] * b[0][v] + a[along[1]] * b[1][v]) +
                              (a[along[2]] * b[2][v] + a[along[3]] * b[3][v]);
        }
    }
    UNROLLED(s, TOGETHER)
        UNROLLED(v, FLOAT_VECTORS)
            ((floats *)results_of(work, &strips[s * apart]))[v] = sums[s][v];
}

/* Straight from memory, which takes no shuffle. */
INLINE doubles as_doubles(const f32 *values, size_t vector)
{
    enum { COUNT = sizeof(doubles) / sizeof(f64) };
    doubles widened;
    UNROLLED(i, COUNT)
        widened[i] = values[vector * COUNT + i];
    return widened;
}

/* As add_wide, for one group and any values. */
INLINE void add_wide_group(const panel_work *work, const emu_matrix_strip *strips, size_t apart)
{
    const emu_matrix_plan *plan = work->plan;
    doubles totals[TOGETHER][DOUBLE_VECTORS];
    const f64 *a[TOGETHER];
    const f32 *c[TOGETHER];
    u32 *results[TOGETHER];
    UNROLLED(s, TOGETHER) {
        a[s] = work->a.doubles + strips[s * apart].a;
        c[s] = addends_of(work, &strips[s * apart]);
        results[s] = results_of(work, &strips[s * apart]);
        UNROLLED(v, DOUBLE_VECTORS)
            totals[s][v] = -(doubles){0};
    }
    for (size_t k = 0; k < plan->depth; k++)
        UNROLLED(v, DOUBLE_VECTORS) {
            /* Or it is loaded for each strip, and the loads set the pace. */
            doubles b = ((const volatile doubles *)work->panel.doubles[k])[v];
            UNROLLED(s, TOGETHER)
                totals[s][v] += a[s][plan->along_a[k]] * b;
        }
    UNROLLED(s, TOGETHER) {
        doubles sums[DOUBLE_VECTORS];
        UNROLLED(v, DOUBLE_VECTORS)
            sums[v] = as_doubles(c[s], v) + totals[s][v];
        EACH_LANE_OF_CHUNK(j)
            results[s][j] = f32_result((f32)((const f64 *)sums)[j]);
    }
}

INLINE i32 exponent_byte(f32 x, i32 least)
{
    return x == 0 ? ZERO_BYTE : exponent_of(x, least) + BYTE_BIAS;
}

INLINE void lay_out_panel(panel_work *work, size_t columns, size_t first, size_t depth, emu_matrix_sum sum)
{
    for (size_t k = 0; k < depth; k++) {
        const f32 *b = work->in->b + columns + work->plan->along_b[first + k];
        i32 least = work->in->least_b;
        if (sum == EMU_SUM_WIDE)
            UNROLLED(v, DOUBLE_VECTORS)
                ((doubles *)work->panel.doubles[k])[v] = as_doubles(b, v);
        else
            UNROLLED(v, FLOAT_VECTORS)
                ((floats *)work->panel.reals[k])[v] = ((const floats *)b)[v];
        if (sum == EMU_SUM_ALIGNED)
            EACH_LANE_OF_CHUNK(j)
                work->panel_exponents[k][j] = (exponent_byte(b[j], least) & 0xff) * 0x01010101u;
    }
}

/* 2 to the power of KEPT_BITS over a power of two. */
INLINE f32 units_in_one(u32 top)
{
    return as_f32(f32_bits(float_power(KEPT_BITS)) + f32_bits(1) - top);
}

INLINE bytes greater_bytes(bytes a, bytes b)
{
    EACH_PLACE(i, sizeof a)
        a[i] = MAX(a[i], b[i]);
    return a;
}

/* For four rows at once. They are neighbours in A, so each has a byte of every word. */
INLINE void find_tops(panel_work *restrict work, const emu_matrix_strip *strips, size_t apart,
                      const int8_t *const *a, size_t group)
{
    UNROLLED(v, FLOAT_VECTORS) {
        bytes top;
        UNROLLED(k, group) {
            i32 rows;
            memcpy(&rows, a[k] + strips->a, sizeof rows);
            bytes sum = (bytes)((integers){0} + rows) + ((const bytes *)work->panel_exponents[k])[v];
            top = k ? greater_bytes(top, sum) : sum;
        }
        bytes is_zero = top < 0;
        top = (is_zero & (NO_PRODUCT + 2 * BYTE_BIAS)) | (~is_zero & top);
        words fields = (words)((unsigned_bytes)top + (127 - 2 * BYTE_BIAS));
        UNROLLED(row, 4)
            ((words *)(work->tops + strips[row * apart].d))[v] =
                (row < 3 ? fields << (23 - 8 * row) : fields >> 1) & f32_bits(INFINITY);
    }
}

/* As align_products, for every strip of a panel. Products are floats here, so one scale serves a group. */
INLINE void align_tame_products(panel_work *restrict work, const emu_matrix_strip *strips,
                                const emu_matrix_strip *end, size_t apart, size_t first, size_t group)
{
    const int8_t *exponents[MOST_ALIGNED];
    const f32 *a[MOST_ALIGNED];
    UNROLLED(k, group) {
        exponents[k] = work->a.exponents + work->plan->along_a[first + k];
        a[k] = work->in->a + work->plan->along_a[first + k];
    }
    for (const emu_matrix_strip *strip = strips; strip < end; strip += 4 * apart)
        find_tops(work, strip, apart, exponents, group);
    for (const emu_matrix_strip *strip = strips; strip < end; strip += apart) {
        size_t d = strip->d;
        integers units[FLOAT_VECTORS] = {0};
        _Alignas(floats) f32 scales[EMU_CHUNK];
        EACH_LANE_OF_CHUNK(j)
            scales[j] = units_in_one(work->tops[d + j]);
        UNROLLED(k, group)
            UNROLLED(v, FLOAT_VECTORS)
                units[v] += __builtin_convertvector(
                    a[k][strip->a] * ((const floats *)work->panel.reals[k])[v] * ((floats *)scales)[v],
                    integers);
        UNROLLED(v, FLOAT_VECTORS)
            ((integers *)(work->units + d))[v] = units[v];
    }
}

/*
 * The end of a group in add_aligned, with no doubles. The exact sum has up to 38 bits, so it is taken in two
 * parts that each fit a float, and adding those is the one rounding. Products that lie more than 31 bits
 * below the sum are rounded away wherever they lie.
 */
INLINE f32 add_tame_total(f32 sum, i32 units, u32 own)
{
    enum { EXTRA_BITS = SUM_BITS - KEPT_BITS, LOW_PART = 0xff };
    u32 binade = f32_bits(sum) & f32_bits(INFINITY), top = MAX(own, binade), gap = MIN((top - own) >> 23, 31);
    i32 whole = (units >> gap) + (i32)floor(sum * units_in_one(top));
    u32 fraction = (u32)units << 1 << (31 - gap) >> (32 - EXTRA_BITS);
    i32 low = (whole & LOW_PART) << EXTRA_BITS | (i32)fraction;
    return ((f32)(whole & ~LOW_PART) + (f32)low * float_power(-EXTRA_BITS)) * as_f32(top - (KEPT_BITS << 23));
}

/* In each block, the strips take a few panels in turn. */
INLINE void add_panels(panel_work *work, emu_matrix_sum sum, size_t first, size_t depth)
{
    const emu_matrix_plan *plan = work->plan;
    size_t panels = 1, in_block = (size_t)plan->size * plan->size / EMU_CHUNK;
    while (plan->strips[panels].b != plan->strips->b)
        panels++;
    for (const emu_matrix_strip *block = plan->strips; block < plan->strips + plan->strip_count;
         block += in_block)
        for (size_t panel = 0; panel < panels; panel++) {
            lay_out_panel(work, block[panel].b, first, depth, sum);
            if (sum == EMU_SUM_ALIGNED)
                align_tame_products(work, block + panel, block + in_block, panels, first, depth);
            else
                for (size_t i = panel; i < in_block; i += TOGETHER * panels)
                    if (sum == EMU_SUM_WIDE)
                        add_wide_group(work, block + i, panels);
                    else
                        add_tame_trees(work, block + i, panels);
        }
}

INLINE void add_tame_aligned(panel_work *work, size_t group)
{
    const emu_matrix_plan *plan = work->plan;
    size_t lanes = plan->lanes;
    for (size_t first = 0; first < plan->depth; first += group) {
        add_panels(work, EMU_SUM_ALIGNED, first, group);
        for (size_t item = 0; item < plan->c.packing.items; item++) {
            f32 *sums = (f32 *)work->registers + item * EMU_MAX_LANES;
            const f32 *before = first ? sums : work->in->c + item * work->in->c_pitch;
            EACH_PLACE(i, lanes / 32 * 32)
                sums[i] =
                    add_tame_total(before[i], work->units[item * lanes + i], work->tops[item * lanes + i]);
        }
    }
}

static bool operands_are_tame(const emu_matrix_plan *plan, const panel_operands *in)
{
    return in->c_pitch == plan->lanes && are_tame(in->c, places_of(plan, &plan->c), TAME_ADDEND) &&
           (in->finite_halves || (are_tame(in->a, places_of(plan, &plan->a), TAME_FACTOR) &&
                                  are_tame(in->b, places_of(plan, &plan->b), TAME_FACTOR)));
}

bool multiply_by_panels(const emu_matrix_plan *plan, const panel_operands *in, u32 *registers)
{
    emu_matrix_rule rule = plan->rule;
    size_t count = places_of(plan, &plan->a);
    panel_work work;
    work.plan = plan;
    work.in = in;
    work.registers = registers;
    if (rule.sum == EMU_SUM_WIDE && rule.group == plan->depth) {
        for (size_t first = 0; first < count; first += EMU_CHUNK)
            UNROLLED(v, DOUBLE_VECTORS)
                ((doubles *)(work.a.doubles + first))[v] = as_doubles(in->a + first, v);
        add_panels(&work, EMU_SUM_WIDE, 0, plan->depth);
        return true;
    }

    bool is_tree = (rule.sum == EMU_SUM_TREE || rule.sum == EMU_SUM_FLUSHED_TREE) && rule.group == 4;
    bool is_aligned = rule.sum == EMU_SUM_ALIGNED && (rule.group == 4 || rule.group == MOST_ALIGNED);
    if (!(is_tree || is_aligned) || !operands_are_tame(plan, in))
        return false;
    if (is_tree) {
        add_panels(&work, EMU_SUM_TREE, 0, plan->depth);
        return true;
    }
    EACH_PLACE(i, count)
        work.a.exponents[i] = (int8_t)exponent_byte(in->a[i], in->least_a);
    if (rule.group == MOST_ALIGNED)
        add_tame_aligned(&work, MOST_ALIGNED);
    else
        add_tame_aligned(&work, 4);
    return true;
}
