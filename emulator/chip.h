/* The GPUs that the emulator can be. A chip is data: code asks for a property, never for a name. */
#ifndef EMULATOR_CHIP_H
#define EMULATOR_CHIP_H

#include <stdbool.h>
#include <stdint.h>

typedef enum emu_family { EMU_GFX9 = 9, EMU_GFX10, EMU_GFX11, EMU_GFX12 } emu_family;

typedef struct emu_chip {
    const char *name; /* LLVM's processor name */
    emu_family family;
    unsigned first_llvm; /* the oldest major version that decodes it */

    /* What the topology reports. */
    uint32_t target_version;
    uint32_t device_id;
    uint32_t wave_size;
    uint32_t simds_per_cu;
    uint32_t max_waves_per_simd;
    uint32_t arrays_per_engine;
    bool sram_ecc;

    /* How a wave starts and what it holds. */
    bool packed_work_item_ids; /* x, y and z share v0, ten bits each */
    bool architected_scratch;  /* the hardware, not the kernel's prologue, sets FLAT_SCRATCH */
    bool accumulators;         /* has a0 to a255 */
} emu_chip;

/* Returns NULL for a name that is not in the table. */
const emu_chip *emu_chip_find(const char *name);

#endif
