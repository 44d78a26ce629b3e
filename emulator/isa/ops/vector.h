/*
 * Turns one lane's meaning into a handler for a whole wave. The meaning is an expression in the sources a, b,
 * c and d and in `lane`. If the operation also yields a bit for each lane, the expression sets `flag`.
 */
#ifndef EMULATOR_ISA_OPS_VECTOR_H
#define EMULATOR_ISA_OPS_VECTOR_H

#include "emulator/isa/ops/numeric.h"

/* Walks a source chunk by chunk. */
typedef struct cursor {
    const u32 *low;
    size_t stride;
    size_t plane;
    u64 bits;
} cursor;

INLINE cursor open_source(emu_wave *wave, const emu_step *step, unsigned index, emu_type type)
{
    const emu_operand *operand = &step->sources[index];
    return (cursor){source_of(wave, step, index), operand->stride, operand->plane,
                    type == EMU_TYPE_bit ? scalar64(wave, step, index) : 0};
}

INLINE const u32 *bytes_after(const u32 *lanes, size_t bytes)
{
    return (const u32 *)((const char *)lanes + bytes);
}

INLINE void advance(cursor *source)
{
    source->low = bytes_after(source->low, source->stride);
    source->bits >>= EMU_CHUNK;
}

#define DECODE_bit(low, high) 0
#define READ_LANE(T, source, i) \
    (EMU_TYPE_##T == EMU_TYPE_bit \
         ? (T)(((u32)(source).bits & emu_lane_bit(i)) != 0) \
         : (T)DECODE_##T((source).low[i], bytes_after((source).low, (source).plane)[i]))

INLINE u32 *open_result(emu_wave *wave, const emu_step *step)
{
    return LIKELY(wave->all_active) ? wave_at(wave, step->destination) : wave->staging[0];
}

__attribute__((noinline, unused)) static const emu_step *merge_result(emu_wave *wave, const emu_step *step,
                                                                      unsigned registers)
{
    for (size_t row = 0; row < registers; row++) {
        u32 *destination = wave_at(wave, step->destination) + row * EMU_MAX_LANES;
        for (size_t first = 0; first < wave->lanes; first += EMU_CHUNK) {
            const u32 *staged = wave->staging[row] + first, *active = wave->active_lanes + first;
            EACH_LANE_OF_CHUNK(i)
                destination[first + i] ^= (destination[first + i] ^ staged[i]) & active[i];
        }
    }
    return step + 1;
}

INLINE const emu_step *close_result(emu_wave *wave, const emu_step *step, unsigned registers)
{
    return LIKELY(wave->all_active) || !registers ? step + 1 : merge_result(wave, step, registers);
}

/* Inactive lanes give 0. */
INLINE void store_mask(emu_wave *wave, const emu_step *step, u64 mask)
{
    u32 *destination = wave_at(wave, step->mask_destination);
    mask &= wave->active;
    emu_fill_chunk(destination, (u32)mask);
    if (wave->lanes == 64)
        emu_fill_chunk(destination + EMU_CHUNK, mask >> 32);
}

#define VECTOR_OP(name, flags, R, A, B, C, D, ...) \
    OPCODE(name, EMU_FORM_VECTOR, flags, R, A, B, C, D) \
    { \
        cursor as = open_source(wave, step, 0, EMU_TYPE_##A), bs = open_source(wave, step, 1, EMU_TYPE_##B); \
        cursor cs = open_source(wave, step, 2, EMU_TYPE_##C), ds = open_source(wave, step, 3, EMU_TYPE_##D); \
        u32 *out = open_result(wave, step); \
        u64 mask = 0; \
        size_t first = 0, lanes = wave->lanes; \
        do { \
            emu_chunk flags_of_chunk; \
            EACH_LANE_OF_CHUNK(i) { \
                __attribute__((unused)) u32 lane = first + i; \
                __attribute__((unused)) A a = READ_LANE(A, as, i); \
                __attribute__((unused)) B b = READ_LANE(B, bs, i); \
                __attribute__((unused)) C c = READ_LANE(C, cs, i); \
                __attribute__((unused)) D d = READ_LANE(D, ds, i); \
                u32 flag = 0; \
                R value = (__VA_ARGS__); \
                if (REGISTERS_OF(R) >= 1) \
                    out[first + i] = (u32)ENCODE_##R(value); \
                if (REGISTERS_OF(R) == 2) \
                    out[EMU_MAX_LANES + first + i] = (u64)ENCODE_##R(value) >> 32; \
                flags_of_chunk[i] = -flag; \
            } \
            if ((flags)&EMU_WRITES_MASK) \
                mask |= (u64)chunk_mask(flags_of_chunk) << first; \
            advance(&as), advance(&bs), advance(&cs), advance(&ds); \
        } while ((first += EMU_CHUNK) < lanes); \
        if ((flags)&EMU_WRITES_MASK) \
            store_mask(wave, step, mask); \
        return close_result(wave, step, REGISTERS_OF(R)); \
    }

/* The usual shapes, in which the sources have the result's type. */
#define UNARY(name, T, ...) VECTOR_OP(name, 0, T, T, none, none, none, __VA_ARGS__)
#define BINARY(name, T, ...) VECTOR_OP(name, 0, T, T, T, none, none, __VA_ARGS__)
#define TERNARY(name, T, ...) VECTOR_OP(name, 0, T, T, T, T, none, __VA_ARGS__)

#endif
