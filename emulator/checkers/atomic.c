#include "emulator/checkers/atomic.h"

#include "emulator/checkers/state.h"
#include "emulator/isa/lost_atomics.h"

/* Managed memory is fine-grained on a GPU that can move it, and may then lie in VRAM, where PCIe plays no
 * part. */
static emu_atomic_loss loss_of(const check_wave *wave, const check_memory *memory)
{
    const emu_instruction *instruction = wave->instruction;
    bool managed = memory->use == EMU_USE_MANAGED;
    if (!memory->fine_grained && !managed)
        return EMU_ATOMIC_ARRIVES;
    return emu_fine_grained_loss(instruction->chip, instruction->opcode->memory.atomic,
                                 memory->vram || !memory->fine_grained);
}

static const char *advice(const check_memory *memory)
{
    return memory->use == EMU_USE_MANAGED ? "give it hipMemAdviseSetCoarseGrain"
           : memory->vram                 ? "allocate it coarse-grained (hipMalloc)"
                          : "allocate it coarse-grained (hipMalloc or hipHostMallocNonCoherent)";
}

void check_atomic_access(check_wave *wave, const check_access *access)
{
    const check_memory *memory = &access->region->memory;
    emu_atomic_loss loss = loss_of(wave, memory);
    if (loss == EMU_ATOMIC_ARRIVES || !emu_opcode_is_atomic(wave->instruction->opcode))
        return;
    check_dispatch *dispatch = wave->dispatch;
    unsigned lane = check_first_bit(access->lanes);
    check_place place = check_here(wave, lane);
    check_tally *tally = check_count(dispatch, CHECK_ATOMIC, &place, access->region->start,
                                     __builtin_popcountll(access->lanes));
    if (!tally)
        return;
    check_location location = check_locate(access->space, access->region, check_address(access, lane));
    check_finding finding = {.place = place, .buffer = location.buffer, .offset = location.offset};
    check_report(dispatch, tally, &finding, "%s drops this atomic at %s, %s; %s, or use %s\n  at %s",
                 wave->instruction->chip->name, location.text.text,
                 loss == EMU_LOST_IN_FABRIC
                     ? "since it has float atomics only in its cache, and the memory is fine-grained"
                     : "since the memory is the host's and fine-grained, and PCIe can only add, swap and "
                       "compare-and-swap",
                 advice(memory),
                 loss == EMU_LOST_IN_FABRIC
                     ? "a compare-and-swap loop (safeAtomicAdd; no -munsafe-fp-atomics)"
                     : "a compare-and-swap loop",
                 check_place_text(dispatch, &place).text);
}
