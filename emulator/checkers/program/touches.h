/* The bytes of one buffer that one piece of work has used in one way, and the instructions that did. */
#ifndef EMULATOR_CHECKERS_PROGRAM_TOUCHES_H
#define EMULATOR_CHECKERS_PROGRAM_TOUCHES_H

#include "emulator/checkers/program/manner.h"
#include "emulator/checkers/program/work.h"
#include "emulator/checkers/regions.h"

/* An instruction that outlasts its code. There is one for each instruction and chain of calls. */
typedef struct check_author {
    emu_instruction instruction;
    check_calls calls;
    uint64_t calls_hash;
    struct check_author *next;
} check_author;

typedef struct check_touched_page check_touched_page;

struct check_touch {
    check_region buffer;
    check_manner manner;
    _Atomic uint64_t start, end; /* around all of its bytes */
    check_touched_page *pages;   /* NULL if it has every byte between those */
    uint64_t first_page;
    atomic_size_t layers;
    _Atomic uint64_t value; /* tells whether all that it stored is one word, repeated */
    check_touch *next;
};

/* Each adds to the work, so it needs the lock once that has begun. */
check_touch *check_touch_new(check_work *work, const check_region *buffer, check_manner manner);
void check_touch_new_solid(check_work *work, const check_region *buffer, check_manner manner,
                           uint64_t address, uint64_t size);

/* Any number of threads may add at once. */
void check_touch_add_access(check_touch *touch, const check_wave *wave, const check_access *access);
void check_touch_add_range(check_touch *touch, uint64_t address, uint64_t size);
/* Adds these bytes only if they lie in one page, and join what the instruction at hand has there. */
bool check_touch_extend(check_touch *touch, const check_wave *wave, uint64_t address, uint64_t size);
/* For a store that is added in that way. The values are as in emu_access; NULL if they are not known. */
void check_touch_note_values(check_touch *touch, const uint32_t *values, uint64_t lanes, unsigned size);

/* After the last addition. Returns the memory that it takes. */
size_t check_touch_close(check_touch *touch);
void check_touch_free(check_touch *touch);

/* The first byte that both have, or 0. */
uint64_t check_touches_meet(const check_touch *one, const check_touch *other);
bool check_touch_includes(const check_touch *whole, const check_touch *part);
bool check_touches_store_the_same(const check_touch *one, const check_touch *other);

/* NULL if no instruction did it. */
const check_author *check_touch_author(const check_touch *touch, uint64_t address);

#endif
