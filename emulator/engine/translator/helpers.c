#include "emulator/engine/translator/helpers.h"

#include "emulator/engine/lower/store.h"
#include "emulator/engine/translator/emit.h"
#include "generated/helper_names.h"
#include "util/count.h"

#include <err.h>
#include <llvm-c/BitReader.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BLOCKS 64

__asm__(".section .rodata; .balign 16; helper_code: .incbin \"" HELPER_CODE
        "\"; helper_code_end:; .previous");
extern const char helper_code[] __attribute__((visibility("hidden")));
extern const char helper_code_end[] __attribute__((visibility("hidden")));

static LLVMValueRef function_of(unsigned number)
{
    static LLVMModuleRef module;
    if (!module) {
        LLVMMemoryBufferRef bytes =
            LLVMCreateMemoryBufferWithMemoryRange(helper_code, helper_code_end - helper_code, "", false);
        if (LLVMParseBitcodeInContext2(out.context, bytes, &module))
            errx(EXIT_FAILURE, "this LLVM cannot read the helpers' code");
    }
    return LLVMGetNamedFunction(module, helper_names[number]);
}

bool helper_is(unsigned number, const char *name)
{
    return strncmp(helper_names[number], name, strlen(name)) == 0 &&
           strncmp(helper_names[number] + strlen(name), "_of_", 4) == 0;
}

static bool is_lane_type(LLVMTypeRef type)
{
    return type == out.f32 || type == out.f64 ||
           (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64);
}

/* These work on each lane of a vector too. Some have a flag as their second argument, which stays as it is.
 */
static const struct intrinsic {
    const char *prefix;
    bool has_flag;
} intrinsics[] = {
    {"llvm.fabs.", false}, {"llvm.copysign.", false}, {"llvm.floor.", false},     {"llvm.rint.", false},
    {"llvm.fma.", false},  {"llvm.smin.", false},     {"llvm.smax.", false},      {"llvm.umin.", false},
    {"llvm.umax.", false}, {"llvm.ctpop.", false},    {"llvm.bswap.", false},     {"llvm.bitreverse.", false},
    {"llvm.fshl.", false}, {"llvm.usub.sat.", false}, {"llvm.is.fpclass.", true}, {"llvm.ctlz.", true},
    {"llvm.cttz.", true},  {"llvm.abs.", true},
};

static const struct intrinsic *intrinsic_of(LLVMValueRef call)
{
    size_t length;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(call), &length);
    for (const struct intrinsic *each = intrinsics; each < intrinsics + HT_COUNT(intrinsics); each++)
        if (strncmp(name, each->prefix, strlen(each->prefix)) == 0)
            return each;
    return NULL;
}

/* Both sides of a branch will be computed, so nothing may trap. */
static bool can_widen(LLVMValueRef instruction)
{
    LLVMOpcode op = LLVMGetInstructionOpcode(instruction);
    if (op == LLVMBr || op == LLVMRet)
        return true;
    if (op == LLVMSDiv || op == LLVMUDiv || op == LLVMSRem || op == LLVMURem)
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
    return is_lane_type(LLVMTypeOf(instruction)) &&
           (LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
            LLVMIsACmpInst(instruction) || op == LLVMSelect || op == LLVMPHI || op == LLVMFNeg ||
            op == LLVMFreeze || (op == LLVMCall && intrinsic_of(instruction)));
}

static bool leads_to(LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
        if (LLVMGetSuccessor(end, i) == to)
            return true;
    return false;
}

/* Each after all that lead to it. Returns their number, or 0 if there is no such order. */
static unsigned order_blocks(LLVMValueRef function, LLVMBasicBlockRef blocks[MAX_BLOCKS])
{
    unsigned count = LLVMCountBasicBlocks(function);
    if (count > MAX_BLOCKS)
        return 0;
    LLVMGetBasicBlocks(function, blocks);
    for (unsigned done = 0, next = 0; done < count;) {
        if (next == count)
            return 0;
        bool waits = false;
        for (unsigned other = done; other < count; other++)
            waits |= leads_to(blocks[other], blocks[next]);
        LLVMBasicBlockRef ready = blocks[next++];
        if (!waits) {
            blocks[next - 1] = blocks[done];
            blocks[done] = ready;
            next = ++done;
        }
    }
    return count;
}

bool can_inline_helper(unsigned number)
{
    static enum { UNKNOWN, YES, NO } answers[HT_COUNT(helper_names)];
    if (answers[number] == UNKNOWN) {
        LLVMBasicBlockRef blocks[MAX_BLOCKS];
        unsigned count = order_blocks(function_of(number), blocks);
        answers[number] = count ? YES : NO;
        for (unsigned i = 0; i < count; i++)
            EACH_INSTRUCTION(each, blocks[i])
                answers[number] = can_widen(each) ? answers[number] : NO;
    }
    return answers[number] == YES;
}

typedef struct copying {
    emu_map copies; /* of values; and of a block, the lanes that reach it */
    unsigned lanes;
} copying;

static LLVMValueRef copy_of(const copying *work, LLVMValueRef original)
{
    return LLVMIsConstant(original) ? splat(original, work->lanes)
                                    : emu_map_get(&work->copies, (uintptr_t)original);
}

/* By selects, which ignore what a lane computed on a side that it does not take. */
static LLVMValueRef lanes_between(const copying *work, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from),
                 reached = emu_map_get(&work->copies, (uintptr_t)from);
    if (LLVMGetNumSuccessors(branch) == 1)
        return reached;
    LLVMValueRef taken = copy_of(work, LLVMGetCondition(branch));
    if (LLVMGetSuccessor(branch, 0) != to)
        taken = BUILD(Not, taken);
    return BUILD(Select, reached, taken, LLVMConstNull(LLVMTypeOf(taken)));
}

static LLVMValueRef copy_phi(const copying *work, LLVMValueRef phi)
{
    LLVMValueRef chosen = copy_of(work, LLVMGetIncomingValue(phi, 0));
    for (unsigned i = 1; i < LLVMCountIncoming(phi); i++)
        chosen =
            BUILD(Select, lanes_between(work, LLVMGetIncomingBlock(phi, i), LLVMGetInstructionParent(phi)),
                  copy_of(work, LLVMGetIncomingValue(phi, i)), chosen);
    return chosen;
}

static LLVMValueRef copy_instruction(const copying *work, LLVMValueRef original)
{
    LLVMOpcode op = LLVMGetInstructionOpcode(original);
    if (op == LLVMPHI)
        return copy_phi(work, original);
    unsigned count = LLVMGetNumOperands(original) - (op == LLVMCall);
    LLVMValueRef in[3] = {0};
    for (unsigned i = 0; i < count; i++)
        in[i] = copy_of(work, LLVMGetOperand(original, i));
    switch (op) {
    case LLVMRet:
        return in[0];
    case LLVMICmp:
        return BUILD(ICmp, LLVMGetICmpPredicate(original), in[0], in[1]);
    case LLVMFCmp:
        return BUILD(FCmp, LLVMGetFCmpPredicate(original), in[0], in[1]);
    case LLVMSelect:
        return BUILD(Select, in[0], in[1], in[2]);
    case LLVMFNeg:
        return BUILD(FNeg, in[0]);
    case LLVMFreeze:
        return BUILD(Freeze, in[0]);
    case LLVMCall:
        if (intrinsic_of(original)->has_flag)
            in[1] = LLVMGetOperand(original, 1);
        return call_intrinsic(intrinsic_of(original)->prefix, in, count);
    default:
        return count == 2 ? BUILD(BinOp, op, in[0], in[1])
                          : BUILD(Cast, op, in[0], vector_of(LLVMTypeOf(original), work->lanes));
    }
}

LLVMValueRef inline_helper(unsigned number, const LLVMValueRef *arguments, unsigned lanes)
{
    LLVMValueRef function = function_of(number), returned = NULL;
    copying work = {.lanes = lanes};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        emu_map_put(&work.copies, (uintptr_t)LLVMGetParam(function, i), arguments[i]);
    LLVMBasicBlockRef blocks[MAX_BLOCKS];
    for (unsigned i = 0, count = order_blocks(function, blocks); i < count; i++) {
        LLVMValueRef reached = splat(LLVMConstInt(out.bit, i == 0, false), lanes);
        for (unsigned before = 0; before < i; before++)
            if (leads_to(blocks[before], blocks[i]))
                reached = BUILD(Or, lanes_between(&work, blocks[before], blocks[i]), reached);
        emu_map_put(&work.copies, (uintptr_t)blocks[i], reached);
        EACH_INSTRUCTION(each, blocks[i]) {
            if (LLVMGetInstructionOpcode(each) == LLVMBr)
                continue;
            LLVMValueRef copy = copy_instruction(&work, each);
            emu_map_put(&work.copies, (uintptr_t)each, copy);
            if (LLVMIsAReturnInst(each))
                returned = returned ? BUILD(Select, reached, copy, returned) : copy;
        }
    }
    emu_map_free(&work.copies);
    return returned;
}
