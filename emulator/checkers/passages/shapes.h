/* Most accesses of translated code have a shape that recurs, and with it their footprint but for its place.
 */
#ifndef EMULATOR_CHECKERS_PASSAGES_SHAPES_H
#define EMULATOR_CHECKERS_PASSAGES_SHAPES_H

#include "emulator/checkers/footprint.h"

#define CHECK_SHAPE_BITS 7
#define CHECK_SHAPE_PIECES 32

typedef struct check_shapes {
    struct check_known_shape {
        const void *family;
        uint64_t lanes, offsets;   /* the second is a sighting's shape and factor */
        uint32_t placing;          /* the size, and the base's place in its line */
        check_footprint footprint; /* as if the base lay in line 0 */
    } known[1 << CHECK_SHAPE_BITS];
    check_piece pieces[1 << CHECK_SHAPE_BITS][CHECK_SHAPE_PIECES];
} check_shapes;

/* As check_footprint_measure. */
void check_shapes_measure(check_shapes *shapes, check_footprint *footprint, const void *family,
                          const emu_sighting *seen, unsigned size);

#endif
