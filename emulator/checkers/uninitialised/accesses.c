/* Moves definedness between registers and global, local and private memory. */
#include "emulator/checkers/uninitialised/definedness.h"
#include "emulator/checkers/uninitialised/results.h"
#include "emulator/isa/transposition.h"

#include <stdlib.h>
#include <string.h>

/* The bits of global or local memory, and the address of the first. */
typedef struct bitmap {
    _Atomic uint64_t *lines;
    uint64_t first_line;
} bitmap;

void check_uninitialised_begin_group(check_group *group)
{
    size_t lines =
        (group->thread->dispatch->view->dispatch->local_bytes + CHECK_LINE_BYTES - 1) / CHECK_LINE_BYTES;
    memset((void *)group->uninitialised.local, 0, lines * sizeof(uint64_t));
    group->uninitialised.idle_start = UINT64_MAX;
    group->uninitialised.idle_end = 0;
}

static bitmap bitmap_of(const check_wave *wave, const check_access *access)
{
    if (access->space == EMU_SPACE_LOCAL)
        return (bitmap){wave->group->uninitialised.local, 0};
    check_definedness *definedness = access->region->definedness;
    return definedness ? (bitmap){definedness->lines, definedness->first_line} : (bitmap){0};
}

static uint64_t position_in(bitmap map, uint64_t address)
{
    return address - map.first_line * CHECK_LINE_BYTES;
}

static inline bool are_pieces_defined(bitmap map, const check_footprint *footprint)
{
    uint64_t undefined = 0;
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count; piece++)
        undefined |= piece->bytes &
                     ~atomic_load_explicit(&map.lines[piece->line - map.first_line], memory_order_relaxed);
    return !undefined;
}

static bool is_all_defined(bitmap map, const check_footprint *footprint)
{
    check_footprint cover = check_cover_of(footprint);
    return (cover.count && are_pieces_defined(map, &cover)) || are_pieces_defined(map, footprint);
}

static void define_all(bitmap map, const check_footprint *footprint, bool shared)
{
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count;
         piece++) {
        _Atomic uint64_t *line = &map.lines[piece->line - map.first_line];
        if (shared)
            check_line_define(line, piece->bytes);
        else
            atomic_store_explicit(line, atomic_load_explicit(line, memory_order_relaxed) | piece->bytes,
                                  memory_order_relaxed);
    }
}

/* Private memory is mostly small or little used, so its state is cleared only as far as it is reached. */
static uint64_t *private_bytes_at(check_wave *wave, uint64_t offset, unsigned size)
{
    check_uninitialised_wave *state = &wave->uninitialised;
    size_t end = offset + size;
    if (end > state->private_capacity) {
        uint64_t *larger = check_allocate_zeroed(2 * end * sizeof *larger);
        if (state->private_used)
            memcpy(larger, state->private_lanes, state->private_used * sizeof *larger);
        free(state->private_lanes);
        state->private_lanes = larger;
        state->private_capacity = 2 * end;
    }
    for (; state->private_used < end; state->private_used++)
        state->private_lanes[state->private_used] = 0;
    return state->private_lanes + offset;
}

/* Lanes that are known to have one address: usually all, and otherwise the first. */
static uint64_t lanes_alike(const check_access *access, uint64_t lanes)
{
    return access->footprint.lowest == access->footprint.highest ? lanes : lanes & -lanes;
}

static void find_undefined_private(check_wave *wave, const check_access *access, check_undefined *undefined)
{
    for (uint64_t rest = access->lanes, alike; rest; rest &= ~alike) {
        alike = lanes_alike(access, rest);
        const uint64_t *bytes =
            private_bytes_at(wave, check_address(access, check_first_bit(rest)), access->size);
        for (unsigned i = 0; i < access->size; i++)
            EACH_BIT(lane, alike & ~bytes[i]) {
                undefined->bytes[lane] =
                    (undefined->lanes >> lane & 1 ? undefined->bytes[lane] : 0) | check_bit(i);
                undefined->lanes |= check_bit(lane);
            }
    }
}

static void find_undefined(check_wave *wave, const check_access *access, check_undefined *undefined)
{
    undefined->lanes = 0;
    if (access->space == EMU_SPACE_PRIVATE) {
        find_undefined_private(wave, access, undefined);
        return;
    }
    bitmap map = bitmap_of(wave, access);
    if (!map.lines || is_all_defined(map, &access->footprint))
        return;
    EACH_BIT(lane, access->lanes) {
        uint64_t defined =
            check_bits_get(map.lines, position_in(map, check_address(access, lane)), access->size);
        undefined->bytes[lane] = ~defined & check_low_bits(access->size);
        undefined->lanes |= (uint64_t)(undefined->bytes[lane] != 0) << lane;
    }
}

/* All the access's bytes become defined, but for these. */
static void write_state(check_wave *wave, const check_access *access, const check_undefined *undefined)
{
    if (access->space == EMU_SPACE_PRIVATE) {
        for (uint64_t rest = access->lanes, alike; rest; rest &= ~alike) {
            alike = lanes_alike(access, rest);
            uint64_t *bytes =
                private_bytes_at(wave, check_address(access, check_first_bit(rest)), access->size);
            for (unsigned i = 0; i < access->size; i++)
                bytes[i] |= alike;
        }
        EACH_BIT(lane, undefined->lanes)
            for (unsigned i = 0; i < access->size; i++)
                *private_bytes_at(wave, check_address(access, lane) + i, 1) &=
                    ~((undefined->bytes[lane] >> i & 1) << lane);
        return;
    }
    bitmap map = bitmap_of(wave, access);
    if (map.lines && !undefined->lanes)
        define_all(map, &access->footprint, access->space == EMU_SPACE_GLOBAL);
    else if (map.lines)
        EACH_BIT(lane, access->lanes)
            check_bits_put(map.lines, position_in(map, check_address(access, lane)), access->size,
                           undefined->lanes >> lane & 1 ? ~undefined->bytes[lane] : UINT64_MAX);
}

static check_origin origin_of(const check_wave *wave, const check_access *access,
                              const check_undefined *undefined)
{
    unsigned lane = check_first_bit(undefined->lanes);
    uint64_t address = check_address(access, lane) + check_first_bit(undefined->bytes[lane]);
    const check_uninitialised_group *group = &wave->group->uninitialised;
    if (access->space == EMU_SPACE_LOCAL && address >= group->idle_start && address < group->idle_end)
        return group->idle_origin;
    return (check_origin){.instruction = wave->instruction,
                          .region = access->region,
                          .address = address,
                          .space = access->space,
                          .lane = lane};
}

static uint32_t bits_of_bytes(uint64_t bytes)
{
    return ((uint32_t)(bytes & 15) * 0x204081 & 0x1010101) * 0xff;
}

static void taint_transposed(check_wave *wave, const emu_access *load, const check_undefined *undefined,
                             const check_origin *origin)
{
    uint32_t fetched[EMU_TRANSIT_ROWS][CHECK_MAX_LANES] = {0}, dealt[EMU_TRANSIT_ROWS][CHECK_MAX_LANES] = {0};
    for (unsigned dword = 0; dword * 4 < load->size; dword++)
        EACH_BIT(lane, undefined->lanes)
            fetched[dword][lane] = bits_of_bytes(undefined->bytes[lane] >> dword * 4);
    emu_transpose(load->instruction->opcode, wave->dispatch->view->lanes, (uint32_t *)fetched,
                  (uint32_t *)dealt);
    for (unsigned dword = 0; dword < load->instruction->decoded.result.count; dword++)
        check_taint_add(wave, load->result + dword, check_all_lanes(wave), dealt[dword], origin);
}

static void taint_result(check_wave *wave, const emu_access *load, const check_undefined *undefined,
                         const check_origin *origin)
{
    if (load->instruction->opcode->transposed_bits) {
        taint_transposed(wave, load, undefined, origin);
        return;
    }
    for (unsigned dword = 0; dword * 4 < load->size; dword++) {
        uint32_t bits[CHECK_MAX_LANES];
        EACH_BIT(lane, undefined->lanes)
            bits[lane] = bits_of_bytes(undefined->bytes[lane] >> dword * 4) << wave->site->half_shift;
        check_taint_add(wave, load->result + dword, undefined->lanes, bits, origin);
    }
}

void check_uninitialised_mark_excess(check_wave *wave, const check_access *part, uint64_t lanes,
                                     unsigned valid)
{
    const emu_access *load = part->whole;
    check_undefined excess = {.lanes = lanes};
    EACH_BIT(lane, lanes)
        excess.bytes[lane] = check_low_bits(load->size) & ~check_low_bits(valid);
    check_origin origin = origin_of(wave, part, &excess);
    origin.address = emu_access_address(load, origin.lane);
    origin.excess_of = load->size;
    taint_result(wave, load, &excess, &origin);
}

static check_parked_origin *parking_of(const check_wave *wave, uint64_t address)
{
    check_taint *taint = wave->uninitialised.taint;
    return taint ? &taint->parked[address / 4 % CHECK_PARKED_ORIGINS] : NULL;
}

/* Memory holds copies only, so all that is kept is where they came from. */
static void park_origin(check_wave *wave, const check_access *store, const check_undefined *undefined)
{
    uint64_t address = origin_of(wave, store, undefined).address;
    check_parked_origin *parked = parking_of(wave, address);
    *parked = (check_parked_origin){address, *undefined->origin};
    parked->origin.computed = false;
}

static void park_idle_origin(check_wave *wave, const check_access *store, const check_undefined *undefined)
{
    check_uninitialised_group *group = &wave->group->uninitialised;
    group->idle_origin = *undefined->origin;
    EACH_BIT(lane, undefined->lanes) {
        group->idle_start = check_min(group->idle_start, check_address(store, lane));
        group->idle_end = check_max(group->idle_end, check_address(store, lane) + store->size);
    }
}

bool check_uninitialised_loads_defined(check_wave *wave, const check_access *load)
{
    if (load->space == EMU_SPACE_PRIVATE) {
        check_undefined undefined;
        find_undefined(wave, load, &undefined);
        return !undefined.lanes;
    }
    bitmap map = bitmap_of(wave, load);
    if (map.lines && load->region)
        __builtin_prefetch((void *)&map.lines[load->footprint.highest / CHECK_LINE_BYTES - map.first_line +
                                              CHECK_LINES_AHEAD]);
    return !map.lines || is_all_defined(map, &load->footprint);
}

static void examine_load(check_wave *wave, const check_access *access)
{
    check_undefined undefined;
    find_undefined(wave, access, &undefined);
    if (!undefined.lanes)
        return;
    check_origin origin = origin_of(wave, access, &undefined);
    const check_parked_origin *parked =
        access->space == EMU_SPACE_PRIVATE ? parking_of(wave, origin.address) : NULL;
    if (parked && parked->origin.instruction && parked->address == origin.address)
        origin = parked->origin;
    taint_result(wave, access->whole, &undefined, &origin);
}

/* A word that is partly written may be the neighbourhood of a narrower variable, and is passed on as it is.
 */
static void examine_atomic(check_wave *wave, const check_access *access)
{
    for (unsigned dword = 0; dword * 4 < access->size; dword++)
        if (access->whole->result == EMU_REG_DISCARD)
            check_taint_forbid(wave, access->whole->data + dword, access->lanes, UINT32_MAX,
                               "is the operand of an atomic");
    check_undefined undefined;
    find_undefined(wave, access, &undefined);
    if (!undefined.lanes)
        return;
    check_origin origin = origin_of(wave, access, &undefined);
    if (check_intent_of(wave, access) == CHECK_INTENT_SWAP) {
        if (access->whole->result != EMU_REG_DISCARD)
            taint_result(wave, access->whole, &undefined, &origin);
    } else if (undefined.bytes[check_first_bit(undefined.lanes)] == check_low_bits(access->size)) {
        check_place place = check_here(wave, check_first_bit(undefined.lanes));
        check_taint_report(wave, &place, "is updated by an atomic", &origin,
                           __builtin_popcountll(undefined.lanes));
    }
    undefined.lanes = 0;
    write_state(wave, access, &undefined);
}

static void examine_store(check_wave *wave, const check_access *access, bool follows_memory)
{
    check_undefined undefined;
    check_results_examine(wave, access, &undefined);
    if (follows_memory)
        write_state(wave, access, &undefined);
    if (access->space == EMU_SPACE_PRIVATE && undefined.lanes && !undefined.origin->excess_of)
        park_origin(wave, access, &undefined);
    if (access->space == EMU_SPACE_LOCAL && undefined.lanes && undefined.origin->from_idle_lane)
        park_idle_origin(wave, access, &undefined);
}

void check_uninitialised_access(check_wave *wave, const check_access *access)
{
    bool follows_memory = wave->dispatch->follows_memory;
    if (access->kind == EMU_ACCESS_STORE)
        examine_store(wave, access, follows_memory);
    else if (follows_memory && access->kind == EMU_ACCESS_LOAD)
        examine_load(wave, access);
    else if (follows_memory)
        examine_atomic(wave, access);
}
