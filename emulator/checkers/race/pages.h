/*
 * The history of global memory, by pages. While a page's accesses each lie before or beyond all earlier ones,
 * none can race, and each is kept as one stretch. So is a store by the very lanes that have just read its
 * bytes. Only a page with any other gets a block, with a history for each line.
 */
#ifndef EMULATOR_CHECKERS_RACE_PAGES_H
#define EMULATOR_CHECKERS_RACE_PAGES_H

#include "emulator/checkers/race/history.h"
#include "emulator/checkers/regions.h"

#define CHECK_PAGE_BYTES ((uint64_t)CHECK_BLOCK_LINES * CHECK_LINE_BYTES)

/* A page's slot holds nothing, its block, or its newest stretch with this bit added. */
#define CHECK_STRETCHED 1

static inline size_t check_page_index(const check_region *region, uint64_t line)
{
    return line / CHECK_BLOCK_LINES - region->start / CHECK_PAGE_BYTES;
}

/* NULL unless the line's page has one. */
static inline check_block *check_block_of(const check_region *region, uint64_t line)
{
    atomic_uintptr_t *slots = atomic_load_explicit(&region->history, memory_order_acquire);
    uintptr_t page =
        slots ? atomic_load_explicit(&slots[check_page_index(region, line)], memory_order_acquire) : 0;
    return page & CHECK_STRETCHED ? NULL : (check_block *)page;
}

check_block *check_block_create(check_pool *pool, check_region *region, uint64_t line);

/* Stretches are never changed or freed, since they are read without a lock. Shorter ones would waste memory.
 */
#define CHECK_SHORTEST_STRETCH 32

/*
 * Keeps these bytes of a plain access as a stretch, if they lie in one page that allows it. `lanes` are those
 * of their first line, and of a run if they have another.
 */
bool check_stretch_add(check_pool *pool, check_region *region, uint64_t address, unsigned length,
                       const check_entry *entry, check_lane_map lanes, bool settles);

#endif
