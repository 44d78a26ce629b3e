/* The emulated machine, as the environment describes it (util/emulator_protocol.h). */
#ifndef EMULATOR_SETTINGS_H
#define EMULATOR_SETTINGS_H

#include "emulator/chip.h"

#define EMU_MAX_GPUS 16

typedef struct emu_settings {
    unsigned gpu_count;
    const emu_chip *gpus[EMU_MAX_GPUS];
    unsigned threads; /* that may run one dispatch; at least 1 */
    uint64_t seed;
    bool shuffle;     /* the seed orders workgroups and waves */
    const char *simd; /* "avx512", "avx2", "portable", or NULL for the best that the host has */
    const char *llvm; /* the libLLVM to decode with, or NULL to search for one */
} emu_settings;

/* Read once, at the first call. */
const emu_settings *emu_settings_get(void);

#endif
