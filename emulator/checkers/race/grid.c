#include "emulator/checkers/state.h"
#include "util/count.h"

/* Beyond this many workgroups, several share a record. */
#define MAX_GROUPS (1u << 20)

/* In a kernel's descriptor. */
#define KERNARG_SIZE 8
/* How far hidden_multigrid_sync_arg lies before the arguments' end: in code object version 4, and later. */
static const uint32_t distances[] = {8, 168};
/* In the record that it points to. */
#define COUNTER 32
#define GROUP_COUNT 40

void check_grid_begin_dispatch(check_dispatch *dispatch)
{
    const emu_dispatch *launch = dispatch->view->dispatch;
    uint32_t size, groups;
    uint64_t record;
    if (!check_read_word(launch, launch->kernel_object + KERNARG_SIZE, &size))
        return;
    for (const uint32_t *distance = distances; distance < distances + HT_COUNT(distances); distance++)
        if (size >= *distance &&
            check_read_address(launch, launch->kernarg_address + size - *distance, &record) &&
            check_read_word(launch, record + GROUP_COUNT, &groups) && groups == dispatch->view->group_count)
            dispatch->race.grid.counter = record + COUNTER;
}

/* The first phase of a workgroup after a round. It can be one round ahead of the others. */
static _Atomic uint32_t *phase_after(check_dispatch *dispatch, uint64_t group, uint32_t round)
{
    size_t groups = check_min(dispatch->view->group_count, MAX_GROUPS);
    _Atomic uint32_t *phases = check_allocate_once(&dispatch->race.grid.phases, 2 * groups * sizeof *phases);
    return &phases[2 * (group % groups) + round % 2];
}

/* A barrier then holds the other waves, but compilers leave it out if there can be none. */
void check_grid_join(check_wave *wave)
{
    check_group *group = wave->group;
    *phase_after(wave->dispatch, group->view->index, ++group->race.arriving_grid_rounds) =
        wave->race.phase + 1;
    if (group->view->waves > 1)
        return;
    check_race_arrive(wave);
    check_race_barrier_released(group);
}

/* The last to arrive also adds without a result, to let the others go. */
bool check_grid_takes(check_wave *wave, const emu_access *access)
{
    uint64_t counter = wave->dispatch->race.grid.counter;
    if (!counter || access->space != EMU_SPACE_GLOBAL || !access->lanes ||
        emu_access_address(access, check_first_bit(access->lanes)) != counter)
        return false;
    if (access->result != EMU_REG_DISCARD)
        check_grid_join(wave);
    return true;
}

bool check_grid_has_ordered(const check_wave *wave, const check_entry *earlier)
{
    uint32_t round = wave->group->race.grid_rounds;
    return round && earlier->phase < *phase_after(wave->dispatch, earlier->group, round);
}
