/* What a kernel's full debugging information (-g) says of its arrays and types. */
#ifndef EMULATOR_CHECKERS_SOURCE_DECLARATIONS_H
#define EMULATOR_CHECKERS_SOURCE_DECLARATIONS_H

#include "emulator/checkers/regions.h"

/* Further arrays have only the bounds of their memory. */
#define CHECK_MAX_ARRAYS 32

/* An array in local memory or in the kernel's own frame, or what a `local` argument points to. */
typedef struct check_array {
    check_region region;
    emu_space space;
    uint64_t declaration;
    bool
        is_certain; /* of its place, and that an access which is spelt with its name can be to nothing else */
    bool is_argument; /* then each dispatch gives it its place */
    uint32_t kernarg_offset;
} check_array;

typedef struct check_declarations {
    bool lacks_padding;          /* no type of the source has any */
    uint32_t static_local_bytes; /* an input */
    unsigned array_count;
    check_array arrays[CHECK_MAX_ARRAYS];
} check_declarations;

/* Fills in a structure of zeros, as far as the information goes. */
void check_declarations_read(uint64_t entry, check_declarations *declarations);

/* The declaration that `name` refers to at this instruction, or 0. */
uint64_t check_declaration_in_scope(uint64_t pc, const char *name);

#endif
