#include "tests/self/hsa/samples.h"

#include <unistd.h>

static const ht_kernel_info *kernel_of(const ht_code *code, const char *name)
{
    const ht_kernel_info *kernel = ht_object_kernel(ht_code_object(code, 0), name, &error);
    assert_ok(kernel);
    return kernel;
}

static const ht_kernarg_info *hidden(const ht_kernel_info *kernel, const char *value_kind)
{
    for (uint32_t i = kernel->arg_count; i < kernel->arg_count + kernel->hidden_count; i++)
        if (strcmp(kernel->args[i]->value_kind, value_kind) == 0)
            return kernel->args[i];
    return NULL;
}

TEST_LOOP(arguments_are_described_in_both_versions, 2)
{
    ht_code *code = sample_code(_i ? "wrapper-v5.gfx1030" : "wrapper-v4.gfx90a");
    ck_assert_str_eq(ht_code_object(code, 0)->target, _i ? "gfx1030" : "gfx90a");
    ck_assert_uint_eq(ht_code_object(code, 0)->version, 4 + _i);
    ck_assert_ptr_null(ht_code_object(code, 1));

    const ht_kernel_info *scale = kernel_of(code, "scale");
    ck_assert_str_eq(scale->symbol, "scale.kd");
    ck_assert_uint_eq(scale->wave_size, _i ? 32 : 64);
    ck_assert_uint_eq(scale->arg_count, 3);
    ck_assert_str_eq(scale->args[1]->name, "in");
    ck_assert_str_eq(scale->args[1]->type, "uint*");
    ck_assert(scale->args[1]->kind == HT_KERNARG_BUFFER && scale->args[1]->is_const &&
              !scale->args[0]->is_const);
    ck_assert(scale->args[2]->kind == HT_KERNARG_VALUE && scale->args[2]->offset == 16 &&
              scale->args[2]->size == 4);
    ck_assert_uint_eq(hidden(scale, "hidden_global_offset_x")->offset, _i ? 24 + 40 : 24);
    ck_assert_int_eq(hidden(scale, "hidden_block_count_x") != NULL, _i);
    ht_code_free(code);
}

TEST(local_memory_shapes_and_images_are_described)
{
    ht_code *code = sample_code("wrapper-v5.gfx90a");
    const ht_kernel_info *locals = kernel_of(code, "report_locals");
    ck_assert_uint_eq(locals->local_size, 100);
    ck_assert(locals->args[2]->kind == HT_KERNARG_LOCAL && locals->args[2]->pointee_align == 16);
    ck_assert_mem_eq(kernel_of(code, "fixed_shape")->required_workgroup, ((uint32_t[]){8, 4, 1}), 12);
    ck_assert_int_eq(kernel_of(code, "take_image")->args[0]->kind, HT_KERNARG_OPAQUE);
    ht_code_free(code);
}

TEST(assembly_takes_its_target_from_the_header)
{
    ht_code *code = sample_code("by_hand.gfx90a_xnack+");
    ck_assert_str_eq(ht_code_object(code, 0)->target, "gfx90a:xnack+");
    ck_assert_str_eq(kernel_of(code, "idle")->args[0]->type, "");
    ht_code_free(code);
}

TEST(a_processor_newer_than_the_library_is_named_by_the_metadata)
{
    g_autoptr(GByteArray) bytes = sample_bytes("wrapper-v5.gfx90a");
    bytes->data[48] = 0xfe;
    ht_code *code = ht_code_parse(bytes->data, bytes->len, &error);
    assert_ok(code);
    ck_assert_str_eq(ht_code_object(code, 0)->target, "gfx90a");
    ht_code_free(code);
}

TEST(an_unknown_kernel_lists_the_others)
{
    ht_code *code = sample_code("wrapper-v4.gfx90a");
    assert_bad_input(ht_object_kernel(ht_code_object(code, 0), "scal", &error),
                     "no kernel 'scal'; the code has scale, add_total");
    ht_code_free(code);
}

TEST(a_mismatch_names_both_sides)
{
    ht_code *code = sample_code("by_hand.gfx90a_xnack+");
    assert_bad_input(ht_code_select(code, "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", &error),
                     "the code is for gfx90a:xnack+, but the GPU is gfx90a:sramecc+:xnack-");
    ht_code_free(code);
}

static const struct {
    const char *code, *agent;
    bool matches;
} targets[] = {
    {"gfx90a", "gfx90a:sramecc+:xnack-", true},
    {"gfx90a:xnack-", "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", true},
    {"amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-", true},
    {"gfx90a:xnack+", "gfx90a:sramecc+:xnack-", false},
    {"gfx90a:sramecc-", "gfx90a:sramecc+:xnack-", false},
    {"gfx1030:xnack-", "gfx1030", false},
    {"gfx103", "gfx1030", false},
    {"gfx1030", "gfx1031", false},
    {"gfx10-3-generic", "gfx1031", true},
    {"amdgcn-amd-amdhsa--gfx9-generic:xnack-", "gfx906:sramecc+:xnack-", true},
    {"gfx9-generic", "gfx90a", false},
    {"gfx11-generic", "gfx1201", false},
    {"", "gfx90a", false},
};

TEST_LOOP(targets_match_by_processor_family_and_features, G_N_ELEMENTS(targets))
{
    ck_assert_int_eq(ht_target_matches(targets[_i].code, targets[_i].agent), targets[_i].matches);
}

TEST(errors_of_files_name_them)
{
    write_file("empty.co", "");
    write_file("source.co", "kernel void k(void) {}");
    assert_bad_input(ht_code_read("absent.co", &error), "absent.co: No such file");
    assert_bad_input(ht_code_read(".", &error), ".: Is a directory");
    assert_bad_input(ht_code_read("empty.co", &error), "empty.co: the code object is empty");
    assert_bad_input(ht_code_read("source.co", &error), "neither an ELF code object nor an offload bundle");
    assert_bad_input(ht_code_read("/proc/self/exe", &error), "not for an AMD GPU");
    ck_assert(truncate("empty.co", (1L << 30) + 1) == 0);
    assert_bad_input(ht_code_read("empty.co", &error), "1 GiB at most");
}
