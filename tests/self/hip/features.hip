// The HIP runtime's calls and the language's features, one scenario for each.
#include "program.hpp"

#include <hip/hip_cooperative_groups.h>

#include <algorithm>
#include <cassert>
#include <numeric>
#include <thread>

constexpr unsigned count = 10007, block = 256, blocks = (count + block - 1) / block;

__device__ unsigned global_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void multiply_add(unsigned *values, unsigned factor, unsigned term)
{
    if (global_index() < count)
        values[global_index()] = values[global_index()] * factor + term;
}

static std::vector<unsigned> multiplied(std::vector<unsigned> values, unsigned factor, unsigned term)
{
    for (unsigned &value : values)
        value = value * factor + term;
    return values;
}

static const std::vector<unsigned> input = random_words(count, 1000);
constexpr size_t bytes = count * sizeof(unsigned);

static void launch()
{
    device_array<unsigned> values(input);
    multiply_add<<<blocks, block>>>(values.data, 3, 1);
    HIP(hipGetLastError());
    REQUIRE(values.read() == multiplied(input, 3, 1));
}

static void memsets()
{
    device_array<unsigned char> values(100003);
    std::vector<unsigned char> expected(values.count);
    HIP(hipMemset(values.data + 3, 0x5a, 99001));
    std::fill_n(expected.begin() + 3, 99001, 0x5a);
    HIP(hipMemsetD32(values.data + 4096, 0x11111111, 1000));
    std::fill_n(expected.begin() + 4096, 4000, 0x11);
    HIP(hipMemset2D(values.data + 20000, 512, 7, 100, 9));
    for (int row = 0; row < 9; row++)
        std::fill_n(expected.begin() + 20000 + row * 512, 100, 7);
    REQUIRE(values.read() == expected);
}

static void copies()
{
    for (size_t words : {size_t(1), size_t(count), size_t(3000001)}) {
        std::vector<unsigned> source = random_words(words, ~0U);
        device_array<unsigned> first(source), second(words);
        HIP(hipMemcpy(second.data, first.data, words * sizeof(unsigned), hipMemcpyDeviceToDevice));
        REQUIRE(second.read() == source);
    }
    device_array<unsigned> from(input), to(count);
    std::vector<unsigned> expected(count), rows(count);
    HIP(hipMemcpy2D(to.data, 400, from.data, 200, 120, 50, hipMemcpyDeviceToDevice));
    HIP(hipMemcpy2D(rows.data(), 400, from.data, 200, 120, 50, hipMemcpyDeviceToHost));
    for (int row = 0; row < 50; row++)
        std::copy_n(input.begin() + row * 50, 30, expected.begin() + row * 100);
    REQUIRE(to.read() == expected && rows == expected);
}

static void streams()
{
    device_array<unsigned> values(input);
    hipStream_t streams[2];
    hipEvent_t start, handed_over;
    for (hipStream_t &stream : streams)
        HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    HIP(hipEventCreate(&start));
    HIP(hipEventCreate(&handed_over));

    std::vector<unsigned> expected = input;
    HIP(hipEventRecord(start, streams[0]));
    for (unsigned step = 0; step < 20; step++) {
        multiply_add<<<blocks, block, 0, streams[step % 2]>>>(values.data, 3, step);
        HIP(hipEventRecord(handed_over, streams[step % 2]));
        HIP(hipStreamWaitEvent(streams[1 - step % 2], handed_over, 0));
        expected = multiplied(expected, 3, step);
    }
    bool called = false;
    HIP(hipStreamAddCallback(
        streams[0], [](hipStream_t, hipError_t, void *flag) { *static_cast<bool *>(flag) = true; }, &called, 0));
    HIP(hipStreamSynchronize(streams[0]));
    HIP(hipDeviceSynchronize());
    float milliseconds;
    HIP(hipEventElapsedTime(&milliseconds, start, handed_over));
    REQUIRE(called && milliseconds > 0 && values.read() == expected);
    for (hipStream_t stream : streams)
        HIP(hipStreamDestroy(stream));
}

static void graph()
{
    device_array<unsigned> values(input);
    hipStream_t stream;
    hipGraph_t captured;
    hipGraphExec_t runnable;
    HIP(hipStreamCreate(&stream));
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    multiply_add<<<blocks, block, 0, stream>>>(values.data, 2, 0);
    multiply_add<<<blocks, block, 0, stream>>>(values.data, 1, 1);
    HIP(hipStreamEndCapture(stream, &captured));
    HIP(hipGraphInstantiate(&runnable, captured, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(runnable, stream));
    HIP(hipGraphLaunch(runnable, stream));
    HIP(hipStreamSynchronize(stream));
    REQUIRE(values.read() == multiplied(input, 4, 3));
}

static void use_pooled_memory(unsigned factor)
{
    hipStream_t stream;
    unsigned *values;
    std::vector<unsigned> got(count);
    HIP(hipStreamCreate(&stream));
    HIP(hipMallocAsync(reinterpret_cast<void **>(&values), bytes, stream));
    HIP(hipMemcpyAsync(values, input.data(), bytes, hipMemcpyHostToDevice, stream));
    multiply_add<<<blocks, block, 0, stream>>>(values, factor, 0);
    HIP(hipMemcpyAsync(got.data(), values, bytes, hipMemcpyDeviceToHost, stream));
    HIP(hipFreeAsync(values, stream));
    HIP(hipStreamSynchronize(stream));
    REQUIRE(got == multiplied(input, factor, 0));
}

static void pool()
{
    use_pooled_memory(3);
    use_pooled_memory(5);
}

static void threads()
{
    std::thread workers[4];
    for (std::thread &worker : workers)
        worker = std::thread(launch);
    for (std::thread &worker : workers)
        worker.join();
}

static void pinned()
{
    unsigned *staged, *mapped;
    device_array<unsigned> values(count);
    HIP(hipHostMalloc(reinterpret_cast<void **>(&staged), bytes, hipHostMallocDefault));
    std::copy(input.begin(), input.end(), staged);
    multiply_add<<<blocks, block>>>(staged, 2, 0);
    HIP(hipMemcpyAsync(values.data, staged, bytes, hipMemcpyHostToDevice, nullptr));
    multiply_add<<<blocks, block>>>(values.data, 1, 5);
    HIP(hipMemcpyAsync(staged, values.data, bytes, hipMemcpyDeviceToHost, nullptr));
    HIP(hipDeviceSynchronize());
    REQUIRE(std::vector<unsigned>(staged, staged + count) == multiplied(input, 2, 5));
    HIP(hipHostFree(staged));

    std::vector<unsigned> own = input;
    HIP(hipHostRegister(own.data(), bytes, hipHostRegisterMapped));
    HIP(hipHostGetDevicePointer(reinterpret_cast<void **>(&mapped), own.data(), 0));
    multiply_add<<<blocks, block>>>(mapped, 7, 7);
    HIP(hipDeviceSynchronize());
    HIP(hipHostUnregister(own.data()));
    REQUIRE(own == multiplied(input, 7, 7));
}

static void managed()
{
    unsigned *values;
    HIP(hipMallocManaged(reinterpret_cast<void **>(&values), bytes, hipMemAttachGlobal));
    std::copy(input.begin(), input.end(), values);
    multiply_add<<<blocks, block>>>(values, 5, 2);
    HIP(hipDeviceSynchronize());
    REQUIRE(std::vector<unsigned>(values, values + count) == multiplied(input, 5, 2));
    HIP(hipFree(values));
}

static void two_gpus()
{
    int gpus, reachable;
    HIP(hipGetDeviceCount(&gpus));
    REQUIRE(gpus == 2);
    device_array<unsigned> first(input);
    multiply_add<<<blocks, block>>>(first.data, 2, 0);
    HIP(hipDeviceSynchronize());
    HIP(hipSetDevice(1));
    device_array<unsigned> second(count);
    HIP(hipMemcpyPeer(second.data, 1, first.data, 0, bytes));
    multiply_add<<<blocks, block>>>(second.data, 1, 9);
    REQUIRE(second.read() == multiplied(input, 2, 9));

    HIP(hipDeviceCanAccessPeer(&reachable, 1, 0));
    REQUIRE(reachable);
    HIP(hipDeviceEnablePeerAccess(0, 0));
    multiply_add<<<blocks, block>>>(first.data, 3, 0);
    HIP(hipDeviceSynchronize());
    HIP(hipSetDevice(0));
    REQUIRE(first.read() == multiplied(input, 6, 0));
}

__global__ void exchange(const unsigned *values, unsigned *sums, unsigned *prefixes, unsigned *odd, int *width)
{
    unsigned i = global_index(), own = values[i], sum = own, prefix = own;
    for (int distance = 1; distance < warpSize; distance *= 2) {
        sum += __shfl_xor(sum, distance);
        unsigned below = __shfl_up(prefix, distance);
        prefix += int(threadIdx.x % warpSize) >= distance ? below : 0;
    }
    sums[i] = sum + __shfl(own, 3);
    prefixes[i] = prefix;
    odd[i] = __popcll(__ballot(own & 1));
    if (i == 0)
        *width = warpSize;
}

static void shuffles()
{
    constexpr unsigned used = 4 * block;
    device_array<unsigned> values(input), sums(used), prefixes(used), odd(used);
    device_array<int> width(1);
    exchange<<<used / block, block>>>(values.data, sums.data, prefixes.data, odd.data, width.data);
    std::vector<unsigned> got_sums = sums.read(), got_prefixes = prefixes.read(), got_odd = odd.read();
    unsigned lanes = width.read()[0];
    REQUIRE(lanes == 32 || lanes == 64);
    for (unsigned i = 0; i < used; i++) {
        auto first = input.begin() + i / lanes * lanes;
        REQUIRE(got_sums[i] == std::accumulate(first, first + lanes, first[3]));
        REQUIRE(got_prefixes[i] == std::accumulate(first, input.begin() + i + 1, 0U));
        REQUIRE(got_odd[i] == std::count_if(first, first + lanes, [](unsigned value) { return value & 1; }));
    }
}

struct totals {
    unsigned histogram[16], largest, swapped;
    unsigned long long wide;
    float single;
    double twice;
};

__global__ void tally(const unsigned *values, totals *result)
{
    extern __shared__ unsigned histogram[];
    if (threadIdx.x < 16)
        histogram[threadIdx.x] = 0;
    __syncthreads();
    if (global_index() < count) {
        unsigned value = values[global_index()];
        atomicAdd(&histogram[value % 16], 1);
        atomicMax(&result->largest, value);
        atomicAdd(&result->wide, (unsigned long long)value << 20);
        if (value < 50) {
            atomicAdd(&result->single, float(value));
            atomicAdd(&result->twice, double(value));
            for (unsigned seen = 0, old; (old = atomicCAS(&result->swapped, seen, seen + value)) != seen;)
                seen = old;
        }
    }
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&result->histogram[threadIdx.x], histogram[threadIdx.x]);
}

static void atomics()
{
    device_array<unsigned> values(input);
    device_array<totals> result(1);
    tally<<<blocks, block, 16 * sizeof(unsigned)>>>(values.data, result.data);
    totals got = result.read()[0], expected = {};
    for (unsigned value : input) {
        expected.histogram[value % 16]++;
        expected.largest = std::max(expected.largest, value);
        expected.wide += (unsigned long long)value << 20;
        expected.swapped += value < 50 ? value : 0;
    }
    REQUIRE(std::equal(got.histogram, got.histogram + 16, expected.histogram));
    REQUIRE(got.largest == expected.largest && got.wide == expected.wide && got.swapped == expected.swapped);
    REQUIRE(got.single == expected.swapped && got.twice == expected.swapped);
}

__constant__ unsigned weights[4];
__device__ unsigned weighted_sum;

__global__ void weigh(const unsigned *values)
{
    atomicAdd(&weighted_sum, values[threadIdx.x] * weights[threadIdx.x]);
}

static void symbols()
{
    const unsigned given[4] = {1, 10, 100, 1000};
    unsigned sum;
    device_array<unsigned> values(input);
    HIP(hipMemcpyToSymbol(HIP_SYMBOL(weights), given, sizeof given));
    weigh<<<1, 4>>>(values.data);
    HIP(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(weighted_sum), sizeof sum));
    REQUIRE(sum == std::inner_product(given, given + 4, input.begin(), 0U));
}

__global__ void pass_through_heap(unsigned *values)
{
    volatile unsigned *cell = static_cast<unsigned *>(malloc(64));
    *cell = values[threadIdx.x] + 1;
    values[threadIdx.x] = *cell;
    free(const_cast<unsigned *>(cell));
}

static void heap()
{
    device_array<unsigned> values(8);
    pass_through_heap<<<1, 8>>>(values.data);
    REQUIRE(values.read() == std::vector<unsigned>(8, 1));
}

__global__ void reverse(unsigned *values)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    unsigned opposite = values[grid.size() - 1 - grid.thread_rank()];
    grid.sync();
    values[grid.thread_rank()] = opposite;
}

static void cooperative()
{
    std::vector<unsigned> expected = random_words(8 * block, 1000);
    device_array<unsigned> values(expected);
    void *arguments[] = {&values.data};
    HIP(hipLaunchCooperativeKernel(reinterpret_cast<void *>(reverse), 8, block, arguments, 0, nullptr));
    std::reverse(expected.begin(), expected.end());
    REQUIRE(values.read() == expected);
}

__global__ void greet(int number)
{
    if (threadIdx.x == 5)
        printf("work-item %u of %s has %d and %.2f\n", unsigned(threadIdx.x), "the GPU", number, number / 8.0);
}

static void print()
{
    greet<<<1, 64>>>(42);
}

__global__ void store_at(unsigned *values, size_t index)
{
    if (threadIdx.x == 9)
        values[index] = 1;
}

static void wild_store()
{
    store_at<<<1, 64>>>(nullptr, 1024);
}

__global__ void add_at(unsigned *counter)
{
    atomicAdd(counter, threadIdx.x);
}

static void wild_atomic()
{
    add_at<<<1, 64>>>(nullptr);
}

__global__ void insist(unsigned culprit)
{
    assert(threadIdx.x != culprit);
}

static void assertion()
{
    insist<<<1, 64>>>(3);
}

int main(int argc, char **argv)
{
    return run_scenarios(argc, argv,
                         {SCENARIO(launch), SCENARIO(memsets), SCENARIO(copies), SCENARIO(streams),
                          SCENARIO(graph), SCENARIO(pool), SCENARIO(threads), SCENARIO(pinned),
                          SCENARIO(managed), SCENARIO(two_gpus), SCENARIO(shuffles), SCENARIO(atomics),
                          SCENARIO(symbols), SCENARIO(heap), SCENARIO(cooperative), SCENARIO(print),
                          SCENARIO(wild_store), SCENARIO(wild_atomic), SCENARIO(assertion)});
}
