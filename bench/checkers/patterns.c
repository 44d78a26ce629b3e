/* Runs the kernels of patterns.cl for checkers.sh, which times them. Their results do not matter here. */
#include <hsatest/case.h>

HT_CASE(pattern, "one way of using memory")
{
    uint32_t side = ht_param_u32(t, "side", 1024);
    ht_array *in = ht_input(t, "in", HT_U32, HT_SHAPE(side, side), ht_uniform(0, UINT32_MAX));
    ht_array *out = ht_inout(t, "out", HT_U32, HT_SHAPE(side, side), ht_uniform(0, 0));
    ht_build_options(t, "-DSIDE=%u", side);
    ht_launch(t, ht_param_text(t, "kernel", "copy"), ht_workgroup(HT_GRID(side, side), 16, 16), out, in);
    ht_assert(t, memcmp(ht_actual(t, out)->data, out->data, out->bytes) != 0, "the kernel changed nothing");
}
