/* Atomic operations, for every kind of memory and both widths. */
#include "emulator/engine/run/held.h"
#include "emulator/engine/steps/access.h"
#include "util/count.h"

/* The bits of a denormal mode, for a sum of floats or halves. */
enum { KEEP_SOURCES = 1, KEEP_RESULTS = 2, KEEP_ALL = 3 };

/* The exponent's field is the bits of infinity, and the sign comes next. */
static u32 unless_denormal(u32 real, u32 infinity, bool keep)
{
    return keep || real & infinity ? real : real & (infinity + (infinity & -infinity));
}

static u32 add_narrow(emu_atomic operation, u32 a, u32 b, unsigned denormals)
{
    u32 infinity = operation == EMU_ATOMIC_ADD_FLOAT   ? 0x7f800000
                   : operation == EMU_ATOMIC_ADD_F16X2 ? 0x7c00
                                                       : 0x7f80;
    a = unless_denormal(a, infinity, denormals & KEEP_SOURCES);
    b = unless_denormal(b, infinity, denormals & KEEP_SOURCES);
    u32 sum = operation == EMU_ATOMIC_ADD_FLOAT   ? f32_result(as_f32(a) + as_f32(b))
              : operation == EMU_ATOMIC_ADD_F16X2 ? f16_result((f64)half_to_f32(a) + half_to_f32(b))
                                                  : bf16_result(bf16_to_f32(a) + bf16_to_f32(b));
    return unless_denormal(sum, infinity, denormals & KEEP_RESULTS);
}

static u64 combine_floats(emu_atomic operation, u64 old, u64 data, u64 operand, bool wide)
{
    f64 a = wide ? as_f64(old) : as_f32(old), b = wide ? as_f64(data) : as_f32(data);
    if (operation == EMU_ATOMIC_COMPARE_SWAP_FLOAT)
        return a == (wide ? as_f64(operand) : as_f32(operand)) ? data : old;
    f64 result = operation == EMU_ATOMIC_MIN_FLOAT ? min_f64(a, b) : max_f64(a, b);
    return wide ? f64_result(result) : f32_result((f32)result);
}

/* Local memory follows the wave's mode. */
static unsigned denormals_of(const emu_wave *wave, emu_atomic operation, bool shared)
{
    bool single = operation == EMU_ATOMIC_ADD_FLOAT;
    if (shared)
        return single && wave->chip->flushes_atomic_floats ? 0 : KEEP_ALL;
    return wave->mode >> (single ? EMU_MODE_DENORMALS_32 : EMU_MODE_DENORMALS_16_64) & KEEP_ALL;
}

static u32 swap_flagged(u32 old, u32 data)
{
    return data >> 31 ? data & INT32_MAX : old;
}

/* Narrow values come extended with zeros, and the result is cut to size. */
INLINE u64 combine(emu_atomic operation, u64 old, u64 data, u64 operand, bool wide, unsigned denormals)
{
    bool less = wide ? (i64)data < (i64)old : (i32)data < (i32)old;
    // clang-format off
    switch (operation) {
    case EMU_ATOMIC_SWAP: return data;
    case EMU_ATOMIC_COMPARE_SWAP: return old == operand ? data : old;
    case EMU_ATOMIC_FLAGGED_SWAP: return swap_flagged(old, data) | (u64)swap_flagged(old >> 32, data >> 32) << 32;
    case EMU_ATOMIC_ADD: return old + data;
    case EMU_ATOMIC_SUB: return old - data;
    case EMU_ATOMIC_REVERSE_SUB: return data - old;
    case EMU_ATOMIC_CLAMPED_SUB: return old >= data ? old - data : 0;
    case EMU_ATOMIC_CONDITIONAL_SUB: return old >= data ? old - data : old;
    case EMU_ATOMIC_WRAPPING_SUB: return old >= data ? old - data : old + operand;
    case EMU_ATOMIC_MIN_SIGNED: return less ? data : old;
    case EMU_ATOMIC_MAX_SIGNED: return less ? old : data;
    case EMU_ATOMIC_MIN_UNSIGNED: return MIN(old, data);
    case EMU_ATOMIC_MAX_UNSIGNED: return MAX(old, data);
    case EMU_ATOMIC_AND: return old & data;
    case EMU_ATOMIC_OR: return old | data;
    case EMU_ATOMIC_XOR: return old ^ data;
    case EMU_ATOMIC_MASKED_OR: return (old & ~data) | operand;
    case EMU_ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case EMU_ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
    case EMU_ATOMIC_ADD_FLOAT:
        return wide ? f64_result(as_f64(old) + as_f64(data)) : add_narrow(operation, old, data, denormals);
    case EMU_ATOMIC_ADD_F16X2:
    case EMU_ATOMIC_ADD_BF16X2:
        return add_narrow(operation, old & 0xffff, data & 0xffff, denormals) |
               add_narrow(operation, old >> 16, data >> 16, denormals) << 16;
    default: return combine_floats(operation, old, data, operand, wide);
    }
    // clang-format on
}

/* Local memory belongs to one thread, and so needs no locked instructions. */
#define DEFINE_UPDATE(T) \
    INLINE T update_##T(void *where, emu_atomic operation, T data, T operand, bool shared, \
                        unsigned denormals) \
    { \
        __typeof__(T) *memory = where; \
        if (shared && operation == EMU_ATOMIC_ADD) \
            return __atomic_fetch_add(memory, data, __ATOMIC_SEQ_CST); \
        T old = __atomic_load_n(memory, __ATOMIC_RELAXED), updated; \
        do \
            updated = (T)combine(operation, old, data, operand, sizeof(T) == 8, denormals); \
        while (shared && !__atomic_compare_exchange_n(memory, &old, updated, true, __ATOMIC_SEQ_CST, \
                                                      __ATOMIC_RELAXED)); \
        if (!shared) \
            *memory = updated; \
        return old; \
    }

DEFINE_UPDATE(u32)
DEFINE_UPDATE(u64)

static bool later_lane_has_address(const request *access, u64 lanes, unsigned lane)
{
    EACH_LANE_IN(other, lanes >> lane >> 1)
        if (access->low[lane + 1 + other] == access->low[lane])
            return true;
    return false;
}

INLINE u64 update_lanes(const emu_wave *wave, const request *access, window area, u64 lanes, bool wide,
                        bool shared)
{
    const u32 *low = access->low, *high = access->high, *data = access->data, *operand = access->operand;
    u32 *result = access->result;
    emu_atomic wanted = access->step->transfer.atomic;
    unsigned denormals = denormals_of(wave, wanted, shared);
    bool lose_updates = access->lose_updates;
    u64 left = 0;
    EACH_LANE_IN(lane, lanes) {
        u32 offset = low[lane] - area.origin;
        uint8_t *memory = area.host + offset;
        if (offset > area.limit || high[lane] != area.high || (uintptr_t)memory % (wide ? 8 : 4)) {
            left |= UINT64_C(1) << lane;
            continue;
        }
        /* An update that is lost only reads. */
        bool lost = lose_updates && later_lane_has_address(access, lanes, lane);
        emu_atomic operation = lost ? EMU_ATOMIC_OR : wanted;
        if (wide) {
            u64 value = lost ? 0 : DECODE_u64(data[lane], data[EMU_MAX_LANES + lane]);
            u64 old = update_u64(memory, operation, value,
                                 DECODE_u64(operand[lane], operand[EMU_MAX_LANES + lane]), shared, denormals);
            result[lane] = (u32)old;
            result[EMU_MAX_LANES + lane] = old >> 32;
        } else {
            result[lane] =
                update_u32(memory, operation, lost ? 0 : data[lane], operand[lane], shared, denormals);
        }
    }
    return left;
}

/* The commonest, by far. Neighbouring lanes with one address add their values first, as a lock is slow. */
INLINE u64 add_words(const request *access, window area, u64 lanes, bool shared)
{
    const u32 *low = access->low, *high = access->high, *data = access->data;
    u32 *result = access->result;
    u64 left = 0;
    while (lanes) {
        unsigned first = __builtin_ctzll(lanes), end = first + 1;
        u32 offset = low[first] - area.origin, sum = data[first];
        u32 *memory = (u32 *)(area.host + offset);
        lanes &= lanes - 1;
        if (!LIKELY(offset <= area.limit && high[first] == area.high && (uintptr_t)memory % 4 == 0)) {
            left |= UINT64_C(1) << first;
            continue;
        }
        for (; shared && lanes && lanes >> end & 1 && low[end] == low[first] && high[end] == area.high;
             lanes &= lanes - 1)
            sum += data[end++];
        u32 found = update_u32(memory, EMU_ATOMIC_ADD, sum, 0, shared, 0);
        for (unsigned lane = first; lane < end; lane++) {
            u32 added = data[lane];
            result[lane] = found;
            found += added;
        }
    }
    return left;
}

/* The value that changes nothing, for an operation that is held. A narrow one fills both halves. */
static u64 identity_of(emu_atomic operation, bool wide)
{
    u64 signs = wide ? UINT64_C(1) << 63 : UINT64_C(0x8000000080000000);
    if (operation == EMU_ATOMIC_MIN_SIGNED || operation == EMU_ATOMIC_MAX_SIGNED)
        return operation == EMU_ATOMIC_MAX_SIGNED ? signs : ~signs;
    return operation == EMU_ATOMIC_AND || operation == EMU_ATOMIC_MIN_UNSIGNED ? UINT64_MAX : 0;
}

/* What has been subtracted from zero is then added. */
static void deliver(emu_held *held)
{
    for (; held->count; held->count--) {
        unsigned slot = held->taken[held->count - 1];
        uintptr_t tag = held->tags[slot], kind = tag % EMU_HELD_LINE_BYTES;
        emu_atomic operation = kind / 2 == EMU_ATOMIC_SUB ? EMU_ATOMIC_ADD : kind / 2;
        emu_held_line *line = &held->lines[slot], *memory = (emu_held_line *)(tag - kind);
        bool wide = kind % 2;
        u64 identity = identity_of(operation, wide);
        for (size_t i = 0; wide && i < HT_COUNT(line->wide); i++)
            if (line->wide[i] != identity)
                update_u64(&memory->wide[i], operation, line->wide[i], 0, true, 0);
        for (size_t i = 0; !wide && i < HT_COUNT(line->narrow); i++)
            if (line->narrow[i] != (u32)identity)
                update_u32(&memory->narrow[i], operation, line->narrow[i], 0, true, 0);
        held->tags[slot] = 0;
    }
    leave_wide_code();
}

__attribute__((noinline)) static void take_slot(emu_thread_cache *cache, unsigned slot, uintptr_t tag)
{
    emu_held *held = cache->held;
    if (!held->count)
        held->since = cache->work;
    held->deliver = deliver;
    held->taken[held->count++] = slot;
    held->tags[slot] = tag;
    for (size_t i = 0; i < HT_COUNT(held->lines->wide); i++)
        held->lines[slot].wide[i] = identity_of(tag % EMU_HELD_LINE_BYTES / 2, tag % 2);
}

/* Returns the lanes that it has not held. */
INLINE u64 hold_lanes(const emu_wave *wave, const request *access, window area, u64 lanes,
                      emu_atomic operation, bool wide)
{
    const u32 *low = access->low, *high = access->high, *data = access->data;
    emu_held *held = wave->cache->held;
    u64 left = 0;
    EACH_LANE_IN(lane, lanes) {
        u32 offset = low[lane] - area.origin;
        uintptr_t memory = (uintptr_t)area.host + offset, within = memory % EMU_HELD_LINE_BYTES;
        uintptr_t tag = memory - within + operation * 2 + wide;
        unsigned slot = memory / EMU_HELD_LINE_BYTES % EMU_HELD_LINES;
        if (!LIKELY(offset <= area.limit && high[lane] == area.high && memory % (wide ? 8 : 4) == 0) ||
            (!LIKELY(held->tags[slot] == tag) && held->tags[slot])) {
            left |= UINT64_C(1) << lane;
            continue;
        }
        if (!LIKELY(held->tags[slot]))
            take_slot(wave->cache, slot, tag);
        void *own = (char *)held->lines + memory % sizeof held->lines;
        if (wide)
            update_u64(own, operation, DECODE_u64(data[lane], data[EMU_MAX_LANES + lane]), 0, false, 0);
        else
            update_u32(own, operation, data[lane], 0, false, 0);
    }
    return left;
}

_Static_assert(EMU_ATOMIC_XOR * 2 + 1 < EMU_HELD_LINE_BYTES, "a tag has room for the operation");

static u64 hold(const emu_wave *wave, const request *access, window area, u64 lanes)
{
    emu_atomic operation = access->step->transfer.atomic;
    if (access->size == 8)
        return hold_lanes(wave, access, area, lanes, operation, true);
    return operation == EMU_ATOMIC_ADD ? hold_lanes(wave, access, area, lanes, EMU_ATOMIC_ADD, false)
                                       : hold_lanes(wave, access, area, lanes, operation, false);
}

u64 move_atomically(const emu_wave *wave, const request *access, window area, u64 lanes)
{
    bool shared = area.host != wave->group->local.host;
    if (access->may_hold && !(lanes = hold(wave, access, area, lanes)))
        return 0;
    if (access->size == 8)
        return update_lanes(wave, access, area, lanes, true, shared);
    if (access->step->transfer.atomic == EMU_ATOMIC_ADD && !access->lose_updates)
        return shared ? add_words(access, area, lanes, true) : add_words(access, area, lanes, false);
    return shared ? update_lanes(wave, access, area, lanes, false, true)
                  : update_lanes(wave, access, area, lanes, false, false);
}
