/* LLVM packs a kernel's local variables into one structure, in its pass amdgpu-lower-module-lds. */
#include "emulator/checkers/source/placement.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_PREFIX "clang version "
#define OLDEST_CLANG 15
#define FIRST_CLANG_THAT_SORTS_BY_NAME 16
#define NEWEST_CLANG 19
#define WIDEST_ACCESS 16

static bool goes_first(const check_variable *a, const check_variable *b, uint64_t end, bool by_name)
{
    uint64_t a_start = check_round_up(end, a->alignment), b_start = check_round_up(end, b->alignment);
    if (a_start != b_start)
        return a_start < b_start;
    if (a->alignment != b->alignment)
        return a->alignment > b->alignment;
    if (a->size != b->size)
        return a->size > b->size;
    return by_name ? strcmp(a->name, b->name) < 0 : a->order < b->order;
}

bool check_place_local_variables(check_variables *variables, const char *producer, uint64_t bytes)
{
    const char *digits = producer ? strstr(producer, VERSION_PREFIX) : NULL;
    long version = digits ? strtol(digits + strlen(VERSION_PREFIX), NULL, 10) : 0;
    if (variables->incomplete || version < OLDEST_CLANG || version > NEWEST_CLANG)
        return false;

    check_variable *first = variables->items, *last = first + variables->count;
    for (check_variable *each = first; each < last; each++)
        while (each->alignment < each->size && each->alignment < WIDEST_ACCESS)
            each->alignment *= 2;
    uint64_t end = 0;
    for (check_variable *next = first; next < last; next++) {
        for (check_variable *other = next + 1; other < last; other++)
            if (goes_first(other, next, end, version >= FIRST_CLANG_THAT_SORTS_BY_NAME)) {
                check_variable displaced = *next;
                *next = *other;
                *other = displaced;
            }
        next->start = check_round_up(end, next->alignment);
        end = next->start + next->size;
    }
    return end && end <= bytes && bytes <= check_round_up(end, first->alignment);
}
