// What a work-item is given: ids, hidden and explicit arguments, local memory and scratch.
// hsatest-build: -cl-std=CL2.0 -mcode-object-version=4
// hsatest-build: -cl-std=CL2.0 -mcode-object-version=5

#define ANY_WORKGROUP __attribute__((amdgpu_flat_work_group_size(1, 1024)))
#define EACH_AXIS(function) (uint4)(function(0), function(1), function(2), 0)

// Keep the order in step with tests/runtime/dispatch.c.
ANY_WORKGROUP kernel void record_ids(global uint4 *records)
{
    global uint4 *mine = records + 8 * get_global_linear_id();
    mine[0] = EACH_AXIS(get_global_id);
    mine[1] = EACH_AXIS(get_local_id);
    mine[2] = EACH_AXIS(get_group_id);
    mine[3] = EACH_AXIS(get_local_size);
    mine[4] = EACH_AXIS(get_global_size);
    mine[5] = EACH_AXIS(get_num_groups);
    mine[6] = EACH_AXIS(get_global_offset);
    mine[7] = (uint4)(get_work_dim(), get_work_dim(), get_work_dim(), 0);
}

typedef struct mixed {
    uchar first;
    ulong second;
    ushort third;
} mixed;

// Each argument follows one that leaves it misaligned unless there is padding.
kernel void echo_arguments(uchar a, ulong b, ushort c, uint16 d, uchar e, mixed f, uchar g, global ulong *out)
{
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = d.s0;
    out[4] = d.sf;
    out[5] = e;
    out[6] = f.first;
    out[7] = f.second;
    out[8] = f.third;
    out[9] = g;
}

// Fills `count` words of local memory, and sums for each work-item words that others wrote.
static uint sum_across(local uint *words, uint count, uint salt)
{
    uint sum = 0;
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        words[i] = (i + salt) * (get_group_id(0) + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        sum += words[count - 1 - i];
    return sum;
}

kernel void sum_static_local(global uint *out)
{
    local uint words[1000];
    out[get_global_id(0)] = sum_across(words, 1000, 1);
}

kernel void sum_dynamic_local(global uint *out, local uint *words, uint count)
{
    out[get_global_id(0)] = sum_across(words, count, 1);
}

// The markers are written first and read last, so an overlap of any two of the three blocks shows.
kernel void sum_beside_markers(global uint *out, local volatile uchar *bytes, local uint *words, uint count)
{
    local volatile uint marker;
    if (get_local_id(0) == 0) {
        marker = 0x5a5a5a5a;
        bytes[0] = bytes[2] = 0xa5;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = sum_across(words, count, 1);
    out[get_global_id(0)] = sum + (marker ^ 0x5a5a5a5a) + (bytes[0] ^ 0xa5) + (bytes[2] ^ 0xa5);
}

// The array is too large for registers or local memory, and volatile besides.
#define SCRATCH_KERNEL(count) \
    kernel void sum_scratch_##count(global uint *out, uint stride) \
    { \
        volatile uint words[count]; \
        uint id = get_global_id(0), sum = 0; \
        for (uint i = 0; i < count; i += stride) \
            words[i] = id + i; \
        for (uint i = 0; i < count; i += stride) \
            sum += words[i] * (i + 1); \
        out[id] = sum; \
    }

SCRATCH_KERNEL(100)
SCRATCH_KERNEL(1000)
SCRATCH_KERNEL(10000)

kernel void record_wave_size(global uint *out)
{
    out[get_global_id(0)] = __builtin_popcountl(__builtin_amdgcn_uicmp(0, 0, 32));
}
