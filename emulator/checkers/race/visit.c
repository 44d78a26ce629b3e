#include "emulator/checkers/race/visit.h"

#include "emulator/checkers/race/conflict.h"
#include "emulator/checkers/race/folding.h"
#include "emulator/checkers/race/pages.h"
#include "emulator/checkers/state.h"

/* So many of a line's newest reads stay beside one by other lanes of their wave. */
#define OTHER_LANES_DEPTH 3

static void leave_block(check_visit *state)
{
    if (state->locked)
        check_block_unlock(state->block);
    state->locked = false;
}

static inline check_line *find_line(check_visit *state, uint64_t line)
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

static void lock_line(check_visit *state)
{
    if (state->block && !state->locked) {
        check_block_lock(state->block);
        state->locked = true;
    }
}

/* For whatever looks at the entries of a line, or changes them. */
static check_entry **open_line(check_visit *state, check_line *line)
{
    lock_line(state);
    if (state->block && state->block->folded >> (line - state->block->lines) & 1) {
        state->block->folded &= ~check_bit(line - state->block->lines);
        check_line_unfold(line, &state->wave->thread->race.pool);
    }
    return &line->entries;
}

static void treat_as_flag(check_visit *state, check_entry *store)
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
static void meet_alike(const check_visit *state, const check_piece *piece, check_entry *earlier,
                       check_order order, remainder *rest)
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

static void meet(check_visit *state, const check_piece *piece, check_entry *earlier, remainder *rest)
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

static void meet_all(check_visit *state, const check_piece *piece, check_line *line, remainder *rest)
{
    for (check_entry **link = open_line(state, line), *earlier; (earlier = *link);) {
        if (earlier->bytes & piece->bytes)
            meet(state, piece, earlier, rest);
        if (earlier->bytes) {
            link = &earlier->next;
            rest->depth++;
        } else {
            *link = earlier->next;
            check_entry_free(&state->wave->thread->race.pool, earlier);
        }
    }
    if (state->block)
        state->block->depths[piece->line % CHECK_BLOCK_LINES] = rest->depth;
}

/* Whether a line of the block needs the entry, and takes it. */
static bool has_room(check_visit *state, unsigned index, const check_entry *entry)
{
    check_block *block = state->block;
    check_line *line = &block->lines[index];
    uint64_t earlier = check_mask_get(&line->read) | check_mask_get(&line->written);
    if (block->depths[index] >= 2 && earlier < (entry->bytes & -entry->bytes) &&
        check_entry_fold(line->entries, entry)) {
        block->folded |= check_bit(index);
        return false;
    }
    return block->depths[index] < state->depth_limit && ++block->depths[index];
}

static inline void keep(check_visit *state, const check_piece *piece, check_line *line, uint64_t bytes)
{
    if (!bytes)
        return;
    check_pool *pool = &state->wave->thread->race.pool;
    check_entry *entry = check_entry_take(pool);
    *entry = state->entry;
    entry->bytes = bytes;
    entry->lanes = piece->lanes;
    entry->next = line->entries;
    if (!state->block || has_room(state, piece->line % CHECK_BLOCK_LINES, entry))
        line->entries = entry;
    else
        check_entry_free(pool, entry);
}

static void add_read(check_visit *state, const check_piece *piece, check_line *line)
{
    lock_line(state);
    uint64_t written = check_mask_get(&line->written), settled = check_mask_get(&line->settled);
    uint64_t bytes = piece->bytes & ~(state->keeps_readers ? 0 : settled & ~written),
             read = check_mask_get(&line->read);
    remainder rest = {.to_keep = bytes};
    if (state->first_is_enough && !(bytes & written))
        rest.to_keep &= ~read;
    else if (bytes & (written | read))
        meet_all(state, &(check_piece){piece->line, bytes, piece->lanes}, line, &rest);
    keep(state, piece, line, rest.to_keep);
    check_mask_change(&line->read, 0, bytes);
    check_mask_change(&line->settled, bytes, (state->first_is_enough ? bytes : rest.settled) & ~written);
}

static void add_write(check_visit *state, const check_piece *piece, check_line *line)
{
    lock_line(state);
    remainder rest = {.to_keep = piece->bytes};
    if (piece->bytes & (check_mask_get(&line->written) | check_mask_get(&line->read)))
        meet_all(state, piece, line, &rest);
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
static unsigned add_stretch(check_visit *state, const check_piece *piece)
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
    return check_stretch_add(&state->wave->thread->race.pool, access->region,
                             piece->line * CHECK_LINE_BYTES + start, length, &state->entry, piece->lanes,
                             state->first_is_enough)
               ? count
               : 0;
}

void check_visit_pieces(check_visit *state)
{
    const check_footprint *footprint = &state->access->footprint;
    const check_piece *end = footprint->pieces + footprint->count;
    check_intent intent = state->entry.intent;
    if (state->access->region && check_is_scattered(state->access))
        prefetch_lines(state->access);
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
    leave_block(state);
}

void check_visit_lost_update(check_visit *state, unsigned lane)
{
    uint64_t address = check_address(state->access, lane);
    check_line *line = find_line(state, address / CHECK_LINE_BYTES);
    const check_entry *own = &state->entry;
    for (const check_entry *entry = *open_line(state, line); entry; entry = entry->next)
        if (entry->bytes >> address % CHECK_LINE_BYTES & 1 && entry->intent == CHECK_INTENT_READ &&
            entry->group == own->group && entry->wave == own->wave && entry->phase == own->phase)
            check_conflict_lost_update(state->wave, state->access, lane, entry);
}

void check_find_flags(check_wave *wave, const check_access *access)
{
    check_visit state = {.wave = wave, .access = access};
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

static bool is_settled(const check_wave *wave, const check_region *region, const check_footprint *footprint,
                       bool as_written)
{
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count;
         piece++) {
        const check_block *block = region ? check_block_of(region, piece->line) : NULL;
        if (region && !block)
            return false;
        const check_line *line =
            block ? &block->lines[piece->line % CHECK_BLOCK_LINES] : &wave->group->race.lines[piece->line];
        uint64_t written = check_mask_get(&line->written);
        if (piece->bytes & ~(check_mask_get(&line->settled) & (as_written ? written : ~written)))
            return false;
    }
    return true;
}

bool check_is_nothing_new(const check_wave *wave, const check_access *access, bool is_atomic)
{
    check_footprint cover = check_cover_of(&access->footprint);
    return (cover.count && is_settled(wave, access->region, &cover, is_atomic)) ||
           is_settled(wave, access->region, &access->footprint, is_atomic);
}
