/* A u32 image, an f32 mask and zero padding. The workload comes from AMD's aqlprofile. */
#include "workload.h"

/* The rows that a work-item of simple_convolution_tuned.cl computes. */
#define STRIP 12

typedef struct reference {
    ht_case *t;
    const ht_array *input, *mask;
    uint32_t *nearest, *lowest, *highest;
} reference;

static bool fill_cross(const ht_generator *generator, ht_array *mask, uint64_t seed, ht_error *error)
{
    (void)generator, (void)seed, (void)error;
    size_t height = height_of(mask), width = width_of(mask);
    for (size_t j = 0; j < height; j++)
        for (size_t i = 0; i < width; i++)
            ht_f32(mask)[j * width + i] = j == height / 2 || i == width / 2 ? 1.0 / (height + width - 1) : 0;
    return true;
}

static uint32_t to_pixel(double value)
{
    return value <= 0 ? 0 : value >= UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

/* Adds up the terms, and their absolute values, for `count` pixels from [y, x]. */
VECTORISED static void sum_terms(const reference *job, ptrdiff_t y, ptrdiff_t x, ptrdiff_t count, double *sum,
                                 double *magnitude)
{
    ptrdiff_t height = height_of(job->input), width = width_of(job->input);
    ptrdiff_t mask_height = height_of(job->mask), mask_width = width_of(job->mask);
    const uint32_t *pixels = ht_u32(job->input);
    for (ptrdiff_t j = 0; j < mask_height; j++) {
        ptrdiff_t row = y + j - mask_height / 2;
        for (ptrdiff_t i = 0; i < mask_width && row >= 0 && row < height; i++) {
            double weight = ht_f32(job->mask)[j * mask_width + i];
            ptrdiff_t left = x + i - mask_width / 2, end = left + count < width ? count : width - left;
            for (ptrdiff_t k = left < 0 ? -left : 0; k < end; k++) {
                double term = weight * pixels[row * width + left + k];
                sum[k] += term;
                magnitude[k] += fabs(term);
            }
        }
    }
}

static void reference_rows(size_t begin, size_t end, void *context)
{
    const reference *job = context;
    size_t width = width_of(job->input);
    double relative_error = rounding_error(job->mask->count + 2);
    for (size_t y = begin; y < end; y++) {
        for (size_t x = 0; x < width; x += PIECE) {
            double sum[PIECE] = {0}, magnitude[PIECE] = {0};
            size_t count = smaller(PIECE, width - x), place = y * width + x;
            sum_terms(job, y, x, count, sum, magnitude);
            for (size_t k = 0; k < count; k++) {
                require_f32_range(job->t, magnitude[k], y, x + k);
                double error = relative_error * (magnitude[k] + 0.5);
                job->nearest[place + k] = to_pixel(sum[k] + 0.5);
                job->lowest[place + k] = to_pixel(sum[k] + 0.5 - error);
                job->highest[place + k] = to_pixel(sum[k] + 0.5 + error);
            }
        }
    }
}

static ht_array *mask_input(ht_case *t)
{
    ht_shape shape = HT_SHAPE(ht_param_u32(t, "mask_height", 3), ht_param_u32(t, "mask_width", 3));
    bool is_cross = ht_param_choice(t, "mask", "cross", "random") == 0;
    ht_array *mask = ht_input(t, "mask", HT_F32, within_limits(t, "mask", ht_input_shape(t, "mask", shape)),
                              is_cross ? (ht_generator){.fill = fill_cross} : ht_uniform(-0.5, 1));
    if (height_of(mask) % 2 == 0 || width_of(mask) % 2 == 0)
        ht_invalid(t, "the mask is %u x %u, but an even extent has no centre: both must be odd",
                   height_of(mask), width_of(mask));
    require_finite(t, "mask", mask);
    return mask;
}

HT_CASE(simple_convolution, "a masked sum of u32 pixels is rounded and clamped, up to the zero-padded edges")
{
    ht_array *input = ht_input(t, "input", HT_U32, image_shape(t, "input", 128, 128), ht_integers(0, 127));
    ht_array *mask = mask_input(t);
    ht_array *output = ht_output(t, "output", HT_U32, input->shape);
    uint32_t height = height_of(input), width = width_of(input);

    if (wants_tuned(t)) {
        bool is_3x3 = height_of(mask) == 3 && width_of(mask) == 3;
        ht_use_program(t, "simple_convolution_tuned.cl");
        ht_launch(t, is_3x3 ? "simple_convolution_3x3" : "simple_convolution_any",
                  HT_GRID(width, divide_up(height, STRIP)), output, input, mask, SIZE_OF(input),
                  SIZE_OF(mask));
    } else {
        ht_launch(t, "simple_convolution", HT_GRID(width, height), output, input, mask, SIZE_OF(input),
                  SIZE_OF(mask));
    }

    ht_array *lowest = ht_host_array(t, HT_U32, input->shape),
             *highest = ht_host_array(t, HT_U32, input->shape);
    uint32_t *nearest = ht_expected(t, output, ht_between(lowest, highest));
    reference job = {t, input, mask, nearest, ht_u32(lowest), ht_u32(highest)};
    ht_parallel_for(height, width * (mask->count + 8), reference_rows, &job);
}

/* A cross hides flips and swapped axes. A random mask shows them, and has sums below zero too. */
HT_VARIANT(simple_convolution, "asymmetric", "mask=random mask_height=3 mask_width=7");
HT_SWEEP(simple_convolution, "sweep", 16,
         "height=1..70 width=1..520 mask=random mask_height=3|1|5|9 mask_width=3|7|1");

HT_VARIANT(simple_convolution, "tuned", "kernel=tuned");
/* A 3 x 3 mask has a kernel of its own, and with these lists comes at least once in five rounds. */
HT_SWEEP(simple_convolution, "tuned_sweep", 20,
         "kernel=tuned height=1..70 width=1..520 mask=random mask_height=3|3|3|9|1 mask_width=3|3|3|1|7");
