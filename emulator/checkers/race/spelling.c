#include "emulator/checkers/race/spelling.h"

#include "emulator/runtime/code_objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SOURCE_BYTES (64 << 20)

/* The name comes from the code object, and could be that of a pipe or a device. */
static FILE *open_source(const char *path)
{
    struct stat status;
    bool usable = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_SOURCE_BYTES;
    return usable ? fopen(path, "re") : NULL;
}

/* Compilers turn an exchange whose result is unused into a store, and an addition of zero into a load. */
static bool spells_atomic(char *line, bool store)
{
    static const char *const stores[] = {"atomic_store",    "atomic_xchg", "atom_xchg", "atomicExch",
                                         "atomic_exchange", "flag_clear",  ".store("};
    char *comment = strstr(line, "//");
    if (comment)
        *comment = '\0';
    if (!store)
        return strstr(line, "atomic_load") || strstr(line, ".load(") ||
               (strstr(line, "atom") && strstr(line, ", 0"));
    for (size_t i = 0; i < sizeof stores / sizeof *stores; i++)
        if (strstr(line, stores[i]))
            return true;
    return false;
}

bool check_is_spelt_atomic(uint64_t pc, bool store)
{
    emu_source_line source;
    FILE *file = emu_code_find_line(pc, &source) ? open_source(source.file) : NULL;
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    unsigned number = 0;
    while (number < source.line && getline(&line, &capacity, file) >= 0)
        number++;
    bool atomic = line && number == source.line && spells_atomic(line, store);
    free(line);
    fclose(file);
    return atomic;
}
