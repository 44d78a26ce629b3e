/* Global, local and private memory: how each is reached, and what happens outside it. */
#include "emulator/engine/run/held.h"
#include "emulator/engine/run/launch.h"
#include "emulator/engine/steps/access.h"
#include "emulator/engine/steps/whole.h"
#include "emulator/isa/lost_atomics.h"

/* Virtual addresses have 47 bits. */
#define GLOBAL_APERTURE_END (UINT64_C(1) << 47)

static void fault(emu_wave *wave, const emu_step *step, u64 address, unsigned lane, emu_fault_reason reason,
                  const char *detail)
{
    emu_wave_stop(wave, step,
                  address < GLOBAL_APERTURE_END ? EMU_STOP_MEMORY_FAULT : EMU_STOP_APERTURE_VIOLATION, lane,
                  detail);
    wave->stop->address = address;
    wave->stop->reason = reason;
    wave->stop->write = step->transfer.kind != EMU_ACCESS_LOAD;
}

const emu_span *find_span(emu_wave *wave, const emu_step *step, u64 address, unsigned lane)
{
    emu_span found;
    leave_wide_code();
    if (!emu_vm_find(wave->gpu, address, &found)) {
        fault(wave, step, address, lane, EMU_FAULT_UNMAPPED, "");
        return NULL;
    }
    if (!found.writable && step->transfer.kind != EMU_ACCESS_LOAD) {
        fault(wave, step, address, lane, EMU_FAULT_READ_ONLY, "");
        return NULL;
    }
    wave->cache->spans[step->transfer.slot] = found;
    return &wave->cache->spans[step->transfer.slot];
}

void clear_results(const request *access, u64 lanes)
{
    if (access->step->transfer.kind != EMU_ACCESS_STORE)
        EACH_LANE_IN(lane, lanes)
            for (size_t dword = 0; dword * 4 < access->size; dword++)
                access->result[dword * EMU_MAX_LANES + lane] = 0;
}

/* Returns false if an observer asked for a fault. */
__attribute__((noinline)) static bool observe(emu_wave *wave, request *access, emu_space space, u64 bias)
{
    const emu_transfer *transfer = &access->step->transfer;
    u64 addresses[EMU_MAX_LANES], base = access->base + bias;
    const u32 *low = access->low, *high = access->high;
    /* A scalar load has one lane. */
    size_t count = access->lanes == 1 ? EMU_CHUNK : wave->lanes;
    for (size_t first = 0; first < count; first += EMU_CHUNK) {
        if (space != EMU_SPACE_GLOBAL)
            EACH_LANE_OF_CHUNK(i)
                addresses[first + i] = (u32)base + low[first + i];
        else if (high == wave->zeros)
            EACH_LANE_OF_CHUNK(i)
                addresses[first + i] = base + low[first + i];
        else
            EACH_LANE_OF_CHUNK(i)
                addresses[first + i] = base + DECODE_u64(low[first + i], high[first + i]);
    }

    emu_access seen = {
        .instruction = access->step->instruction,
        .kind = transfer->kind,
        .space = space,
        .size = access->size,
        .addresses = addresses,
        .values = access->data,
        .data = transfer->data + access->dword,
        .result = transfer->result + (transfer->result == EMU_REG_DISCARD ? 0 : access->dword),
        .lanes = access->lanes,
    };
    leave_wide_code();
    emu_observe_access(wave, &seen);
    if (seen.page_fault) {
        unsigned lane = __builtin_ctzll(access->lanes);
        fault(wave, access->step, addresses[lane], lane, EMU_FAULT_UNMAPPED, "");
        return false;
    }
    clear_results(access, access->lanes & ~seen.lanes);
    access->lanes &= seen.lanes;
    access->lose_updates = seen.lose_updates;
    return true;
}

INLINE bool admitted(emu_wave *wave, request *access, emu_space space, u64 bias)
{
    return LIKELY(!wave->observes_accesses) || !access->lanes || observe(wave, access, space, bias);
}

INLINE mover mover_for(const request *access)
{
    unsigned kind = access->step->transfer.kind;
    return kind == EMU_ACCESS_ATOMIC ? move_atomically : movers[kind][access->size];
}

/* `gap` bytes lie after each aligned dword. Returns false after stopping the wave. */
static bool copy_across_mappings(emu_wave *wave, const emu_step *step, void *own, u64 address, size_t size,
                                 u64 gap, unsigned lane)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        const emu_span *span = span_of(wave, step, address, lane);
        if (!span)
            return false;
        u64 offset = address - span->address;
        piece = first_piece(address, MIN(MIN(size - done, span->size - offset), gap ? 4 : LARGEST_ACCESS));
        copy_piece((uint8_t *)own + done, span->host + offset, piece,
                   step->transfer.kind == EMU_ACCESS_STORE);
        address += (address + piece) % 4 ? piece : piece + gap;
    }
    return true;
}

/* For the rare lane whose bytes are not side by side on the host. */
static bool move_in_pieces(emu_wave *wave, const request *access, unsigned lane, u64 address, u64 gap)
{
    emu_access_kind kind = access->step->transfer.kind;
    if (kind == EMU_ACCESS_ATOMIC) {
        fault(wave, access->step, address, lane, EMU_FAULT_UNMAPPED, "the atomic operation is misaligned");
        return false;
    }
    bool store = kind == EMU_ACCESS_STORE;
    u32 words[LARGEST_ACCESS / 4] = {0};
    for (size_t dword = 0; store && dword * 4 < access->size; dword++)
        words[dword] = access->data[dword * EMU_MAX_LANES + lane];
    if (!copy_across_mappings(wave, access->step, words, address, access->size, gap, lane))
        return false;
    for (size_t dword = 0; !store && dword * 4 < access->size; dword++)
        access->result[dword * EMU_MAX_LANES + lane] = words[dword];
    return true;
}

static bool is_lost_atomic(const emu_wave *wave, const emu_step *step, const emu_span *span)
{
    return span->fine_grained && step->transfer.kind == EMU_ACCESS_ATOMIC &&
           emu_fine_grained_loss(wave->chip, step->transfer.atomic, span->vram) != EMU_ATOMIC_ARRIVES;
}

/* Each round serves every lane that lies in the same mapping as the first that is left. */
INLINE bool move_global(emu_wave *wave, const request *access)
{
    for (u64 lanes = access->lanes; lanes;) {
        unsigned lane = __builtin_ctzll(lanes);
        u32 low = access->low[lane], high = access->high[lane];
        u64 address = access->base + DECODE_u64(low, high);
        const emu_span *span = span_of(wave, access->step, address, lane);
        if (!span)
            return false;
        if (is_lost_atomic(wave, access->step, span)) {
            clear_results(access, UINT64_C(1) << lane);
            lanes &= lanes - 1;
            continue;
        }

        u64 offset = address - span->address;
        if (LIKELY(offset + access->size <= span->size))
            lanes =
                mover_for(access)(wave, access, window_around(span, offset, low, high, access->size), lanes);
        if (lanes >> lane & 1) {
            if (!move_in_pieces(wave, access, lane, address, 0))
                return false;
            lanes &= lanes - 1;
        }
    }
    return true;
}

/* Observers find each atomic in memory at once. */
INLINE bool may_hold(const emu_wave *wave, const emu_step *step)
{
    if (wave->group->launch->audience.count)
        return false;
    if (step->instruction->holding == EMU_PERHAPS_HELD) {
        leave_wide_code();
        emu_find_whether_held(wave, step);
    }
    return step->instruction->holding == EMU_HELD;
}

bool access_global(emu_wave *wave, request *access)
{
    access->may_hold = access->step->transfer.kind == EMU_ACCESS_ATOMIC && may_hold(wave, access->step);
    return admitted(wave, access, EMU_SPACE_GLOBAL, 0) && move_global(wave, access);
}

/* Outside the workgroup's allocation, loads give zero and stores are dropped. */
bool access_local(emu_wave *wave, request *access)
{
    access->high = wave->zeros;
    if (!admitted(wave, access, EMU_SPACE_LOCAL, 0))
        return false;
    const emu_workgroup *group = wave->group;
    u64 left = access->lanes;
    if (LIKELY(group->local.size))
        left = mover_for(access)(wave, access, local_window(wave, access->base, access->size), left);
    EACH_LANE_IN(lane, left) {
        u32 address = access->low[lane] + (u32)access->base;
        if (access->step->transfer.kind == EMU_ACCESS_ATOMIC && address < group->local.size)
            return move_in_pieces(wave, access, lane, EMU_LOCAL_APERTURE + address, 0);
        clear_results(access, UINT64_C(1) << lane);
    }
    return true;
}

bool access_private(emu_wave *wave, request *access, u64 scratch)
{
    access->high = wave->zeros;
    u32 lanes = wave->lanes, piece = MIN(access->size, 4u), start = (u32)access->base;
    if (!admitted(wave, access, EMU_SPACE_PRIVATE,
                  (u64)((i64)(scratch - wave->scratch_address) >> __builtin_ctz(lanes))))
        return false;

    emu_row places, irregular;
    u64 awkward = 0;
    for (size_t first = 0; first < lanes; first += EMU_CHUNK) {
        EACH_LANE_OF_CHUNK(i) {
            u32 offset = access->low[first + i] + start;
            places[first + i] = (offset & ~3u) * lanes + (u32)(first + i) * 4 + (offset & 3);
            irregular[i] = -(((offset & 3) + piece > 4) | (offset >= 1u << 24));
        }
        awkward |= (u64)chunk_mask(irregular) << first;
    }

    EACH_LANE_IN(lane, access->lanes & awkward) {
        i64 offset = (i32)(access->low[lane] + start);
        u64 address = scratch + (offset & ~3) * lanes + lane * 4 + (offset & 3);
        if (!move_in_pieces(wave, access, lane, address, lanes * 4 - 4))
            return false;
    }

    request part = *access;
    part.lanes &= ~awkward;
    part.low = places;
    part.base = scratch;
    part.size = access->step->transfer.kind == EMU_ACCESS_ATOMIC ? access->size : piece;
    for (unsigned done = 0; done < access->size; done += part.size) {
        if (!move_global(wave, &part))
            return false;
        part.base += lanes * 4;
        part.data += EMU_MAX_LANES;
        part.result += EMU_MAX_LANES;
    }
    return true;
}

/* Scalar accesses. Source 0 is the address or a buffer descriptor, and source 1 and the immediate are
 * offsets.
 */

static bool observe_scalar(emu_wave *wave, const emu_step *step, u64 address, unsigned *size)
{
    request access = {.step = step,
                      .lanes = 1,
                      .base = address,
                      .low = wave->zeros,
                      .high = wave->zeros,
                      .size = *size,
                      .result = wave->temporaries[0]};
    if (!observe(wave, &access, EMU_SPACE_GLOBAL, 0))
        return false;
    *size = access.lanes ? *size : 0;
    return true;
}

#define LARGEST_SCALAR_LOAD 64

INLINE void set_scalars(emu_wave *wave, const emu_step *step, const u32 *words)
{
    u32 *destination = wave_at(wave, step->destination);
    for (size_t dword = 0, size = step->transfer.size; dword * 4 < size; dword++)
        emu_fill_chunk(destination + dword * EMU_CHUNK, words[dword]);
}

/* Loads `size` bytes, and zeros for the rest of the instruction's. */
__attribute__((noinline)) static const emu_step *load_scalars(emu_wave *wave, const emu_step *step,
                                                              u64 address, unsigned size)
{
    unsigned piece = MIN(step->transfer.size, 4u);
    address &= -(u64)piece;
    if (wave->observes_accesses && size && !observe_scalar(wave, step, address, &size))
        return NULL;
    u32 words[LARGEST_SCALAR_LOAD / 4] = {0};
    if (!copy_across_mappings(wave, step, words, address, (size + piece - 1) & -piece, 0, 0))
        return NULL;
    set_scalars(wave, step, words);
    return step + 1;
}

INLINE bool load_scalars_directly(emu_wave *wave, const emu_step *step, u64 address)
{
    const emu_span *span = &wave->cache->spans[step->transfer.slot];
    u64 offset = address - span->address, size = step->transfer.size;
    if (!LIKELY(offset < span->size && offset + size <= span->size && (offset | size) % 4 == 0 &&
                !wave->observes_accesses))
        return false;

    u32 words[LARGEST_SCALAR_LOAD / 4];
    copy_pieces(words, span->host + offset, size, false);
    set_scalars(wave, step, words);
    return true;
}

INTERNAL_STEP(scalar_load)
{
    u64 address = scalar64(wave, step, 0) + scalar32(wave, step, 1) + step->immediate;
    return load_scalars_directly(wave, step, address)
               ? go_on(wave, step)
               : load_scalars(wave, step, address, step->transfer.size);
}

/* Returns how many of the access's bytes lie inside the buffer. */
static unsigned locate_in_buffer(emu_wave *wave, const emu_step *step, u64 *address)
{
    u64 head = scalar64(wave, step, 0), offset = scalar32(wave, step, 1) + step->immediate;
    u64 stride = head >> 48 & 0x3fff, bytes = MAX(stride, 1) * source_of(wave, step, 0)[2 * EMU_CHUNK];
    *address = (head & 0xffffffffffff) + offset;
    return offset < bytes ? (unsigned)MIN(bytes - offset, step->transfer.size) : 0;
}

INTERNAL_STEP(scalar_buffer_load)
{
    u64 address;
    unsigned size = locate_in_buffer(wave, step, &address);
    return load_scalars(wave, step, address, size);
}

/* A store or an atomic is made as if by the first lane. Source 2 is its data. */
static const emu_step *update_from_scalars(emu_wave *wave, const emu_step *step, u64 address, unsigned size)
{
    emu_row *data = &wave->vectors[EMU_REG_TRANSIT - EMU_REG_V0], *found = wave->staging;
    unsigned count = step->instruction->decoded.data.count; /* none for `null` */
    for (size_t dword = 0; dword < EMU_TRANSIT_ROWS; dword++)
        data[dword][0] = dword < count ? source_of(wave, step, 2)[dword * EMU_CHUNK] : 0;
    found[0][0] = found[1][0] = 0;
    bool atomic = step->transfer.kind == EMU_ACCESS_ATOMIC;
    request access = {.step = step,
                      .lanes = size >= (atomic ? step->transfer.size : 4),
                      .base = address & ~UINT64_C(3),
                      .low = wave->zeros,
                      .high = wave->zeros,
                      .size = size & ~3u,
                      .data = data[0],
                      .operand = data[atomic ? size / 4 : 0],
                      .result = found[0]};
    if (!access_global(wave, &access))
        return NULL;
    if (atomic)
        set_scalars(wave, step, (u32[LARGEST_SCALAR_LOAD / 4]){found[0][0], found[1][0]});
    return step + 1;
}

INTERNAL_STEP(scalar_update)
{
    u64 address = scalar64(wave, step, 0) + scalar32(wave, step, 1) + step->immediate;
    return update_from_scalars(wave, step, address, step->transfer.size);
}

INTERNAL_STEP(scalar_buffer_update)
{
    u64 address;
    unsigned size = locate_in_buffer(wave, step, &address);
    return update_from_scalars(wave, step, address, size);
}
