/* A wave's initial state, as LLVM's AMDGPUUsage describes it. Some waves live for less than 100 cycles. */
#ifndef EMULATOR_ENGINE_RUN_START_H
#define EMULATOR_ENGINE_RUN_START_H

#include "emulator/engine/run/launch.h"
#include "emulator/engine/translate/translation.h"

#include <string.h>

/* What the waves of a launch's workgroups of one size start from. */
typedef struct emu_start {
    const emu_launch *launch;
    const emu_step *entry;
    emu_variant *variant;      /* or NULL */
    unsigned group_id_regs[3]; /* EMU_REG_DISCARD for one that the kernel does not get */
    bool has_more;             /* than every kernel gets */
    bool has_ids_in_trap_registers;
    struct {
        uint32_t exec[2];
        uint32_t first_ids[4]; /* of its first lane. With one to spare, they are a single copy */
    } waves[EMU_MAX_GROUP_WAVES];
    emu_local_ids ids;
} emu_start;

void emu_start_prepare(emu_start *start, const emu_launch *launch, const uint32_t size[3]);

/* The parts of emu_start_own that most translated kernels can do without. */
void emu_start_more(const emu_start *start, emu_wave *wave);
void emu_start_rows(const emu_start *start, emu_wave *wave, unsigned chosen);
void emu_start_interpreting(const emu_start *start, emu_wave *wave);

/* What is the same for all of a workgroup's waves, and only the interpreter changes. */
static inline void emu_start_modes(const emu_start *start, emu_wave *wave)
{
    wave->scratch_address = 0;
    wave->mode_register = start->launch->mode_register;
    wave->mode = wave->mode_register & EMU_MODE_FLOAT_BITS;
    wave->translation = wave->group->translation;
    wave->segment = 0;
}

/* The scalars that every kernel gets, and that are the same for all of a workgroup's waves. */
static inline void emu_start_words(const emu_start *start, emu_wave *wave)
{
    const emu_workgroup *group = wave->group;
    memcpy(wave->words, start->launch->user_sgprs, sizeof start->launch->user_sgprs / 2);
#pragma GCC unroll 3
    for (unsigned axis = 0; axis < 3; axis++)
        wave->words[start->group_id_regs[axis]] = group->view.id[axis];
    wave->words[EMU_REG_FLAT_SCRATCH] = wave->words[EMU_REG_FLAT_SCRATCH + 1] = 0;
    if (start->has_ids_in_trap_registers) {
        wave->words[EMU_REG_TTMP + 7] = group->view.id[2] << 16 | (group->view.id[1] & 0xffff);
        wave->words[EMU_REG_TTMP + 9] = group->view.id[0];
    }
}

/* After those two, this completes the registers that hardware gives a wave. Its group must be set. */
static inline void emu_start_own(const emu_start *start, emu_wave *wave, unsigned index)
{
    wave->index = index;
    memcpy(wave->words + EMU_REG_V0, start->waves[index].first_ids, sizeof start->waves->first_ids);
    memcpy(wave->words + EMU_REG_EXEC, start->waves[index].exec, sizeof start->waves->exec);
    if (start->has_ids_in_trap_registers)
        wave->words[EMU_REG_TTMP + 8] = index << 25;
    if (start->has_more)
        emu_start_more(start, wave);
    if (!wave->translation)
        emu_start_interpreting(start, wave);
    else if (wave->translation->id_rows)
        emu_start_rows(start, wave, wave->translation->id_rows);
}

#endif
