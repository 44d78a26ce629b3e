/* Any OpenCL device behind the device seam: finding it, and its memory. */
#include "ctest/devices/opencl.h"

#include <CL/cl_ext.h>
#include <inttypes.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

static const char *status_name(cl_int status)
{
#define NAMED(status) [-(status)] = #status
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_GLOBAL_OFFSET),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
#undef NAMED
    bool known = status < 0 && status > -(cl_int)G_N_ELEMENTS(names) && names[-status];
    return known ? names[-status] : "the OpenCL driver failed";
}

bool ht_cl_succeeded(cl_int status, const char *action, ht_error *error)
{
    return status == CL_SUCCESS ||
           ht_error_set(error, HT_ERROR_DEVICE, "cannot %s: %s (%d)", action, status_name(status), status);
}

/* Gives the devices of every platform, in the loader's order, and returns how many there are. */
static unsigned find_devices(cl_device_id ids[MAX_DEVICES], ht_error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0, count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint i = 0; i < MIN(platform_count, MAX_PLATFORMS) && count < MAX_DEVICES; i++) {
        cl_uint found;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, ids + count, &found) ==
            CL_SUCCESS)
            count = MIN(count + found, MAX_DEVICES);
    }
    if (!count) {
        ht_error_set(error, HT_ERROR_DEVICE, "there is no OpenCL device");
        ht_error_hint(error, "install an OpenCL driver; the package pocl-opencl-icd has one for the CPU");
    }
    return count;
}

static char *device_text(cl_device_id id, cl_device_info property)
{
    size_t size = 0;
    clGetDeviceInfo(id, property, 0, NULL, &size);
    char *text = g_malloc0(size + 1);
    clGetDeviceInfo(id, property, size, text, NULL);
    return g_strstrip(text);
}

static ht_device_info describe(cl_device_id id)
{
    ht_device_info info = {
        .compute_units = HT_CL_DEVICE_INFO(id, cl_uint, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory_size = HT_CL_DEVICE_INFO(id, cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE),
        .wave_size = HT_CL_DEVICE_INFO(id, cl_uint, CL_DEVICE_WARP_SIZE_NV),
    };
    if (!info.wave_size)
        info.wave_size = HT_CL_DEVICE_INFO(id, cl_uint, CL_DEVICE_WAVEFRONT_WIDTH_AMD);

    g_autofree char *name = device_text(id, CL_DEVICE_NAME), *driver = device_text(id, CL_DRIVER_VERSION);
    char platform[sizeof info.runtime] = "OpenCL";
    cl_platform_id platform_id = NULL;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform_id, NULL);
    clGetPlatformInfo(platform_id, CL_PLATFORM_NAME, sizeof platform, platform, NULL);
    g_strlcpy(info.product, name, sizeof info.product);
    g_snprintf(info.runtime, sizeof info.runtime, "%s %s", platform, driver);
    return info;
}

static bool list_devices(GArray *infos, ht_error *error)
{
    cl_device_id ids[MAX_DEVICES];
    unsigned count = find_devices(ids, error);
    for (unsigned i = 0; i < count; i++) {
        ht_device_info info = describe(ids[i]);
        g_array_append_val(infos, info);
    }
    return count > 0;
}

/* The text is "OpenCL C 1.2 ...". Later versions are partly optional, so they are not counted. */
static unsigned language_version(cl_device_id id)
{
    g_autofree char *text = device_text(id, CL_DEVICE_OPENCL_C_VERSION);
    const char *prefix = "OpenCL C ";
    return g_str_has_prefix(text, prefix)
               ? (unsigned)(100 * g_ascii_strtod(text + strlen(prefix), NULL) + 0.5)
               : 100;
}

static ht_device *open_device(unsigned index, double seconds, ht_error *error)
{
    (void)seconds;
    cl_device_id ids[MAX_DEVICES];
    unsigned count = find_devices(ids, error);
    if (index >= count) {
        if (count)
            ht_error_set(error, HT_ERROR_DEVICE, "there is no OpenCL device %u: there are %u", index, count);
        return NULL;
    }
    cl_int status;
    cl_device_id id = ids[index];
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    cl_command_queue queue =
        context ? clCreateCommandQueue(context, id, CL_QUEUE_PROFILING_ENABLE, &status) : NULL;
    if (!ht_cl_succeeded(status, "open the OpenCL device", error))
        return NULL;

    ht_cl_device *device = g_new(ht_cl_device, 1);
    *device = (ht_cl_device){
        {&ht_opencl_device, describe(id), device_text(id, CL_DEVICE_EXTENSIONS), language_version(id)},
        id,
        context,
        queue,
    };
    return &device->base;
}

static void free_buffer(ht_device_buffer *handle)
{
    ht_cl_buffer *buffer = (ht_cl_buffer *)handle;
    if (buffer->middle)
        clReleaseMemObject(buffer->middle);
    if (buffer->whole)
        clReleaseMemObject(buffer->whole);
    g_free(buffer);
}

/* A kernel gets a sub-buffer, which drivers place inside its parent, so an overrun reaches a guard zone. */
static ht_device_buffer *allocate(ht_device *base, const char *name, uint64_t size, uint64_t guard,
                                  ht_error *error)
{
    ht_cl_device *device = (ht_cl_device *)base;
    ht_cl_buffer *buffer = g_new0(ht_cl_buffer, 1);
    cl_int status;
    buffer->device = device;
    buffer->whole = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size + 2 * guard, NULL, &status);
    if (buffer->whole)
        buffer->middle = clCreateSubBuffer(buffer->whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                           &(cl_buffer_region){guard, size}, &status);
    if (status == CL_SUCCESS)
        return (ht_device_buffer *)buffer;

    uint64_t limit = HT_CL_DEVICE_INFO(device->id, cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    g_autofree char *action = g_strdup_printf("allocate %" PRIu64 " bytes for %s", size, name);
    ht_cl_succeeded(status, action, error);
    if (size + 2 * guard > limit)
        ht_error_hint(error, "this device's largest buffer has %" PRIu64 " bytes", limit);
    free_buffer((ht_device_buffer *)buffer);
    return NULL;
}

static bool write_buffer(ht_device_buffer *to, uint64_t offset, const void *from, uint64_t size,
                         ht_error *error)
{
    const ht_cl_buffer *buffer = (ht_cl_buffer *)to;
    cl_int status = clEnqueueWriteBuffer(buffer->device->queue, buffer->whole, CL_TRUE, offset, size, from, 0,
                                         NULL, NULL);
    return ht_cl_succeeded(status, "copy to the device", error);
}

static bool read_buffer(ht_device_buffer *from, uint64_t offset, void *to, uint64_t size, ht_error *error)
{
    const ht_cl_buffer *buffer = (ht_cl_buffer *)from;
    cl_int status =
        clEnqueueReadBuffer(buffer->device->queue, buffer->whole, CL_TRUE, offset, size, to, 0, NULL, NULL);
    return ht_cl_succeeded(status, "copy from the device", error);
}

static bool copy_buffer(ht_device_buffer *to, ht_device_buffer *from, uint64_t size, ht_error *error)
{
    const ht_cl_buffer *target = (ht_cl_buffer *)to, *source = (ht_cl_buffer *)from;
    cl_command_queue queue = target->device->queue;
    cl_int status = clEnqueueCopyBuffer(queue, source->middle, target->middle, 0, 0, size, 0, NULL, NULL);
    return ht_cl_succeeded(status == CL_SUCCESS ? clFinish(queue) : status, "copy on the device", error);
}

const ht_device_ops ht_opencl_device = {
    .list = list_devices,
    .open = open_device,
    .allocate = allocate,
    .free = free_buffer,
    .write = write_buffer,
    .read = read_buffer,
    .copy = copy_buffer,
    .build = ht_cl_build,
    .limits = ht_cl_limits,
    .prepare = ht_cl_prepare,
    .release = ht_cl_release,
    .run = ht_cl_run,
};
