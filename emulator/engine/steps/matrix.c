/* Every matrix instruction: unpacks its operands, adds up each strip of D, and packs it. EXEC has no say. */
#include "emulator/engine/steps/matrix_panels.h"
#include "emulator/engine/steps/matrix_sums.h"
#include "emulator/isa/helpers/float8.h"
#include "util/count.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static f32 small_floats[HT_COUNT(float8_layouts)][256];

static void tabulate_small_floats(void)
{
    for (float8_format format = 0; format < HT_COUNT(float8_layouts); format++)
        for (u32 bits = 0; bits < 256; bits++)
            small_floats[format][bits] = float8_to_f32(format, bits);
}

static float8_format small_format(const emu_matrix_plan *plan, emu_matrix_format format)
{
    return format == EMU_MATRIX_fp8   ? (plan->ocp_float8 ? FP8 : FP8_FNUZ)
           : format == EMU_MATRIX_bf8 ? (plan->ocp_float8 ? BF8 : BF8_FNUZ)
           : format == EMU_MATRIX_fp6 ? FP6
           : format == EMU_MATRIX_bf6 ? BF6
                                      : FP4;
}

/* That of its denormals. */
static i32 least_exponent(const emu_matrix_plan *plan, emu_matrix_format format)
{
    return emu_matrix_bits(format) <= 8 ? 1 - float8_layouts[small_format(plan, format)].bias
           : format == EMU_MATRIX_f16   ? -14
                                        : -126;
}

/* A constant has two words, for all registers. */
INLINE const u32 *words_of(emu_wave *wave, emu_operand source, unsigned reg, unsigned chunk)
{
    return emu_source_values(wave, source, source.stride ? reg : reg % 2) +
           chunk * source.stride / sizeof(u32);
}

static void extract(emu_wave *wave, emu_operand source, const emu_matrix_operand *operand, elements *out)
{
    unsigned width = emu_matrix_bits(operand->packing.format), chunks = wave->lanes / EMU_CHUNK;
    u32 mask = UINT32_MAX >> (32 - MIN(width, 32));
    size_t place = 0;
    for (unsigned item = 0; item < operand->packing.items; item++) {
        unsigned start = operand->first_bit + item * operand->packing.pitch, shift = start % 32;
        for (unsigned chunk = 0; chunk < chunks; chunk++, place += EMU_CHUNK) {
            const u32 *low = words_of(wave, source, start / 32, operand->quarters[chunk]);
            if (shift + width <= 32) {
                EACH_LANE_OF_CHUNK(i)
                    out->bits[place + i] = low[i] >> shift & mask;
                continue;
            }
            const u32 *high = words_of(wave, source, start / 32 + 1, operand->quarters[chunk]);
            if (width == 64)
                EACH_LANE_OF_CHUNK(i)
                    out->doubles[place + i] = as_f64((u64)high[i] << 32 | low[i]);
            else
                EACH_LANE_OF_CHUNK(i)
                    out->bits[place + i] = (low[i] >> shift | high[i] << (32 - shift)) & mask;
        }
    }
    if (width == 64)
        memset(out->doubles + place, 0, EMU_CHUNK * sizeof(f64));
    else
        emu_fill_chunk(out->bits + place, 0);
}

static void widen(const emu_matrix_plan *plan, emu_matrix_format format, size_t count, elements *values)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned width = emu_matrix_bits(format);
    if (format == EMU_MATRIX_f16) {
        EACH_PLACE(i, count)
            values->reals[i] = half_to_f32(values->bits[i]);
    } else if (format == EMU_MATRIX_bf16) {
        EACH_PLACE(i, count)
            values->reals[i] = bf16_to_f32(values->bits[i]);
    } else if (format == EMU_MATRIX_xf32) {
        EACH_PLACE(i, count)
            values->bits[i] &= ~0x1fffu;
    } else if (format == EMU_MATRIX_i8 || format == EMU_MATRIX_i4) {
        EACH_PLACE(i, count)
            values->integers[i] = (i32)(values->bits[i] << (32 - width)) >> (32 - width);
    } else if (width <= 8 && plan->rule.sum != EMU_SUM_INTEGER) {
        leave_wide_code();
        pthread_once(&once, tabulate_small_floats);
        const f32 *table = small_floats[small_format(plan, format)];
        EACH_PLACE(i, count)
            values->reals[i] = table[values->integers[i]];
    }
}

static void modify(const emu_matrix_plan *plan, const emu_matrix_operand *operand, size_t count,
                   elements *values)
{
    if (operand->packing.format == EMU_MATRIX_f64) {
        EACH_PLACE(i, count)
            values->doubles[i] = -values->doubles[i];
        return;
    }
    f32 least = operand->flushed ? float_power(least_exponent(plan, operand->packing.format)) : 0;
    u32 kept = operand->absolute ? INT32_MAX : UINT32_MAX;
    u32 kept_if_small = plan->rule.sum == EMU_SUM_FLUSHED_TREE ? 0 : 1u << 31;
    for (size_t item = 0; item < operand->packing.items; item++) {
        u32 *bits = values->bits + item * plan->lanes, sign = (u32)operand->negated[item % 2] << 31;
        EACH_PLACE(i, plan->lanes)
            bits[i] = (bits[i] & (fabs(as_f32(bits[i])) < least ? kept_if_small : kept)) ^ sign;
    }
}

INLINE bool is_modified(const emu_matrix_operand *operand)
{
    return operand->absolute || operand->negated[0] || operand->negated[1];
}

static void unpack(emu_wave *wave, emu_operand source, const emu_matrix_plan *plan,
                   const emu_matrix_operand *operand, elements *values)
{
    size_t count = operand->packing.items * plan->lanes;
    extract(wave, source, operand, values);
    widen(plan, operand->packing.format, count, values);
    if (operand->flushed || is_modified(operand))
        modify(plan, operand, count, values);
}

/* Returns false if some exponent has all its bits set. */
INLINE bool widen_pairs(const u32 *words, size_t registers, size_t lanes, bool is_bf16, bool flushed,
                        f32 *restrict reals)
{
    const uint16_t exponent = is_bf16 ? 0x7f80 : 0x7c00;
    _Alignas(EMU_CHUNK_BYTES) uint16_t highest[2 * EMU_CHUNK] = {0};
    for (size_t reg = 0; reg < registers; reg++, words += EMU_MAX_LANES, reals += 2 * lanes)
        for (size_t first = 0; first < lanes; first += EMU_CHUNK) {
            const uint16_t *halves = (const uint16_t *)(words + first);
            _Alignas(EMU_CHUNK_BYTES) uint16_t kept[2 * EMU_CHUNK];
            EACH_PLACE(j, 2 * EMU_CHUNK) {
                uint16_t field = halves[j] & exponent, most = highest[j];
                highest[j] = MAX(most, field);
                kept[j] = halves[j] & (flushed && !field ? 0 : UINT16_MAX);
            }
            const u32 *pairs = (const u32 *)kept;
            if (!is_bf16)
                widen_chunk_of_halves(pairs, reals + first, reals + lanes + first);
            else
                EACH_LANE_OF_CHUNK(j) {
                    reals[first + j] = bf16_to_f32(pairs[j] & 0xffff);
                    reals[lanes + first + j] = bf16_to_f32(pairs[j] >> 16);
                }
        }
    emu_fill_chunk((u32 *)reals, 0);
    EACH_PLACE(j, 2 * EMU_CHUNK)
        highest[j] = highest[j] == exponent;
    return chunk_is_zero((const u32 *)highest);
}

/* The usual factor, of 16 bits, in one pass. Returns false for any other. */
static bool unpack_finite_pairs(emu_wave *wave, emu_operand source, const emu_matrix_operand *operand,
                                elements *values)
{
    if (emu_matrix_bits(operand->packing.format) != 16 || source.plane != EMU_ROW_BYTES ||
        is_modified(operand) ||
        memcmp(operand->quarters, (uint8_t[]){0, 1, 2, 3}, sizeof operand->quarters) != 0)
        return false;
    const u32 *words = emu_source_values(wave, source, 0);
    size_t registers = operand->packing.registers, lanes = wave->lanes;
    if (operand->packing.format == EMU_MATRIX_bf16)
        return operand->flushed ? widen_pairs(words, registers, lanes, true, true, values->reals)
                                : widen_pairs(words, registers, lanes, true, false, values->reals);
    return operand->flushed ? widen_pairs(words, registers, lanes, false, true, values->reals)
                            : widen_pairs(words, registers, lanes, false, false, values->reals);
}

static void take_apart(const emu_matrix_plan *plan, const emu_matrix_operand *operand, factors *out)
{
    size_t count = operand->packing.items * plan->lanes + EMU_CHUNK;
    i32 least = least_exponent(plan, operand->packing.format), highest = 0;
#pragma omp simd reduction(max : highest)
    for (size_t i = 0; i < count; i++) {
        f32 value = out->values.reals[i];
        i32 exponent = out->exponents[i] = exponent_of(value, least);
        out->significands[i] = exponent > 127 ? 0 : value * float_power(1 - exponent);
        highest = MAX(highest, exponent);
    }
    out->extreme = highest >= 64;
}

/* Rounds to odd first, so that the second rounding sees which side of a tie the value was on. */
INLINE u32 bf16_of_double(f64 x)
{
    f32 nearest = (f32)x;
    u32 toward_zero = f32_bits(nearest) - (fabs((f64)nearest) > fabs(x));
    return bf16_result(as_f32(toward_zero | ((f64)nearest != x)));
}

INLINE void finish_wide(const strip_terms *terms, const u32 *scales, const f32 *addends, u32 *restrict bits)
{
    f64 sums[EMU_CHUNK];
    EACH_LANE_OF_CHUNK(j)
        sums[j] = addends[j];
    add_wide(terms, scales, sums);
    if (terms->plan->c.packing.format == EMU_MATRIX_f32)
        EACH_LANE_OF_CHUNK(j)
            bits[j] = f32_result((f32)sums[j]);
    else if (terms->plan->c.packing.format == EMU_MATRIX_f16)
        EACH_LANE_OF_CHUNK(j)
            bits[j] = f16_result(sums[j]);
    else
        EACH_LANE_OF_CHUNK(j)
            bits[j] = bf16_of_double(sums[j]);
}

INLINE void finish_floats(const strip_terms *terms, const f32 *addends, u32 *restrict bits)
{
    f32 sums[EMU_CHUNK];
    EACH_LANE_OF_CHUNK(j)
        sums[j] = addends[j];
    switch (terms->plan->rule.sum) {
    case EMU_SUM_TREE:
        add_trees(terms, false, sums);
        break;
    case EMU_SUM_FLUSHED_TREE:
        add_trees(terms, true, sums);
        break;
    case EMU_SUM_ALIGNED:
        add_aligned(terms, false, sums);
        break;
    case EMU_SUM_ALIGNED_IN_TWO:
        add_aligned(terms, true, sums);
        break;
    default:
        add_fused_f32(terms, sums);
    }
    EACH_LANE_OF_CHUNK(j)
        bits[j] = f32_result(sums[j]);
}

INLINE void finish_doubles(const strip_terms *terms, const f64 *addends, u32 *destination)
{
    f64 sums[EMU_CHUNK];
    memcpy(sums, addends, sizeof sums);
    add_fused_f64(terms, sums);
    for (size_t j = 0; j < terms->plan->width; j++) {
        destination[j] = (u32)f64_result(sums[j]);
        destination[j + EMU_MAX_LANES] = f64_result(sums[j]) >> 32;
    }
}

INLINE void finish_strip(const strip_terms *terms, const u32 *scales, const elements *c, size_t place,
                         u32 *registers)
{
    const emu_matrix_plan *plan = terms->plan;
    unsigned width = emu_matrix_bits(plan->c.packing.format);
    unsigned start = plan->c.first_bit + (place >> __builtin_ctz(plan->lanes)) * plan->c.packing.pitch;
    u32 *destination = registers + start / 32 * EMU_MAX_LANES + (place & (plan->lanes - 1)), bits[EMU_CHUNK];
    if (width == 64) {
        finish_doubles(terms, c->doubles + place, destination);
        return;
    }
    if (plan->rule.sum == EMU_SUM_INTEGER) {
        memcpy(bits, c->bits + place, sizeof bits);
        add_integers(terms, (i32 *)bits);
    } else if (plan->rule.sum == EMU_SUM_WIDE) {
        finish_wide(terms, scales, c->reals + place, bits);
    } else {
        finish_floats(terms, c->reals + place, bits);
    }

    if (width == 16)
        EACH_LANE_OF_CHUNK(j)
            destination[j] = (destination[j] & ~(0xffffu << start % 32)) | bits[j] << start % 32;
    else if (plan->width == EMU_CHUNK)
        memcpy(destination, bits, sizeof bits);
    else
        memcpy(destination, bits, plan->width * sizeof *bits);
}

/* C is read in its registers where it can be. It needs no flushing there, since a denormal is never tame. */
INLINE bool take_shortcut(emu_wave *wave, const emu_step *step, const elements *a, const elements *b,
                          bool finite_halves, elements *c)
{
    const emu_matrix_plan *plan = (const emu_matrix_plan *)step->immediate;
    panel_operands in = {.a = a->reals,
                         .b = b->reals,
                         .c = (const f32 *)source_of(wave, step, 2),
                         .c_pitch = EMU_MAX_LANES,
                         .finite_halves = finite_halves,
                         .least_a = least_exponent(plan, plan->a.packing.format),
                         .least_b = least_exponent(plan, plan->b.packing.format)};
    intptr_t apart = labs(step->sources[2].offset - (intptr_t)step->destination);
    if (step->sources[2].plane != EMU_ROW_BYTES || is_modified(&plan->c) ||
        (apart && apart < (intptr_t)plan->c.packing.registers * EMU_ROW_BYTES)) {
        unpack(wave, step->sources[2], plan, &plan->c, c);
        in.c = c->reals;
        in.c_pitch = plan->lanes;
    }
    return multiply_by_panels(plan, &in, wave_at(wave, step->destination));
}

INTERNAL_STEP(multiply_matrices)
{
    const emu_matrix_plan *plan = (const emu_matrix_plan *)step->immediate;
    factors a, b;
    elements c;
    bool are_finite = unpack_finite_pairs(wave, step->sources[0], &plan->a, &a.values) &&
                      unpack_finite_pairs(wave, step->sources[1], &plan->b, &b.values);
    if (!are_finite) {
        unpack(wave, step->sources[0], plan, &plan->a, &a.values);
        unpack(wave, step->sources[1], plan, &plan->b, &b.values);
    }
    bool finite_halves = are_finite && plan->a.packing.format == EMU_MATRIX_f16;
    if (has_panels(plan) && take_shortcut(wave, step, &a.values, &b.values, finite_halves, &c))
        return step + 1;

    unpack(wave, step->sources[2], plan, &plan->c, &c);
    if (plan->rule.sum == EMU_SUM_ALIGNED || plan->rule.sum == EMU_SUM_ALIGNED_IN_TWO) {
        take_apart(plan, &plan->a, &a);
        take_apart(plan, &plan->b, &b);
    }
    emu_row indices; /* D may overwrite their register */
    if (plan->sparse)
        memcpy(indices, source_of(wave, step, 3), sizeof indices);

    uint16_t chosen[EMU_MATRIX_MAX_DEPTH];
    for (const emu_matrix_strip *strip = plan->strips; strip < plan->strips + plan->strip_count; strip++) {
        for (unsigned k = 0; plan->sparse && k < plan->depth; k++)
            chosen[k] = emu_matrix_chosen_b(plan, strip, k, indices);
        strip_terms terms = {plan, &a, &b, strip->a, strip->b, plan->sparse ? chosen : plan->along_b};
        finish_strip(&terms, source_of(wave, step, 3), &c, strip->d, wave_at(wave, step->destination));
    }
    return step + 1;
}
