#define HT_GROUP "runtime/code"
#include "tests/runtime/support/smoke.h"

#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of gpu_kernels/runtime/globals.cl. */
enum { FIRST_COUNT = 42, ZEROED_WORDS = 3000 };

static const ht_object_info *object_of(ht_case *t, const ht_code *code)
{
    return ht_must(t, ht_code_select(code, gpu_info(t)->target, ht_why()));
}

static const ht_code *counter_code(ht_case *t, unsigned step)
{
    char option[32];
    snprintf(option, sizeof option, "-DSTEP=%u", step);
    return code_for(t, ht_case_gpu(t), "globals.cl", option);
}

/* Loading is the work here, so it does not count as preparation. */
static ht_module *load(ht_case *t, const ht_code *code)
{
    return ht_must(t, ht_module_load(ht_case_gpu(t), code, ht_why()));
}

static const ht_kernel *kernel_of(ht_case *t, ht_module *module, const char *name)
{
    return ht_must(t, ht_module_kernel(module, name, ht_why()));
}

static uint32_t advance(ht_case *t, ht_module *module)
{
    uint32_t *count = shared_words(t, 1, POISON);
    RUN(t, .kernel = kernel_of(t, module, "advance_counter"), .grid = {1},
        HT_KERNARGS(HT_PASS_ADDRESS(count)));
    return *count;
}

static void expect_runs(ht_case *t, const ht_code *code, uint32_t version)
{
    uint32_t *lanes = shared_words(t, 128, POISON);
    ht_assert_eq(t, object_of(t, code)->version, version);
    const ht_kernel *kernel = kernel_of(t, load(t, code), "record_wave_size");
    RUN(t, .kernel = kernel, .grid = {128}, .workgroup = {64}, HT_KERNARGS(HT_PASS_ADDRESS(lanes)));
    for (int i = 0; i < 128; i++)
        ht_assert_eq(t, lanes[i], ht_kernel_describe(kernel)->wave_size);
}

HT_CASE(version_4, "a code object of version 4 loads and runs")
{
    expect_runs(t, code_for(t, ht_case_gpu(t), "dispatch.cl", "-mcode-object-version=4"), 4);
}

HT_CASE(version_5, "a code object of version 5 loads and runs")
{
    expect_runs(t, code_for(t, ht_case_gpu(t), "dispatch.cl", "-mcode-object-version=5"), 5);
}

/* For one processor, version 6 differs from 5 only in its number, so no newer compiler is needed. */
HT_CASE(version_6, "a code object of version 6 loads and runs")
{
    const ht_object_info *object =
        object_of(t, code_for(t, ht_case_gpu(t), "dispatch.cl", "-mcode-object-version=5"));
    ht_require(t, !runtime_before(t, 14), "this runtime is older than version 6 of code objects");
    uint8_t *bytes = memcpy(random_bytes(t, object->size), object->bytes, object->size);
    bytes[EI_ABIVERSION]++;
    ht_code *code = ht_must(t, ht_code_parse(bytes, object->size, ht_why()));
    expect_runs(t, code, 6);
    ht_code_free(code);
}

HT_CASE(globals, "the host and a kernel share a global variable, which starts at its initial value")
{
    ht_module *module = load(t, counter_code(t, 1000));
    ht_memory *counter = ht_must(t, ht_module_global(module, "counter", ht_why()));
    uint32_t value = ht_random(ht_seed(t), 0);
    ht_assert_eq(t, ht_memory_describe(counter)->size, sizeof value);
    ht_assert_eq(t, advance(t, module), FIRST_COUNT + 1000);
    ht_must(t, ht_memory_write(counter, 0, &value, sizeof value, ht_why()));
    value += 1000;
    ht_assert_eq(t, advance(t, module), value);
    expect_memory(t, counter, &value, "the variable, as the host reads it");
}

HT_CASE(tables, "constant data is loaded, and a variable with no initial value is zero")
{
    static const uint32_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
    uint32_t *words = shared_words(t, ZEROED_WORDS, POISON);
    RUN(t, .kernel = kernel_of(t, load(t, counter_code(t, 1000)), "read_tables"), .grid = {ZEROED_WORDS},
        HT_KERNARGS(HT_PASS_ADDRESS(words)));
    for (uint32_t i = 0; i < ZEROED_WORDS; i++)
        ht_assert_eq(t, words[i], primes[i % 8]);
}

HT_CASE(two_copies, "code that is loaded twice has two sets of globals")
{
    ht_module *first = load(t, counter_code(t, 1000)), *second = load(t, counter_code(t, 1000));
    ht_assert_eq(t, advance(t, first), FIRST_COUNT + 1000);
    ht_assert_eq(t, advance(t, first), FIRST_COUNT + 2000);
    ht_assert_eq(t, advance(t, second), FIRST_COUNT + 1000);
}

HT_CASE(reloading,
        "other code that takes the place of unloaded code runs its own instructions on fresh globals")
{
    for (unsigned round = 0; round < 8; round++) {
        unsigned step = round % 2 ? 3000 : 1000;
        ht_module *module = load(t, counter_code(t, step));
        ht_assert_eq(t, advance(t, module), FIRST_COUNT + step);
        ht_module_unload(module);
    }
}

typedef struct loading {
    ht_agent *gpu;
    const ht_code *code;
    ht_module *modules[THREADS];
} loading;

static void load_own(ht_case *t, unsigned index, void *context)
{
    loading *l = context;
    l->modules[index] = ht_must(t, ht_module_load(l->gpu, l->code, ht_why()));
}

HT_CASE(concurrent_loading, "threads that load code at once each get a copy that works")
{
    loading l = {.gpu = ht_case_gpu(t), .code = counter_code(t, 1000)};
    on_threads(t, load_own, &l);
    for (unsigned i = 0; i < THREADS; i++)
        ht_assert_eq(t, advance(t, l.modules[i]), FIRST_COUNT + 1000);
}

static hsa_status_t count_kernel(hsa_executable_t executable, hsa_agent_t agent,
                                 hsa_executable_symbol_t symbol, void *count)
{
    (void)executable, (void)agent;
    hsa_symbol_kind_t kind = HSA_SYMBOL_KIND_VARIABLE;
    hsa_status_t status = hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind);
    *(uint32_t *)count += kind == HSA_SYMBOL_KIND_KERNEL;
    return status;
}

static hsa_executable_t load_from_file(ht_case *t, const ht_object_info *object)
{
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    int file = memfd_create("code", MFD_CLOEXEC);
    ht_assert(t, write(file, object->bytes, object->size) == (ssize_t)object->size);
    ht_hsa(t, hsa_code_object_reader_create_from_file(file, &reader));
    ht_hsa(t, hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                        &executable));
    ht_hsa(t, hsa_executable_load_agent_code_object(executable, gpu_info(t)->handle, reader, NULL, NULL));
    ht_hsa(t, hsa_executable_freeze(executable, NULL));
    return executable;
}

HT_CASE(from_file, "code that the runtime reads from a file is valid, lists its kernels and runs")
{
    const ht_object_info *object = object_of(t, code_for(t, ht_case_gpu(t), "basic.cl", ""));
    hsa_executable_t executable = load_from_file(t, object);
    uint32_t invalid = 1, kernels = 0, *words = shared_words(t, 100, POISON);
    ht_hsa(t, hsa_executable_validate_alt(executable, NULL, &invalid));
    ht_hsa(t, hsa_executable_iterate_agent_symbols(executable, gpu_info(t)->handle, count_kernel, &kernels));
    ht_assert_eq(t, invalid, 0);
    ht_assert_eq(t, kernels, object->kernel_count);

    /* The wrapper lays out the arguments for its own copy of the kernel. The packet then names this one. */
    hsa_kernel_dispatch_packet_t packet = *ht_dispatch_packet(stamper(t, ht_case_queue(t), words, 100, 1));
    hsa_executable_symbol_t symbol;
    ht_hsa(t, hsa_executable_get_symbol_by_name(executable, "stamp_words.kd", &gpu_info(t)->handle, &symbol));
    ht_hsa(t, hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                             &packet.kernel_object));
    ht_must(t, ht_queue_submit(ht_case_queue(t), &packet, ht_why()));
    ht_must(t, ht_queue_finish(ht_case_queue(t), ht_time_left(t), ht_why()));
    expect_stamps(t, words, 100, 1);
}
