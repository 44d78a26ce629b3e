/* What the checkers derive from a passage of translated code, once. */
#ifndef EMULATOR_CHECKERS_PASSAGES_SCRIPT_H
#define EMULATOR_CHECKERS_PASSAGES_SCRIPT_H

#include "emulator/checkers/site.h"

/* An instruction with an event. Its accesses are the passage's next. */
typedef struct check_cue {
    emu_instruction *instruction;
    check_site *site;
    uint8_t access_count;
    bool is_awaited; /* within the passage */
} check_cue;

typedef struct check_script {
    bool needs_interpreter; /* always: it may have a finding, or does something rare */
    uint32_t cue_count;
    uint64_t first_serial; /* each access of each script has its own */
    uint64_t first_vectors_written;
    uint64_t hazard_trigger, read_pairs; /* as in check_hazard_site */
    check_registers touched;
    check_wait_leeway leeway;
    check_cue cues[];
} check_script;

/* Changes the instruction at hand. */
const check_script *check_script_make(check_wave *wave, emu_passage *passage);

static inline const check_script *check_script_of(check_wave *wave, emu_passage *passage)
{
    const check_script *script = atomic_load_explicit(&passage->note, memory_order_acquire);
    return script ? script : check_script_make(wave, passage);
}

#endif
