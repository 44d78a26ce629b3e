/* Each lane operation in LLVM's IR, with the bits that steps/lane.h gives. `lanes` is 0 outside a loop. */
#include "emulator/engine/translator/emit.h"

#include <math.h>

LLVMTypeRef type_of(emu_type type, unsigned lanes)
{
    return vector_of(type == EMU_TYPE_bit   ? out.bit
                     : type == EMU_TYPE_u32 ? out.u32
                     : type == EMU_TYPE_u64 ? out.u64
                     : type == EMU_TYPE_f32 ? out.f32
                                            : out.f64,
                     lanes);
}

static LLVMValueRef bits_like(emu_type type, unsigned lanes, uint64_t number)
{
    return splat(emu_type_bits(type) == 64 ? wide(number) : word(number), lanes);
}

static LLVMValueRef bits_of(LLVMValueRef real, emu_type type, unsigned lanes)
{
    return BUILD(BitCast, real, vector_of(type == EMU_TYPE_f64 ? out.u64 : out.u32, lanes));
}

static LLVMValueRef is_nan(LLVMValueRef real)
{
    return BUILD(FCmp, LLVMRealUNO, real, real);
}

static LLVMValueRef extreme(const node *made, LLVMValueRef a, LLVMValueRef b, unsigned lanes)
{
    bool least = made->op == EMU_LANE_MIN;
    LLVMValueRef equal =
        BUILD(BinOp, least ? LLVMOr : LLVMAnd, bits_of(a, made->type, lanes), bits_of(b, made->type, lanes));
    LLVMValueRef wins = BUILD(Or, BUILD(FCmp, least ? LLVMRealOLT : LLVMRealOGT, a, b), is_nan(b));
    return BUILD(Select, BUILD(FCmp, LLVMRealOEQ, a, b), BUILD(BitCast, equal, LLVMTypeOf(a)),
                 BUILD(Select, wins, a, b));
}

static LLVMValueRef to_integer(const node *made, LLVMValueRef real, emu_type from, unsigned lanes)
{
    bool is_single = from == EMU_TYPE_f32;
    LLVMTypeRef element = type_of(from, 0), type = type_of(EMU_TYPE_u32, lanes);
    double beyond = made->is_signed ? 0x1p31 : 0x1p32;
    LLVMValueRef least = splat(LLVMConstReal(element, made->is_signed ? -0x1p31 : 0), lanes);
    LLVMValueRef most = splat(LLVMConstReal(element, is_single ? nextafterf(beyond, 0) : beyond - 1), lanes);
    LLVMValueRef safe = BUILD(Select, BUILD(FCmp, LLVMRealOGT, real, least), real, least);
    safe = BUILD(Select, BUILD(FCmp, LLVMRealOLT, safe, most), safe, most);
    LLVMValueRef whole = BUILD(Cast, made->is_signed ? LLVMFPToSI : LLVMFPToUI, safe, type);
    if (is_single)
        whole = BUILD(Select, BUILD(FCmp, LLVMRealOGT, real, most), splat(word(beyond - 1), lanes), whole);
    return made->is_signed ? BUILD(Select, is_nan(real), LLVMConstNull(type), whole) : whole;
}

static LLVMValueRef on_reals(const node *made, const LLVMValueRef *in, emu_type type, unsigned lanes)
{
    bool is_double = type == EMU_TYPE_f64;
    uint64_t quiet = is_double ? UINT64_C(1) << 51 : 1u << 22,
             infinity = is_double ? UINT64_C(0x7ff) << 52 : 0xffu << 23;
    // clang-format off
    switch (made->op) {
    case EMU_LANE_ADD: return BUILD(FAdd, in[0], in[1]);
    case EMU_LANE_SUBTRACT: return BUILD(FSub, in[0], in[1]);
    case EMU_LANE_MULTIPLY: return BUILD(FMul, in[0], in[1]);
    case EMU_LANE_DIVIDE: return BUILD(FDiv, in[0], in[1]);
    case EMU_LANE_MIN:
    case EMU_LANE_MAX: return extreme(made, in[0], in[1], lanes);
    case EMU_LANE_FMA: return INTRINSIC("fma", in[0], in[1], in[2]);
    /* Or LLVM 22 drops a choice between a root and a NaN, and the host's own NaN comes out. */
    case EMU_LANE_SQUARE_ROOT: return INTRINSIC("arithmetic.fence", INTRINSIC("sqrt", in[0]));
    case EMU_LANE_FLOOR: return INTRINSIC("floor", in[0]);
    case EMU_LANE_CEILING: return INTRINSIC("ceil", in[0]);
    case EMU_LANE_TRUNCATE: return INTRINSIC("trunc", in[0]);
    case EMU_LANE_ROUND: return INTRINSIC("rint", in[0]);
    case NODE_NEGATE: return BUILD(FNeg, in[0]);
    case NODE_MAGNITUDE: return INTRINSIC("fabs", in[0]);
    case EMU_LANE_EQUAL: return BUILD(FCmp, LLVMRealOEQ, in[0], in[1]);
    case EMU_LANE_LESS: return BUILD(FCmp, LLVMRealOLT, in[0], in[1]);
    case EMU_LANE_LESS_OR_EQUAL: return BUILD(FCmp, LLVMRealOLE, in[0], in[1]);
    case EMU_LANE_UNORDERED: return BUILD(FCmp, LLVMRealUNO, in[0], in[1]);
    // clang-format on
    case EMU_LANE_STANDARDISE:
        return BUILD(BitCast,
                     BUILD(Select, is_nan(in[0]), bits_like(type, lanes, infinity | quiet),
                           bits_of(in[0], type, lanes)),
                     LLVMTypeOf(in[0]));
    case EMU_LANE_SIGNALS:
        return BUILD(And, is_nan(in[0]),
                     BUILD(ICmp, LLVMIntEQ,
                           BUILD(And, bits_of(in[0], type, lanes), bits_like(type, lanes, quiet)),
                           bits_like(type, lanes, 0)));
    default:
        return made->type == EMU_TYPE_u32 ? to_integer(made, in[0], type, lanes)
                                          : BUILD(FPCast, in[0], type_of(made->type, lanes));
    }
}

static LLVMValueRef multiply_high(const LLVMValueRef *in, bool is_signed, unsigned lanes)
{
    LLVMTypeRef type = vector_of(out.u64, lanes);
    LLVMValueRef product =
        BUILD(Mul, BUILD(IntCast2, in[0], type, is_signed), BUILD(IntCast2, in[1], type, is_signed));
    return BUILD(Trunc, BUILD(LShr, product, splat(wide(32), lanes)), LLVMTypeOf(in[0]));
}

static LLVMValueRef on_integers(const node *made, const LLVMValueRef *in, unsigned lanes)
{
    bool is_signed = made->is_signed;
    // clang-format off
    switch (made->op) {
    case EMU_LANE_ADD: return BUILD(Add, in[0], in[1]);
    case EMU_LANE_SUBTRACT: return BUILD(Sub, in[0], in[1]);
    case EMU_LANE_MULTIPLY: return BUILD(Mul, in[0], in[1]);
    case EMU_LANE_DIVIDE: return BUILD(UDiv, in[0], in[1]);
    case EMU_LANE_MULTIPLY_HIGH: return multiply_high(in, is_signed, lanes);
    case EMU_LANE_MIN: return is_signed ? INTRINSIC("smin", in[0], in[1]) : INTRINSIC("umin", in[0], in[1]);
    case EMU_LANE_MAX: return is_signed ? INTRINSIC("smax", in[0], in[1]) : INTRINSIC("umax", in[0], in[1]);
    case EMU_LANE_AND: return BUILD(And, in[0], in[1]);
    case EMU_LANE_OR: return BUILD(Or, in[0], in[1]);
    case EMU_LANE_XOR: return BUILD(Xor, in[0], in[1]);
    case EMU_LANE_SHIFT_LEFT: return BUILD(Shl, in[0], in[1]);
    case EMU_LANE_SHIFT_RIGHT: return BUILD(BinOp, is_signed ? LLVMAShr : LLVMLShr, in[0], in[1]);
    case EMU_LANE_EQUAL: return BUILD(ICmp, LLVMIntEQ, in[0], in[1]);
    case EMU_LANE_LESS: return BUILD(ICmp, is_signed ? LLVMIntSLT : LLVMIntULT, in[0], in[1]);
    default: return BUILD(Cast, is_signed ? LLVMSIToFP : LLVMUIToFP, in[0], type_of(made->type, lanes));
    }
    // clang-format on
}

LLVMValueRef join_words(LLVMValueRef low, LLVMValueRef high, unsigned lanes)
{
    if (!lanes)
        return BUILD(Or, BUILD(ZExt, low, out.u64), BUILD(Shl, BUILD(ZExt, high, out.u64), wide(32)));
    uint32_t order[2 * MAX_WIDTH];
    for (unsigned i = 0; i < 2 * lanes; i++)
        order[i] = i / 2 + i % 2 * lanes;
    return shuffle(low, high, order, 2 * lanes);
}

LLVMValueRef take_half(LLVMValueRef pairs, unsigned which, unsigned lanes)
{
    if (!lanes)
        return BUILD(Trunc, BUILD(LShr, BUILD(BitCast, pairs, out.u64), wide(32 * which)), out.u32);
    uint32_t order[MAX_WIDTH];
    for (unsigned i = 0; i < lanes; i++)
        order[i] = 2 * i + which;
    pairs = BUILD(BitCast, pairs, LLVMVectorType(out.u32, 2 * lanes));
    return shuffle(pairs, pairs, order, lanes);
}

LLVMValueRef emit_operation(const node *made, const LLVMValueRef *in, unsigned lanes)
{
    LLVMTypeRef type = type_of(made->type, lanes);
    emu_type first = at(made->inputs[0]).type;
    switch (made->op) {
    case EMU_LANE_SELECT:
        return BUILD(Select, in[0], in[1], in[2]);
    case EMU_LANE_REINTERPRET:
    case NODE_OPAQUE:
        return BUILD(BitCast, in[0], type);
    case NODE_JOIN:
        return BUILD(BitCast, join_words(in[0], in[1], lanes), type);
    case NODE_HALF:
        return take_half(in[0], made->number, lanes);
    default:
        return emu_type_is_float(first) ? on_reals(made, in, first, lanes) : on_integers(made, in, lanes);
    }
}
