/* Why a GPU is not there. Of one that it cannot reach, the runtime says nothing, or "out of resources". */
#ifndef CTEST_DOCTOR_ABSENCE_H
#define CTEST_DOCTOR_ABSENCE_H

#include "ctest/devices/choice.h"

/*
 * Examines the machine that `device` belongs to in a child process, which a stuck driver may keep. Returns
 * one sentence, to be freed with g_free, or NULL if no cause is found within `seconds`.
 */
char *ht_explain_absence(const ht_device_ref *device, const char *inject, double seconds);

#endif
