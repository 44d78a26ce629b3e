/* The ways of using memory that cost the checkers most, on square arrays of side SIDE. */
#define TILE 16
#define X get_global_id(0)
#define Y get_global_id(1)
#define AT(x, y) ((y) * SIDE + (x))
#define PATTERN(name) kernel void name(global uint *out, global const uint *in)

PATTERN(copy)
{
    out[AT(X, Y)] = in[AT(X, Y)];
}

PATTERN(update_in_place)
{
    out[AT(X, Y)] = 3 * out[AT(X, Y)] + in[AT(X, Y)];
}

PATTERN(transpose)
{
    out[AT(Y, X)] = in[AT(X, Y)];
}

PATTERN(transpose_bytes)
{
    for (uint plane = 0; plane < 4; plane++)
        ((global uchar *)out)[plane * SIDE * SIDE + AT(Y, X)] = in[AT(X, Y)] >> plane;
}

PATTERN(gather)
{
    out[AT(X, Y)] = in[in[AT(X, Y)] % (SIDE * SIDE)];
}

PATTERN(global_histogram)
{
    atomic_inc(&out[in[AT(X, Y)] % 4096]);
}

PATTERN(local_histogram)
{
    local uint bins[TILE * TILE];
    uint own = get_local_id(1) * TILE + get_local_id(0);
    bins[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[AT(X, Y)] % (TILE * TILE)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[own], bins[own]);
}

PATTERN(reduce)
{
    local uint sums[TILE * TILE];
    uint own = get_local_id(1) * TILE + get_local_id(0);
    sums[own] = in[AT(X, Y)];
    for (uint step = TILE * TILE / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step)
            sums[own] += sums[own + step];
    }
    if (own == 0)
        out[AT(X, Y)] = sums[0];
}

PATTERN(tiled_product)
{
    local uint left[TILE][TILE], right[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (uint start = 0; start < 4 * TILE; start += TILE) {
        left[y][x] = in[AT(start + x, Y)];
        right[y][x] = in[AT(X, start + y)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < TILE; i++)
            sum += left[y][i] * right[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[AT(X, Y)] = sum;
}

PATTERN(private_array)
{
    uint own[40], seed = in[AT(X, Y)];
    for (uint i = 0; i < 40; i++)
        own[i] = seed * i;
    out[AT(X, Y)] = own[seed % 40];
}
