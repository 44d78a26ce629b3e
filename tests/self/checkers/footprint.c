/* A footprint has exactly the bytes that the lanes touch, and knows a lane for each. */
#include "emulator/checkers/footprint.h"
#include "tests/self/support/support.h"

#define SPAN 8192
#define ORIGIN (SPAN / 2)

/* Rows of lanes with a stride along them and another between them; now and then a lane goes astray. */
static void draw_addresses(GRand *random, unsigned size, uint64_t addresses[CHECK_MAX_LANES])
{
    const int strides[] = {0, 1, 3, (int)size, (int)size, -(int)size, 2 * (int)size, 50};
    int along = strides[g_rand_int_range(random, 0, 8)], between = strides[g_rand_int_range(random, 0, 8)];
    int width = 1 << g_rand_int_range(random, 1, 7), start = ORIGIN + g_rand_int_range(random, 0, 64);
    for (int lane = 0; lane < CHECK_MAX_LANES; lane++)
        addresses[lane] = g_rand_int_range(random, 0, 50)
                              ? start + lane % width * along + lane / width * between
                              : g_rand_int_range(random, 0, SPAN - 64);
}

static void assert_exact(const uint64_t *addresses, uint64_t lanes, unsigned size)
{
    uint64_t wanted[SPAN / CHECK_LINE_BYTES] = {0}, found[SPAN / CHECK_LINE_BYTES] = {0};
    uint64_t lowest = UINT64_MAX, highest = 0;
    EACH_BIT(lane, lanes) {
        lowest = check_min(lowest, addresses[lane]);
        highest = check_max(highest, addresses[lane]);
        for (uint64_t byte = addresses[lane]; byte < addresses[lane] + size; byte++)
            wanted[byte / CHECK_LINE_BYTES] |= check_bit(byte % CHECK_LINE_BYTES);
    }

    check_piece pieces[CHECK_MAX_PIECES];
    check_footprint footprint = {.pieces = pieces};
    check_footprint_measure(&footprint, addresses, lanes, size);
    bool lanes_are_right = true;
    for (const check_piece *piece = footprint.pieces; piece < footprint.pieces + footprint.count; piece++) {
        found[piece->line] |= piece->bytes;
        EACH_BIT(byte, piece->bytes) {
            unsigned lane = check_lane_at(piece->lanes, byte);
            lanes_are_right &= lane < CHECK_MAX_LANES && lanes >> lane & 1 &&
                               piece->line * CHECK_LINE_BYTES + byte - addresses[lane] < size;
        }
    }
    bool has_gap = false;
    for (uint64_t byte = lowest; footprint.is_solid && byte < highest + size; byte++)
        has_gap |= !(wanted[byte / CHECK_LINE_BYTES] >> byte % CHECK_LINE_BYTES & 1);
    ck_assert_msg(lanes_are_right && !has_gap && memcmp(found, wanted, sizeof found) == 0 &&
                      footprint.lowest == lowest && footprint.highest == highest,
                  "size %u, lanes %#lx, from %lu", size, (unsigned long)lanes, (unsigned long)addresses[0]);
}

TEST(footprints_agree_with_a_count_byte_by_byte)
{
    static const unsigned sizes[] = {1, 2, 4, 8, 12, 16};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 6000; round++) {
        uint64_t addresses[CHECK_MAX_LANES], some = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        const uint64_t masks[] = {UINT64_MAX, UINT32_MAX, some | 1, some << round % 60 | check_bit(63), 6};
        draw_addresses(random, sizes[round % 6], addresses);
        assert_exact(addresses, masks[round % 5], sizes[round % 6]);
        for (unsigned lane = 0; lane < CHECK_MAX_LANES; lane++)
            addresses[lane] = ORIGIN + (round / 6 % 64 + lane) * sizes[round % 6];
        assert_exact(addresses, masks[round % 5], sizes[round % 6]);
    }
    for (unsigned size = 4; size <= CHECK_LINE_BYTES; size += 4)
        assert_exact((const uint64_t[CHECK_MAX_LANES]){ORIGIN + 40}, 1, size);
}
