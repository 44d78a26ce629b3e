#include "emulator/checkers/state.h"
#include "emulator/isa/decode/layout.h"

#include <string.h>

static emu_counter queue_for(const emu_chip *chip, emu_counter counter)
{
    return counter == EMU_COUNTER_STORES && !chip->store_counter ? EMU_COUNTER_LOADS : counter;
}

check_counting check_counting_of(const emu_instruction *instruction, const emu_chip *chip)
{
    unsigned local_bits = emu_layout_of(chip)->local_awaited.width;
    check_counting counting = {.queue = queue_for(chip, instruction->decoded.counter),
                               .most_local =
                                   local_bits ? check_low_bits(local_bits) : CHECK_QUEUE_LENGTH - 1};
    memcpy(counting.limits, instruction->decoded.limits, sizeof counting.limits);
    /* The two results of a paired local load are neighbours. */
    for (unsigned i = 0; i < instruction->use_count; i++)
        if (instruction->uses[i].role >= EMU_ROLE_WRITE) {
            counting.result = counting.result_count ? counting.result : instruction->uses[i].first;
            counting.result_count += instruction->uses[i].count;
        }
    return counting;
}

static check_operation *operation_at(check_queue *queue, uint32_t position)
{
    return &queue->operations[position % CHECK_QUEUE_LENGTH];
}

static void await_result(check_wait_wave *wait, check_operation *operation, const check_counting *counting)
{
    if (wait->is_sure_to_await || !counting->result_count)
        return;
    wait->awaited_count++;
    operation->result = counting->result;
    operation->result_count = counting->result_count;
    for (unsigned reg = counting->result; reg < counting->result + counting->result_count; reg++) {
        wait->loads[reg]++;
        check_registers_add(&wait->awaited, reg);
    }
}

static void deliver_result(check_wait_wave *wait, check_operation *operation)
{
    if (!operation->result_count)
        return;
    wait->awaited_count--;
    for (unsigned reg = operation->result; reg < operation->result + operation->result_count; reg++)
        if (!--wait->loads[reg])
            check_registers_remove(&wait->awaited, reg);
    operation->result_count = 0;
}

static inline void shorten(check_wait_wave *wait, check_queue *queue, unsigned limit)
{
    while (queue->issued - queue->completed > limit)
        deliver_result(wait, operation_at(queue, queue->completed++));
}

/* An instruction is not issued while its counter is full. */
static void make_room(check_wave *wave, emu_counter id)
{
    unsigned most = id == EMU_COUNTER_LOCAL ? wave->site->counting.most_local : CHECK_QUEUE_LENGTH - 1;
    shorten(&wave->wait, &wave->wait.queues[id], most - 1);
}

static check_operation *enqueue(check_wave *wave, emu_counter id)
{
    check_queue *queue = &wave->wait.queues[id];
    make_room(wave, id);
    check_operation *operation = operation_at(queue, queue->issued++);
    *operation = (check_operation){.instruction = wave->instruction, .time = wave->time};
    return operation;
}

void check_wait_issue(check_wave *wave)
{
    const check_counting *counting = &wave->site->counting;
    check_operation *operation = enqueue(wave, counting->queue);
    if (wave->instruction->unit == EMU_UNIT_FLAT_MEMORY)
        enqueue(wave, EMU_COUNTER_LOCAL);
    else
        await_result(&wave->wait, operation, counting);
}

void check_wait_flat_access(check_wave *wave, emu_space space)
{
    const check_counting *counting = &wave->site->counting;
    check_queue *queue = &wave->wait.queues[space == EMU_SPACE_LOCAL ? EMU_COUNTER_LOCAL : counting->queue];
    check_operation *operation = operation_at(queue, queue->issued - 1);
    if (!operation->result_count)
        await_result(&wave->wait, operation, counting);
}

void check_wait_complete(check_wave *wave)
{
    const uint8_t *limits = wave->site->counting.limits;
    /* Scalar loads return in any order, so only a count of zero tells of any one. */
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
        if (id != EMU_COUNTER_SCALAR || !limits[id])
            shorten(&wave->wait, &wave->wait.queues[id], limits[id]);
}

void check_wait_end_wave(check_wave *wave)
{
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
        shorten(&wave->wait, &wave->wait.queues[id], 0);
}

static const emu_chip *chip_of(const check_wave *wave)
{
    return wave->dispatch->view->dispatch->chip;
}

uint32_t check_wait_done_before(const check_wave *wave, emu_counter counter)
{
    const check_queue *queue = &wave->wait.queues[queue_for(chip_of(wave), counter)];
    return queue->completed == queue->issued ? wave->time + 1
                                             : queue->operations[queue->completed % CHECK_QUEUE_LENGTH].time;
}

void check_wait_mark_lingering(const check_wave *wave)
{
    const check_queue *queue = &wave->wait.queues[EMU_COUNTER_LOCAL];
    for (uint32_t position = queue->completed; position != queue->issued; position++) {
        const check_operation *operation = &queue->operations[position % CHECK_QUEUE_LENGTH];
        if (operation->result_count)
            check_site_of(wave, (emu_instruction *)operation->instruction)->keeps_readers = true;
    }
}

check_text check_wait_needed(const check_wave *wave, emu_counter id, uint32_t time)
{
    const check_queue *queue = &wave->wait.queues[id];
    unsigned count = 0;
    for (uint32_t position = queue->completed; id != EMU_COUNTER_SCALAR && position != queue->issued;
         position++)
        count += queue->operations[position % CHECK_QUEUE_LENGTH].time > time;
    if (chip_of(wave)->split_counters)
        return check_format("s_wait_%scnt %u",
                            id == EMU_COUNTER_LOADS   ? "load"
                            : id == EMU_COUNTER_LOCAL ? "ds"
                                                      : "km",
                            count);
    return check_format("s_waitcnt %scnt(%u)", id == EMU_COUNTER_LOADS ? "vm" : "lgkm", count);
}

static void report(check_wave *wave, const emu_register_use *use, unsigned reg, emu_counter id,
                   uint32_t position)
{
    check_queue *queue = &wave->wait.queues[id];
    unsigned lane = check_first_bit(emu_wave_active_lanes(wave->engine));
    check_place load = check_earlier(wave, operation_at(queue, position)->instruction, lane);
    check_finding finding = {.place = check_here(wave, lane), .other = &load};
    check_tally *tally = check_count(wave->dispatch, CHECK_WAIT, &finding.place, 0, 1);
    if (tally)
        check_report(wave->dispatch, tally, &finding,
                     "%s is %s before its load has been waited for; `%s` would cover it\n"
                     "  used at %s\n  loaded at %s",
                     check_register_name(reg).text, use->role >= EMU_ROLE_WRITE ? "overwritten" : "read",
                     check_wait_needed(wave, id, operation_at(queue, position)->time).text,
                     check_place_text(wave->dispatch, &finding.place).text,
                     check_place_text(wave->dispatch, &load).text);
}

/* A load may overwrite the result of one that is sure to arrive before it. */
static bool arrives_later(const check_wave *wave, const emu_register_use *use, emu_counter id)
{
    return use->role >= EMU_ROLE_WRITE && wave->site->event == CHECK_EVENT_MEMORY &&
           id != EMU_COUNTER_SCALAR &&
           (wave->site->counting.queue == id || wave->instruction->unit == EMU_UNIT_FLAT_MEMORY);
}

/* The newest operation in the queue that this use of the register should have waited for. */
static bool find_unawaited(check_wave *wave, const emu_register_use *use, unsigned reg, emu_counter id,
                           uint32_t *position)
{
    check_queue *queue = &wave->wait.queues[id];
    for (*position = queue->issued; (*position)-- != queue->completed;) {
        const check_operation *operation = operation_at(queue, *position);
        if (reg - operation->result < operation->result_count && !arrives_later(wave, use, id))
            return true;
    }
    return false;
}

/* After a finding the wave is treated as if it had waited, so that one missing wait is one finding. */
static bool examine_register(check_wave *wave, const emu_register_use *use, unsigned reg, bool reports)
{
    bool found = false;
    uint32_t position;
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++) {
        check_queue *queue = &wave->wait.queues[id];
        if (!find_unawaited(wave, use, reg, id, &position))
            continue;
        found = true;
        if (reports)
            report(wave, use, reg, id, position);
        shorten(&wave->wait, queue, id == EMU_COUNTER_SCALAR ? 0 : queue->issued - position - 1);
    }
    return found;
}

static bool examine_uses(check_wave *wave, bool reports)
{
    const emu_instruction *instruction = wave->instruction;
    bool found = false;
    if (wave->site->event == CHECK_EVENT_MEMORY)
        make_room(wave, wave->site->counting.queue);
    for (unsigned i = 0; i < instruction->use_count; i++) {
        const emu_register_use *use = &instruction->uses[i];
        for (unsigned reg = check_use_first(wave, use), end = reg + use->count; reg < end; reg++)
            if (check_registers_have(&wave->wait.awaited, reg))
                found |= examine_register(wave, use, reg, reports);
    }
    return found;
}

void check_wait_uses(check_wave *wave)
{
    examine_uses(wave, true);
}

check_wait_rehearsal check_wait_begin_rehearsal(check_wait_leeway *leeway)
{
    check_wait_rehearsal rehearsal = {memset(leeway, 0, sizeof *leeway), {0}};
    memset(rehearsal.left, CHECK_QUEUE_LENGTH, sizeof rehearsal.left);
    return rehearsal;
}

static void note_leeway(const check_wave *wave, check_wait_rehearsal *rehearsal)
{
    const emu_instruction *instruction = wave->instruction;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++)
        for (unsigned reg = use->first; reg < use->first + use->count; reg++)
            for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
                if (!arrives_later(wave, use, id))
                    rehearsal->leeway->left[reg][id] =
                        check_max(rehearsal->leeway->left[reg][id], rehearsal->left[id]);
}

bool check_wait_rehearse(check_wave *wave, check_wait_rehearsal *rehearsal)
{
    bool is_clean = !examine_uses(wave, false);
    note_leeway(wave, rehearsal);
    if (wave->site->event == CHECK_EVENT_WAIT) {
        check_wait_complete(wave);
        const uint8_t *limits = wave->site->counting.limits;
        for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
            if (id != EMU_COUNTER_SCALAR || !limits[id])
                rehearsal->left[id] = check_min(
                    rehearsal->left[id], limits[id] - check_min(limits[id], wave->wait.queues[id].issued));
    } else if (wave->site->event) {
        wave->time++;
        check_wait_issue(wave);
        if (wave->instruction->unit == EMU_UNIT_FLAT_MEMORY)
            check_wait_flat_access(wave, EMU_SPACE_GLOBAL);
    }
    return is_clean;
}

bool check_wait_is_within(const check_wave *wave, const check_wait_leeway *leeway)
{
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++) {
        const check_queue *queue = &wave->wait.queues[id];
        for (uint32_t position = queue->completed; position != queue->issued; position++) {
            const check_operation *operation = &queue->operations[position % CHECK_QUEUE_LENGTH];
            for (unsigned i = 0; i < operation->result_count; i++)
                if (leeway->left[operation->result + i][id] >= queue->issued - position)
                    return false;
        }
    }
    return true;
}

bool check_wait_is_complete(const check_wave *wave, emu_counter id, uint32_t time)
{
    return time < check_wait_done_before(wave, id);
}
