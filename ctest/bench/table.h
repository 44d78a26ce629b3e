/* What `hsatest bench` prints. */
#ifndef CTEST_BENCH_TABLE_H
#define CTEST_BENCH_TABLE_H

#include "ctest/report/result.h"

void ht_table_heading(const ht_device_ref *device);

/* A line for each measurement of a result that passed. */
void ht_table_rows(const ht_result *result);

#endif
