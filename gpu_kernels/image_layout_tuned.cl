// Packs the default layout. The grid follows the tensor, which saves divisions, and a work-item has a strip
// of rows, whose loads are in flight together. Each pixel is one store. `shape` is (N, C, H, W).
#define STRIP 4

kernel void pack_default_strips(global half *restrict image, global const float *restrict tensor, uint4 shape)
{
    uint channels = shape.y, height = shape.z, width = shape.w, blocks = (channels + 3) / 4;
    uint w = get_global_id(0), h = get_global_id(1) * STRIP, plane = get_global_id(2);
    uint n = plane / blocks, block = plane % blocks;
    if (w >= width || h >= height || n >= shape.x)
        return;

    float pixels[STRIP][4];
#pragma unroll
    for (uint k = 0; k < STRIP; k++) {
#pragma unroll
        for (uint lane = 0; lane < 4; lane++) {
            uint c = 4 * block + lane;
            size_t row = ((size_t)n * channels + min(c, channels - 1)) * height + min(h + k, height - 1);
            float value = tensor[row * width + w];
            pixels[k][lane] = c < channels ? value : 0;
        }
    }
#pragma unroll
    for (uint k = 0; k < STRIP; k++)
        if (h + k < height)
            vstorea_half4_rte((float4)(pixels[k][0], pixels[k][1], pixels[k][2], pixels[k][3]),
                              (((size_t)n * height + h + k) * blocks + block) * width + w, image);
}
