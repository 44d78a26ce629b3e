/*
 * The bytes that a wave's access touches, as masks over lines of 64 bytes. Checkers work on these, so their
 * cost goes by lines and not by lanes, and they are exact to the byte.
 */
#ifndef EMULATOR_CHECKERS_FOOTPRINT_H
#define EMULATOR_CHECKERS_FOOTPRINT_H

#include "emulator/checkers/basics.h"

#define CHECK_LINE_BYTES 64

/* Which lane touched which byte of a line: lane + n * step starts at byte start + n * stride. */
typedef struct check_lane_map {
    uint8_t lane;
    uint8_t step;
    int8_t start;
    int8_t stride;
} check_lane_map;

typedef struct check_piece {
    uint64_t line; /* its address, divided by CHECK_LINE_BYTES */
    uint64_t bytes;
    check_lane_map lanes;
} check_piece;

#define CHECK_MAX_PIECES (3 * CHECK_MAX_LANES)

typedef struct check_footprint {
    uint64_t lowest, highest; /* of the addresses at which lanes start */
    bool shared;              /* neighbouring lanes have the same address */
    bool is_solid;            /* it is known to have every byte from its first to its last */
    unsigned count;
    /* Many pieces within a few lines are followed by one for each line, with all bytes from the first to the
     * last. */
    unsigned cover_count;
    check_piece *pieces; /* its owner gives it room for CHECK_MAX_PIECES */
} check_footprint;

/* Where nothing is to be done for the cover, which is quicker to tell, nothing is for the pieces. */
static inline check_footprint check_cover_of(const check_footprint *footprint)
{
    return (check_footprint){.count = footprint->cover_count, .pieces = footprint->pieces + footprint->count};
}

typedef struct check_region check_region;

typedef struct check_extent {
    uint64_t start, size;
} check_extent;

/* Those lanes of an access that lie in one piece of memory, within its bounds. */
typedef struct check_access {
    const emu_access *whole;
    emu_access_kind kind;
    emu_space space;
    check_region *region; /* in global memory */
    uint64_t lanes;
    unsigned size;
    check_footprint footprint;
} check_access;

/* Lanes from `lane` on that lie end to end, each with a size that is a power of two. */
typedef struct check_run {
    uint64_t address;
    unsigned length, lane, size;
} check_run;

/* That of its first line. It counts from the line's start, to be the same whichever of the lanes are active.
 */
static inline check_lane_map check_run_lanes(const check_run *run)
{
    unsigned start = run->address % CHECK_LINE_BYTES;
    return (check_lane_map){run->lane - (start >> __builtin_ctz(run->size)), 1, start & (run->size - 1),
                            run->size};
}

static inline bool check_is_run(const check_access *access)
{
    const check_footprint *footprint = &access->footprint;
    return footprint->is_solid && !footprint->shared && footprint->lowest != footprint->highest &&
           !(access->size & (access->size - 1));
}

static inline uint64_t check_address(const check_access *access, unsigned lane)
{
    return emu_access_address(access->whole, lane);
}

static inline const uint32_t *check_values(const check_access *access, unsigned dword)
{
    return access->whole->values + (size_t)dword * CHECK_MAX_LANES;
}

/* Whether it has many pieces, with fewer than three lanes in most. */
static inline bool check_is_scattered(const check_access *access)
{
    unsigned count = access->footprint.count;
    return count >= 8 && 8 * count >= 3u * __builtin_popcountll(access->lanes);
}

static inline bool check_access_fits(const check_access *access, uint64_t start, uint64_t extent)
{
    return extent >= access->size && access->footprint.lowest >= start &&
           access->footprint.highest - start <= extent - access->size;
}

/* Those bytes of the line that lie from `start` up to `end`. */
static inline uint64_t check_bytes_between(uint64_t line, uint64_t start, uint64_t end)
{
    uint64_t base = line * CHECK_LINE_BYTES;
    return end <= base ? 0 : check_low_bits(end - base) & ~check_low_bits(start > base ? start - base : 0);
}

/* `lanes` is not empty, and `size` is at most a line. */
void check_footprint_measure(check_footprint *footprint, const uint64_t *addresses, uint64_t lanes,
                             unsigned size);

/* The same, where each lane's address is `base` plus its offset. */
void check_footprint_measure_offsets(check_footprint *footprint, uint64_t base, const uint32_t *offsets,
                                     uint64_t lanes, unsigned size);

static inline bool check_same_lanes(check_lane_map a, check_lane_map b)
{
    return a.lane == b.lane && a.step == b.step && a.start == b.start && a.stride == b.stride;
}

unsigned check_lane_at(check_lane_map map, unsigned byte);

#endif
