/*
 * A case for a code object that was built elsewhere:
 *
 *     hipcc --genco --offload-arch=gfx90a block_sum.hip -o block_sum.hsaco
 *     hsatest run block_sum.c
 */
#include <hsatest/case.h>

enum { BLOCKS = 37, THREADS = 128 };

HT_CASE(block_sum, "a HIP kernel adds up each block's values in dynamic shared memory")
{
    ht_use_program(t, ht_param_text(t, "code", "block_sum.hsaco"));
    ht_array *values = ht_input(t, "values", HT_U32, HT_SHAPE(BLOCKS, THREADS), ht_random_bits());
    ht_array *sums = ht_output(t, "sums", HT_U32, HT_SHAPE(BLOCKS));

    ht_launch(t, "block_sum", ht_workgroup(HT_GRID(values->count), THREADS), sums, values,
              ht_dynamic_local(THREADS * sizeof(uint32_t)));

    uint32_t *want = ht_expected(t, sums, ht_exact());
    for (size_t i = 0; i < values->count; i++)
        want[i / THREADS] += ht_u32(values)[i];
}
