/* The emulator's optional requests, from inside a case's process. */
#ifndef CTEST_DEVICES_EMULATED_H
#define CTEST_DEVICES_EMULATED_H

#include "util/emulator_protocol.h"

#include <dlfcn.h>

/* NULL unless this process runs on the emulator. */
static inline const ht_emu_requests *ht_emulator(void)
{
    return dlsym(RTLD_DEFAULT, HT_EMU_REQUESTS_SYMBOL);
}

#endif
