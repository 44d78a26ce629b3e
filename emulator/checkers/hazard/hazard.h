/*
 * Finds instructions that follow another more closely than a rule allows. The paths after an instruction are
 * searched once, when it first runs. Only if one of them breaks a rule are waves watched from there, to see
 * whether they take it. So in correct code an instruction costs one test.
 */
#ifndef EMULATOR_CHECKERS_HAZARD_HAZARD_H
#define EMULATOR_CHECKERS_HAZARD_HAZARD_H

#include "emulator/checkers/basics.h"

#include <stdatomic.h>

#define CHECK_MAX_WATCHES 32

/* Both masks have a bit for each pair of scalar registers. */
typedef struct check_hazard_site {
    _Atomic uint64_t trigger; /* it needs a look if the wave has one of these in `read_pairs` */
    uint64_t read_pairs;
    uint64_t traits;
    atomic_bool searched;
} check_hazard_site;

/* A rule whose first instruction has run. */
typedef struct check_watch {
    const struct check_rule *rule;
    const emu_instruction *first;
    check_registers registers;
    uint16_t length, waited, needed;
    bool lacks_between, half_ended;
} check_watch;

typedef struct check_hazard_wave {
    uint64_t read_pairs; /* by vector instructions; the last bit is always set */
    unsigned watch_count;
    check_watch watches[CHECK_MAX_WATCHES];
} check_hazard_wave;

void check_hazard_derive(check_hazard_site *site, const emu_instruction *instruction);
void check_hazard_begin_wave(check_wave *wave);
void check_hazard_instruction(check_wave *wave);
/* That of the instruction at hand, once its paths have been searched. */
uint64_t check_hazard_trigger(const check_wave *wave);

/* Whether check_hazard_instruction has anything to do. */
static inline bool check_hazard_passes(check_hazard_wave *wave, const check_hazard_site *site)
{
    wave->read_pairs |= site->read_pairs;
    return !((atomic_load_explicit(&site->trigger, memory_order_relaxed) & wave->read_pairs) |
             wave->watch_count);
}

#endif
