/* From the plan to LLVM's IR. A loop over a wave's lanes takes as many at a time as the host's vectors have.
 */
#ifndef EMULATOR_ENGINE_TRANSLATOR_EMIT_H
#define EMULATOR_ENGINE_TRANSLATOR_EMIT_H

#include "emulator/engine/translator/plan.h"

#include <llvm-c/Core.h>

#define MAX_WIDTH 16
#define MAX_DWORDS 16

typedef struct emitted {
    LLVMValueRef once;   /* an early or late node's value */
    LLVMValueRef spread; /* any node's vector, in the loop numbered `loop` */
    unsigned loop;
    bool needed;
    LLVMValueRef *parts;  /* of a load */
    LLVMValueRef kept_in; /* a row that holds it */
    LLVMValueRef maxima;  /* after the loop, for each place in the vector */
} emitted;

extern struct output {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef bit, u8, u32, u64, f32, f64, pointer;
    unsigned width;     /* lanes at a time: those of one of the host's vectors, or of two */
    bool has_mask_type; /* it has registers of one bit for each lane */

    LLVMValueRef function, wave, frame;
    LLVMValueRef *tables; /* of the patterns */
    emitted *nodes;
    LLVMValueRef first; /* the lane that the loop is at, as a u64 */
    unsigned loop;
} out;

#define EACH_INSTRUCTION(each, block) \
    for (LLVMValueRef each = LLVMGetFirstInstruction(block); (each); (each) = LLVMGetNextInstruction(each))

#define BUILD(what, ...) LLVMBuild##what(out.builder, __VA_ARGS__, "")

/* ir.c: small pieces. Where they take a number of lanes, 0 stands for no vector. */
void begin_ir(void);
LLVMTypeRef vector_of(LLVMTypeRef element, unsigned lanes);
LLVMValueRef splat(LLVMValueRef scalar, unsigned lanes);
LLVMValueRef word(uint32_t number);
LLVMValueRef wide(uint64_t number);
LLVMValueRef words(const uint32_t *numbers, unsigned count);
LLVMValueRef shuffle(LLVMValueRef a, LLVMValueRef b, const uint32_t *lanes, unsigned count);
/* The name has a dot at its end, and the first argument's type chooses among its forms. */
LLVMValueRef call_intrinsic(const char *name, LLVMValueRef *arguments, unsigned count);
#define INTRINSIC(name, ...) \
    call_intrinsic("llvm." name ".", (LLVMValueRef[]){__VA_ARGS__}, \
                   sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

LLVMValueRef past(LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef load(LLVMTypeRef type, LLVMValueRef pointer, bool whole);
void store(LLVMValueRef stored, LLVMValueRef pointer, bool whole);
LLVMValueRef wave_word(unsigned index);
LLVMValueRef wave_row(unsigned reg);
LLVMValueRef frame_row(unsigned index);
/* These two are for the lanes that the loop is at. */
LLVMValueRef load_lanes(LLVMValueRef row);
void store_lanes(LLVMValueRef stored, LLVMValueRef row);
LLVMValueRef table_of(unsigned index);
/* A vector of bits as a u64. */
LLVMValueRef as_number(LLVMValueRef bits);

LLVMBasicBlockRef new_block(void);
LLVMBasicBlockRef here(void);
void move_to(LLVMBasicBlockRef block);
void branch_mostly_to(LLVMValueRef condition, LLVMBasicBlockRef usual, LLVMBasicBlockRef rare);
void add_incoming(LLVMValueRef phi, LLVMValueRef incoming, LLVMBasicBlockRef from);

typedef struct lane_loop {
    LLVMBasicBlockRef before, body;
    LLVMValueRef
        left; /* a bit at the first lane of each vector that is still to do; NULL if all are done in turn */
    LLVMValueRef end; /* if set, no vector from this lane on is */
} lane_loop;

/* Runs at least once, and for each vector that has a lane of the u64. If that is a constant, for all. */
lane_loop begin_loop(LLVMValueRef lanes);
void end_loop(lane_loop loop);
/* Call it first thing in the loop. Returns a phi that starts from zero. */
LLVMValueRef begin_total(lane_loop loop, LLVMTypeRef type);
LLVMValueRef add_to_mask(LLVMValueRef mask, LLVMValueRef bits);

/* operations.c */
LLVMTypeRef type_of(emu_type type, unsigned lanes);
LLVMValueRef join_words(LLVMValueRef low, LLVMValueRef high, unsigned lanes);
LLVMValueRef take_half(LLVMValueRef pairs, unsigned which, unsigned lanes);
LLVMValueRef emit_operation(const node *made, const LLVMValueRef *in, unsigned lanes);

/* values.c. Each emits what the node needs. An early ASSUME must have been emitted already. */
LLVMValueRef emit_once(value v);
LLVMValueRef emit_lanes(value v);
/* The bits of a u64 for the lanes that the loop is at. */
LLVMValueRef unpack(LLVMValueRef mask);

/* loads.c. Gives the load's dwords. Outside a loop, they are no vectors. */
void emit_load(const checked_access *loaded, LLVMValueRef dwords[MAX_DWORDS]);
/* stores.c */
void emit_store(const checked_access *stored);

/* What the loop over the lanes leaves in memory. */
typedef struct output_row {
    value source, old;
    LLVMValueRef row;
    LLVMValueRef backup;          /* for a segment that may fail once the row has changed */
    const checked_access *direct; /* the only store that it is for, and which `row` may be the place of */
} output_row;

typedef struct loop_work {
    output_row *rows;
    uint32_t row_count;
    value *masks;
    uint32_t mask_count;
    value *maxima;
    uint32_t maximum_count;
    unsigned frame_rows;
} loop_work;

/* showing.c */
bool is_shown(const segment *each);
/* Then a refusal must undo the loop. */
bool is_shown_after_loop(const segment *each);
void find_shown_values(const segment *each);
void add_shown_rows(const segment *each, loop_work *work);
/* Gives whether the observer lets the segment go on. */
LLVMValueRef emit_entering(const segment *each);
void emit_continuing(const segment *each, const checked_access *stored);

/* walking.c. Goes to `after` once the loop has ended, and otherwise goes on, having had no effect. */
void emit_walk(const segment *loop, LLVMBasicBlockRef after);

/* segments.c. Adds the function, whose type is emu_host_code. */
void emit_kernel(void);
LLVMValueRef emit_check(node guard);
/* Returns what is left. */
LLVMValueRef spend_budget(LLVMValueRef cost);

/* machine.c. Returns the code, which is ready to run at any address that is a multiple of a page. */
void choose_machine(const char *simd);
uint8_t *compile_module(size_t *size, size_t *entry);

/* link.c. The same, from an ELF object that defines one function. */
uint8_t *link_object(const uint8_t *object, size_t *size, size_t *entry);

#endif
