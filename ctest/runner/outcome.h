/* Makes a result of what a case's process, and the emulator in it, reported. */
#ifndef CTEST_RUNNER_OUTCOME_H
#define CTEST_RUNNER_OUTCOME_H

#include "ctest/runner/job.h"

void ht_outcome_read(const ht_job *job, const ht_process *process, ht_result *result);

#endif
