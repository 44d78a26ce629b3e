#include "emulator/chip.h"

#include <stddef.h>
#include <string.h>

#define GCN_SHAPE(waves) \
    .wave_size = 64, .simds_per_cu = 4, .max_waves_per_simd = (waves), .arrays_per_engine = 1
#define RDNA_SHAPE .wave_size = 32, .simds_per_cu = 2, .max_waves_per_simd = 16, .arrays_per_engine = 2

static const emu_chip chips[] = {
    {"gfx900", EMU_GFX9, 15, 90000, 0x687f, GCN_SHAPE(10)},
    {"gfx906", EMU_GFX9, 15, 90006, 0x66a1, GCN_SHAPE(10)},
    {"gfx908", EMU_GFX9, 15, 90008, 0x738c, GCN_SHAPE(10), .accumulators = true, .sram_ecc = true},
    {"gfx90a", EMU_GFX9, 15, 90010, 0x740f, GCN_SHAPE(8), .packed_work_item_ids = true, .accumulators = true,
     .sram_ecc = true},
    {"gfx942", EMU_GFX9, 17, 90402, 0x74a1, GCN_SHAPE(8), .packed_work_item_ids = true,
     .architected_scratch = true, .accumulators = true, .sram_ecc = true},
    {"gfx1030", EMU_GFX10, 15, 100300, 0x73bf, RDNA_SHAPE},
    {"gfx1100", EMU_GFX11, 16, 110000, 0x744c, RDNA_SHAPE, .packed_work_item_ids = true,
     .architected_scratch = true},
    {"gfx1201", EMU_GFX12, 19, 120001, 0x7550, RDNA_SHAPE, .packed_work_item_ids = true,
     .architected_scratch = true},
};

const emu_chip *emu_chip_find(const char *name)
{
    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++)
        if (strcmp(chips[i].name, name) == 0)
            return &chips[i];
    return NULL;
}
