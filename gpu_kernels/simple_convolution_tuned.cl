// simple_convolution with a strip of rows for each work-item, in the manner of conv2d_tuned.cl.
#define STRIP 12
#define MAX_BAND 3

// The mask is applied in bands of rows. `band` is a constant, so the private arrays become registers.
static inline __attribute__((always_inline)) void
convolve_strip(global uint *restrict output, global const uint *restrict input,
               global const float *restrict mask, uint2 image_size, uint2 mask_size, const uint band)
{
    uint x = get_global_id(0), y = get_global_id(1) * STRIP;
    if (x >= image_size.x || y >= image_size.y)
        return;

    float sums[STRIP] = {0};
    for (uint top = 0; top < mask_size.y; top += band) {
#pragma unroll 1
        for (uint i = 0; i < mask_size.x; i++) {
            // Above and to the left of the image, coordinates wrap around to large numbers.
            uint column = x + i - mask_size.x / 2, first_row = y + top - mask_size.y / 2;
            float pixels[STRIP + MAX_BAND - 1];
#pragma unroll
            for (uint k = 0; k < STRIP + MAX_BAND - 1; k++) {
                if (k < STRIP + band - 1) {
                    // Every load is made, from a safe place, so that all of them can be in flight at once.
                    uint row = first_row + k;
                    uint2 safe = min((uint2)(column, row), image_size - 1);
                    uint pixel = input[(size_t)safe.y * image_size.x + safe.x];
                    pixels[k] = row < image_size.y && column < image_size.x ? pixel : 0;
                }
            }
#pragma unroll
            for (uint j = 0; j < MAX_BAND; j++) {
                if (j < band) {
                    float weight = mask[(size_t)(top + j) * mask_size.x + i];
#pragma unroll
                    for (uint k = 0; k < STRIP; k++)
                        sums[k] += weight * pixels[k + j];
                }
            }
        }
    }
#pragma unroll
    for (uint k = 0; k < STRIP; k++)
        if (y + k < image_size.y)
            output[(size_t)(y + k) * image_size.x + x] = convert_uint_sat(sums[k] + 0.5f);
}

#define KERNEL(name, known_size, band) \
    kernel void name(global uint *restrict output, global const uint *restrict input, \
                     global const float *restrict mask, uint2 image_size, uint2 mask_size) \
    { \
        convolve_strip(output, input, mask, image_size, known_size, band); \
    }

KERNEL(simple_convolution_any, mask_size, 1)
KERNEL(simple_convolution_3x3, (uint2)3, 3)
