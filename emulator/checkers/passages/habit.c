#include "emulator/checkers/passages/habit.h"

#include "emulator/checkers/program/touches.h"
#include "emulator/checkers/race/pages.h"
#include "emulator/checkers/state.h"
#include "emulator/checkers/uninitialised/definedness.h"
#include "emulator/checkers/uninitialised/results.h"

static void learn_run(check_habit *habit, const check_wave *wave, const check_access *access,
                      const emu_sighting *seen)
{
    const check_region *region = access->region;
    uint64_t length = access->footprint.highest - access->footprint.lowest + access->size;
    if (!check_is_run(access) || length < CHECK_SHORTEST_STRETCH || seen->shape == EMU_NO_SHAPE ||
        wave->calls.depth || !check_is_plain_access(wave) ||
        (region->definedness && region->definedness->patterned))
        return;
    bool stores = access->kind == EMU_ACCESS_STORE;
    habit->touch = region->touches[stores ? CHECK_MANNER_WRITE : CHECK_MANNER_READ];
    habit->run_lanes = seen->lanes;
    habit->run_shape = seen->shape;
    habit->run_factor = seen->factor;
    habit->run_offset = access->footprint.lowest - seen->base;
    habit->run_length = length;
}

void check_habit_learn(check_habit *habit, const check_wave *wave, const check_access *access,
                       const emu_sighting *seen, bool is_quiet)
{
    const check_footprint *footprint = &access->footprint;
    if (!access->region || !footprint->is_solid ||
        !check_access_fits(access, habit->bounds.start, habit->bounds.size))
        return;
    if (is_quiet)
        habit->quiet =
            (check_extent){footprint->lowest, footprint->highest - footprint->lowest + access->size};
    else if (habit->run_lanes != seen->lanes && access->region->kind != CHECK_REGION_OTHER)
        learn_run(habit, wave, access, seen);
}

check_definedness *check_habit_definedness(const check_habit *habit, const check_wave *wave)
{
    return wave->dispatch->follows_memory ? habit->region->definedness : NULL;
}

bool check_habit_admits_run(const check_habit *habit, const check_wave *wave, const emu_access *access,
                            const emu_sighting *seen)
{
    uint64_t address = seen->base + habit->run_offset;
    if (habit->run_lanes != seen->lanes || habit->run_shape != seen->shape ||
        habit->run_factor != seen->factor || !check_extent_has(habit->bounds, address, habit->run_length) ||
        wave->calls.depth)
        return false;
    const check_definedness *definedness = check_habit_definedness(habit, wave);
    return access->kind == EMU_ACCESS_STORE || !definedness ||
           check_is_defined(definedness, address, habit->run_length);
}

bool check_habit_record_run(const check_habit *habit, check_wave *wave, const emu_access *access,
                            const emu_sighting *seen)
{
    bool stores = access->kind == EMU_ACCESS_STORE;
    check_run run = {seen->base + habit->run_offset, habit->run_length, check_first_bit(seen->lanes),
                     access->size};
    if (habit->touch && stores)
        check_touch_note_values(habit->touch, seen->values, seen->lanes, access->size);
    if ((habit->touch && !check_touch_extend(habit->touch, wave, run.address, run.length)) ||
        (check_wants(wave, CHECK_RACE) && !check_race_add_run(wave, habit->region, &run, stores)))
        return false;
    if (stores && wave->dispatch->follows_values)
        check_results_note_defined(wave, (check_store){run.address, wave->instruction, run.size, run.lane});
    if (stores && check_habit_definedness(habit, wave))
        check_define(habit->region->definedness, run.address, run.length);
    return true;
}
