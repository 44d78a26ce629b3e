/* From memory to a vector of lanes, in as few pieces as their addresses allow. */
#include "emulator/engine/translator/places.h"

/* The host does not see streams in the many short rows of a tile, whose neighbour is likely to be next. */
#define AHEAD 128

static void split_elements(const checked_access *each, LLVMValueRef elements, unsigned lanes,
                           LLVMValueRef *dwords)
{
    for (unsigned dword = 0; dword < dwords_of(each); dword++)
        dwords[dword] = each->size <= 4 ? BUILD(ZExt, elements, vector_of(out.u32, lanes))
                                        : take_half(elements, dword, lanes);
}

static void load_one(const checked_access *each, LLVMValueRef place, LLVMValueRef *dwords)
{
    if (each->size <= 8) {
        split_elements(each, load(element_of(each), place, is_shared(each)), 0, dwords);
        return;
    }
    /* A pointer then comes out of the vector in one piece. */
    LLVMValueRef pairs = load(LLVMVectorType(out.u64, (each->size + 7) / 8), place, is_shared(each));
    for (unsigned dword = 0; dword < dwords_of(each); dword++)
        dwords[dword] = take_half(BUILD(ExtractElement, pairs, word(dword / 2)), dword % 2, 0);
}

static void load_adjacent(const checked_access *each, LLVMValueRef start, LLVMValueRef *dwords)
{
    LLVMTypeRef type = LLVMVectorType(each->size < 4 ? element_of(each) : out.u32, out.width);
    LLVMValueRef vectors[2];
    for (unsigned i = 0; i < dwords_of(each); i++)
        vectors[i] = load(type, past(start, wide(i * 4 * out.width)), is_shared(each));
    split_elements(each, concatenate(vectors, dwords_of(each)), out.width, dwords);
}

static void load_each_lane(const places *where, LLVMValueRef *dwords)
{
    const checked_access *each = where->of;
    if (each->size <= 8) {
        LLVMTypeRef type = each->size < 4 ? out.u32 : element_of(each);
        LLVMValueRef elements = LLVMGetPoison(LLVMVectorType(type, out.width));
        for (unsigned lane = 0; lane < out.width; lane++) {
            LLVMValueRef element = load(element_of(each), place_of(where, wide(lane)), is_shared(each));
            elements = BUILD(InsertElement, elements, BUILD(ZExt, element, type), word(lane));
        }
        split_elements(each, elements, out.width, dwords);
        return;
    }
    /* After twelve bytes, four more may be read. */
    for (unsigned row = 0; row < 4; row++) {
        LLVMValueRef elements[MAX_WIDTH / 4];
        for (unsigned i = 0; i < out.width / 4; i++)
            elements[i] =
                load(LLVMVectorType(out.u32, 4), place_of(where, wide(4 * i + row)), is_shared(each));
        dwords[row] = concatenate(elements, out.width / 4);
    }
    transpose(dwords);
}

/*
 * Lanes that lie close together, as fields of small structures do, are picked from two loads: one at each end
 * of their span. Returns false if those would not cover it.
 */
static bool load_nearby(const places *where, LLVMValueRef *dwords)
{
    const checked_access *each = where->of;
    int32_t size = (int32_t)each->size, least = 0, most = 0;
    if (!where->start || size > 4 || !has_stride(where->form.scaled, out.width, 1, 0))
        return false;
    for (unsigned lane = 0; lane < out.width; lane++) {
        int32_t offset = distance(where->form.pattern, 0, lane);
        if (offset % size)
            return false;
        least = offset < least ? offset : least;
        most = offset > most ? offset : most;
    }
    uint32_t span = (most - least) / size + 1, piece = 1u << (31 - __builtin_clz(span)), chosen[MAX_WIDTH];
    piece /= piece == span && piece * size > 4 * out.width ? 2 : 1;
    if (piece * size > 4 * out.width)
        return false;
    LLVMValueRef ends[2];
    for (unsigned i = 0; i < 2; i++)
        ends[i] = load(LLVMVectorType(element_of(each), piece),
                       past(where->start, wide(least + (int64_t)i * (span - piece) * size)), false);
    for (unsigned lane = 0; lane < out.width; lane++) {
        uint32_t index = (distance(where->form.pattern, 0, lane) - least) / size;
        chosen[lane] = index < piece ? index : index + 2 * piece - span;
    }
    split_elements(each, shuffle(ends[0], ends[1], chosen, out.width), out.width, dwords);
    return true;
}

static void load_either_way(const places *where, LLVMValueRef *dwords)
{
    LLVMValueRef adjacent[2];
    LLVMBasicBlockRef scattered = new_block(), after = new_block();
    load_adjacent(where->of, test_adjacency(where, scattered), adjacent);
    LLVMBasicBlockRef from = here();
    LLVMBuildBr(out.builder, after);
    move_to(scattered);
    load_each_lane(where, dwords);
    LLVMBuildBr(out.builder, after);
    move_to(after);
    for (unsigned dword = 0; dword < dwords_of(where->of); dword++) {
        LLVMValueRef either = BUILD(Phi, LLVMTypeOf(dwords[dword]));
        add_incoming(either, adjacent[dword], from);
        add_incoming(either, dwords[dword], scattered);
        dwords[dword] = either;
    }
}

/* More than one of the host's vectors is copied by way of the aligned 16 bytes that it touches. */
static void load_long(const checked_access *each, LLVMValueRef *dwords)
{
    LLVMValueRef address = emit_once(each->pointer), start = BUILD(And, address, wide(-16));
    LLVMValueRef last = BUILD(And, BUILD(Add, address, wide(each->size - 1)), wide(-16));
    for (unsigned done = 0; done < each->size + 15; done += 16) {
        LLVMValueRef piece = INTRINSIC("umin", BUILD(Add, start, wide(done)), last);
        store(load(LLVMVectorType(out.u32, 4), BUILD(IntToPtr, piece, out.pointer), true),
              past(frame_row(0), wide(done)), false);
    }
    LLVMValueRef copy = past(frame_row(0), BUILD(Sub, address, start));
    for (unsigned dword = 0; dword < dwords_of(each); dword++)
        dwords[dword] = load(out.u32, past(copy, wide(4 * dword)), false);
}

void emit_load(const checked_access *loaded, LLVMValueRef dwords[MAX_DWORDS])
{
    if (loaded->is_scalar && (loaded->size > 4 * out.width || loaded->size == 12)) {
        load_long(loaded, dwords);
        return;
    }
    if (!loaded->offsets) {
        load_one(loaded, BUILD(IntToPtr, emit_once(loaded->pointer), out.pointer), dwords);
        return;
    }
    places where = find_places(loaded);
    if (where.is_one) {
        load_one(loaded, where.start, dwords);
        for (unsigned dword = 0; dword < dwords_of(loaded); dword++)
            dwords[dword] = splat(dwords[dword], out.width);
    } else if (where.is_adjacent && loaded->size <= 8) {
        load_adjacent(loaded, where.start, dwords);
        if (where.form.scaled && !loaded->is_local)
            INTRINSIC("prefetch", past(where.start, wide(AHEAD)), word(0), word(2), word(1));
    } else if (loaded->may_be_adjacent && loaded->size <= 8) {
        load_either_way(&where, dwords);
    } else if (!load_nearby(&where, dwords)) {
        load_each_lane(&where, dwords);
    }
}
