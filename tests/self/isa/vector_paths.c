/* Every operation gives the same bits with each kind of host vector that this host has. */
#include "tests/self/support/support.h"

#include "emulator/isa/decode/builder.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 180
#define REGISTERS 13
#define ADDRESSES 12
#define LOCAL_BYTES 1024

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

/* All that a step here can read or write. */
typedef struct state {
    emu_chunk scalars[REGISTERS];
    emu_row vectors[REGISTERS];
    uint8_t local[LOCAL_BYTES];
    uint64_t active;
    uint64_t scc;
} state;

static void draw(state *start, GRand *random, unsigned round)
{
    start->scc = g_rand_boolean(random);
    start->active = round % 3 ? UINT64_MAX : (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        emu_fill_chunk(start->scalars[reg], awkward_bits(random));
        for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
            start->vectors[reg][lane] = awkward_bits(random);
    }
    for (unsigned i = 0; i < LOCAL_BYTES; i++)
        start->local[i] = g_rand_int(random);

    /* Addresses that are equal, adjacent for some size, or scattered; some lie outside. */
    unsigned first = g_rand_int_range(random, 0, LOCAL_BYTES / 2), stride = round % 18;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        start->vectors[ADDRESSES][lane] =
            stride < 17 ? first + lane * stride : g_rand_int(random) % LOCAL_BYTES;
}

static const emu_step *stop_here(emu_wave *wave, const emu_step *step)
{
    (void)wave, (void)step;
    return NULL;
}

/* Local loads and stores stand for all: the other spaces move their data with the same code. */
static unsigned size_moved(const emu_opcode *opcode)
{
    return emu_starts_with(opcode->name, "local_") ? strtoul(strrchr(opcode->name, '_') + 1, NULL, 10) : 0;
}

static void run_once(const emu_opcode *opcode, state *values, unsigned round)
{
    static const int modes[] = {FE_TONEAREST, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    static emu_wave wave;
    emu_workgroup group = {.local = values->local, .local_size = LOCAL_BYTES};
    wave.group = &group;
    wave.lanes = round / 18 % 2 ? 32 : 64;
    wave.scc = values->scc;
    memcpy(wave.scalars, values->scalars, sizeof values->scalars);
    memcpy(wave.vectors, values->vectors, sizeof values->vectors);
    emu_set_active(&wave, values->active);

    unsigned first = opcode->form == EMU_FORM_SCALAR ? 0 : EMU_REG_V0;
    emu_step steps[2] = {
        {.run = opcode->run,
         .destination = emu_register_offset(first + 8),
         .mask_destination = emu_register_offset(10)},
        {.run = stop_here},
    };
    for (unsigned i = 0; i < EMU_MAX_SOURCES; i++)
        steps[0].sources[i] = emu_register((opcode->sources[i] == EMU_TYPE_bit ? 0 : first) + 2 * i);
    if (size_moved(opcode)) {
        steps[0].sources[0] = emu_register(EMU_REG_V0 + ADDRESSES);
        steps[0].transfer =
            (emu_transfer){.kind = strstr(opcode->name, "store") ? EMU_ACCESS_STORE : EMU_ACCESS_LOAD,
                           .size = size_moved(opcode)};
    }

    bool rounds = emu_type_is_float(opcode->result) && !(opcode->flags & EMU_IGNORES_ROUNDING);
    fesetround(rounds ? modes[round % G_N_ELEMENTS(modes)] : FE_TONEAREST);
    opcode->run(&wave, steps);
    fesetround(FE_TONEAREST);
    values->scc = wave.scc;
    memcpy(values->scalars, wave.scalars, sizeof values->scalars);
    memcpy(values->vectors, wave.vectors, sizeof values->vectors);
}

static bool agree(const emu_opcode *portable, const emu_opcode *other, const state starts[ROUNDS])
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        state a = starts[round], b = starts[round];
        run_once(portable, &a, round);
        run_once(other, &b, round);
        if (a.scc != b.scc || memcmp(a.scalars, b.scalars, sizeof a.scalars) != 0 ||
            memcmp(a.vectors, b.vectors, sizeof a.vectors) != 0 ||
            memcmp(a.local, b.local, sizeof a.local) != 0)
            return false;
    }
    return true;
}

static unsigned compare_tables(const emu_opcode_table *portable, const emu_opcode_table *other,
                               GString *faults)
{
    static state starts[ROUNDS];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < ROUNDS; round++)
        draw(&starts[round], random, round);

    unsigned compared = 0;
    for (const emu_opcode *a = portable->start; a < portable->stop; a++)
        for (const emu_opcode *b = other->start; b < other->stop; b++)
            if (strcmp(a->name, b->name) == 0 && (a->form != EMU_FORM_INTERNAL || size_moved(a))) {
                compared++;
                if (!agree(a, b, starts))
                    g_string_append_printf(faults, " %s", a->name);
            }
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
