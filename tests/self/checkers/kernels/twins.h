/*
 * Each kernel here is built twice: with FAULTY as 1 it has a bug, and with 0 it is the clean twin. A comment
 * "finds KIND" marks each line that a finding must name; a race has one or two. A kernel without a mark is
 * clean in both builds.
 *
 * A launch has 512 work-items in workgroups of 128. `in` holds 0 to 511, `out` and `flags` hold zeros, and
 * nothing has written `fresh`. Each has 512 elements.
 */
#define ITEMS 512
#define GROUP 128
#define GROUPS (ITEMS / GROUP)

#define KERNEL(name) \
    kernel void name(global int *out, global const int *in, global int *fresh, global int *flags)

#define ID ((int)get_global_id(0))
#define LOCAL_ID ((int)get_local_id(0))
#define GROUP_ID ((int)get_group_id(0))

#if FAULTY
#define IF_CLEAN(statement)
#else
#define IF_CLEAN(statement) statement
#endif

#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
