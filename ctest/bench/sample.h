/* Times a piece of work: warms up, then repeats it until the median is steady. */
#ifndef CTEST_BENCH_SAMPLE_H
#define CTEST_BENCH_SAMPLE_H

#include "ctest/devices/device.h"

typedef struct ht_figures {
    double median, spread, least; /* seconds on the host; the spread is the range of the middle half */
    double device_median;         /* 0 if the device has no clock */
    unsigned samples;
    bool steady; /* the median is known to within 1% */
} ht_figures;

/* Does the work once and says how long it took. */
typedef ht_timing ht_trial(void *context);

/* Spends about `budget` seconds at most, but always warms up and takes three samples. */
ht_figures ht_sample(ht_trial *trial, void *context, double budget);

#endif
