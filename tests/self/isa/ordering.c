/*
 * A GPU's order among accesses becomes fences where the host lacks it. No run can be counted on to show a
 * missing one, so this looks at the steps.
 */
#include "emulator/engine/handlers.h"
#include "emulator/engine/lower/program.h"
#include "tests/self/isa/assembler.h"
#include "tests/self/isa/machine.h"

#ifdef __x86_64__
#define ON_WEAK_HOSTS 0
#else
#define ON_WEAK_HOSTS 1
#endif

static const struct {
    const char *chip, *code;
    unsigned fences;
} orders[] = {
    {"gfx90a", "s_waitcnt vmcnt(0)", ON_WEAK_HOSTS},
    {"gfx1100", "s_waitcnt_vscnt null, 0", ON_WEAK_HOSTS},
    {"gfx1201", "s_wait_loadcnt 0; s_wait_storecnt 0; s_wait_kmcnt 0", 3 * ON_WEAK_HOSTS},
    /* A barrier has its fence where it is released. A step for that would make translated code leave. */
    {"gfx90a", "s_barrier", 0},
    {"gfx1201", "s_barrier_signal -1; s_barrier_wait -1", 0},
    {"gfx90a", "buffer_wbinvl1_vol; buffer_wbl2", 2},
    {"gfx1201", "global_inv scope:SCOPE_DEV; global_wb scope:SCOPE_SYS", 2},
    {"gfx90a", "global_load_dword v1, v0, s[4:5] glc; s_load_dword s9, s[4:5], 0 glc", 2},
    {"gfx90a", "global_load_dword v1, v0, s[4:5]; global_store_dword v0, v2, s[4:5]; s_nop 0", 0},
};

TEST_LOOP(what_orders_accesses_on_a_gpu_does_on_the_host, G_N_ELEMENTS(orders))
{
    kernel shape = {.chip = orders[_i].chip};
    load_code(&shape, (const char *[]){"s_nop 0"}, 1);
    g_autoptr(GBytes) code =
        assemble_program(assemblers[0], shape.chip, shape.lanes, text("%s; s_endpgm", orders[_i].code));
    uint64_t entry = add_code(g_bytes_get_data(code, NULL), g_bytes_get_size(code));
    emu_program *program = emu_program_acquire(&(emu_program_key){
        .chip = emu_chip_find(shape.chip), .entry = entry, .lanes = shape.lanes, .vector_registers = 8});
    unsigned fences = 0;
    for (const emu_step *step = emu_program_step_at(program, entry, 0); step->op != EMU_OP_end_program;
         step++)
        fences += step->op == EMU_OP_fence;
    emu_program_release(program);
    ck_assert_uint_eq(fences, orders[_i].fences);
}
