#include "tests/self/hsa/rig.h"

ht_runtime *runtime;
ht_agent *gpu, *peer;
ht_queue *queue;
ht_module *module;

void open_machine(void)
{
    assert_ok(runtime = ht_runtime_open(&error));
    assert_ok(gpu = ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &error));
    assert_ok(peer = ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 1, &error));
}

ht_module *load_sample(ht_agent *agent, const char *stem)
{
    ht_code *code = sample_code(text("%s.%s", stem, ht_agent_describe(agent)->name));
    ht_module *loaded = ht_module_load(agent, code, &error);
    assert_ok(loaded);
    ht_code_free(code);
    return loaded;
}

void open_with_kernels(int version)
{
    open_machine();
    assert_ok(queue = ht_queue_create(gpu, ht_agent_describe(gpu)->min_queue_size, &error));
    module = load_sample(gpu, text("wrapper-v%d", version));
}

const ht_kernel *kernel_named(const char *name)
{
    const ht_kernel *kernel = ht_module_kernel(module, name, &error);
    assert_ok(kernel);
    return kernel;
}

ht_memory *allocate(ht_agent *agent, ht_memory_kind kind, uint64_t size)
{
    ht_memory *memory = ht_memory_alloc(agent, kind, size, &error);
    assert_ok(memory);
    return memory;
}

ht_signal *new_signal(int64_t value)
{
    ht_signal *signal = ht_signal_create(runtime, value, &error);
    assert_ok(signal);
    return signal;
}

uint32_t *shared_words(size_t count)
{
    return memset(ht_memory_describe(allocate(gpu, HT_MEMORY_SYSTEM, 4 * count))->host, 0, 4 * count);
}
