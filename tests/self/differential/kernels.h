/* Writes random kernels that are free of undefined behaviour and of races. */
#ifndef TESTS_SELF_DIFFERENTIAL_KERNELS_H
#define TESTS_SELF_DIFFERENTIAL_KERNELS_H

#include <glib.h>

/* A source file with a kernel named kSEED(in, out) for each seed. A kernel depends on its seed alone. */
char *generate_source(unsigned first_seed, unsigned count);

#endif
