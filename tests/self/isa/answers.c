#include "tests/self/isa/answers.h"

#include <inttypes.h>

static const char *with_operands(const answer *row)
{
    const uint64_t operands[] = {row->a, row->b, row->c};
    g_autoptr(GString) code = g_string_new(NULL);
    for (unsigned i = 0; i < 6; i++)
        g_string_append_printf(code, "s_mov_b32 s%u, %#x; v_mov_b32 v%u, s%u;", 12 + i,
                               (uint32_t)(operands[i / 2] >> i % 2 * 32), 2 + i, 12 + i);
    return text("%s v_mov_b32 v8, %#x; v_mov_b32 v9, v8; v_lshlrev_b32 v1, 3, v0; %s;"
                "s_mov_BN EXEC, -1; global_store_dwordx2 v1, v[8:9], s[4:5]",
                code->str, UNTOUCHED, row->code);
}

static void check_answer(const kernel *shape, size_t piece, const answer *row, GString *faults)
{
    for (unsigned i = 256; i < DATA_BYTES / 4; i++)
        data[i] = 1000 + i - 256;
    emu_stop stop = run_piece(shape, piece);
    bool wide = strstr(row->code, "v[8:9]") || strstr(row->code, "v9");
    uint64_t actual = data[2 * row->lane] | (wide ? (uint64_t)data[2 * row->lane + 1] << 32 : 0);
    if (stop.kind != EMU_STOP_NONE)
        g_string_append_printf(faults, "\n%s: stopped at '%s': %s", row->code, stop.instruction, stop.detail);
    else if (actual != row->expected)
        g_string_append_printf(faults, "\n%s: %#" PRIx64 ", not %#" PRIx64, row->code, actual, row->expected);
}

void check_answers(unsigned machine, const answer *answers, size_t count)
{
    static const char *const chips[MACHINE_COUNT] = {"gfx900",  "gfx90a",  "gfx942", "gfx1030",
                                                     "gfx1100", "gfx1100", "gfx1201"};
    kernel shape = {.chip = chips[machine],
                    .lanes = WAVE64 >> machine & 1 ? 64 : 32,
                    .local_bytes = 1024,
                    .scratch = true};
    /* The best vectors of the host are what every other test uses, and what sanitizers do not watch. */
    machine_settings.simd = machine % 2 ? "portable" : NULL;

    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(pieces,
                        (char *)(answers[i].machines >> machine & 1 ? with_operands(&answers[i]) : ""));
    load_code(&shape, (const char *const *)pieces->pdata, count);

    g_autoptr(GString) faults = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        if (answers[i].machines >> machine & 1)
            check_answer(&shape, i, &answers[i], faults);
    ck_assert_msg(!faults->len, "on %s, wave%u:%.3500s", shape.chip, shape.lanes, faults->str);
}
