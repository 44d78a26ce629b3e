// Packs an f32 tensor into an f16 image with four lanes to a pixel, and unpacks it. A work-item has one
// pixel. `shape` is (N, C, H, W) and `size` is the image's (width, height).

// Each layout is a function that gives the element (n, c, h, w) in a lane.
// In padding, that element is outside the shape.

static uint4 default_element(uint4 shape, uint row, uint column, uint lane)
{
    return (uint4)(row / shape.z, column / shape.w * 4 + lane, row % shape.z, column % shape.w);
}

// For ranks 1 and 2. Above them, the layout is the default one.
static uint4 folder_element(uint4 shape, uint row, uint column, uint lane)
{
    return (uint4)(0, 0, row, column * 4 + lane);
}

static uint4 nwblock_element(uint4 shape, uint row, uint column, uint lane)
{
    return (uint4)(column / shape.w * 4 + lane, row / shape.z, row % shape.z, column % shape.w);
}

static uint4 dwblock_element(uint4 shape, uint row, uint column, uint lane)
{
    return (uint4)(column / shape.w * 4 + lane, 0, row, column % shape.w);
}

static size_t index_of(uint4 shape, uint4 element)
{
    return (((size_t)element.x * shape.y + element.y) * shape.z + element.z) * shape.w + element.w;
}

#define LAYOUT(name) \
    kernel void pack_##name(global half *image, global const float *tensor, uint4 shape, uint2 size) \
    { \
        uint column = get_global_id(0), row = get_global_id(1); \
        if (column >= size.x || row >= size.y) \
            return; \
        for (uint lane = 0; lane < 4; lane++) { \
            uint4 element = name##_element(shape, row, column, lane); \
            float value = all(element < shape) ? tensor[index_of(shape, element)] : 0; \
            vstore_half_rte(value, ((size_t)row * size.x + column) * 4 + lane, image); \
        } \
    } \
\
    kernel void unpack_##name(global float *tensor, global const half *image, uint4 shape, uint2 size) \
    { \
        uint column = get_global_id(0), row = get_global_id(1); \
        if (column >= size.x || row >= size.y) \
            return; \
        for (uint lane = 0; lane < 4; lane++) { \
            uint4 element = name##_element(shape, row, column, lane); \
            if (all(element < shape)) \
                tensor[index_of(shape, element)] = \
                    vload_half(((size_t)row * size.x + column) * 4 + lane, image); \
        } \
    }

LAYOUT(default)
LAYOUT(folder)
LAYOUT(nwblock)
LAYOUT(dwblock)

// Row i of G = 1 0 0; 1 1 1; 1 -1 1; 0 0 1, times the column (a, b, c).
static float winograd_row(uint i, float a, float b, float c)
{
    return i == 0 ? a : i == 1 ? a + b + c : i == 2 ? a - b + c : c;
}

// Each 3 x 3 filter f becomes the 4 x 4 tile (G f) G^T.
kernel void pack_winograd(global half *image, global const float *tensor, uint4 shape, uint2 size)
{
    uint column = get_global_id(0), row = get_global_id(1);
    if (column >= size.x || row >= size.y)
        return;
    uint blocks = size.y / 16, i = row / blocks / 4, j = row / blocks % 4;
    for (uint lane = 0; lane < 4; lane++) {
        uint4 element = (uint4)(row % blocks * 4 + lane, column, 0, 0);
        float value = 0;
        if (all(element < shape)) {
            global const float *f = tensor + index_of(shape, element);
            value = winograd_row(j, winograd_row(i, f[0], f[3], f[6]), winograd_row(i, f[1], f[4], f[7]),
                                 winograd_row(i, f[2], f[5], f[8]));
        }
        vstore_half_rte(value, ((size_t)row * size.x + column) * 4 + lane, image);
    }
}
