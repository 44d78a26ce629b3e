/* From what the system and the runtime show to what is wrong, and how to mend it. */
#ifndef CTEST_DOCTOR_DIAGNOSE_H
#define CTEST_DOCTOR_DIAGNOSE_H

#include "ctest/doctor/probe.h"
#include "ctest/doctor/system.h"

typedef struct ht_diagnosis {
    bool is_warning; /* GPUs may work all the same */
    char *cause;
    char *fix;
} ht_diagnosis;

/*
 * `given` is the runtime's view in the user's environment, and `plain` its view without the variables that
 * hide or rename GPUs. Returns an array of ht_diagnosis, root causes first.
 */
GArray *ht_diagnose(const ht_system *system, const ht_runtime_view *given, const ht_runtime_view *plain);

#endif
