#include "emulator/checkers/accesses.h"
#include "emulator/checkers/instructions.h"
#include "emulator/checkers/passages/admit.h"
#include "emulator/checkers/state.h"

static bool suits_wave(const check_wave *wave, const check_script *script)
{
    const check_hazard_wave *hazard = &wave->hazard;
    return !(script->needs_interpreter | wave->lanes.is_woken | hazard->watch_count |
             (script->hazard_trigger & (hazard->read_pairs | script->read_pairs))) &&
           !(wave->uninitialised.taint &&
             check_registers_meet(&wave->uninitialised.tainted, &script->touched)) &&
           (!wave->wait.awaited_count || check_wait_is_within(wave, &script->leeway));
}

static void play_access(check_wave *wave, check_admitted *access)
{
    check_access *part = &access->part;
    bool is_runtimes = part->region && part->region->kind == CHECK_REGION_OTHER;
    if (is_runtimes)
        check_program_runtime_access(wave, &access->whole);
    if (is_runtimes ? part->kind == EMU_ACCESS_LOAD && !wave->instruction->coherent
                    : check_record_access(wave, part))
        check_habit_note_quiet(access);
    if (wave->race.watching)
        check_race_finish_watch(wave);
}

/* Goes on up to the second store from here, which must find the first in memory. */
static void play(check_wave *wave, check_play_thread *at)
{
    for (bool has_stored = false;; at->cue++) {
        for (; at->access < at->cue_end; at->access++) {
            check_admitted *access = &at->admission->accesses[at->access];
            bool stores = at->passage->accesses[at->access].kind == EMU_ACCESS_STORE;
            if (stores && has_stored)
                return;
            has_stored |= stores;
            if (wave->instruction->unit == EMU_UNIT_FLAT_MEMORY && at->sightings[at->access].lanes)
                check_wait_flat_access(wave, EMU_SPACE_GLOBAL);
            if (access->part.lanes)
                play_access(wave, access);
        }
        if (at->cue == at->end)
            return;
        wave->instruction = at->cue->instruction;
        wave->site = at->cue->site;
        wave->wait.is_sure_to_await = at->cue->is_awaited;
        check_follow_event(wave);
        wave->wait.is_sure_to_await = false;
        at->cue_end += at->cue->access_count;
    }
}

bool check_enter_passage(void *state, emu_passage *passage, const emu_sighting *sightings)
{
    check_wave *wave = state;
    check_play_thread *at = &wave->thread->play;
    check_race_finish_access(wave);
    const check_script *script = check_script_of(wave, passage);
    if (!suits_wave(wave, script))
        return false;
    if (passage->access_count) {
        at->admission = at->admission ? at->admission : check_admission_new();
        if (!check_admit(wave, at->admission, script, passage, sightings))
            return false;
    }
    wave->hazard.read_pairs |= script->read_pairs;
    wave->uninitialised.first_vectors_written |= script->first_vectors_written;
    if (script->cue_count) {
        *at = (check_play_thread){
            at->admission, script->cues, script->cues + script->cue_count, passage, sightings, 0, 0};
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
