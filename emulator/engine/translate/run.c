/* A wave's turn: in translated code, with the interpreter for what that hands back. */
#include "emulator/engine/run/launch.h"
#include "emulator/engine/translate/translation.h"

/* A wave whose registers did not suit, or that was refused at once, this often is interpreted for the rest of
 * its turn. */
#define ENTRY_ATTEMPTS 4

/* Returns whether the window now has another mapping. */
static bool move_window(const emu_wave *wave, unsigned index)
{
    emu_thread_cache *cache = wave->cache;
    emu_window *window = &cache->frame.windows[index];
    emu_span span;
    if (!emu_vm_find(wave->gpu, cache->frame.address, &span) || (index % 2 && !span.writable) ||
        (span.address == window->address && span.size == window->size))
        return false;
    *window = (emu_window){span.address, span.size, span.host};
    return true;
}

static void count_failure(const emu_wave *wave)
{
    emu_thread_cache *cache = wave->cache;
    emu_translation *translation = (emu_translation *)wave->translation;
    uint64_t work = cache->work + (EMU_TURN - wave->budget);
    int64_t debt = translation->debt - (int64_t)(work - cache->work_at_failure);
    cache->work_at_failure = work;
    /* Threads may lose one another's changes, which only delays the verdict. */
    if (translation->debt <= EMU_MOST_DEBT)
        translation->debt = (debt > 0 ? debt : 0) + EMU_FAILURE_COST;
    translation->failures[(uint32_t)cache->frame.culprit]++;
    emu_translated.failures++;
}

static uint64_t exec_in_words(const emu_wave *wave)
{
    return (uint64_t)wave->words[EMU_REG_EXEC + 1] << 32 | wave->words[EMU_REG_EXEC];
}

/* Returns false if it stopped the wave. */
static bool call_steps(emu_wave *wave, const emu_step *step, const emu_request_instruction *instruction)
{
    const emu_request_use *end = instruction->uses + instruction->use_count;
    for (const emu_request_use *use = instruction->uses; use < end; use++)
        for (unsigned reg = use->first; reg < EMU_REG_V0 && reg < use->first + use->count; reg++)
            emu_spread_word(wave, reg);
    uint64_t exec = exec_in_words(wave);
    emu_set_scalar_pair(wave, EMU_REG_EXEC, exec);
    emu_set_active(wave, exec);
    while (step)
        step = step->run(wave, step);
    for (const emu_request_use *use = instruction->uses; use < end; use++)
        for (unsigned reg = use->first;
             use->role >= EMU_ROLE_WRITE && reg < EMU_REG_V0 && reg < use->first + use->count; reg++)
            wave->words[reg] = emu_wave_scalar(wave, reg);
    return wave->state != EMU_WAVE_STOPPED;
}

static bool pass_barrier(emu_wave *wave, unsigned barrier)
{
    if (barrier & EMU_BARRIER_SIGNALS)
        emu_wave_arrive_at_barrier(wave);
    if (barrier & EMU_BARRIER_WAITS && wave->barrier_awaited > wave->group->barriers_released)
        wave->state = EMU_WAVE_AT_BARRIER;
    return wave->state != EMU_WAVE_AT_BARRIER;
}

static void show_barrier(emu_wave *wave, const emu_segment *segment)
{
    emu_set_active(wave, exec_in_words(wave));
    emu_observe_before_instruction(wave, wave->translation->description.steps[segment->last]->instruction);
}

static const emu_step *hand_over(emu_wave *wave)
{
    const emu_translation *translation = wave->translation;
    emu_leave_segment(wave, wave->segment);
    return translation->description.steps[emu_image_segments(translation->loaded.image)[wave->segment].first];
}

/* Returns the segment that starts with this step, plus one, or 0 if the wave cannot enter there. */
static uint32_t segment_at(const emu_wave *wave, const emu_translation *translation, const emu_step *step)
{
    /* After a jump that the translator never saw, what it knows of the masks need not hold. */
    return emu_program_count_landings(wave->group->launch->program) == translation->description.landings
               ? (uintptr_t)emu_map_get(&translation->segments, (uintptr_t)step)
               : 0;
}

/*
 * Makes a call or a return as its step does, if it lands in this translation. No register need move: all are
 * up to date where a wave leaves, and nothing is taken for granted where one lands.
 */
static bool jump_within(emu_wave *wave, uint32_t instruction)
{
    const emu_description *description = &wave->translation->description;
    const emu_request_step *call = emu_request_steps(description->request) +
                                   emu_request_instructions(description->request)[instruction].first_step;
    if (call->op != EMU_OP_call)
        return false;
    uint64_t target = 0, back = description->steps[instruction]->immediate;
    for (unsigned half = 0; half < 2; half++) {
        unsigned cell = call->sources[0].cells[half];
        target |= (uint64_t)(cell == EMU_CELL_CONSTANT ? call->sources[0].constants[half] : wave->words[cell])
                  << 32 * half;
    }
    uint32_t segment = segment_at(wave, wave->translation, emu_wave_code_at(wave, target));
    if (!segment)
        return false;
    for (unsigned half = 0; half < 2; half++)
        wave->words[call->results[half]] = back >> 32 * half;
    wave->segment = segment - 1;
    return true;
}

/* Returns the step that the interpreter must go on with, or NULL at the end of the turn. */
static const emu_step *run_segments(emu_wave *wave, uint32_t result)
{
    const emu_translation *translation = wave->translation;
    const emu_segment *segments = emu_image_segments(translation->loaded.image);
    emu_frame *frame = &wave->cache->frame;
    /* A window that is moved twice with no branch in between serves lanes in two mappings. */
    uint32_t moved = 0;
    int32_t moved_at = 0;
    for (;; result = emu_run_segment(wave)) {
        const emu_segment *segment = &segments[wave->segment = result / EMU_EXITS];
        if (result % EMU_EXITS == EMU_EXIT_YIELDED)
            return NULL;
        if (result % EMU_EXITS == EMU_EXIT_FAILED) {
            uint32_t window = frame->culprit >> 32;
            if (!window || (window == moved && wave->budget == moved_at) || !move_window(wave, window - 1)) {
                count_failure(wave);
                return hand_over(wave);
            }
            moved = window;
            moved_at = wave->budget;
        } else if (result % EMU_EXITS == EMU_EXIT_ENDED) {
            wave->state = EMU_WAVE_ENDED;
            return NULL;
        } else if (result % EMU_EXITS == EMU_EXIT_BARRIER) {
            if (!pass_barrier(wave, EMU_BARRIER_SIGNALS | EMU_BARRIER_WAITS))
                return NULL;
        } else if (segment->ending == EMU_ENDS_LEAVING && jump_within(wave, segment->first)) {
            if (--wave->budget <= 0)
                return NULL;
        } else if (result % EMU_EXITS == EMU_EXIT_REFUSED || segment->ending == EMU_ENDS_LEAVING) {
            return hand_over(wave);
        } else {
            const emu_step *steps = translation->calls[wave->segment];
            wave->segment = segment->next;
            if (!steps && translation->passages)
                show_barrier(wave, segment);
            if (steps
                    ? !call_steps(wave, steps,
                                  emu_request_instructions(translation->description.request) + segment->last)
                    : !pass_barrier(wave, segment->barrier))
                return NULL;
        }
    }
}

/* Returns whether the wave is back in translated code, which it tries wherever the steps return. */
static bool interpret(emu_wave *wave, const emu_step *step, bool must_step, unsigned *attempts)
{
    const emu_translation *translation = wave->group->translation;
    for (; step; step = step->run(wave, step), must_step = false) {
        uint32_t segment = *attempts && !must_step ? segment_at(wave, translation, step) : 0;
        if (!segment)
            continue;
        if (emu_enter_segment(wave, translation, segment - 1))
            return true;
        --*attempts;
    }
    return false;
}

void emu_finish_turn(emu_wave *wave, uint32_t result)
{
    unsigned attempts = ENTRY_ATTEMPTS;
    while (interpret(wave, run_segments(wave, result), true, &attempts)) {
        uint32_t entered = wave->segment;
        result = emu_run_segment(wave);
        attempts -= result == entered * EMU_EXITS + EMU_EXIT_REFUSED;
    }
}

bool emu_catch_up(emu_wave *wave)
{
    unsigned attempts = ENTRY_ATTEMPTS;
    return interpret(wave, wave->translation ? hand_over(wave) : wave->resume, false, &attempts);
}
