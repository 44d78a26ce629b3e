/* The definitions of the workloads, the host references and the strictness of the comparisons. */
#include "workloads.h"

static const char *copy_vector(const char *name)
{
    assert_status(RUN("cp", "-r", text(VECTORS "/%s", name), "folder"), 0);
    return "folder";
}

static const struct {
    const char *vector, *output;
    double change; /* the least that must be noticed */
} outputs[] = {
    {"simple_convolution_17x67_cross3x3", "output", 1},
    {"simple_convolution_11x13_negative3x3", "output", 1},
    {"simple_convolution_3x2_oversized7x5", "output", 1},
    {"conv2d_19x67_sobel3x3", "output", 0x1p-13},
    {"conv2d_13x31_even2x5", "output", 0x1p-8},
    {"sobel7x7_replicate_17x19_extremes", "grad_x", 1},
    {"sobel7x7_constant_11x67_nonzero", "grad_y", 1},
    {"arithmetic_two_outputs_41x29", "out1", 1},
    {"arithmetic_bitwise_chain_31x37", "out0", 1},
    {"image_layout_nwblock_7x3x2x5", "image", 0x1p-24},
    {"image_layout_winograd_6x9x3x3", "image", 0x1p-24},
};

TEST_LOOP(one_altered_element_fails_by_name, G_N_ELEMENTS(outputs))
{
    const char *path = text("%s/%s.npy", copy_vector(outputs[_i].vector), outputs[_i].output);
    ht_array *expected = loaded(path);
    size_t last = expected->count - 1;
    long double value = ht_array_get(expected, last), change = outputs[_i].change;
    ht_array_set(expected, last, value >= 1 ? value - change : value + change);
    save(path, expected);

    outcome result = run_words("folder");
    assert_status(result, 1);
    assert_contains(result.all, text("%s: 1 of ", outputs[_i].output));
    assert_contains(result.all, ht_index_text(expected->shape, last).text);
}

/* Without the known answer in the folder, the host reference must come to it. */
TEST_LOOP(the_host_reference_gives_the_known_answer, G_N_ELEMENTS(outputs))
{
    const char *file = text("%s.npy", outputs[_i].output);
    ck_assert_int_eq(rename(text("%s/%s", copy_vector(outputs[_i].vector), file), file), 0);
    assert_all_pass("folder --save saved", 1);
    ht_comparison comparison = {.name = file, saved(file), loaded(file), ht_exact()};
    ht_mismatch mismatch;
    ck_assert(ht_compare(&comparison, &mismatch, NULL));
    ck_assert_str_eq(mismatch.description, "");
}

TEST(a_fractional_sum_has_its_bound_and_no_more)
{
    /* The sum of the terms is 1, so the bound is 3 x 2^-24 and a little: three steps below 1. */
    write_file("folder/params.txt", "case=conv2d\n");
    SAVE("folder/input.npy", HT_F32, float, HT_SHAPE(1, 2), 1, 1);
    SAVE("folder/filter.npy", HT_F32, float, HT_SHAPE(1, 2), 0.5F, 0.5F);
    SAVE("folder/output.npy", HT_F32, float, HT_SHAPE(1, 1), 1 - 3 * 0x1p-24F);
    assert_all_pass("folder", 1);
    SAVE("folder/output.npy", HT_F32, float, HT_SHAPE(1, 1), 1 - 4 * 0x1p-24F);
    assert_status(run_words("folder"), 1);
}

TEST(integers_whose_sums_outgrow_f32_get_the_bound)
{
    save("input.npy", generated(HT_I32, HT_SHAPE(20, 70), ht_integers(-(1 << 24), 1 << 24)));
    assert_all_pass("conv2d/random5x5 --input input=input.npy", 1);
}

TEST(the_frame_of_an_undefined_border_may_hold_anything)
{
    const char *path = text("%s/grad_x.npy", copy_vector("sobel7x7_undefined_19x37"));
    ht_array *expected = loaded(path);
    ht_i32(expected)[3 * 37 + 2] = ht_i32(expected)[16 * 37 + 3] = 12345;
    save(path, expected);
    assert_all_pass("folder", 1);
    ht_i32(expected)[15 * 37 + 33]++;
    save(path, expected);
    assert_status(run_words("folder"), 1);
}

TEST(winograd_padding_must_not_be_mistaken_for_a_tile)
{
    save("tensor.npy", generated(HT_F32, HT_SHAPE(5, 3, 3, 3), ht_constant(-0.0)));
    assert_all_pass("image_layout/winograd --input tensor=tensor.npy", 1);
}

static const struct {
    const char *name;
    size_t side;
    float first_rows[10];
} filters[] = {
    {"prewitt", 3, {-1, 0, 1, -1, 0, 1}},       {"sobel3x3", 3, {1, 0, -1, 2, 0, -2}},
    {"laplacian", 3, {1, 1, 1, 1, -8, 1}},      {"sobel5x5", 5, {2, 1, 0, -1, -2, 3, 2, 0, -2, -3}},
    {"log", 5, {0, 0, 1, 0, 0, 0, 1, 2, 1, 0}},
};

TEST_LOOP(a_named_filter_has_its_coefficients, G_N_ELEMENTS(filters))
{
    assert_all_pass(text("conv2d/%s --set height=9 --set width=9 --save saved", filters[_i].name), 1);
    ht_array *filter = saved("filter.npy");
    size_t side = filters[_i].side;
    ck_assert(ht_shape_equal(filter->shape, HT_SHAPE(side, side)));
    float sum = 0;
    for (size_t i = 0; i < filter->count; i++) {
        ck_assert(i >= 2 * side || ht_f32(filter)[i] == filters[_i].first_rows[i]);
        sum += ht_f32(filter)[i];
    }
    ck_assert_float_eq(sum, 0);
}

TEST(the_cross_sums_to_one_when_it_is_not_square)
{
    assert_all_pass("--exact simple_convolution --set mask_width=5 --save saved", 1);
    const float tap = 1.0F / 7, cross[] = {0, 0, tap, 0, 0, tap, tap, tap, tap, tap, 0, 0, tap, 0, 0};
    ck_assert_mem_eq(saved("mask.npy")->data, cross, sizeof cross);
}

TEST(a_wrong_intermediate_fails_though_the_output_hides_it)
{
    assert_all_pass("arithmetic/bitwise_chain --set height=2 --set width=9 --save saved", 1);
    const uint8_t *a = ht_u8(saved("in0.npy")), *b = ht_u8(saved("in1.npy"));
    ht_array *larger = saved("step2_add.npy");
    for (size_t i = 0; i < larger->count; i++)
        ck_assert_uint_eq(ht_u8(larger)[i], MAX(a[i], b[i]));

    ht_u8(larger)[0]++;
    write_file("folder/params.txt", "case=arithmetic\npipeline=bitwise_chain\n");
    save("folder/in0.npy", saved("in0.npy"));
    save("folder/in1.npy", saved("in1.npy"));
    save("folder/step2_add.npy", larger);
    outcome result = run_words("folder");
    assert_status(result, 1);
    assert_contains(result.all, "step2_add: 1 of 18");
}

TEST(a_users_image_is_unpacked_on_its_own)
{
    SAVE("image.npy", HT_F16, ht_half, HT_SHAPE(1, 2, 4), 0x3c00, 0x4000, 0, 0, 0xc200, 0x0001, 0, 0);
    assert_all_pass(
        "image_layout/default --set direction=unpack --set shape=2x1x2 --input image=image.npy --save saved",
        1);
    const float unpacked[] = {1, -3, 2, 0x1p-24F};
    ck_assert_mem_eq(saved("unpacked.actual.npy")->data, unpacked, sizeof unpacked);
}

TEST(a_tuned_kernel_that_does_not_exist_is_a_skip)
{
    assert_status(run_words("image_layout/tuned --set direction=unpack"), 77);
    assert_status(run_words("image_layout/tuned --set layout=nwblock"), 77);
}

#ifdef EMULATED
TEST(a_faulty_lane_is_named_though_the_last_workgroup_is_partly_idle)
{
    outcome result = run_words("image_layout/default --set direction=pack --inject faulty-lane");
    assert_status(result, 1);
    assert_contains(result.all, "all in one lane");
}
#endif
