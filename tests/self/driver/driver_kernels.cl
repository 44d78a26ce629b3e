// Kernels for the tests of the emulator's driver, queues and injected faults.

kernel void number(global uint *out)
{
    out[get_global_id(0)] = get_global_id(0) + 1; // numbering
}

kernel void twice(global uint *values)
{
    values[get_global_id(0)] *= 2;
}

kernel void count(global uint *counter)
{
    atomic_inc(counter);
}

kernel void await_flag(volatile global uint *flag)
{
    while (atomic_or(flag, 0) == 0)
        ;
}

kernel void store_at(global uint *out, ulong index)
{
    if (get_global_id(0) == 70)
        out[index] = 1; // the wild store
}

kernel void trap(global uint *out)
{
    if (get_global_id(0) == 70)
        __builtin_trap();
    out[get_global_id(0)] = 1;
}

// Indexed by a value that the compiler cannot know, so the array lives in scratch memory.
#define PRIVATE_ARRAY_KERNEL(name, words) \
    kernel void name(global uint *values) \
    { \
        volatile uint array[words]; \
        uint own = values[get_global_id(0)]; \
        for (uint i = 0; i < 4; i++) \
            array[(own + i * (words / 4)) % words] = own + i; \
        values[get_global_id(0)] = array[own % words] + array[(own + 3 * (words / 4)) % words]; \
    }

PRIVATE_ARRAY_KERNEL(small_scratch, 16)
PRIVATE_ARRAY_KERNEL(medium_scratch, 512)
PRIVATE_ARRAY_KERNEL(huge_scratch, 16384)
