#include "emulator/checkers/footprint.h"

#ifdef __x86_64__
#include <immintrin.h>

/* Every processor with AVX2 and BMI2 has the other two. */
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt"), flatten))
#endif

#define FEW_PIECES 8

/* A bit for each lane whose address follows on from the previous lane's, and for each where it is the same.
 */
typedef struct neighbours {
    uint64_t adjacent, same;
} neighbours;

static neighbours compare_one_by_one(const uint64_t *addresses, unsigned count, unsigned size)
{
    neighbours found = {0};
    for (unsigned lane = 1; lane < count; lane++) {
        uint64_t distance = addresses[lane] - addresses[lane - 1];
        found.adjacent |= (uint64_t)(distance == size) << lane;
        found.same |= (uint64_t)(distance == 0) << lane;
    }
    return found;
}

#ifdef __x86_64__
/* The addresses have just been stored, and a load across two of those stores would stall; hence the rotation.
 */
WITH_AVX2 static inline neighbours compare_32(const uint64_t *addresses, unsigned size, uint64_t before)
{
    neighbours found = {0};
    __m256i last = _mm256_set1_epi64x(before);
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < 32; lane += 4) {
        __m256i own = _mm256_loadu_si256((const __m256i *)(addresses + lane));
        __m256i rotated = _mm256_permute4x64_epi64(own, 0x93),
                previous = _mm256_blend_epi32(rotated, last, 3);
        __m256i adjacent = _mm256_cmpeq_epi64(own, _mm256_add_epi64(previous, _mm256_set1_epi64x(size)));
        __m256i same = _mm256_cmpeq_epi64(own, previous);
        found.adjacent |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(adjacent)) << lane;
        found.same |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(same)) << lane;
        last = rotated;
    }
    return found;
}

WITH_AVX2 static neighbours compare_in_vectors(const uint64_t *addresses, uint64_t lanes, unsigned size)
{
    neighbours low = compare_32(addresses, size, 0);
    neighbours high = lanes >> 32 ? compare_32(addresses + 32, size, addresses[31]) : (neighbours){0};
    return (neighbours){high.adjacent << 32 | low.adjacent, high.same << 32 | low.same};
}
#endif

/* Adds lanes that lie end to end. Returns the place after its last piece. */
static check_piece *add_run(check_piece *piece, uint64_t address, unsigned lane, unsigned count,
                            unsigned size)
{
    int start = address % CHECK_LINE_BYTES;
    unsigned end = start + count * size, lanes_in_line = 0;
    uint64_t line = address / CHECK_LINE_BYTES, bytes = UINT64_MAX << start;
    check_lane_map map = {lane, 1, start, size};
    if (count > 1 && size == 12) {
        lanes_in_line = 5;
    } else if (count > 1) {
        lanes_in_line = CHECK_LINE_BYTES >> __builtin_ctz(size);
        map = check_run_lanes(&(check_run){address, count * size, lane, size});
    }
    for (; end > CHECK_LINE_BYTES; end -= CHECK_LINE_BYTES, bytes = UINT64_MAX) {
        *piece++ = (check_piece){line++, bytes, map};
        map.lane += lanes_in_line;
        map.start += lanes_in_line * size - CHECK_LINE_BYTES;
    }
    *piece = (check_piece){line, bytes & check_low_bits(end), map};
    return piece + 1;
}

/* Gives each of the low 32 bits twice. */
static uint64_t doubled(uint64_t bits)
{
    static const uint64_t masks[] = {0x0000ffff0000ffff, 0x00ff00ff00ff00ff, 0x0f0f0f0f0f0f0f0f,
                                     0x3333333333333333, 0x5555555555555555};
#pragma GCC unroll 5
    for (unsigned i = 0; i < 5; i++)
        bits = (bits | bits << (16 >> i)) & masks[i];
    return bits * 3;
}

/* Whether the lanes would lie end to end, and each within a line, if those between them were active too. */
static bool is_run_with_gaps(const uint64_t *addresses, uint64_t starts, unsigned size)
{
    uint64_t origin = addresses[__builtin_ctzll(starts)] - (uint64_t)__builtin_ctzll(starts) * size;
    if ((size | origin) & (size - 1))
        return false;
    EACH_BIT(lane, starts)
        if (addresses[lane] != origin + lane * size)
            return false;
    return true;
}

static check_piece *add_run_with_gaps(check_piece *piece, const uint64_t *addresses, uint64_t lanes,
                                      unsigned size)
{
    unsigned shift = __builtin_ctz(size);
    while (lanes) {
        unsigned lane = __builtin_ctzll(lanes), before = addresses[lane] % CHECK_LINE_BYTES >> shift;
        uint64_t taken = lanes >> lane & check_low_bits((CHECK_LINE_BYTES >> shift) - before),
                 bytes = taken << before;
        for (unsigned i = 0; i < shift; i++)
            bytes = doubled(bytes);
        *piece++ = (check_piece){addresses[lane] / CHECK_LINE_BYTES, bytes, {lane - before, 1, 0, size}};
        lanes &= ~(taken << lane);
    }
    return piece;
}

/*
 * Lanes that go down the columns of an array have their neighbours in memory a workgroup's width away.
 * Returns 0 if the first lane starts no such row.
 */
static unsigned find_step(const uint64_t *addresses, uint64_t lanes)
{
    unsigned first = __builtin_ctzll(lanes);
    EACH_BIT(step, lanes >> first & (1 << 1 | 1 << 2 | 1 << 4 | 1 << 8 | 1 << 16 | UINT64_C(1) << 32)) {
        uint64_t stride = addresses[first + step] - addresses[first];
        if (stride + CHECK_LINE_BYTES < 2 * CHECK_LINE_BYTES &&
            (!(lanes >> first >> step >> step & 1) ||
             addresses[first + 2 * step] - addresses[first + step] == stride))
            return step;
    }
    return 0;
}

/* Takes lanes from the first on, `step` apart, for as long as they go through one line in equal strides. */
static uint64_t add_strided(check_piece *piece, const uint64_t *addresses, uint64_t lanes, unsigned step,
                            unsigned size)
{
    unsigned lane = __builtin_ctzll(lanes);
    uint64_t start = addresses[lane] % CHECK_LINE_BYTES, base = addresses[lane] - start;
    uint64_t element = check_low_bits(size), bytes = element << start, last = start, taken = check_bit(lane);
    uint64_t stride = size;
    for (uint64_t next = taken << step; lanes & next; next <<= step) {
        uint64_t offset = addresses[__builtin_ctzll(next)] - base;
        if (offset > CHECK_LINE_BYTES - size || bytes & element << offset ||
            (last != start && offset - last != stride))
            break;
        stride = offset - last;
        last = offset;
        bytes |= element << offset;
        taken |= next;
    }
    *piece = (check_piece){base / CHECK_LINE_BYTES, bytes, {lane, step, start, (int8_t)stride}};
    return taken;
}

static void add_cover(check_footprint *footprint, unsigned size)
{
    uint64_t end = footprint->highest + size, first = footprint->lowest / CHECK_LINE_BYTES;
    uint64_t count = (end - 1) / CHECK_LINE_BYTES - first + 1;
    if (count >= footprint->count / 2 || footprint->count <= FEW_PIECES)
        return;
    for (check_piece *piece = footprint->pieces + footprint->count; footprint->cover_count < count; first++)
        piece[footprint->cover_count++] =
            (check_piece){first, check_bytes_between(first, footprint->lowest, end), {0}};
}

static void collect(check_footprint *footprint, const uint64_t *addresses, uint64_t lanes, unsigned size,
                    neighbours found)
{
    uint64_t same = found.same & lanes & lanes << 1, distinct = lanes & ~same;
    uint64_t adjacent = found.adjacent & distinct & distinct << 1, starts = distinct & ~adjacent;
    uint64_t alone = starts & ~(adjacent >> 1);
    footprint->shared = same;
    footprint->cover_count = 0;
    footprint->is_solid = !(starts & (starts - 1));
    if (!footprint->is_solid && !same && is_run_with_gaps(addresses, starts, size)) {
        footprint->lowest = addresses[__builtin_ctzll(lanes)];
        footprint->highest = addresses[63 - __builtin_clzll(lanes)];
        footprint->count = add_run_with_gaps(footprint->pieces, addresses, lanes, size) - footprint->pieces;
        return;
    }
    uint64_t lowest = UINT64_MAX, highest = 0;
    unsigned step = alone ? find_step(addresses, alone) : 0;

    check_piece *piece = footprint->pieces;
    while (starts) {
        unsigned lane = __builtin_ctzll(starts), count = 1 + __builtin_ctzll(~(adjacent >> lane >> 1));
        uint64_t first = addresses[lane], taken = check_bit(lane);
        unsigned start = first % CHECK_LINE_BYTES;
        if (count > 1 || start + size > CHECK_LINE_BYTES)
            piece = add_run(piece, first, lane, count, size);
        else if (step)
            taken = add_strided(piece++, addresses, starts & alone, step, size);
        else
            *piece++ = (check_piece){
                first / CHECK_LINE_BYTES, check_low_bits(size) << start, {lane, 1, start, size}};
        uint64_t last = addresses[63 - __builtin_clzll(taken) + count - 1];
        lowest = check_min(lowest, check_min(first, last));
        highest = check_max(highest, check_max(first, last));
        starts &= ~taken;
    }
    footprint->lowest = lowest;
    footprint->highest = highest;
    footprint->count = piece - footprint->pieces;
    add_cover(footprint, size);
}

#ifdef __x86_64__
WITH_AVX2 static void measure_with_avx2(check_footprint *footprint, const uint64_t *addresses, uint64_t lanes,
                                        unsigned size)
{
    neighbours found = lanes & (lanes - 1) ? compare_in_vectors(addresses, lanes, size) : (neighbours){0};
    collect(footprint, addresses, lanes, size, found);
}
#endif

void check_footprint_measure(check_footprint *footprint, const uint64_t *addresses, uint64_t lanes,
                             unsigned size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        measure_with_avx2(footprint, addresses, lanes, size);
        return;
    }
#endif
    collect(footprint, addresses, lanes, size,
            compare_one_by_one(addresses, 64 - __builtin_clzll(lanes), size));
}

void check_footprint_measure_offsets(check_footprint *footprint, uint64_t base, const uint32_t *offsets,
                                     uint64_t lanes, unsigned size)
{
    uint64_t addresses[CHECK_MAX_LANES];
    for (size_t first = 0; first < CHECK_MAX_LANES && lanes >> first; first += 32)
        for (size_t i = 0; i < 32; i++)
            addresses[first + i] = base + offsets[first + i];
    check_footprint_measure(footprint, addresses, lanes, size);
}

unsigned check_lane_at(check_lane_map map, unsigned byte)
{
    int distance = (int)byte - map.start;
    int strides = map.stride > 0 ? (distance - (distance < 0 ? map.stride - 1 : 0)) / map.stride
                  : distance < 0 ? (distance + map.stride + 1) / map.stride
                                 : 0;
    return (uint8_t)(map.lane + strides * map.step);
}
