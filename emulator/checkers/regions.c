#include "emulator/base/process.h"
#include "emulator/checkers/program/leases.h"
#include "emulator/checkers/state.h"
#include "emulator/checkers/uninitialised/definedness.h"
#include "emulator/engine/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PAGE_BYTES 4096
/* How far from a buffer, and from a variable, a stray address is still described by it. */
#define BUFFER_REACH (UINT64_C(1) << 32)
#define VARIABLE_REACH 256

static bool includes(const check_region *region, uint64_t address)
{
    return region && address - region->start < region->size;
}

static check_region describe_buffer(const emu_allocation *allocation)
{
    check_region region = {.start = allocation->buffer_address,
                           .size = allocation->buffer_size,
                           .kind = CHECK_REGION_BUFFER,
                           .serial = allocation->serial,
                           .memory = {allocation->vram, allocation->host_visible, allocation->fine_grained,
                                      allocation->gpu, allocation->use}};
    if (*allocation->name)
        snprintf(region.name, sizeof region.name, "%s", allocation->name);
    else
        snprintf(region.name, sizeof region.name, "0x%" PRIx64, region.start);
    return region;
}

bool check_region_of_buffer(uint64_t address, check_region *buffer)
{
    emu_allocation allocation;
    if (!emu_allocation_find(address, &allocation) || allocation.freed)
        return false;
    *buffer = describe_buffer(&allocation);
    return address - buffer->start <= buffer->size;
}

static struct check_region_slot *slot_of(const check_wave *wave)
{
    return &wave->thread->regions.slots[wave->instruction->pc / 4 % CHECK_REGION_SLOTS];
}

check_region *check_region_of_site(check_wave *wave)
{
    check_region_cache *cache = &wave->thread->regions;
    uint64_t version = emu_allocations_version();
    if (cache->version != version)
        *cache = (check_region_cache){.version = version};
    return slot_of(wave)->pc == wave->instruction->pc ? slot_of(wave)->region : NULL;
}

/* Variables lie side by side with unnamed constants, so only an instruction's past tells that it left one. */
static const check_region *variable_left(check_wave *wave, uint64_t address)
{
    const check_region *last = check_region_of_site(wave);
    bool near = last && last->kind == CHECK_REGION_VARIABLE &&
                address - (last->start - VARIABLE_REACH) < last->size + 2 * VARIABLE_REACH;
    return near ? last : NULL;
}

/* The runtime cuts buffers from larger blocks, and keeps none of its own data in their remainders. */
static bool is_slack(const emu_span *span, uint64_t address)
{
    emu_allocation near;
    if (!emu_allocation_find_near(address, span->size, &near) || near.address - span->address >= span->size)
        return false;
    uint64_t end = near.address + near.size + EMU_ALLOCATION_GAP;
    return span->vram || near.locked ||
           (address >= near.address && address / PAGE_BYTES <= (end - 1) / PAGE_BYTES);
}

/* Leaves `region` as it is if the address is in no allocation either. */
bool check_region_of_copy(uint64_t address, uint64_t request, check_region *region)
{
    emu_allocation allocation;
    if (emu_allocation_find(address, &allocation)) {
        check_lease_apply(request, &allocation);
        *region = describe_buffer(&allocation);
        return !allocation.freed && includes(region, address);
    }
    emu_symbol variable;
    if (!emu_code_find_variable(address, &variable) || !variable.size)
        return false;
    *region = (check_region){.start = variable.address, .size = variable.size, .kind = CHECK_REGION_VARIABLE};
    snprintf(region->name, sizeof region->name, "%.63s", variable.name);
    return true;
}

static bool identify(check_wave *wave, uint64_t address, check_region *region)
{
    region->start = 0;
    bool found = check_region_of_copy(address, wave->dispatch->program.request, region);
    if (region->start)
        return found;
    emu_span span;
    if (variable_left(wave, address) || !emu_vm_find(wave->dispatch->view->dispatch->gpu, address, &span))
        return false;
    uint64_t start = address / PAGE_BYTES * PAGE_BYTES, end = start + PAGE_BYTES;
    if (emu_code_is_loaded(address))
        emu_code_find_gap(address, &start, &end);
    else if (is_slack(&span, address))
        return false;
    *region = (check_region){.start = start, .size = end - start, .kind = CHECK_REGION_OTHER};
    return includes(region, address);
}

/* All threads must share one region for each buffer, since it holds the history of accesses. */
static check_region *share(check_dispatch *dispatch, const check_region *found)
{
    EMU_LOCK(&dispatch->lock);
    emu_range_table *ranges = &dispatch->regions.ranges;
    size_t index = emu_ranges_search(ranges, found->start);
    for (; index < ranges->count && ranges->ranges[index].start < found->start + found->size;
         emu_ranges_remove(ranges, index)) {
        check_region *present = ranges->ranges[index].item;
        if (present->serial == found->serial && present->start == found->start &&
            present->size == found->size)
            return present;
    }
    check_region *region = check_allocate_zeroed(sizeof *region);
    *region = *found;
    region->definedness = found->kind == CHECK_REGION_BUFFER ? check_definedness_hold(found->start) : NULL;
    region->next = dispatch->regions.all;
    dispatch->regions.all = region;
    dispatch->regions.bytes += region->size;
    emu_ranges_insert(ranges, region->start, region->size, region);
    return region;
}

static check_region *look_up(check_wave *wave, uint64_t address)
{
    check_region_cache *cache = &wave->thread->regions;
    for (unsigned i = 0; i < CHECK_RECENT_REGIONS; i++)
        if (includes(cache->recent[i], address))
            return cache->recent[i]->kind == CHECK_REGION_OTHER && variable_left(wave, address)
                       ? NULL
                       : cache->recent[i];
    check_region found;
    if (!identify(wave, address, &found))
        return NULL;
    return cache->recent[cache->replaced++ % CHECK_RECENT_REGIONS] = share(wave->dispatch, &found);
}

check_region *check_region_find(check_wave *wave, uint64_t address)
{
    check_region *region = check_region_of_site(wave);
    if (!includes(region, address) && (region = look_up(wave, address)))
        *slot_of(wave) = (struct check_region_slot){wave->instruction->pc, region};
    return region;
}

bool check_region_nearest(check_wave *wave, uint64_t address, check_region *nearest, bool *freed)
{
    emu_allocation allocation;
    const check_region *last = check_region_of_site(wave);
    bool inside = emu_allocation_find(address, &allocation);
    if (inside)
        check_lease_apply(wave->dispatch->program.request, &allocation);
    *freed = inside && allocation.freed;
    if (!*freed && last && last->kind != CHECK_REGION_OTHER) {
        *nearest = *last;
        return true;
    }
    if (!inside && !emu_allocation_find_near(address, BUFFER_REACH, &allocation))
        return false;
    check_lease_apply(wave->dispatch->program.request, &allocation);
    *nearest = describe_buffer(&allocation);
    *freed = allocation.freed;
    return true;
}

void check_regions_free(check_region_table *table)
{
    for (check_region *region; (region = table->all); free(region)) {
        table->all = region->next;
        check_definedness_drop(region->definedness);
        free(region->history);
    }
    free(table->ranges.ranges);
}

check_text check_region_text(const check_region *region)
{
    return !check_is_name(region->name)
               ? check_format("the %" PRIu64 "-byte buffer at %s", region->size, region->name)
               : check_format("`%s`", region->name);
}

check_location check_locate(emu_space space, const check_region *region, uint64_t address)
{
    check_location location = {
        space == EMU_SPACE_LOCAL ? "local memory" : "private memory", (int32_t)address, {""}};
    if (region)
        location = (check_location){region->name, (int64_t)(address - region->start), {""}};
    location.text = check_format("offset %" PRId64 " of %s", location.offset,
                                 region ? check_region_text(region).text : location.buffer);
    return location;
}
