/* IEEE binary16, in integer arithmetic so that it is the same on every host. */
#include <hsatest/array.h>

#include <string.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET_NAN = 0x7e00 };

ht_half ht_to_half(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    ht_half sign = (bits >> 48) & HALF_SIGN;
    int exponent = (int)((bits >> 52) & 0x7ff) - 1023;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);

    if (exponent > 15)
        return sign | (exponent == 1024 && fraction ? HALF_QUIET_NAN | (fraction >> 42) : HALF_INFINITY);
    if (exponent < -25)
        return sign;

    /* A subnormal result keeps fewer bits. A carry out of the fraction raises the exponent, as it should. */
    int below_normal = exponent < -14 ? -14 - exponent : 0;
    int dropped = 42 + below_normal;
    uint64_t significand = fraction | UINT64_C(1) << 52;
    uint64_t is_odd = (significand >> dropped) & 1;
    uint64_t rounded = (significand + (UINT64_C(1) << (dropped - 1)) - 1 + is_odd) >> dropped;
    return sign | (((exponent + 14 + below_normal) << 10) + rounded);
}

float ht_from_half(ht_half value)
{
    uint32_t exponent = (value >> 10) & 0x1f, fraction = value & 0x3ff;
    if (exponent == 0)
        return (value & HALF_SIGN ? -0x1p-24F : 0x1p-24F) * fraction;
    uint32_t bits = (uint32_t)(value & HALF_SIGN) << 16 | (exponent == 0x1f ? 0xff : exponent + 112) << 23 |
                    fraction << 13;
    float widened;
    memcpy(&widened, &bits, sizeof widened);
    return widened;
}
