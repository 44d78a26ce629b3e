/* Programs and launches on an OpenCL device. Arguments are checked as strictly as on HSA. */
#include "ctest/devices/opencl.h"

#include <inttypes.h>

typedef struct built_program {
    ht_cl_device *device;
    cl_program handle;
    char *name;
} built_program;

typedef struct bound_launch {
    cl_kernel kernel;
    char *name;
    unsigned dimensions;
    size_t grid[3], offset[3], workgroup[3];
} bound_launch;

static char *build_log(cl_program program, cl_device_id id)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return g_strstrip(log);
}

static void explain_rejection(const ht_program *program, const char *log, ht_error *error)
{
    const char *line = strstr(log, "error");
    while (line && line > log && line[-1] != '\n')
        line--;
    line = line ? line : *log ? log : "the options or the source were rejected";
    ht_error_set(error, HT_ERROR_INPUT, "cannot compile %s: %.*s", ht_program_name(program),
                 (int)strcspn(line, "\n"), line);
}

/* A code object version means nothing to OpenCL. Argument names and types are needed for messages. */
static char *driver_options(const char *options)
{
    g_autoptr(GRegex) version = g_regex_new("(^|\\s)-mcode-object-version=\\S*", 0, 0, NULL);
    g_autofree char *kept = g_regex_replace_literal(version, options ? options : "", -1, 0, "", 0, NULL);
    return g_strconcat("-cl-kernel-arg-info ", kept, NULL);
}

ht_device_program *ht_cl_build(ht_device *device, const ht_program *program, const char *options, char **log,
                               ht_error *error)
{
    ht_cl_device *owner = (ht_cl_device *)device;
    if (log)
        *log = NULL;
    g_autofree char *source = ht_program_opencl_source(program, error),
                    *all_options = driver_options(options);
    if (!source)
        return NULL;
    cl_int status;
    cl_program handle = clCreateProgramWithSource(owner->context, 1, (const char **)&source, NULL, &status);
    if (handle)
        status = clBuildProgram(handle, 1, &owner->id, all_options, NULL, NULL);

    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
        g_autofree char *output = build_log(handle, owner->id);
        explain_rejection(program, output, error);
        if (log && *output)
            *log = g_steal_pointer(&output);
    } else if (ht_cl_succeeded(status, "compile an OpenCL program", error)) {
        built_program built = {owner, handle, g_strdup(ht_program_name(program))};
        return g_memdup2(&built, sizeof built);
    }
    if (handle)
        clReleaseProgram(handle);
    return NULL;
}

static cl_kernel create_kernel(const built_program *program, const char *name, ht_error *error)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program->handle, name, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        char names[sizeof error->message / 2] = "";
        clGetProgramInfo(program->handle, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
        ht_error_set(error, HT_ERROR_INPUT, "%s has no kernel '%s'%s%s", program->name, name,
                     *names ? "; it has " : "", g_strdelimit(names, ";", ' '));
    } else {
        ht_cl_succeeded(status, "create an OpenCL kernel", error);
    }
    return kernel;
}

static cl_uint parameter_count(cl_kernel kernel)
{
    cl_uint count = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return count;
}

typedef struct parameter {
    char name[128], type[128];
    cl_kernel_arg_address_qualifier space;
} parameter;

static parameter parameter_of(cl_kernel kernel, cl_uint index)
{
    parameter found = {0};
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof found.name, found.name, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof found.type, found.type, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof found.space, &found.space,
                       NULL);
    return found;
}

static ht_kernel_limits limits_of(cl_kernel kernel, cl_device_id id)
{
    size_t most = 0, required[3] = {0};
    clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    ht_kernel_limits limits = {.max_workgroup_size = most,
                               .required_workgroup = {required[0], required[1], required[2]}};
    for (cl_uint i = 0; i < MIN(parameter_count(kernel), 8 * sizeof limits.local_args); i++)
        if (parameter_of(kernel, i).space == CL_KERNEL_ARG_ADDRESS_LOCAL)
            limits.local_args |= UINT64_C(1) << i;
    return limits;
}

bool ht_cl_limits(ht_device_program *program, const char *kernel, ht_kernel_limits *limits, ht_error *error)
{
    const built_program *built = (built_program *)program;
    cl_kernel handle = create_kernel(built, kernel, error);
    if (!handle)
        return false;
    *limits = limits_of(handle, built->device->id);
    clReleaseKernel(handle);
    return true;
}

/* The size of a scalar or vector type that OpenCL C has built in, or 0 for any other. */
static size_t size_of_type(const char *type, bool *is_float)
{
    static const struct {
        const char *name;
        size_t size;
        bool is_float;
    } scalars[] = {{"char", 1, false}, {"short", 2, false}, {"int", 4, false},
                   {"long", 8, false}, {"float", 4, true},  {"double", 8, true}};
    type += type[0] == 'u';
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        if (!g_str_has_prefix(type, scalars[i].name))
            continue;
        const char *digits = type + strlen(scalars[i].name);
        guint64 lanes = 1;
        if (*digits && !g_ascii_string_to_unsigned(digits, 10, 2, 16, &lanes, NULL))
            return 0;
        *is_float = scalars[i].is_float;
        return scalars[i].size * (lanes == 3 ? 4 : lanes);
    }
    return 0;
}

/* Drivers differ in what they notice, and some crash on a number in place of a buffer. */
static bool check_argument(const parameter *wanted, const ht_device_arg *arg, ht_error *error)
{
    static const char *const kinds[] = {[HT_ARG_ARRAY] = "an array",
                                        [HT_ARG_SCALAR] = "a value",
                                        [HT_ARG_BYTES] = "a value",
                                        [HT_ARG_LOCAL] = "local memory"};
    ht_arg_kind kind = wanted->space == CL_KERNEL_ARG_ADDRESS_LOCAL     ? HT_ARG_LOCAL
                       : wanted->space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? HT_ARG_SCALAR
                                                                        : HT_ARG_ARRAY;
    if (!g_str_equal(kinds[kind], kinds[arg->kind]))
        return ht_error_set(error, HT_ERROR_INPUT, "must be %s, not %s", kinds[kind], kinds[arg->kind]);
    bool is_float = false;
    size_t size = size_of_type(wanted->type, &is_float);
    if (size && size != arg->size)
        return ht_error_set(error, HT_ERROR_INPUT, "must have %zu bytes, not %zu", size, arg->size);
    if (size && arg->kind == HT_ARG_SCALAR && is_float != arg->is_float)
        return ht_error_set(error, HT_ERROR_INPUT, "must be %s",
                            is_float ? "a floating-point number, not an integer"
                                     : "an integer, not a floating-point number");
    return true;
}

static bool set_argument(cl_kernel kernel, cl_uint index, const ht_device_arg *arg, ht_error *error)
{
    cl_mem memory = arg->buffer ? ((ht_cl_buffer *)arg->buffer)->middle : NULL;
    cl_int status = arg->kind == HT_ARG_ARRAY ? clSetKernelArg(kernel, index, sizeof(cl_mem), &memory)
                                              : clSetKernelArg(kernel, index, arg->size,
                                                               arg->kind == HT_ARG_LOCAL ? NULL : arg->bytes);
    if (status == CL_INVALID_ARG_SIZE)
        return ht_error_set(error, HT_ERROR_INPUT, "cannot have %zu bytes", arg->size);
    return ht_cl_succeeded(status, "be set", error);
}

static bool bind_arguments(cl_kernel kernel, const ht_launch_request *request, ht_error *error)
{
    cl_uint count = parameter_count(kernel);
    if (count != request->arg_count)
        return ht_error_set(error, HT_ERROR_INPUT, "it takes %u arguments, not %zu", count,
                            request->arg_count);
    for (cl_uint i = 0; i < count; i++) {
        parameter wanted = parameter_of(kernel, i);
        if (!check_argument(&wanted, &request->args[i], error) ||
            !set_argument(kernel, i, &request->args[i], error))
            return ht_error_prefix(error, "argument %u (%s %s)", i, wanted.type, wanted.name);
    }
    return true;
}

static bool check_resources(cl_kernel kernel, cl_device_id id, const ht_launch_request *request,
                            ht_error *error)
{
    if (request->dynamic_local_size)
        return ht_error_set(error, HT_ERROR_UNSUPPORTED,
                            "OpenCL has no dynamic local memory outside arguments");
    cl_ulong used = 0, available = HT_CL_DEVICE_INFO(id, cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE);
    clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof used, &used, NULL);
    if (used > available)
        return ht_error_set(error, HT_ERROR_INPUT,
                            "it needs %" PRIu64 " bytes of local memory, and the device has %" PRIu64,
                            (uint64_t)used, (uint64_t)available);

    uint64_t items = 1, most = limits_of(kernel, id).max_workgroup_size;
    for (unsigned d = 0; d < request->dimensions && request->workgroup[0]; d++) {
        items *= request->workgroup[d];
        if (request->grid[d] % request->workgroup[d])
            return ht_error_set(error, HT_ERROR_UNSUPPORTED, "OpenCL 1.2 has no partial workgroups");
    }
    return items <= most ||
           ht_error_set(error, HT_ERROR_INPUT,
                        "a workgroup of %" PRIu64 " work-items is over its limit of %" PRIu64, items, most);
}

ht_device_launch *ht_cl_prepare(ht_device *device, const ht_launch_request *request, ht_error *error)
{
    cl_kernel kernel = create_kernel((built_program *)request->program, request->kernel, error);
    if (!kernel)
        return NULL;
    if (!bind_arguments(kernel, request, error) ||
        !check_resources(kernel, ((ht_cl_device *)device)->id, request, error)) {
        ht_error_prefix(error, "kernel %s", request->kernel);
        clReleaseKernel(kernel);
        return NULL;
    }
    bound_launch launch = {
        .kernel = kernel, .name = g_strdup(request->kernel), .dimensions = request->dimensions};
    for (unsigned d = 0; d < 3; d++) {
        launch.grid[d] = request->grid[d];
        launch.offset[d] = request->offset[d];
        launch.workgroup[d] = request->workgroup[d];
    }
    return g_memdup2(&launch, sizeof launch);
}

void ht_cl_release(ht_device_launch *launch)
{
    bound_launch *bound = (bound_launch *)launch;
    clReleaseKernel(bound->kernel);
    g_free(bound->name);
    g_free(bound);
}

static bool enqueue(cl_command_queue queue, const bound_launch *launch, cl_event *event, ht_error *error)
{
    cl_int status =
        clEnqueueNDRangeKernel(queue, launch->kernel, launch->dimensions, launch->offset, launch->grid,
                               launch->workgroup[0] ? launch->workgroup : NULL, 0, NULL, event);
    if (ht_cl_succeeded(status, "be launched", error))
        return true;
    if (error && (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE))
        error->kind = HT_ERROR_INPUT;
    return ht_error_prefix(error, "kernel %s", launch->name);
}

static cl_ulong timestamp(cl_event event, cl_profiling_info moment)
{
    cl_ulong nanoseconds = 0;
    clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    return nanoseconds;
}

/* OpenCL can neither wait with a deadline nor stop a kernel. The runner ends a case that overruns. */
bool ht_cl_run(ht_device *device, ht_device_launch *const *launches, size_t count, double seconds,
               ht_timing *timing, ht_error *error)
{
    (void)seconds;
    cl_command_queue queue = ((ht_cl_device *)device)->queue;
    g_autofree cl_event *events = g_new(cl_event, count);
    size_t queued = 0;
    gint64 start = g_get_monotonic_time();
    while (queued < count && enqueue(queue, (bound_launch *)launches[queued], &events[queued], error))
        queued++;
    cl_int status = queued ? clWaitForEvents(queued, events) : CL_SUCCESS;
    gint64 end = g_get_monotonic_time();

    bool ok = queued == count && ht_cl_succeeded(status, "finish the kernels", error);
    if (ok && timing) {
        cl_ulong ticks = count ? timestamp(events[count - 1], CL_PROFILING_COMMAND_END) -
                                     timestamp(events[0], CL_PROFILING_COMMAND_START)
                               : 0;
        *timing = (ht_timing){(end - start) / 1e6, ticks / 1e9};
    }
    while (queued)
        clReleaseEvent(events[--queued]);
    return ok;
}
