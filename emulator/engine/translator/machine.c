/* Has LLVM compile the module. This file and link.c are all that know the host's architecture. */
#include "emulator/engine/translator/emit.h"

#include "util/count.h"

#include <err.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

/*
 * Code uses only what every host with that kind of vector has, and never what this one reports. So a cache
 * that hosts share has nothing that one of them cannot run. Any host can emit for any other, which tests use.
 */
static const struct machine {
    const char *simd, *triple, *cpu;
    unsigned width;
    bool has_mask_type;
} machines[] = {
    {"avx512", "x86_64-linux-gnu", "x86-64-v4", 16, true},
    {"avx2", "x86_64-linux-gnu", "x86-64-v3", 8, false},
    {"portable", "aarch64-linux-gnu", "generic", 4, false},
};

static LLVMTargetMachineRef target_machine;

void choose_machine(const char *simd)
{
    const struct machine *chosen = machines;
    while (strcmp(chosen->simd, simd) != 0)
        if (++chosen == machines + HT_COUNT(machines))
            errx(EXIT_FAILURE, "there is no translation for %s", simd);
    out.width = chosen->width;
    out.has_mask_type = chosen->has_mask_type;

    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    /* The loops have one index already, and the search for a better one takes long. */
    LLVMParseCommandLineOptions(2, (const char *const[]){"", "-disable-lsr"}, NULL);
    const char *triple = chosen->triple;
    char *complaint;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &complaint))
        errx(EXIT_FAILURE, "%s", complaint);
    target_machine = LLVMCreateTargetMachine(target, triple, chosen->cpu, "", LLVMCodeGenLevelDefault,
                                             LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMSetTarget(out.module, triple);
    LLVMSetModuleDataLayout(out.module, LLVMCreateTargetDataLayout(target_machine));
}

/* For AArch64, LLVM makes fminnm of a choice between compared reals, which is wrong for a signalling NaN. */
static void hide_comparisons(void)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(out.function); block;
         block = LLVMGetNextBasicBlock(block))
        EACH_INSTRUCTION(each, block)
            if (LLVMIsASelectInst(each) && LLVMIsAFCmpInst(LLVMGetOperand(each, 0))) {
                LLVMPositionBuilderBefore(out.builder, each);
                LLVMSetOperand(each, 0, BUILD(Freeze, LLVMGetOperand(each, 0)));
            }
}

uint8_t *compile_module(size_t *size, size_t *entry)
{
    LLVMAddAttributeAtIndex(
        out.function, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(out.context, LLVMGetEnumAttributeKindForName("nounwind", 8), 0));
    LLVMErrorRef error = LLVMRunPasses(out.module, "simplifycfg,early-cse,instcombine<no-verify-fixpoint>",
                                       target_machine, LLVMCreatePassBuilderOptions());
    if (error)
        errx(EXIT_FAILURE, "%s", LLVMGetErrorMessage(error));
    if (strstr(LLVMGetTarget(out.module), "aarch64"))
        hide_comparisons();
    LLVMVerifyModule(out.module, LLVMAbortProcessAction, NULL);
    char *complaint;
    LLVMMemoryBufferRef object;
    if (LLVMTargetMachineEmitToMemoryBuffer(target_machine, out.module, LLVMObjectFile, &complaint, &object))
        errx(EXIT_FAILURE, "%s", complaint);
    return link_object((const uint8_t *)LLVMGetBufferStart(object), size, entry);
}
