#include "emulator/checkers/passages/shapes.h"

static void move_footprint(check_footprint *to, const check_footprint *from, uint64_t distance)
{
    check_piece *pieces = to->pieces;
    *to = (check_footprint){from->lowest + distance,
                            from->highest + distance,
                            from->shared,
                            from->is_solid,
                            from->count,
                            from->cover_count,
                            pieces};
    for (unsigned i = 0; i < from->count + from->cover_count; i++) {
        const check_piece *piece = &from->pieces[i];
        pieces[i] =
            (check_piece){piece->line + (int64_t)distance / CHECK_LINE_BYTES, piece->bytes, piece->lanes};
    }
}

void check_shapes_measure(check_shapes *shapes, check_footprint *footprint, const void *family,
                          const emu_sighting *seen, unsigned size)
{
    uint64_t offsets = (uint64_t)seen->factor << 32 | seen->shape, start = seen->base % CHECK_LINE_BYTES;
    uint32_t placing = size * CHECK_LINE_BYTES + start;
    uint64_t mixed =
        (seen->lanes + (offsets + placing * UINT64_C(0x10001)) * 0x9e3779b1) * UINT64_C(0x9e3779b97f4a7c15);
    size_t slot = mixed >> (64 - CHECK_SHAPE_BITS);
    struct check_known_shape *known = &shapes->known[slot];
    if (known->family == family && known->lanes == seen->lanes && known->offsets == offsets &&
        known->placing == placing) {
        move_footprint(footprint, &known->footprint, seen->base - start);
        return;
    }
    check_footprint_measure_offsets(footprint, seen->base, seen->offsets, seen->lanes, size);
    if (seen->shape == EMU_NO_SHAPE || footprint->count + footprint->cover_count > CHECK_SHAPE_PIECES)
        return;
    *known =
        (struct check_known_shape){family, seen->lanes, offsets, placing, {.pieces = shapes->pieces[slot]}};
    move_footprint(&known->footprint, footprint, start - seen->base);
}
