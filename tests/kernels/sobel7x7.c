/* Sobel gradients of a u8 image, in two passes or fused. The workload comes from the Arm Compute Library. */
#include "workload.h"

#define RADIUS 3
#define TAPS (2 * RADIUS + 1)

/* The pixels of a work-item: along a row in sobel7x7.cl, and down a column in sobel7x7_tuned.cl. */
#define PIXELS 8
#define STRIP 8

enum border { REPLICATE, CONSTANT, UNDEFINED };
enum gradients { BOTH, X_ONLY, Y_ONLY, NONE };

static const int16_t derivative[TAPS] = {-1, -4, -5, 0, 5, 4, 1}, smoothing[TAPS] = {1, 6, 15, 20, 15, 6, 1};

typedef struct source {
    const ht_array *input;
    int32_t border, border_value;
} source;

typedef struct reference {
    source from;
    const int16_t *down, *across; /* the filter is their outer product */
    int32_t *expected;
} reference;

static int16_t pixel_at(const source *from, ptrdiff_t y, ptrdiff_t x)
{
    size_t height = height_of(from->input), width = width_of(from->input);
    size_t row = y < 0 ? 0 : smaller(y, height - 1), column = x < 0 ? 0 : smaller(x, width - 1);
    bool outside = row != (size_t)y || column != (size_t)x;
    return outside && from->border == CONSTANT ? from->border_value
                                               : ht_u8(from->input)[row * width + column];
}

/* Gives `count` pixels from [y, x], with the RADIUS pixels on either side of them. */
static inline void fetch_span(const source *from, ptrdiff_t y, ptrdiff_t x, ptrdiff_t count, int16_t *span)
{
    bool inside = y >= 0 && y < height_of(from->input);
    const uint8_t *pixels = ht_u8(from->input) + (inside ? y * width_of(from->input) + x : 0);
    for (ptrdiff_t k = 0; k < count; k++)
        span[RADIUS + k] = inside ? pixels[k] : pixel_at(from, y, x + k);
    for (ptrdiff_t k = 0; k < RADIUS; k++) {
        span[k] = pixel_at(from, y, x - RADIUS + k);
        span[RADIUS + count + k] = pixel_at(from, y, x + count + k);
    }
}

/* Applies all 49 weights directly, so that it shares no logic with the two passes. */
VECTORISED static void reference_rows(size_t begin, size_t end, void *context)
{
    const reference *job = context;
    size_t width = width_of(job->from.input);
    for (size_t y = begin; y < end; y++) {
        for (size_t x = 0; x < width; x += PIECE) {
            size_t count = smaller(PIECE, width - x);
            int32_t *sum = job->expected + y * width + x;
            for (int j = 0; j < TAPS; j++) {
                int16_t span[PIECE + 2 * RADIUS], weights[TAPS];
                fetch_span(&job->from, (ptrdiff_t)y + j - RADIUS, x, count, span);
                for (int i = 0; i < TAPS; i++)
                    weights[i] = job->down[j] * job->across[i];
                for (size_t k = 0; k < count; k++)
                    for (int i = 0; i < TAPS; i++)
                        sum[k] += weights[i] * span[k + i];
            }
        }
    }
}

static void expect_gradient(ht_case *t, const ht_array *gradient, source from, const int16_t *down,
                            const int16_t *across)
{
    uint32_t height = height_of(gradient), width = width_of(gradient);
    ht_tolerance tolerance = ht_exact();
    if (from.border == UNDEFINED)
        tolerance =
            ht_region(tolerance, HT_SHAPE(RADIUS, RADIUS), HT_SHAPE(height - 2 * RADIUS, width - 2 * RADIUS));
    reference job = {from, down, across, ht_expected(t, gradient, tolerance)};
    ht_parallel_for(height, (size_t)width * TAPS * TAPS / 4, reference_rows, &job);
}

static source source_input(ht_case *t)
{
    source from = {
        .border = ht_param_choice(t, "border", "replicate", "constant", "undefined"),
        .border_value = ht_param_int(t, "border_value", 0, 0, 255),
    };
    from.input = ht_input(t, "input", HT_U8, image_shape(t, "input", 1080, 1920), ht_integers(0, 255));
    if (from.border == UNDEFINED && (height_of(from.input) < TAPS || width_of(from.input) < TAPS))
        ht_invalid(t, "border=undefined leaves nothing to check in %u x %u: the input must be at least 7 x 7",
                   height_of(from.input), width_of(from.input));
    return from;
}

HT_CASE(sobel7x7, "7 x 7 Sobel gradients are exact at every kind of border, and in the tail of a row")
{
    enum gradients wanted = ht_param_choice(t, "gradients", "both", "x", "y", "none");
    if (wanted == NONE)
        ht_invalid(t, "no gradient is requested: gradients must be x, y or both");
    source from = source_input(t);
    const ht_array *input = from.input;
    uint32_t height = height_of(input), width = width_of(input);
    ht_array *grad_x = wanted == Y_ONLY ? NULL : ht_output(t, "grad_x", HT_I32, input->shape);
    ht_array *grad_y = wanted == X_ONLY ? NULL : ht_output(t, "grad_y", HT_I32, input->shape);

    ht_build_options(t, "%s %s", grad_x ? "-DGRAD_X" : "", grad_y ? "-DGRAD_Y" : "");
    if (wants_tuned(t)) {
        ht_use_program(t, "sobel7x7_tuned.cl");
        uint32_t columns = width % 4 == 0 ? 4 : 1;
        ht_launch(t, columns == 4 ? "sobel7x7_fused4" : "sobel7x7_fused",
                  HT_GRID(width / columns, divide_up(height, STRIP)), grad_x, grad_y, input, SIZE_OF(input),
                  from.border, from.border_value);
    } else {
        ht_array *tx = grad_x ? ht_temporary(t, "tx", HT_I32, input->shape) : NULL;
        ht_array *ty = grad_y ? ht_temporary(t, "ty", HT_I32, input->shape) : NULL;
        ht_grid grid = HT_GRID(divide_up(width, PIXELS), height);
        ht_launch(t, "sobel7x7_horizontal", grid, tx, ty, input, SIZE_OF(input), from.border,
                  from.border_value);
        ht_launch(t, "sobel7x7_vertical", grid, grad_x, grad_y, tx, ty, SIZE_OF(input), from.border,
                  from.border_value);
    }

    if (grad_x)
        expect_gradient(t, grad_x, from, smoothing, derivative);
    if (grad_y)
        expect_gradient(t, grad_y, from, derivative, smoothing);
}

HT_VARIANT(sobel7x7, "replicate", "border=replicate");
HT_VARIANT(sobel7x7, "constant", "border=constant");
HT_VARIANT(sobel7x7, "undefined", "border=undefined");
HT_VARIANT(sobel7x7, "x", "gradients=x");
HT_VARIANT(sobel7x7, "y", "gradients=y");
/* A border of 0 would hide a fault in the intermediates of rows outside the image. */
HT_SWEEP(sobel7x7, "sweep", 18,
         "height=1..70 width=1..520 border=constant|replicate border_value=1..255 gradients=both|x|y");

HT_VARIANT(sobel7x7, "tuned", "kernel=tuned");
/* Widths that are multiples of 4 have a kernel of their own. */
HT_SWEEP(
    sobel7x7, "tuned_sweep", 18,
    "kernel=tuned height=1..70 width=1..520|4|260|1..520|252 border=constant|replicate border_value=1..255 "
    "gradients=both|x|y");
