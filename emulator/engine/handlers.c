#include "emulator/engine/handlers.h"

#include "emulator/base/settings.h"

#include <pthread.h>
#include <string.h>

/* The linker marks where each table's section starts and stops. */
#define DECLARE_TABLE(simd) \
    extern const emu_handler_entry __start_emu_handlers_##simd[], __stop_emu_handlers_##simd[]
#define TABLE(simd) ((emu_handler_table){#simd, __start_emu_handlers_##simd, __stop_emu_handlers_##simd})

DECLARE_TABLE(avx512);
DECLARE_TABLE(avx2);
DECLARE_TABLE(portable);

static emu_handler handlers[EMU_OPS];
static const char *chosen_simd;
static pthread_once_t once = PTHREAD_ONCE_INIT;

size_t emu_handler_tables(emu_handler_table tables[EMU_MAX_TABLES])
{
    size_t count = 0;
#ifdef EMU_X86_VECTORS
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd"))
        tables[count++] = TABLE(avx512);
    /* Every processor with these three has F16C too, which the steps use. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        tables[count++] = TABLE(avx2);
#endif
    tables[count++] = TABLE(portable);
    return count;
}

static void choose_table(void)
{
    emu_handler_table tables[EMU_MAX_TABLES];
    const char *wanted = emu_settings_get()->simd;
    size_t count = emu_handler_tables(tables), chosen = 0;
    while (wanted && chosen < count && strcmp(wanted, tables[chosen].simd) != 0)
        chosen++;
    chosen_simd = wanted ? wanted : tables->simd;
    if (chosen < count)
        for (const emu_handler_entry *entry = tables[chosen].start; entry < tables[chosen].stop; entry++)
            handlers[entry->op] = entry->run;
}

const char *emu_handlers_simd(void)
{
    pthread_once(&once, choose_table);
    return chosen_simd;
}

emu_handler emu_handler_of(emu_op op)
{
    pthread_once(&once, choose_table);
    return handlers[op];
}
