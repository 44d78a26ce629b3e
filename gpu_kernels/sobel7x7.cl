// A 7 x 7 Sobel operator in two passes. A work-item has 8 pixels of a row, or fewer at the row's end.
// The arrays of a gradient that is not built are null.
//
// hsatest-build: -DGRAD_X
// hsatest-build: -DGRAD_Y
// hsatest-build: -DGRAD_X -DGRAD_Y
#include "sobel7x7.h"

#define PIXELS 8

static int8 load_pixels(global const int *from, int count)
{
    if (count >= PIXELS)
        return vload8(0, from);
    int tail[PIXELS];
#pragma unroll
    for (int i = 0; i < PIXELS; i++)
        tail[i] = i < count ? from[i] : 0;
    return vload8(0, tail);
}

static void store_pixels(int8 pixels, global int *to, int count)
{
    if (count >= PIXELS) {
        vstore8(pixels, 0, to);
        return;
    }
    int tail[PIXELS];
    vstore8(pixels, 0, tail);
#pragma unroll
    for (int i = 0; i < PIXELS; i++)
        if (i < count)
            to[i] = tail[i];
}

kernel void sobel7x7_horizontal(global int *tx, global int *ty, global const uchar *input, int2 size,
                                int border, int border_value)
{
    int x = get_global_id(0) * PIXELS, y = get_global_id(1);
    if (x >= size.x || y >= size.y)
        return;
    size_t row = (size_t)y * size.x;

    int span[PIXELS + 2 * RADIUS];
#pragma unroll
    for (int i = 0; i < PIXELS + 2 * RADIUS; i++) {
        int column = x + i - RADIUS, nearest = clamp(column, 0, size.x - 1);
        span[i] = column != nearest && border == BORDER_CONSTANT ? border_value : input[row + nearest];
    }
    int derived[PIXELS], smoothed[PIXELS];
#pragma unroll
    for (int i = 0; i < PIXELS; i++) {
        derived[i] = DERIVE(span + i);
        smoothed[i] = SMOOTH(span + i);
    }

#ifdef GRAD_X
    store_pixels(vload8(0, derived), tx + row + x, size.x - x);
#endif
#ifdef GRAD_Y
    store_pixels(vload8(0, smoothed), ty + row + x, size.x - x);
#endif
}

// `outside` is what the horizontal pass would have made of a row of the constant border.
static void load_rows(int8 *rows, global const int *from, int x, int y, int2 size, int border, int outside)
{
#pragma unroll
    for (int k = 0; k <= 2 * RADIUS; k++) {
        int row = y + k - RADIUS, nearest = clamp(row, 0, size.y - 1);
        rows[k] = row != nearest && border == BORDER_CONSTANT
                      ? (int8)outside
                      : load_pixels(from + (size_t)nearest * size.x + x, size.x - x);
    }
}

kernel void sobel7x7_vertical(global int *grad_x, global int *grad_y, global const int *tx,
                              global const int *ty, int2 size, int border, int border_value)
{
    int x = get_global_id(0) * PIXELS, y = get_global_id(1);
    if (x >= size.x || y >= size.y)
        return;
    size_t place = (size_t)y * size.x + x;

    // With an undefined border, the frame is cleared. A true comparison of vectors sets every bit.
    int8 columns = x + (int8)(0, 1, 2, 3, 4, 5, 6, 7), kept = -1;
    if (border == BORDER_UNDEFINED)
        kept = y >= RADIUS && y < size.y - RADIUS ? columns >= RADIUS && columns < size.x - RADIUS : (int8)0;

    int8 rows[2 * RADIUS + 1];
#ifdef GRAD_X
    load_rows(rows, tx, x, y, size, border, 0);
    store_pixels(SMOOTH(rows) & kept, grad_x + place, size.x - x);
#endif
#ifdef GRAD_Y
    load_rows(rows, ty, x, y, size, border, 64 * border_value);
    store_pixels(DERIVE(rows) & kept, grad_y + place, size.x - x);
#endif
}
