/*
 * Finds accesses that leave the array, variable or buffer that their pointer is based on, wherever they land.
 * Machine code does not say which that is, so this needs the compiler's facts.
 */
#ifndef EMULATOR_CHECKERS_OBJECTS_H
#define EMULATOR_CHECKERS_OBJECTS_H

#include "emulator/checkers/facts.h"
#include "emulator/checkers/regions.h"

#define CHECK_OBJECT_SLOTS 256

/* An object in this dispatch. One whose size is 0 has no known place. */
typedef struct check_object {
    uint64_t start, size;
    emu_space space;
    const ht_facts_place *place;
} check_object;

typedef struct check_objects_thread {
    const check_function *kernel; /* NULL if there is nothing to check */
    check_object *objects;        /* for each of its places */
    bool second_half;
    /* Where the kernel's own instructions were last found to be right. */
    struct check_object_slot {
        uint64_t key;
        check_extent extent;
    } slots[CHECK_OBJECT_SLOTS];
} check_objects_thread;

typedef struct check_objects_wave {
    struct check_frame {
        const struct check_site *call;
        uint32_t stack_pointer;
    } frames[CHECK_MAX_CALLS];
} check_objects_wave;

void check_objects_begin_thread(check_thread *thread, const check_function *kernel);

/* Before the call at hand is counted. */
void check_objects_enter(check_wave *wave);

/* Whether anything is known of what the access at hand may reach. */
bool check_objects_apply(const check_wave *wave);

/* Gives the object that holds all of the access, or all memory if none is known. False if none holds it. */
bool check_objects_find(const check_wave *wave, const check_access *access, bool second_half,
                        check_extent *extent);

/* Reports the lanes that have left their object, and returns those that lie wholly outside. */
uint64_t check_objects_find_strays(check_wave *wave, const check_access *access);

#endif
