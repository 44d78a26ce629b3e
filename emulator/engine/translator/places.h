/*
 * What loads and stores share, once their addresses have been checked. As in steps/whole.h, each aligned
 * piece of memory that other threads share is one access of the host's.
 */
#ifndef EMULATOR_ENGINE_TRANSLATOR_PLACES_H
#define EMULATOR_ENGINE_TRANSLATOR_PLACES_H

#include "emulator/engine/translator/emit.h"

/* Where the lanes of the vector at hand point. */
typedef struct places {
    const checked_access *of;
    shape form;           /* of the offsets, unless they are scattered */
    LLVMValueRef base;    /* for the wave */
    LLVMValueRef start;   /* for the vector's first lane, if all vectors have the same distances from there */
    LLVMValueRef offsets; /* if scattered */
    bool is_adjacent, is_one;
} places;

unsigned dwords_of(const checked_access *each);
LLVMTypeRef element_of(const checked_access *each);
bool is_shared(const checked_access *each);
int32_t distance(unsigned index, unsigned from, unsigned to);
bool has_stride(unsigned index, unsigned end, unsigned step, int32_t stride);
places find_places(const checked_access *each);
/* `lane` counts from the vector's first. */
LLVMValueRef place_of(const places *where, LLVMValueRef lane);
/* Branches on whether scattered offsets happen to be adjacent, and returns where they start in that case. */
LLVMValueRef test_adjacency(const places *where, LLVMBasicBlockRef otherwise);
LLVMValueRef slice(LLVMValueRef vector, unsigned first, unsigned count);
LLVMValueRef concatenate(const LLVMValueRef *vectors, unsigned count);
/* Transposes four vectors within each four elements, which hosts do fastest. */
void transpose(LLVMValueRef rows[4]);

#endif
