/* Decides what each access is to the history, and how thoroughly it is kept. */
#include "emulator/checkers/race/conflict.h"
#include "emulator/checkers/race/pages.h"
#include "emulator/checkers/race/visit.h"
#include "emulator/checkers/state.h"

#include <string.h>

/*
 * An access that finds its line full is compared but not kept. Lines get shorter once a thread's history is
 * large, and again as it outgrows the dispatch's buffers, first where nothing has written.
 */
#define GENEROUS_DEPTH 160
#define THRIFTY_DEPTH 10
#define LAST_DEPTH 1
#define GENEROUS_POOL_BYTES (4 << 20)
#define PERCENT_FOR_READS 90
#define PERCENT_FOR_ALL 155

/* After a thread has read this many pieces, a buffer that nobody has written keeps only each byte's first
 * reader. */
#define CAREFUL_READS 16384

static void announce_store(check_wave *wave)
{
    atomic_store_explicit(&wave->thread->race.storing, check_actor(wave->group->view->index, wave->index),
                          memory_order_relaxed);
    wave->race.unfinished = true;
}

static void begin_write(check_visit *state)
{
    check_wave *wave = state->wave;
    const check_access *access = state->access;
    check_order_stamp(wave, access->space, &state->entry);
    if (check_intent_is_atomic(state->entry.intent)) {
        check_order_release(wave, &state->entry, access->space, check_variables_of(access));
        return;
    }

    int repeating = check_conflict_among_lanes(wave, access);
    state->entry.repeated = repeating >= 0;
    if (repeating >= 0)
        check_visit_lost_update(state, repeating);
    /* It may be a flag, and to forget one would make ordered accesses look like a race. */
    if (access->footprint.lowest == access->footprint.highest && !state->entry.unfenced)
        state->depth_limit = GENEROUS_DEPTH;
    if (access->region)
        announce_store(wave);
}

/* What an atomic read tells the wave depends on the stores before it, so it is taken in once it has happened.
 */
static void watch(check_wave *wave, const check_access *access, bool only_glimpsing)
{
    if (wave->race.watching)
        check_race_finish_watch(wave);
    check_race_thread *thread = &wave->thread->race;
    thread->watched = *access;
    thread->watched.footprint.pieces = memcpy(thread->watched_pieces, access->footprint.pieces,
                                              access->footprint.count * sizeof(check_piece));
    wave->race.unfinished = wave->race.watching = true;
    wave->race.only_glimpsing = only_glimpsing;
}

void check_race_finish_watch(check_wave *wave)
{
    const check_access *watched = &wave->thread->race.watched;
    check_find_flags(wave, watched);
    check_order_learn(wave, check_variables_of(watched), wave->race.only_glimpsing);
    wave->race.watching = false;
}

bool check_race_adds_nothing(const check_access *access)
{
    for (unsigned dword = 0; dword * 4 < access->size; dword++) {
        const uint32_t *operands = check_values(access, dword);
        EACH_BIT(lane, access->lanes)
            if (operands[lane])
                return false;
    }
    return true;
}

static unsigned depth_limit(const check_wave *wave, bool is_unwritten)
{
    if (wave->thread->race.pool.taken < GENEROUS_POOL_BYTES)
        return GENEROUS_DEPTH;
    const check_dispatch *dispatch = wave->dispatch;
    uint64_t buffers = atomic_load_explicit(&dispatch->regions.bytes, memory_order_relaxed);
    return atomic_load_explicit(&dispatch->race.memory, memory_order_relaxed) * 100 <
                   buffers * (is_unwritten ? PERCENT_FOR_READS : PERCENT_FOR_ALL)
               ? THRIFTY_DEPTH
               : LAST_DEPTH;
}

static bool is_first_reader_enough(check_race_thread *thread, const check_region *region, check_intent intent,
                                   unsigned pieces)
{
    return intent == CHECK_INTENT_READ && thread->reads + pieces > CAREFUL_READS &&
           !check_region_is_written(region);
}

/* Waves of a workgroup take turns, so in local memory the first reader mostly stands for the others. */
static void choose_thoroughness(check_visit *state)
{
    check_race_thread *thread = &state->wave->thread->race;
    const check_access *access = state->access;
    check_race_group *group = &state->wave->group->race;
    if (access->region) {
        state->first_is_enough =
            is_first_reader_enough(thread, access->region, state->entry.intent, access->footprint.count);
        thread->reads += access->footprint.count;
        state->depth_limit = depth_limit(state->wave, state->first_is_enough);
        return;
    }
    state->first_is_enough = !state->keeps_readers;
    group->first_line = check_min(group->first_line, access->footprint.lowest / CHECK_LINE_BYTES);
    group->end_line =
        check_max(group->end_line, (access->footprint.highest + access->size - 1) / CHECK_LINE_BYTES + 1);
}

static inline check_entry entry_of(const check_wave *wave, check_intent intent)
{
    return (check_entry){.group = wave->group->view->index,
                         .phase = wave->race.phase,
                         .time = wave->time,
                         .pc = (int32_t)(wave->instruction->pc - wave->dispatch->view->entry),
                         .wave = wave->index,
                         .calls = wave->calls.depth ? check_calls_number(wave) : 0,
                         .intent = intent};
}

bool check_race_add_run(check_wave *wave, check_region *region, const check_run *run, bool stores)
{
    check_race_thread *thread = &wave->thread->race;
    check_entry entry = entry_of(wave, stores ? CHECK_INTENT_WRITE : CHECK_INTENT_READ);
    if (stores) {
        check_order_stamp(wave, EMU_SPACE_GLOBAL, &entry);
        announce_store(wave);
    }
    unsigned pieces = (run->address % CHECK_LINE_BYTES + run->length - 1) / CHECK_LINE_BYTES + 1;
    if (!check_stretch_add(&thread->pool, region, run->address, run->length, &entry, check_run_lanes(run),
                           is_first_reader_enough(thread, region, entry.intent, pieces)))
        return false;
    thread->reads += pieces;
    return true;
}

bool check_race_access(check_wave *wave, const check_access *access)
{
    check_intent intent = check_intent_of(wave, access);
    /* A volatile flag is a race, but the data behind it are not a second one. */
    if (intent == CHECK_INTENT_READ &&
        (wave->instruction->coherent || check_site_atomicity(wave->site) == HT_FACTS_ATOMIC))
        watch(wave, access, wave->instruction->coherent);
    wave->race.fences.last_was_atomic = (intent != CHECK_INTENT_READ && intent != CHECK_INTENT_WRITE) ||
                                        check_site_atomicity(wave->site) == HT_FACTS_ATOMIC;
    bool keeps_readers = intent == CHECK_INTENT_READ && !access->region && !wave->group->barrier.staggered &&
                         atomic_load_explicit(&wave->site->keeps_readers, memory_order_relaxed);
    if (intent == CHECK_INTENT_READ && !keeps_readers && check_is_nothing_new(wave, access, false))
        return true;
    bool returns = access->whole->result != EMU_REG_DISCARD;
    if (intent == CHECK_INTENT_ADDITION && returns && check_race_adds_nothing(access))
        intent = CHECK_INTENT_SPIN;
    if (intent != CHECK_INTENT_READ && returns)
        watch(wave, access, intent == CHECK_INTENT_GLIMPSE);
    if (intent == CHECK_INTENT_GLIMPSE || intent == CHECK_INTENT_SPIN)
        return false;

    check_visit state = {
        .wave = wave,
        .access = access,
        .keeps_readers = keeps_readers,
        .entry = entry_of(wave, intent),
    };
    choose_thoroughness(&state);
    if (intent != CHECK_INTENT_READ)
        begin_write(&state);
    if (!check_intent_is_atomic(intent) || !check_is_nothing_new(wave, access, true))
        check_visit_pieces(&state);
    return false;
}
