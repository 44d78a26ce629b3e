/* The case that runs every kernel of large.cl, each on buffers of its own: --set kernels=A,B --set faulty=1.
 */
#include <hsatest/case.h>

#include <stdio.h>

enum { ITEMS = 1 << 17, GROUP = 128 };

HT_CASE(large, "runs kernels with too many waves for the checkers to keep all", .timeout = 600)
{
    ht_use_program(t, "large.cl");
    ht_build_options(t, "-DFAULTY=%u -DITEMS=%d", ht_param_u32(t, "faulty", 0), ITEMS);
    ht_grid grid = ht_workgroup(HT_GRID(ITEMS), GROUP);
    ht_array *holed = ht_temporary(t, "holed", HT_I32, HT_SHAPE(ITEMS));
    ht_array *in = ht_inout(t, "in", HT_I32, HT_SHAPE(ITEMS), ht_constant(1));
    ht_launch(t, "fill_but_one", grid, holed);
    char kernel[64], name[32];
    const char *rest = ht_param_text(t, "kernels", "");
    for (int i = 0, length; sscanf(rest, "%63[^,]%n", kernel, &length) == 1; i++) {
        snprintf(name, sizeof name, "out%d", i);
        ht_array *out = ht_inout(t, name, HT_I32, HT_SHAPE(ITEMS), ht_constant(0));
        snprintf(name, sizeof name, "other%d", i);
        ht_launch(t, kernel, grid, out, ht_inout(t, name, HT_I32, HT_SHAPE(ITEMS), ht_constant(0)), in,
                  holed);
        rest += length + (rest[length] == ',');
    }
    ht_assert_eq(t, ((const int32_t *)ht_actual(t, in)->data)[ITEMS - 1], 1);
}
