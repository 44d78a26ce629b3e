#include "emulator/checkers/accesses.h"
#include "emulator/checkers/passages/admit.h"
#include "emulator/checkers/state.h"

static bool suits_wave(const check_wave *wave, const check_script *script)
{
    const check_hazard_wave *hazard = &wave->hazard;
    return !(script->needs_interpreter | wave->lanes.is_woken | hazard->watch_count |
             (script->hazard_trigger & (hazard->read_pairs | script->read_pairs))) &&
           !(wave->uninitialised.taint &&
             check_registers_meet(&wave->uninitialised.tainted, &script->touched)) &&
           (!wave->wait.awaited_count || check_wait_is_within(&wave->wait, &script->leeway));
}

static inline void advance(check_wave *wave, check_play_thread *at, const check_moment *to,
                           bool with_counters)
{
    check_fences_wave *fences = &wave->race.fences;
    if (to->events != at->events) {
        uint32_t fenced = to->fenced_before[at->may_follow];
        fences->before = check_max(check_max(fences->before, fences->last_was_atomic ? wave->time : 0),
                                   fenced ? at->start + fenced : 0);
        fences->last_was_atomic = false;
        wave->time = at->start + to->time;
        wave->program.after_release = to->after_release ? to->after_release : wave->program.after_release;
        at->events = to->events;
    }
    if (with_counters) {
        check_wait_advance(&wave->wait, at->waits, &to->waits, at->script->operations, at->start);
        at->waits = &to->waits;
    }
}

static void play_access(check_wave *wave, check_admitted *access)
{
    if (access->is_run) {
        if (check_habit_record_run(access->habit, wave, access->cue->access, access->seen))
            return;
        check_admitted_measure(wave->thread->play.admission, access);
    }
    check_access *part = &access->part;
    bool is_quiet = part->kind == EMU_ACCESS_LOAD && !wave->instruction->coherent;
    if (part->region && part->region->kind == CHECK_REGION_OTHER)
        check_program_runtime_access(wave, &access->whole);
    else
        is_quiet = check_record_access(wave, part);
    check_habit_learn(access->habit, wave, part, access->seen, is_quiet);
    if (wave->race.watching)
        check_race_finish_watch(wave);
}

/*
 * Goes on up to the second store from here, which must find the first in memory. The counters matter to a
 * load only if another has gone straight to local memory.
 */
static void play(check_wave *wave, check_play_thread *at)
{
    const check_moment *counted = NULL;
    for (bool has_stored = false; at->next < at->end; at->next++) {
        const check_cue *cue = at->next->cue;
        bool stores =
            cue->access && cue->access->kind == EMU_ACCESS_STORE && cue->access->space != EMU_SPACE_PRIVATE;
        if (stores && has_stored)
            return;
        has_stored |= stores;
        counted = stores || wave->race.last_direct ? &cue->moment : NULL;
        advance(wave, at, &cue->moment, counted);
        wave->instruction = cue->instruction;
        wave->site = cue->site;
        if (!cue->access) {
            check_race_fence(wave);
            check_program_fence(wave);
        } else if (at->next->seen) {
            play_access(wave, at->next);
        }
    }
    const check_moment *end = &at->script->end;
    advance(wave, at, end, !counted || counted->events != end->events);
    wave->race.fences.may_follow = at->script->may_follow[at->may_follow];
}

bool check_enter_passage(void *state, emu_passage *passage, const emu_sighting *sightings)
{
    check_wave *wave = state;
    check_play_thread *at = &wave->thread->play;
    check_race_finish_access(wave);
    const check_script *script = check_script_of(wave, passage);
    if (!suits_wave(wave, script))
        return false;
    at->next = at->end = NULL;
    if (script->cue_count) {
        at->admission = at->admission ? at->admission : check_admission_new();
        at->next = at->admission->admitted;
        if (!(at->end = check_admit(wave, at->admission, script, passage->family, sightings)))
            return false;
    }
    wave->hazard.read_pairs |= script->read_pairs;
    wave->uninitialised.first_vectors_written |= script->first_vectors_written;
    if (script->end.events) {
        at->script = script;
        at->start = wave->time;
        at->events = 0;
        at->may_follow = wave->race.fences.may_follow;
        at->waits = NULL;
        play(wave, at);
    }
    return true;
}

void check_continue_passage(void *state)
{
    check_wave *wave = state;
    check_race_finish_access(wave);
    play(wave, &wave->thread->play);
}
