/* Every operation gives the same bits with each kind of host vector that this host has. */
#include "tests/self/support/support.h"

#include "emulator/isa/decode/builder.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 200

/* Awkward values of every width, with random bits among them. */
static uint32_t awkward_bits(GRand *random)
{
    static const uint32_t values[] = {
        0,          1,          31,         32,         0x7fffffff, 0xffffffff, 0x007fffff, 0x00800000,
        0x3f000000, 0x3f800000, 0x40200000, 0x4f000000, 0x4f800000, 0x7f7fffff, 0x7f800000, 0x7f800001,
        0x7fc00000, 0x3fe00000, 0x41e00000, 0x00100000, 0x7fefffff, 0x7ff00000, 0x7ff80000, 0x03ff0001,
        0x7c007bff, 0x7e00fc00, 0x3c008000, 0x477ff000, 0x33000000,
    };
    uint32_t bits = g_rand_int(random);
    if (g_rand_boolean(random))
        return bits;
    return values[bits % G_N_ELEMENTS(values)] ^ (bits & 0x80000000);
}

static void fill(emu_wave *wave, GRand *random, unsigned round)
{
    wave->lanes = round % 2 ? 32 : 64;
    wave->scc = g_rand_boolean(random);
    for (unsigned reg = 0; reg < 12; reg++) {
        emu_fill_chunk(wave->scalars[reg], awkward_bits(random));
        for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
            wave->vectors[reg][lane] = awkward_bits(random);
    }
    emu_set_active(wave, round % 3 ? UINT64_MAX : (uint64_t)g_rand_int(random) << 32 | g_rand_int(random));
}

static const emu_step *stop_here(emu_wave *wave, const emu_step *step)
{
    (void)wave, (void)step;
    return NULL;
}

static void run_once(const emu_opcode *opcode, emu_wave *wave, unsigned round)
{
    static const int modes[] = {FE_TONEAREST, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    unsigned first = opcode->form == EMU_FORM_VECTOR ? EMU_REG_V0 : 0;
    emu_step steps[2] = {
        {.run = opcode->run,
         .destination = emu_register_offset(first + 8),
         .mask_destination = emu_register_offset(10)},
        {.run = stop_here},
    };
    for (unsigned i = 0; i < EMU_MAX_SOURCES; i++)
        steps[0].sources[i] = emu_register((opcode->sources[i] == EMU_TYPE_bit ? 0 : first) + 2 * i);
    bool rounds = emu_type_is_float(opcode->result) && !(opcode->flags & EMU_IGNORES_ROUNDING);
    fesetround(rounds ? modes[round % G_N_ELEMENTS(modes)] : FE_TONEAREST);
    opcode->run(wave, steps);
    fesetround(FE_TONEAREST);
}

static bool agree(const emu_opcode *portable, const emu_opcode *other, emu_wave *waves[2])
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (unsigned side = 0; side < 2; side++) {
            g_autoptr(GRand) random = g_rand_new_with_seed(round);
            fill(waves[side], random, round);
            run_once(side ? other : portable, waves[side], round);
        }
        if (waves[0]->scc != waves[1]->scc ||
            memcmp(waves[0]->scalars, waves[1]->scalars, 12 * sizeof(emu_chunk)) != 0 ||
            memcmp(waves[0]->vectors, waves[1]->vectors, 12 * sizeof(emu_row)) != 0)
            return false;
    }
    return true;
}

static unsigned compare_tables(const emu_opcode_table *portable, const emu_opcode_table *other,
                               GString *faults)
{
    emu_wave *waves[2];
    for (unsigned side = 0; side < 2; side++)
        waves[side] = memset(emu_allocate(sizeof(emu_wave)), 0, sizeof(emu_wave));
    unsigned compared = 0;
    for (const emu_opcode *a = portable->start; a < portable->stop; a++)
        for (const emu_opcode *b = other->start; b < other->stop && a->form != EMU_FORM_INTERNAL; b++)
            if (strcmp(a->name, b->name) == 0) {
                compared++;
                if (!agree(a, b, waves))
                    g_string_append_printf(faults, " %s", a->name);
            }
    free(waves[0]);
    free(waves[1]);
    return compared;
}

TEST(all_kinds_of_host_vector_give_the_same_bits)
{
    emu_opcode_table tables[EMU_MAX_TABLES];
    size_t count = emu_opcode_tables(tables);
    for (size_t i = 0; i + 1 < count; i++) {
        g_autoptr(GString) faults = g_string_new(NULL);
        unsigned compared = compare_tables(&tables[count - 1], &tables[i], faults);
        printf("%s: %u operations compared with portable code\n", tables[i].simd, compared);
        fflush(stdout);
        ck_assert_uint_gt(compared, 500);
        ck_assert_msg(!faults->len, "%s differs in%.3000s", tables[i].simd, faults->str);
    }
}
