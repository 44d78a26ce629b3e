#include "emulator/engine/run/start.h"

static void compute_local_ids(const emu_launch *launch, const uint32_t size[3], emu_local_ids *ids)
{
    unsigned dimensions = launch->id_dimensions, item = 0;
    bool packed = launch->view.dispatch->chip->packed_work_item_ids;
    memcpy(ids->size, size, sizeof ids->size);
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x++, item++) {
                ids->rows[0][item] =
                    !packed ? x : x | (dimensions > 1 ? y << 10 : 0) | (dimensions > 2 ? z << 20 : 0);
                ids->rows[1][item] = y;
                ids->rows[2][item] = z;
            }
}

static void set_pair(uint32_t *words, uint64_t value)
{
    words[0] = (uint32_t)value;
    words[1] = value >> 32;
}

void emu_start_prepare(emu_start *start, const emu_launch *launch, const uint32_t size[3])
{
    const emu_dispatch *dispatch = launch->view.dispatch;
    unsigned next = launch->user_sgpr_count, lanes = launch->view.lanes, items = size[0] * size[1] * size[2];
    start->launch = launch;
    for (unsigned axis = 0; axis < 3; axis++)
        start->group_id_regs[axis] = launch->gets_group_id[axis] ? next++ : EMU_REG_DISCARD;
    start->has_more = launch->user_sgpr_count > EMU_MAX_USER_SGPRS / 2 || launch->view.initial_sgprs > next ||
                      dispatch->scratch.address;
    start->has_ids_in_trap_registers = dispatch->chip->ids_in_trap_registers;
    compute_local_ids(launch, size, &start->ids);
    for (unsigned first = 0; first < items; first += lanes) {
        set_pair(start->waves[first / lanes].exec,
                 UINT64_MAX >> (64 - (items - first < lanes ? items - first : lanes)));
        for (unsigned axis = 0; axis < 3; axis++)
            start->waves[first / lanes].first_ids[axis] = start->ids.rows[axis][first];
    }

    emu_variant_key key = {.chip = dispatch->chip,
                           .entry = launch->view.entry,
                           .mode = launch->mode_register & EMU_MODE_FLOAT_BITS,
                           .lanes = lanes,
                           .size = {size[0], size[1], size[2]},
                           .id_dimensions = launch->id_dimensions,
                           .id_registers = launch->view.initial_vgprs,
                           .has_scratch = dispatch->scratch.address != 0,
                           .is_observed = launch->audience.watchers != 0};
    start->entry = emu_program_step_at(launch->program, key.entry, key.mode);
    start->variant = launch->may_translate ? emu_variant_of(launch->program, &key, &start->ids) : NULL;
}

void emu_start_more(const emu_start *start, emu_wave *wave)
{
    const emu_launch *launch = start->launch;
    const emu_dispatch *dispatch = launch->view.dispatch;
    const emu_workgroup *group = wave->group;
    for (unsigned reg = EMU_MAX_USER_SGPRS / 2; reg < launch->user_sgpr_count; reg++)
        wave->words[reg] = launch->user_sgprs[reg];
    uint32_t *next = wave->words + launch->user_sgpr_count + launch->gets_group_id[0] +
                     launch->gets_group_id[1] + launch->gets_group_id[2];
    if (launch->gets_group_info)
        *next++ = (uint32_t)(wave->index == 0) << 31 | wave->index << 6 | group->view.waves;

    uint64_t offset = (uint64_t)(group->scratch_slot * launch->waves_per_group + wave->index) *
                      dispatch->scratch.bytes_per_wave;
    wave->scratch_address = dispatch->scratch.address + offset;
    *next = (uint32_t)offset;
    if (dispatch->chip->architected_scratch)
        set_pair(wave->words + EMU_REG_FLAT_SCRATCH, wave->scratch_address);
}

void emu_start_rows(const emu_start *start, emu_wave *wave, unsigned chosen)
{
    for (unsigned reg = 0; reg < start->launch->view.initial_vgprs; reg++)
        for (unsigned lane = 0; chosen >> reg & 1 && lane < wave->lanes; lane += 32)
            memcpy(wave->vectors[reg] + lane, start->ids.rows[reg] + wave->index * wave->lanes + lane,
                   32 * sizeof(uint32_t));
}

void emu_start_interpreting(const emu_start *start, emu_wave *wave)
{
    emu_start_rows(start, wave, UINT32_MAX);
    for (unsigned reg = 0; reg < start->launch->view.initial_sgprs; reg++)
        emu_spread_word(wave, reg);
    for (unsigned reg = EMU_REG_EXEC; reg < EMU_REG_FLAT_SCRATCH + 2; reg++)
        emu_spread_word(wave, reg);
    for (unsigned reg = 7; wave->chip->ids_in_trap_registers && reg <= 9; reg++)
        emu_spread_word(wave, EMU_REG_TTMP + reg);
    emu_set_active(wave, emu_scalar_pair(wave, EMU_REG_EXEC));
    wave->resume = start->entry;
}
