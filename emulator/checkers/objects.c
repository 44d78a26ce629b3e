#include "emulator/checkers/bounds.h"
#include "emulator/checkers/state.h"

#include <stdio.h>

#define STACK_POINTER 32
#define MAX_CANDIDATES (2 * HT_FACTS_MAX_TARGETS)

/* The objects that an access may be meant for. */
typedef struct candidates {
    unsigned count;
    check_object items[MAX_CANDIDATES];
} candidates;

static check_object buffer_argument(const emu_dispatch *dispatch, const ht_facts_place *place)
{
    uint64_t pointer;
    check_region buffer;
    bool found = check_read_address(dispatch, dispatch->kernarg_address + place->start, &pointer) &&
                 check_region_of_buffer(pointer, &buffer);
    return found ? (check_object){buffer.start, buffer.size, EMU_SPACE_GLOBAL, place} : (check_object){0};
}

/* Runtimes put local arguments after the static variables, in order, so each ends where the next begins. */
static check_object local_argument(const emu_dispatch *dispatch, const ht_facts_place *place, uint32_t *end)
{
    uint32_t start;
    if (!check_read_word(dispatch, dispatch->kernarg_address + place->start, &start) || start > *end)
        return (check_object){0};
    check_object argument = {start, *end - start, EMU_SPACE_LOCAL, place};
    *end = start;
    return argument;
}

void check_objects_begin_thread(check_thread *thread, const check_function *kernel)
{
    if (!kernel || !(thread->dispatch->kinds >> CHECK_BOUNDS & 1))
        return;
    const emu_dispatch *dispatch = thread->dispatch->view->dispatch;
    check_object *objects = check_allocate_zeroed((kernel->facts->place_count + 1) * sizeof *objects);
    thread->objects.kernel = kernel;
    thread->objects.objects = objects;
    uint32_t local_end = dispatch->local_bytes;
    for (uint32_t i = kernel->facts->place_count; i-- > 0;) {
        const ht_facts_place *place = &kernel->places[i];
        if (place->kind == HT_FACTS_IN_LOCAL_MEMORY)
            objects[i] = (check_object){place->start, place->size, EMU_SPACE_LOCAL, place};
        else if (place->kind == HT_FACTS_IN_FILE)
            objects[i] = (check_object){place->start + kernel->delta, place->size, EMU_SPACE_GLOBAL, place};
        else if (place->kind == HT_FACTS_LOCAL_ARGUMENT)
            objects[i] = local_argument(dispatch, place, &local_end);
        else if (place->kind == HT_FACTS_BUFFER_ARGUMENT)
            objects[i] = buffer_argument(dispatch, place);
    }
}

void check_objects_enter(check_wave *wave)
{
    if (wave->calls.depth < CHECK_MAX_CALLS)
        wave->objects.frames[wave->calls.depth] =
            (struct check_frame){wave->site, emu_wave_scalar(wave->engine, STACK_POINTER)};
}

/* `depth` is that of the calls at which `function` runs. */
static check_object locate(const check_wave *wave, unsigned depth, const check_function *function,
                           uint32_t target)
{
    const check_objects_thread *thread = &wave->thread->objects;
    const ht_facts_place *place = check_function_place(function, target);
    if (place && place->kind == HT_FACTS_IN_FRAME) {
        uint32_t frame = depth ? wave->objects.frames[depth - 1].stack_pointer : 0;
        frame /= function->facts->stack_counts_wave ? wave->dispatch->view->lanes : 1;
        return (check_object){(uint64_t)frame + place->start, place->size, EMU_SPACE_PRIVATE, place};
    }
    place = function->delta == thread->kernel->delta ? check_function_place(thread->kernel, target) : NULL;
    return place ? thread->objects[place - thread->kernel->places] : (check_object){0};
}

/* False if the list is not known to be whole. A parameter stands for what the caller passed. */
static bool gather(const check_wave *wave, unsigned depth, const check_function *function, uint32_t list,
                   candidates *found)
{
    check_list targets = check_function_list(function, list);
    for (const uint32_t *target = targets.items; target < targets.items + targets.count; target++) {
        if (depth && *target < HT_FACTS_FIRST_OBJECT) {
            const check_site *call = wave->objects.frames[depth - 1].call;
            if (!call->facts || call->facts->callee + call->function->delta != function->address)
                return false;
            check_list arguments = check_function_list(call->function, call->facts->targets);
            if (*target >= arguments.count ||
                !gather(wave, depth - 1, call->function, arguments.items[*target], found))
                return false;
            continue;
        }
        check_object object = locate(wave, depth, function, *target);
        if (!object.size || found->count == MAX_CANDIDATES)
            return false;
        found->items[found->count++] = object;
    }
    return targets.count;
}

static bool is_before(const check_object *some, unsigned count, const check_object *others,
                      unsigned other_count)
{
    for (const check_object *one = some; one < some + count; one++)
        for (const check_object *other = others; other < others + other_count; other++)
            if (one->start >= other->start)
                return false;
    return true;
}

static void keep_only(candidates *found, unsigned first, unsigned end, emu_space space)
{
    found->count = 0;
    for (unsigned i = first; i < end; i++)
        if (found->items[i].space == space)
            found->items[found->count++] = found->items[i];
}

/* Of two accesses that were joined, the one with the lower address is the first half. */
static bool find_candidates(const check_wave *wave, emu_space space, bool second_half, candidates *found)
{
    const check_site *site = wave->site;
    unsigned depth = wave->calls.depth;
    found->count = 0;
    if (depth > CHECK_MAX_CALLS || !gather(wave, depth, site->function, site->facts->targets, found))
        return false;
    unsigned middle = found->count, first = 0;
    if (site->facts->paired_targets &&
        !gather(wave, depth, site->function, site->facts->paired_targets, found))
        return false;
    unsigned end = found->count;
    const check_object *items = found->items;
    if (middle < end && (is_before(items, middle, items + middle, end - middle) ||
                         is_before(items + middle, end - middle, items, middle))) {
        if (second_half == (items[0].start < items[middle].start))
            first = middle;
        else
            end = middle;
    }
    keep_only(found, first, end, space);
    return found->count;
}

/* Offsets in local and private memory have 32 bits, and may have wrapped. */
static int64_t offset_in(const check_object *object, const check_access *access, unsigned lane)
{
    uint64_t offset = check_address(access, lane) - object->start;
    return access->space == EMU_SPACE_GLOBAL ? (int64_t)offset : (int32_t)offset;
}

/* What straddles the end of a buffer is left to its own bounds, and an aligned load may have been widened. */
static uint64_t lanes_within(const check_object *object, const check_access *access, uint64_t *touching)
{
    uint64_t within = 0;
    int64_t size = access->size, extent = (int64_t)object->size;
    EACH_BIT(lane, access->lanes) {
        int64_t offset = offset_in(object, access, lane);
        bool touches = offset > -size && offset < extent;
        bool excused = access->space == EMU_SPACE_GLOBAL ||
                       (access->kind == EMU_ACCESS_LOAD && check_address(access, lane) % size == 0);
        *touching |= (uint64_t)touches << lane;
        within |= (uint64_t)(touches && (excused || (offset >= 0 && offset + size <= extent))) << lane;
    }
    return within;
}

static uint64_t distance_from(const check_object *object, const check_access *access, unsigned lane)
{
    int64_t offset = offset_in(object, access, lane);
    return offset < 0 ? -(uint64_t)offset : (uint64_t)offset - check_min(offset, object->size);
}

static void report(check_wave *wave, const check_access *access, const candidates *found, uint64_t strays)
{
    const check_object *nearest = found->items;
    for (const check_object *each = nearest + 1; each < found->items + found->count; each++)
        if (distance_from(each, access, check_first_bit(strays)) <
            distance_from(nearest, access, check_first_bit(strays)))
            nearest = each;
    check_region region = {.start = nearest->start, .size = nearest->size, .kind = CHECK_REGION_VARIABLE};
    if (nearest->place->kind != HT_FACTS_BUFFER_ARGUMENT || !check_region_of_buffer(nearest->start, &region))
        snprintf(region.name, sizeof region.name, "%.*s", (int)sizeof region.name - 1, nearest->place->name);
    check_bounds_report_object(wave, access->whole, strays, &region);
}

static bool find_holder(const check_wave *wave, const check_access *access, bool second_half,
                        candidates *found, check_extent *holder)
{
    *holder = (check_extent){0, UINT64_MAX};
    if (!check_objects_apply(wave) || !find_candidates(wave, access->space, second_half, found))
        return true;
    for (const check_object *each = found->items; each < found->items + found->count; each++) {
        *holder = (check_extent){each->start, each->size};
        if (check_access_fits(access, each->start, each->size))
            return true;
    }
    return false;
}

bool check_objects_apply(const check_wave *wave)
{
    return wave->thread->objects.kernel && wave->site->facts && wave->site->facts->targets;
}

bool check_objects_find(const check_wave *wave, const check_access *access, bool second_half,
                        check_extent *extent)
{
    candidates found;
    return find_holder(wave, access, second_half, &found, extent);
}

static uint64_t examine(check_wave *wave, const check_access *access, bool second_half, check_extent *right)
{
    candidates found;
    if (find_holder(wave, access, second_half, &found, right))
        return 0;
    uint64_t strays = access->lanes, touching = 0;
    for (const check_object *each = found.items; each < found.items + found.count; each++)
        strays &= ~lanes_within(each, access, &touching);
    if (strays)
        report(wave, access, &found, strays);
    return strays & ~touching;
}

uint64_t check_objects_find_strays(check_wave *wave, const check_access *access)
{
    check_objects_thread *thread = &wave->thread->objects;
    const check_site *site = wave->site;
    if (!check_objects_apply(wave))
        return 0;
    bool second_half = thread->second_half;
    thread->second_half = site->paired && !second_half;
    if (wave->calls.depth)
        return examine(wave, access, second_half, &(check_extent){0});
    uint64_t pc = wave->instruction->pc, key = (pc + second_half) * 4 + access->space;
    struct check_object_slot *slot = &thread->slots[(pc / 4 + second_half) % CHECK_OBJECT_SLOTS];
    if (slot->key == key && check_access_fits(access, slot->extent.start, slot->extent.size))
        return 0;
    slot->key = key;
    return examine(wave, access, second_half, &slot->extent);
}
