#include "emulator/checkers/race/conflict.h"

#include "emulator/checkers/state.h"
#include "emulator/engine/memory.h"

#include <string.h>

#define LANE_TABLE_BITS 8

/* In a kernel's descriptor: the word and the bit that spread a workgroup over two compute units. */
#define RESOURCE_WORD 48
#define WORKGROUP_PROCESSOR_MODE (1u << 29)

typedef struct side {
    check_place place;
    check_intent intent;
    bool informed;  /* its wave has synchronised with others */
    bool too_early; /* it read local memory that nothing had written */
    uint32_t time;
} side;

typedef enum verdict { NO_RACE, UNDECIDED, RACE } verdict;

static bool is_exchange(check_intent intent)
{
    return intent == CHECK_INTENT_SWAP || intent == CHECK_INTENT_COMPARE_SWAP ||
           intent == CHECK_INTENT_ATOMIC_STORE;
}

static bool is_atomic_load(check_intent intent)
{
    return intent == CHECK_INTENT_GLIMPSE || intent == CHECK_INTENT_SPIN;
}

static const check_site *site_of(const check_wave *wave, const side *access)
{
    return check_site_of(wave, (emu_instruction *)access->place.instruction);
}

/* Whether an atomic access of a scope that includes the other side would have had a mark. */
static bool would_be_marked(const check_wave *wave, const side *access, const side *other)
{
    const emu_dispatch *dispatch = wave->dispatch->view->dispatch;
    if (access->intent == CHECK_INTENT_WRITE && dispatch->chip->cache_controls == EMU_CONTROLS_GLC)
        return false;
    if (access->place.group != other->place.group)
        return true;
    uint32_t resources;
    return access->place.wave != other->place.wave &&
           (dispatch->chip->cache_controls == EMU_CONTROLS_SC ||
            (check_read_word(dispatch, dispatch->kernel_object + RESOURCE_WORD, &resources) &&
             resources & WORKGROUP_PROCESSOR_MODE));
}

static bool lacks_its_mark(const check_wave *wave, emu_space space, const side *access, const side *other)
{
    return space == EMU_SPACE_GLOBAL && !access->place.instruction->coherent &&
           would_be_marked(wave, access, other);
}

static bool is_certainly_plain(const check_wave *wave, emu_space space, const side *access, const side *other)
{
    if (check_intent_is_atomic(access->intent))
        return false;
    const check_site *site = site_of(wave, access);
    ht_facts_atomicity told = check_site_atomicity(site);
    return told ? told != HT_FACTS_ATOMIC : site->plain || lacks_its_mark(wave, space, access, other);
}

/* A store to a word that others exchange is how a lock is released, by a wave that has taken it. */
static bool may_release_lock(const check_wave *wave, emu_space space, const side *store, const side *other)
{
    if (store->place.group != other->place.group && lacks_its_mark(wave, space, store, other))
        return false;
    return store->informed || check_site_atomicity(site_of(wave, store)) != HT_FACTS_PLAIN;
}

/* Whether accesses of these kinds to the same bytes need to be ordered. */
static verdict judge(const check_wave *wave, emu_space space, const side sides[2])
{
    const side *weaker = &sides[sides[1].intent < sides[0].intent], *other = &sides[weaker == sides];
    bool reads = weaker->intent == CHECK_INTENT_READ;
    if (is_atomic_load(other->intent) || other->intent == CHECK_INTENT_READ ||
        (!reads && weaker->intent != CHECK_INTENT_WRITE))
        return NO_RACE;
    if (reads ? other->intent == CHECK_INTENT_COMPARE_SWAP &&
                    check_intent_may_be_guess(wave, (emu_instruction *)weaker->place.instruction)
              : is_exchange(other->intent) && may_release_lock(wave, space, weaker, other))
        return NO_RACE;
    if (reads && check_site_atomicity(site_of(wave, weaker)) == HT_FACTS_ATOMIC) {
        bool too_narrow = weaker->place.group != other->place.group && !weaker->place.instruction->coherent;
        return too_narrow || check_site_atomicity(site_of(wave, other)) == HT_FACTS_PLAIN ? RACE : NO_RACE;
    }
    return weaker->too_early || is_certainly_plain(wave, space, weaker, other) ||
                   is_certainly_plain(wave, space, other, weaker)
               ? RACE
               : UNDECIDED;
}

static const char *intent_name(check_intent intent)
{
    return intent == CHECK_INTENT_READ ? "read" : intent == CHECK_INTENT_WRITE ? "write" : "atomic";
}

static check_text missing_wait(const check_wave *wave, const side *earlier)
{
    bool direct = check_goes_to_local(site_of(wave, earlier));
    const char *what = direct                                 ? "load to local memory"
                       : earlier->intent == CHECK_INTENT_READ ? "read"
                                                              : "store";
    emu_counter counter = direct ? EMU_COUNTER_LOADS : EMU_COUNTER_LOCAL;
    if (earlier->place.wave == wave->index)
        return check_format("; the %s was not waited for; `%s` would cover it", what,
                            check_wait_needed(wave, counter, earlier->time).text);
    return check_format(
        "; the %s was not waited for before the barrier between them; `%s` there would cover it", what,
        check_wait_needed(wave, counter, UINT32_MAX).text);
}

static const char *explanation(check_order order)
{
    return order == CHECK_UNACQUIRED ? "; the reader has no acquire fence of device scope"
           : order == CHECK_UNFENCED ? "; put a barrier or a fence between them, if only the wave's own"
                                     : "";
}

static void report(check_wave *wave, const check_access *access, uint64_t address, const side sides[2],
                   check_order order)
{
    check_kind kind = order == CHECK_UNAWAITED && check_wants(wave, CHECK_WAIT) ? CHECK_WAIT : CHECK_RACE;
    check_dispatch *dispatch = wave->dispatch;
    verdict found = judge(wave, access->space, sides);
    bool undecided =
        order == CHECK_UNFENCED ? !wave->thread->has_facts : found == UNDECIDED && order != CHECK_UNAWAITED;
    if (found == NO_RACE)
        return;
    const check_place *first = &sides[0].place, *second = &sides[1].place;
    uint64_t detail = first->instruction->pc + (access->region ? access->region->start : 0) + undecided +
                      2 * (order == CHECK_UNFENCED);
    check_tally *tally = check_count(dispatch, kind, second, detail, 1);
    if (!tally)
        return;
    check_location location = check_locate(access->space, access->region, address);
    const char *parties = first->group != second->group ? "workgroups"
                          : first->wave != second->wave ? "waves of a workgroup"
                          : order == CHECK_UNAWAITED    ? "accesses of a wave"
                                                        : "work-items of a wave";
    check_finding finding = {.place = *second,
                             .other = first,
                             .symmetric = true,
                             .undecided = undecided,
                             .yields_to_race = order == CHECK_UNFENCED,
                             .buffer = location.buffer,
                             .offset = location.offset};
    check_report(dispatch, tally, &finding, "%s-%s race between %s at %s%s\n  %s at %s\n  %s at %s",
                 intent_name(check_min(sides[0].intent, sides[1].intent)),
                 intent_name(check_max(sides[0].intent, sides[1].intent)), parties, location.text.text,
                 order == CHECK_UNAWAITED ? missing_wait(wave, &sides[0]).text : explanation(order),
                 intent_name(sides[0].intent), check_place_text(dispatch, first).text,
                 intent_name(sides[1].intent), check_place_text(dispatch, second).text);
}

static side earlier_side(const check_wave *wave, const check_entry *entry, unsigned byte)
{
    const emu_instruction *instruction =
        emu_wave_instruction_at(wave->engine, wave->dispatch->view->entry + entry->pc);
    return (side){{instruction, check_calls_numbered(wave->dispatch, entry->calls), entry->group, entry->wave,
                   check_lane_at(entry->lanes, byte)},
                  entry->intent,
                  entry->informed,
                  false,
                  entry->time};
}

static side present_side(const check_wave *wave, unsigned lane, check_intent intent)
{
    return (side){check_here(wave, lane), intent, check_order_is_informed(wave), false, wave->time};
}

static void fetch_data(const check_access *store, unsigned lane, uint32_t data[4])
{
    for (unsigned dword = 0; dword * 4 < store->size; dword++)
        data[dword] = check_values(store, dword)[lane];
}

/* Those of `bytes`, in a line, that the lane's store would leave as they are. */
static uint64_t bytes_kept(const check_access *store, const uint8_t *line_memory, uint64_t line,
                           unsigned lane, uint64_t bytes)
{
    uint32_t data[4] = {0};
    fetch_data(store, lane, data);
    int64_t start = check_address(store, lane) - line * CHECK_LINE_BYTES;
    uint64_t kept = 0;
    for (int64_t i = start < 0 ? -start : 0; i < store->size && start + i < CHECK_LINE_BYTES; i++)
        if (bytes >> (start + i) & 1 && line_memory[start + i] == ((const uint8_t *)data)[i])
            kept |= check_bit(start + i);
    return kept;
}

static const uint8_t *memory_of_line(const check_wave *wave, emu_space space, uint64_t line)
{
    uint64_t address = line * CHECK_LINE_BYTES;
    emu_span span;
    if (space == EMU_SPACE_LOCAL)
        return emu_wave_local_memory(wave->engine) + address;
    return emu_vm_find(wave->dispatch->view->dispatch->gpu, address, &span)
               ? span.host + (address - span.address)
               : NULL;
}

static bool is_being_stored(const check_wave *wave, const check_entry *entry)
{
    for (const check_thread *thread = wave->dispatch->threads; thread; thread = thread->next)
        if (thread != wave->thread && thread->race.storing == check_actor(entry->group, entry->wave))
            return true;
    return false;
}

/* Stores of one value are harmless, whoever wins. Returns the bytes from the first that differs. */
static uint64_t bytes_changed(const check_wave *wave, const check_access *store, const check_piece *piece,
                              const check_entry *earlier)
{
    const uint8_t *memory = memory_of_line(wave, store->space, piece->line);
    if (!memory || is_being_stored(wave, earlier))
        return 0;
    uint64_t bytes = piece->bytes & earlier->bytes;
    for (uint64_t kept = 1; bytes && kept; bytes &= ~kept)
        kept = bytes_kept(store, memory, piece->line, check_lane_at(piece->lanes, check_first_bit(bytes)),
                          bytes);
    return bytes;
}

void check_conflict_examine(check_wave *wave, const check_access *access, const check_piece *piece,
                            const check_entry *earlier, check_order order)
{
    check_intent intent = check_intent_of(wave, access);
    bool both_write = intent == CHECK_INTENT_WRITE && earlier->intent == CHECK_INTENT_WRITE;
    uint64_t bytes = both_write ? bytes_changed(wave, access, piece, earlier) : piece->bytes & earlier->bytes;
    if (!bytes)
        return;
    unsigned byte = check_first_bit(bytes);
    side sides[] = {earlier_side(wave, earlier, byte),
                    present_side(wave, check_lane_at(piece->lanes, byte), intent)};
    sides[0].too_early = access->space == EMU_SPACE_LOCAL && earlier->intent == CHECK_INTENT_READ &&
                         !(wave->group->race.ever_written[piece->line] >> byte & 1);
    report(wave, access, piece->line * CHECK_LINE_BYTES + byte, sides, order);
}

static bool covers(const check_access *access, unsigned lane, uint64_t address)
{
    return lane < CHECK_MAX_LANES && access->lanes >> lane & 1 &&
           address - check_address(access, lane) < access->size;
}

/* The compiler leaves volatile accesses and assembly in their order, and a scalar load is no one lane's. */
static bool may_exchange_freely(const check_wave *wave, const emu_instruction *instruction)
{
    const check_site *site = check_site_of(wave, (emu_instruction *)instruction);
    ht_facts_atomicity told = check_site_atomicity(site);
    return instruction->unit == EMU_UNIT_SCALAR_MEMORY || check_goes_to_local(site) ||
           (wave->thread->has_facts ? told == HT_FACTS_VOLATILE || told == HT_FACTS_UNTOLD
                                    : instruction->coherent);
}

/* A lane of the access that reaches the byte and did not make the earlier access; or -1. */
static int other_lane_at(const check_access *access, const check_piece *piece, const check_entry *earlier,
                         unsigned byte)
{
    uint64_t address = piece->line * CHECK_LINE_BYTES + byte;
    unsigned own = check_lane_at(piece->lanes, byte), before = check_lane_at(earlier->lanes, byte);
    /* Lanes that store to one place have been compared with one another. */
    if (access->kind == EMU_ACCESS_STORE && covers(access, before, address))
        return -1;
    return own != before ? (int)own : covers(access, own + 1, address) ? (int)own + 1 : -1;
}

void check_conflict_within_wave(check_wave *wave, const check_access *access, const check_piece *piece,
                                const check_entry *earlier)
{
    if ((!access->footprint.shared && check_same_lanes(piece->lanes, earlier->lanes)) ||
        (earlier->repeated && access->kind == EMU_ACCESS_LOAD) ||
        may_exchange_freely(wave, wave->instruction))
        return;
    check_intent intent = check_intent_of(wave, access);
    for (uint64_t bytes = piece->bytes & earlier->bytes; bytes;) {
        unsigned byte = check_first_bit(bytes);
        bytes &= ~(check_low_bits(check_min(access->size, 4)) << byte);
        int lane = other_lane_at(access, piece, earlier, byte);
        if (lane < 0)
            continue;
        side sides[] = {earlier_side(wave, earlier, byte), present_side(wave, lane, intent)};
        bool both_write = intent == CHECK_INTENT_WRITE && earlier->intent == CHECK_INTENT_WRITE;
        if (!may_exchange_freely(wave, sides[0].place.instruction) &&
            (!both_write || bytes_changed(wave, access, piece, earlier)))
            report(wave, access, piece->line * CHECK_LINE_BYTES + byte, sides, CHECK_UNFENCED);
        return;
    }
}

static bool is_ascending(const check_footprint *footprint)
{
    for (const check_piece *piece = footprint->pieces + 1; piece < footprint->pieces + footprint->count;
         piece++)
        if (piece->line == piece[-1].line ? (piece->bytes & -piece->bytes) <= piece[-1].bytes
                                          : piece->line < piece[-1].line)
            return false;
    return !footprint->shared;
}

static bool store_the_same(const check_access *store, unsigned lane, unsigned other)
{
    uint32_t data[2][4] = {0};
    fetch_data(store, lane, data[0]);
    fetch_data(store, other, data[1]);
    return memcmp(data[0], data[1], store->size) == 0;
}

int check_conflict_among_lanes(check_wave *wave, const check_access *store)
{
    if (is_ascending(&store->footprint))
        return -1;
    uint8_t table[1 << LANE_TABLE_BITS] = {0}; /* lanes, counted from 1 */
    int repeating = -1;
    EACH_BIT(lane, store->lanes) {
        uint64_t address = check_address(store, lane);
        uint8_t slot = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LANE_TABLE_BITS);
        while (table[slot] && check_address(store, table[slot] - 1) != address)
            slot++;
        if (!table[slot]) {
            table[slot] = lane + 1;
        } else if (store_the_same(store, lane, table[slot] - 1)) {
            repeating = lane;
        } else {
            side sides[] = {present_side(wave, table[slot] - 1, CHECK_INTENT_WRITE),
                            present_side(wave, lane, CHECK_INTENT_WRITE)};
            report(wave, store, address, sides, CHECK_UNORDERED);
            return -1;
        }
    }
    return repeating;
}

void check_conflict_lost_update(check_wave *wave, const check_access *store, unsigned lane,
                                const check_entry *read)
{
    uint64_t address = check_address(store, lane), line = address / CHECK_LINE_BYTES;
    uint64_t bytes = check_low_bits(store->size) << address % CHECK_LINE_BYTES;
    const uint8_t *memory = memory_of_line(wave, store->space, line);
    if (!memory || bytes_kept(store, memory, line, lane, bytes) == bytes)
        return;
    side sides[] = {earlier_side(wave, read, address % CHECK_LINE_BYTES),
                    present_side(wave, lane, CHECK_INTENT_WRITE)};
    EACH_BIT(other, store->lanes & ~check_bit(sides[0].place.lane % CHECK_MAX_LANES))
        if (check_address(store, other) == address)
            sides[1].place.lane = other;
    report(wave, store, address, sides, CHECK_UNORDERED);
}
