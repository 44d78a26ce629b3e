/* The buffers and the grid of every generated kernel. The C program and the OpenCL sources both read this. */
#ifndef TESTS_SELF_DIFFERENTIAL_LAYOUT_H
#define TESTS_SELF_DIFFERENTIAL_LAYOUT_H

/* A group ends in a partial wave, whether waves have 32 lanes or 64. */
#define GROUP_SIZE 80
#define GROUPS 2
#define ITEMS (GROUP_SIZE * GROUPS)

/* A buffer holds ROWS * ITEMS values of each type, one type after the other, in this order. */
#define ROWS 16
#define EACH_TYPE(X) \
    X(long, 8) \
    X(ulong, 8) \
    X(double, 8) \
    X(int, 4) \
    X(uint, 4) \
    X(float, 4) \
    X(short, 2) \
    X(ushort, 2) \
    X(half, 2) \
    X(char, 1) \
    X(uchar, 1)

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define MEMBER(type, size) type type##s[ROWS * ITEMS];
typedef struct buffer {
    EACH_TYPE(MEMBER)
} buffer;
#endif

#endif
