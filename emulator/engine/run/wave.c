/* What steps and observers may ask of a wave. */
#include "emulator/engine/lower/program.h"
#include "emulator/engine/run/launch.h"

#include <stdio.h>

uint64_t emu_wave_active_lanes(const emu_wave *wave)
{
    return wave->active;
}

uint32_t emu_wave_scalar(const emu_wave *wave, unsigned reg)
{
    return reg == EMU_REG_SCC ? wave->scc : wave->scalars[reg][0];
}

uint32_t *emu_wave_vector(emu_wave *wave, unsigned reg)
{
    return wave->vectors[reg - EMU_REG_V0];
}

void emu_wave_work_item(const emu_wave *wave, unsigned lane, uint32_t global_id[3])
{
    const emu_workgroup_view *group = &wave->group->view;
    const uint32_t *full_size = wave->group->launch->view.dispatch->workgroup;
    uint32_t item = wave->index * wave->lanes + lane;
    for (unsigned axis = 0; axis < 3; axis++) {
        global_id[axis] = group->id[axis] * full_size[axis] + item % group->size[axis];
        item /= group->size[axis];
    }
}

const uint8_t *emu_wave_local_memory(const emu_wave *wave)
{
    return wave->group->local.host;
}

const emu_step *emu_wave_stop(emu_wave *wave, const emu_step *step, emu_stop_kind kind, unsigned lane,
                              const char *detail)
{
    /* A scalar instruction stands for the first work-item that is active. */
    if (wave->active && !(wave->active >> lane & 1))
        lane = __builtin_ctzll(wave->active);
    emu_stop *stop = wave->stop;
    *stop = (emu_stop){.kind = kind, .pc = step->instruction->pc};
    snprintf(stop->instruction, sizeof stop->instruction, "%.127s",
             emu_instruction_text(step->instruction).text);
    snprintf(stop->detail, sizeof stop->detail, "%s", detail);
    emu_wave_work_item(wave, lane, stop->work_item);
    wave->state = EMU_WAVE_STOPPED;
    return NULL;
}

/* What an observer only looks at is no landing, and has a key that no instruction's address gives. */
static const emu_step *find_code(emu_wave *wave, uint64_t pc, bool lands)
{
    uint64_t key = emu_code_key(pc, wave->mode) ^ (uint64_t)!lands << 63;
    size_t slot = pc / 4 % EMU_JUMP_SLOTS;
    emu_thread_cache *cache = wave->cache;
    if (cache->jumps[slot].key != key || !cache->jumps[slot].step) {
        cache->jumps[slot].key = key;
        cache->jumps[slot].step =
            (lands ? emu_program_land_at : emu_program_step_at)(wave->group->launch->program, pc, wave->mode);
    }
    return cache->jumps[slot].step;
}

const emu_step *emu_wave_code_at(emu_wave *wave, uint64_t pc)
{
    return find_code(wave, pc, true);
}

emu_instruction *emu_wave_instruction_at(emu_wave *wave, uint64_t pc)
{
    return find_code(wave, pc, false)->instruction;
}
