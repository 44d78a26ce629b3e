#include "emulator/checkers/bounds.h"

#include "emulator/checkers/state.h"

#include <inttypes.h>

/* An access that is out of bounds, and the memory that it is measured from. */
typedef struct stray {
    check_place place;
    emu_access_kind kind;
    emu_space space;
    uint64_t address;
    unsigned size;
    const check_region *region;
    uint64_t extent;
    bool freed;
} stray;

static const char *kind_name(emu_access_kind kind)
{
    return kind == EMU_ACCESS_LOAD ? "read" : kind == EMU_ACCESS_STORE ? "write" : "atomic operation";
}

static check_text bytes_text(uint64_t count)
{
    return check_format("%" PRIu64 " byte%s", count, count == 1 ? "" : "s");
}

static check_text relation_text(const stray *access, const check_location *location)
{
    check_text subject =
        access->region ? check_region_text(access->region) : check_format("%s", location->buffer);
    if (access->freed)
        return check_format("of %s, which was freed", subject.text);
    if (location->offset < 0)
        return check_format("starts %s before the start of %s", bytes_text(-(uint64_t)location->offset).text,
                            subject.text);
    check_text excess = bytes_text(location->offset + (uint64_t)access->size - access->extent);
    if (access->region && !check_is_name(access->region->name))
        return check_format("ends %s past the end of %s", excess.text, subject.text);
    return check_format("ends %s past the end of %s, which has %s", excess.text, subject.text,
                        bytes_text(access->extent).text);
}

static void report(check_wave *wave, const stray *access, unsigned occurrences)
{
    check_dispatch *dispatch = wave->dispatch;
    uint64_t detail = access->region ? access->region->start : access->space;
    check_tally *tally = check_count(dispatch, CHECK_BOUNDS, &access->place, detail, occurrences);
    if (!tally)
        return;
    check_finding finding = {.place = access->place};
    check_text where = check_format("address 0x%" PRIx64 " is in no buffer", access->address);
    if (access->region || access->space != EMU_SPACE_GLOBAL) {
        check_location location = check_locate(access->space, access->region, access->address);
        finding.buffer = location.buffer;
        finding.offset = location.offset;
        where = check_format("offset %" PRId64 " %s", location.offset, relation_text(access, &location).text);
    }
    check_report(dispatch, tally, &finding, "%s of %s at %s\n  at %s", kind_name(access->kind),
                 bytes_text(access->size).text, where.text, check_place_text(dispatch, &access->place).text);
}

static stray stray_of(const check_wave *wave, const emu_access *access, uint64_t lanes)
{
    unsigned lane = check_first_bit(lanes);
    bool scalar = access->instruction->unit == EMU_UNIT_SCALAR_MEMORY;
    return (stray){.place =
                       check_here(wave, scalar ? check_first_bit(emu_wave_active_lanes(wave->engine)) : lane),
                   .kind = access->kind,
                   .space = access->space,
                   .address = emu_access_address(access, lane),
                   .size = access->size};
}

static void report_global(check_wave *wave, const emu_access *access, uint64_t lanes,
                          const check_region *region)
{
    stray found = stray_of(wave, access, lanes);
    check_region nearest;
    if (!region && check_region_nearest(wave, found.address, &nearest, &found.freed))
        region = &nearest;
    found.region = region;
    found.extent = region ? region->size : 0;
    report(wave, &found, __builtin_popcountll(lanes));
}

void check_bounds_report_excess(check_wave *wave, const check_place *load, emu_space space,
                                const check_region *region, uint64_t address, unsigned size)
{
    uint64_t extent = region ? region->size : wave->dispatch->view->dispatch->local_bytes;
    report(wave, &(stray){*load, EMU_ACCESS_LOAD, space, address, size, region, extent, false}, 1);
}

void check_bounds_report_object(check_wave *wave, const emu_access *access, uint64_t lanes,
                                const check_region *object)
{
    stray found = stray_of(wave, access, lanes);
    if (access->space != EMU_SPACE_GLOBAL)
        found.address = (int32_t)found.address;
    found.region = object;
    found.extent = object->size;
    report(wave, &found, __builtin_popcountll(lanes));
}

/*
 * Compilers widen loads where alignment rules out a fault: scalar ones, and those of a vector of three. The
 * excess then counts only if it is used. Returns the lanes that are left to report.
 */
static uint64_t excuse_widening(check_wave *wave, const check_access *part, uint64_t outside, uint64_t end)
{
    const emu_access *load = part->whole;
    uint64_t address = end / load->size * load->size, widened = 0;
    if (load->instruction->unit == EMU_UNIT_SCALAR_MEMORY)
        address = emu_access_address(load, 0);
    else if (load->kind != EMU_ACCESS_LOAD || load->space == EMU_SPACE_PRIVATE ||
             4 * (end - address) < 3 * load->size)
        return outside;
    EACH_BIT(lane, outside)
        widened |= (uint64_t)(emu_access_address(load, lane) == address) << lane;
    if (widened && check_wants(wave, CHECK_BOUNDS))
        check_uninitialised_mark_excess(wave, part, widened, end - address);
    return outside & ~widened;
}

static uint64_t lanes_within(const emu_access *access, uint64_t lanes, uint64_t start, uint64_t extent,
                             unsigned size)
{
    uint64_t within = 0;
    if (extent >= size)
        EACH_BIT(lane, lanes)
            within |= (uint64_t)(emu_access_address(access, lane) - start <= extent - size) << lane;
    return within;
}

static bool narrow(check_access *part, uint64_t lanes)
{
    part->lanes = lanes;
    if (lanes)
        check_footprint_measure(&part->footprint, part->whole->addresses, lanes, part->size);
    return lanes;
}

/* Local and private memory are each one piece. */
static bool take_segment(check_wave *wave, const emu_access *access, uint64_t extent, check_access *part)
{
    if (check_access_fits(part, 0, extent))
        return true;
    uint64_t within = lanes_within(access, part->lanes, 0, extent, access->size),
             outside = part->lanes & ~within;
    if (outside && (outside = excuse_widening(wave, part, outside, extent))) {
        stray found = stray_of(wave, access, outside);
        found.extent = extent;
        report(wave, &found, __builtin_popcountll(outside));
    }
    return narrow(part, within);
}

/* Lanes that go on, end to end, from one variable into whatever lies behind it. */
static uint64_t lanes_running_on(const emu_access *access, uint64_t within, uint64_t others)
{
    uint64_t running = 0;
    EACH_BIT(lane, others & ~UINT64_C(1))
        if ((within | running) >> (lane - 1) & 1 &&
            emu_access_address(access, lane) - emu_access_address(access, lane - 1) == access->size)
            running |= check_bit(lane);
    return running;
}

/* Takes the lanes that start in the part's region, and keeps those that end in it too. */
static bool take_region(check_wave *wave, const emu_access *access, uint64_t *lanes, check_access *part)
{
    const check_region *region = part->region;
    uint64_t starting = lanes_within(access, *lanes, region->start, region->size, 1);
    *lanes &= ~starting;
    if (region->kind == CHECK_REGION_OTHER)
        return false;
    uint64_t within = lanes_within(access, starting, region->start, region->size, access->size);
    uint64_t outside = starting & ~within;
    uint64_t end = region->start + region->size;
    if (outside && !(outside = excuse_widening(wave, part, outside, end)) && !within) {
        part->size = end - emu_access_address(access, check_first_bit(starting));
        within = starting;
    }
    outside |= region->kind == CHECK_REGION_VARIABLE ? lanes_running_on(access, starting, *lanes) : 0;
    *lanes &= ~outside;
    if (outside)
        report_global(wave, access, outside, region);
    return narrow(part, within);
}

/* Lanes within bounds go first, since they tell which buffer the others were meant for. */
static bool take_global(check_wave *wave, const emu_access *access, uint64_t *lanes, check_access *part)
{
    part->region = check_region_find(wave, emu_access_address(access, check_first_bit(*lanes)));
    if (part->region && check_access_fits(part, part->region->start, part->region->size)) {
        *lanes = 0;
        if (part->region->kind == CHECK_REGION_OTHER)
            check_program_runtime_access(wave, access);
        return part->region->kind != CHECK_REGION_OTHER;
    }
    EACH_BIT(lane, *lanes)
        if (*lanes >> lane & 1 &&
            (part->region = check_region_find(wave, emu_access_address(access, lane))) &&
            take_region(wave, access, lanes, part))
            return true;
    if (*lanes)
        report_global(wave, access, *lanes, NULL);
    *lanes = 0;
    return false;
}

static uint64_t private_extent(const emu_dispatch_view *view)
{
    const emu_dispatch *dispatch = view->dispatch;
    return view->dynamic_stack ? dispatch->scratch.bytes_per_wave / view->lanes : dispatch->private_bytes;
}

static uint64_t segment_extent(const check_wave *wave, emu_space space)
{
    const emu_dispatch_view *view = wave->dispatch->view;
    return space == EMU_SPACE_LOCAL ? view->dispatch->local_bytes : private_extent(view);
}

bool check_bounds_find(check_wave *wave, check_access *access, bool second_half, check_extent *extent)
{
    check_extent object, memory = {0, segment_extent(wave, access->space)};
    if (!check_objects_find(wave, access, second_half, &object))
        return false;
    if (access->space == EMU_SPACE_GLOBAL) {
        access->region = check_region_find(wave, check_address(access, check_first_bit(access->lanes)));
        memory =
            access->region ? (check_extent){access->region->start, access->region->size} : (check_extent){0};
    }
    if (!check_access_fits(access, memory.start, memory.size))
        return false;
    extent->start = check_max(object.start, memory.start);
    extent->size = check_min(object.start + object.size, memory.start + memory.size) - extent->start;
    return true;
}

bool check_bounds_next_part(check_wave *wave, const emu_access *access, uint64_t *lanes, check_access *part)
{
    if (!*lanes)
        return false;
    part->whole = access;
    part->kind = access->kind;
    part->space = access->space;
    part->size = access->size;
    part->region = NULL;
    narrow(part, *lanes);
    uint64_t strays = *lanes == access->lanes ? check_objects_find_strays(wave, part) : 0;
    if (strays && !narrow(part, *lanes &= ~strays))
        return false;
    if (access->space == EMU_SPACE_GLOBAL)
        return take_global(wave, access, lanes, part);
    *lanes = 0;
    return take_segment(wave, access, segment_extent(wave, access->space), part);
}
