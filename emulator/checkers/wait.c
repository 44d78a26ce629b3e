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
    /* Scalar loads return in any order, so only a count of zero tells of any one. */
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
        counting.limited |= (counting.limits[id] < (id == EMU_COUNTER_SCALAR ? 1 : CHECK_QUEUE_LENGTH - 1))
                            << id;
    /* The two results of a paired local load are neighbours. */
    for (unsigned i = 0; i < instruction->use_count; i++)
        if (instruction->uses[i].role >= EMU_ROLE_WRITE) {
            counting.result = counting.result_count ? counting.result : instruction->uses[i].first;
            counting.result_count += instruction->uses[i].count;
        }
    return counting;
}

static void await_result(check_wait_wave *wait, check_operation *operation, const check_counting *counting)
{
    operation->result = counting->result;
    operation->result_count = counting->result_count;
    check_wait_await(wait, operation);
}

void check_wait_deliver(check_wait_wave *wait, check_operation *operation)
{
    if (!operation->result_count)
        return;
    wait->awaited_count--;
    for (unsigned reg = operation->result; reg < operation->result + operation->result_count; reg++)
        if (!--wait->loads[reg])
            check_registers_remove(&wait->awaited, reg);
    operation->result_count = 0;
}

/* An instruction is not issued while its counter is full. */
static void make_room(check_wave *wave, emu_counter id)
{
    unsigned most = id == EMU_COUNTER_LOCAL ? wave->site->counting.most_local : CHECK_QUEUE_LENGTH - 1;
    check_wait_shorten(&wave->wait, &wave->wait.queues[id], most - 1);
}

static inline check_operation *enqueue(check_wave *wave, emu_counter id)
{
    check_queue *queue = &wave->wait.queues[id];
    make_room(wave, id);
    check_operation *operation = check_operation_at(queue, queue->issued++);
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
    check_operation *operation = check_operation_at(queue, queue->issued - 1);
    if (!operation->result_count)
        await_result(&wave->wait, operation, counting);
}

void check_wait_complete(check_wave *wave)
{
    const uint8_t *limits = wave->site->counting.limits;
    EACH_BIT(id, wave->site->counting.limited)
        check_wait_shorten(&wave->wait, &wave->wait.queues[id], limits[id]);
}

void check_wait_end_wave(check_wave *wave)
{
    for (emu_counter id = 0; id < EMU_COUNTER_COUNT; id++)
        check_wait_shorten(&wave->wait, &wave->wait.queues[id], 0);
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
    check_place load = check_earlier(wave, check_operation_at(queue, position)->instruction, lane);
    check_finding finding = {.place = check_here(wave, lane), .other = &load};
    check_tally *tally = check_count(wave->dispatch, CHECK_WAIT, &finding.place, 0, 1);
    if (tally)
        check_report(wave->dispatch, tally, &finding,
                     "%s is %s before its load has been waited for; `%s` would cover it\n"
                     "  used at %s\n  loaded at %s",
                     check_register_name(reg).text, use->role >= EMU_ROLE_WRITE ? "overwritten" : "read",
                     check_wait_needed(wave, id, check_operation_at(queue, position)->time).text,
                     check_place_text(wave->dispatch, &finding.place).text,
                     check_place_text(wave->dispatch, &load).text);
}

bool check_wait_arrives_later(const check_wave *wave, const emu_register_use *use, emu_counter id)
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
        const check_operation *operation = check_operation_at(queue, *position);
        if (reg - operation->result < operation->result_count && !check_wait_arrives_later(wave, use, id))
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
        check_wait_shorten(&wave->wait, queue, id == EMU_COUNTER_SCALAR ? 0 : queue->issued - position - 1);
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

bool check_wait_has_finding(check_wave *wave)
{
    return examine_uses(wave, false);
}
