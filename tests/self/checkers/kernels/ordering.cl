/* OpenCL C 2.0: flags, locks and fences. */
#include "twins.h"

#define DEVICE memory_scope_device
#define WORKGROUP memory_scope_work_group
#define FLAG(index) ((global atomic_int *)flags + (index))
#define UNLESS_FAULTY(order) (FAULTY ? memory_order_relaxed : (order))
#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, DEVICE)

#define AWAIT(flag, value, order, scope) \
    while (atomic_load_explicit(flag, order, scope) != (value)) \
    continue

KERNEL(flag_without_a_release)
{
    if (ID == 0) {
        out[0] = 42; // finds race
        atomic_store_explicit(FLAG(0), 1, UNLESS_FAULTY(memory_order_release), DEVICE);
    } else if (LOCAL_ID == 0) {
        AWAIT(FLAG(0), 1, memory_order_acquire, DEVICE);
        out[ID] = out[0]; // finds race
    }
}

KERNEL(flag_without_an_acquire)
{
    if (ID == 0) {
        out[0] = 42; // finds race
        atomic_store_explicit(FLAG(0), 1, memory_order_release, DEVICE);
    } else if (LOCAL_ID == 0) {
        AWAIT(FLAG(0), 1, UNLESS_FAULTY(memory_order_acquire), DEVICE);
        out[ID] = out[0]; // finds race
    }
}

KERNEL(flag_raised_before_the_data)
{
    if (ID == 0) {
        if (FAULTY)
            atomic_exchange_explicit(FLAG(0), 1, memory_order_acq_rel, DEVICE);
        out[0] = 42; // finds race
        IF_CLEAN(atomic_exchange_explicit(FLAG(0), 1, memory_order_acq_rel, DEVICE));
    } else if (LOCAL_ID == 0) {
        AWAIT(FLAG(0), 1, memory_order_acquire, DEVICE);
        out[ID] = out[0]; // finds race
    }
}

KERNEL(last_workgroup_without_fences)
{
    local int is_last;
    out[ID] = in[ID]; // finds race
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (LOCAL_ID == 0) {
        IF_CLEAN(FENCE(memory_order_release));
        is_last = atomic_fetch_add_explicit(FLAG(0), 1, memory_order_relaxed, DEVICE) == GROUPS - 1;
        IF_CLEAN(FENCE(memory_order_acquire));
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last)
        fresh[LOCAL_ID] = out[LOCAL_ID * GROUPS]; // finds race
    if (is_last && LOCAL_ID == 0)
        atomic_store_explicit(FLAG(0), 0, memory_order_relaxed, DEVICE);
}

#define LOCK(flag, scope) \
    while (atomic_exchange_explicit(flag, 1, memory_order_acquire, scope)) \
    continue
#define UNLOCK(flag, scope) atomic_store_explicit(flag, 0, memory_order_release, scope)

KERNEL(lock_of_too_narrow_a_scope)
{
    if (LOCAL_ID == 0) {
        LOCK(FLAG(0), FAULTY ? WORKGROUP : DEVICE);
        out[0] += 1; // finds race
        UNLOCK(FLAG(0), FAULTY ? WORKGROUP : DEVICE);
    }
}

KERNEL(two_locks_for_one_word)
{
    if (LOCAL_ID == 0) {
        LOCK(FLAG(FAULTY * GROUP_ID), DEVICE);
        out[0] += 1; // finds race
        UNLOCK(FLAG(FAULTY * GROUP_ID), DEVICE);
    }
}

KERNEL(chain_of_flags)
{
    if (LOCAL_ID == 0 && GROUP_ID > 0)
        AWAIT(FLAG(GROUP_ID - 1), 1, memory_order_acquire, DEVICE);
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = GROUP_ID ? out[GROUP - 1 - LOCAL_ID] + 1 : 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (LOCAL_ID == 0)
        atomic_store_explicit(FLAG(GROUP_ID), 1, memory_order_release, DEVICE);
}

KERNEL(ticket_lock)
{
    if (LOCAL_ID % 64 == 0) {
        int ticket = atomic_fetch_add_explicit(FLAG(0), 1, memory_order_relaxed, DEVICE);
        AWAIT(FLAG(1), ticket, memory_order_acquire, DEVICE);
        out[0] += in[ID];
        atomic_store_explicit(FLAG(1), ticket + 1, memory_order_release, DEVICE);
    }
}

KERNEL(barrier_across_the_grid)
{
    for (int round = 1; round <= in[3]; round++) {
        global int *to = round % 2 ? out : fresh, *from = round % 2 ? fresh : out;
        to[ID] = round == 1 ? 0 : from[ITEMS - 1 - ID] + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (LOCAL_ID == 0) {
            atomic_fetch_add_explicit(FLAG(round), 1, memory_order_release, DEVICE);
            AWAIT(FLAG(round), GROUPS, memory_order_acquire, DEVICE);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

KERNEL(flag_in_local_memory)
{
    local atomic_int ready;
    local int message;
    if (LOCAL_ID == 0)
        atomic_init(&ready, 0);
    LOCAL_BARRIER;
    if (LOCAL_ID == GROUP - 1) {
        message = in[ID];
        atomic_store_explicit(&ready, 1, memory_order_release, WORKGROUP);
    } else if (LOCAL_ID == 0) {
        AWAIT(&ready, 1, memory_order_acquire, WORKGROUP);
        out[ID] = message;
    }
}

KERNEL(lock_in_local_memory)
{
    local atomic_int lock;
    local int total;
    if (LOCAL_ID == 0) {
        atomic_init(&lock, 0);
        total = 0;
    }
    LOCAL_BARRIER;
    if (LOCAL_ID % 64 == 0) {
        LOCK(&lock, WORKGROUP);
        total += in[ID];
        UNLOCK(&lock, WORKGROUP);
    }
    LOCAL_BARRIER;
    out[ID] = total;
}

KERNEL(relaxed_loads_and_updates)
{
    if (atomic_load_explicit(FLAG(0), memory_order_relaxed, DEVICE) < in[ID])
        atomic_fetch_max_explicit(FLAG(0), in[ID], memory_order_relaxed, DEVICE);
}

KERNEL(atomic_stores_of_different_values)
{
    atomic_store_explicit(FLAG(0), ID, memory_order_relaxed, DEVICE);
}

KERNEL(atomic_loads_in_local_memory)
{
    local atomic_int highest;
    if (LOCAL_ID == 0)
        atomic_init(&highest, 0);
    LOCAL_BARRIER;
    int value = in[ID];
    if (atomic_load_explicit(&highest, memory_order_relaxed, WORKGROUP) < value)
        atomic_fetch_max_explicit(&highest, value, memory_order_relaxed, WORKGROUP);
}

KERNEL(last_workgroup_reads_volatile_sums)
{
    volatile global int *partial = fresh;
    local int last;
    if (!LOCAL_ID) {
        partial[GROUP_ID] = ID;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        last = atomic_inc(flags) == GROUPS - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (last && LOCAL_ID < GROUPS)
        out[LOCAL_ID] = partial[LOCAL_ID];
}
