// conv2d with a strip of rows for each work-item. A column of pixels is loaded once and serves every output
// of the strip, and neighbouring work-items touch neighbouring addresses whatever the width is.
#define STRIP 12
#define MAX_BAND 15

// Unrolled columns share their addresses, which gains up to 40% on an H100. For AMD GPUs it takes too many
// registers.
#ifdef __NV_CL_C_VERSION
#define COLUMNS_AT_ONCE 5
#else
#define COLUMNS_AT_ONCE 1
#endif

// The filter is applied in bands of rows. `band` is a constant, so the private arrays become registers.
static inline __attribute__((always_inline)) void
correlate_strip(global float *restrict output, global const float *restrict input,
                global const float *restrict filter, uint2 input_size, uint2 filter_size, const uint band)
{
    uint x = get_global_id(0), y = get_global_id(1) * STRIP;
    uint2 output_size = input_size - filter_size + 1;
    if (x >= output_size.x || y >= output_size.y)
        return;

    float sums[STRIP] = {0};
    for (uint top = 0; top < filter_size.y; top += band) {
#pragma unroll COLUMNS_AT_ONCE
        for (uint i = 0; i < filter_size.x; i++) {
            float column[STRIP + MAX_BAND - 1];
#pragma unroll
            for (uint k = 0; k < STRIP + MAX_BAND - 1; k++)
                if (k < STRIP + band - 1) // Rows past the end feed only outputs that are not stored.
                    column[k] = (input + (size_t)min(y + top + k, input_size.y - 1) * input_size.x + x)[i];
#pragma unroll
            for (uint j = 0; j < MAX_BAND; j++) {
                if (j < band) {
                    float weight = filter[(size_t)(top + j) * filter_size.x + i];
#pragma unroll
                    for (uint k = 0; k < STRIP; k++)
                        sums[k] += weight * column[k + j];
                }
            }
        }
    }
#pragma unroll
    for (uint k = 0; k < STRIP; k++)
        if (y + k < output_size.y)
            output[(size_t)(y + k) * output_size.x + x] = sums[k];
}

#define KERNEL(name, known_size, band) \
    kernel void name(global float *restrict output, global const float *restrict input, \
                     global const float *restrict filter, uint2 input_size, uint2 filter_size) \
    { \
        correlate_strip(output, input, filter, input_size, known_size, band); \
    }
#define SQUARE(side) KERNEL(conv2d_##side##x##side, (uint2)side, side)

KERNEL(conv2d_any, filter_size, 1)
SQUARE(3)
SQUARE(5)
SQUARE(7)
SQUARE(9)
SQUARE(11)
SQUARE(13)
SQUARE(15)
