#include "emulator/checkers/state.h"
#include "emulator/engine/handlers.h"
#include "emulator/engine/watching.h"

static bool keeps_where_unserved(const emu_instruction *instruction)
{
    emu_class class = instruction->opcode->class;
    return instruction->decoded.dpp.rule || class == EMU_CLASS_PERMUTE_IN_ROW ||
           class == EMU_CLASS_PERMUTE_ACROSS_ROWS;
}

static bool is_exec(const emu_term *term)
{
    return term->kind == EMU_TERM_REGISTER && term->reg == EMU_REG_EXEC;
}

/* With bound_ctrl or fi the program says what it wants of such lanes. */
check_lanes_role check_lanes_role_of(const emu_instruction *instruction)
{
    const emu_decoded *in = &instruction->decoded;
    if (keeps_where_unserved(instruction))
        return in->dpp.zero_missing || in->dpp.fetch_inactive || !emu_is_vector_register(&in->result)
                   ? CHECK_LANES_NONE
                   : CHECK_LANES_GATHERS;
    switch (in->opcode->id) {
    case EMU_OPCODE_ds_bpermute_b32:
    case EMU_OPCODE_ds_swizzle_b32:
    case EMU_OPCODE_v_readlane_b32:
        return CHECK_LANES_GATHERS;
    case EMU_OPCODE_v_writelane_b32:
        return CHECK_LANES_WRITES_ONE;
    case EMU_OPCODE_s_or_saveexec_b32:
    case EMU_OPCODE_s_or_saveexec_b64:
    case EMU_OPCODE_s_xor_saveexec_b32:
    case EMU_OPCODE_s_xor_saveexec_b64:
        return in->sources[0].kind == EMU_TERM_CONSTANT ? CHECK_LANES_WAKES_ALL : CHECK_LANES_NONE;
    case EMU_OPCODE_s_not_b32:
    case EMU_OPCODE_s_not_b64:
        return is_exec(&in->result) && is_exec(&in->sources[0]) ? CHECK_LANES_INVERTS : CHECK_LANES_NONE;
    default:
        return CHECK_LANES_NONE;
    }
}

static void note_results(check_wave *wave)
{
    const emu_instruction *instruction = wave->instruction;
    wave->lanes.has_whole_wave = true;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++) {
        if (use->role >= EMU_ROLE_WRITE && use->first >= EMU_REG_V0)
            check_registers_assign(&wave->lanes.whole_wave, use, true);
        if (use->role >= EMU_ROLE_WRITE && use->first == EMU_REG_EXEC)
            wave->lanes.is_woken = false;
    }
}

/* The compiler's list has a word for each instruction that may keep its result, in the function's order. */
static bool compiler_left_result_undefined(const check_wave *wave)
{
    const check_function *function = wave->site->function;
    if (!function)
        return false;
    uint32_t count = 0, own = 0;
    const emu_instruction *each;
    for (uint64_t pc = function->address; pc < function->address + function->facts->size &&
                                          (each = emu_wave_instruction_at(wave->engine, pc))->size;
         pc += each->size) {
        own = pc == wave->instruction->pc ? count : own;
        count += keeps_where_unserved(each);
    }
    check_list undefined = check_function_list(function, function->facts->undefined_fallbacks);
    return undefined.count == count && undefined.items[own];
}

/* What a lane keeps is usually a value that the program put there for the purpose. */
static bool keeps_by_chance(check_wave *wave)
{
    check_site *site = wave->site;
    if (site->lacks_fallback == CHECK_NOT_ASKED)
        site->lacks_fallback = compiler_left_result_undefined(wave) ? CHECK_YES : CHECK_NO;
    unsigned result = wave->instruction->decoded.result.reg - EMU_REG_V0;
    return site->lacks_fallback == CHECK_YES ||
           (result < 64 && !(wave->uninitialised.first_vectors_written >> result & 1));
}

static bool may_gather_from_idle(check_wave *wave)
{
    const emu_instruction *instruction = wave->instruction;
    uint64_t active = emu_wave_active_lanes(wave->engine);
    if (!active || active == check_low_bits(instruction->lanes))
        return false;
    if (instruction->opcode->class == EMU_CLASS_READ_LANE)
        return !check_registers_have(&wave->lanes.whole_wave, instruction->decoded.sources[0].reg);
    return !keeps_where_unserved(instruction) || keeps_by_chance(wave);
}

bool check_lanes_instruction(check_wave *wave)
{
    check_lanes_role role = wave->site->lanes_role;
    bool was_woken = wave->lanes.is_woken;
    if (was_woken || role == CHECK_LANES_WRITES_ONE)
        note_results(wave);
    wave->lanes.is_woken |= role == CHECK_LANES_WAKES_ALL || (role == CHECK_LANES_INVERTS && !was_woken);
    return role == CHECK_LANES_GATHERS && may_gather_from_idle(wave);
}

/* The step is asked where its values would come from if it could read every lane. */
check_idle_sources check_lanes_find_idle(check_wave *wave, const emu_step *step)
{
    _Alignas(EMU_CHUNK_BYTES) static const uint32_t yes[EMU_CHUNK] = {1};
    emu_step trial = *step;
    emu_lane_map map;
    if (step->op == EMU_OP_permute_backward) {
        trial.sources[3] = (emu_operand){.offset = (intptr_t)yes};
    } else if (step->op == EMU_OP_shuffle_lanes || step->op == EMU_OP_permute_rows) {
        map = *(const emu_lane_map *)step->immediate;
        map.fetch_inactive = true;
        trial.immediate = (intptr_t)&map;
    } else if (step->op != EMU_OP_read_lane) {
        return (check_idle_sources){0};
    }
    emu_route route;
    emu_find_route(wave->engine, &trial, &route);

    check_idle_sources idle = {.keeps_result = keeps_where_unserved(wave->instruction)};
    uint64_t active = emu_wave_active_lanes(wave->engine);
    EACH_BIT(lane, route.to_scalar ? 1 : active & (idle.keeps_result ? map.enabled : active))
        if (route.from[lane] >= 0 && !(active >> route.from[lane] & 1))
            idle.lanes |= check_bit(lane);
    idle.first_source = route.from[check_first_bit(idle.lanes)];
    return idle;
}
