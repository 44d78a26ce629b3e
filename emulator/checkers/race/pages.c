#include "emulator/checkers/race/pages.h"

#include "emulator/checkers/race/intent.h"

#include <string.h>

/* How many stretches back a store looks for the read that it goes with. */
#define MOST_READS_IN_FLIGHT 16

static atomic_uintptr_t *slot_of(check_region *region, uint64_t line)
{
    atomic_uintptr_t *slots = atomic_load_explicit(&region->history, memory_order_acquire);
    if (!slots)
        slots = check_allocate_once(&region->history, (region->size / CHECK_PAGE_BYTES + 2) * sizeof *slots);
    return &slots[check_page_index(region, line)];
}

static check_entry *newest_stretch(uintptr_t page)
{
    return (check_entry *)(page & ~(uintptr_t)CHECK_STRETCHED);
}

/* Older stretches come later, and so go to the end of their lines. A read gives way to its store. */
static void spread_stretch(check_pool *pool, check_block *block, const check_entry *stretch)
{
    check_lane_map lanes = stretch->lanes;
    unsigned start = stretch->stretch.start, end = stretch->stretch.end;
    if (check_mask_get(&block->lines[start / CHECK_LINE_BYTES].written) >> start % CHECK_LINE_BYTES & 1)
        return;
    for (unsigned index = start / CHECK_LINE_BYTES; index * CHECK_LINE_BYTES < end; index++) {
        check_line *line = &block->lines[index];
        check_entry **link = &line->entries, *entry = check_entry_take(pool);
        while (*link)
            link = &(*link)->next;
        *(*link = entry) = *stretch;
        entry->bytes = check_bytes_between(index, start, end);
        entry->next = NULL;
        entry->lanes = lanes;
        lanes.lane += CHECK_LINE_BYTES / lanes.stride;
        block->depths[index]++;
        check_mask_change(entry->intent == CHECK_INTENT_READ ? &line->read : &line->written, 0, entry->bytes);
        check_mask_change(&line->settled, 0, stretch->settles ? entry->bytes : 0);
    }
}

check_block *check_block_create(check_pool *pool, check_region *region, uint64_t line)
{
    atomic_uintptr_t *slot = slot_of(region, line);
    for (uintptr_t page = *slot;;) {
        if (page && !(page & CHECK_STRETCHED))
            return (check_block *)page;
        check_block *block = memset(check_pool_take(pool, sizeof *block), 0, sizeof *block);
        for (const check_entry *stretch = newest_stretch(page); stretch; stretch = stretch->next)
            spread_stretch(pool, block, stretch);
        if (atomic_compare_exchange_strong(slot, &page, (uintptr_t)block))
            return block;
    }
}

static bool updates_own_read(const check_entry *stretch, const check_entry *store, check_lane_map lanes,
                             unsigned start, unsigned end)
{
    for (unsigned count = 0; stretch && count < MOST_READS_IN_FLIGHT; count++, stretch = stretch->next)
        if (stretch->stretch.start == start)
            return stretch->stretch.end == end && stretch->intent == CHECK_INTENT_READ &&
                   stretch->group == store->group && stretch->wave == store->wave &&
                   check_same_lanes(stretch->lanes, lanes);
    return false;
}

bool check_stretch_add(check_pool *pool, check_region *region, uint64_t address, unsigned length,
                       const check_entry *entry, check_lane_map lanes, bool settles)
{
    unsigned start = address % CHECK_PAGE_BYTES, end = start + length;
    atomic_uintptr_t *slot = slot_of(region, address / CHECK_LINE_BYTES);
    uintptr_t page = atomic_load_explicit(slot, memory_order_acquire);
    if (length < CHECK_SHORTEST_STRETCH || end > CHECK_PAGE_BYTES || (page && !(page & CHECK_STRETCHED)))
        return false;
    check_entry *newest = newest_stretch(page);
    unsigned lowest = newest ? newest->stretch.lowest : start, reach = newest ? newest->stretch.reach : 0;
    if (start < reach && end > lowest &&
        (entry->intent == CHECK_INTENT_READ || !updates_own_read(newest, entry, lanes, start, end)))
        return false;

    check_entry *stretch = check_entry_take(pool);
    *stretch = *entry;
    stretch->stretch = (check_stretch){start, end, check_min(lowest, start), check_max(reach, end)};
    stretch->lanes = lanes;
    stretch->settles = settles;
    stretch->next = newest;
    if (atomic_compare_exchange_strong(slot, &page, (uintptr_t)stretch | CHECK_STRETCHED))
        return true;
    check_entry_free(pool, stretch);
    return false;
}
