#include "emulator/checkers/passages/script.h"

#include "emulator/checkers/state.h"

#include <stdlib.h>

/* A passage reads no lane that is off, so a role that gathers has nothing to do in it. */
static bool needs_interpreter(const check_wave *wave)
{
    const check_site *site = wave->site;
    return site->indexes || site->lanes_role > CHECK_LANES_GATHERS || !check_alignment_is_certain(wave) ||
           site->event >= CHECK_EVENT_ARRIVAL;
}

static void add_instruction(check_script *script, check_wave *wave)
{
    const emu_instruction *instruction = wave->instruction;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++)
        check_registers_assign(&script->touched, use, true);
    script->needs_interpreter |= needs_interpreter(wave);
    script->first_vectors_written |= wave->site->first_vectors_written;
    script->read_pairs |= wave->site->hazard.read_pairs;
    script->hazard_trigger |= check_wants(wave, CHECK_HAZARD) ? check_hazard_trigger(wave) : 0;
    if (wave->site->event)
        script->cues[script->cue_count++] = (check_cue){wave->instruction, wave->site, 0, false};
}

static void count_accesses(check_script *script, const emu_passage *passage)
{
    check_cue *cue = script->cues;
    for (uint32_t i = 0; i < passage->access_count; i++) {
        while (cue->instruction != passage->accesses[i].instruction)
            cue++;
        cue->access_count++;
    }
}

/* Runs the counters of a wave that has nothing on its way. */
static void rehearse_waits(check_script *script, const check_wave *wave, const emu_passage *passage)
{
    check_wave *trial = check_allocate_zeroed(sizeof *trial);
    trial->dispatch = wave->dispatch;
    check_wait_rehearsal rehearsal = check_wait_begin_rehearsal(&script->leeway);
    for (uint32_t i = 0; i < passage->instruction_count; i++) {
        trial->site = check_site_of(wave, trial->instruction = passage->instructions[i]);
        script->needs_interpreter |= !check_wait_rehearse(trial, &rehearsal);
    }
    uint32_t time = 0;
    for (check_cue *cue = script->cues; cue < script->cues + script->cue_count; cue++)
        if (cue->site->event != CHECK_EVENT_WAIT)
            cue->is_awaited = check_wait_is_complete(trial, cue->site->counting.queue, ++time);
    free(trial);
}

const check_script *check_script_make(check_wave *wave, emu_passage *passage)
{
    static _Atomic uint64_t serials = 1;
    check_script *script =
        check_allocate_zeroed(sizeof *script + passage->instruction_count * sizeof *script->cues);
    script->first_serial = atomic_fetch_add(&serials, passage->access_count);
    for (uint32_t i = 0; i < passage->instruction_count; i++) {
        wave->site = check_site_of(wave, wave->instruction = passage->instructions[i]);
        add_instruction(script, wave);
    }
    count_accesses(script, passage);
    if (!script->needs_interpreter)
        rehearse_waits(script, wave, passage);

    void *present = NULL;
    if (atomic_compare_exchange_strong(&passage->note, &present, script))
        return script;
    free(script);
    return present;
}
