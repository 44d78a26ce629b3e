#include "emulator/engine/translator/places.h"

#include <string.h>

unsigned dwords_of(const checked_access *each)
{
    return (each->size + 3) / 4;
}

LLVMTypeRef element_of(const checked_access *each)
{
    return each->size <= 8 ? LLVMIntTypeInContext(out.context, 8 * each->size)
                           : LLVMVectorType(out.u32, each->size / 4);
}

bool is_shared(const checked_access *each)
{
    return !each->is_local && each->size > 4;
}

int32_t distance(unsigned index, unsigned from, unsigned to)
{
    return (int32_t)(graph.patterns[index].lanes[to] - graph.patterns[index].lanes[from]);
}

static bool repeats(unsigned index)
{
    for (unsigned lane = out.width; lane < graph.lanes; lane++)
        if (distance(index, lane - lane % out.width, lane) != distance(index, 0, lane % out.width))
            return false;
    return true;
}

bool has_stride(unsigned index, unsigned end, unsigned step, int32_t stride)
{
    for (unsigned lane = step; lane < end; lane += step)
        if (distance(index, lane - step, lane) != stride)
            return false;
    return true;
}

/* `lane` is a multiple of `step`. */
static LLVMValueRef look_up(unsigned index, LLVMValueRef lane, unsigned step)
{
    int32_t stride = distance(index, 0, step);
    if (stride % (int32_t)step == 0 && has_stride(index, graph.lanes, step, stride))
        return BUILD(Add, BUILD(Mul, lane, wide(stride / (int32_t)step)),
                     wide((int32_t)graph.patterns[index].lanes[0]));
    return BUILD(SExt, load(out.u32, BUILD(GEP2, out.u32, table_of(index), &lane, 1), false), out.u64);
}

static LLVMValueRef displace(const places *where, LLVMValueRef from, LLVMValueRef offset, LLVMValueRef scaled)
{
    if (where->form.scaled)
        from = past(from, BUILD(Mul, BUILD(ZExt, emit_once(where->form.factor), out.u64), scaled));
    return past(from, offset);
}

static LLVMValueRef place_of_lane(const places *where, LLVMValueRef lane, unsigned step)
{
    return displace(where, where->base, look_up(where->form.pattern, lane, step),
                    look_up(where->form.scaled, lane, step));
}

places find_places(const checked_access *each)
{
    places where = {each, .base = BUILD(IntToPtr, emit_once(each->pointer), out.pointer)};
    if (each->offsets && !shape_of(each->offsets, &where.form)) {
        where.offsets = emit_lanes(each->offsets);
    } else if (repeats(where.form.pattern) && repeats(where.form.scaled)) {
        bool is_level = has_stride(where.form.scaled, out.width, 1, 0);
        where.start = place_of_lane(&where, out.first, out.width);
        where.is_adjacent = is_level && has_stride(where.form.pattern, out.width, 1, (int32_t)each->size);
        where.is_one = is_level && has_stride(where.form.pattern, out.width, 1, 0);
    }
    return where;
}

/* An index that was loaded as one of eight adjacent bytes need not pass through a vector. Else returns NULL.
 */
static LLVMValueRef offset_from_byte(value v, unsigned lane)
{
    node made = at(v);
    if (made.op == NODE_PART) {
        LLVMValueRef lanes = emit_lanes(v), loaded = LLVMIsAZExtInst(lanes) ? LLVMGetOperand(lanes, 0) : NULL;
        if (!loaded || !LLVMIsALoadInst(loaded) || LLVMTypeOf(loaded) != vector_of(out.u8, 8))
            return NULL;
        return BUILD(And, BUILD(LShr, BUILD(BitCast, loaded, out.u64), wide(8 * lane)), wide(0xff));
    }
    if (made.op == NODE_OPAQUE)
        return offset_from_byte(made.inputs[0], lane);
    bool scales = (made.op == EMU_LANE_SHIFT_LEFT || made.op == EMU_LANE_MULTIPLY) &&
                  is_constant(made.inputs[1]) && at(made.inputs[1]).number <= 16 &&
                  at(made.inputs[0]).op == NODE_PART;
    LLVMValueRef index = scales ? offset_from_byte(made.inputs[0], lane) : NULL;
    return index ? BUILD(BinOp, made.op == EMU_LANE_MULTIPLY ? LLVMMul : LLVMShl, index,
                         wide(at(made.inputs[1]).number))
                 : NULL;
}

LLVMValueRef place_of(const places *where, LLVMValueRef lane)
{
    if (where->offsets && !LLVMIsConstant(lane))
        return past(where->base, BUILD(ZExt, BUILD(ExtractElement, where->offsets, lane), out.u64));
    if (where->offsets) {
        LLVMValueRef offset =
            where->of->is_store ? NULL : offset_from_byte(where->of->offsets, LLVMConstIntGetZExtValue(lane));
        if (offset)
            return past(where->base, offset);
        /* Two at a time is the fastest way out of a vector. `freeze` keeps LLVM from undoing that. */
        unsigned index = LLVMConstIntGetZExtValue(lane);
        LLVMValueRef pairs = BUILD(Freeze, BUILD(BitCast, where->offsets, vector_of(out.u64, out.width / 2)));
        LLVMValueRef pair = BUILD(Freeze, BUILD(ExtractElement, pairs, word(index / 2)));
        return past(where->base,
                    index % 2 ? BUILD(LShr, pair, wide(32)) : BUILD(And, pair, wide(UINT32_MAX)));
    }
    if (!where->start || !LLVMIsConstant(lane))
        return place_of_lane(where, BUILD(Add, out.first, lane), 1);
    unsigned number = LLVMConstIntGetZExtValue(lane);
    return displace(where, where->start, wide(distance(where->form.pattern, 0, number)),
                    wide(distance(where->form.scaled, 0, number)));
}

LLVMValueRef slice(LLVMValueRef vector, unsigned first, unsigned count)
{
    uint32_t lanes[EMU_MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        lanes[i] = first + i;
    return shuffle(vector, vector, lanes, count);
}

LLVMValueRef concatenate(const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    LLVMValueRef low = concatenate(vectors, count / 2), high = concatenate(vectors + count / 2, count / 2);
    uint32_t lanes[EMU_MAX_LANES];
    unsigned length = 2 * LLVMGetVectorSize(LLVMTypeOf(low));
    for (unsigned i = 0; i < length; i++)
        lanes[i] = i;
    return shuffle(low, high, lanes, length);
}

void transpose(LLVMValueRef rows[4])
{
    uint32_t lanes[2][MAX_WIDTH];
    for (unsigned i = 0; i < 2 * out.width; i++)
        lanes[i / out.width][i % out.width] =
            i % out.width / 4 * 4 + i / out.width * 2 + i % 4 / 2 + i % 2 * out.width;
    for (unsigned round = 0; round < 2; round++) {
        LLVMValueRef before[4];
        memcpy(before, rows, sizeof before);
        for (unsigned i = 0; i < 4; i++)
            rows[i] = shuffle(before[i / 2], before[i / 2 + 2], lanes[i % 2], out.width);
    }
}

LLVMValueRef test_adjacency(const places *where, LLVMBasicBlockRef otherwise)
{
    uint32_t steps[MAX_WIDTH];
    for (unsigned lane = 0; lane < out.width; lane++)
        steps[lane] = lane * where->of->size;
    LLVMValueRef first = BUILD(ExtractElement, where->offsets, word(0));
    LLVMValueRef expected = BUILD(Add, splat(first, out.width), words(steps, out.width));
    LLVMBasicBlockRef adjacent = new_block();
    LLVMBuildCondBr(out.builder, BUILD(IsNull, as_number(BUILD(ICmp, LLVMIntNE, where->offsets, expected))),
                    adjacent, otherwise);
    move_to(adjacent);
    return past(where->base, BUILD(ZExt, first, out.u64));
}
