/* This file has no structures, so what would pass for padding elsewhere is a result here. */
#include "twins.h"

KERNEL(last_of_one_work_items_results)
{
    local int t[8];
    if (ID == 0) {
        for (int i = 0; i < in[8 - FAULTY]; i++)
            t[i] = i;
        for (int i = 0; i < 8; i++)
            out[i] = t[i]; // finds uninitialised
    }
}

KERNEL(second_of_two_results)
{
    if (ID < 256) {
        IF_CLEAN(fresh[ID] = 1);
        out[2 * ID] = in[ID];
        out[2 * ID + 1] = fresh[in[ID]]; // finds uninitialised
    }
}
