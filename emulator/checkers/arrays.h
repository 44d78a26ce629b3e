/*
 * Finds accesses that leave a local or private array, though not its memory. Machine code does not say which
 * array an instruction is meant for, so the source must name it, and the instruction must bear that out.
 */
#ifndef EMULATOR_CHECKERS_ARRAYS_H
#define EMULATOR_CHECKERS_ARRAYS_H

#include "emulator/checkers/source/declarations.h"

/* Each is found when it is first needed, and is 0 until then. Arrays are counted from 1. */
typedef struct check_arrays_site {
    _Atomic uint8_t named;    /* the array that the source names */
    _Atomic uint8_t homes[2]; /* the one that each half of the instruction has been seen in */
    _Atomic uint8_t indexed;  /* whether its address is computed */
} check_arrays_site;

typedef struct check_arrays_thread {
    unsigned spaces; /* a bit for each that has arrays to check */
    bool second_half;
} check_arrays_thread;

/* Gives the arguments among the thread's declarations their places in this dispatch. */
void check_arrays_begin_thread(check_thread *thread);

/* Reports the lanes that have left their array, and returns those that lie wholly outside. */
uint64_t check_arrays_find_strays(check_wave *wave, const check_access *access);

#endif
