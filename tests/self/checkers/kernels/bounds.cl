#include "twins.h"

KERNEL(read_past_the_end)
{
    out[ID] = in[ID + FAULTY]; // finds bounds
}

KERNEL(write_past_the_end)
{
    out[ID + FAULTY] = 1; // finds bounds
}

KERNEL(read_before_the_start)
{
    out[ID] = in[ID - FAULTY]; // finds bounds
}

KERNEL(write_one_byte_too_far)
{
    global uchar *bytes = (global uchar *)out;
    bytes[4 * ID + 3 + FAULTY] = 1; // finds bounds
}

KERNEL(vector_that_straddles_the_end)
{
    if (ID < ITEMS - 3 + FAULTY) {
        int4 four = vload4(0, in + ID); // finds bounds
        out[ID] = four.x + four.y + four.z + four.w;
    }
}

KERNEL(atomic_past_the_end)
{
    atomic_inc(&flags[in[ID] + FAULTY]); // finds bounds
}

KERNEL(uniform_read_past_the_end)
{
    out[ID] = in[ITEMS - 1 + FAULTY]; // finds bounds
}

KERNEL(uniform_vector_that_straddles_the_end)
{
    int4 four = vload4(0, in + ITEMS - 4 + FAULTY); // finds bounds
    out[ID] = four.x + four.y + four.z + four.w;
}

KERNEL(loop_that_goes_one_too_far)
{
    int sum = 0;
    for (int i = ID; i < ITEMS + FAULTY; i += in[64])
        sum += in[i]; // finds bounds
    out[ID] = sum;
}

KERNEL(read_that_is_moved_out_of_a_loop)
{
    int sum = 0;
    for (int i = 0; i < in[9]; i++) {
        sum *= i + 1;
        sum ^= in[ID + FAULTY]; // finds bounds
    }
    out[ID] = sum;
}

KERNEL(local_write_past_the_end)
{
    local int tile[GROUP];
    tile[LOCAL_ID + FAULTY] = in[ID]; // finds bounds
    LOCAL_BARRIER;
    out[ID] = tile[LOCAL_ID | 1];
}

KERNEL(local_read_before_the_start)
{
    local int tile[GROUP];
    tile[LOCAL_ID] = in[ID];
    LOCAL_BARRIER;
    out[ID] = tile[in[LOCAL_ID] - FAULTY]; // finds bounds
}

KERNEL(private_read_past_the_end)
{
    volatile int own[64];
    for (int i = 0; i < 64; i++)
        own[i] = i;
    out[ID] = own[in[ID] % 64 + 128 * FAULTY]; // finds bounds
}

constant int table[4] = {2, 3, 5, 7};

KERNEL(constant_table_past_the_end)
{
    out[ID] = table[in[ID] % (4 + FAULTY)]; // finds bounds
}

/* The library loads four halves either way. */
KERNEL(fourth_element_past_the_end)
{
    local ushort tile[4 * GROUP - 1] __attribute__((aligned(8)));
    for (int i = LOCAL_ID; i < 4 * GROUP - 1; i += GROUP)
        tile[i] = in[i];
    LOCAL_BARRIER;
#if FAULTY
    float4 loaded = vloada_half4(in[LOCAL_ID], (local half *)tile); // finds bounds
    out[ID] = loaded.x + loaded.y + loaded.z + loaded.w;
#else
    float3 loaded = vloada_half3(in[LOCAL_ID], (local half *)tile);
    out[ID] = loaded.x + loaded.y + loaded.z;
#endif
}

KERNEL(copy_whose_last_vector_is_short)
{
    local int tile[4 * GROUP - 1] __attribute__((aligned(16)));
    for (int i = LOCAL_ID; i < 4 * GROUP - 1; i += GROUP)
        tile[i] = in[i];
    LOCAL_BARRIER;
    if (ID < GROUP - 1 + FAULTY)
        ((global int4 *)out)[ID] = ((local int4 *)tile)[in[ID]]; // finds bounds
}

KERNEL(last_bytes_by_uniform_loads)
{
    global const uchar *bytes = (global const uchar *)in;
    int3 three = vload3(0, in + ITEMS - 3);
    out[ID] = bytes[4 * ITEMS - 1] + three.x + three.y + three.z;
}

KERNEL(either_of_two_buffers)
{
    global const int *source = ID % 3 ? in : flags;
    out[ID] = source[ITEMS - 1 - ID];
}
