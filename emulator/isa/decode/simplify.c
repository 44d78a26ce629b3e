#include "emulator/isa/decode/simplify.h"

#include "emulator/isa/decode/builder.h"

#include <string.h>

/* How many instructions ahead a search looks. */
#define HORIZON 64

typedef struct block {
    emu_block_entry *entries;
    size_t count;
    emu_step *steps;
} block;

typedef struct registers {
    unsigned first, count;
} registers;

static const registers exec = {EMU_REG_EXEC, 2};

/* One bit for each of `wanted` that the instruction touches in a role from `least` to `most`. */
static unsigned touched(const emu_instruction *instruction, registers wanted, emu_role least, emu_role most)
{
    unsigned found = 0;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++)
        for (unsigned i = 0; i < wanted.count && use->role >= least && use->role <= most; i++)
            found |= (wanted.first + i - use->first < use->count) << i;
    return found;
}

static unsigned read_by(const emu_instruction *instruction, registers wanted)
{
    return touched(instruction, wanted, EMU_ROLE_READ, EMU_ROLE_READ_MASK) |
           touched(instruction, wanted, EMU_ROLE_WRITE_PART, EMU_ROLE_WRITE_PART);
}

static unsigned written_by(const emu_instruction *instruction, registers wanted)
{
    return touched(instruction, wanted, EMU_ROLE_WRITE, EMU_ROLE_WRITE_MASK);
}

/* Whether what follows the instruction is certain to run, with the registers that are listed. */
static bool is_plain(const emu_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->use_count; i++)
        if (instruction->uses[i].relative)
            return false;
    return instruction->unit != EMU_UNIT_BRANCH;
}

static bool is_dead_after(const block *code, size_t index, registers value)
{
    if (value.first >= EMU_REG_M0 && value.first < EMU_REG_V0)
        return value.count == 0;
    unsigned remaining = (1u << value.count) - 1;
    for (size_t i = index + 1; remaining && i < code->count && i <= index + HORIZON; i++) {
        const emu_instruction *next = code->entries[i].instruction;
        if (emu_starts_with(next->text, "s_endpgm"))
            return true;
        /* A vector register is overwritten only in the lanes that are active. */
        bool lanes_differ = value.first >= EMU_REG_V0 && (next->crosses_lanes || written_by(next, exec));
        if (!is_plain(next) || lanes_differ || read_by(next, value) & remaining)
            return false;
        remaining &= ~written_by(next, value);
    }
    return !remaining;
}

/* None, if the instruction has no such use or names `null`. */
static registers use_of(const emu_instruction *instruction, emu_role role)
{
    for (unsigned i = 0; i < instruction->use_count; i++)
        if (instruction->uses[i].role == role)
            return (registers){instruction->uses[i].first, instruction->uses[i].count};
    return (registers){0, 0};
}

/* The instruction's step, if it is this operation with no modifiers. */
static emu_step *sole_step(const block *code, size_t index, const char *operation)
{
    const emu_block_entry *entry = &code->entries[index];
    if (entry->step_count != 1 || strcmp(entry->instruction->operation[0], operation) != 0)
        return NULL;
    emu_step *step = &code->steps[entry->first_step];
    return step->run == emu_opcode_find(operation)->run ? step : NULL;
}

static void replace(emu_step *step, const char *operation)
{
    step->run = emu_opcode_find(operation)->run;
}

static bool mask_is_dead(const block *code, size_t index)
{
    return is_dead_after(code, index, use_of(code->entries[index].instruction, EMU_ROLE_WRITE_MASK));
}

/* None for a constant. */
static registers register_of(emu_operand operand)
{
    unsigned first = operand.stride ? EMU_REG_V0 : 0;
    size_t distance = operand.offset - emu_register_offset(first);
    return (registers){first + distance / (operand.stride ? sizeof(emu_row) : sizeof(emu_chunk)),
                       operand.in_wave != 0};
}

static bool is_kept(const block *code, size_t from, size_t to, registers value)
{
    for (size_t i = from; i < to; i++)
        if (written_by(code->entries[i].instruction, value) || !is_plain(code->entries[i].instruction))
            return false;
    return true;
}

/*
 * A 64-bit sum passes its carry through a scalar mask, which is slow to make and to spread again. The high
 * half can find it instead from the low sum and either addend.
 */
static void bypass_carry(const block *code, size_t low_index, emu_step *low)
{
    registers carry = use_of(code->entries[low_index].instruction, EMU_ROLE_WRITE_MASK);
    size_t index = low_index + 1;
    while (index < code->count && index < low_index + HORIZON &&
           !read_by(code->entries[index].instruction, carry))
        index++;
    emu_step *high = index < code->count ? sole_step(code, index, "v_addc_co_u32") : NULL;
    if (!high || high->sources[2].offset != low->mask_destination || carry.first >= EMU_REG_M0)
        return;

    const emu_instruction *reader = code->entries[index].instruction;
    registers sum = use_of(code->entries[low_index].instruction, EMU_ROLE_WRITE);
    emu_operand addend = low->sources[!is_kept(code, low_index, index, register_of(low->sources[0]))];
    bool only_use = !touched(reader, carry, EMU_ROLE_READ, EMU_ROLE_READ) &&
                    (high->mask_destination == low->mask_destination || is_dead_after(code, index, carry));
    if (!only_use || !is_kept(code, low_index, index, register_of(addend)) ||
        !is_kept(code, low_index, index, exec) || !is_kept(code, low_index + 1, index, sum) ||
        !is_kept(code, low_index + 1, index, carry))
        return;

    replace(low, "v_add_u32");
    replace(high, mask_is_dead(code, index) ? "helper_add_high" : "helper_add_high_with_carry");
    high->sources[2] = emu_register(sum.first);
    high->sources[3] = addend;
    for (size_t i = low_index + 1; i <= index; i++)
        code->entries[i].needs_previous = true;
}

/* Compilers use this instruction for 32-bit products too. */
static void narrow_product(const block *code, size_t index, emu_step *step)
{
    registers high = {use_of(code->entries[index].instruction, EMU_ROLE_WRITE).first + 1, 1};
    if (mask_is_dead(code, index))
        replace(step, is_dead_after(code, index, high) ? "helper_mad_low" : "helper_mad_wide");
}

void emu_simplify_block(emu_block_entry *entries, size_t count, emu_step *steps)
{
    const block code = {entries, count, steps};
    for (size_t i = 0; i < count; i++) {
        emu_step *sum = sole_step(&code, i, "v_add_co_u32"), *product = sole_step(&code, i, "v_mad_u64_u32");
        if (sum && mask_is_dead(&code, i))
            replace(sum, "v_add_u32");
        else if (sum)
            bypass_carry(&code, i, sum);
        else if (product)
            narrow_product(&code, i, product);
    }
}
