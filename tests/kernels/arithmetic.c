/* Pipelines of saturating and bitwise operations on u8 images. The workload comes from OpenCV's G-API. */
#include "expression.h"
#include "workload.h"

#include <stdio.h>

#define VALUES (PIPELINE_INPUTS + PIPELINE_STEPS)

/* The pixels of a work-item in arithmetic_tuned.cl. */
#define WIDE 8

static const char *const input_names[PIPELINE_INPUTS] = {"in0", "in1", "in2", "in3"};

static const char *const pipeline_names[] = {"add", "bitwise_chain", "four_inputs", "two_outputs", NULL};
static const char *const pipeline_expressions[] = {"a+b", "a|(b^(a&(b+(a-b))))", "(d-a)+(c-b)", "a+d, b+c"};

typedef struct workload {
    pipeline chain;
    const char *name; /* NULL for the user's expression */
    ht_shape shape;
    ht_array *arrays[VALUES]; /* NULL for an unused input, and for an intermediate of a fused kernel */
    uint8_t *expected[VALUES];
} workload;

static const char *operation_name(char operation)
{
    static const char *const names[] = {
        ['+'] = "add", ['-'] = "sub", ['&'] = "and", ['|'] = "or", ['^'] = "xor"};
    return names[(int)operation];
}

static void choose_pipeline(ht_case *t, workload *work)
{
    unsigned named = ht_param_among(t, "pipeline", pipeline_names);
    const char *expression = ht_param_text(t, "expr", NULL);
    if (!expression) {
        expression = pipeline_expressions[named];
        work->name = pipeline_names[named];
    }
    ht_error error;
    if (!pipeline_parse(expression, strlen(expression), &work->chain, &error))
        ht_invalid(t, "expr is not a valid expression: %s", error.message);
}

/* The inputs are all generated, or all the user's. */
static void make_inputs(ht_case *t, workload *work)
{
    const char *first = NULL, *given = NULL;
    for (unsigned i = PIPELINE_INPUTS; i-- > 0;) {
        if (!work->chain.uses_input[i])
            continue;
        first = input_names[i];
        given = ht_given_shape(t, first).rank ? first : given;
    }
    ht_shape shape = work->shape = image_shape(t, given ? given : first, 1080, 1920);

    for (unsigned i = 0; i < PIPELINE_INPUTS; i++) {
        const char *name = input_names[i];
        if (!work->chain.uses_input[i])
            continue;
        if (given && !ht_given_shape(t, name).rank)
            ht_invalid(t, "too few inputs: %s is given, but the pipeline needs %s (%c) as well", given, name,
                       'a' + i);
        ht_shape own = ht_input_shape(t, name, shape);
        if (own.extent[0] != shape.extent[0] || own.extent[1] != shape.extent[1])
            ht_invalid(t,
                       "the inputs differ in size: %s is %" PRIu64 " x %" PRIu64 ", and %s is %" PRIu64
                       " x %" PRIu64,
                       given, shape.extent[0], shape.extent[1], name, own.extent[0], own.extent[1]);
        work->arrays[i] = ht_input(t, name, HT_U8, shape, ht_integers(0, 255));
    }
}

/* An output can hide a wrong intermediate, as bitwise_chain's does, so each is checked. */
static void make_results(ht_case *t, workload *work, bool with_intermediates)
{
    const pipeline *chain = &work->chain;
    for (unsigned i = 0; i < chain->output_count; i++)
        work->arrays[chain->outputs[i]] = ht_output(t, i ? "out1" : "out0", HT_U8, work->shape);
    for (unsigned i = 0; i < chain->step_count; i++) {
        ht_array **result = &work->arrays[PIPELINE_INPUTS + i];
        if (!*result && with_intermediates) {
            char name[32];
            snprintf(name, sizeof name, "step%u_%s", i + 1, operation_name(chain->steps[i].operation));
            *result = ht_temporary(t, name, HT_U8, work->shape);
        }
        if (*result)
            work->expected[PIPELINE_INPUTS + i] = ht_expected(t, *result, ht_exact());
    }
}

static void launch_chain(ht_case *t, const workload *work)
{
    for (unsigned i = 0; i < work->chain.step_count; i++) {
        pipeline_step step = work->chain.steps[i];
        const ht_array *result = work->arrays[PIPELINE_INPUTS + i];
        char kernel[32];
        snprintf(kernel, sizeof kernel, "arithmetic_%s", operation_name(step.operation));
        ht_launch(t, kernel, HT_GRID(width_of(result), height_of(result)), result, work->arrays[step.left],
                  work->arrays[step.right], SIZE_OF(result));
    }
}

/* Appends a value as nested calls, "op_add(op_sub(d,a),b)", and returns the new end of the text. */
static char *append_calls(char *end, const pipeline *chain, unsigned value)
{
    if (value < PIPELINE_INPUTS)
        return stpcpy(end, (char[]){'a' + value, '\0'});
    pipeline_step step = chain->steps[value - PIPELINE_INPUTS];
    end = stpcpy(stpcpy(stpcpy(end, "op_"), operation_name(step.operation)), "(");
    end = stpcpy(append_calls(end, chain, step.left), ",");
    return stpcpy(append_calls(end, chain, step.right), ")");
}

/* The named pipelines are built in. An expression is compiled when it is first used. */
static void launch_fused(ht_case *t, const workload *work)
{
    const pipeline *chain = &work->chain;
    char kernel[32];
    snprintf(kernel, sizeof kernel, "fused_%s", work->name ? work->name : "expression");
    if (!work->name) {
        char calls[PIPELINE_OUTPUTS][PIPELINE_STEPS * sizeof "op_add(a,b)"] = {"", "0"};
        for (unsigned i = 0; i < chain->output_count; i++)
            append_calls(calls[i], chain, chain->outputs[i]);
        ht_build_options(t, "-DOUTPUTS=%u -DOUT0=%s -DOUT1=%s", chain->output_count, calls[0], calls[1]);
    }
    ht_array *const *in = work->arrays;
    const ht_array *out0 = work->arrays[chain->outputs[0]];
    const ht_array *out1 = chain->output_count > 1 ? work->arrays[chain->outputs[1]] : NULL;
    ht_use_program(t, "arithmetic_tuned.cl");
    ht_launch(t, kernel, HT_GRID(divide_up(out0->count, WIDE)), out0, out1, in[0], in[1], in[2], in[3],
              (uint64_t)out0->count);
}

VECTORISED static void apply(char operation, const uint8_t *p, const uint8_t *q, uint8_t *restrict result,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int sum = p[i] + q[i], difference = p[i] - q[i];
        result[i] = operation == '+'   ? (sum < 255 ? sum : 255)
                    : operation == '-' ? (difference > 0 ? difference : 0)
                    : operation == '&' ? p[i] & q[i]
                    : operation == '|' ? p[i] | q[i]
                                       : p[i] ^ q[i];
    }
}

static void reference_range(size_t begin, size_t end, void *context)
{
    const workload *work = context;
    uint8_t unchecked[VALUES][PIECE], *values[VALUES];
    for (size_t place = begin; place < end; place += PIECE) {
        for (unsigned i = 0; i < PIPELINE_INPUTS; i++)
            values[i] = work->arrays[i] ? ht_u8(work->arrays[i]) + place : NULL;
        for (unsigned i = PIPELINE_INPUTS; i < PIPELINE_INPUTS + work->chain.step_count; i++) {
            pipeline_step step = work->chain.steps[i - PIPELINE_INPUTS];
            values[i] = work->expected[i] ? work->expected[i] + place : unchecked[i];
            apply(step.operation, values[step.left], values[step.right], values[i],
                  smaller(PIECE, end - place));
        }
    }
}

HT_CASE(arithmetic, "a chain of saturating and bitwise kernels is exact at every step")
{
    workload work = {0};
    bool fused = wants_tuned(t);
    choose_pipeline(t, &work);
    make_inputs(t, &work);
    make_results(t, &work, !fused);

    if (fused)
        launch_fused(t, &work);
    else
        launch_chain(t, &work);

    ht_parallel_for(work.shape.extent[0] * work.shape.extent[1], work.chain.step_count, reference_range,
                    &work);
}

HT_VARIANT(arithmetic, "add", "pipeline=add");
HT_VARIANT(arithmetic, "bitwise_chain", "pipeline=bitwise_chain");
HT_VARIANT(arithmetic, "four_inputs", "pipeline=four_inputs");
HT_VARIANT(arithmetic, "two_outputs", "pipeline=two_outputs");
HT_SWEEP(arithmetic, "sweep", 16,
         "height=1..70 width=1..520 pipeline=add|bitwise_chain|four_inputs|two_outputs");

HT_VARIANT(arithmetic, "tuned", "kernel=tuned");
HT_SWEEP(arithmetic, "tuned_sweep", 16,
         "kernel=tuned height=1..70 width=1..520 pipeline=add|bitwise_chain|four_inputs|two_outputs");
