/* From a row to memory, in a loop of its own. */
#include "emulator/engine/translator/places.h"

#include <string.h>

static void store_adjacent(const checked_access *each, LLVMValueRef start, const LLVMValueRef *dwords)
{
    if (each->size <= 4) {
        store(BUILD(Trunc, dwords[0], LLVMVectorType(element_of(each), out.width)), start, false);
        return;
    }
    LLVMValueRef pairs = join_words(dwords[0], dwords[1], out.width);
    for (unsigned i = 0; i < 2; i++)
        store(slice(pairs, i * out.width, out.width), past(start, wide(i * 4 * out.width)), is_shared(each));
}

/* As in steps/move.c, the address says whether the whole eight bytes come first or last. */
static void store_twelve(LLVMValueRef place, LLVMValueRef lane, const LLVMValueRef *dwords)
{
    LLVMValueRef in[3], last = BUILD(IsNotNull, BUILD(And, BUILD(PtrToInt, place, out.u64), wide(7)));
    for (unsigned dword = 0; dword < 3; dword++)
        in[dword] = BUILD(ExtractElement, dwords[dword], lane);
    store(BUILD(Select, last, join_words(in[1], in[2], 0), join_words(in[0], in[1], 0)),
          past(place, BUILD(Select, last, wide(4), wide(0))), true);
    store(BUILD(Select, last, in[0], in[2]), past(place, BUILD(Select, last, wide(0), wide(8))), true);
}

/* Host vectors meet between those pieces only if they start at a multiple of eight. Goes on otherwise. */
static void store_adjacent_twelves(const places *where, const LLVMValueRef *dwords, LLVMBasicBlockRef after)
{
    LLVMBasicBlockRef aligned = new_block(), otherwise = new_block();
    branch_mostly_to(BUILD(IsNull, BUILD(And, BUILD(PtrToInt, where->start, out.u64), wide(7))), aligned,
                     otherwise);
    move_to(aligned);
    LLVMValueRef first = concatenate(dwords, 2),
                 third = concatenate((LLVMValueRef[]){dwords[2], dwords[2]}, 2);
    for (unsigned done = 0; done < 3 * out.width; done += out.width) {
        uint32_t order[MAX_WIDTH];
        for (unsigned i = 0; i < out.width; i++)
            order[i] = (done + i) % 3 * out.width + (done + i) / 3;
        store(shuffle(first, third, order, out.width), past(where->start, wide(4 * done)), true);
    }
    LLVMBuildBr(out.builder, after);
    move_to(otherwise);
}

static void store_lane(const places *where, LLVMValueRef lane, const LLVMValueRef *dwords)
{
    const checked_access *each = where->of;
    if (each->size == 12 && is_shared(each)) {
        store_twelve(place_of(where, lane), lane, dwords);
        return;
    }
    LLVMValueRef element = BUILD(ExtractElement, dwords[0], lane);
    if (each->size <= 4) {
        element = BUILD(Trunc, element, element_of(each));
    } else if (each->size == 8) {
        element = join_words(element, BUILD(ExtractElement, dwords[1], lane), 0);
    } else {
        element = splat(element, dwords_of(each));
        for (unsigned dword = 1; dword < dwords_of(each); dword++)
            element = BUILD(InsertElement, element, BUILD(ExtractElement, dwords[dword], lane), word(dword));
    }
    store(element, place_of(where, lane), is_shared(each));
}

/* In order, so that of two lanes with one address the later wins. */
static void store_each_lane(const places *where, const LLVMValueRef *dwords)
{
    LLVMValueRef rows[4];
    if (where->of->size == 16)
        transpose(memcpy(rows, dwords, sizeof rows));
    for (unsigned lane = 0; lane < out.width; lane++)
        if (where->of->size == 16)
            store(slice(rows[lane % 4], lane - lane % 4, 4), place_of(where, wide(lane)),
                  is_shared(where->of));
        else
            store_lane(where, wide(lane), dwords);
}

static void store_some_lanes(const places *where, LLVMValueRef chosen, const LLVMValueRef *dwords,
                             LLVMBasicBlockRef after)
{
    LLVMBasicBlockRef before = here(), body = new_block();
    LLVMBuildCondBr(out.builder, BUILD(IsNull, chosen), after, body);
    move_to(body);
    LLVMValueRef left = BUILD(Phi, out.u64), rest = BUILD(And, left, BUILD(Sub, left, wide(1)));
    store_lane(where, INTRINSIC("cttz", left, LLVMConstAllOnes(out.bit)), dwords);
    add_incoming(left, chosen, before);
    add_incoming(left, rest, body);
    LLVMBuildCondBr(out.builder, BUILD(IsNull, rest), after, body);
}

/*
 * Local memory has one thread, so lanes that are off may put back what they find, or write to the margin.
 * That spares branches which the host cannot predict. Returns false if they must be left out.
 */
static bool make_idle_lanes_harmless(places *where, LLVMValueRef lanes, LLVMValueRef *dwords)
{
    if (!where->of->is_local)
        return false;
    if (where->offsets)
        where->offsets =
            BUILD(Select, unpack(lanes), where->offsets, splat(word(EMU_MAX_LOCAL_BYTES), out.width));
    else if (where->is_adjacent && where->of->size == 4)
        dwords[0] = BUILD(Select, unpack(lanes), dwords[0], load(LLVMTypeOf(dwords[0]), where->start, true));
    else
        return false;
    return true;
}

void emit_store(const checked_access *stored)
{
    LLVMValueRef lanes = emit_once(stored->lanes), dwords[4];
    lane_loop loop = begin_loop(lanes);
    places where = find_places(stored);
    for (unsigned dword = 0; dword < dwords_of(stored); dword++)
        dwords[dword] = emit_lanes(stored->data[dword]);
    LLVMBasicBlockRef after = new_block();
    if (!equals(stored->lanes, UINT64_MAX >> (64 - graph.lanes)) &&
        !make_idle_lanes_harmless(&where, lanes, dwords)) {
        LLVMValueRef all = wide((1u << out.width) - 1),
                     chosen = BUILD(And, BUILD(LShr, lanes, out.first), all);
        LLVMBasicBlockRef full = new_block(), partial = new_block();
        LLVMBuildCondBr(out.builder, BUILD(ICmp, LLVMIntEQ, chosen, all), full, partial);
        move_to(partial);
        store_some_lanes(&where, chosen, dwords, after);
        move_to(full);
    }
    if (stored->may_be_adjacent && stored->size <= 8) {
        LLVMBasicBlockRef scattered = new_block();
        store_adjacent(stored, test_adjacency(&where, scattered), dwords);
        LLVMBuildBr(out.builder, after);
        move_to(scattered);
    }
    if (where.is_adjacent && stored->size == 12)
        store_adjacent_twelves(&where, dwords, after);
    if (where.is_adjacent && stored->size <= 8)
        store_adjacent(stored, where.start, dwords);
    else
        store_each_lane(&where, dwords);
    LLVMBuildBr(out.builder, after);
    move_to(after);
    end_loop(loop);
}
