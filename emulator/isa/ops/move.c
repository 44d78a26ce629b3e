/* Moves data between memory and registers, a chunk at a time where the addresses allow it. */
#include "emulator/isa/ops/access.h"

typedef uint16_t __attribute__((aligned(1))) loose_u16;
typedef uint32_t __attribute__((aligned(1))) loose_u32;

#define WHOLE_CHUNK 0xffffu

/* `lane` points into the first of the registers. */
INLINE void move_lane(u32 *lane, uint8_t *memory, size_t size, bool store)
{
    if (size == 1 && store)
        *memory = (uint8_t)*lane;
    else if (size == 1)
        *lane = *memory;
    else if (size == 2 && store)
        *(loose_u16 *)memory = (uint16_t)*lane;
    else if (size == 2)
        *lane = *(loose_u16 *)memory;
#pragma GCC unroll 4
    for (size_t dword = 0; dword < size / 4; dword++)
        if (store)
            ((loose_u32 *)memory)[dword] = lane[dword * EMU_MAX_LANES];
        else
            lane[dword * EMU_MAX_LANES] = ((loose_u32 *)memory)[dword];
}

INLINE void move_whole_chunk(u32 *lanes, uint8_t *host, const u32 *offsets, size_t size, bool store)
{
    emu_chunk adjacent, same;
    u32 start = offsets[0];
    EACH_LANE_OF_CHUNK(i)
        adjacent[i] = -(offsets[i] == start + (u32)i * (u32)size);
    if (LIKELY(chunk_mask(adjacent) == WHOLE_CHUNK && offsets[EMU_CHUNK - 1] > start)) {
        uint8_t *memory = host + start;
        EACH_LANE_OF_CHUNK(i)
            move_lane(lanes + i, memory + i * size, size, store);
        return;
    }

    EACH_LANE_OF_CHUNK(i)
        same[i] = -(offsets[i] == start);
    if (!store && chunk_mask(same) == WHOLE_CHUNK) {
        move_lane(lanes, host + start, size, false);
        for (size_t dword = 0; dword * 4 < size; dword++)
            emu_fill_chunk(lanes + dword * EMU_MAX_LANES, lanes[dword * EMU_MAX_LANES]);
        return;
    }

#pragma GCC unroll 4
    for (size_t i = 0; i < EMU_CHUNK; i++)
        move_lane(lanes + i, host + offsets[i], size, store);
}

INLINE u64 move(const emu_wave *wave, const request *access, window area, u64 lanes, size_t size, bool store)
{
    u32 *registers = store ? (u32 *)access->data : access->result;
    const u32 *low = access->low, *high = access->high;
    u64 moved = 0;
    for (size_t first = 0, count = wave->lanes; first < count; first += EMU_CHUNK) {
        emu_chunk offsets, inside;
        EACH_LANE_OF_CHUNK(i) {
            offsets[i] = low[first + i] - area.origin;
            inside[i] = -((offsets[i] <= area.limit) & (high[first + i] == area.high));
        }
        u32 chosen = chunk_mask(inside) & lanes >> first;
        moved |= (u64)chosen << first;
        if (LIKELY(chosen == WHOLE_CHUNK))
            move_whole_chunk(registers + first, area.host, offsets, size, store);
        else
            EACH_LANE_IN(i, chosen)
                move_lane(registers + first + i, area.host + offsets[i], size, store);
    }
    return lanes & ~moved;
}

#define MOVERS(size) \
    static u64 load_##size(const emu_wave *wave, const request *access, window area, u64 lanes) \
    { \
        return move(wave, access, area, lanes, size, false); \
    } \
    static u64 store_##size(const emu_wave *wave, const request *access, window area, u64 lanes) \
    { \
        return move(wave, access, area, lanes, size, true); \
    }

MOVERS(1)
MOVERS(2)
MOVERS(4)
MOVERS(8)
MOVERS(12)
MOVERS(16)

const mover movers[2][LARGEST_ACCESS + 1] = {
    [EMU_ACCESS_LOAD] =
        {[1] = load_1, [2] = load_2, [4] = load_4, [8] = load_8, [12] = load_12, [16] = load_16},
    [EMU_ACCESS_STORE] =
        {[1] = store_1, [2] = store_2, [4] = store_4, [8] = store_8, [12] = store_12, [16] = store_16},
};
