/* Inverts each word in place, and has two work-items of each workgroup count themselves. */
kernel void health_invert(global uint *words, volatile global uint *count)
{
    size_t i = get_global_id(0);
    words[i] = ~words[i];
    if (get_local_id(0) < 2)
        atomic_inc(count);
}
