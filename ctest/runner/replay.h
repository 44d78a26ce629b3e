/* The shell command that replays a result. */
#ifndef CTEST_RUNNER_REPLAY_H
#define CTEST_RUNNER_REPLAY_H

#include "ctest/runner/job.h"

/* Sets the result's `replay` to the command that runs its job again. */
void ht_set_replay(ht_result *result, const char *subcommand, const ht_job *job);

/* `word` as one word of a shell command, in valid UTF-8 without control characters. Free it with g_free. */
char *ht_shell_word(const char *word);

#endif
