#include "emulator/engine/translator/emit.h"

#include <string.h>

struct output out;

void begin_ir(void)
{
    LLVMContextRef context = out.context = LLVMContextCreate();
    out.module = LLVMModuleCreateWithNameInContext("kernel", context);
    out.builder = LLVMCreateBuilderInContext(context);
    out.bit = LLVMInt1TypeInContext(context);
    out.u8 = LLVMInt8TypeInContext(context);
    out.u32 = LLVMInt32TypeInContext(context);
    out.u64 = LLVMInt64TypeInContext(context);
    out.f32 = LLVMFloatTypeInContext(context);
    out.f64 = LLVMDoubleTypeInContext(context);
    out.pointer = LLVMPointerTypeInContext(context, 0);
}

LLVMTypeRef vector_of(LLVMTypeRef element, unsigned lanes)
{
    return lanes ? LLVMVectorType(element, lanes) : element;
}

LLVMValueRef word(uint32_t number)
{
    return LLVMConstInt(out.u32, number, false);
}

LLVMValueRef wide(uint64_t number)
{
    return LLVMConstInt(out.u64, number, false);
}

LLVMValueRef words(const uint32_t *numbers, unsigned count)
{
    LLVMValueRef elements[EMU_MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        elements[i] = word(numbers[i]);
    return LLVMConstVector(elements, count);
}

LLVMValueRef shuffle(LLVMValueRef a, LLVMValueRef b, const uint32_t *lanes, unsigned count)
{
    return BUILD(ShuffleVector, a, b, words(lanes, count));
}

LLVMValueRef splat(LLVMValueRef scalar, unsigned lanes)
{
    if (!lanes)
        return scalar;
    LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    return shuffle(BUILD(InsertElement, none, scalar, word(0)), none, (const uint32_t[EMU_MAX_LANES]){0},
                   lanes);
}

LLVMValueRef call_intrinsic(const char *name, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name) - 1);
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(out.module, id, &type, 1);
    return BUILD(Call2, LLVMGlobalGetValueType(function), function, arguments, count);
}

LLVMValueRef past(LLVMValueRef pointer, LLVMValueRef bytes)
{
    return BUILD(GEP2, out.u8, pointer, &bytes, 1);
}

/*
 * LLVM neither splits, narrows nor joins a volatile access. That matters within the wave too, as the host is
 * slow to load what it has just stored in other pieces.
 */
static LLVMValueRef set_manner(LLVMValueRef instruction, bool whole)
{
    LLVMSetAlignment(instruction, 1);
    LLVMSetVolatile(instruction, whole);
    return instruction;
}

LLVMValueRef load(LLVMTypeRef type, LLVMValueRef pointer, bool whole)
{
    return set_manner(BUILD(Load2, type, pointer), whole);
}

void store(LLVMValueRef stored, LLVMValueRef pointer, bool whole)
{
    set_manner(LLVMBuildStore(out.builder, stored, pointer), whole);
}

LLVMValueRef wave_word(unsigned index)
{
    return past(out.wave, wide(offsetof(emu_wave, words) + index * sizeof(uint32_t)));
}

LLVMValueRef wave_row(unsigned reg)
{
    return past(out.wave, wide(emu_register_offset(reg)));
}

LLVMValueRef frame_row(unsigned index)
{
    return past(out.frame, wide(offsetof(emu_frame, rows) + index * sizeof(emu_row)));
}

static LLVMValueRef at_first(LLVMValueRef row)
{
    return BUILD(GEP2, out.u32, row, &out.first, 1);
}

LLVMValueRef load_lanes(LLVMValueRef row)
{
    return load(LLVMVectorType(out.u32, out.width), at_first(row), false);
}

void store_lanes(LLVMValueRef stored, LLVMValueRef row)
{
    store(stored, at_first(row), true);
}

LLVMValueRef table_of(unsigned index)
{
    if (!out.tables[index]) {
        LLVMValueRef lanes = words(graph.patterns[index].lanes, graph.lanes);
        LLVMValueRef table = out.tables[index] = LLVMAddGlobal(out.module, LLVMTypeOf(lanes), "");
        LLVMSetInitializer(table, lanes);
        LLVMSetGlobalConstant(table, true);
        LLVMSetLinkage(table, LLVMPrivateLinkage);
        LLVMSetAlignment(table, EMU_CHUNK_BYTES);
    }
    return out.tables[index];
}

LLVMValueRef as_number(LLVMValueRef bits)
{
    return BUILD(ZExt, BUILD(BitCast, bits, LLVMIntTypeInContext(out.context, out.width)), out.u64);
}

LLVMBasicBlockRef new_block(void)
{
    return LLVMAppendBasicBlockInContext(out.context, out.function, "");
}

LLVMBasicBlockRef here(void)
{
    return LLVMGetInsertBlock(out.builder);
}

void move_to(LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(out.builder, block);
}

void branch_mostly_to(LLVMValueRef condition, LLVMBasicBlockRef usual, LLVMBasicBlockRef rare)
{
    static const char kind[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(out.context, kind, strlen(kind)),
                                 LLVMValueAsMetadata(word(2000)), LLVMValueAsMetadata(word(1))};
    LLVMSetMetadata(LLVMBuildCondBr(out.builder, condition, usual, rare),
                    LLVMGetMDKindIDInContext(out.context, "prof", 4),
                    LLVMMetadataAsValue(out.context, LLVMMDNodeInContext2(out.context, weights, 3)));
}

void add_incoming(LLVMValueRef phi, LLVMValueRef incoming, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &incoming, &from, 1);
}

/* A sum carries into each vector's last bit from any other that is set. */
static LLVMValueRef vectors_with(LLVMValueRef lanes)
{
    uint64_t firsts = UINT64_MAX / ((UINT64_C(1) << out.width) - 1), others = ~(firsts << (out.width - 1));
    firsts &= UINT64_MAX >> (64 - graph.lanes);
    LLVMValueRef lasts = BUILD(Or, BUILD(Add, BUILD(And, lanes, wide(others)), wide(others)), lanes);
    return INTRINSIC("umax", BUILD(And, BUILD(LShr, lasts, wide(out.width - 1)), wide(firsts)), wide(1));
}

lane_loop begin_loop(LLVMValueRef lanes)
{
    LLVMValueRef chosen = LLVMIsConstant(lanes) ? NULL : vectors_with(lanes);
    lane_loop loop = {.before = here(), .body = new_block()};
    LLVMBuildBr(out.builder, loop.body);
    move_to(loop.body);
    out.first = BUILD(Phi, out.u64);
    add_incoming(out.first, chosen ? chosen : wide(0), loop.before);
    if (chosen) {
        loop.left = out.first;
        out.first = INTRINSIC("cttz", loop.left, LLVMConstAllOnes(out.bit));
    }
    out.loop++;
    return loop;
}

void end_loop(lane_loop loop)
{
    LLVMValueRef next = BUILD(Add, out.first, wide(out.width)), goes_on;
    LLVMBasicBlockRef after = new_block();
    if (loop.left) {
        LLVMValueRef rest = BUILD(And, loop.left, BUILD(Sub, loop.left, wide(1)));
        add_incoming(loop.left, rest, here());
        goes_on = BUILD(IsNotNull, rest);
    } else {
        add_incoming(out.first, next, here());
        goes_on = BUILD(ICmp, LLVMIntULT, next, wide(graph.lanes));
    }
    if (loop.end)
        goes_on = BUILD(And, goes_on, BUILD(ICmp, LLVMIntULT, next, loop.end));
    LLVMBuildCondBr(out.builder, goes_on, loop.body, after);
    move_to(after);
}

LLVMValueRef begin_total(lane_loop loop, LLVMTypeRef type)
{
    LLVMPositionBuilderBefore(out.builder, LLVMGetFirstInstruction(loop.body));
    LLVMValueRef total = BUILD(Phi, type);
    move_to(loop.body);
    add_incoming(total, LLVMConstNull(type), loop.before);
    return total;
}

LLVMValueRef add_to_mask(LLVMValueRef mask, LLVMValueRef bits)
{
    return BUILD(Or, mask, BUILD(Shl, as_number(bits), out.first));
}
