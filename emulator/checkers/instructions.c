#include "emulator/checkers/instructions.h"

#include "emulator/checkers/state.h"

static void follow_event(check_wave *wave)
{
    check_fences_pass(&wave->race.fences, wave->site, wave->thread->has_facts, wave->time);
    switch (wave->site->event) {
    case CHECK_EVENT_CACHE:
        check_race_fence(wave);
        check_program_fence(wave);
        /* fall through */
    case CHECK_EVENT_MEMORY:
        wave->time++;
        check_wait_issue(wave);
        break;
    case CHECK_EVENT_WAIT:
        check_wait_complete(wave);
        check_program_wait(wave);
        break;
    case CHECK_EVENT_ARRIVAL:
        check_barrier_arrive(wave);
        check_race_arrive(wave);
        break;
    case CHECK_EVENT_GRID_BARRIER:
        check_grid_join(wave);
        break;
    case CHECK_EVENT_CALL:
        check_objects_enter(wave);
        check_calls_enter(wave);
        break;
    default:
        check_calls_jump(wave);
    }
}

__attribute__((noinline)) static void examine(check_wave *wave, emu_instruction *instruction,
                                              check_site *site)
{
    if (wave->race.unfinished)
        check_race_finish_access(wave);
    wave->instruction = instruction;
    wave->site = site = site ? site : check_site_of(wave, instruction);
    if (!check_hazard_passes(&wave->hazard, &site->hazard))
        check_hazard_instruction(wave);
    if (check_site_may_touch(site, &wave->wait.awaited))
        check_wait_uses(wave);
    if (site->alignment)
        check_alignment_instruction(wave);
    wave->lanes.meets_idle = (site->lanes_role || wave->lanes.is_woken) && check_lanes_instruction(wave);
    if (wave->lanes.meets_idle ||
        (wave->dispatch->follows_values && check_site_may_touch(site, &wave->uninitialised.tainted)))
        check_uninitialised_instruction(wave);
    wave->uninitialised.first_vectors_written |= site->first_vectors_written;
    if (site->event)
        follow_event(wave);
}

/* Most instructions are arithmetic on registers that have arrived and are defined, and end here. */
void check_before_instruction(void *state, emu_wave *engine, emu_instruction *instruction)
{
    (void)engine;
    check_wave *wave = state;
    check_site *site = atomic_load_explicit(&instruction->notes[check_note_index], memory_order_acquire);
    if (!site || !site->is_ordinary || wave->race.unfinished || wave->lanes.is_woken ||
        !check_hazard_passes(&wave->hazard, &site->hazard) ||
        check_site_may_touch(site, &wave->wait.awaited) ||
        (wave->uninitialised.taint && check_site_may_touch(site, &wave->uninitialised.tainted)))
        examine(wave, instruction, site);
    else
        wave->uninitialised.first_vectors_written |= site->first_vectors_written;
}
