/*
 * A private Slurm on loopback, in the current folder: nodes n1 and n2, with two GPUs each. It has its own
 * ports, key and configuration, so it never meets a Slurm that the machine may be part of.
 */
#ifndef TESTS_SELF_CLUSTER_H
#define TESTS_SELF_CLUSTER_H

#include "tests/self/support/support.h"

#include <stdbool.h>

/*
 * Slurm's commands then reach this cluster, whose partitions are "all" and "first". Each node runs
 * `health_check` every few seconds.
 */
void cluster_start(const char *health_check);
void cluster_stop(void);

/* Asks until the answer is true. Fails the test, with the daemons' logs, after 3 minutes. */
void await(bool (*condition)(void), const char *what);

#endif
