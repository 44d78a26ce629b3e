#ifndef CTEST_CLI_COMPILER_LOG_H
#define CTEST_CLI_COMPILER_LOG_H

/* Prints what a compiler printed, on stderr and safe for a terminal. Takes NULL. */
void ht_show_compiler_log(const char *log);

#endif
