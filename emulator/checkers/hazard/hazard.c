#include "emulator/checkers/hazard/rules.h"
#include "emulator/checkers/state.h"

/* How far a rule without wait states is followed, and along how many paths it is searched for. */
#define MAX_LENGTH 128
#define MAX_PATHS 32

#define ALWAYS (UINT64_C(1) << 63)
#define HARDWARE_REGISTER_BITS 63

typedef enum outcome { GOES_ON, ENDED, BROKEN } outcome;

static uint64_t pairs_of(const check_registers *set)
{
    uint64_t pairs = 0;
    for (unsigned word = 0; word < 2; word++)
        EACH_BIT(bit, set->words[word] & check_low_bits(EMU_REG_TTMP - word * 64))
            pairs |= check_bit(word * 32 + bit / 2);
    return pairs;
}

void check_hazard_derive(check_hazard_site *site, const emu_instruction *instruction)
{
    site->trigger = ALWAYS;
    site->traits = check_traits_of(instruction);
    if (site->traits & CHECK_IS(VALU)) {
        check_registers sources = check_operands_of(instruction, CHECK_OPERANDS_SOURCES);
        site->read_pairs = pairs_of(&sources);
    }
}

void check_hazard_begin_wave(check_wave *wave)
{
    wave->hazard.read_pairs = ALWAYS;
    wave->hazard.watch_count = 0;
}

static bool fits(const check_party *party, uint64_t traits)
{
    return traits & party->any && !(traits & party->but);
}

/* EMU_REG_END if they have none in common. */
static unsigned first_common(const check_registers *a, const check_registers *b)
{
    for (unsigned word = 0; word < EMU_REG_END / 64; word++)
        if (a->words[word] & b->words[word])
            return word * 64 + check_first_bit(a->words[word] & b->words[word]);
    return EMU_REG_END;
}

/* Keeps the watch on those of its registers that are, or are not, in the set. False if that leaves none. */
static bool narrow(check_watch *watch, const check_registers *set, bool inside)
{
    uint64_t left = 0;
    for (unsigned word = 0; word < EMU_REG_END / 64; word++)
        left |= watch->registers.words[word] &= inside ? set->words[word] : ~set->words[word];
    return left || !watch->rule->first.operands;
}

static check_registers registers_of(const check_rule *rule, uint64_t read_pairs)
{
    check_registers set = {0};
    for (unsigned word = rule->from / 64; word * 64 < rule->to; word++)
        set.words[word] = check_low_bits(rule->to - word * 64) &
                          ~check_low_bits(rule->from - check_min(rule->from, word * 64));
    if (rule->after_vector_read)
        EACH_BIT(pair, ~read_pairs)
            set.words[pair / 32] &= ~(UINT64_C(3) << pair % 32 * 2);
    return set;
}

static bool applies(const check_rule *rule, const check_wave *wave)
{
    const emu_instruction *first = wave->instruction;
    unsigned compiler = wave->thread->compiler;
    return rule->sets & first->chip->instruction_set && fits(&rule->first, wave->site->hazard.traits) &&
           (!rule->lanes || rule->lanes == first->lanes) && (!compiler || compiler >= rule->since);
}

/* False if the instruction at hand does not start the rule. */
static bool begin_watch(const check_wave *wave, const check_rule *rule, uint64_t read_pairs,
                        check_watch *watch)
{
    if (!applies(rule, wave))
        return false;
    bool is_timed = rule->waits[0] || rule->waits[1] || rule->waits[2];
    unsigned column = is_timed && !(rule->first.any & ~CHECK_IS_MATRIX)
                          ? check_first_bit(check_matrix_passes(wave->instruction)) - 1
                          : 0;
    *watch = (check_watch){.rule = rule,
                           .first = wave->instruction,
                           .registers = check_operands_of(wave->instruction, rule->first.operands),
                           .needed = is_timed ? rule->waits[column] : UINT16_MAX,
                           .lacks_between = rule->between.any};
    check_registers concerned = registers_of(rule, read_pairs);
    return watch->needed && narrow(watch, &concerned, true);
}

static unsigned bytes_used(const emu_instruction *instruction, unsigned reg, bool written)
{
    unsigned bytes = 0;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++)
        if (reg - use->first < use->count && (use->role >= EMU_ROLE_WRITE) == written)
            bytes |= use->bytes;
    return bytes;
}

static bool are_related(check_relation relation, const emu_instruction *earlier, const emu_instruction *later)
{
    const emu_decoded *first = &earlier->decoded, *second = &later->decoded;
    bool same_addend =
        second->sources[2].reg == first->result.reg && second->sources[2].count == first->result.count;
    switch (relation) {
    case CHECK_SAME_ADDEND:
        return same_addend;
    case CHECK_OTHER_ADDEND:
        return !same_addend;
    case CHECK_OTHER_OPCODE:
        return first->opcode != second->opcode;
    case CHECK_SAME_HALF:
        return first->result.count > 1 ||
               bytes_used(earlier, first->result.reg, true) & bytes_used(later, first->result.reg, false);
    case CHECK_SAME_HARDWARE_REGISTER:
        return !((first->immediate ^ second->immediate) & HARDWARE_REGISTER_BITS);
    default:
        return true;
    }
}

/* If the instruction is that party to the rule, the watch is left with the registers that make it so. */
static bool takes_part(check_watch *watch, const check_party *party, const emu_instruction *instruction,
                       uint64_t traits)
{
    if (!fits(party, traits))
        return false;
    check_registers operands = check_operands_of(instruction, party->operands);
    return !party->operands ||
           (first_common(&watch->registers, &operands) != EMU_REG_END && narrow(watch, &operands, true));
}

static unsigned wait_states_of(const check_rule *rule, const emu_instruction *instruction, uint64_t traits)
{
    if (rule->counts_valu)
        return (traits & CHECK_IS(VALU)) != 0;
    return instruction->opcode->id == EMU_OPCODE_s_nop ? (instruction->decoded.immediate & 15) + 1 : 1;
}

/* A register that is written again is the new writer's concern. Hardware follows VCC as one. */
static bool outlasts_results(check_watch *watch, const emu_instruction *instruction)
{
    const uint64_t vcc = UINT64_C(3) << EMU_REG_VCC % 64;
    check_registers results = check_operands_of(instruction, CHECK_OPERANDS_REPLACED);
    results.words[EMU_REG_VCC / 64] |= results.words[EMU_REG_VCC / 64] & vcc ? vcc : 0;
    return narrow(watch, &results, false);
}

/* No compiler looks past a call or a return, which take longer than any rule asks. */
static outcome advance(check_watch *watch, const emu_instruction *instruction, uint64_t traits)
{
    const check_rule *rule = watch->rule;
    if (!watch->lacks_between && are_related(rule->relation, watch->first, instruction) &&
        takes_part(watch, &rule->second, instruction, traits))
        return BROKEN;
    if (traits & rule->ended_by || (traits & rule->ended_by_two && watch->half_ended) ||
        !(check_falls_through(instruction) || instruction->opcode->class == EMU_CLASS_BRANCH))
        return ENDED;
    watch->half_ended |= (traits & rule->ended_by_two) != 0;
    watch->waited += wait_states_of(rule, instruction, traits);
    if (watch->waited >= watch->needed || ++watch->length == MAX_LENGTH)
        return ENDED;
    if (watch->lacks_between && takes_part(watch, &rule->between, instruction, traits)) {
        watch->lacks_between = false;
        return GOES_ON;
    }
    return outlasts_results(watch, instruction) ? GOES_ON : ENDED;
}

typedef struct path {
    uint64_t pc;
    check_watch watch;
} path;

/* The paths are taken in the order of their branches, so the first to a place is about the shortest. */
static bool is_known(const path *paths, unsigned count, const path *fresh)
{
    for (const path *each = paths; each < paths + count; each++)
        if (each->pc == fresh->pc && each->watch.waited <= fresh->watch.waited &&
            each->watch.lacks_between == fresh->watch.lacks_between)
            return true;
    return false;
}

static bool may_be_broken(const check_wave *wave, const check_watch *start)
{
    path paths[MAX_PATHS];
    paths[0] = (path){start->first->pc + start->first->size, *start};
    for (unsigned next = 0, count = 1; next < count; next++)
        for (path way = paths[next];;) {
            emu_instruction *each = emu_wave_instruction_at(wave->engine, way.pc);
            outcome found = advance(&way.watch, each, check_site_of(wave, each)->hazard.traits);
            if (found == BROKEN)
                return true;
            if (found == ENDED)
                break;
            way.pc = emu_branch_target(each);
            if (check_is_branch(each) && count < MAX_PATHS && !is_known(paths, count, &way))
                paths[count++] = way;
            if (!check_falls_through(each))
                break;
            way.pc = each->pc + each->size;
        }
    return false;
}

static uint64_t find_trigger(const check_wave *wave)
{
    if (!check_falls_through(wave->instruction))
        return 0;
    uint64_t trigger = 0;
    check_watch watch;
    for (const check_rule *rule = check_rules; rule < check_rules + check_rule_count; rule++)
        if (begin_watch(wave, rule, UINT64_MAX, &watch) && may_be_broken(wave, &watch))
            trigger |= rule->after_vector_read ? pairs_of(&watch.registers) : ALWAYS;
    return trigger;
}

static check_text remedy_of(const check_watch *watch)
{
    const check_rule *rule = watch->rule;
    if (rule->fix)
        return check_format("too soon; `%s` before it would cover it", rule->fix);
    unsigned missing = watch->needed - watch->waited;
    check_text nops = missing > 16 ? check_format("`s_nop 15` and `s_nop %u`", missing - 17)
                                   : check_format("`s_nop %u`", missing - 1);
    return check_format("after %u wait state%s instead of %u; %s before it would cover it", watch->waited,
                        watch->waited == 1 ? "" : "s", watch->needed, nops.text);
}

static void report(check_wave *wave, const check_watch *watch)
{
    unsigned lane = check_first_bit(emu_wave_active_lanes(wave->engine));
    check_place first = check_earlier(wave, watch->first, lane);
    check_finding finding = {.place = check_here(wave, lane), .other = &first};
    check_tally *tally = check_count(wave->dispatch, CHECK_HAZARD, &finding.place, 0, 1);
    if (!tally)
        return;
    unsigned reg = first_common(&watch->registers, &watch->registers);
    check_text name =
        reg == EMU_REG_END ? (check_text){""} : check_format(" (%s)", check_register_name(reg).text);
    check_report(wave->dispatch, tally, &finding, "%s%s %s\n  at %s\n  after %s", watch->rule->text,
                 name.text, remedy_of(watch).text, check_place_text(wave->dispatch, &finding.place).text,
                 check_place_text(wave->dispatch, &first).text);
}

/* After a finding the wave is treated as if it had waited, so that one missing wait is one finding. */
static void advance_watches(check_wave *wave)
{
    check_hazard_wave *state = &wave->hazard;
    check_watch worst = {0};
    unsigned kept = 0;
    for (check_watch *watch = state->watches; watch < state->watches + state->watch_count; watch++) {
        outcome found = advance(watch, wave->instruction, wave->site->hazard.traits);
        if (found == GOES_ON)
            state->watches[kept++] = *watch;
        else if (found == BROKEN && watch->needed - watch->waited > worst.needed - worst.waited)
            worst = *watch;
    }
    state->watch_count = worst.rule ? 0 : kept;
    if (worst.rule)
        report(wave, &worst);
}

uint64_t check_hazard_trigger(const check_wave *wave)
{
    check_hazard_site *site = &wave->site->hazard;
    if (!site->searched) {
        site->trigger = find_trigger(wave);
        site->searched = true;
    }
    return site->trigger;
}

void check_hazard_instruction(check_wave *wave)
{
    check_hazard_wave *state = &wave->hazard;
    advance_watches(wave);
    uint64_t trigger = check_hazard_trigger(wave);
    for (const check_rule *rule = check_rules;
         trigger & state->read_pairs && rule < check_rules + check_rule_count; rule++)
        if (state->watch_count < CHECK_MAX_WATCHES)
            state->watch_count +=
                begin_watch(wave, rule, state->read_pairs, &state->watches[state->watch_count]);
}
