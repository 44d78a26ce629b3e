/* Makes a result of what a case's process, and the emulator in it, reported. */
#ifndef CTEST_RUNNER_OUTCOME_H
#define CTEST_RUNNER_OUTCOME_H

#include "ctest/runner/job.h"
#include "ctest/runner/process.h"

void ht_outcome_read(const ht_job *job, const ht_process *process, ht_result *result);

/* The shell command that runs a job again. Free it with g_free. */
char *ht_replay_command(const char *subcommand, const ht_job *job);

/* `word` as one word of a shell command, in valid UTF-8 without control characters. Free it with g_free. */
char *ht_shell_word(const char *word);

#endif
