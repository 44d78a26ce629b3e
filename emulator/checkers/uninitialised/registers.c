/* Carries undefined bits from an instruction's sources to its results, and reports those that steer it. */
#include "emulator/checkers/uninitialised/taint.h"

#include <string.h>

#define MAX_ARRAY_REGISTERS 32
#define DECIDES "decides a branch"

/* What one part of an instruction is going to write. Both parts read before either writes. */
typedef struct effect {
    uint64_t lanes; /* in which `bits` is set */
    uint32_t bits[2][CHECK_MAX_LANES];
    uint64_t mask;
    bool scc;
    check_origin origin;
} effect;

static uint64_t all_lanes(const check_wave *wave)
{
    return check_low_bits(wave->dispatch->view->lanes);
}

static const emu_register_use *use_at(const check_wave *wave, int index)
{
    return &wave->instruction->uses[index];
}

static check_bits read_use(const check_wave *wave, const emu_register_use *use, unsigned lane)
{
    check_bits bits = {0};
    unsigned first = check_use_first(wave, use);
    for (unsigned i = 0; i < check_min(use->count, 2); i++) {
        bool scalar = first < EMU_REG_V0;
        uint64_t value = scalar ? emu_wave_scalar(wave->engine, first + i)
                                : emu_wave_vector(wave->engine, first + i)[lane];
        bits.value |= value << 32 * i;
        bits.undefined |= (uint64_t)check_tainted_bits(wave, first + i, scalar ? 0 : lane) << 32 * i;
    }
    return bits;
}

static check_bits read_source(const check_wave *wave, const check_source *source, unsigned lane)
{
    check_bits bits = source->use < 0 ? (check_bits){(int64_t)source->constant, 0}
                                      : read_use(wave, use_at(wave, source->use), lane);
    uint64_t field = check_low_bits(source->width);
    return (check_bits){((source->inverted ? ~bits.value : bits.value) >> source->shift) & field,
                        bits.undefined >> source->shift & field};
}

/* The lanes in which a use may have undefined bits. If it has any there, it becomes the origin. */
static uint64_t affected_lanes(const check_wave *wave, int index, uint64_t lanes, check_origin *origin)
{
    if (index < 0)
        return 0;
    const emu_register_use *use = use_at(wave, index);
    uint64_t affected = 0;
    for (unsigned reg = check_use_first(wave, use), end = reg + use->count; reg < end; reg++) {
        uint64_t own = check_tainted_lanes(wave, reg);
        own = (own && reg < EMU_REG_V0 ? UINT64_MAX : own) & lanes;
        if (own && (!origin->instruction || check_origin_of(wave, reg)->computed > origin->computed))
            *origin = *check_origin_of(wave, reg);
        affected |= own;
    }
    return affected;
}

static void note_outcome(const check_rule *rule, effect *result, unsigned lane, check_outcome outcome)
{
    uint64_t field = check_low_bits(rule->result_width), undefined = (outcome.undefined & field)
                                                                     << rule->result_shift;
    result->bits[0][lane] = (uint32_t)undefined;
    result->bits[1][lane] = undefined >> 32;
    result->lanes |= check_bit(lane);
    result->mask |= (uint64_t)(undefined != 0) << lane;
    result->scc = undefined && !(outcome.known_ones & field);
    result->origin.computed |= undefined && outcome.computed;
}

static void compute(const check_wave *wave, const check_rule *rule, uint64_t lanes, effect *result)
{
    uint64_t affected = affected_lanes(wave, rule->selector, lanes, &result->origin), shuffled = 0;
    for (unsigned i = 0; i < rule->source_count; i++) {
        uint64_t own = affected_lanes(wave, rule->sources[i].use, lanes, &result->origin);
        shuffled = i == 0 && rule->shuffles ? own : shuffled;
        affected |= own;
    }
    /* Whichever lane a shuffle reads, it gets the bits that are undefined in all. */
    uint64_t common = shuffled == lanes ? UINT64_MAX : 0;
    if (common)
        EACH_BIT(lane, lanes)
            common &= read_source(wave, &rule->sources[0], lane).undefined;

    check_bits selectors =
        rule->selector < 0 || !affected ? (check_bits){0} : read_use(wave, use_at(wave, rule->selector), 0);
    EACH_BIT(lane, affected) {
        check_bits sources[CHECK_MAX_SOURCES] = {0};
        for (unsigned i = 0; i < rule->source_count; i++)
            sources[i] = read_source(wave, &rule->sources[i], lane);
        sources[0].undefined = rule->shuffles ? common : sources[0].undefined;
        check_bits selector = {selectors.value >> lane & 1, selectors.undefined >> lane & 1};
        note_outcome(rule, result, lane, check_rule_apply(rule, sources, selector));
    }
}

/* The result's `lane` is a copy of another lane of a source, unless the choice of that lane is undefined. */
static void copy_lane(const check_wave *wave, const check_rule *rule, const check_source *source,
                      check_bits from, unsigned lane, effect *result)
{
    uint64_t last = wave->dispatch->view->lanes - 1;
    check_outcome outcome = {.undefined = read_source(wave, source, from.value & last).undefined};
    if (from.undefined & last)
        outcome = (check_outcome){UINT64_MAX, 0, true};
    note_outcome(rule, result, lane, outcome);
}

/* Returns the lanes that are written. */
static uint64_t move_between_lanes(const check_wave *wave, const check_rule *rule, uint64_t lanes,
                                   effect *result)
{
    const check_source *sources = rule->sources;
    for (unsigned i = 0; i < rule->source_count; i++)
        affected_lanes(wave, sources[i].use, all_lanes(wave), &result->origin);
    if (rule->flow == CHECK_FLOW_GATHER) {
        EACH_BIT(lane, lanes) {
            check_bits address = read_source(wave, &sources[0], lane);
            uint64_t from =
                (address.value + (uint16_t)wave->instruction->word) / 4 % wave->dispatch->view->lanes;
            if (lanes >> from & 1 || address.undefined)
                copy_lane(wave, rule, &sources[1], (check_bits){from, address.undefined / 4}, lane, result);
        }
        return lanes;
    }
    check_bits chosen = rule->flow == CHECK_FLOW_READ_FIRST_LANE ? (check_bits){check_first_bit(lanes), 0}
                                                                 : read_source(wave, &sources[1], 0);
    unsigned lane = rule->flow == CHECK_FLOW_WRITE_LANE ? chosen.value % wave->dispatch->view->lanes : 0;
    copy_lane(wave, rule, &sources[0], chosen, lane, result);
    return check_bit(lane);
}

/* Makes a result's field defined. */
static void overwrite(check_wave *wave, const emu_register_use *use, uint64_t lanes)
{
    uint32_t field = check_low_bits(__builtin_popcount(use->bytes) * 8) << check_first_bit(use->bytes) * 8;
    for (unsigned reg = check_use_first(wave, use), end = reg + use->count; reg < end; reg++) {
        uint64_t emptied = reg < EMU_REG_V0 ? 1 : lanes;
        if (use->role == EMU_ROLE_WRITE_PART)
            EACH_BIT(lane, emptied & check_tainted_lanes(wave, reg))
                if (wave->uninitialised.taint->bits[reg][lane] &= ~field)
                    emptied &= ~check_bit(lane);
        check_taint_clear(wave, reg, emptied);
    }
}

static void overwrite_results(check_wave *wave, uint64_t lanes)
{
    for (unsigned i = 0; i < wave->instruction->use_count; i++)
        if (use_at(wave, i)->role >= EMU_ROLE_WRITE)
            overwrite(wave, use_at(wave, i), lanes);
}

/* EXEC is never tainted: to write undefined bits there is already to branch on them. */
static void taint_mask(check_wave *wave, const emu_register_use *use, uint64_t bits,
                       const check_origin *origin)
{
    if (use->first / 2 == EMU_REG_EXEC / 2) {
        uint64_t lanes = bits << 32 * (use->first - EMU_REG_EXEC) & all_lanes(wave);
        check_place place = check_here(wave, check_first_bit(lanes));
        if (lanes)
            check_taint_report(wave, &place, DECIDES, origin, __builtin_popcountll(lanes));
        return;
    }
    for (unsigned i = 0; i < check_min(use->count, 2); i++)
        check_taint_add(wave, check_use_first(wave, use) + i, 1, &(uint32_t){bits >> 32 * i}, origin);
}

static void commit(check_wave *wave, const check_rule *rule, const effect *result)
{
    const emu_register_use *use = rule->result < 0 ? NULL : use_at(wave, rule->result);
    if (use && use->first < EMU_REG_V0)
        taint_mask(wave, use, (uint64_t)result->bits[1][0] << 32 | result->bits[0][0], &result->origin);
    else if (use)
        for (unsigned i = 0; i < check_min(use->count, 2); i++)
            check_taint_add(wave, check_use_first(wave, use) + i, result->lanes, result->bits[i],
                            &result->origin);
    if (rule->writes_scc)
        check_taint_add(wave, EMU_REG_SCC, 1, &(uint32_t){result->scc}, &result->origin);
    for (unsigned i = 0; rule->writes_mask && i < wave->instruction->use_count; i++)
        if (use_at(wave, i)->role == EMU_ROLE_WRITE_MASK)
            taint_mask(wave, use_at(wave, i), result->mask, &result->origin);
}

static void propagate(check_wave *wave, uint64_t active)
{
    const check_rule *rules = wave->site->rules;
    uint64_t lanes = wave->instruction->unit == EMU_UNIT_SCALAR_ALU ? 1 : active;
    effect effects[2];
    for (unsigned part = 0; part < 2; part++) {
        effect *result = &effects[part];
        result->lanes = result->mask = 0;
        result->origin = (check_origin){0};
        if (rules[part].flow >= CHECK_FLOW_READ_LANE)
            lanes = move_between_lanes(wave, &rules[part], lanes, result);
        else
            compute(wave, &rules[part], lanes, result);
    }
    overwrite_results(wave, lanes);
    for (unsigned part = 0; part < 2; part++)
        if (effects[part].mask)
            commit(wave, &rules[part], &effects[part]);
}

/* A test of VCC is decided by any bit that is known to be set. */
static void examine_branch(check_wave *wave, uint64_t active)
{
    for (unsigned i = 0; i < wave->instruction->use_count; i++) {
        const emu_register_use *use = use_at(wave, i);
        check_bits bits = read_use(wave, use, 0);
        if (use->role == EMU_ROLE_READ && !(bits.value & ~bits.undefined))
            for (unsigned reg = use->first; reg < use->first + use->count; reg++)
                check_taint_forbid(wave, reg, active, UINT32_MAX, DECIDES);
    }
}

static void examine_addresses(check_wave *wave, uint64_t active, bool only_index)
{
    for (unsigned i = 0; i < wave->instruction->use_count; i++) {
        const emu_register_use *use = use_at(wave, i);
        if (use->role == EMU_ROLE_ADDRESS && (!only_index || use->first == EMU_REG_M0) && active)
            for (unsigned reg = use->first; reg < use->first + use->count; reg++)
                check_taint_forbid(wave, reg, active, UINT32_MAX, "is used in an address");
    }
}

/*
 * Registers count as defined from the start. But one that is indexed stands for an element of a private
 * array, and so may those after it that nothing has written.
 */
static void examine_array(check_wave *wave, const emu_register_use *use)
{
    uint64_t *written = &wave->uninitialised.first_vectors_written;
    unsigned first = check_use_first(wave, use) - EMU_REG_V0,
             end = check_min(first + MAX_ARRAY_REGISTERS, 64);
    uint32_t bits[CHECK_MAX_LANES];
    memset(bits, 0xff, sizeof bits);
    for (unsigned index = first; index < end && !(*written >> index & 1); index++) {
        check_origin origin = {.instruction = wave->instruction,
                               .space = EMU_SPACE_PRIVATE,
                               .address = (EMU_REG_V0 + index - use->first) * 4,
                               .lane = check_first_bit(emu_wave_active_lanes(wave->engine)),
                               .in_registers = true};
        check_taint_add(wave, EMU_REG_V0 + index, all_lanes(wave), bits, &origin);
        *written |= check_bit(index);
    }
}

static void examine_indexing(check_wave *wave)
{
    for (unsigned i = 0; i < wave->instruction->use_count; i++)
        if (use_at(wave, i)->relative && use_at(wave, i)->first >= EMU_REG_V0 &&
            check_wants(wave, CHECK_UNINITIALISED))
            examine_array(wave, use_at(wave, i));
}

/* An exchange may pass on, as they are, the unwritten neighbours of a narrower variable. */
static void examine_atomic_operands(check_wave *wave, uint64_t active)
{
    const char *name = wave->instruction->operation[0];
    bool exchanges = strstr(name, "swap") || strstr(name, "xchg") || strstr(name, "cmpst");
    bool combines = !exchanges && (strstr(name, "atomic") || strstr(name, "_rtn"));
    for (unsigned i = 0; i < wave->instruction->use_count; i++) {
        const emu_register_use *use = use_at(wave, i);
        for (unsigned reg = use->first; use->role == EMU_ROLE_READ && reg < use->first + use->count; reg++)
            if (check_tainted_lanes(wave, reg) && (combines || check_origin_of(wave, reg)->computed))
                check_taint_forbid(wave, reg, active, UINT32_MAX, "is the operand of an atomic");
    }
}

void check_uninitialised_instruction(check_wave *wave)
{
    const emu_instruction *instruction = wave->instruction;
    uint64_t active = emu_wave_active_lanes(wave->engine);
    if (instruction->unit == EMU_UNIT_SCALAR_ALU || instruction->unit == EMU_UNIT_VECTOR_ALU ||
        instruction->crosses_lanes) {
        if (wave->site->indexes) {
            examine_addresses(wave, active, true);
            examine_indexing(wave);
        }
        propagate(wave, active);
        return;
    }
    if (instruction->unit == EMU_UNIT_BRANCH)
        examine_branch(wave, active);
    examine_addresses(wave, active, false);
    /* An atomic's result may replace its operand before the access is seen. */
    if (wave->site->counting.result_count)
        examine_atomic_operands(wave, active);
    overwrite_results(wave, active);
}
