/* Cases that launch kernels, most of them wrong on purpose. */
#include <hsatest/case.h>

#include <stdio.h>

HT_CASE(add_one, "the kernel named by `kernel` adds 1")
{
    uint32_t n = ht_param_u32(t, "n", 1000);
    ht_array *in = ht_input(t, "in", HT_U32, HT_SHAPE(n), ht_integers(1 << 20, 1 << 30));
    ht_array *out = ht_output(t, "out", HT_U32, HT_SHAPE(n));
    ht_launch(t, ht_param_text(t, "kernel", "right"), HT_GRID(n), out, in, n);
    uint32_t *want = ht_expected(t, out, ht_exact());
    for (uint32_t i = 0; i < n; i++)
        want[i] = ht_u32(in)[i] + 1;
}
HT_VARIANT(add_one, "tiny", "n=1");
HT_SWEEP(add_one, "sweep", 6, "n=1..300");

HT_CASE(transpose, "sizes that are equal by default follow an input's file")
{
    uint32_t width = ht_param_u32(t, "width", 16), height = ht_param_u32(t, "height", 16);
    ht_array *in = ht_input(t, "in", HT_I16, HT_SHAPE(height, width), ht_random_bits());
    ht_array *out = ht_output(t, "out", HT_I16, HT_SHAPE(width, height));
    ht_launch(t, "transpose", HT_GRID(width, height), out, in, HT_VECTOR(uint32_t, width, height));
    int16_t *want = ht_expected(t, out, ht_exact());
    for (uint32_t i = 0; i < width * height; i++)
        want[i % width * height + i / width] = ht_i16(in)[i];
}

HT_CASE(two_inputs, "changes an input by hand, and has sizes that are all equal by default")
{
    uint32_t n = ht_param_u32(t, "n", 16), rows = ht_param_u32(t, "rows", 16),
             columns = ht_param_u32(t, "columns", 16);
    ht_array *in = ht_input(t, "in", HT_U32, HT_SHAPE(n), ht_sequence());
    ht_u32(in)[0] += 100;
    ht_input(t, "table", HT_U8, HT_SHAPE(rows, columns), ht_sequence());
    ht_array *out = ht_output(t, "out", HT_U32, HT_SHAPE(n));
    ht_launch(t, "right", HT_GRID(n), out, in, n);
    uint32_t *want = ht_expected(t, out, ht_exact());
    for (uint32_t i = 0; i < n; i++)
        want[i] = ht_u32(in)[i] + 1;
}

HT_CASE(unwritten_bytes, "among 64 Ki bytes that nothing writes, none passes by chance")
{
    ht_array *out = ht_output(t, "out", HT_U8, HT_SHAPE(1 << 16));
    ht_launch(t, "fill_bytes", HT_EXACT_GRID(1), out, 0u);
    memset(ht_expected(t, out, ht_exact()), 7, out->bytes);
}

HT_CASE(over_read, "a float from a guard zone spoils the result, even times 0")
{
    ht_array *in = ht_input(t, "in", HT_F32, HT_SHAPE(64), ht_uniform(1, 2));
    ht_array *out = ht_output(t, "out", HT_F32, HT_SHAPE(64));
    ht_launch(t, "sum_neighbours", HT_EXACT_GRID(64), out, in);
    memcpy(ht_expected(t, out, ht_exact()), in->data, in->bytes);
}

HT_CASE(in_place, "launches run in order, and ht_actual sees those so far")
{
    ht_array *data = ht_inout(t, "data", HT_F32, HT_SHAPE(100), ht_integers(1, 9));
    ht_launch(t, "scale", HT_GRID(100), data, 2.0f, 100u);
    ht_assert(t, ht_f32(ht_actual(t, data))[99] == 2 * ht_f32(data)[99]);
    ht_launch(t, "scale", HT_GRID(100), data, 3.0f, 100u);
    ht_launch(t, "scale", HT_GRID(100), data, 5.0f, 100u);
    float *want = ht_expected(t, data, ht_exact());
    for (int i = 0; i < 100; i++)
        want[i] = 30 * ht_f32(data)[i];
}

HT_CASE(arguments, "every kind of argument arrives")
{
    ht_array *out = ht_output(t, "out", HT_I64, HT_SHAPE(8));
    ht_launch(t, "echo", HT_EXACT_GRID(1), out, (int8_t)-3, (uint16_t)65535, INT64_MIN, 4.0f,
              HT_VECTOR(int32_t, 5, 6, 7), NULL, ht_local(4));
    memcpy(ht_expected(t, out, ht_exact()), (int64_t[]){-3, 65535, INT64_MIN, 4, 5, 7, 1, 9}, out->bytes);
}

HT_CASE(geometry, "prints the grid, the workgroup and the offset that a kernel sees")
{
    const ht_grid grids[] = {HT_GRID(100, 5), ht_workgroup(HT_GRID(100, 5), 16, 2),
                             ht_offset(ht_workgroup(HT_EXACT_GRID(30, 5), 3, 5), 7, 9)};
    ht_array *out = ht_output(t, "out", HT_U32, HT_SHAPE(6));
    ht_launch(t, "geometry", grids[ht_param_choice(t, "grid", "free", "fixed", "exact")], out);
    const uint32_t *seen = ht_u32(ht_actual(t, out));
    printf("%ux%u in %ux%u from %u,%u\n", seen[0], seen[1], seen[2], seen[3], seen[4], seen[5]);
    ht_assert(t, seen[0] % seen[2] == 0);
}

HT_CASE(definitions, "each set of build options makes a program of its own")
{
    for (int value = 1; value <= 2; value++) {
        ht_array *out = ht_output(t, value == 1 ? "one" : "two", HT_I32, HT_SHAPE(1));
        ht_build_options(t, "-DVALUE=%d", value);
        ht_launch(t, "defined_value", HT_EXACT_GRID(1), out);
        *(int32_t *)ht_expected(t, out, ht_exact()) = value;
    }
}

HT_CASE(vacuous, "has a check, but one that cannot fail")
{
    ht_array *out = ht_output(t, "out", HT_U8, HT_SHAPE(256));
    ht_launch(t, "fill_bytes", HT_EXACT_GRID(256), out, 256u);
    ht_expected(t, out, ht_absolute(255));
}

HT_CASE(misuse, "makes the mistake that `mistake` names")
{
    enum { UNCHECKED, NO_CHECK, FEW, INTEGER, HOST, TWINS, NAME, TYPE, EMPTY, GROUP, KERNEL, EARLY };
    unsigned mistake = ht_param_choice(t, "mistake", "unchecked", "no_check", "few", "integer", "host",
                                       "twins", "name", "type", "empty", "group", "kernel", "early");
    ht_array *data = ht_inout(t, mistake == NAME ? "../data" : "data", HT_F32, HT_SHAPE(4), ht_constant(1));
    if (mistake == UNCHECKED || mistake == TWINS)
        ht_output(t, mistake == TWINS ? "DATA" : "out", HT_F32, HT_SHAPE(4));
    if (mistake == FEW)
        ht_launch(t, "scale", HT_GRID(4), data, 2.0f);
    if (mistake == INTEGER)
        ht_launch(t, "scale", HT_GRID(4), data, 2, 4u);
    if (mistake == TYPE)
        ht_assert(t, ht_u32(data)[0]);
    ht_grid grid = mistake == GROUP ? ht_workgroup(HT_GRID(4), 4, 4) : HT_GRID(mistake == EMPTY ? 0 : 4);
    ht_launch(t, mistake == KERNEL ? "absent" : "scale", grid,
              mistake == HOST ? ht_host_array(t, HT_F32, HT_SHAPE(4)) : data, 2.0f, 4u);
    if (mistake == EARLY)
        ht_assert(t, ht_f32(data)[0] == 1);
}
