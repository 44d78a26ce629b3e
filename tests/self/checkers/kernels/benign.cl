/* Correct code in which the machine handles bytes that nothing wrote. */
#include "twins.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct small {
    uchar tag;
    ushort code;
    uchar last;
} small;

typedef struct large {
    char tag;
    long key;
    float3 place;
    char name[5];
    int4 corners[3];
    short last;
} large;

__attribute__((noinline)) static large make_large(int seed)
{
    large made;
    made.tag = made.last = made.key = seed;
    for (int i = 0; i < 3; i++) {
        ((float *)&made.place)[i] = seed;
        made.corners[i] = seed + i;
    }
    for (int i = 0; i < 5; i++)
        made.name[i] = seed;
    return made;
}

__attribute__((noinline)) static int weigh(large item)
{
    return item.tag + item.key + item.place.z + item.name[4] + item.last;
}

KERNEL(structures_through_calls)
{
    large item = make_large(in[ID]);
    if (LOCAL_ID < 2)
        ((global large *)fresh)[2 * GROUP_ID + LOCAL_ID] = item;
    out[ID] = weigh(item);
}

KERNEL(structures_sorted_in_private_memory)
{
    small items[24];
    for (int i = 0; i < 24; i++) {
        items[i].tag = in[ID] * (i + 7);
        items[i].code = items[i].last = i;
    }
    for (int i = 1; i < in[24]; i++) {
        small moving = items[i];
        int j = i;
        for (; j > 0 && items[j - 1].tag > moving.tag; j--)
            items[j] = items[j - 1];
        items[j] = moving;
    }
    if (ID < 300)
        ((global small *)fresh)[ID] = items[in[ID] % 24];
}

KERNEL(one_work_item_copies_structures)
{
    local small items[GROUP];
    items[LOCAL_ID].tag = items[LOCAL_ID].code = items[LOCAL_ID].last = in[ID];
    LOCAL_BARRIER;
    if (ID == 0)
        for (int i = 0; i < in[GROUP]; i++)
            ((global small *)fresh)[i] = items[i];
}

KERNEL(narrow_vectors_of_three)
{
    local uchar3 bytes[GROUP];
    local short3 shorts[GROUP];
    local half3 halves[GROUP];
    for (int i = 0; i < 3; i++) {
        ((local uchar *)&bytes[LOCAL_ID])[i] = in[ID];
        ((local short *)&shorts[LOCAL_ID])[i] = in[ID];
        ((local half *)&halves[LOCAL_ID])[i] = in[ID];
    }
    LOCAL_BARRIER;
    int other = in[GROUP - 1 - LOCAL_ID];
    uchar3 b = bytes[other] * (uchar)3 + (uchar)1;
    short3 s = max(shorts[other] * (short)5, (short)9) >> (short)2;
    half3 h = halves[other] * 0.5h + 1.0h;
    out[ID] = b.x + b.y + b.z + s.x + s.y + s.z + (int)(h.x + h.y + h.z);
    if (GROUP_ID == 0) {
        ((global uchar3 *)fresh)[LOCAL_ID] = b;
        ((global short3 *)flags)[LOCAL_ID] = s;
        ((global half3 *)flags)[GROUP + LOCAL_ID] = h;
    }
}

KERNEL(arithmetic_on_vectors_of_three)
{
    local float3 points[GROUP];
    for (int i = 0; i < 3; i++)
        ((local float *)&points[LOCAL_ID])[i] = in[ID] + i;
    LOCAL_BARRIER;
    float3 point = points[in[GROUP - 1 - LOCAL_ID]];
    if (GROUP_ID == 0)
        ((global float3 *)fresh)[LOCAL_ID] = normalize(point) * 2 + point;
}

KERNEL(stale_registers_beside_a_vector_of_three)
{
    local float tile[GROUP];
    if (LOCAL_ID % 2)
        tile[LOCAL_ID] = in[ID];
    LOCAL_BARRIER;
    float4 loaded = vload4(in[LOCAL_ID] / 4, tile) * 3.0f;
    if (GROUP_ID == 0)
        ((global float3 *)fresh)[LOCAL_ID] = (float3)(loaded.y, loaded.w, 1);
}

KERNEL(partial_tile_computed_but_not_stored)
{
    local int tile[GROUP];
    int count = in[77];
    if (LOCAL_ID < count)
        tile[LOCAL_ID] = in[ID];
    for (int step = 1; step < GROUP; step *= 2) {
        LOCAL_BARRIER;
        int before = LOCAL_ID >= step ? tile[LOCAL_ID - step] : 0;
        LOCAL_BARRIER;
        tile[LOCAL_ID] += before;
    }
    if (LOCAL_ID < count)
        out[ID] = tile[LOCAL_ID] / count;
}

KERNEL(stack_in_registers)
{
    int stack[12], depth = 0, sum = 0;
    for (int i = 0; i < in[7]; i++)
        if (in[i] % 3 || !depth)
            stack[depth++] = in[ID] + i;
        else
            sum += stack[--depth];
    out[ID] = sum + (depth ? stack[depth - 1] : 0);
}

KERNEL(copies_by_the_workgroup)
{
    local int tile[GROUP];
    event_t event = async_work_group_copy(tile, in + GROUP_ID * GROUP, GROUP, 0);
    wait_group_events(1, &event);
    int mirrored = tile[GROUP - 1 - LOCAL_ID];
    LOCAL_BARRIER;
    tile[LOCAL_ID] = mirrored;
    LOCAL_BARRIER;
    event = async_work_group_copy(fresh + GROUP_ID * GROUP, tile, GROUP, 0);
    wait_group_events(1, &event);
}

KERNEL(library_functions_with_tables)
{
    float x = in[ID] * 1e5f;
    out[ID] = 100 * (sin(x) + cos((double)x * x) + lgamma(x + 1));
}
