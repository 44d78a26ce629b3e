/*
 * Multiplies halves with Triton's kernel and floats with OpenBLAS, in turns, and prints the least CPU time of
 * each. The arguments are f16 or bf16, the code object, its workgroup's size and its bytes of local memory.
 */
#include <hsatest/hsa.h>

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 1024, COUNT = SIDE * SIDE, TILE = 128, ROUNDS = 7, DEADLINE_SECONDS = 300 };

void sgemm_(const char *a_order, const char *b_order, const int *m, const int *n, const int *k,
            const float *alpha, const float *a, const int *a_pitch, const float *b, const int *b_pitch,
            const float *beta, float *c, const int *c_pitch);

static ht_error error;
static float factors[2][COUNT], product[COUNT], emulated[COUNT];

static void need(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "matrix_cores: %s\n", error.message);
        exit(1);
    }
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* This thread only waits for them, and how long it spins depends on the machine's load. */
static double seconds_of_other_threads(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* Normally distributed, and cut to the format. */
static ht_memory *draw_factor(ht_agent *gpu, GRand *random, bool is_bf16, float *values)
{
    static uint16_t halves[COUNT];
    int fraction_bits = is_bf16 ? 7 : 10, bias = is_bf16 ? 127 : 15;
    for (size_t i = 0; i < COUNT; i++) {
        double size = sqrt(-2 * log(1 - g_rand_double(random))) * cos(G_PI_2 * g_rand_double(random));
        int exponent = MAX(ilogb(size), 1 - bias), units = (int)ldexp(size, fraction_bits - exponent);
        bool is_negative = g_rand_boolean(random);
        halves[i] = is_negative << 15 | (((exponent + bias - 1) << fraction_bits) + units);
        values[i] = ldexpf((float)(is_negative ? -units : units), exponent - fraction_bits);
    }
    ht_memory *memory = ht_memory_alloc(gpu, HT_MEMORY_DEVICE, sizeof halves, &error);
    need(memory && ht_memory_write(memory, 0, halves, sizeof halves, &error));
    return memory;
}

int main(int argc, char **argv)
{
    need(argc == 5 || ht_error_set(&error, HT_ERROR_INPUT, "it takes a format, a code object and two sizes"));
    ht_code *code = ht_code_read(argv[2], &error);
    ht_runtime *runtime = code ? ht_runtime_open(&error) : NULL;
    ht_agent *gpu = runtime ? ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, 0, &error) : NULL;
    ht_module *module = gpu ? ht_module_load(gpu, code, &error) : NULL;
    const ht_kernel *kernel = module ? ht_module_kernel(module, "matmul", &error) : NULL;
    ht_queue *queue = kernel ? ht_queue_create(gpu, 0, &error) : NULL;
    ht_memory *c = queue ? ht_memory_alloc(gpu, HT_MEMORY_DEVICE, sizeof emulated, &error) : NULL;
    need(c);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    bool is_bf16 = g_str_equal(argv[1], "bf16");
    ht_memory *a = draw_factor(gpu, random, is_bf16, factors[0]);
    ht_memory *b = draw_factor(gpu, random, is_bf16, factors[1]);

    const int side = SIDE;
    uint32_t threads = strtoul(argv[3], NULL, 10);
    ht_dispatch_request request = {.kernel = kernel,
                                   .grid = {(uint64_t)SIDE / TILE * threads, SIDE / TILE},
                                   .workgroup = {threads, 1},
                                   .dynamic_local_size = strtoul(argv[4], NULL, 10),
                                   HT_KERNARGS(HT_PASS_MEMORY(a), HT_PASS_MEMORY(b), HT_PASS_MEMORY(c),
                                               HT_PASS_VALUE(side), HT_PASS_VALUE(side), HT_PASS_VALUE(side),
                                               HT_PASS_ADDRESS(NULL), HT_PASS_ADDRESS(NULL))};
    double ours = INFINITY, theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_of_other_threads();
        need(ht_queue_run(queue, &request, DEADLINE_SECONDS, &error));
        ours = fmin(ours, seconds_of_other_threads() - start);
        start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        /* Fortran's matrices are transposed, so the factors change places. */
        sgemm_("N", "N", &side, &side, &side, &(float){1}, factors[1], &side, factors[0], &side, &(float){0},
               product, &side);
        theirs = fmin(theirs, seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);
    }

    need(ht_memory_read(c, 0, emulated, sizeof emulated, &error));
    for (size_t i = 0; i < COUNT; i++)
        need(fabsf(emulated[i] - product[i]) < 1e-3F ||
             ht_error_set(&error, HT_ERROR_DEVICE, "the products differ at element %zu", i));
    printf("%7.0f ms %7.1f ms %6.1f\n", ours * 1000, theirs * 1000, ours / theirs);
    ht_runtime_close(runtime);
    ht_code_free(code);
    return 0;
}
