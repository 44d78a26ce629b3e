/*
 * The few things that compilers do not find the host's best instructions for. Each has a plain form too, and
 * no other file of the interpreter names an instruction set.
 */
#ifndef EMULATOR_ENGINE_STEPS_HOST_VECTORS_H
#define EMULATOR_ENGINE_STEPS_HOST_VECTORS_H

#include "emulator/engine/step.h"
#include "emulator/isa/helpers/numeric.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define EACH_LANE_OF_CHUNK(i) _Pragma("omp simd") for (size_t i = 0; (i) < EMU_CHUNK; (i)++)

/*
 * Steps leave the wide registers dirty, which makes the first narrow vector instruction after them cost as
 * much as twenty steps. Call this on the way to code that is compiled for any host.
 */
INLINE void leave_wide_code(void)
{
#ifdef __AVX2__
    _mm256_zeroupper();
#endif
}

/* Gathers the top bit of each of a chunk's lanes. Compilers do not find this instruction by themselves. */
INLINE uint32_t chunk_mask(const uint32_t *chunk)
{
    uint32_t mask = 0;
#if defined(__AVX512DQ__)
    mask = _mm512_movepi32_mask(_mm512_load_si512(chunk));
#elif defined(__AVX2__)
    for (unsigned i = 0; i < EMU_CHUNK; i += 8)
        mask |= (uint32_t)_mm256_movemask_ps(_mm256_load_ps((const float *)chunk + i)) << i;
#else
    for (unsigned i = 0; i < EMU_CHUNK; i++)
        mask |= chunk[i] >> 31 << i;
#endif
    return mask;
}

INLINE bool chunk_is_zero(const uint32_t *chunk)
{
#if defined(__AVX512DQ__)
    return !_mm512_test_epi32_mask(_mm512_load_si512(chunk), _mm512_load_si512(chunk));
#elif defined(__AVX2__)
    __m256i any = _mm256_or_si256(((const __m256i *)chunk)[0], ((const __m256i *)chunk)[1]);
    return _mm256_testz_si256(any, any);
#else
    uint32_t any = 0;
    for (unsigned i = 0; i < EMU_CHUNK; i++)
        any |= chunk[i];
    return !any;
#endif
}

/* Each word holds two f16. What becomes of a NaN's bits depends on the host. */
INLINE void widen_chunk_of_halves(const u32 *words, f32 *lows, f32 *highs)
{
#ifdef __F16C__
    const __m256i apart =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    for (unsigned i = 0; i < EMU_CHUNK; i += 8) {
        __m256i halves = _mm256_shuffle_epi8(*(const __m256i *)(words + i), apart);
        halves = _mm256_permute4x64_epi64(halves, 0xd8);
        _mm256_store_ps(lows + i, _mm256_cvtph_ps(_mm256_castsi256_si128(halves)));
        _mm256_store_ps(highs + i, _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1)));
    }
#else
    EACH_LANE_OF_CHUNK(i) {
        lows[i] = half_to_f32(words[i] & 0xffff);
        highs[i] = half_to_f32(words[i] >> 16);
    }
#endif
}

/*
 * Joins the halves of 64-bit values, which lie in two registers, and splits them again. The host does that
 * fastest within each 128 bits, so the joined values of a chunk are not in the order of their lanes.
 */
typedef u64 joined_chunk[EMU_CHUNK] __attribute__((aligned(EMU_CHUNK_BYTES)));

#if defined(__AVX512DQ__)
typedef __m512 host_vector;
#define HOST(operation) _mm512_##operation##_ps
#elif defined(__AVX2__)
typedef __m256 host_vector;
#define HOST(operation) _mm256_##operation##_ps
#endif

INLINE void join_halves(u64 *joined, const u32 *low, const u32 *high)
{
#ifdef HOST
    for (size_t i = 0; i < EMU_CHUNK_BYTES / sizeof(host_vector); i++) {
        host_vector lows = ((const host_vector *)low)[i], highs = ((const host_vector *)high)[i];
        ((host_vector *)joined)[2 * i] = HOST(unpacklo)(lows, highs);
        ((host_vector *)joined)[2 * i + 1] = HOST(unpackhi)(lows, highs);
    }
#else
    EACH_LANE_OF_CHUNK(i)
        joined[i] = DECODE_u64(low[i], high[i]);
#endif
}

INLINE void split_half(u32 *half, const u64 *joined, bool high)
{
#ifdef HOST
    for (size_t i = 0; i < EMU_CHUNK_BYTES / sizeof(host_vector); i++) {
        host_vector first = ((const host_vector *)joined)[2 * i],
                    second = ((const host_vector *)joined)[2 * i + 1];
        ((host_vector *)half)[i] =
            high ? HOST(shuffle)(first, second, 0xdd) : HOST(shuffle)(first, second, 0x88);
    }
#else
    EACH_LANE_OF_CHUNK(i)
        half[i] = joined[i] >> 32 * high;
#endif
}

#endif
