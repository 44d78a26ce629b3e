/* Where a kernel's variables lie. Debugging information gives that for private ones only. */
#ifndef EMULATOR_CHECKERS_SOURCE_PLACEMENT_H
#define EMULATOR_CHECKERS_SOURCE_PLACEMENT_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#define CHECK_MAX_VARIABLES 256

typedef struct check_variable {
    Dwarf_Die die;
    const char *name;
    uint64_t start, size, alignment;
    uint64_t order; /* rises through the declarations */
} check_variable;

typedef struct check_variables {
    bool incomplete;
    unsigned count;
    check_variable items[CHECK_MAX_VARIABLES];
} check_variables;

/*
 * Places local variables as this compiler does. False for one whose way is not known, and where the result
 * does not add up to the kernel's `bytes`, as when functions have variables too.
 */
bool check_place_local_variables(check_variables *variables, const char *producer, uint64_t bytes);

static inline uint64_t check_round_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

#endif
