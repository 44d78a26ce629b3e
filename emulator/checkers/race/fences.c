#include "emulator/checkers/state.h"

/* Without a compiler nothing moves an access, and the wave's size is the author's choice. */
void check_fences_begin_wave(check_wave *wave)
{
    bool is_compiled = wave->thread->has_facts || wave->thread->compiler;
    wave->race.fences = (check_fences_wave){
        .before = is_compiled && check_wants(wave, CHECK_RACE) ? 0 : UINT32_MAX, .may_follow = true};
}

/* The facts say of each access whether a fence can lie on the way from the last one, and to the next. */
static bool has_passed_fence(check_fences_wave *fences, const check_site *site, bool has_facts)
{
    bool may_follow = fences->may_follow;
    switch (site->event) {
    case CHECK_EVENT_MEMORY:
    case CHECK_EVENT_CALL:
        fences->may_follow = !site->facts || !site->facts->no_fence_after || site->event == CHECK_EVENT_CALL;
        return site->facts ? may_follow && !site->facts->no_fence_before : has_facts;
    case CHECK_EVENT_JUMP:
        fences->may_follow = true;
        return site->function ? may_follow && !site->function->facts->no_fence_before_return : false;
    case CHECK_EVENT_WAIT: /* all that is left of a barrier in a workgroup of one wave */
        return !has_facts && !site->counting.limits[EMU_COUNTER_LOCAL];
    default:
        return true;
    }
}

void check_fences_pass(check_fences_wave *fences, const check_site *site, bool has_facts, uint32_t time)
{
    if (has_passed_fence(fences, site, has_facts))
        fences->before = check_max(fences->before, time + 1);
    else if (fences->last_was_atomic)
        fences->before = check_max(fences->before, time);
    fences->last_was_atomic = false;
}
