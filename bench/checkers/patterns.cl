/* The ways of using memory that cost the checkers most, on square arrays of side SIDE. */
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

PATTERN(scatter)
{
    out[AT(X, Y) * 2654435761u % (SIDE * SIDE)] = in[AT(X, Y)];
}

PATTERN(stencil_on_bytes)
{
    for (uint plane = 0; plane < 4; plane++) {
        size_t place = plane * SIDE * SIDE + AT(X, Y);
        global const uchar *middle = (global const uchar *)in + place;
        if (X % (SIDE - 1) && Y % (SIDE - 1))
            ((global uchar *)out)[place] = (middle[-1] + middle[1] + middle[-SIDE] + middle[SIDE]) / 4;
    }
}

PATTERN(private_array)
{
    uint own[40], seed = in[AT(X, Y)];
    for (uint i = 0; i < 40; i++)
        own[i] = seed * i;
    out[AT(X, Y)] = own[seed % 40];
}
