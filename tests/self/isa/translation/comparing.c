#include "tests/self/isa/translation/comparing.h"

#include "tests/self/isa/translation/watcher.h"

#include <stdio.h>
#include <stdlib.h>

GRand *seeded_random(unsigned index)
{
    const char *seed = g_getenv("HSATEST_TRANSLATION_SEED");
    return g_rand_new_with_seed((seed ? strtoul(seed, NULL, 10) : 0) * 4 + index);
}

const char *in_dialect(const kernel *shape, const char *code)
{
    g_autoptr(GString) changed = g_string_new(code);
    bool is_gfx9 = g_str_has_prefix(shape->chip, "gfx9"), is_gfx12 = g_str_has_prefix(shape->chip, "gfx12");
    g_string_replace(changed, "BARRIER", is_gfx12 ? "s_barrier_signal -1; s_barrier_wait -1" : "s_barrier",
                     0);
    g_string_replace(changed, "ADDC", is_gfx9 ? "v_addc_co_u32" : "v_add_co_ci_u32", 0);
    return text("%s", changed->str);
}

static void reset_memory(const uint32_t *start)
{
    memcpy(data, start, DATA_BYTES);
    clear_private_memory();
    watcher.digest = 0;
}

static bool agree(kernel shape, const char *code, const uint32_t *start)
{
    load_code(&shape, &code, 1);
    reset_memory(start);
    translate_all(false);
    assert_ends(run_piece(&shape, 0));
    g_autofree uint32_t *expected = g_memdup2(data, DATA_BYTES);
    uint64_t seen = watcher.digest;
    reset_memory(start);
    translate_all(true);
    return run_piece(&shape, 0).kind == EMU_STOP_NONE && memcmp(data, expected, DATA_BYTES) == 0 &&
           watcher.digest == seen;
}

/* Prints the kernel without the random instructions, every second line, that the difference does not need. */
static void explain(kernel shape, const char *code, const uint32_t *start)
{
    char **lines = g_strsplit(code, "\n", 0);
    size_t count = g_strv_length(lines);
    for (size_t length = count / 2 & ~1; length >= 2; length = length / 2 & ~1)
        for (size_t first = 1; first < count; first += length) {
            char **fewer = g_strdupv(lines);
            bool changed = false;
            for (size_t i = first; i < first + length && i < count; i += 2) {
                changed |= *fewer[i];
                *fewer[i] = '\0';
            }
            lines = changed && !agree(shape, g_strjoinv("\n", fewer), start) ? fewer : lines;
        }
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, i % 2 && *lines[i] ? "\n%s\n" : "%s", lines[i]);
}

void compare_runs(kernel shape, const char *code, GRand *random)
{
    static uint32_t start[DATA_BYTES / 4];
    for (size_t i = 0; i < DATA_BYTES / 4; i++)
        start[i] = awkward_bits(random);
    if (!agree(shape, code, start)) {
        explain(shape, code, start);
        ck_abort_msg("on %s, with workgroups of %u, the translation differs", shape.chip, shape.workgroup);
    }
}
