/* Made-up reports for tests. Every returned string lives until the test ends. */
#ifndef TESTS_SELF_REPORTS_SAMPLES_H
#define TESTS_SELF_REPORTS_SAMPLES_H

#include "tests/self/support/support.h"

/* Text that would break out of JSON, XML, HTML or a terminal unless escaped: as JSON, and as shown. */
#define HOSTILE_JSON "<img src=x onerror=\\\"alert('&')\\\">]]>\\u001b[2J\\uffff"
#define HOSTILE_SHOWN "<img src=x onerror=\"alert('&')\">]]>\\x1b[2J"

const char *verdict(const char *name, unsigned gpu, const char *status, const char *message);
const char *timed(const char *name, unsigned gpu, double median, double spread);

/* Writes the report of a host with two GPUs. `members` is more top-level JSON, each ending in a comma. */
void write_report(const char *path, const char *host, const char *members, const char *const *results);
#define REPORT(path, host, members, ...) \
    write_report(path, host, members, (const char *const[]){__VA_ARGS__, NULL})

#endif
