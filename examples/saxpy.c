#include <hsatest/case.h>

HT_CASE(saxpy, "a*x + y is right up to the end of a partial workgroup")
{
    uint32_t n = ht_param_u32(t, "n", 100003);
    ht_array *x = ht_input(t, "x", HT_F32, HT_SHAPE(n), ht_uniform(-1, 1));
    ht_array *y = ht_input(t, "y", HT_F32, HT_SHAPE(n), ht_uniform(-1, 1));
    ht_array *out = ht_output(t, "out", HT_F32, HT_SHAPE(n));

    ht_launch(t, "saxpy", HT_GRID(n), out, x, y, 2.0f, n);

    float *want = ht_expected(t, out, ht_ulps(1));
    for (uint32_t i = 0; i < n; i++)
        want[i] = fmaf(2.0f, ht_f32(x)[i], ht_f32(y)[i]);
}
