/* The OpenCL built-in functions that generated kernels call, for the host, each straight from its definition. */
#include "layout.h"

#define BUILTIN __attribute__((overloadable))
typedef __int128 wide;

/* The vector forms of a scalar function. */
#define HALVES_1(R, name, A, n) \
    BUILTIN R##n name(A##n a) { return (R##n)(name(a.lo), name(a.hi)); }
#define HALVES_2(R, name, A, B, n) \
    BUILTIN R##n name(A##n a, B##n b) { return (R##n)(name(a.lo, b.lo), name(a.hi, b.hi)); }
#define HALVES_3(T, name, n) \
    BUILTIN T##n name(T##n a, T##n b, T##n c) { return (T##n)(name(a.lo, b.lo, c.lo), name(a.hi, b.hi, c.hi)); }

#define UNARY(R, name, T, value) \
    BUILTIN R name(T a) { return value; } \
    HALVES_1(R, name, T, 2) HALVES_1(R, name, T, 4)
#define BINARY(R, name, A, B, value) \
    BUILTIN R name(A a, B b) { return value; } \
    HALVES_2(R, name, A, B, 2) HALVES_2(R, name, A, B, 4)
#define TERNARY(T, name, value) \
    BUILTIN T name(T a, T b, T c) { return value; } \
    HALVES_3(T, name, 2) HALVES_3(T, name, 4)

#define VECTOR_ACCESS(T, S, n) \
    BUILTIN T##n vload##n(size_t index, const T *p) \
    { \
        T##n value; \
        for (int i = 0; i < n; i++) \
            value[i] = p[n * index + i]; \
        return value; \
    } \
    BUILTIN void vstore##n(T##n value, size_t index, T *p) \
    { \
        for (int i = 0; i < n; i++) \
            p[n * index + i] = value[i]; \
    } \
    BUILTIN T##n select(T##n a, T##n b, S##n c) \
    { \
        for (int i = 0; i < n; i++) \
            a[i] = c[i] < 0 ? b[i] : a[i]; \
        return a; \
    }

/* S is the signed integer type of T's size. */
#define COMMON(T, S) \
    VECTOR_ACCESS(T, S, 2) VECTOR_ACCESS(T, S, 4) \
    BUILTIN T select(T a, T b, S c) { return c ? b : a; }

/* Integers */

static wide limit(wide value, wide low, wide high)
{
    return value < low ? low : value > high ? high : value;
}

static int count_bits(ulong value)
{
    return value ? (value & 1) + count_bits(value >> 1) : 0;
}

static int bit_length(ulong value)
{
    return value ? 1 + bit_length(value >> 1) : 0;
}

/* Only the product of two ulongs can exceed `wide`, and then it saturates all the same. */
static wide product(wide a, wide b)
{
    return a > 0 && b > 0 && (unsigned __int128)a * b >> 100 ? (wide)1 << 100 : a * b;
}

#define INTEGER(T, S, U, BITS, LOW, HIGH) \
    COMMON(T, S) \
    UNARY(U, abs, T, a < 0 ? -(wide)a : a) \
    UNARY(T, clz, T, BITS - bit_length((U)a)) \
    UNARY(T, ctz, T, count_bits((U)(~(ulong)a & ((ulong)a - 1)))) \
    UNARY(T, popcount, T, count_bits((U)a)) \
    BINARY(U, abs_diff, T, T, a > b ? (wide)a - b : (wide)b - a) \
    BINARY(T, min, T, T, a < b ? a : b) \
    BINARY(T, max, T, T, a > b ? a : b) \
    BINARY(T, add_sat, T, T, limit((wide)a + b, LOW, HIGH)) \
    BINARY(T, sub_sat, T, T, limit((wide)a - b, LOW, HIGH)) \
    BINARY(T, hadd, T, T, ((wide)a + b) >> 1) \
    BINARY(T, rhadd, T, T, ((wide)a + b + 1) >> 1) \
    BINARY(T, mul_hi, T, T, (unsigned __int128)a * (unsigned __int128)b >> BITS) \
    BINARY(T, rotate, T, T, (ulong)(U)a << (b & (BITS - 1)) | (ulong)(U)a >> (-(ulong)b & (BITS - 1))) \
    TERNARY(T, mad_sat, limit(product(a, b) + c, LOW, HIGH)) \
    TERNARY(T, bitselect, (a & ~c) | (b & c)) \
    EACH_INTEGER(INTEGER_FROM_INTEGER, T, LOW, HIGH) \
    EACH_FLOAT(INTEGER_FROM_FLOAT, T, LOW, HIGH)

/* Conversions */

#define EACH_FLOAT(X, ...) X(half, __VA_ARGS__) X(float, __VA_ARGS__) X(double, __VA_ARGS__)
#define EACH_INTEGER(X, ...) \
    X(char, __VA_ARGS__) X(uchar, __VA_ARGS__) X(short, __VA_ARGS__) X(ushort, __VA_ARGS__) \
    X(int, __VA_ARGS__) X(uint, __VA_ARGS__) X(long, __VA_ARGS__) X(ulong, __VA_ARGS__)

#define CONVERSION(T, suffix, F, value) \
    BUILTIN T convert_##T##suffix(F a) { return value; }
#define VECTOR_CONVERSION(T, suffix, F, value) \
    CONVERSION(T, suffix, F, value) \
    BUILTIN T##2 convert_##T##2##suffix(F##2 a) \
    { \
        return (T##2)(convert_##T##suffix(a.lo), convert_##T##suffix(a.hi)); \
    } \
    BUILTIN T##4 convert_##T##4##suffix(F##4 a) \
    { \
        return (T##4)(convert_##T##2##suffix(a.lo), convert_##T##2##suffix(a.hi)); \
    }

static wide whole(double value)
{
    return value != value ? 0 : (wide)__builtin_fmax(__builtin_fmin(value, 0x1p100), -0x1p100);
}

#define INTEGER_FROM_INTEGER(F, T, LOW, HIGH) \
    VECTOR_CONVERSION(T, , F, a) \
    VECTOR_CONVERSION(T, _sat, F, limit(a, LOW, HIGH))

#define INTEGER_FROM_FLOAT(F, T, LOW, HIGH) \
    VECTOR_CONVERSION(T, _sat, F, limit(whole(a), LOW, HIGH)) \
    CONVERSION(T, _sat_rtz, F, limit(whole(a), LOW, HIGH)) \
    CONVERSION(T, _sat_rte, F, limit(whole(__builtin_rint(a)), LOW, HIGH)) \
    CONVERSION(T, _sat_rtp, F, limit(whole(__builtin_ceil(a)), LOW, HIGH)) \
    CONVERSION(T, _sat_rtn, F, limit(whole(__builtin_floor(a)), LOW, HIGH))

/* The nearest value, or its neighbour if it lies on the wrong side. `EXACT` makes the two comparable. */
#define FLOAT_FROM(F, T, S, EXACT) \
    VECTOR_CONVERSION(T, , F, a) \
    CONVERSION(T, _rtp, F, EXACT((T)a) < a ? as_##T((S)(as_##S((T)a) + (a < 0 ? -1 : 1))) : (T)a) \
    CONVERSION(T, _rtn, F, EXACT((T)a) > a ? as_##T((S)(as_##S((T)a) + (a < 0 ? 1 : -1))) : (T)a) \
    CONVERSION(T, _rtz, F, a < 0 ? convert_##T##_rtp(a) : convert_##T##_rtn(a))

/* Floating point. A double holds enough bits that rounding its result once more to a half does no harm. */

#define FLOAT(T, S, SMALLEST_NORMAL, FMA) \
    COMMON(T, S) \
    UNARY(T, fabs, T, __builtin_fabs(a)) \
    UNARY(T, sqrt, T, __builtin_sqrt(a)) \
    UNARY(T, floor, T, __builtin_floor(a)) \
    UNARY(T, ceil, T, __builtin_ceil(a)) \
    UNARY(T, trunc, T, __builtin_trunc(a)) \
    UNARY(T, rint, T, __builtin_rint(a)) \
    UNARY(T, round, T, __builtin_round(a)) \
    BINARY(T, fmin, T, T, a != a || b < a ? b : a) \
    BINARY(T, fmax, T, T, a != a || b > a ? b : a) \
    BINARY(T, copysign, T, T, __builtin_copysign(a, b)) \
    BINARY(T, ldexp, T, int, __builtin_ldexp(a, b)) \
    TERNARY(T, fma, FMA(a, b, c)) \
    BUILTIN T fdim(T a, T b) { return a <= b ? (T)0 : a - b; } \
    BUILTIN T fmod(T a, T b) { return __builtin_fmod(a, b); } \
    BUILTIN T logb(T a) { return __builtin_logb(a); } \
    BUILTIN int ilogb(T a) { return a != a ? FP_ILOGBNAN : a == 0 ? FP_ILOGB0 : __builtin_ilogb(a); } \
    BUILTIN int isnan(T a) { return a != a; } \
    BUILTIN int isinf(T a) { return fabs(a) == (T)INFINITY; } \
    BUILTIN int isnormal(T a) { return fabs(a) >= SMALLEST_NORMAL && !isinf(a); } \
    BUILTIN int isunordered(T a, T b) { return a != a || b != b; } \
    BUILTIN int islessgreater(T a, T b) { return a < b || a > b; } \
    BUILTIN int signbit(T a) { return as_##S(a) < 0; } \
    EACH_INTEGER(FLOAT_FROM, T, S, whole) \
    EACH_FLOAT(FLOAT_FROM, T, S, (double))

INTEGER(char, char, uchar, 8, CHAR_MIN, CHAR_MAX)
INTEGER(uchar, char, uchar, 8, 0, UCHAR_MAX)
INTEGER(short, short, ushort, 16, SHRT_MIN, SHRT_MAX)
INTEGER(ushort, short, ushort, 16, 0, USHRT_MAX)
INTEGER(int, int, uint, 32, INT_MIN, INT_MAX)
INTEGER(uint, int, uint, 32, 0, UINT_MAX)
INTEGER(long, long, ulong, 64, LONG_MIN, LONG_MAX)
INTEGER(ulong, long, ulong, 64, 0, ULONG_MAX)
FLOAT(half, short, 0x1p-14, __builtin_fma)
FLOAT(float, int, FLT_MIN, __builtin_fmaf)
FLOAT(double, long, DBL_MIN, __builtin_fma)

BINARY(int, mul24, int, int, a * b)
BINARY(uint, mul24, uint, uint, a * b)
TERNARY(uint, mad24, a * b + c)

#define ANY(T) BUILTIN int any(T##2 a) { return a.x < 0 || a.y < 0; }
ANY(char) ANY(short) ANY(int) ANY(long)

/* Work-items take turns, from one barrier to the next, so plain arithmetic is atomic. */

#define ATOMIC(T, name, value) \
    BUILTIN T atomic_##name(volatile local T *p, T b) \
    { \
        T a = *p; \
        *p = value; \
        return a; \
    }
#define ATOMICS(T) \
    ATOMIC(T, add, (uint)a + b) ATOMIC(T, sub, (uint)a - b) ATOMIC(T, min, min(a, b)) ATOMIC(T, max, max(a, b)) \
    ATOMIC(T, and, a & b) ATOMIC(T, or, a | b) ATOMIC(T, xor, a ^ b)
ATOMICS(int)
ATOMICS(uint)

uint host_item(void);
void host_barrier(void);

BUILTIN size_t get_global_id(uint dimension) { return host_item(); }
BUILTIN size_t get_group_id(uint dimension) { return host_item() / GROUP_SIZE; }
BUILTIN void barrier(cl_mem_fence_flags flags) { host_barrier(); }
