/* The limits of pictures, and how arrays and mismatches are drawn. */
#include "util/array_file.h"
#include "util/element.h"
#include "util/formats.h"

#include <inttypes.h>
#include <math.h>

/* A mismatch picture is scaled by a whole factor towards this size. */
#define MAP_SIDE 1024
#define MAX_ZOOM 32

static bool is_within_limits(uint64_t height, uint64_t width)
{
    return height <= HT_MAX_PICTURE_SIDE && width <= HT_MAX_PICTURE_SIDE &&
           height * width <= HT_MAX_PICTURE_PIXELS;
}

ht_array *ht_picture_new(uint64_t height, uint64_t width, double least_bytes, size_t file_bytes,
                         ht_error *error)
{
    ht_shape shape = HT_SHAPE(height, width);
    if (!is_within_limits(height, width))
        ht_error_set(
            error, HT_ERROR_INPUT,
            "the picture is too large: its header claims %s, and the limits are %d a side and %" PRIu64
            " pixels",
            ht_shape_text(shape).text, HT_MAX_PICTURE_SIDE, HT_MAX_PICTURE_PIXELS);
    else if (least_bytes > file_bytes)
        ht_error_set(error, HT_ERROR_INPUT,
                     "damaged or truncated picture: its header claims %s pixels, which %zu bytes cannot hold",
                     ht_shape_text(shape).text, file_bytes);
    else
        return ht_array_new(HT_U8, shape, error);
    return NULL;
}

bool ht_picture_fits(const ht_array *array)
{
    return array->shape.rank == 2 && is_within_limits(array->shape.extent[0], array->shape.extent[1]);
}

/* A grey level is offset + gain * value. */
typedef struct scale {
    double offset, gain;
} scale;

static scale scale_for(const ht_array *array)
{
    double low = 0, high = 0;
    for (size_t i = 0; i < array->count; i++) {
        double value = ht_element_real(array, i);
        if (isfinite(value)) {
            low = MIN(low, value);
            high = MAX(high, value);
        }
    }
    if (low < 0)
        return (scale){128, 127 / MAX(-low, high)};
    bool is_fraction = ht_type_is_float(array->type) && high > 0 && high <= 1;
    return (scale){0, high > 255 || is_fraction ? 255 / high : 1};
}

static uint8_t level_of(const ht_array *array, size_t index, scale levels)
{
    double level = levels.offset + levels.gain * ht_element_real(array, index) + 0.5;
    return level > 0 ? (uint8_t)MIN(level, 255) : 0;
}

bool ht_picture_save(const char *path, const ht_array *array, const ht_array *model, ht_error *error)
{
    if (!ht_picture_fits(array))
        return ht_error_set(error, HT_ERROR_INPUT, "%s: an array of %s cannot be a picture", path,
                            ht_shape_text(array->shape).text);
    g_autoptr(ht_array) grey = ht_array_new(HT_U8, array->shape, error);
    if (!grey)
        return false;
    scale levels = scale_for(model);
    for (size_t i = 0; i < array->count; i++)
        ht_u8(grey)[i] = level_of(array, i, levels);
    return ht_png_save(path, grey, error);
}

/* An array of any shape laid out in rows, of which a square of `shrink` elements a side makes one cell. */
typedef struct map {
    size_t height, width, shrink;
    const ht_array *marks;
} map;

static map lay_out(const ht_array *marks)
{
    ht_shape shape = marks->shape;
    size_t width = shape.extent[shape.rank - 1];
    if (shape.rank > 2 && width <= 4) /* the channels of a picture */
        width *= shape.extent[shape.rank - 2];
    /* A line is folded, since it would shrink to nothing. */
    if (MIN(width, marks->count / width) < MAX(width, marks->count / width) / MAP_SIDE || shape.rank == 1)
        for (width = 1; width < marks->count && (width < 64 || width * width < marks->count);)
            width *= 2;
    size_t height = (marks->count + width - 1) / width;
    return (map){height, width, (MAX(height, width) + 2 * MAP_SIDE - 1) / (2 * MAP_SIDE), marks};
}

/* The element that stands for a cell is its worst one. Returns the count of elements for an empty cell. */
static size_t worst_in_cell(const map *layout, size_t row, size_t column)
{
    const uint8_t *marks = layout->marks->data;
    size_t count = layout->marks->count, worst = count, side = layout->shrink;
    for (size_t y = row * side; y < (row + 1) * side; y++)
        for (size_t x = column * side; x < MIN((column + 1) * side, layout->width); x++) {
            size_t index = y * layout->width + x;
            if (index < count && (worst == count || marks[index] > marks[worst]))
                worst = index;
        }
    return worst;
}

static void paint_square(ht_array *pixels, size_t top, size_t left, size_t side, const uint8_t colour[3])
{
    size_t height = pixels->shape.extent[0], width = pixels->shape.extent[1];
    for (size_t y = top; y < MIN(top + side, height); y++)
        for (size_t x = left; x < MIN(left + side, width); x++)
            memcpy(ht_u8(pixels) + 3 * (y * width + x), colour, 3);
}

bool ht_mismatch_picture_save(const char *path, const ht_comparison *comparison, ht_error *error)
{
    g_autoptr(ht_array) marks = ht_compare_marks(comparison, error);
    if (!marks)
        return false;
    map layout = lay_out(marks);
    size_t rows = (layout.height - 1) / layout.shrink + 1, columns = (layout.width - 1) / layout.shrink + 1;
    size_t zoom = CLAMP(MAP_SIDE / MAX(rows, columns), 1, MAX_ZOOM);
    g_autoptr(ht_array) pixels = ht_array_new(HT_U8, HT_SHAPE(rows * zoom, columns * zoom, 3), error);
    if (!pixels)
        return false;

    scale levels = scale_for(comparison->expected);
    for (size_t cell = 0; cell < rows * columns; cell++) {
        size_t row = cell / columns, column = cell % columns, index = worst_in_cell(&layout, row, column);
        if (index == marks->count)
            continue;
        uint8_t dim = level_of(comparison->expected, index, levels) / 3;
        const uint8_t colours[][3] = {
            [HT_MARK_RIGHT] = {dim, dim, dim},
            [HT_MARK_IGNORED] = {0, 0, 64},
            [HT_MARK_WRONG] = {255, 0, 0},
            [HT_MARK_UNWRITTEN] = {255, 255, 0},
        };
        paint_square(pixels, row * zoom, column * zoom, zoom, colours[ht_u8(marks)[index]]);
    }
    return ht_png_save(path, pixels, error);
}
