/* One dispatch on the wrapper alone. The argument is raw_dispatch.cl, compiled for the first GPU. */
#include <hsatest/hsa.h>

#include <stdio.h>

enum { COUNT = 4096, DEADLINE_SECONDS = 30 };

/* Frees nothing: closing the runtime releases all that was made from it. */
static bool scale_on_gpu(ht_runtime *runtime, const ht_code *code, float *values, float factor,
                         ht_error *error)
{
    ht_agent *gpu = ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, error);
    ht_module *module = gpu ? ht_module_load(gpu, code, error) : NULL;
    const ht_kernel *kernel = module ? ht_module_kernel(module, "scale", error) : NULL;
    ht_queue *queue = kernel ? ht_queue_create(gpu, 0, error) : NULL;
    ht_memory *memory = queue ? ht_memory_alloc(gpu, HT_MEMORY_DEVICE, COUNT * sizeof(float), error) : NULL;

    ht_dispatch_request request = {
        .kernel = kernel,
        .grid = {COUNT},
        HT_KERNARGS(HT_PASS_MEMORY(memory), HT_PASS_VALUE(factor)),
    };
    return memory && ht_memory_write(memory, 0, values, COUNT * sizeof(float), error) &&
           ht_queue_run(queue, &request, DEADLINE_SECONDS, error) &&
           ht_memory_read(memory, 0, values, COUNT * sizeof(float), error);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s CODE-OBJECT\n", argv[0]);
        return 2;
    }
    float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = i + 1;

    ht_error error;
    ht_code *code = ht_code_read(argv[1], &error);
    ht_runtime *runtime = code ? ht_runtime_open(&error) : NULL;
    bool ran = runtime && scale_on_gpu(runtime, code, values, 3, &error);
    ht_runtime_close(runtime);
    ht_code_free(code);
    if (!ran) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += values[i] == 3 * (i + 1);
    printf("%d of %d values are right\n", right, COUNT);
    return right != COUNT;
}
