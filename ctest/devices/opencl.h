/* What the files of the OpenCL device share. */
#ifndef CTEST_DEVICES_OPENCL_H
#define CTEST_DEVICES_OPENCL_H

#include "ctest/devices/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct ht_cl_device {
    ht_device base;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
} ht_cl_device;

typedef struct ht_cl_buffer {
    ht_cl_device *device;
    cl_mem whole, middle; /* with and without the guard zones */
} ht_cl_buffer;

/* True for CL_SUCCESS. Otherwise a device error: "cannot ACTION: CL_NAME". */
bool ht_cl_succeeded(cl_int status, const char *action, ht_error *error);

/* A property of fixed size. One that the driver does not give is zero. */
#define HT_CL_DEVICE_INFO(id, type, property) \
    ({ \
        type value_ = 0; \
        clGetDeviceInfo(id, property, sizeof value_, &value_, NULL); \
        value_; \
    })

/* The operations on programs and launches, which are in opencl_kernels.c. */
ht_device_program *ht_cl_build(ht_device *device, const ht_program *program, const char *options, char **log,
                               ht_error *error);
bool ht_cl_limits(ht_device_program *program, const char *kernel, ht_kernel_limits *limits, ht_error *error);
ht_device_launch *ht_cl_prepare(ht_device *device, const ht_launch_request *request, ht_error *error);
void ht_cl_release(ht_device_launch *launch);
bool ht_cl_run(ht_device *device, ht_device_launch *const *launches, size_t count, double seconds,
               ht_timing *timing, ht_error *error);

#endif
