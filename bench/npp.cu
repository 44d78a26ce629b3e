// Times NVIDIA's NPP on the work of the tuned kernels, for bench/kernels.sh. Prints "NAME SECONDS" lines.
// NPP gets the padded rows that it likes best, and where it has several ways to do a job, the fastest counts.
#include <cuda_runtime.h>
#include <npp.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#define CHECK(call) check((call) == 0, #call)

static const int SIDE = 8192, REPEATS = 41, SAMPLES = 2000;
static NppStreamContext context;
static std::mt19937 numbers;

static void check(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "npp: failed: %s\n", what);
        exit(1);
    }
}

template <typename T> struct Image {
    int side, step;
    T *device;
    std::vector<T> host;

    explicit Image(int side) : side(side), host((size_t)side * side)
    {
        size_t pitch;
        CHECK(cudaMallocPitch(&device, &pitch, side * sizeof(T), side));
        step = pitch;
    }
    ~Image() { cudaFree(device); }
    void randomise()
    {
        std::generate(host.begin(), host.end(), [] { return numbers() % 256; });
        CHECK(cudaMemcpy2D(device, step, host.data(), side * sizeof(T), side * sizeof(T), side, cudaMemcpyDefault));
    }
    // The nearest pixel, for a place outside the image.
    T at(int y, int x) const { return host[(size_t)std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1)]; }
    // Shows that NPP did the same work, and clears the result for the next way of doing it.
    template <typename Reference> void expect(Reference reference, int margin = 0)
    {
        CHECK(cudaMemcpy2D(host.data(), side * sizeof(T), device, step, side * sizeof(T), side, cudaMemcpyDefault));
        for (int i = 0; i < SAMPLES; i++) {
            int y = margin + (i ? numbers() % (side - 2 * margin) : 0);
            int x = margin + (i ? numbers() % (side - 2 * margin) : 0);
            check(at(y, x) == reference(y, x), "a result is wrong");
        }
        CHECK(cudaMemset2D(device, step, 0xff, side * sizeof(T), side));
    }
};

// NPP convolves, so it takes the weights of a correlation backwards.
static float *upload_weights(const std::vector<float> &weights)
{
    std::vector<float> reversed(weights.rbegin(), weights.rend());
    float *device;
    CHECK(cudaMalloc(&device, weights.size() * sizeof(float)));
    CHECK(cudaMemcpy(device, reversed.data(), weights.size() * sizeof(float), cudaMemcpyDefault));
    return device;
}

template <typename T> static float correlate(const Image<T> &image, const std::vector<float> &weights, int side, int top, int left)
{
    float sum = 0;
    for (int tap = 0; tap < side * side; tap++)
        sum += weights[tap] * image.at(top + tap / side, left + tap % side);
    return sum;
}

// All repeats are queued at once, so the time has no gaps for launching.
template <typename Work> static double median_seconds(Work work)
{
    cudaEvent_t events[REPEATS + 1];
    for (cudaEvent_t &event : events) {
        work();
        CHECK(cudaEventCreate(&event));
    }
    for (cudaEvent_t event : events) {
        work();
        CHECK(cudaEventRecord(event));
    }
    CHECK(cudaDeviceSynchronize());
    float times[REPEATS];
    for (int i = 0; i < REPEATS; i++)
        CHECK(cudaEventElapsedTime(&times[i], events[i], events[i + 1]));
    std::sort(times, times + REPEATS);
    return times[REPEATS / 2] / 1e3;
}

static void time_conv2d()
{
    Image<float> input(SIDE);
    input.randomise();
    for (int side = 3; side <= 15; side += 2) {
        Image<float> output(SIDE - side + 1);
        std::vector<float> weights(side * side);
        std::generate(weights.begin(), weights.end(), [] { return numbers() % 10; });
        float *filter = upload_weights(weights);
        const float *centre = input.device + side / 2 * (input.step / sizeof(float) + 1);
        double seconds = median_seconds([&] {
            CHECK(nppiFilter_32f_C1R_Ctx(centre, input.step, output.device, output.step, {output.side, output.side},
                                         filter, {side, side}, {side / 2, side / 2}, context));
        });
        // At 3 x 3 and 5 x 5, NPP's outermost results are not those of the pixels around the region.
        output.expect([&](int y, int x) { return correlate(input, weights, side, y, x); }, side <= 5 ? side / 2 : 0);
        printf("conv2d_%dx%d %.7f\n", side, side, seconds);
    }
}

static void time_add()
{
    Image<Npp8u> a(SIDE), b(SIDE), sum(SIDE);
    a.randomise();
    b.randomise();
    auto reference = [&](int y, int x) { return std::min(a.at(y, x) + b.at(y, x), 255); };
    double as_image = median_seconds([&] {
        CHECK(nppiAdd_8u_C1RSfs_Ctx(a.device, a.step, b.device, b.step, sum.device, sum.step, {SIDE, SIDE}, 0, context));
    });
    sum.expect(reference);
    double as_signal = median_seconds(
        [&] { CHECK(nppsAdd_8u_Sfs_Ctx(a.device, b.device, sum.device, (size_t)sum.step * SIDE, 0, context)); });
    sum.expect(reference);
    printf("add %.7f\n", std::min(as_image, as_signal));
}

// NPP's own Sobel stops at 5 x 5 and 16 bits. Its f32 filters give the exact gradients, in as many bytes.
static void time_sobel()
{
    const std::vector<float> taps[] = {{-1, -4, -5, 0, 5, 4, 1}, {1, 6, 15, 20, 15, 6, 1}};
    const NppiSize size = {SIDE, SIDE};
    Image<Npp8u> input(SIDE);
    Image<float> wide(SIDE), between(SIDE), gradient(SIDE);
    input.randomise();
    double total = median_seconds(
        [&] { CHECK(nppiConvert_8u32f_C1R_Ctx(input.device, input.step, wide.device, wide.step, size, context)); });
    for (int axis = 0; axis < 2; axis++) {
        std::vector<float> weights;
        for (int tap = 0; tap < 49; tap++)
            weights.push_back(taps[1 - axis][tap / 7] * taps[axis][tap % 7]);
        auto reference = [&](int y, int x) { return correlate(input, weights, 7, y - 3, x - 3); };
        float *square = upload_weights(weights), *across = upload_weights(taps[axis]), *down = upload_weights(taps[1 - axis]);
        double direct = median_seconds([&] {
            CHECK(nppiFilterBorder_32f_C1R_Ctx(wide.device, wide.step, size, {0, 0}, gradient.device, gradient.step, size,
                                               square, {7, 7}, {3, 3}, NPP_BORDER_REPLICATE, context));
        });
        gradient.expect(reference);
        double separable = median_seconds([&] {
            CHECK(nppiFilterRowBorder_32f_C1R_Ctx(wide.device, wide.step, size, {0, 0}, between.device, between.step, size,
                                                  across, 7, 3, NPP_BORDER_REPLICATE, context));
            CHECK(nppiFilterColumnBorder_32f_C1R_Ctx(between.device, between.step, size, {0, 0}, gradient.device,
                                                     gradient.step, size, down, 7, 3, NPP_BORDER_REPLICATE, context));
        });
        gradient.expect(reference);
        total += std::min(direct, separable);
    }
    printf("sobel7x7 %.7f\n", total);
}

int main()
{
    cudaDeviceProp gpu;
    CHECK(cudaGetDeviceProperties(&gpu, 0));
    context.nMultiProcessorCount = gpu.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
    context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
    context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
    const NppLibraryVersion *version = nppGetLibVersion();
    fprintf(stderr, "NPP %d.%d.%d on %s\n", version->major, version->minor, version->build, gpu.name);
    time_conv2d();
    time_add();
    time_sobel();
}
