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
    uint8_t limited;                   /* a bit for each queue of which that tells anything */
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
    check_registers awaited;
    uint8_t loads[EMU_REG_END]; /* how many are on their way to each register */
    check_queue queues[EMU_COUNTER_COUNT];
} check_wait_wave;

static inline check_operation *check_operation_at(check_queue *queue, uint32_t position)
{
    return &queue->operations[position % CHECK_QUEUE_LENGTH];
}

/* Marks the operation's result as on its way. */
static inline void check_wait_await(check_wait_wave *wait, const check_operation *operation)
{
    wait->awaited_count += operation->result_count != 0;
    for (unsigned reg = operation->result; reg < operation->result + operation->result_count; reg++) {
        wait->loads[reg]++;
        check_registers_add(&wait->awaited, reg);
    }
}

void check_wait_deliver(check_wait_wave *wait, check_operation *operation);

/* Completes all but the newest `limit`. */
static inline void check_wait_shorten(check_wait_wave *wait, check_queue *queue, unsigned limit)
{
    while (wait->awaited_count && queue->issued - queue->completed > limit)
        check_wait_deliver(wait, check_operation_at(queue, queue->completed++));
    queue->completed = queue->issued - check_min(queue->issued - queue->completed, limit);
}

check_counting check_counting_of(const emu_instruction *instruction, const emu_chip *chip);

void check_wait_uses(check_wave *wave);
/* The same, but it reports nothing. */
bool check_wait_has_finding(check_wave *wave);
/* A load may overwrite the result of one that is sure to arrive before it. */
bool check_wait_arrives_later(const check_wave *wave, const emu_register_use *use, emu_counter id);
void check_wait_issue(check_wave *wave);
/* A flat instruction's result comes through the counter of the space that it turns out to reach. */
void check_wait_flat_access(check_wave *wave, emu_space space);
void check_wait_complete(check_wave *wave);
void check_wait_end_wave(check_wave *wave);

/* The wave's operations of this sort from before the returned time are known to be complete. */
uint32_t check_wait_done_before(const check_wave *wave, emu_counter counter);

/* The instruction that waits for the wave's operation of that time. */
check_text check_wait_needed(const check_wave *wave, emu_counter id, uint32_t time);

/* At a barrier: reads of local memory that are still on their way have to be kept in its history. */
void check_wait_mark_lingering(const check_wave *wave);

#endif
