#include "emulator/checkers/race/folding.h"

static uint64_t actor_of(const check_entry *entry)
{
    return (uint64_t)entry->group * CHECK_MAX_WAVES + entry->wave;
}

/* The access that comes `count` after `first`, if the one in `second` comes next. */
static check_entry continued(const check_entry *first, const check_entry *second, unsigned count)
{
    unsigned distance = count * (check_first_bit(second->bytes) - check_first_bit(first->bytes));
    uint64_t actor = actor_of(first) + count * (actor_of(second) - actor_of(first));
    check_entry entry = *first;
    entry.bytes = distance < CHECK_LINE_BYTES ? first->bytes << distance : 0;
    entry.lanes.start += distance;
    entry.group = actor / CHECK_MAX_WAVES;
    entry.wave = actor % CHECK_MAX_WAVES;
    return entry;
}

static bool is_same_access(const check_entry *a, const check_entry *b)
{
    unsigned byte = check_first_bit(a->bytes);
    return a->bytes == b->bytes && actor_of(a) == actor_of(b) && a->phase == b->phase && a->time == b->time &&
           a->pc == b->pc && a->calls == b->calls && a->unfenced == b->unfenced && a->intent == b->intent &&
           a->phase_fenced == b->phase_fenced && a->informed == b->informed && a->repeated == b->repeated &&
           !a->observed && !a->folded && a->lanes.step == b->lanes.step &&
           a->lanes.stride == b->lanes.stride && a->lanes.stride > 0 &&
           (a->lanes.start - b->lanes.start) % a->lanes.stride == 0 &&
           check_lane_at(a->lanes, byte) == check_lane_at(b->lanes, byte);
}

bool check_entry_fold(check_entry *newest, const check_entry *added)
{
    const check_entry *first = newest->next;
    if (!first || first->pc != added->pc || newest->pc != added->pc || newest->bytes & added->bytes)
        return false;
    unsigned period = check_first_bit(newest->bytes) - check_first_bit(first->bytes);
    if (period - 1 >= CHECK_LINE_BYTES / 2 || first->bytes >> check_first_bit(newest->bytes))
        return false;
    check_entry second = continued(first, newest, 1);
    unsigned count = (63 - __builtin_clzll(newest->bytes) - check_first_bit(first->bytes)) / period + 1;
    check_entry next = continued(first, newest, count);
    if ((!newest->folded && (newest->observed || !is_same_access(&second, newest))) ||
        !is_same_access(&next, added))
        return false;
    newest->bytes |= added->bytes;
    return newest->folded = true;
}

void check_line_unfold(check_line *line, check_pool *pool)
{
    for (check_entry **link = &line->entries, *folded; (folded = *link); link = &(*link)->next) {
        if (!folded->folded)
            continue;
        const check_entry *first = folded->next;
        *link = folded->next;
        check_entry entry;
        for (unsigned count = 1; (entry = continued(first, folded, count)).bytes & folded->bytes; count++) {
            entry.next = *link;
            *(*link = check_entry_take(pool)) = entry;
        }
        check_entry_free(pool, folded);
    }
}
