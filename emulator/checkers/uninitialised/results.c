#include "emulator/checkers/uninitialised/results.h"

/* Padding follows a member within the alignment of the widest type. */
#define PADDING_BLOCK 16

static uint32_t stored_bits(const check_wave *wave, const check_access *store, unsigned dword, unsigned lane)
{
    uint32_t bits = check_tainted_bits(wave, store->whole->data + dword, lane) >> wave->site->half_shift;
    return bits & check_low_bits(store->size * 8);
}

/* Memory's state is by the byte. One with some defined bits counts as defined, for the sake of bit-fields. */
static unsigned whole_bytes(uint32_t bits)
{
    unsigned bytes = 0;
    for (unsigned byte = 0; byte < 4; byte++)
        bytes |= ((bits >> byte * 8 & 0xff) == 0xff) << byte;
    return bytes;
}

typedef struct survey {
    uint64_t touched;     /* lanes with any undefined bit */
    uint64_t results;     /* lanes in which those cannot be padding */
    uint64_t whole_words; /* lanes with a word that is wholly undefined */
    uint64_t empty;       /* lanes without a defined byte */
    const check_origin *origin;
} survey;

static void survey_dword(const check_wave *wave, const check_access *store, unsigned dword, survey *found,
                         check_undefined *undefined)
{
    unsigned reg = store->whole->data + dword;
    EACH_BIT(lane, check_tainted_lanes(wave, reg) & store->lanes) {
        uint32_t bits = stored_bits(wave, store, dword, lane);
        if (!bits)
            continue;
        const check_origin *origin = check_origin_of(wave, reg);
        /* A word of a structure never starts with padding and goes on with a member. */
        bool starts_word = store->size >= 4 && check_address(store, lane) % 4 == 0;
        bool is_result = origin->computed || origin->excess_of || origin->from_idle_lane ||
                         (bits & 1 && (starts_word ? bits != UINT32_MAX : !whole_bytes(bits)));
        if (!found->origin || (is_result && !found->results))
            found->origin = origin;
        undefined->bytes[lane] = (found->touched >> lane & 1 ? undefined->bytes[lane] : 0) | whole_bytes(bits)
                                                                                                 << dword * 4;
        found->touched |= check_bit(lane);
        found->results |= (uint64_t)is_result << lane;
        found->whole_words |= (uint64_t)(bits == UINT32_MAX) << lane;
        found->empty |= (uint64_t)(undefined->bytes[lane] == check_low_bits(store->size)) << lane;
    }
}

static check_store first_lane_of(const check_wave *wave, const check_access *store)
{
    unsigned lane = check_first_bit(store->lanes);
    return (check_store){check_address(store, lane), wave->instruction, store->size, lane};
}

/* One instruction that goes through an array is copying elements, unless it is memcpy's loop over bytes. */
static bool is_member_before(const check_store *member, const check_store *hole)
{
    return member->lane == hole->lane && member->address < hole->address &&
           member->address + member->size > hole->address / PADDING_BLOCK * PADDING_BLOCK &&
           (member->instruction != hole->instruction || hole->size == 1);
}

static void report_oldest_suspect(check_wave *wave)
{
    check_taint *taint = wave->uninitialised.taint;
    const check_suspect *suspect = &taint->suspects[0];
    check_place place = check_earlier(wave, suspect->store.instruction, suspect->store.lane);
    check_taint_report(wave, &place, check_use_as_result, &suspect->origin, suspect->lanes);
    taint->suspect_count--;
    for (unsigned i = 0; i < taint->suspect_count; i++)
        taint->suspects[i] = taint->suspects[i + 1];
}

/* The compiler may store a structure's pieces in any order, so the verdict waits for the wave's next stores.
 */
static void suspect(check_wave *wave, const check_access *store, const check_origin *origin)
{
    check_uninitialised_wave *state = &wave->uninitialised;
    check_store hole = first_lane_of(wave, store);
    for (unsigned i = 0; i < check_min(state->store_count, CHECK_RECENT_STORES); i++)
        if (is_member_before(&state->stores[i], &hole))
            return;
    if (state->taint->suspect_count == CHECK_MAX_SUSPECTS)
        report_oldest_suspect(wave);
    state->taint->suspects[state->taint->suspect_count++] =
        (check_suspect){hole, *origin, __builtin_popcountll(store->lanes)};
}

static void note_member(check_wave *wave, check_store member)
{
    check_uninitialised_wave *state = &wave->uninitialised;
    state->stores[state->store_count++ % CHECK_RECENT_STORES] = member;
    unsigned kept = 0;
    if (!state->taint)
        return;
    for (unsigned i = 0; i < state->taint->suspect_count; i++)
        if (!is_member_before(&member, &state->taint->suspects[i].store))
            state->taint->suspects[kept++] = state->taint->suspects[i];
    state->taint->suspect_count = kept;
}

void check_results_note_defined(check_wave *wave, check_store store)
{
    if (wave->dispatch->kinds && !wave->thread->lacks_padding)
        note_member(wave, store);
}

void check_uninitialised_end_wave(check_wave *wave, bool finished)
{
    check_taint *taint = wave->uninitialised.taint;
    if (taint && !finished)
        taint->suspect_count = 0;
    while (taint && taint->suspect_count)
        report_oldest_suspect(wave);
}

/* Narrow vectors of three are computed and stored as four. */
static bool is_fourth_element(const check_wave *wave, const check_access *store, const survey *found)
{
    if ((store->size != 4 && store->size != 8) || found->touched != store->lanes || found->origin->excess_of)
        return false;
    uint64_t undefined = 0;
    EACH_BIT(lane, store->lanes)
        for (unsigned dword = 0; dword * 4 < store->size; dword++)
            undefined |= (uint64_t)stored_bits(wave, store, dword, lane) << 32 * dword;
    return !(undefined & check_low_bits(store->size * 8 / 4 * 3));
}

/* Padding is in the same place for every work-item, and comes with members. Returns the lanes that have more.
 */
static uint64_t find_results(check_wave *wave, const check_access *store, const survey *found)
{
    if (wave->thread->lacks_padding)
        return found->touched && is_fourth_element(wave, store, found)
                   ? 0
                   : found->results | found->empty | found->whole_words;
    if (found->empty == store->lanes && !found->results) {
        if (check_address(store, check_first_bit(store->lanes)) % PADDING_BLOCK == 0)
            return store->lanes;
        suspect(wave, store, found->origin);
        return 0;
    }
    note_member(wave, first_lane_of(wave, store));
    if (found->results && is_fourth_element(wave, store, found))
        return 0;
    return found->results | found->empty | (found->touched != store->lanes ? found->whole_words : 0);
}

void check_results_examine(check_wave *wave, const check_access *store, check_undefined *undefined)
{
    survey found = {0};
    for (unsigned dword = 0; wave->uninitialised.taint && dword * 4 < store->size; dword++)
        survey_dword(wave, store, dword, &found, undefined);
    uint64_t results = found.origin && found.origin->excess_of ? found.results : 0;
    if (store->space == EMU_SPACE_GLOBAL && wave->dispatch->kinds)
        results = find_results(wave, store, &found);
    if (results) {
        check_place place = check_here(wave, check_first_bit(results));
        check_taint_report(wave, &place, check_use_as_result, found.origin, __builtin_popcountll(results));
    }
    /* What has been reported counts as written, so that one fault is one finding. */
    undefined->lanes = found.touched & ~results;
    undefined->origin = found.origin;
}
