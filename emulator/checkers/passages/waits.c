#include "emulator/checkers/state.h"

/* A rehearsal starts with full queues, and so learns how many of a real wave's operations can be left. */
#define FULL (CHECK_QUEUE_LENGTH - 1)

void check_wait_begin_rehearsal(check_wave *wave, check_wait_progress *progress)
{
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++) {
        wave->wait.queues[id].issued = FULL;
        progress->completed[id] = -FULL;
    }
}

bool check_wait_rehearse_uses(check_wave *wave, check_wait_leeway *leeway)
{
    bool is_clean = !check_wait_has_finding(wave);
    const emu_instruction *instruction = wave->instruction;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++)
        for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++) {
            uint32_t left = FULL - check_min(wave->wait.queues[id].completed, FULL);
            for (unsigned reg = use->first; reg < use->first + use->count; reg++)
                if (!check_wait_arrives_later(wave, use, id))
                    leeway->left[reg][id] = check_max(leeway->left[reg][id], left);
        }
    return is_clean;
}

void check_wait_rehearse_event(check_wave *wave, check_wait_progress *progress,
                               check_operation *const *operations)
{
    if (wave->site->event == CHECK_EVENT_WAIT)
        check_wait_complete(wave);
    else
        check_wait_issue(wave);
    if (wave->instruction->unit == EMU_UNIT_FLAT_MEMORY)
        check_wait_flat_access(wave, EMU_SPACE_GLOBAL);
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++) {
        check_queue *queue = &wave->wait.queues[id];
        if (progress->issued[id] < (int)queue->issued - FULL)
            operations[id][progress->issued[id]++] = *check_operation_at(queue, queue->issued - 1);
        progress->completed[id] = (int)queue->completed - FULL;
        progress->changed |= (queue->completed != 0) << id;
    }
}

/* Nothing needs to know of a result that arrives within the passage. */
void check_wait_end_rehearsal(const check_wait_progress *end, check_operation *const *operations)
{
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
        for (int i = 0; i < end->completed[id]; i++)
            operations[id][i].result_count = 0;
}

bool check_wait_is_within(const check_wait_wave *wait, const check_wait_leeway *leeway)
{
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++) {
        const check_queue *queue = &wait->queues[id];
        for (uint32_t position = queue->completed; position != queue->issued; position++) {
            const check_operation *operation = &queue->operations[position % CHECK_QUEUE_LENGTH];
            for (unsigned i = 0; i < operation->result_count; i++)
                if (leeway->left[operation->result + i][id] >= queue->issued - position)
                    return false;
        }
    }
    return true;
}

void check_wait_advance(check_wait_wave *wait, const check_wait_progress *from, const check_wait_progress *to,
                        check_operation *const *operations, uint32_t start)
{
    EACH_BIT(id, to->changed) {
        check_queue *queue = &wait->queues[id];
        int next = from ? from->issued[id] : 0, completed = to->completed[id];
        if (queue->issued == queue->completed && completed >= to->issued[id])
            continue;
        check_wait_shorten(wait, queue, next > completed ? next - completed : 0);
        for (next = next > completed ? next : completed; next < to->issued[id]; next++) {
            check_operation *operation = check_operation_at(queue, queue->issued++);
            *operation = operations[id][next];
            operation->time = operations[id][next].time + start;
            check_wait_await(wait, &operations[id][next]);
        }
    }
}
