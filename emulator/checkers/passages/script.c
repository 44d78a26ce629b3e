/* A passage is rehearsed on a wave of its own, by the functions that follow the interpreter's. */
#include "emulator/checkers/passages/script.h"

#include "emulator/checkers/state.h"

#include <stdlib.h>

typedef struct rehearsal {
    check_script *script;
    check_wave wave;
    check_fences_wave fences[2]; /* by `may_follow` at the start */
    check_moment now;
    const emu_access *access, *end;
} rehearsal;

/* A passage reads no lane that is off, so a role that gathers has nothing to do in it. */
static bool needs_interpreter(const check_wave *wave)
{
    const check_site *site = wave->site;
    return site->indexes || site->lanes_role > CHECK_LANES_GATHERS || !check_alignment_is_certain(wave) ||
           site->event >= CHECK_EVENT_ARRIVAL;
}

static void rehearse_event(rehearsal *trial)
{
    check_wave *wave = &trial->wave;
    check_moment *now = &trial->now;
    for (unsigned start = 0; start < 2; start++) {
        check_fences_pass(&trial->fences[start], wave->site, wave->thread->has_facts, wave->time);
        now->fenced_before[start] = trial->fences[start].before;
    }
    if (wave->site->event == CHECK_EVENT_WAIT)
        check_program_wait(wave);
    else
        wave->time++;
    now->events++;
    now->time = wave->time;
    now->after_release = wave->program.after_release;
    check_wait_rehearse_event(wave, &now->waits, trial->script->operations);
}

static void add_cue(rehearsal *trial, const emu_access *access)
{
    check_script *script = trial->script;
    const check_wave *wave = &trial->wave;
    check_cue *cue = &script->cues[script->cue_count++];
    *cue = (check_cue){wave->instruction, wave->site, access,
                       wave->site->paired && cue > script->cues && cue[-1].site == wave->site, trial->now};
}

static void rehearse(rehearsal *trial)
{
    check_script *script = trial->script;
    check_wave *wave = &trial->wave;
    const emu_instruction *instruction = wave->instruction;
    if ((script->needs_interpreter =
             needs_interpreter(wave) || !check_wait_rehearse_uses(wave, &script->leeway)))
        return;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++)
        check_registers_assign(&script->touched, use, true);
    script->first_vectors_written |= wave->site->first_vectors_written;
    script->read_pairs |= wave->site->hazard.read_pairs;
    script->hazard_trigger |= check_wants(wave, CHECK_HAZARD) ? check_hazard_trigger(wave) : 0;
    if (wave->site->event)
        rehearse_event(trial);
    if (wave->site->event == CHECK_EVENT_CACHE)
        add_cue(trial, NULL);
    while (trial->access < trial->end && trial->access->instruction == instruction)
        add_cue(trial, trial->access++);
}

static check_script *allocate_script(const check_wave *wave, const emu_passage *passage)
{
    size_t events = 0, cues = passage->access_count;
    for (uint32_t i = 0; i < passage->instruction_count; i++) {
        check_event event = check_site_of(wave, passage->instructions[i])->event;
        events += event == CHECK_EVENT_MEMORY || event == CHECK_EVENT_CACHE;
        cues += event == CHECK_EVENT_CACHE;
    }
    check_script *script = check_allocate_zeroed(sizeof *script + cues * sizeof *script->cues +
                                                 EMU_COUNTER_COUNT * events * sizeof(check_operation));
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
        script->operations[id] = (check_operation *)(script->cues + cues) + id * events;
    script->needs_interpreter = cues > CHECK_MAX_CUES;
    return script;
}

const check_script *check_script_make(check_wave *wave, emu_passage *passage)
{
    static _Atomic uint64_t serials = 1;
    check_script *script = allocate_script(wave, passage);
    rehearsal *trial = check_allocate(sizeof *trial);
    *trial = (rehearsal){script,
                         {.engine = wave->engine, .dispatch = wave->dispatch, .thread = wave->thread},
                         .fences[1].may_follow = true,
                         .access = passage->accesses,
                         .end = passage->accesses + passage->access_count};
    check_wait_begin_rehearsal(&trial->wave, &trial->now.waits);
    for (uint32_t i = 0; i < passage->instruction_count && !script->needs_interpreter; i++) {
        trial->wave.site = check_site_of(wave, trial->wave.instruction = passage->instructions[i]);
        rehearse(trial);
    }
    check_wait_end_rehearsal(&trial->now.waits, script->operations);
    script->end = trial->now;
    for (unsigned start = 0; start < 2; start++)
        script->may_follow[start] = trial->fences[start].may_follow;
    script->first_serial = atomic_fetch_add(&serials, script->cue_count);
    free(trial);

    void *present = NULL;
    if (atomic_compare_exchange_strong(&passage->note, &present, script))
        return script;
    free(script);
    return present;
}
