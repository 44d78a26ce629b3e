#include "emulator/checkers/passages/admit.h"

#include "emulator/checkers/accesses.h"
#include "emulator/checkers/bounds.h"
#include "emulator/checkers/state.h"
#include "emulator/checkers/uninitialised/host_writes.h"

#include <string.h>

_Static_assert(CHECK_HABITS >= CHECK_MAX_CUES, "the cues of a script have habits of their own");

check_admission *check_admission_new(void)
{
    check_admission *admission = check_allocate(sizeof *admission);
    return memset(admission, 0, offsetof(check_admission, shapes.pieces));
}

void check_admitted_measure(check_admission *admission, check_admitted *access)
{
    const emu_sighting *seen = access->seen;
    emu_access *whole = &access->whole;
    *whole = *access->cue->access;
    whole->base = seen->base;
    whole->offsets = seen->offsets;
    whole->values = seen->values;
    whole->lanes = seen->lanes;

    check_access *part = &access->part;
    part->whole = whole;
    part->kind = whole->kind;
    part->space = whole->space;
    part->size = whole->size;
    part->region = access->habit->region;
    part->lanes = seen->lanes;
    part->footprint.pieces = admission->room;
    if (part->space == EMU_SPACE_PRIVATE)
        part->footprint =
            (check_footprint){.lowest = seen->base + seen->least, .highest = seen->base + seen->most};
    else
        check_shapes_measure(&admission->shapes, &part->footprint, admission->family, seen, part->size);
    admission->room += part->footprint.count + part->footprint.cover_count;
}

/* A search of all that it may reach costs no more than its lanes have, and ends the need to look at them. */
static bool skim_gather(const check_wave *wave, check_habit *habit, const emu_sighting *seen, unsigned size)
{
    if (!habit->region || !check_skims_gather(wave) || check_region_is_written(habit->region) ||
        !check_extent_has_sighting(habit->bounds, seen, size))
        return false;
    const check_definedness *definedness = check_habit_definedness(habit, wave);
    habit->gathered += CHECK_MAX_LANES;
    if (!definedness || habit->gathered >= habit->bounds.size / CHECK_LINE_BYTES) {
        habit->gathered = 0;
        if (!definedness || check_is_defined(definedness, habit->bounds.start, habit->bounds.size)) {
            habit->quiet = habit->bounds;
            return true;
        }
    }
    EACH_BIT(lane, seen->lanes)
        if (!check_is_defined(definedness, seen->base + seen->offsets[lane], size))
            return false;
    return true;
}

static bool is_defined(check_wave *wave, const check_access *load)
{
    check_host_memory_access(load);
    return !wave->dispatch->follows_memory || check_uninitialised_loads_defined(wave, load);
}

/* Within a call, the objects that an access may reach depend on the caller. */
static bool find_bounds(check_wave *wave, check_admitted *access)
{
    check_extent bounds;
    if (!check_bounds_find(wave, &access->part, access->cue->is_second_half, &bounds))
        return false;
    if (wave->calls.depth && check_objects_apply(wave))
        bounds.size = 0;
    *access->habit =
        (check_habit){.serial = access->habit->serial, .region = access->part.region, .bounds = bounds};
    return true;
}

static bool admit_access(check_wave *wave, check_admission *admission, check_admitted *access)
{
    check_habit *habit = access->habit;
    wave->instruction = access->cue->instruction;
    wave->site = access->cue->site;
    if (skim_gather(wave, habit, access->seen, access->cue->access->size)) {
        access->seen = NULL;
        return true;
    }
    check_admitted_measure(admission, access);
    const check_access *part = &access->part;
    return (check_access_fits(part, habit->bounds.start, habit->bounds.size) || find_bounds(wave, access)) &&
           (part->kind != EMU_ACCESS_LOAD || is_defined(wave, part));
}

check_admitted *check_admit(check_wave *wave, check_admission *admission, const check_script *script,
                            const void *family, const emu_sighting *sightings)
{
    uint64_t version = emu_allocations_version(), serial = script->first_serial;
    if (admission->version != version) {
        admission->version = version;
        memset(admission->habits, 0, sizeof admission->habits);
    }
    admission->family = family;
    admission->room = admission->pieces;
    check_admitted *next = admission->admitted;
    for (const check_cue *cue = script->cues, *end = cue + script->cue_count; cue < end; cue++, serial++) {
        const emu_sighting *seen = cue->access ? sightings++ : NULL;
        if (!seen || !seen->lanes) {
            /* The script takes for granted that a flat access reaches global memory. */
            if (cue->instruction->unit == EMU_UNIT_FLAT_MEMORY)
                return NULL;
            next->cue = cue;
            next++->seen = NULL;
            continue;
        }
        check_habit *habit = &admission->habits[serial % CHECK_HABITS];
        if (habit->serial != serial)
            *habit = (check_habit){.serial = serial};
        if (check_habit_is_quiet(habit, seen, cue->access->size))
            continue;
        next->cue = cue;
        next->seen = seen;
        next->habit = habit;
        next->is_run = check_habit_admits_run(habit, wave, cue->access, seen);
        if (!next->is_run && !admit_access(wave, admission, next))
            return NULL;
        next++;
    }
    return next;
}
