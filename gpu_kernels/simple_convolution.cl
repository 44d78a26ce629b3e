// Correlates an image with a mask of odd extents. Pixels outside the image count as 0.
// Sizes are (width, height).
kernel void simple_convolution(global uint *output, global const uint *input, global const float *mask,
                               uint2 image_size, uint2 mask_size)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= image_size.x || y >= image_size.y)
        return;

    float sum = 0;
    for (uint j = 0; j < mask_size.y; j++) {
        for (uint i = 0; i < mask_size.x; i++) {
            // Above and to the left of the image, these wrap around to large numbers.
            uint row = y + j - mask_size.y / 2, column = x + i - mask_size.x / 2;
            if (row < image_size.y && column < image_size.x)
                sum += mask[(size_t)j * mask_size.x + i] * input[(size_t)row * image_size.x + column];
        }
    }
    output[(size_t)y * image_size.x + x] = convert_uint_sat(floor(sum + 0.5f));
}
