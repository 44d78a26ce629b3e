#include "emulator/checkers/accesses.h"

#include "emulator/checkers/atomic.h"
#include "emulator/checkers/bounds.h"
#include "emulator/checkers/state.h"
#include "emulator/checkers/uninitialised/host_writes.h"

/* Each piece of a gather misses the host's caches, so only the first few of a dispatch are followed. */
#define CAREFUL_GATHERS 1024
/* An instruction whose accesses have been scattered this much more often than not is a gather for good. */
#define GATHER_SCORE 64

static bool has_had_enough_gathers(const check_dispatch *dispatch)
{
    return atomic_load_explicit(&dispatch->gathers, memory_order_relaxed) >= CAREFUL_GATHERS;
}

bool check_skims_gather(const check_wave *wave)
{
    return atomic_load_explicit(&wave->site->gather_score, memory_order_relaxed) == GATHER_SCORE &&
           has_had_enough_gathers(wave->dispatch);
}

/* Threads may lose one another's changes to the score, which only delays it. */
static bool is_skimmed(check_wave *wave, const check_access *load)
{
    unsigned score = atomic_load_explicit(&wave->site->gather_score, memory_order_relaxed);
    bool is_scattered = check_is_scattered(load);
    if (score < GATHER_SCORE && (is_scattered || score))
        atomic_store_explicit(&wave->site->gather_score, is_scattered ? score + 1 : score - 1,
                              memory_order_relaxed);
    if (!is_scattered && score < GATHER_SCORE)
        return false;
    return has_had_enough_gathers(wave->dispatch) || ++wave->dispatch->gathers > CAREFUL_GATHERS;
}

static bool record(check_wave *wave, check_access *part, bool may_race)
{
    check_region *region = part->region;
    if (!region) {
        if (part->space == EMU_SPACE_LOCAL && wave->dispatch->follows_local)
            check_race_access(wave, part);
        return false;
    }
    check_intent_of(wave, part);
    bool is_plain = part->kind == EMU_ACCESS_LOAD && check_is_plain_access(wave);
    bool is_written = check_region_is_written(region);
    bool skims = is_plain && is_skimmed(wave, part);
    if (part->kind != EMU_ACCESS_LOAD && !is_written)
        region->written = true;
    if (wave->dispatch->program.work && !skims)
        check_program_access(wave, part);
    bool is_known = !may_race || !check_wants(wave, CHECK_RACE) || (skims && !is_written) ||
                    check_race_access(wave, part);
    return is_plain && is_known && !skims;
}

bool check_record_access(check_wave *wave, check_access *part)
{
    if (part->kind == EMU_ACCESS_STORE) {
        check_host_memory_access(part);
        if (wave->dispatch->follows_values)
            check_uninitialised_access(wave, part);
    }
    return record(wave, part, true);
}

void check_examine_access(check_wave *wave, emu_access *access)
{
    if (access->instruction->unit == EMU_UNIT_FLAT_MEMORY)
        check_wait_flat_access(wave, access->space);
    if (wave->site->alignment)
        check_alignment_access(wave, access);
    bool may_race = access->kind != EMU_ACCESS_ATOMIC || !check_grid_takes(wave, access);
    check_piece pieces[CHECK_MAX_PIECES];
    check_access part = {.footprint.pieces = pieces};
    uint64_t blank = 0;
    for (uint64_t lanes = access->lanes; check_bounds_next_part(wave, access, &lanes, &part);) {
        if (part.region && part.kind == EMU_ACCESS_ATOMIC)
            check_atomic_access(wave, &part);
        blank |= check_host_memory_access(&part);
        if (wave->dispatch->follows_values)
            check_uninitialised_access(wave, &part);
        record(wave, &part, may_race);
    }
    access->lanes &= ~blank;
}
