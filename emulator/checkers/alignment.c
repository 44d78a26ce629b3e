#include "emulator/checkers/uninitialised/taint.h"
#include "emulator/isa/decode/layout.h"

#include <inttypes.h>

check_alignment check_alignment_of(const emu_instruction *instruction)
{
    const emu_opcode *opcode = instruction->opcode;
    const emu_decoded *in = &instruction->decoded;
    if (opcode->class == EMU_CLASS_PERMUTE_FORWARD || opcode->class == EMU_CLASS_PERMUTE_BACKWARD)
        return CHECK_ALIGNMENT_OF_LANE_ADDRESS;
    if (opcode->class == EMU_CLASS_APPEND || opcode->class == EMU_CLASS_CONSUME)
        return CHECK_ALIGNMENT_OF_DATA;
    if (opcode->class != EMU_CLASS_MEMORY)
        return CHECK_ALIGNMENT_ANY;
    if (in->encoding == EMU_ENCODING_SMEM)
        return CHECK_ALIGNMENT_OF_PARTS;
    bool is_local = in->encoding == EMU_ENCODING_DS;
    if (is_local ? opcode->traits & EMU_BY_LANE
                 : in->result.reg == EMU_REG_TRANSIT && in->encoding != EMU_ENCODING_MUBUF)
        return CHECK_ALIGNMENT_OF_M0;
    return emu_opcode_is_atomic(opcode) || (is_local && opcode->transposed_bits && opcode->memory.size == 8)
               ? CHECK_ALIGNMENT_OF_DATA
               : CHECK_ALIGNMENT_ANY;
}

typedef struct fault {
    const char *part;
    uint64_t value;
    unsigned unit;
    const char *consequence;
} fault;

static void examine(check_wave *wave, unsigned lane, fault found)
{
    if (found.value % found.unit == 0)
        return;
    check_finding finding = {.place = check_here(wave, lane)};
    check_tally *tally = check_count(wave->dispatch, CHECK_ALIGNMENT, &finding.place, 0, 1);
    if (tally)
        check_report(wave->dispatch, tally, &finding, "%s, 0x%" PRIx64 ", is no multiple of %u; %s\n  at %s",
                     found.part, found.value, found.unit, found.consequence,
                     check_place_text(wave->dispatch, &finding.place).text);
}

static uint32_t scalar_of(const check_wave *wave, const emu_term *term, unsigned index)
{
    return term->kind == EMU_TERM_REGISTER ? emu_wave_scalar(wave->engine, term->reg + index) : 0;
}

static void examine_parts(check_wave *wave, unsigned lane)
{
    const emu_decoded *in = &wave->instruction->decoded;
    unsigned unit = check_min(in->opcode->memory.size, 4);
    uint64_t base = scalar_of(wave, &in->base, 0) | (uint64_t)(uint16_t)scalar_of(wave, &in->base, 1) << 32;
    uint32_t offsets[2] = {in->opcode->traits & EMU_STRIDE_64 ? 0 : scalar_of(wave, &in->scalar_offset, 0),
                           in->offset};
    if (emu_sums_scalar_offsets(wave->instruction->chip, in->opcode)) {
        offsets[0] += offsets[1];
        offsets[1] = 0;
    }
    if (!((base | offsets[0] | offsets[1]) & (unit - 1)))
        return;
    fault found = {"a scalar access's base", base, unit,
                   "hardware drops the low bits of the base and of each offset, so align each by itself"};
    if (base % unit == 0) {
        found.part = "a scalar access's offset";
        found.value = offsets[offsets[0] % unit == 0];
    }
    examine(wave, lane, found);
}

/* Where an address was never written, that is the finding. */
static void examine_lane_addresses(check_wave *wave, uint64_t lanes)
{
    const emu_decoded *in = &wave->instruction->decoded;
    const uint32_t *addresses = emu_wave_vector(wave->engine, in->address.reg);
    EACH_BIT(lane, lanes & ~check_tainted_lanes(wave, in->address.reg))
        if ((addresses[lane] + in->offset) % 4) {
            examine(wave, lane,
                    (fault){"a permute's address", addresses[lane] + in->offset, 4,
                            "hardware drops its low bits, so give it four times the lane's number"});
            return;
        }
}

bool check_alignment_is_certain(const check_wave *wave)
{
    const emu_decoded *in = &wave->instruction->decoded;
    check_alignment needed = wave->site->alignment;
    return needed == CHECK_ALIGNMENT_OF_PARTS
               ? in->offset % check_min(in->opcode->memory.size, 4) == 0
               : needed == CHECK_ALIGNMENT_ANY || needed == CHECK_ALIGNMENT_OF_LANE_ADDRESS;
}

void check_alignment_instruction(check_wave *wave)
{
    uint64_t lanes = emu_wave_active_lanes(wave->engine);
    if (wave->site->alignment == CHECK_ALIGNMENT_OF_PARTS)
        examine_parts(wave, check_first_bit(lanes));
    else if (wave->site->alignment == CHECK_ALIGNMENT_OF_LANE_ADDRESS)
        examine_lane_addresses(wave, lanes);
    else if (wave->site->alignment == CHECK_ALIGNMENT_OF_M0 && lanes)
        examine(wave, check_first_bit(lanes),
                (fault){"the local address in m0", emu_wave_scalar(wave->engine, EMU_REG_M0), 4,
                        "hardware needs one here"});
}

void check_alignment_access(check_wave *wave, const emu_access *access)
{
    bool is_atomic = access->kind == EMU_ACCESS_ATOMIC;
    if (!is_atomic && wave->site->alignment != CHECK_ALIGNMENT_OF_DATA)
        return;
    EACH_BIT(lane, access->lanes)
        if (emu_access_address(access, lane) & (access->size - 1)) {
            examine(wave, lane,
                    (fault){is_atomic ? "an atomic operation's address" : "a transposing load's address",
                            emu_access_address(access, lane), access->size,
                            is_atomic ? "hardware faults on it" : "hardware needs one here"});
            return;
        }
}
