/* Real photographs, from Debian's python3-skimage, through the edge filters. */
#include "workloads.h"

#define PHOTOGRAPHS "/usr/lib/python3/dist-packages/skimage/data/"

static const char *const photographs[] = {"camera.png", "chelsea.png", "rocket.jpg"};

/* How well a saved picture, taken from mid-grey, follows the brightness step between two pixels: -1 to 1. */
static double agreement(const ht_array *picture, const ht_array *photograph, size_t dy, size_t dx)
{
    size_t height = picture->shape.extent[0], width = picture->shape.extent[1];
    size_t stride = photograph->shape.extent[1], margin = (stride - width) / 2, step = dy * stride + dx;
    double both = 0, shown_squares = 0, step_squares = 0;
    for (size_t y = 2; y < height - 2; y++) {
        for (size_t x = 2; x < width - 2; x++) {
            const uint8_t *centre = ht_u8(photograph) + (y + margin) * stride + x + margin;
            double shown = ht_u8(picture)[y * width + x] - 128, rise = centre[step] - *(centre - step);
            both += shown * rise;
            shown_squares += shown * shown;
            step_squares += rise * rise;
        }
    }
    return both / sqrt(shown_squares * step_squares);
}

TEST_LOOP(sobel7x7_shows_where_brightness_rises, G_N_ELEMENTS(photographs))
{
    const char *path = text(PHOTOGRAPHS "%s", photographs[_i]);
    assert_all_pass(text("sobel7x7/replicate --input input=%s --save saved", path), 1);
    ck_assert_double_gt(agreement(saved("grad_x*.png"), loaded(path), 0, 2), 0.75);
    ck_assert_double_gt(agreement(saved("grad_y*.png"), loaded(path), 2, 0), 0.75);
}

TEST_LOOP(conv2d_shows_where_brightness_falls, G_N_ELEMENTS(photographs))
{
    const char *path = text(PHOTOGRAPHS "%s", photographs[_i]);
    assert_all_pass(text("conv2d/sobel3x3 --input input=%s --save saved", path), 1);
    ck_assert_double_lt(agreement(saved("output*.png"), loaded(path), 0, 1), -0.75);
}
