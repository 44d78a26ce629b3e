/* Compares each access with the history of its lines, and adds it there. */
#include "emulator/checkers/race/conflict.h"
#include "emulator/checkers/race/folding.h"
#include "emulator/checkers/race/pages.h"
#include "emulator/checkers/state.h"

#include <string.h>

/*
 * An access that finds its line full is compared but not kept. Lines get shorter once a thread's history is
 * large, and again as it comes near three times the dispatch's buffers, first where nothing has written.
 */
#define GENEROUS_DEPTH 160
#define THRIFTY_DEPTH 10
#define LAST_DEPTH 1
#define GENEROUS_POOL_BYTES (4 << 20)
#define PERCENT_FOR_READS 125
#define PERCENT_FOR_ALL 200

/* After a thread has read this many pieces, a buffer that nobody has written keeps only each byte's first
 * reader. */
#define CAREFUL_READS 16384

/* So many of a line's newest reads stay beside one by other lanes of their wave. */
#define OTHER_LANES_DEPTH 3

/* An access on its way through the history. */
typedef struct visit {
    check_wave *wave;
    const check_access *access;
    check_entry entry;
    bool first_is_enough;
    bool keeps_readers;
    unsigned depth_limit;

    uint64_t block_index; /* of `block`, in global memory */
    check_block *block;
    bool locked;
} visit;

static void leave_block(visit *state)
{
    if (state->locked)
        check_block_unlock(state->block);
    state->locked = false;
}

static inline check_line *find_line(visit *state, uint64_t line)
{
    if (!state->access->region)
        return &state->wave->group->race.lines[line];
    if (!state->block || line / CHECK_BLOCK_LINES != state->block_index) {
        leave_block(state);
        state->block = check_block_of(state->access->region, line);
        if (!state->block)
            state->block = check_block_create(&state->wave->thread->race.pool, state->access->region, line);
        state->block_index = line / CHECK_BLOCK_LINES;
    }
    return &state->block->lines[line % CHECK_BLOCK_LINES];
}

static void lock_line(visit *state)
{
    if (state->block && !state->locked) {
        check_block_lock(state->block);
        state->locked = true;
    }
}

/* For whatever looks at the entries of a line, or changes them. */
static check_entry **open_line(visit *state, check_line *line)
{
    lock_line(state);
    if (state->block && state->block->folded >> (line - state->block->lines) & 1) {
        state->block->folded &= ~check_bit(line - state->block->lines);
        check_line_unfold(line, &state->wave->thread->race.pool);
    }
    return &line->entries;
}

static void treat_as_flag(visit *state, check_entry *store)
{
    if (store->intent != CHECK_INTENT_WRITE)
        return;
    store->observed = true;
    check_order_release(state->wave, store, state->access->space, check_variables_of(state->access));
}

/* What is left of a piece while it meets the line's entries. */
typedef struct remainder {
    uint64_t to_keep, settled;
    unsigned depth; /* the entries that it has met, and that stay */
} remainder;

/* Of two reads, or two atomics, one is enough unless they come from different workgroups. */
static void meet_alike(const visit *state, const check_piece *piece, check_entry *earlier, check_order order,
                       remainder *rest)
{
    uint64_t common = earlier->bytes & rest->to_keep;
    if (order == CHECK_UNFENCED && earlier->intent == CHECK_INTENT_READ && rest->depth < OTHER_LANES_DEPTH &&
        !check_same_lanes(earlier->lanes, piece->lanes))
        return;
    if (order == CHECK_ORDERED || order == CHECK_UNFENCED)
        earlier->bytes &= ~common;
    else if (earlier->group != state->entry.group)
        rest->settled |= common;
    else if (!state->keeps_readers)
        rest->to_keep &= ~common;
}

static void meet(visit *state, const check_piece *piece, check_entry *earlier, remainder *rest)
{
    check_intent intent = state->entry.intent;
    uint64_t address = piece->line * CHECK_LINE_BYTES + check_first_bit(piece->bytes & earlier->bytes);
    bool cached_read = intent == CHECK_INTENT_READ && !state->wave->instruction->coherent;
    check_order order = check_order_of(state->wave, earlier, state->access->space, address, cached_read);
    bool is_atomic = check_intent_is_atomic(intent);
    if (intent == CHECK_INTENT_READ ? earlier->intent == intent
                                    : is_atomic && check_intent_is_atomic(earlier->intent)) {
        meet_alike(state, piece, earlier, order, rest);
        return;
    }
    if (order == CHECK_UNFENCED)
        check_conflict_within_wave(state->wave, state->access, piece, earlier);
    else if (order != CHECK_ORDERED)
        check_conflict_examine(state->wave, state->access, piece, earlier, order);
    if (is_atomic)
        treat_as_flag(state, earlier);
    if (intent != CHECK_INTENT_READ)
        earlier->bytes &= ~piece->bytes;
}

static remainder meet_all(visit *state, const check_piece *piece, check_line *line)
{
    remainder rest = {.to_keep = piece->bytes};
    for (check_entry **link = open_line(state, line), *earlier; (earlier = *link);) {
        if (earlier->bytes & piece->bytes)
            meet(state, piece, earlier, &rest);
        if (earlier->bytes) {
            link = &earlier->next;
            rest.depth++;
        } else {
            *link = earlier->next;
            check_entry_free(&state->wave->thread->race.pool, earlier);
        }
    }
    if (state->block)
        state->block->depths[piece->line % CHECK_BLOCK_LINES] = rest.depth;
    return rest;
}

static inline void keep(visit *state, const check_piece *piece, check_line *line, uint64_t bytes)
{
    if (!bytes)
        return;
    state->entry.bytes = bytes;
    state->entry.lanes = piece->lanes;
    state->entry.next = line->entries;
    if (state->block) {
        uint8_t *depth = &state->block->depths[piece->line % CHECK_BLOCK_LINES];
        if (*depth >= 2 && check_entry_fold(line->entries, &state->entry)) {
            state->block->folded |= check_bit(piece->line % CHECK_BLOCK_LINES);
            return;
        }
        if (*depth >= state->depth_limit)
            return;
        ++*depth;
    }
    *(line->entries = check_entry_take(&state->wave->thread->race.pool)) = state->entry;
}

static void add_read(visit *state, const check_piece *piece, check_line *line)
{
    lock_line(state);
    uint64_t written = check_mask_get(&line->written), settled = check_mask_get(&line->settled);
    uint64_t bytes = piece->bytes & ~(state->keeps_readers ? 0 : settled & ~written),
             read = check_mask_get(&line->read);
    remainder rest = {.to_keep = bytes};
    if (state->first_is_enough && !(bytes & written))
        rest.to_keep &= ~read;
    else if (bytes & (written | read))
        rest = meet_all(state, &(check_piece){piece->line, bytes, piece->lanes}, line);
    keep(state, piece, line, rest.to_keep);
    check_mask_change(&line->read, 0, bytes);
    check_mask_change(&line->settled, bytes, (state->first_is_enough ? bytes : rest.settled) & ~written);
}

static void add_write(visit *state, const check_piece *piece, check_line *line)
{
    lock_line(state);
    remainder rest = {.to_keep = piece->bytes};
    if (piece->bytes & (check_mask_get(&line->written) | check_mask_get(&line->read)))
        rest = meet_all(state, piece, line);
    keep(state, piece, line, rest.to_keep);
    bool settles = state->first_is_enough && check_intent_is_atomic(state->entry.intent);
    check_mask_change(&line->settled, piece->bytes, settles ? piece->bytes : rest.settled);
    check_mask_change(&line->read, piece->bytes, 0);
    check_mask_change(&line->written, 0, piece->bytes);
    if (!state->block)
        state->wave->group->race.ever_written[piece->line] |= piece->bytes;
}

/* Scattered lines all miss the host's caches, and taking a lock would make them do so one by one. */
static void prefetch_lines(const check_access *access)
{
    const check_footprint *footprint = &access->footprint;
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count;
         piece++) {
        const check_block *block = check_block_of(access->region, piece->line);
        if (block) {
            __builtin_prefetch(block);
            __builtin_prefetch(&block->lines[piece->line % CHECK_BLOCK_LINES]);
        }
    }
}

/* Returns how many pieces it took: all of a run's in this page, or one, or none. */
static unsigned add_stretch(visit *state, const check_piece *piece)
{
    const check_access *access = state->access;
    if (!access->region || check_intent_is_atomic(state->entry.intent) || access->footprint.shared ||
        (state->block && piece->line / CHECK_BLOCK_LINES == state->block_index) ||
        !check_is_one_run(piece->bytes))
        return 0;
    unsigned count = check_is_run(access)
                         ? check_min(access->footprint.pieces + access->footprint.count - piece,
                                     CHECK_BLOCK_LINES - piece->line % CHECK_BLOCK_LINES)
                         : 1;
    unsigned start = __builtin_ctzll(piece->bytes);
    unsigned length = count * CHECK_LINE_BYTES - __builtin_clzll(piece[count - 1].bytes) - start;
    state->entry.lanes = piece->lanes;
    return check_stretch_add(&state->wave->thread->race.pool, access->region,
                             piece->line * CHECK_LINE_BYTES + start, length, &state->entry,
                             state->first_is_enough)
               ? count
               : 0;
}

static void add_pieces(visit *state)
{
    const check_footprint *footprint = &state->access->footprint;
    const check_piece *end = footprint->pieces + footprint->count;
    check_intent intent = state->entry.intent;
    for (const check_piece *piece = footprint->pieces; piece < end; piece++) {
        unsigned stretched = add_stretch(state, piece);
        if (stretched) {
            piece += stretched - 1;
            continue;
        }
        check_line *line = find_line(state, piece->line);
        uint64_t settled = check_mask_get(&line->settled), written = check_mask_get(&line->written);
        if (intent != CHECK_INTENT_READ) {
            if (intent == CHECK_INTENT_WRITE || piece->bytes & ~(settled & written))
                add_write(state, piece, line);
        } else if (state->keeps_readers || piece->bytes & ~(settled & ~written)) {
            add_read(state, piece, line);
        }
    }
}

static void look_for_lost_update(visit *state, unsigned lane)
{
    uint64_t address = check_address(state->access, lane);
    check_line *line = find_line(state, address / CHECK_LINE_BYTES);
    const check_entry *own = &state->entry;
    for (const check_entry *entry = *open_line(state, line); entry; entry = entry->next)
        if (entry->bytes >> address % CHECK_LINE_BYTES & 1 && entry->intent == CHECK_INTENT_READ &&
            entry->group == own->group && entry->wave == own->wave && entry->phase == own->phase)
            check_conflict_lost_update(state->wave, state->access, lane, entry);
}

static void announce_store(check_wave *wave)
{
    atomic_store_explicit(&wave->thread->race.storing, check_actor(wave->group->view->index, wave->index),
                          memory_order_relaxed);
    wave->race.unfinished = true;
}

static void begin_write(visit *state)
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
        look_for_lost_update(state, repeating);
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

static void find_flags(check_wave *wave, const check_access *access)
{
    visit state = {.wave = wave, .access = access};
    const check_footprint *footprint = &access->footprint;
    if (access->region && !access->region->written)
        return;
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count;
         piece++) {
        check_line *line = find_line(&state, piece->line);
        if (!(piece->bytes & line->written & ~line->settled))
            continue;
        for (check_entry *entry = *open_line(&state, line); entry; entry = entry->next)
            if (entry->bytes & piece->bytes)
                treat_as_flag(&state, entry);
    }
    leave_block(&state);
}

void check_race_finish_watch(check_wave *wave)
{
    const check_access *watched = &wave->thread->race.watched;
    find_flags(wave, watched);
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
static void choose_thoroughness(visit *state)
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

/* Most reads are of bytes that others have read, and that nobody has written. */
static bool is_nothing_new(const check_wave *wave, const check_access *read)
{
    const check_footprint *footprint = &read->footprint;
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count;
         piece++) {
        const check_block *block = read->region ? check_block_of(read->region, piece->line) : NULL;
        if (read->region && !block)
            return false;
        const check_line *line =
            block ? &block->lines[piece->line % CHECK_BLOCK_LINES] : &wave->group->race.lines[piece->line];
        if (piece->bytes & ~(check_mask_get(&line->settled) & ~check_mask_get(&line->written)))
            return false;
    }
    return true;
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
    entry.lanes = check_run_lanes(run);
    if (stores) {
        check_order_stamp(wave, EMU_SPACE_GLOBAL, &entry);
        announce_store(wave);
    }
    unsigned pieces = (run->address % CHECK_LINE_BYTES + run->length - 1) / CHECK_LINE_BYTES + 1;
    if (!check_stretch_add(&thread->pool, region, run->address, run->length, &entry,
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
    if (intent == CHECK_INTENT_READ && !keeps_readers && is_nothing_new(wave, access))
        return true;
    bool returns = access->whole->result != EMU_REG_DISCARD;
    if (intent == CHECK_INTENT_ADDITION && returns && check_race_adds_nothing(access))
        intent = CHECK_INTENT_SPIN;
    if (intent != CHECK_INTENT_READ && returns)
        watch(wave, access, intent == CHECK_INTENT_GLIMPSE);
    if (intent == CHECK_INTENT_GLIMPSE || intent == CHECK_INTENT_SPIN)
        return false;

    visit state = {
        .wave = wave,
        .access = access,
        .keeps_readers = keeps_readers,
        .entry = entry_of(wave, intent),
    };
    choose_thoroughness(&state);
    if (access->region && check_is_scattered(access))
        prefetch_lines(access);
    if (intent != CHECK_INTENT_READ)
        begin_write(&state);
    add_pieces(&state);
    leave_block(&state);
    return false;
}
