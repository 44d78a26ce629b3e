/* Follows what a dispatch does to global memory, for the comparison with other work. */
#ifndef EMULATOR_CHECKERS_PROGRAM_KERNELS_H
#define EMULATOR_CHECKERS_PROGRAM_KERNELS_H

#include "emulator/checkers/footprint.h"

#include <stdatomic.h>

typedef struct check_program_dispatch {
    struct check_work *work; /* NULL if it is not followed */
    uint64_t request;        /* the serial of the call of HIP that made it, or 0 */
    atomic_bool published;   /* the host may have seen it set a flag */
} check_program_dispatch;

typedef struct check_program_wave {
    uint64_t after_release; /* the instruction behind the last wait for stores alone */
    bool fenced;
    bool guessed;
} check_program_wave;

void check_program_begin_dispatch(check_dispatch *dispatch, bool is_runtimes);
void check_program_end_dispatch(check_dispatch *dispatch);

void check_program_fence(check_wave *wave);
void check_program_wait(check_wave *wave);
void check_program_access(check_wave *wave, const check_access *access);

/* To memory of the runtime's, where signals lie. */
void check_program_runtime_access(check_wave *wave, const emu_access *access);

#endif
