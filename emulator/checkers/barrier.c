/*
 * Hardware counts waves, not work-items, and forgets those that have ended, so it releases such a barrier
 * without complaint.
 */
#include "emulator/checkers/state.h"

void check_barrier_begin_group(check_group *group)
{
    group->barrier.arrived = 0;
}

/* Compilers let a wave run through a short branch that none of its lanes takes; that is no arrival. */
void check_barrier_arrive(check_wave *wave)
{
    check_barrier_group *barrier = &wave->group->barrier;
    check_arrival *arrival = &barrier->arrivals[wave->index];
    arrival->lanes = emu_wave_active_lanes(wave->engine);
    arrival->instruction = wave->instruction;
    arrival->calls.depth = 0;
    if (wave->calls.depth)
        arrival->calls = wave->calls;
    barrier->arrived |= (uint64_t)(arrival->lanes != 0) << wave->index;
}

/* The lanes of a wave that are at the same barrier as `first`. */
static uint64_t lanes_with(const check_barrier_group *barrier, const check_arrival *first, unsigned wave)
{
    const check_arrival *arrival = &barrier->arrivals[wave];
    bool same = barrier->arrived >> wave & 1 && arrival->instruction->pc == first->instruction->pc &&
                check_calls_hash(&arrival->calls) == check_calls_hash(&first->calls);
    return same ? arrival->lanes : 0;
}

static check_place place_of(const check_group *group, unsigned wave, unsigned lane)
{
    const check_arrival *arrival = &group->barrier.arrivals[wave];
    return (check_place){arrival->instruction, &arrival->calls, group->view->index, wave, lane};
}

static void report(const check_group *group, unsigned first, unsigned items, unsigned absent_wave)
{
    const check_barrier_group *barrier = &group->barrier;
    const check_arrival *arrival = &barrier->arrivals[first];
    check_dispatch *dispatch = group->thread->dispatch;
    check_finding finding = {.place = place_of(group, first, check_first_bit(arrival->lanes))};
    check_tally *tally = check_count(dispatch, CHECK_BARRIER, &finding.place, 0, 1);
    if (!tally)
        return;

    unsigned present = 0;
    for (unsigned wave = 0; wave < group->view->waves; wave++)
        present += __builtin_popcountll(lanes_with(barrier, arrival, wave));
    uint64_t beside = lanes_with(barrier, arrival, absent_wave);
    check_text absent = check_format("local work-item %u does not",
                                     absent_wave * dispatch->view->lanes + check_first_bit(~beside));
    check_place elsewhere;
    if (!beside && barrier->arrived >> absent_wave & 1) {
        elsewhere = place_of(group, absent_wave, check_first_bit(barrier->arrivals[absent_wave].lanes));
        finding.other = &elsewhere;
        absent =
            check_format("another barrier is reached at %s", check_place_text(dispatch, &elsewhere).text);
    }
    const uint32_t *id = group->view->id;
    check_report(dispatch, tally, &finding,
                 "only %u of the %u work-items of workgroup (%u, %u, %u) reach this barrier\n"
                 "  reached at %s\n  %s",
                 present, items, id[0], id[1], id[2], check_place_text(dispatch, &finding.place).text,
                 absent.text);
}

void check_barrier_released(check_group *group)
{
    check_barrier_group *barrier = &group->barrier;
    const uint32_t *size = group->view->size;
    unsigned items = size[0] * size[1] * size[2], lanes = group->thread->dispatch->view->lanes;
    unsigned first = check_first_bit(barrier->arrived);
    for (unsigned wave = 0; barrier->arrived && wave < group->view->waves; wave++) {
        uint64_t members = check_low_bits(check_min(items - wave * lanes, lanes));
        if (members & ~lanes_with(barrier, &barrier->arrivals[first], wave)) {
            report(group, first, items, wave);
            break;
        }
    }
    barrier->arrived = 0;
}
