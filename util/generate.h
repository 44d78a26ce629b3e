/* Filling arrays: inputs with seeded data, outputs with poison. */
#ifndef UTIL_GENERATE_H
#define UTIL_GENERATE_H

#include <hsatest/generator.h>

/* A seed of its own for each name, so that no two inputs are alike. */
uint64_t ht_seed_for(uint64_t seed, const char *name);

bool ht_generate(ht_array *array, ht_generator generator, uint64_t seed, ht_error *error);

/*
 * Fills an output before a run. Floats get a NaN that no arithmetic produces. Integers have no such value,
 * so they get noise, which only by chance equals the right answer at any one place.
 */
void ht_poison(ht_array *array, uint64_t seed);

/* True if the element is as ht_poison left it. */
bool ht_is_poison(const ht_array *array, size_t index, uint64_t seed);

#endif
