/* The case that runs kernels of twins.h: --set program=FILE --set kernels=A,B --set options=OPTIONS. */
#include <hsatest/case.h>

#include <stdio.h>

enum { ITEMS = 512, GROUP = 128 };

static ht_array *counting(ht_case *t, const char *name, int step)
{
    ht_array *array = ht_inout(t, name, HT_I32, HT_SHAPE(ITEMS), ht_uniform(0, 1));
    for (int i = 0; i < ITEMS; i++)
        ((int32_t *)array->data)[i] = i * step;
    return array;
}

static const char *numbered(char name[32], const char *stem, int number)
{
    snprintf(name, 32, "%s%d", stem, number);
    return name;
}

HT_CASE(launch, "runs each kernel on buffers of its own", .timeout = 600)
{
    ht_use_program(t, ht_param_text(t, "program", ""));
    ht_build_options(t, "%s", ht_param_text(t, "options", ""));
    ht_array *in = counting(t, "in", 1);
    char kernel[64], name[32];
    const char *rest = ht_param_text(t, "kernels", "");
    for (int i = 0, length; sscanf(rest, "%63[^,]%n", kernel, &length) == 1; i++) {
        ht_array *out = counting(t, numbered(name, "out", i), 0);
        ht_array *fresh = ht_temporary(t, numbered(name, "fresh", i), HT_I32, HT_SHAPE(ITEMS));
        ht_array *flags = counting(t, numbered(name, "flags", i), 0);
        ht_launch(t, kernel, ht_workgroup(HT_GRID(ITEMS), GROUP), out, in, fresh, flags);
        rest += length + (rest[length] == ',');
    }
    ht_assert_eq(t, ((const int32_t *)ht_actual(t, in)->data)[ITEMS - 1], ITEMS - 1);
}
