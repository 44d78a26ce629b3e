// One operation on each pixel of two u8 images. A pipeline is a chain of these.
#define OPERATION(name, result) \
    kernel void arithmetic_##name(global uchar *out, global const uchar *left, global const uchar *right, \
                                  uint2 size) \
    { \
        uint x = get_global_id(0), y = get_global_id(1); \
        if (x >= size.x || y >= size.y) \
            return; \
        size_t i = (size_t)y * size.x + x; \
        uchar p = left[i], q = right[i]; \
        out[i] = result; \
    }

OPERATION(add, add_sat(p, q))
OPERATION(sub, sub_sat(p, q))
OPERATION(and, (p & q))
OPERATION(or, (p | q))
OPERATION(xor, (p ^ q))
