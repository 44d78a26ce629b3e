/* The yardstick of `hsatest bench`: no kernel that reads and writes as many bytes should be faster. */
kernel void bench_copy(global uint4 *restrict to, global const uint4 *restrict from)
{
    size_t i = get_global_id(0);
    to[i] = from[i];
}
