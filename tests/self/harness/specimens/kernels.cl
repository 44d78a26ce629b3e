/* A right kernel, and its twins that are wrong on purpose. Each should give out[i] = in[i] + 1 for i < n. */

#define ADD_ONE(name) kernel void name(global uint *out, global uint *in, uint n)

ADD_ONE(right)
{
    size_t i = get_global_id(0);
    if (i < n)
        out[i] = in[i] + 1;
}

ADD_ONE(off_by_one)
{
    size_t i = get_global_id(0);
    if (i < n)
        out[i] = in[i] + 1 + (i == 417);
}

ADD_ONE(no_write)
{
}

ADD_ONE(short_by_one)
{
    size_t i = get_global_id(0);
    if (i < n - 1)
        out[i] = in[i] + 1;
}

ADD_ONE(overrun)
{
    size_t i = get_global_id(0);
    if (i <= n)
        out[i] = in[i] + 1;
}

ADD_ONE(idle_over_read)
{
    size_t i = get_global_id(0);
    if (i < n)
        out[i] = in[i] + 1 + 0 * ((volatile global uint *)in)[i + 1];
}

ADD_ONE(underrun)
{
    size_t i = get_global_id(0);
    if (i < n)
        out[i] = in[i] + 1;
    if (i == 0)
        out[-2] = 0;
}

ADD_ONE(modified_input)
{
    size_t i = get_global_id(0);
    if (i < n)
        out[i] = in[i] + 1;
    if (i == n - 3)
        in[i] = ~in[i];
}

ADD_ONE(endless_loop)
{
    while (*(volatile global uint *)in != n)
        continue;
}

ADD_ONE(wild_pointer)
{
    *(volatile global uint *)0x7654321000 = n;
}

kernel void fill_bytes(global uchar *out, uint skipped)
{
    if (get_global_id(0) != skipped)
        out[get_global_id(0)] = 7;
}

kernel void sum_neighbours(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i] + 0 * in[i + 1];
}

kernel void transpose(global short *out, global const short *in, uint2 size)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y)
        out[x * size.y + y] = in[y * size.x + x];
}

kernel void scale(global float *data, float factor, uint n)
{
    if (get_global_id(0) < n)
        data[get_global_id(0)] *= factor;
}

kernel void echo(global long *out, char c, ushort s, long l, float f, int3 v, global int *nothing, local int *spare)
{
    *spare = 9;
    long values[] = {c, s, l, f, v.x, v.z, nothing == 0, *spare};
    for (int i = 0; i < 8; i++)
        out[i] = values[i];
}

kernel void geometry(global uint *out)
{
    if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1))
        return;
    for (int axis = 0; axis < 2; axis++) {
        out[axis] = get_global_size(axis);
        out[2 + axis] = get_local_size(axis);
        out[4 + axis] = get_global_offset(axis);
    }
}

#ifdef VALUE
kernel void defined_value(global int *out)
{
    *out = VALUE;
}
#endif
