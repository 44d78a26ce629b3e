/* What the checkers derive from a passage of translated code, once. */
#ifndef EMULATOR_CHECKERS_PASSAGES_SCRIPT_H
#define EMULATOR_CHECKERS_PASSAGES_SCRIPT_H

#include "emulator/checkers/passages/waits.h"
#include "emulator/checkers/site.h"

/* What a passage's events have done to a wave by some point. Times count from the passage's start. */
typedef struct check_moment {
    uint32_t events, time;
    uint32_t fenced_before[2]; /* or 0; by `may_follow` at the start */
    uint64_t after_release;    /* or 0 */
    check_wait_progress waits;
} check_moment;

/* One access, or else an instruction that controls caches. */
typedef struct check_cue {
    emu_instruction *instruction;
    check_site *site;
    const emu_access *access;
    bool is_second_half;
    check_moment moment;
} check_cue;

typedef struct check_script {
    bool needs_interpreter; /* always: it may have a finding, or does something rare */
    bool may_follow[2];     /* at its end, by the same at its start */
    uint32_t cue_count;
    uint64_t first_serial; /* each cue of each script has its own */
    uint64_t first_vectors_written;
    uint64_t hazard_trigger, read_pairs; /* as in check_hazard_site */
    check_moment end;
    check_operation *operations[EMU_COUNTER_COUNT]; /* all that it issues */
    check_registers touched;
    check_wait_leeway leeway;
    check_cue cues[];
} check_script;

#define CHECK_MAX_CUES 96

/* Changes the instruction at hand. */
const check_script *check_script_make(check_wave *wave, emu_passage *passage);

static inline const check_script *check_script_of(check_wave *wave, emu_passage *passage)
{
    const check_script *script = atomic_load_explicit(&passage->note, memory_order_acquire);
    return script ? script : check_script_make(wave, passage);
}

#endif
