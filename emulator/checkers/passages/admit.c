#include "emulator/checkers/passages/admit.h"

#include "emulator/checkers/accesses.h"
#include "emulator/checkers/bounds.h"
#include "emulator/checkers/state.h"
#include "emulator/checkers/uninitialised/host_writes.h"

#include <string.h>

check_admission *check_admission_new(void)
{
    check_admission *admission = check_allocate(sizeof *admission);
    return memset(admission, 0, offsetof(check_admission, shapes.pieces));
}

static bool is_written(const check_region *region)
{
    return atomic_load_explicit(&region->written, memory_order_relaxed);
}

static bool is_quiet(const check_habit *habit, const emu_sighting *seen, unsigned size)
{
    return seen->base + seen->least >= habit->quiet_start &&
           seen->base + seen->most + size <= habit->quiet_end && !is_written(habit->region);
}

void check_habit_note_quiet(const check_admitted *load)
{
    const check_access *part = &load->part;
    uint64_t start = part->footprint.lowest, end = part->footprint.highest + part->size;
    if (part->footprint.is_solid && check_access_fits(part, load->habit->start, load->habit->size)) {
        load->habit->quiet_start = start;
        load->habit->quiet_end = end;
    }
}

/* A search of all that it may reach costs no more than the lanes have, and ends the need to look at them. */
static bool admit_gather(const check_wave *wave, check_admitted *load)
{
    check_habit *habit = load->habit;
    const check_definedness *definedness = wave->dispatch->follows_memory ? habit->region->definedness : NULL;
    habit->gathered += CHECK_MAX_LANES;
    if (!definedness || habit->gathered >= habit->size / CHECK_LINE_BYTES) {
        habit->gathered = 0;
        if (!definedness || check_is_defined(definedness, habit->start, habit->size)) {
            habit->quiet_start = habit->start;
            habit->quiet_end = habit->start + habit->size;
            return true;
        }
    }
    EACH_BIT(lane, load->whole.lanes)
        if (!check_is_defined(definedness, emu_access_address(&load->whole, lane), load->whole.size))
            return false;
    return true;
}

static bool is_defined(check_wave *wave, const check_access *load)
{
    check_definedness *definedness = load->region ? load->region->definedness : NULL;
    if (definedness && definedness->patterned)
        check_host_memory_access(definedness, load);
    return !wave->dispatch->follows_memory || check_uninitialised_loads_defined(wave, load);
}

/* Within a call, the objects that an access may reach depend on the caller. */
static bool find_bounds(check_wave *wave, check_admitted *access, bool second_half)
{
    check_habit *habit = access->habit;
    check_access *part = &access->part;
    check_extent extent;
    if (!check_bounds_find(wave, part, second_half, &extent))
        return false;
    bool lasts = !wave->calls.depth || !check_objects_apply(wave);
    *habit = (check_habit){habit->serial, part->region, extent.start, lasts ? extent.size : 0, 0, 0, 0};
    return true;
}

static bool admit_access(check_wave *wave, check_admission *admission, check_admitted *access,
                         const emu_passage *passage, const emu_sighting *seen, bool second_half)
{
    check_habit *habit = access->habit;
    check_access *part = &access->part;
    emu_access *whole = &access->whole;
    whole->base = seen->base;
    whole->offsets = seen->offsets;
    whole->values = seen->values;
    whole->lanes = seen->lanes;
    part->whole = whole;
    part->kind = whole->kind;
    part->space = whole->space;
    part->size = whole->size;
    part->region = habit->region;

    part->footprint.lowest = seen->base + seen->least;
    part->footprint.highest = seen->base + seen->most;
    if (part->region && check_skims_gather(wave) && check_access_fits(part, habit->start, habit->size) &&
        !is_written(part->region) && admit_gather(wave, access))
        return true;

    part->lanes = seen->lanes;
    check_shapes_measure(&admission->shapes, &part->footprint, passage->family, seen, part->size);
    if (!check_access_fits(part, habit->start, habit->size) && !find_bounds(wave, access, second_half))
        return false;
    return part->kind != EMU_ACCESS_LOAD || is_defined(wave, part);
}

bool check_admit(check_wave *wave, check_admission *admission, const check_script *script,
                 const emu_passage *passage, const emu_sighting *sightings)
{
    uint64_t version = emu_allocations_version();
    if (admission->version != version) {
        admission->version = version;
        memset(admission->habits, 0, sizeof admission->habits);
    }
    check_piece *room = admission->pieces;
    for (uint32_t i = 0; i < passage->access_count; i++) {
        const emu_access *fixed = &passage->accesses[i];
        check_admitted *access = &admission->accesses[i];
        uint64_t serial = script->first_serial + i;
        check_habit *habit = &admission->habits[serial % CHECK_HABITS];
        access->part.lanes = 0;
        if (habit->serial != serial)
            *habit = (check_habit){.serial = serial};
        if (!sightings[i].lanes || is_quiet(habit, &sightings[i], fixed->size))
            continue;

        wave->instruction = (emu_instruction *)fixed->instruction;
        wave->site = atomic_load_explicit(&fixed->instruction->notes[check_note_index], memory_order_relaxed);
        access->whole = *fixed;
        access->habit = habit;
        access->part.footprint.pieces = room;
        bool second_half = i && fixed[-1].instruction == fixed->instruction && wave->site->paired;
        if (!admit_access(wave, admission, access, passage, &sightings[i], second_half))
            return false;
        room += access->part.lanes ? access->part.footprint.count : 0;
    }
    return true;
}
