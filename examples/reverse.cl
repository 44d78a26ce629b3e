/*!
# A test with no host code: hsatest run reverse.cl

[config]
name: Reverses each workgroup's part of a buffer through local memory
kernel_name: reverse

[test]
name: one workgroup
global_size: 4
local_size: 4
arg_out: 0 buffer int[4] 40 30 20 10
arg_in:  1 buffer int[4] 10 20 30 40
arg_in:  2 buffer int[4] NULL          # local memory

[test]
name: many workgroups
global_size: 3000
local_size: 3
arg_out: 0 buffer int[3000] repeat 3 2 1
arg_in:  1 buffer int[3000] repeat 1 2 3
arg_in:  2 buffer int[3] NULL
!*/

kernel void reverse(global int *out, global const int *in, local int *tile)
{
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
