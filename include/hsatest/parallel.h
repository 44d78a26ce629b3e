/* Spreads a host loop over the machine's cores. */
#ifndef HSATEST_PARALLEL_H
#define HSATEST_PARALLEL_H

#include <hsatest/error.h>

#include <stddef.h>

HT_BEGIN_DECLS

typedef void ht_range_function(size_t begin, size_t end, void *context);

/*
 * Calls `body` for ranges that cover 0 to `count` once, on several threads, and returns when all are done.
 * `cost` is roughly the number of operations for one index; a small job stays on the calling thread. The
 * ranges depend only on `count` and `cost`. `body` must not call the case API.
 */
HT_API void ht_parallel_for(size_t count, size_t cost, ht_range_function *body, void *context);

HT_END_DECLS

#endif
