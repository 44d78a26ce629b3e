/* The OpenCL device, through the device seam. */
#include "ctest/devices/device.h"
#include "tests/self/util/arrays.h"

enum { GUARD = 4096, COUNT = 8 };

static const char source[] =
    "kernel void fill(global int *out, global int *absent, local int *shared, float value, uint2 pair)\n"
    "{\n"
    "    shared[get_local_id(0)] = value + pair.y + (absent ? 1000 : EXTRA);\n"
    "    out[get_global_id(0)] = shared[get_local_id(0)];\n"
    "}\n";

static const ht_device_ops *const ops = &ht_opencl_device;
static ht_device *device;
static ht_device_buffer *buffer;
static ht_device_arg args[5];
static ht_launch_request request;

static ht_device_program *build(const char *text, const char *options, ht_error *error)
{
    device = device ? device : ops->open(0, 60, error);
    ck_assert_msg(device, "%s", error->message);
    g_autoptr(ht_program) program = ht_program_from_text(HT_PROGRAM_OPENCL, "fill.cl", text);
    return ops->build(device, program, options, NULL, error);
}

static void make_sound_request(void)
{
    static const float value = 30;
    static const uint32_t pair[] = {0, 10};
    ht_error error;
    ht_device_program *program = build(source, "-mcode-object-version=5 -DEXTRA=2", &error);
    ck_assert_msg(program, "%s", error.message);
    buffer = ops->allocate(device, "out", COUNT * sizeof(int32_t), GUARD, &error);
    args[0] = (ht_device_arg){.kind = HT_ARG_ARRAY, .buffer = buffer};
    args[1] = (ht_device_arg){.kind = HT_ARG_ARRAY};
    args[2] = (ht_device_arg){.kind = HT_ARG_LOCAL, .size = COUNT * sizeof(int32_t)};
    args[3] = (ht_device_arg){.kind = HT_ARG_SCALAR, .bytes = &value, .size = sizeof value, .is_float = true};
    args[4] = (ht_device_arg){.kind = HT_ARG_BYTES, .bytes = pair, .size = sizeof pair};
    request = (ht_launch_request){program,      "fill",        1, .grid = {COUNT}, .workgroup = {COUNT},
                                  .args = args, .arg_count = 5};
}

TEST(every_kind_of_argument_arrives_and_an_overrun_reaches_the_guard)
{
    make_sound_request();
    request.offset[0] = 1;
    int32_t values[COUNT + 2] = {0};
    ck_assert(ops->write(buffer, GUARD, values, sizeof values, NULL));
    ht_device_launch *launch = ops->prepare(device, &request, NULL);
    ht_timing timing;
    ck_assert(launch && ops->run(device, &launch, 1, 60, &timing, NULL));
    ck_assert(ops->read(buffer, GUARD, values, sizeof values, NULL));
    for (int i = 0; i < COUNT + 2; i++)
        ck_assert_int_eq(values[i], i >= 1 && i <= COUNT ? 42 : 0);
    ops->release(launch);

    ht_kernel_limits limits;
    ck_assert(ops->limits(request.program, "fill", &limits, NULL));
    ck_assert_uint_eq(limits.local_args, 1 << 2);
}

#define assert_change_refused(field, wrong, cause) \
    do { \
        __typeof__(field) right = (field); \
        (field) = (wrong); \
        assert_refused(ops->prepare(device, &request, &error), cause); \
        (field) = right; \
    } while (0)

TEST(a_wrong_request_is_refused_by_name)
{
    make_sound_request();
    assert_change_refused(request.kernel, "full", "no kernel 'full'; it has fill");
    assert_change_refused(request.arg_count, 4, "takes 5 arguments, not 4");
    assert_change_refused(args[0], args[4], "out): must be an array, not a value");
    assert_change_refused(args[2], args[0], "shared): must be local memory");
    assert_change_refused(args[2].size, (size_t)1 << 30, "local memory");
    assert_change_refused(args[3].is_float, false, "value): must be a floating-point number");
    assert_change_refused(args[4].size, 4, "pair): must have 8 bytes, not 4");
    request.grid[0] = 1 << 20;
    assert_change_refused(request.workgroup[0], 1 << 20, "over its limit");
}

TEST(a_compile_error_has_the_compilers_words)
{
    assert_refused(build(source, NULL, &error), "undeclared identifier 'EXTRA'");
}

TEST(a_machine_without_opencl_says_so)
{
    g_setenv("OCL_ICD_VENDORS", ".", TRUE);
    outcome result = HSATEST("run", "--device", "cl", "simple_convolution");
    assert_status(result, 1);
    assert_contains(result.all, "no OpenCL device");
}
