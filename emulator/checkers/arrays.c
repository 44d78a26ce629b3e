/*
 * The source alone is not believed. A load that was moved may inherit its neighbour's place in the line
 * table, as a spill does, and accesses that were merged have the place of one.
 */
#include "emulator/checkers/bounds.h"
#include "emulator/checkers/source/spelling.h"
#include "emulator/checkers/state.h"

#include <string.h>

#define NONE UINT8_MAX
/* How near to its array a load must fall that has never been inside. */
#define LOAD_REACH 16
#define STACK_POINTER 32
#define FRAME_POINTER 33
#define DESCRIPTOR_REGISTERS 4

/* Runtimes put the arguments after the static variables, in order, so each ends where the next begins. */
void check_arrays_begin_thread(check_thread *thread)
{
    check_declarations *declarations = &thread->declarations;
    const emu_dispatch *dispatch = thread->dispatch->view->dispatch;
    uint32_t start, end = dispatch->local_bytes;
    for (unsigned i = declarations->array_count; i-- > 0;) {
        check_array *array = &declarations->arrays[i];
        thread->arrays.spaces |= (thread->dispatch->kinds >> CHECK_BOUNDS & 1) << array->space;
        if (array->is_argument &&
            check_read_word(dispatch, dispatch->kernarg_address + array->kernarg_offset, &start) &&
            start >= declarations->static_local_bytes && start <= end) {
            array->region.start = start;
            array->region.size = end - start;
            end = start;
        }
    }
}

static unsigned ask_source(const check_wave *wave)
{
    const check_declarations *declarations = &wave->thread->declarations;
    uint64_t pc = wave->instruction->pc;
    char name[sizeof declarations->arrays->region.name];
    uint64_t declaration =
        check_is_spelt_element(pc, name, sizeof name) ? check_declaration_in_scope(pc, name) : 0;
    for (unsigned i = 0; i < declarations->array_count; i++)
        if (declarations->arrays[i].declaration == declaration)
            return declarations->arrays[i].is_argument && check_may_be_reassigned(pc, name) ? NONE : i + 1;
    return NONE;
}

static const check_array *array_in(const check_wave *wave, unsigned number, emu_space space)
{
    const check_array *array =
        number && number != NONE ? &wave->thread->declarations.arrays[number - 1] : NULL;
    return array && array->space == space && array->region.size ? array : NULL;
}

static int64_t address_of(const check_access *access, unsigned lane)
{
    return (int32_t)access->whole->addresses[lane];
}

/* Those that touch the array, made longer at each end by `reach`. */
static uint64_t lanes_near(const check_array *array, const check_access *access, int64_t reach)
{
    uint64_t near = 0;
    EACH_BIT(lane, array ? access->lanes : 0) {
        int64_t offset = address_of(access, lane) - (int64_t)array->region.start;
        near |= (uint64_t)(offset < (int64_t)array->region.size + reach && offset + access->size > -reach)
                << lane;
    }
    return near;
}

static unsigned find_most_reached(const check_wave *wave, const check_access *access)
{
    unsigned best = 0, most = 0;
    for (unsigned number = 1; number <= wave->thread->declarations.array_count; number++) {
        unsigned count = __builtin_popcountll(lanes_near(array_in(wave, number, access->space), access, 0));
        best = count > most ? number : best;
        most = check_max(most, count);
    }
    return best;
}

/* The code is taken in its order in memory, which is close enough to tell a constant or a spill's address. */
static bool is_indexed(const check_wave *wave, const check_array *array)
{
    check_registers computed = {0}, frame = {0};
    check_registers_add(&frame, STACK_POINTER);
    check_registers_add(&frame, FRAME_POINTER);
    const emu_instruction *each = emu_wave_instruction_at(wave->engine, wave->dispatch->view->entry);
    for (; each->size && each->pc < wave->instruction->pc;
         each = emu_wave_instruction_at(wave->engine, each->pc + each->size)) {
        bool computes = strstr(each->text, "_mov") ? check_uses_any(each, EMU_ROLE_READ, &computed)
                        : each->unit == EMU_UNIT_SCALAR_MEMORY ? !array->is_argument
                                                               : !check_uses_any(each, EMU_ROLE_READ, &frame);
        for (unsigned i = 0; i < each->use_count; i++)
            if (each->uses[i].role >= EMU_ROLE_WRITE)
                check_registers_assign(&computed, &each->uses[i], computes);
    }
    for (const emu_register_use *use = each->uses; use < each->uses + each->use_count; use++)
        if (use->role == EMU_ROLE_ADDRESS && use->count < DESCRIPTOR_REGISTERS &&
            check_registers_have(&computed, use->first) && !check_registers_have(&frame, use->first))
            return true;
    return false;
}

/* Whether the name can be believed without more evidence. */
static bool is_meant_for(const check_wave *wave, const check_access *access, const check_array *named)
{
    _Atomic uint8_t *indexed = &wave->site->arrays.indexed;
    if (!named->is_certain ||
        (access->kind == EMU_ACCESS_LOAD && lanes_near(named, access, LOAD_REACH) != access->lanes))
        return false;
    if (!*indexed)
        *indexed = is_indexed(wave, named) ? 1 : NONE;
    return *indexed != NONE;
}

/* The halves of a paired access share their index. So if one is to a named array, neither changes arrays. */
static const check_array *find_array(check_wave *wave, const check_access *access, _Atomic uint8_t *home)
{
    check_arrays_site *site = &wave->site->arrays;
    if (!site->named)
        site->named = ask_source(wave);
    const check_array *named = array_in(wave, site->named, access->space);
    if (!named)
        return NULL;
    if (!*home && wave->site->paired)
        *home = find_most_reached(wave, access);
    else if (!*home && lanes_near(named, access, 0))
        *home = site->named;
    if (*home || wave->site->paired)
        return array_in(wave, *home, access->space);
    return is_meant_for(wave, access, named) ? named : NULL;
}

uint64_t check_arrays_find_strays(check_wave *wave, const check_access *access)
{
    check_arrays_thread *thread = &wave->thread->arrays;
    _Atomic uint8_t *home = &wave->site->arrays.homes[thread->second_half];
    thread->second_half = wave->site->paired && !thread->second_half;
    const check_array *array = wave->calls.depth ? NULL : find_array(wave, access, home);
    if (!array || (access->footprint.lowest >= array->region.start &&
                   access->footprint.highest + access->size <= array->region.start + array->region.size))
        return 0;
    /* A load may have been widened, and a store at a constant address merged with a neighbour's. */
    bool is_exact = access->kind != EMU_ACCESS_LOAD && is_meant_for(wave, access, array);
    uint64_t strays = access->lanes & ~lanes_near(array, access, is_exact ? 1 - (int64_t)access->size : 0);
    if (strays)
        check_bounds_report_array(wave, access->whole, strays, &array->region);
    return strays & ~lanes_near(array, access, 0);
}
