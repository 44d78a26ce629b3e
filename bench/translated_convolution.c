/*
 * What a translating tier could gain. This is gfx90a's code for convolve3 (plain/plain.cl) as a translator
 * would leave it: the same 64-bit address arithmetic for every lane and the same checks before every access,
 * but with values in host registers and no dispatch. Prints the least seconds for 2048 x 2048 pixels.
 */
#include <glib.h>
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIDE 2048
#define RUNS 30
#define LANES 8

typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));
typedef uint64_t quads __attribute__((vector_size(4 * LANES)));

#define WIDE __attribute__((target("avx2,fma")))

typedef struct mapping {
    uint64_t address, size;
} mapping;

static const words lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7};

/* v_lshlrev_b64, v_add_co_u32 and v_addc_co_u32, then the test for adjacent addresses inside the mapping. */
WIDE static inline void *translate(mapping buffer, words index)
{
    words low = (index << 2) + (uint32_t)buffer.address;
    words high = (index >> 30) + (uint32_t)(buffer.address >> 32) - (words)(low < (index << 2));
    quads stray = (quads)((low - lane_numbers * 4 - low[0]) | (high ^ high[0]));
    uint64_t address = (uint64_t)high[0] << 32 | low[0];
    if (stray[0] | stray[1] | stray[2] | stray[3] || address - buffer.address > buffer.size - sizeof(floats))
        abort();
    return (void *)address;
}

WIDE __attribute__((noinline)) static void convolve(mapping out, mapping in, const float *filter,
                                                    uint32_t side)
{
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t first = 0; first < side; first += LANES) {
            words x = lane_numbers + first;
            floats sum = {0}, pixels;
#pragma GCC unroll 9
            for (uint32_t tap = 0; tap < 9; tap++) {
                memcpy(&pixels, translate(in, x + (y + tap / 3) * (side + 2) + tap % 3), sizeof pixels);
                sum = _mm256_fmadd_ps(_mm256_set1_ps(filter[tap]), pixels, sum);
            }
            memcpy(translate(out, x + y * side), &sum, sizeof sum);
        }
}

int main(void)
{
    static float in[(SIDE + 2) * (SIDE + 2)], out[SIDE * SIDE], filter[9];
    for (size_t i = 0; i < G_N_ELEMENTS(in); i++)
        in[i] = filter[i % 9] = 2;

    gint64 least = G_MAXINT64;
    for (unsigned run = 0; run < RUNS; run++) {
        gint64 start = g_get_monotonic_time();
        convolve((mapping){(uintptr_t)out, sizeof out}, (mapping){(uintptr_t)in, sizeof in}, filter, SIDE);
        gint64 microseconds = g_get_monotonic_time() - start;
        least = MIN(least, microseconds);
    }
    printf("%f\n", (double)least / 1e6);
    return out[G_N_ELEMENTS(out) - 1] != 36;
}
