#include "emulator/engine/run/held.h"

#include "emulator/engine/handlers.h"
#include "emulator/engine/lower/program.h"
#include "emulator/engine/run/launch.h"

/* How far a wave's end is looked for, in steps along all paths together. */
#define FURTHEST_END 256

static bool commutes(emu_atomic operation)
{
    return operation == EMU_ATOMIC_ADD || operation == EMU_ATOMIC_SUB ||
           (operation >= EMU_ATOMIC_MIN_SIGNED && operation <= EMU_ATOMIC_XOR);
}

/* A fence orders nothing if no access follows it. */
static bool only_ends(const emu_wave *wave, uint64_t pc, int *steps_left)
{
    const emu_step *step = emu_program_step_at(wave->group->launch->program, pc, wave->mode);
    for (; --*steps_left > 0; step++) {
        emu_op op = step->op;
        if (op == EMU_OP_end_program)
            return true;
        if (op == EMU_OP_branch || op == EMU_OP_fall_through)
            return only_ends(wave, step->immediate, steps_left);
        bool is_harmless = op > EMU_OP_branch && op <= EMU_OP_branch_execnz
                               ? only_ends(wave, step->immediate, steps_left)
                               : emu_meaning_of(op) || op == EMU_OP_follow_exec || op == EMU_OP_fence;
        if (!is_harmless)
            return false;
    }
    return false;
}

void emu_find_whether_held(const emu_wave *wave, const emu_step *step)
{
    emu_instruction *instruction = step->instruction;
    bool is_held = step->transfer.result == EMU_REG_DISCARD && commutes(step->transfer.atomic) &&
                   only_ends(wave, instruction->pc + instruction->size, &(int){FURTHEST_END});
    instruction->holding = is_held ? EMU_HELD : EMU_NOT_HELD;
}
