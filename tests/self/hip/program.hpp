// What the HIP programs share. They are ordinary HIP: nothing in them knows of hsatest.
// Each takes the names of scenarios, and prints "NAME: ok" for each whose answers were right.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define HIP(call) require_success(call, #call, __LINE__)

inline void require(bool holds, const char *what, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not true: %s\n", line, what);
        exit(EXIT_FAILURE);
    }
}

inline void require_success(hipError_t status, const char *what, int line)
{
    if (status != hipSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, what, hipGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

inline std::vector<unsigned> random_words(size_t count, unsigned limit)
{
    std::vector<unsigned> words(count);
    unsigned long long state = count;
    for (unsigned &word : words) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        word = unsigned(state >> 32) % limit;
    }
    return words;
}

template <class T> struct device_array {
    T *data;
    size_t count;

    explicit device_array(const std::vector<T> &values) : count(values.size())
    {
        HIP(hipMalloc(reinterpret_cast<void **>(&data), count * sizeof(T)));
        HIP(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    explicit device_array(size_t zeros) : device_array(std::vector<T>(zeros))
    {
    }
    device_array(const device_array &) = delete;
    ~device_array()
    {
        HIP(hipFree(data));
    }
    std::vector<T> read() const
    {
        std::vector<T> values(count);
        HIP(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }
};

struct scenario {
    const char *name;
    void (*run)();
};

#define SCENARIO(name) scenario{#name, name}

inline int run_scenarios(int argc, char **argv, std::initializer_list<scenario> scenarios)
{
    for (int i = 1; i < argc; i++) {
        const scenario *chosen = nullptr;
        for (const scenario &candidate : scenarios)
            chosen = strcmp(candidate.name, argv[i]) == 0 ? &candidate : chosen;
        REQUIRE(chosen);
        chosen->run();
        HIP(hipDeviceSynchronize());
        printf("%s: ok\n", chosen->name);
    }
    return EXIT_SUCCESS;
}
