/* What the checkers derive from an instruction, once. */
#ifndef EMULATOR_CHECKERS_SITE_H
#define EMULATOR_CHECKERS_SITE_H

#include "emulator/checkers/alignment.h"
#include "emulator/checkers/hazard/hazard.h"
#include "emulator/checkers/lanes.h"
#include "emulator/checkers/objects.h"
#include "emulator/checkers/race/intent.h"
#include "emulator/checkers/wait.h"

#define CHECK_SITE_WORDS 3

typedef enum check_event {
    CHECK_EVENT_NONE,
    CHECK_EVENT_MEMORY,
    CHECK_EVENT_CACHE,
    CHECK_EVENT_WAIT,
    CHECK_EVENT_ARRIVAL, /* at a barrier */
    CHECK_EVENT_GRID_BARRIER,
    CHECK_EVENT_CALL,
    CHECK_EVENT_JUMP, /* to an address in registers, which may be a return */
} check_event;

typedef enum check_answer { CHECK_NOT_ASKED, CHECK_NO, CHECK_YES } check_answer;

typedef struct check_site {
    /* The registers that it touches, as words of a check_registers. */
    uint64_t masks[CHECK_SITE_WORDS];
    uint8_t words[CHECK_SITE_WORDS];
    bool unlisted;    /* it may touch others too */
    bool indexes;     /* M0 chooses one of them */
    bool paired;      /* it makes two accesses to local memory */
    bool is_ordinary; /* it has neither an event nor a role for lanes */
    uint8_t event;
    uint8_t half_shift;             /* 16 for a load or store of a register's upper half */
    uint64_t first_vectors_written; /* of v0 to v63 */
    check_hazard_site hazard;

    uint64_t first_use; /* of a load's result, if that is near; else 0 */

    check_counting counting;
    uint8_t alignment;              /* a check_alignment */
    uint8_t lanes_role;             /* a check_lanes_role */
    _Atomic uint8_t lacks_fallback; /* a check_answer: whether DPP leaves its unserved lanes undefined */
    atomic_bool keeps_readers;      /* a load of local memory for which no earlier one can stand */
    _Atomic uint8_t intent;         /* a check_intent, found when it is first needed */
    _Atomic uint8_t leads_to_compare_swap; /* a check_answer */
    _Atomic uint8_t gather_score;
    atomic_bool plain; /* it is such that no compiler makes it of an atomic access */

    /* NULL without facts. A function's first instruction keeps the function, behind its site. */
    const check_function *function;
    const ht_facts_site *facts;
    const struct check_author *_Atomic author; /* outside any call */
} check_site;

/* Where sites are kept in emu_instruction.notes. */
extern unsigned check_note_index;

check_site *check_site_of(const check_wave *wave, emu_instruction *instruction);

static inline bool check_site_may_touch(const check_site *site, const check_registers *set)
{
    return ((set->words[site->words[0]] & site->masks[0]) | (set->words[site->words[1]] & site->masks[1]) |
            (set->words[site->words[2]] & site->masks[2]) | site->unlisted) != 0;
}

static inline ht_facts_atomicity check_site_atomicity(const check_site *site)
{
    return site->facts ? site->facts->atomicity : HT_FACTS_UNTOLD;
}

/* Of a load whose result goes straight to local memory. */
static inline bool check_goes_to_local(const check_site *site)
{
    return site->counting.result == EMU_REG_TRANSIT;
}

/* Whether the instruction after it may be the next to run. */
bool check_falls_through(const emu_instruction *instruction);

static inline bool check_is_branch(const emu_instruction *instruction)
{
    return instruction->opcode->class == EMU_CLASS_BRANCH ||
           instruction->opcode->class == EMU_CLASS_CONDITIONAL_BRANCH;
}

bool check_uses_any(const emu_instruction *instruction, emu_role role, const check_registers *set);
void check_registers_assign(check_registers *set, const emu_register_use *use, bool member);

/* Where a use starts, once M0 has been added. Out of range, it is the register that is named. */
unsigned check_use_first(const check_wave *wave, const emu_register_use *use);

#endif
