/* What every checker starts from. */
#ifndef EMULATOR_CHECKERS_BASICS_H
#define EMULATOR_CHECKERS_BASICS_H

#include "emulator/base/range_table.h"
#include "emulator/engine/observer.h"
#include "util/check_kinds.h"

#include <stddef.h>

#define CHECK_MAX_LANES 64
#define CHECK_MAX_WAVES 32

#define EACH_BIT(bit, mask) \
    for (uint64_t rest_ = (mask), (bit); rest_ && ((bit) = __builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

#define CHECK_ENUMERATOR(ending, name, description) CHECK_##ending,
typedef enum check_kind { HT_CHECK_KINDS(CHECK_ENUMERATOR) CHECK_KIND_COUNT } check_kind;

/* The levels of state, defined in state.h. */
typedef struct check_dispatch check_dispatch;
typedef struct check_thread check_thread;
typedef struct check_group check_group;
typedef struct check_wave check_wave;

const char *check_kind_name(check_kind kind);

bool check_starts_with(const char *text, const char *start);

/* From the GPU's memory. False if it is not mapped. */
bool check_read_word(const emu_dispatch *dispatch, uint64_t address, uint32_t *word);
bool check_read_address(const emu_dispatch *dispatch, uint64_t address, uint64_t *value);

/* A bit for each kind that the settings ask for. */
unsigned check_kinds_selected(void);

/* Ends the process if there is no memory: a check that was left out must not look like a pass. */
void *check_allocate_zeroed(size_t size);
void *check_allocate(size_t size);

/* For a table that several threads may need first. Returns the one that got into the slot. */
void *check_allocate_once(void *_Atomic *slot, size_t size);

char *check_copy_text(const char *text);

/* In a table of records by their keys, the one that is there or a new one of zeros. */
void *check_record_at(emu_range_table *table, uint64_t key, size_t size);
void check_record_remove(emu_range_table *table, uint64_t key);

static inline uint64_t check_bit(unsigned position)
{
    return UINT64_C(1) << position;
}

static inline uint64_t check_low_bits(uint64_t count)
{
    return count < 64 ? check_bit(count) - 1 : UINT64_MAX;
}

static inline unsigned check_first_bit(uint64_t mask)
{
    return mask ? __builtin_ctzll(mask) : 0;
}

static inline bool check_is_one_run(uint64_t mask)
{
    return !((mask + (mask & -mask)) & mask);
}

static inline uint64_t check_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t check_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* A bit for each register. */
typedef struct check_registers {
    uint64_t words[EMU_REG_END / 64];
} check_registers;

static inline bool check_registers_have(const check_registers *set, unsigned reg)
{
    return set->words[reg / 64] >> reg % 64 & 1;
}

static inline bool check_registers_meet(const check_registers *a, const check_registers *b)
{
    uint64_t common = 0;
    for (unsigned word = 0; word < EMU_REG_END / 64; word++)
        common |= a->words[word] & b->words[word];
    return common;
}

static inline void check_registers_add(check_registers *set, unsigned reg)
{
    set->words[reg / 64] |= check_bit(reg % 64);
}

static inline void check_registers_remove(check_registers *set, unsigned reg)
{
    set->words[reg / 64] &= ~check_bit(reg % 64);
}

#endif
