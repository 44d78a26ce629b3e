#include "emulator/isa/decode/memory_name.h"

#include "emulator/isa/decode/syntax.h"

#include "util/count.h"

#include <stdio.h>
#include <string.h>

/* `letter` is that of the later names: b, u, i or f, and h and B for pairs of halves and of bfloats. */
static const struct {
    const char *word;
    unsigned size;
    char letter;
} types[] = {
    {"byte", 1, 'b'},      {"ubyte", 1, 'u'},    {"sbyte", 1, 'i'},    {"short", 2, 'b'},
    {"ushort", 2, 'u'},    {"sshort", 2, 'i'},   {"dword", 4, 'b'},    {"dwordx2", 8, 'b'},
    {"x2", 8, 'b'},        {"dwordx3", 12, 'b'}, {"dwordx4", 16, 'b'}, {"dwordx8", 32, 'b'},
    {"dwordx16", 64, 'b'}, {"b8", 1, 'b'},       {"u8", 1, 'u'},       {"i8", 1, 'i'},
    {"b16", 2, 'b'},       {"u16", 2, 'u'},      {"i16", 2, 'i'},      {"b32", 4, 'b'},
    {"u32", 4, 'u'},       {"i32", 4, 'i'},      {"f32", 4, 'f'},      {"b64", 8, 'b'},
    {"u64", 8, 'u'},       {"i64", 8, 'i'},      {"f64", 8, 'f'},      {"b96", 12, 'b'},
    {"b128", 16, 'b'},     {"b256", 32, 'b'},    {"b512", 64, 'b'},    {"f16", 4, 'h'},
    {"bf16", 4, 'B'},
};

#define ATOMIC(operation) EMU_ACCESS_ATOMIC, EMU_ATOMIC_##operation

static const struct {
    const char *word;
    emu_access_kind kind;
    emu_atomic atomic;
    unsigned pair;
} verbs[] = {
    {"load", EMU_ACCESS_LOAD, 0, 0},
    {"read", EMU_ACCESS_LOAD, 0, 0},
    {"read2", EMU_ACCESS_LOAD, 0, 1},
    {"read2st64", EMU_ACCESS_LOAD, 0, 64},
    {"store", EMU_ACCESS_STORE, 0, 0},
    {"write", EMU_ACCESS_STORE, 0, 0},
    {"write2", EMU_ACCESS_STORE, 0, 1},
    {"write2st64", EMU_ACCESS_STORE, 0, 64},
    {"swap", ATOMIC(SWAP), 0},
    {"wrxchg", ATOMIC(SWAP), 0},
    {"wrxchg2", ATOMIC(SWAP), 1},
    {"wrxchg2st64", ATOMIC(SWAP), 64},
    {"storexchg", ATOMIC(SWAP), 0},
    {"cmpswap", ATOMIC(COMPARE_SWAP), 0},
    {"cmpst", ATOMIC(COMPARE_SWAP), 0},
    {"cmpstore", ATOMIC(COMPARE_SWAP), 0},
    {"fcmpswap", ATOMIC(COMPARE_SWAP_FLOAT), 0},
    {"add", ATOMIC(ADD), 0},
    {"sub", ATOMIC(SUB), 0},
    {"rsub", ATOMIC(REVERSE_SUB), 0},
    {"csub", ATOMIC(CLAMPED_SUB), 0},
    {"clamp", ATOMIC(CLAMPED_SUB), 0},
    {"min", ATOMIC(MIN_UNSIGNED), 0},
    {"umin", ATOMIC(MIN_UNSIGNED), 0},
    {"smin", ATOMIC(MIN_SIGNED), 0},
    {"fmin", ATOMIC(MIN_FLOAT), 0},
    {"max", ATOMIC(MAX_UNSIGNED), 0},
    {"umax", ATOMIC(MAX_UNSIGNED), 0},
    {"smax", ATOMIC(MAX_SIGNED), 0},
    {"fmax", ATOMIC(MAX_FLOAT), 0},
    {"and", ATOMIC(AND), 0},
    {"or", ATOMIC(OR), 0},
    {"xor", ATOMIC(XOR), 0},
    {"mskor", ATOMIC(MASKED_OR), 0},
    {"inc", ATOMIC(INCREMENT), 0},
    {"dec", ATOMIC(DECREMENT), 0},
};

/* The atomics whose meaning a type's letter changes. */
static const struct {
    emu_atomic plain;
    char letter;
    emu_atomic typed;
} typed_atomics[] = {
    {EMU_ATOMIC_MIN_UNSIGNED, 'i', EMU_ATOMIC_MIN_SIGNED},
    {EMU_ATOMIC_MAX_UNSIGNED, 'i', EMU_ATOMIC_MAX_SIGNED},
    {EMU_ATOMIC_MIN_UNSIGNED, 'f', EMU_ATOMIC_MIN_FLOAT},
    {EMU_ATOMIC_MAX_UNSIGNED, 'f', EMU_ATOMIC_MAX_FLOAT},
    {EMU_ATOMIC_COMPARE_SWAP, 'f', EMU_ATOMIC_COMPARE_SWAP_FLOAT},
    {EMU_ATOMIC_ADD, 'f', EMU_ATOMIC_ADD_FLOAT},
    {EMU_ATOMIC_ADD, 'h', EMU_ATOMIC_ADD_F16X2},
    {EMU_ATOMIC_ADD, 'B', EMU_ATOMIC_ADD_BF16X2},
};

static bool take_type(const char *word, emu_memory_name *name)
{
    for (size_t i = 0; i < HT_COUNT(types); i++) {
        if (strcmp(word, types[i].word) != 0)
            continue;
        name->size = types[i].size;
        name->is_signed = types[i].letter == 'i';
        for (size_t k = 0; k < HT_COUNT(typed_atomics); k++)
            if (typed_atomics[k].plain == name->atomic && typed_atomics[k].letter == types[i].letter)
                name->atomic = typed_atomics[k].typed;
        return true;
    }
    return false;
}

static bool take_verb(const char *word, emu_memory_name *name)
{
    for (size_t i = 0; i < HT_COUNT(verbs); i++)
        if (strcmp(word, verbs[i].word) == 0) {
            name->kind = verbs[i].kind;
            name->atomic = verbs[i].atomic;
            name->pair = verbs[i].pair;
            name->compare_first = strcmp(word, "cmpst") == 0;
            return true;
        }
    return false;
}

static bool take_qualifier(const char *word, emu_memory_name *name)
{
    if (strcmp(word, "d16") == 0)
        name->half = true;
    else if (strcmp(word, "hi") == 0)
        name->high = true;
    else if (strcmp(word, "rtn") == 0)
        name->returns = true;
    else if (strcmp(word, "lds") == 0)
        name->to_local = true;
    else if (strcmp(word, "addtid") == 0)
        name->by_lane = true;
    else if (strcmp(word, "2addr") == 0)
        name->pair = 1;
    else if (strcmp(word, "stride64") == 0)
        name->pair = 64;
    else
        return strcmp(word, "atomic") == 0 || strcmp(word, "pk") == 0 || strcmp(word, "num") == 0 ||
               strcmp(word, "cond") == 0;
    return true;
}

bool emu_parse_memory_name(const char *words, emu_memory_name *name)
{
    char copy[EMU_MAX_NAME], *rest = copy;
    snprintf(copy, sizeof copy, "%s", words);
    *name = (emu_memory_name){.size = 4};
    bool has_verb = false;
    for (const char *word; (word = strsep(&rest, "_"));)
        if (take_verb(word, name))
            has_verb = true;
        else if (!take_type(word, name) && !take_qualifier(word, name))
            return false;
    if (strstr(words, "cond_sub"))
        name->atomic = EMU_ATOMIC_CONDITIONAL_SUB;
    return has_verb;
}
