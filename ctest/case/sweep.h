/* Draws the parameters of a sweep's rounds. */
#ifndef CTEST_CASE_SWEEP_H
#define CTEST_CASE_SWEEP_H

#include <stdint.h>

/* `settings` as HT_SWEEP takes them, with each range and choice replaced by a value. Free with g_free. */
char *ht_sweep_draw(const char *settings, uint64_t seed, unsigned round);

#endif
