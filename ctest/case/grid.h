/* From the grid that a case asks for to the one that is dispatched. */
#ifndef CTEST_CASE_GRID_H
#define CTEST_CASE_GRID_H

#include "ctest/devices/device.h"

/* True if neither the case nor the kernel fixes the workgroup. */
bool ht_grid_is_tunable(const ht_grid *grid, const ht_kernel_limits *limits);

/* Sets the request's dimensions, grid, workgroup and offset. `preferred` has rank 0 if there is no wish. */
bool ht_grid_resolve(const ht_grid *grid, const ht_kernel_limits *limits, ht_shape preferred,
                     ht_launch_request *request, ht_error *error);

#endif
