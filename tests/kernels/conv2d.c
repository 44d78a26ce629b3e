/* An f32 image and a filter of any shape, without padding. The workload comes from buddy-benchmark. */
#include "workload.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* The rows that a work-item of conv2d_tuned.cl computes, and the largest filter with a kernel of its own. */
#define STRIP 12
#define LARGEST_SPECIALISED 15

static bool fill_sobel(const ht_generator *generator, ht_array *filter, uint64_t seed, ht_error *error)
{
    (void)generator, (void)seed, (void)error;
    int radius = width_of(filter) / 2;
    float *weight = ht_f32(filter);
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            *weight++ = ((dx < 0) - (dx > 0)) * (abs(dx) + radius - abs(dy));
    return true;
}

static ht_array *filter_input(ht_case *t)
{
    static const float prewitt[] = {-1, 0, 1, -1, 0, 1, -1, 0, 1};
    static const float laplacian[] = {1, 1, 1, 1, -8, 1, 1, 1, 1};
    static const float log[] = {0, 0, 1, 0, 0, 0, 1, 2, 1, 0, 1, 2, -16, 2, 1, 0, 1, 2, 1, 0, 0, 0, 1, 0, 0};
    const ht_generator sobel = {.fill = fill_sobel}, digits = ht_integers(0, 9);
    const struct {
        const char *name;
        unsigned side; /* 0: the parameters filter_height and filter_width give the shape */
        ht_generator weights;
    } filters[] = {
        {"sobel3x3", 3, sobel},
        {"sobel5x5", 5, sobel},
        {"sobel7x7", 7, sobel},
        {"sobel9x9", 9, sobel},
        {"prewitt", 3, ht_copy_of(prewitt)},
        {"laplacian", 3, ht_copy_of(laplacian)},
        {"log", 5, ht_copy_of(log)},
        {"random3x3", 3, digits},
        {"random5x5", 5, digits},
        {"random7x7", 7, digits},
        {"random9x9", 9, digits},
        {"random11x11", 11, digits},
        {"random13x13", 13, digits},
        {"random15x15", 15, digits},
        {"random", 0, digits},
        {"fractional", 0, ht_uniform(-1, 1)},
    };
    enum { COUNT = sizeof filters / sizeof *filters };
    const char *names[COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++)
        names[i] = filters[i].name;

    unsigned chosen = ht_param_among(t, "filter", names), side = filters[chosen].side;
    ht_shape shape = side ? HT_SHAPE(side, side)
                          : HT_SHAPE(ht_param_u32(t, "filter_height", 3), ht_param_u32(t, "filter_width", 3));
    return ht_input(t, "filter", HT_F32, ht_input_shape(t, "filter", shape), filters[chosen].weights);
}

/* What the comparison needs to know of the data. */
typedef struct survey {
    const float *values;
    atomic_bool has_fractions;
    _Atomic float largest; /* magnitude; infinite if there is a NaN */
} survey;

VECTORISED static void survey_range(size_t begin, size_t end, void *context)
{
    survey *found = context;
    const float *values = found->values;
    /* Magnitudes are in the order of their bits, and integers let the loop be vectorised. */
    uint32_t largest_bits = 0, fractions = 0;
    for (size_t i = begin; i < end; i++) {
        float magnitude = fabsf(values[i]);
        uint32_t bits;
        memcpy(&bits, &magnitude, sizeof bits);
        largest_bits = bits > largest_bits ? bits : largest_bits;
        fractions |= (magnitude < 0x1p23F) & (magnitude + 0x1p23F - 0x1p23F != magnitude);
    }
    float largest, known = found->largest;
    memcpy(&largest, &largest_bits, sizeof largest);
    largest = isnan(largest) ? INFINITY : largest;
    while (largest > known && !atomic_compare_exchange_weak(&found->largest, &known, largest))
        continue;
    if (fractions)
        found->has_fractions = true;
}

static void survey_array(ht_case *t, const char *name, const ht_array *array, survey *found)
{
    found->values = ht_f32(array);
    ht_parallel_for(array->count, 2, survey_range, found);
    if (isinf(found->largest))
        require_finite(t, name, array);
}

typedef struct reference {
    ht_case *t;
    const ht_array *input, *filter, *output;
    bool all_integers;
    float *expected;
    double *bounds; /* NULL if every sum is known to be exact */
} reference;

/* Adds up the terms, or their absolute values, for `count` outputs from [y, x]. */
VECTORISED static void sum_terms(const reference *job, size_t y, size_t x, size_t count, bool absolute,
                                 double *sum)
{
    size_t filter_width = width_of(job->filter);
    memset(sum, 0, count * sizeof *sum);
    for (size_t tap = 0; tap < job->filter->count; tap++) {
        double weight = ht_f32(job->filter)[tap];
        const float *pixels =
            ht_f32(job->input) + (y + tap / filter_width) * width_of(job->input) + x + tap % filter_width;
        for (size_t k = 0; k < count; k++)
            sum[k] += absolute ? fabs(weight * pixels[k]) : weight * pixels[k];
    }
}

static void bound_errors(const reference *job, size_t y, size_t x, size_t count)
{
    size_t taps = job->filter->count;
    double relative_error = rounding_error(taps + 1), *bounds = job->bounds + y * width_of(job->output) + x;
    sum_terms(job, y, x, count, true, bounds);
    for (size_t k = 0; k < count; k++) {
        double magnitude = bounds[k];
        require_f32_range(job->t, magnitude, y, x + k);
        bounds[k] =
            job->all_integers && magnitude <= 0x1p24 ? 0 : relative_error * magnitude + taps * 0x1p-125;
    }
}

static void reference_rows(size_t begin, size_t end, void *context)
{
    const reference *job = context;
    size_t width = width_of(job->output);
    for (size_t y = begin; y < end; y++) {
        for (size_t x = 0; x < width; x += PIECE) {
            double sum[PIECE];
            size_t count = smaller(PIECE, width - x);
            if (job->bounds)
                bound_errors(job, y, x, count);
            sum_terms(job, y, x, count, false, sum);
            for (size_t k = 0; k < count; k++)
                job->expected[y * width + x + k] = sum[k];
        }
    }
}

static void expect_correlation(ht_case *t, const ht_array *output, const ht_array *input,
                               const ht_array *filter)
{
    survey pixels = {0}, weights = {0};
    survey_array(t, "input", input, &pixels);
    survey_array(t, "filter", filter, &weights);
    reference job = {t, input, filter, output,
                     .all_integers = !pixels.has_fractions && !weights.has_fractions};

    if (job.all_integers && (double)pixels.largest * weights.largest * filter->count <= 0x1p24) {
        job.expected = ht_expected(t, output, ht_exact());
    } else {
        ht_array *bounds = ht_host_array(t, HT_F64, output->shape);
        job.bounds = ht_f64(bounds);
        job.expected = ht_expected(t, output, ht_bounds(bounds));
    }
    ht_parallel_for(height_of(output), width_of(output) * filter->count, reference_rows, &job);
}

static void launch_tuned(ht_case *t, const ht_array *output, const ht_array *input, const ht_array *filter)
{
    uint32_t side = width_of(filter);
    char kernel[32] = "conv2d_any";
    if (side == height_of(filter) && side % 2 && side >= 3 && side <= LARGEST_SPECIALISED)
        snprintf(kernel, sizeof kernel, "conv2d_%ux%u", side, side);
    ht_use_program(t, "conv2d_tuned.cl");
    ht_launch(t, kernel, HT_GRID(width_of(output), divide_up(height_of(output), STRIP)), output, input,
              filter, SIZE_OF(input), SIZE_OF(filter));
}

HT_CASE(conv2d, "an f32 correlation is exact on integers, and within its rounding bound on fractions")
{
    ht_array *input = ht_input(t, "input", HT_F32, image_shape(t, "input", 1026, 1026), ht_integers(0, 255));
    ht_array *filter = filter_input(t);
    if (height_of(filter) > height_of(input) || width_of(filter) > width_of(input))
        ht_invalid(t, "the filter, %u x %u, is %s than the input, %u x %u", height_of(filter),
                   width_of(filter), height_of(filter) > height_of(input) ? "taller" : "wider",
                   height_of(input), width_of(input));
    uint32_t height = height_of(input) - height_of(filter) + 1,
             width = width_of(input) - width_of(filter) + 1;
    ht_array *output = ht_output(t, "output", HT_F32, HT_SHAPE(height, width));

    if (wants_tuned(t))
        launch_tuned(t, output, input, filter);
    else
        ht_launch(t, "conv2d", HT_GRID(width, height), output, input, filter, SIZE_OF(input),
                  SIZE_OF(filter));

    expect_correlation(t, output, input, filter);
}

HT_VARIANT(conv2d, "prewitt", "filter=prewitt");
HT_VARIANT(conv2d, "sobel3x3", "filter=sobel3x3");
HT_VARIANT(conv2d, "sobel5x5", "filter=sobel5x5");
HT_VARIANT(conv2d, "sobel7x7", "filter=sobel7x7");
HT_VARIANT(conv2d, "sobel9x9", "filter=sobel9x9");
HT_VARIANT(conv2d, "laplacian", "filter=laplacian");
HT_VARIANT(conv2d, "log", "filter=log");
HT_VARIANT(conv2d, "random3x3", "filter=random3x3");
HT_VARIANT(conv2d, "random5x5", "filter=random5x5");
HT_VARIANT(conv2d, "random7x7", "filter=random7x7");
HT_VARIANT(conv2d, "random9x9", "filter=random9x9");
HT_VARIANT(conv2d, "random11x11", "filter=random11x11");
HT_VARIANT(conv2d, "random13x13", "filter=random13x13");
HT_VARIANT(conv2d, "random15x15", "filter=random15x15");
HT_SWEEP(conv2d, "sweep", 16,
         "height=9..70 width=9..520 filter=random|fractional filter_height=1..9 filter_width=1..9");

HT_VARIANT(conv2d, "tuned", "kernel=tuned");
HT_SWEEP(
    conv2d, "tuned_sweep", 18,
    "kernel=tuned height=15..70 width=15..520 filter_height=1..15 filter_width=1..15 "
    "filter=random|fractional|random3x3|random5x5|random7x7|random9x9|random11x11|random13x13|random15x15");
