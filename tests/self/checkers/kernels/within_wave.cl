/* Work-items that exchange data only with others of their wave, whatever its size. */
#include "twins.h"

#define PARTNER (LOCAL_ID ^ 5)
#define WAVE_FENCE __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront")

KERNEL(exchange_with_a_wave_barrier)
{
    local int tile[GROUP];
    tile[LOCAL_ID] = in[ID]; // finds race
    IF_CLEAN(__builtin_amdgcn_wave_barrier());
    out[ID] = tile[PARTNER]; // finds race
}

KERNEL(exchange_in_global_memory)
{
    flags[ID] = in[ID]; // finds race
    IF_CLEAN(WAVE_FENCE);
    out[ID] = flags[ID ^ 5]; // finds race
}

KERNEL(exchange_of_volatile_bytes)
{
    local char bytes[GROUP];
    IF_CLEAN(volatile) local char *tile = bytes;
    tile[LOCAL_ID] = in[ID]; // finds race
    out[ID] = tile[LOCAL_ID ^ 1]; // finds race
}

KERNEL(broadcast_from_the_first_lane)
{
    local int shared[GROUP / 32];
    if (LOCAL_ID % 32 == 0)
        shared[LOCAL_ID / 32] = in[ID]; // finds race
    IF_CLEAN(mem_fence(CLK_LOCAL_MEM_FENCE));
    out[ID] = shared[in[LOCAL_ID] / 32]; // finds race
}

KERNEL(overwritten_after_a_neighbours_read)
{
    local int tile[GROUP];
    tile[LOCAL_ID] = in[ID];
    LOCAL_BARRIER;
    int own = tile[in[LOCAL_ID]];
    int sum = own + tile[PARTNER]; // finds race
    IF_CLEAN(WAVE_FENCE);
    tile[LOCAL_ID] = sum; // finds race
    LOCAL_BARRIER;
    out[ID] = tile[GROUP - 1 - LOCAL_ID];
}

KERNEL(a_loop_with_one_of_its_two_fences)
{
    local int tile[GROUP];
    int value = in[ID];
    for (int round = 0; round < in[3]; round++) {
        tile[LOCAL_ID] = value; // finds race
        WAVE_FENCE;
        value += tile[PARTNER]; // finds race
        IF_CLEAN(WAVE_FENCE);
    }
    out[ID] = value;
}

KERNEL(counters_cleared_by_one_lane)
{
    local int counts[GROUP];
    counts[LOCAL_ID] = 0; // finds race
    IF_CLEAN(WAVE_FENCE);
    atomic_inc(&counts[in[LOCAL_ID] & ~3]); // finds race
    LOCAL_BARRIER;
    out[ID] = counts[LOCAL_ID];
}

__attribute__((noinline)) static void synchronise(void)
{
    WAVE_FENCE;
}

KERNEL(fences_in_a_function_a_branch_and_assembly)
{
    local int tile[GROUP];
    tile[LOCAL_ID] = in[ID];
    synchronise();
    int value = tile[PARTNER];
    if (in[1])
        WAVE_FENCE;
    tile[LOCAL_ID] = value;
    __asm__ volatile("" ::: "memory");
    out[ID] = tile[PARTNER];
}

KERNEL(each_reads_what_it_wrote_itself)
{
    local int4 own[GROUP];
    local int same[GROUP / 32];
    own[LOCAL_ID] = in[ID];
    same[LOCAL_ID / 32] = in[LOCAL_ID / 32];
    out[ID] = ((local int *)&own[in[LOCAL_ID]])[in[ID] % 4] + same[in[LOCAL_ID] / 32];
    if (ID == 7)
        flags[0] += 1;
}

KERNEL(lanes_overwrite_one_another_in_global_memory)
{
    out[ID] = ID; // finds race
    IF_CLEAN(barrier(CLK_GLOBAL_MEM_FENCE));
    out[ID ^ in[1]] = -ID; // finds race
}
