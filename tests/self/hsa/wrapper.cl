__attribute__((visibility("protected"))) global uint total = 5;
__attribute__((visibility("protected"))) global uint *global relocated = &total;

kernel void scale(global uint *out, global const uint *in, uint factor)
{
    out[get_global_id(0)] = in[get_global_id(0)] * factor;
}

kernel void add_total(uint addend)
{
    total += addend;
}

// The last work-item reports what it knows of the dispatch.
kernel void report_shape(global uint *out)
{
    if (get_global_linear_id() != get_global_size(0) * get_global_size(1) * get_global_size(2) - 1)
        return;
    out[0] = get_work_dim();
    for (uint d = 0; d < 3; d++) {
        out[1 + d] = get_global_id(d);
        out[4 + d] = get_num_groups(d);
        out[7 + d] = get_local_size(d);
    }
}

kernel void report_locals(global uint *out, local uchar *bytes, local float4 *vectors)
{
    local volatile uint fixed[25];
    fixed[get_local_id(0)] = 1;
    out[0] = (uint)bytes;
    out[1] = (uint)vectors * fixed[0];
}

__attribute__((reqd_work_group_size(8, 4, 1))) kernel void fixed_shape(void)
{
}

kernel void take_image(read_only image2d_t picture)
{
}

kernel void wait_for_host(global atomic_uint *gate)
{
    while (!atomic_load_explicit(gate, memory_order_acquire, memory_scope_all_svm_devices))
        __builtin_amdgcn_s_sleep(16);
}

kernel void run_trap(void)
{
    __builtin_trap();
}
