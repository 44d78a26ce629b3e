/* The wrapper's objects behind ht_hsa_device, for cases that use them directly. */
#ifndef CTEST_DEVICES_HSA_H
#define CTEST_DEVICES_HSA_H

#include "ctest/devices/device.h"

#include <hsatest/hsa.h>

ht_runtime *ht_hsa_device_runtime(ht_device *device);
ht_agent *ht_hsa_device_agent(ht_device *device);
ht_queue *ht_hsa_device_queue(ht_device *device, ht_error *error); /* created at the first call */
ht_module *ht_hsa_device_module(ht_device_program *program);

/* A program's code for a target. `options` and `log` are as for ht_program_code. */
ht_code *ht_hsa_code(const ht_program *program, const char *target, const char *options, char **log,
                     ht_error *error);

#endif
