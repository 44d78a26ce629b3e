/* Follows a wave's memory counters, and finds registers that are used before their load has been awaited. */
#ifndef EMULATOR_CHECKERS_WAIT_H
#define EMULATOR_CHECKERS_WAIT_H

#include "emulator/checkers/findings.h"

/* No counter goes above 63, and some not above 15: the wave stalls first. */
#define CHECK_QUEUE_LENGTH 64

/* What an instruction does to the counters. */
typedef struct check_counting {
    uint8_t queue;
    uint8_t most_local; /* the highest count of operations on local memory */
    uint8_t result_count;
    uint16_t result;
    uint8_t limits[EMU_COUNTER_COUNT]; /* how many operations a wait leaves in each queue */
} check_counting;

typedef struct check_operation {
    const emu_instruction *instruction;
    uint32_t time;
    uint16_t result;
    uint8_t result_count;
} check_operation;

/*
 * Operations complete in order within each queue but the scalar one. There is one for each emu_counter,
 * though older chips count local and scalar operations together. Without a counter of their own, stores join
 * the loads.
 */
typedef struct check_queue {
    uint32_t completed, issued;
    check_operation operations[CHECK_QUEUE_LENGTH];
} check_queue;

typedef struct check_wait_wave {
    unsigned awaited_count; /* operations with a result */
    bool is_sure_to_await;  /* the operation at hand, before its result is touched */
    check_registers awaited;
    uint8_t loads[EMU_REG_END]; /* how many are on their way to each register */
    check_queue queues[EMU_COUNTER_COUNT];
} check_wait_wave;

/* For each register, the most operations from before a passage that are left in a queue when it is touched.
 */
typedef struct check_wait_leeway {
    uint8_t left[EMU_REG_END][EMU_COUNTER_COUNT];
} check_wait_leeway;

typedef struct check_wait_rehearsal {
    check_wait_leeway *leeway;
    uint8_t left[EMU_COUNTER_COUNT];
} check_wait_rehearsal;

check_counting check_counting_of(const emu_instruction *instruction, const emu_chip *chip);

void check_wait_uses(check_wave *wave);
void check_wait_issue(check_wave *wave);
/* A flat instruction's result comes through the counter of the space that it turns out to reach. */
void check_wait_flat_access(check_wave *wave, emu_space space);
void check_wait_complete(check_wave *wave);
void check_wait_end_wave(check_wave *wave);

/* A passage is rehearsed on a wave that has done nothing. Each of its instructions gives false if it has a
 * finding. */
check_wait_rehearsal check_wait_begin_rehearsal(check_wait_leeway *leeway);
bool check_wait_rehearse(check_wave *wave, check_wait_rehearsal *rehearsal);
/* Whether all that the wave has on its way arrives before the passage touches it. */
bool check_wait_is_within(const check_wave *wave, const check_wait_leeway *leeway);
bool check_wait_is_complete(const check_wave *wave, emu_counter id, uint32_t time);

/* The wave's operations of this sort from before the returned time are known to be complete. */
uint32_t check_wait_done_before(const check_wave *wave, emu_counter counter);

/* The instruction that waits for the wave's operation of that time. */
check_text check_wait_needed(const check_wave *wave, emu_counter id, uint32_t time);

/* At a barrier: reads of local memory that are still on their way have to be kept in its history. */
void check_wait_mark_lingering(const check_wave *wave);

#endif
