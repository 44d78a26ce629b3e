#include "emulator/checkers/race/folding.h"

static uint64_t actor_of(const check_entry *entry)
{
    return (uint64_t)entry->group * CHECK_MAX_WAVES + entry->wave;
}

/* From one access of a row to the next. */
typedef struct progression {
    unsigned bytes;
    uint64_t actors;
} progression;

static progression progression_of(const check_entry *first, const check_entry *second)
{
    return (progression){check_first_bit(second->bytes) - check_first_bit(first->bytes),
                         actor_of(second) - actor_of(first)};
}

static uint64_t bytes_after(const check_entry *first, unsigned distance)
{
    return distance < CHECK_LINE_BYTES ? first->bytes << distance : 0;
}

/* Whether `later` is all that unfolding makes of `first`, so many steps on. */
static bool follows(const check_entry *first, const check_entry *later, progression step, unsigned count)
{
    check_lane_map a = first->lanes, b = later->lanes;
    int distance = count * step.bytes;
    return later->bytes == bytes_after(first, distance) &&
           actor_of(later) == actor_of(first) + count * step.actors && later->phase == first->phase &&
           later->time == first->time && later->pc == first->pc && later->calls == first->calls &&
           later->unfenced == first->unfenced && later->intent == first->intent &&
           later->phase_fenced == first->phase_fenced && later->informed == first->informed &&
           later->repeated == first->repeated && !later->observed && a.step == b.step &&
           a.stride == b.stride &&
           a.start + distance - b.start == (a.lane == b.lane ? 0 : (int8_t)(a.lane - b.lane) * a.stride) &&
           (a.lane == b.lane || a.step == 1);
}

bool check_entry_fold(check_entry *newest, const check_entry *added)
{
    const check_entry *first = newest->next;
    if (!first || newest->pc != added->pc || first->folded || first->observed || first->lanes.stride < 0 ||
        first->bytes >> check_first_bit(newest->bytes))
        return false;
    progression step = progression_of(first, newest);
    unsigned count = (63 - __builtin_clzll(newest->bytes) - check_first_bit(first->bytes)) / step.bytes + 1;
    if (!follows(first, added, step, count) || !(newest->folded || follows(first, newest, step, 1)))
        return false;
    newest->bytes |= added->bytes;
    return newest->folded = true;
}

void check_line_unfold(check_line *line, check_pool *pool)
{
    for (check_entry **link = &line->entries, *folded; (folded = *link); link = &(*link)->next) {
        if (!folded->folded)
            continue;
        const check_entry *first = *link = folded->next;
        progression step = progression_of(first, folded);
        for (unsigned count = 1; bytes_after(first, count * step.bytes) & folded->bytes; count++) {
            check_entry *entry = check_entry_take(pool);
            uint64_t actor = actor_of(first) + count * step.actors;
            *entry = *first;
            entry->bytes = bytes_after(first, count * step.bytes);
            entry->lanes.start += count * step.bytes;
            entry->group = actor / CHECK_MAX_WAVES;
            entry->wave = actor % CHECK_MAX_WAVES;
            entry->next = *link;
            *link = entry;
        }
        check_entry_free(pool, folded);
    }
}
