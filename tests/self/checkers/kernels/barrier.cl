#include "twins.h"

KERNEL(half_of_the_waves)
{
    if (LOCAL_ID < in[FAULTY ? GROUP / 2 : GROUP])
        LOCAL_BARRIER; // finds barrier
    out[ID] = 1;
}

KERNEL(half_of_each_wave)
{
    if (in[ID] % (1 + FAULTY) == 0)
        LOCAL_BARRIER; // finds barrier
    out[ID] = 1;
}

KERNEL(early_return)
{
    if (ID >= in[ITEMS - 1] + !FAULTY)
        return;
    LOCAL_BARRIER; // finds barrier
    out[ID] = 1;
}

KERNEL(loop_of_unequal_length)
{
    for (int i = 0; i < in[2 + FAULTY * (LOCAL_ID / 64)]; i++) {
        out[ID] += i;
        LOCAL_BARRIER; // finds barrier
    }
}

KERNEL(one_in_each_branch)
{
    if ((FAULTY ? LOCAL_ID / 64 : GROUP_ID) % 2) {
        out[ID] = 1;
        LOCAL_BARRIER; // finds barrier
        out[ID] += in[ID];
    } else {
        atomic_inc(flags);
        LOCAL_BARRIER; // finds barrier
        atomic_dec(flags);
    }
}

KERNEL(skipped_by_whole_workgroups)
{
    if (in[ID] / GROUP % 2)
        LOCAL_BARRIER;
    out[ID] = 1;
}

KERNEL(first_waves_at_a_barrier_before_a_common_one)
{
    if (LOCAL_ID < in[FAULTY ? 64 : GROUP]) {
        out[ID] = 1;
        LOCAL_BARRIER; // finds barrier
    }
    flags[ID] = 2;
    LOCAL_BARRIER;
    out[ID] += 3;
}

KERNEL(last_waves_at_a_barrier_before_a_common_one)
{
    if (LOCAL_ID >= in[64 * FAULTY]) {
        out[ID] = 1;
        LOCAL_BARRIER; // finds barrier
    }
    flags[ID] = 2;
    LOCAL_BARRIER;
    out[ID] += 3;
}

KERNEL(extra_barrier_at_the_end_of_a_round)
{
    for (int i = 0; i < in[3]; i++) {
        LOCAL_BARRIER;
        out[ID] += i;
        if (LOCAL_ID >= in[64 * FAULTY])
            LOCAL_BARRIER; // finds barrier
        flags[ID] += i;
    }
}
