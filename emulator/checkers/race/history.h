/* The earlier accesses of a dispatch to each line of memory, as far as a later one may race with them. */
#ifndef EMULATOR_CHECKERS_RACE_HISTORY_H
#define EMULATOR_CHECKERS_RACE_HISTORY_H

#include "emulator/checkers/footprint.h"

#define CHECK_BLOCK_LINES 64

/* Bytes of a page, as in pages.h. */
typedef struct check_stretch {
    uint16_t start, end;
    uint16_t lowest, reach; /* around it and all older ones */
} check_stretch;

/* One wave's access to one line. Later accesses take over its bytes, and with the last it goes. */
typedef struct check_entry {
    union {
        uint64_t bytes;
        check_stretch stretch;
    };
    struct check_entry *next;
    uint32_t group;
    uint32_t phase; /* how many barriers the wave had reached */
    uint32_t time;
    int32_t pc; /* from the kernel's entry */
    check_lane_map lanes;
    unsigned wave : 5;
    bool settles : 1;  /* of a stretch: its bytes are settled */
    bool direct : 1;   /* a load straight to local memory, which is complete when the load is */
    bool repeated : 1; /* a store in which lanes share places, so that `lanes` names only some */
    uint8_t calls;     /* those that it was in, as check_calls_number gives them */
    /* The rest but `intent` is for a store that turns out to be a flag, and so releases what came before. */
    uint8_t unfenced; /* how much of the wave's time before it was not yet complete */
    unsigned intent : 4;
    bool phase_fenced : 1; /* all that the wave did before its last barrier was complete */
    bool informed : 1;     /* the wave had synchronised with others */
    bool observed : 1;     /* another wave has read it as a flag */
    bool folded : 1;       /* it stands for several, as in folding.h */
} check_entry;

/* The masks are changed under the block's lock, and read without it. */
typedef struct check_line {
    _Atomic uint64_t read, written;
    /* Further reads, or where `written` is set further atomics, would add nothing that a race needs. */
    _Atomic uint64_t settled;
    check_entry *entries;
} check_line;

typedef struct check_block {
    atomic_bool locked;
    uint64_t folded;                   /* a bit for each line that has such an entry */
    uint8_t depths[CHECK_BLOCK_LINES]; /* how many entries each line has */
    check_line lines[CHECK_BLOCK_LINES];
} check_block;

/* One thread's memory for entries and blocks. It all goes at the end of the dispatch. */
typedef struct check_pool {
    struct check_chunk *chunks;
    char *next, *end;
    size_t taken;
    atomic_size_t *taken_by_all; /* the dispatch's threads */
    check_entry *free_entries;
} check_pool;

void *check_pool_take(check_pool *pool, size_t size);
void check_pool_free(check_pool *pool);

void check_block_await(check_block *block);

static inline void check_block_lock(check_block *block)
{
    while (atomic_exchange_explicit(&block->locked, true, memory_order_acquire))
        check_block_await(block);
}

static inline void check_block_unlock(check_block *block)
{
    atomic_store_explicit(&block->locked, false, memory_order_release);
}

static inline void check_entry_free(check_pool *pool, check_entry *entry)
{
    entry->next = pool->free_entries;
    pool->free_entries = entry;
}

static inline check_entry *check_entry_take(check_pool *pool)
{
    check_entry *entry = pool->free_entries;
    if (!entry)
        return check_pool_take(pool, sizeof *entry);
    pool->free_entries = entry->next;
    return entry;
}

static inline uint64_t check_mask_get(const _Atomic uint64_t *mask)
{
    return atomic_load_explicit(mask, memory_order_relaxed);
}

static inline void check_mask_change(_Atomic uint64_t *mask, uint64_t cleared, uint64_t set)
{
    atomic_store_explicit(mask, (check_mask_get(mask) & ~cleared) | set, memory_order_relaxed);
}

#endif
