#include "emulator/checkers/uninitialised/taint.h"

#include "emulator/checkers/bounds.h"

#include <stdlib.h>
#include <string.h>

const char check_use_as_result[] = "is stored as a result";
const char check_use_in_branch[] = "decides a branch";

void check_uninitialised_begin_wave(check_wave *wave)
{
    check_uninitialised_wave *state = &wave->uninitialised;
    state->first_vectors_written = check_low_bits(wave->dispatch->view->initial_vgprs);
    state->private_used = state->store_count = 0;
    if (state->taint) {
        state->tainted = (check_registers){0};
        memset(state->taint->parked, 0, sizeof state->taint->parked);
    }
}

void check_uninitialised_free_wave(check_wave *wave)
{
    free(wave->uninitialised.taint);
    free(wave->uninitialised.private_lanes);
}

void check_taint_clear(check_wave *wave, unsigned reg, uint64_t lanes)
{
    if (check_tainted_lanes(wave, reg) && !(wave->uninitialised.taint->lanes[reg] &= ~lanes))
        check_registers_remove(&wave->uninitialised.tainted, reg);
}

void check_taint_add(check_wave *wave, unsigned reg, uint64_t lanes, const uint32_t *bits,
                     const check_origin *origin)
{
    uint64_t before = check_tainted_lanes(wave, reg), added = 0;
    if (!wave->uninitialised.taint)
        wave->uninitialised.taint = check_allocate_zeroed(sizeof(check_taint));
    check_taint *taint = wave->uninitialised.taint;
    EACH_BIT(lane, lanes) {
        taint->bits[reg][lane] = bits[lane] | (before >> lane & 1 ? taint->bits[reg][lane] : 0);
        added |= (uint64_t)(bits[lane] != 0) << lane;
    }
    if (!added)
        return;
    taint->lanes[reg] = before | added;
    taint->origins[reg] = *origin;
    check_registers_add(&wave->uninitialised.tainted, reg);
}

static void report_idle_lane(check_wave *wave, const check_place *place, const char *use,
                             const check_origin *origin, unsigned occurrences)
{
    check_place shuffle = check_earlier(wave, origin->instruction, origin->lane);
    shuffle.wave = origin->wave;
    check_tally *tally = check_count(wave->dispatch, CHECK_LANES, place, 0, occurrences);
    if (tally)
        check_report(
            wave->dispatch, tally, &(check_finding){.place = *place, .other = &shuffle},
            "a value from lane %u, which had returned or was switched off, %s; keep that lane active "
            "for the read, or leave its value out\n  used at %s\n  read at %s",
            (unsigned)origin->address, use, check_place_text(wave->dispatch, place).text,
            check_place_text(wave->dispatch, &shuffle).text);
}

void check_taint_report(check_wave *wave, const check_place *place, const char *use,
                        const check_origin *origin, unsigned occurrences)
{
    if (origin->from_idle_lane) {
        report_idle_lane(wave, place, use, origin, occurrences);
        return;
    }
    check_place load = check_earlier(wave, origin->instruction, origin->lane);
    if (origin->excess_of) {
        check_bounds_report_excess(wave, &load, origin->space, origin->region, origin->address,
                                   origin->excess_of);
        return;
    }
    check_dispatch *dispatch = wave->dispatch;
    check_tally *tally = check_count(dispatch, CHECK_UNINITIALISED, place,
                                     origin->region ? origin->region->start : 0, occurrences);
    if (!tally)
        return;
    check_location location = check_locate(origin->space, origin->region, origin->address);
    if (origin->in_registers)
        location.text = check_format("an element of a private array");
    check_finding finding = {.place = *place,
                             .other = &load,
                             .buffer = location.buffer,
                             .offset = location.offset,
                             .yields_to_race = use == check_use_as_result};
    check_report(dispatch, tally, &finding,
                 "an uninitialised value %s; it comes from %s, which nothing wrote\n  used at %s\n  %s at %s",
                 use, location.text.text, check_place_text(dispatch, place).text,
                 origin->in_registers ? "indexed" : "loaded", check_place_text(dispatch, &load).text);
}

void check_taint_forbid(check_wave *wave, unsigned reg, uint64_t lanes, uint32_t mask, const char *use)
{
    bool scalar = reg < EMU_REG_V0;
    uint64_t guilty = 0;
    EACH_BIT(lane, check_tainted_lanes(wave, reg) & (scalar ? 1 : lanes))
        guilty |= (uint64_t)((check_tainted_bits(wave, reg, lane) & mask) != 0) << lane;
    if (!guilty)
        return;
    check_place place = check_here(wave, check_first_bit(scalar ? lanes : guilty));
    check_taint_report(wave, &place, use, check_origin_of(wave, reg),
                       __builtin_popcountll(scalar ? lanes | !lanes : guilty));
    check_taint_clear(wave, reg, guilty);
}
