/* From what the system and the runtime show to what is wrong, and how to mend it. */
#ifndef CTEST_DOCTOR_DIAGNOSE_H
#define CTEST_DOCTOR_DIAGNOSE_H

#include "ctest/devices/system.h"
#include "ctest/doctor/probe.h"

typedef struct ht_diagnosis {
    bool is_warning;            /* GPUs may work all the same */
    const ht_topology_gpu *gpu; /* the one that a faulty render node belongs to, or NULL */
    char *cause;
    char *fix;
} ht_diagnosis;

/*
 * `given` is the runtime's view in the user's environment, and `plain` its view without the variables that
 * hide or rename GPUs. Returns an array of ht_diagnosis, root causes first.
 */
GArray *ht_diagnose(const ht_system *system, const ht_runtime_view *given, const ht_runtime_view *plain);

/*
 * The first problem that would keep a GPU from the runtime, as far as that shows without it; or NULL. It
 * names the GPU, if it is one GPU's. Free it with g_free.
 */
char *ht_diagnose_absence(const ht_system *system);

#endif
