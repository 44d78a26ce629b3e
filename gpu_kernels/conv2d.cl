// Correlates an image with a filter wherever the filter fits inside it. Sizes are (width, height).
kernel void conv2d(global float *output, global const float *input, global const float *filter,
                   uint2 input_size, uint2 filter_size)
{
    uint x = get_global_id(0), y = get_global_id(1);
    uint2 output_size = input_size - filter_size + 1;
    if (x >= output_size.x || y >= output_size.y)
        return;

    float sum = 0;
    for (uint j = 0; j < filter_size.y; j++) {
        global const float *weights = filter + (size_t)j * filter_size.x;
        global const float *pixels = input + (size_t)(y + j) * input_size.x + x;
        for (uint i = 0; i < filter_size.x; i++)
            sum += weights[i] * pixels[i];
    }
    output[(size_t)y * output_size.x + x] = sum;
}
