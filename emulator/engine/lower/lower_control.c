/* Branches, calls, barriers, fences, modes, messages and hardware registers. */
#include "emulator/engine/lower/lower.h"

enum { TRAP_ASSERT = 2, TRAP_DEBUG = 3 };
enum {
    MESSAGE_INTERRUPT = 1,
    MESSAGE_FREE_REGISTERS = 3,
    MESSAGE_GET_DOORBELL = 128,
    MESSAGE_GET_REALTIME = 131,
    MESSAGE_GET_ENGINE = 135,
};
enum {
    HARDWARE_MODE = 1,
    HARDWARE_ID = 4,
    HARDWARE_APERTURES = 15,
    HARDWARE_DIE_ID = 20,
    HARDWARE_FLAT_SCRATCH_LOW = 20,
    HARDWARE_FLAT_SCRATCH_HIGH = 21,
    HARDWARE_ID1 = 23,
    HARDWARE_ID2 = 24,
    HARDWARE_CYCLES_LOW = 29,
    HARDWARE_CYCLES_HIGH = 30,
};
#define WORKGROUP_BARRIER UINT64_MAX

#ifdef __x86_64__
#define HOST_ORDERS_ACCESSES true
#else
#define HOST_ORDERS_ACCESSES false
#endif

static uint64_t next_pc(const emu_builder *builder)
{
    return builder->instruction->pc + builder->instruction->size;
}

static void leave_block(emu_builder *builder)
{
    builder->passes_control = builder->ends_block = true;
}

static void move_into_result(emu_builder *builder, const emu_decoded *in, emu_operand value)
{
    emu_op move = in->opcode->result == EMU_OPERAND_b64 ? EMU_OP_s_mov_b64 : EMU_OP_s_mov_b32;
    emu_apply(builder, move, emu_write(builder, &in->result), EMU_SOURCES(value));
}

void emu_lower_sleep(emu_builder *builder, const emu_decoded *in)
{
    (void)in;
    emu_emit(builder, EMU_OP_poll);
}

/* A workgroup has one host thread, so its own cache needs no fence. */
void emu_lower_fence(emu_builder *builder, const emu_decoded *in)
{
    if (in->opcode->id != EMU_OPCODE_buffer_gl0_inv)
        emu_emit(builder, EMU_OP_fence);
}

/*
 * What a wave has waited for comes before all that it does next, and on most chips that is the whole of a
 * release. x86 keeps this order by itself, but for a load after a store. Only a coherent load could tell, and
 * that has a fence of its own.
 */
void emu_lower_wait(emu_builder *builder, const emu_decoded *in)
{
    (void)in;
    if (!HOST_ORDERS_ACCESSES)
        emu_emit(builder, EMU_OP_fence);
}

void emu_lower_end(emu_builder *builder, const emu_decoded *in)
{
    (void)in;
    emu_emit(builder, EMU_OP_end_program);
    leave_block(builder);
}

void emu_lower_kill(emu_builder *builder, const emu_decoded *in)
{
    if (in->immediate & 1)
        emu_lower_end(builder, in);
}

void emu_lower_masking_branch(emu_builder *builder, const emu_decoded *in)
{
    emu_opcode_id id = in->opcode->id;
    emu_op step = id == EMU_OPCODE_s_subvector_loop_begin ? EMU_OP_begin_halves
                  : id == EMU_OPCODE_s_subvector_loop_end ? EMU_OP_end_halves
                  : id == EMU_OPCODE_s_cbranch_join       ? EMU_OP_join_lanes
                                                          : EMU_OP_fork_lanes;
    emu_operand first = emu_read(builder, in->result.kind == EMU_TERM_ABSENT ? &in->sources[0] : &in->result);
    emu_operand target = id == EMU_OPCODE_s_cbranch_g_fork
                             ? emu_read_address(builder, &in->sources[1])
                             : emu_constant(builder, emu_branch_target(builder->instruction));
    emu_use(builder, EMU_REG_EXEC, 2, EMU_ROLE_WRITE, 0xf);
    emu_apply(builder, step, emu_write(builder, &in->result), EMU_SOURCES(first, target));
    emu_last_step(builder)->immediate = (int64_t)next_pc(builder);
    leave_block(builder);
}

void emu_lower_branch(emu_builder *builder, const emu_decoded *in)
{
    static const struct {
        emu_opcode_id id;
        emu_op step;
        unsigned tested;
    } branches[] = {
        {EMU_OPCODE_s_cbranch_scc0, EMU_OP_branch_scc0, EMU_REG_SCC},
        {EMU_OPCODE_s_cbranch_scc1, EMU_OP_branch_scc1, EMU_REG_SCC},
        {EMU_OPCODE_s_cbranch_vccz, EMU_OP_branch_vccz, EMU_REG_VCC},
        {EMU_OPCODE_s_cbranch_vccnz, EMU_OP_branch_vccnz, EMU_REG_VCC},
        {EMU_OPCODE_s_cbranch_execz, EMU_OP_branch_execz, EMU_REG_EXEC},
        {EMU_OPCODE_s_cbranch_execnz, EMU_OP_branch_execnz, EMU_REG_EXEC},
        {EMU_OPCODE_s_branch, EMU_OP_branch, 0},
    };
    size_t i = 0;
    while (branches[i].id != in->opcode->id)
        i++;
    unsigned tested = branches[i].tested;
    if (tested)
        emu_use(builder, tested, tested == EMU_REG_SCC ? 1 : builder->code->key.lanes / 32, EMU_ROLE_READ,
                0xf);
    else
        leave_block(builder);
    builder->passes_control = true;
    emu_emit(builder, branches[i].step)->immediate = (int64_t)emu_branch_target(builder->instruction);
}

void emu_lower_get_pc(emu_builder *builder, const emu_decoded *in)
{
    move_into_result(builder, in, emu_constant(builder, next_pc(builder)));
}

/* A jump is a call that has nowhere to put its return address. */
void emu_lower_call(emu_builder *builder, const emu_decoded *in)
{
    emu_operand target = in->sources[0].type == EMU_OPERAND_simm
                             ? emu_constant(builder, emu_branch_target(builder->instruction))
                             : emu_read_address(builder, &in->sources[0]);
    EMU_APPLY(builder, call, emu_write(builder, &in->result), target);
    emu_last_step(builder)->immediate = (int64_t)next_pc(builder);
    leave_block(builder);
}

static void refuse_named_barrier(emu_builder *builder, const emu_decoded *in)
{
    if (in->opcode->class != EMU_CLASS_BARRIER && in->sources[0].value != WORKGROUP_BARRIER)
        emu_refuse(builder, "the emulator lacks named barriers");
}

static emu_operand barrier_state(emu_builder *builder)
{
    return EMU_APPLY(builder, read_barrier_state, emu_scalar_temporary(builder), {0});
}

void emu_lower_barrier_state(emu_builder *builder, const emu_decoded *in)
{
    refuse_named_barrier(builder, in);
    emu_emit(builder, EMU_OP_poll);
    move_into_result(builder, in, barrier_state(builder));
}

void emu_lower_wave_index(emu_builder *builder, const emu_decoded *in)
{
    EMU_APPLY(builder, read_wave_index, emu_write(builder, &in->result), {0});
}

/* A result is in SCC: whether no other wave has signalled yet. */
void emu_lower_barrier(emu_builder *builder, const emu_decoded *in)
{
    enum { ONE_SIGNAL = 1 << 16 };
    refuse_named_barrier(builder, in);
    if (in->opcode->traits & EMU_RETURNS)
        EMU_APPLY(builder, s_cmp_lt_u32, emu_use(builder, EMU_REG_SCC, 1, EMU_ROLE_WRITE, 0xf),
                  barrier_state(builder), emu_constant(builder, ONE_SIGNAL));
    if (in->opcode->class != EMU_CLASS_BARRIER_WAIT)
        emu_emit(builder, EMU_OP_signal_barrier);
    if (in->opcode->class != EMU_CLASS_BARRIER_SIGNAL)
        emu_emit(builder, EMU_OP_await_barrier);
    builder->passes_control = true;
}

static void on_grid_resource(emu_builder *builder, const emu_decoded *in, emu_op step, emu_operand result,
                             emu_operand source)
{
    emu_apply(builder, step, result, EMU_SOURCES(source));
    emu_last_step(builder)->immediate = in->offset;
}

void emu_lower_grid_barrier(emu_builder *builder, const emu_decoded *in)
{
    bool joins = in->opcode->class == EMU_CLASS_GRID_BARRIER;
    emu_use(builder, EMU_REG_M0, 1, EMU_ROLE_READ, 0xf);
    emu_operand others = emu_read(builder, &in->sources[0]);
    emu_operand value = EMU_APPLY(builder, read_first_lane, emu_scalar_temporary(builder), others);
    on_grid_resource(builder, in, joins ? EMU_OP_join_grid_barrier : EMU_OP_init_grid_barrier, value, value);
    if (joins)
        on_grid_resource(builder, in, EMU_OP_await_grid_barrier, value, value);
}

void emu_lower_grid_semaphore(emu_builder *builder, const emu_decoded *in)
{
    emu_operand value = emu_scalar_temporary(builder);
    emu_use(builder, EMU_REG_M0, 1, EMU_ROLE_READ, 0xf);
    if (in->opcode->id == EMU_OPCODE_ds_gws_sema_p) {
        on_grid_resource(builder, in, EMU_OP_join_grid_semaphore, value, value);
        on_grid_resource(builder, in, EMU_OP_await_grid_semaphore, value, value);
    } else if (in->opcode->id == EMU_OPCODE_ds_gws_sema_release_all) {
        on_grid_resource(builder, in, EMU_OP_release_grid_semaphore, value, value);
    } else {
        emu_operand amount =
            in->sources[0].kind == EMU_TERM_ABSENT
                ? emu_constant(builder, 1)
                : EMU_APPLY(builder, read_first_lane, value, emu_read(builder, &in->sources[0]));
        on_grid_resource(builder, in, EMU_OP_raise_grid_semaphore, value, amount);
    }
}

/* With no debugger attached, the runtime's handler passes over a debug trap. */
void emu_lower_trap(emu_builder *builder, const emu_decoded *in)
{
    bool halts = in->opcode->class == EMU_CLASS_HALT;
    unsigned number = in->immediate & 0xff;
    if (!halts && number == TRAP_DEBUG)
        return;
    emu_step *step = emu_emit(builder, EMU_OP_cannot_run);
    step->immediate = EMU_STOP_TRAP;
    step->reason = halts                   ? "the kernel halted itself"
                   : number == TRAP_ASSERT ? "the kernel aborted, or an assertion failed"
                                           : "the kernel raised a trap";
    leave_block(builder);
}

void emu_lower_message(emu_builder *builder, const emu_decoded *in)
{
    if (in->immediate == MESSAGE_INTERRUPT) {
        emu_use(builder, EMU_REG_M0, 1, EMU_ROLE_READ, 0xf);
        emu_emit(builder, EMU_OP_send_interrupt);
    } else if (in->immediate != MESSAGE_FREE_REGISTERS || !builder->code->key.chip->frees_registers_early) {
        emu_refuse(builder, "the emulator lacks this message");
    }
}

static emu_operand clock_value(emu_builder *builder)
{
    return EMU_APPLY(builder, read_clock, emu_scalar_temporary(builder), {0});
}

void emu_lower_clock(emu_builder *builder, const emu_decoded *in)
{
    emu_emit(builder, EMU_OP_poll);
    move_into_result(builder, in, clock_value(builder));
}

static emu_operand id_value(emu_builder *builder, emu_id_register reg)
{
    return EMU_APPLY(builder, read_id_register, emu_scalar_temporary(builder), emu_constant(builder, reg));
}

void emu_lower_question(emu_builder *builder, const emu_decoded *in)
{
    if (in->immediate == MESSAGE_GET_REALTIME)
        emu_lower_clock(builder, in);
    else if (in->immediate == MESSAGE_GET_ENGINE && builder->code->key.chip->tells_engine_by_message)
        move_into_result(builder, in, id_value(builder, EMU_ENGINE_ID));
    else if (in->immediate == MESSAGE_GET_DOORBELL)
        move_into_result(builder, in, emu_constant(builder, 0));
    else
        emu_refuse(builder, "the emulator lacks this message");
}

typedef struct hardware_field {
    unsigned reg, position, width;
} hardware_field;

static hardware_field field_of(const emu_decoded *in)
{
    return (hardware_field){in->immediate & 63, in->immediate >> 6 & 31, (in->immediate >> 11) + 1};
}

static bool is_flat_scratch(const emu_builder *builder, unsigned reg)
{
    return builder->code->key.chip->flat_scratch_is_hardware_register &&
           (reg == HARDWARE_FLAT_SCRATCH_LOW || reg == HARDWARE_FLAT_SCRATCH_HIGH);
}

/* The rest, such as the trap status, read as zero. */
static emu_operand hardware_register(emu_builder *builder, unsigned reg)
{
    const emu_chip *chip = builder->code->key.chip;
    if (reg == HARDWARE_ID && chip->legacy_id_register)
        return id_value(builder, EMU_HW_ID);
    if ((reg == HARDWARE_ID1 || reg == HARDWARE_ID2) && chip->paired_units)
        return id_value(builder, reg == HARDWARE_ID1 ? EMU_HW_ID1 : EMU_HW_ID2);
    if (reg == HARDWARE_DIE_ID && chip->dies > 1)
        return id_value(builder, EMU_XCC_ID);
    if (reg == HARDWARE_MODE)
        return EMU_APPLY(builder, read_mode_register, emu_scalar_temporary(builder), {0});
    if (reg == HARDWARE_APERTURES)
        return emu_constant(builder, EMU_LOCAL_APERTURE >> 32 | EMU_SCRATCH_APERTURE >> 48);
    if (is_flat_scratch(builder, reg))
        return emu_register(EMU_REG_FLAT_SCRATCH + reg - HARDWARE_FLAT_SCRATCH_LOW);
    if (reg == HARDWARE_CYCLES_LOW || reg == HARDWARE_CYCLES_HIGH)
        return emu_further(clock_value(builder), reg - HARDWARE_CYCLES_LOW);
    return emu_constant(builder, 0);
}

void emu_lower_get_register(emu_builder *builder, const emu_decoded *in)
{
    hardware_field field = field_of(in);
    emu_operand value = hardware_register(builder, field.reg);
    EMU_APPLY(builder, helper_field, emu_write(builder, &in->result), value,
              emu_constant(builder, field.position), emu_constant(builder, field.width));
}

static void set_mode(emu_builder *builder, emu_operand value, unsigned position, unsigned width)
{
    EMU_APPLY(builder, set_mode_register, emu_register(EMU_REG_DISCARD), value,
              emu_constant(builder, position),
              emu_constant(builder, ((UINT64_C(1) << width) - 1) << position));
    leave_block(builder);
}

void emu_lower_set_register(emu_builder *builder, const emu_decoded *in)
{
    hardware_field field = field_of(in);
    emu_operand value = emu_read(builder, &in->sources[1]);
    if (field.reg == HARDWARE_MODE)
        set_mode(builder, value, field.position, field.width);
    else if (is_flat_scratch(builder, field.reg))
        EMU_APPLY(builder, s_mov_b32,
                  emu_use(builder, EMU_REG_FLAT_SCRATCH + field.reg - HARDWARE_FLAT_SCRATCH_LOW, 1,
                          EMU_ROLE_WRITE, 0xf),
                  value);
}

void emu_lower_float_mode(emu_builder *builder, const emu_decoded *in)
{
    set_mode(builder, emu_constant(builder, in->immediate),
             in->opcode->class == EMU_CLASS_SET_ROUNDING ? EMU_MODE_ROUND_32 : EMU_MODE_DENORMALS_32, 4);
}

void emu_lower_skipping(emu_builder *builder, const emu_decoded *in)
{
    emu_operand bit =
        EMU_APPLY(builder, helper_field, emu_scalar_temporary(builder), emu_read(builder, &in->sources[0]),
                  emu_read(builder, &in->sources[1]), emu_constant(builder, 1));
    set_mode(builder, bit, EMU_REGISTER_SKIPS_VECTORS, 1);
}

/* gfx9 indexes vector registers through a mode, with the index in M0's low byte. */
void emu_lower_indexing(emu_builder *builder, const emu_decoded *in)
{
    if (in->sources[0].type == EMU_OPERAND_b32) {
        emu_operand index = emu_read(builder, &in->sources[0]);
        EMU_APPLY(builder, helper_field, emu_use(builder, EMU_REG_M0, 1, EMU_ROLE_WRITE, 0xf), index,
                  emu_constant(builder, 0), emu_constant(builder, 8));
    }
    if (in->opcode->id == EMU_OPCODE_s_set_gpr_idx_idx)
        return;
    emu_emit(builder, EMU_OP_set_indexing)->immediate = in->immediate & 15;
    leave_block(builder);
}
