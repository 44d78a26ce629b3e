#include "emulator/isa/opcode.h"

#include "emulator/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OPCODES 1024

/* The linker marks where each table's section starts and stops. */
#define DECLARE_TABLE(simd) extern const emu_opcode __start_emu_opcodes_##simd[], __stop_emu_opcodes_##simd[]
#define TABLE(simd, supported) \
    { \
#simd, (supported), __start_emu_opcodes_##simd, __stop_emu_opcodes_##simd \
    }

DECLARE_TABLE(avx512);
DECLARE_TABLE(avx2);
DECLARE_TABLE(portable);

static const emu_opcode *sorted[MAX_OPCODES];
static size_t sorted_count;

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const emu_opcode *const *)a)->name, (*(const emu_opcode *const *)b)->name);
}

static void choose_table(void)
{
    const struct {
        const char *name;
        bool supported;
        const emu_opcode *start, *stop;
    } tables[] = {
#ifdef __x86_64__
        TABLE(avx512, __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")),
        TABLE(avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2")),
#endif
        TABLE(portable, true),
    };
    const char *wanted = emu_settings_get()->simd;
    for (size_t i = 0; i < sizeof tables / sizeof *tables && !sorted_count; i++) {
        if (!tables[i].supported || (wanted && strcmp(wanted, tables[i].name) != 0))
            continue;
        for (const emu_opcode *opcode = tables[i].start; opcode < tables[i].stop; opcode++)
            sorted[sorted_count++] = opcode;
    }
    qsort(sorted, sorted_count, sizeof(const emu_opcode *), compare_names);
}

const emu_opcode *const *emu_opcodes(size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_table);
    *count = sorted_count;
    return sorted;
}

const emu_opcode *emu_opcode_find(const char *name)
{
    size_t count;
    const emu_opcode *const *table = emu_opcodes(&count);
    const emu_opcode *key = &(emu_opcode){.name = name};
    const emu_opcode *const *found = bsearch(&key, table, count, sizeof(const emu_opcode *), compare_names);
    return found ? *found : NULL;
}
