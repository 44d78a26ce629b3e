/*
 * With FAULTY as 1, each kernel goes wrong in one place, long after the checkers have begun to take shortcuts.
 * large_dispatches.c says where.
 */
#define ID ((int)get_global_id(0))
#define LAST (ITEMS - 1)
#define HOLE 130003
#define AT_THE_END(statement) \
    if (FAULTY && ID == LAST) \
    statement
#define SCATTERED ((uint)ID * 2654435761u >> 16)

#define KERNEL(name) \
    kernel void name(global int *out, global int *other, global const int *in, global const int *holed)

kernel void fill_but_one(global int *holed)
{
    if (!FAULTY || ID != HOLE)
        holed[ID] = ID;
}

KERNEL(write_over_a_stream)
{
    out[ID] = ID;
    AT_THE_END(out[100037] = -1);
}

KERNEL(write_over_a_stream_of_reads)
{
    out[ID] = other[ID] + 1;
    AT_THE_END(other[100101] = 1);
}

KERNEL(read_an_update_in_place)
{
    out[ID] += in[ID];
    AT_THE_END(other[0] = out[77777 + in[ID] - 1]);
}

KERNEL(write_over_a_falling_stream)
{
    out[LAST - ID] = ID;
    AT_THE_END(out[LAST - 5003] = -1);
}

KERNEL(write_over_a_stream_of_bytes_off_its_lines)
{
    ((global char *)out)[ID + 5] = 1;
    AT_THE_END(((global char *)out)[90005] = 2);
}

KERNEL(write_over_one_of_many_results_in_a_line)
{
    if (get_local_id(0) == 3)
        out[get_group_id(0)] = ID;
    AT_THE_END(out[1003] = -1);
}

KERNEL(write_over_one_of_many_waves_in_a_line)
{
    if (ID % 32 >= 28)
        ((global char *)out)[ID / 32 * 4 + ID % 4] = 1;
    AT_THE_END(((global char *)out)[2000 * 4 + 42] = 2);
}

KERNEL(write_what_all_have_read)
{
    out[ID] = other[9] + ID;
    AT_THE_END(other[9] = 1);
}

KERNEL(stream_over_a_hole)
{
    out[ID] = holed[ID] + 1;
}

KERNEL(gather_from_a_hole)
{
    out[ID] = holed[ID == LAST - 3 ? HOLE : SCATTERED] + 1;
}

KERNEL(stream_past_the_end)
{
    out[ID] = in[ID + FAULTY];
}

KERNEL(gather_past_the_end)
{
    out[ID] = in[FAULTY && ID == LAST - 3 ? ITEMS : SCATTERED];
}

KERNEL(store_past_the_end)
{
    out[ID + FAULTY] = ID;
}
