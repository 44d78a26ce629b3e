// Both passes of sobel7x7.cl in one kernel, with the intermediates in registers. A work-item has a strip of
// rows. An undefined border is replicated.
//
// hsatest-build: -DGRAD_X
// hsatest-build: -DGRAD_Y
// hsatest-build: -DGRAD_X -DGRAD_Y
#include "sobel7x7.h"

#define STRIP 8
#define ROWS (STRIP + 2 * RADIUS)

#ifdef GRAD_X
#define STORE_X(place, rows) grad_x[place] = SMOOTH(rows)
#else
#define STORE_X(place, rows)
#endif
#ifdef GRAD_Y
#define STORE_Y(place, rows) grad_y[place] = DERIVE(rows)
#else
#define STORE_Y(place, rows)
#endif

// The vertical pass, into outputs that are `width` elements wide. Finishing a row at a time frees its
// registers.
#define STORE_STRIP(width) \
    _Pragma("unroll") for (int k = 0; k < STRIP; k++) \
    { \
        if (y + k < size.y) { \
            STORE_X((size_t)(y + k) * width + x, tx + k); \
            STORE_Y((size_t)(y + k) * width + x, ty + k); \
        } \
    }

// For any width: a work-item has one column.
kernel void sobel7x7_fused(global int *restrict grad_x, global int *restrict grad_y,
                           global const uchar *restrict input, int2 size, int border, int border_value)
{
    int x = get_global_id(0), y = get_global_id(1) * STRIP;
    if (x >= size.x || y >= size.y)
        return;

    int tx[ROWS], ty[ROWS];
#pragma unroll
    for (int k = 0; k < ROWS; k++) {
        int row = y + k - RADIUS, nearest_row = clamp(row, 0, size.y - 1), span[2 * RADIUS + 1];
#pragma unroll
        for (int i = 0; i <= 2 * RADIUS; i++) {
            int column = x + i - RADIUS, nearest = clamp(column, 0, size.x - 1);
            int pixel = input[(size_t)nearest_row * size.x + nearest];
            span[i] =
                border == BORDER_CONSTANT && (row != nearest_row || column != nearest) ? border_value : pixel;
        }
        tx[k] = DERIVE(span);
        ty[k] = SMOOTH(span);
    }
    STORE_STRIP(size.x)
}

// For a width that is a multiple of 4: a work-item has 4 columns, loads words and stores vectors.
kernel void sobel7x7_fused4(global int4 *restrict grad_x, global int4 *restrict grad_y,
                            global const uint *restrict input, int2 size, int border, int border_value)
{
    int x = get_global_id(0), y = get_global_id(1) * STRIP, words = size.x / 4;
    if (x >= words || y >= size.y)
        return;
    bool is_constant = border == BORDER_CONSTANT;

    int4 tx[ROWS], ty[ROWS];
#pragma unroll
    for (int k = 0; k < ROWS; k++) {
        int row = y + k - RADIUS, nearest = clamp(row, 0, size.y - 1);
        global const uint *line = input + (size_t)nearest * words;
        uint left = line[max(x - 1, 0)], middle = line[x], right = line[min(x + 1, words - 1)];
        if (x == 0)
            left = (is_constant ? border_value : middle & 0xff) * 0x01010101u;
        if (x == words - 1)
            right = (is_constant ? border_value : middle >> 24) * 0x01010101u;
        if (is_constant && row != nearest)
            left = middle = right = border_value * 0x01010101u;

        int span[12];
#pragma unroll
        for (int i = 0; i < 12; i++)
            span[i] = (i < 4 ? left : i < 8 ? middle : right) >> i % 4 * 8 & 0xff;
        tx[k] = (int4)(DERIVE(span + 1), DERIVE(span + 2), DERIVE(span + 3), DERIVE(span + 4));
        ty[k] = (int4)(SMOOTH(span + 1), SMOOTH(span + 2), SMOOTH(span + 3), SMOOTH(span + 4));
    }
    STORE_STRIP(words)
}
