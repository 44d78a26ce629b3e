// rocPRIM's device-wide algorithms, whose workgroups wait on one another, against the standard library's.
#include "program.hpp"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

#include <algorithm>
#include <numeric>

// Calls an algorithm as rocPRIM wants: once for the size of its storage, and once to run.
template <class Algorithm> static std::vector<unsigned> apply(const std::vector<unsigned> &input, Algorithm run)
{
    device_array<unsigned> from(input), to(input.size());
    size_t bytes;
    HIP(run(nullptr, bytes, from.data, to.data, input.size()));
    device_array<char> storage(bytes);
    HIP(run(storage.data, bytes, from.data, to.data, input.size()));
    return to.read();
}

// One workgroup, a few, and enough for the algorithms' paths for large inputs.
static const size_t sizes[] = {100, 5003, 300007};

static void sort()
{
    for (size_t size : sizes) {
        std::vector<unsigned> values = random_words(size, ~0U);
        auto sorted = apply(values, [](void *storage, size_t &bytes, unsigned *from, unsigned *to, size_t count) {
            return rocprim::radix_sort_keys(storage, bytes, from, to, count);
        });
        std::sort(values.begin(), values.end());
        REQUIRE(sorted == values);
    }
}

static void scan()
{
    for (size_t size : sizes) {
        std::vector<unsigned> values = random_words(size, 1000);
        auto sums = apply(values, [](void *storage, size_t &bytes, unsigned *from, unsigned *to, size_t count) {
            return rocprim::inclusive_scan(storage, bytes, from, to, count, rocprim::plus<unsigned>());
        });
        std::partial_sum(values.begin(), values.end(), values.begin());
        REQUIRE(sums == values);
    }
}

static void reduce()
{
    for (size_t size : sizes) {
        std::vector<unsigned> values = random_words(size, 1000);
        auto sum = apply(values, [](void *storage, size_t &bytes, unsigned *from, unsigned *to, size_t count) {
            return rocprim::reduce(storage, bytes, from, to, 7U, count, rocprim::plus<unsigned>());
        });
        REQUIRE(sum[0] == std::accumulate(values.begin(), values.end(), 7U));
    }
}

int main(int argc, char **argv)
{
    return run_scenarios(argc, argv, {SCENARIO(sort), SCENARIO(scan), SCENARIO(reduce)});
}
