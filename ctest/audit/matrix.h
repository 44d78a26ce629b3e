/* What an audit has found: case by fault. */
#ifndef CTEST_AUDIT_MATRIX_H
#define CTEST_AUDIT_MATRIX_H

#include "ctest/runner/job.h"
#include "util/fault_catalog.h"

/* In rising order of what they prove. */
typedef enum ht_cell {
    HT_CELL_NOT_APPLICABLE,
    HT_CELL_NOT_TRIED,
    HT_CELL_NOT_FIRED,
    HT_CELL_MISSED,
    HT_CELL_STOPPED, /* failed, but by an error, a deadline or a guard */
    HT_CELL_CAUGHT,  /* failed by the case's own comparison or assertion */
    HT_CELL_COUNT
} ht_cell;

typedef struct ht_audit_row {
    ht_job job;
    ht_result *clean; /* without a fault; NULL until it has run */
    ht_cell cells[HT_FAULT_COUNT];
} ht_audit_row;

typedef struct ht_matrix {
    ht_audit_row *rows;
    size_t count;
} ht_matrix;

ht_cell ht_cell_of(const ht_result *result, ht_fault fault);

/*
 * Whether some fault has failed the case. The harness fails any case that uses ht_launch when the GPU faults
 * or hangs, so there only the case's own checks count.
 */
bool ht_row_can_fail(const ht_audit_row *row);

/* The best cell of a fault's column. */
ht_cell ht_column_best(const ht_matrix *matrix, ht_fault fault);

/* {"FAULT": "caught", ...} for the faults that apply. */
json_t *ht_row_json(const ht_audit_row *row);
json_t *ht_columns_json(const ht_matrix *matrix);

void ht_matrix_print(const ht_matrix *matrix, bool name_devices);

#endif
