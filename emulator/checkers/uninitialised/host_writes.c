#include "emulator/checkers/uninitialised/host_writes.h"

#include "emulator/base/process.h"
#include "emulator/checkers/regions.h"
#include "emulator/machine/announce.h"
#include "emulator/machine/driver/allocations.h"

#define WORD 4
#define WORD_BYTES 0xf
#define PAGE_BYTES 4096
#define MAX_BYTES (UINT64_C(64) << 20)
/* In a larger buffer, data could equal the pattern by chance in one word, but not in two together. */
#define MAX_BYTES_FOR_LONE_WORDS (64 << 10)
/* More than the two ends of a string: the host writes single bytes here, and one may equal the pattern's. */
#define MANY_PARTIAL_WORDS 3

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static emu_range_table patterned; /* of check_definedness, held */

EMU_AFTER_FORK(forget_patterns)
{
    pthread_mutex_init(&lock, NULL);
    patterned = (emu_range_table){0};
}

static uint64_t start_of(const check_definedness *memory)
{
    return memory->first_line * CHECK_LINE_BYTES;
}

/* No byte is text, a small number or -1. */
static uint32_t pattern_at(const check_definedness *memory, uint64_t address)
{
    uint64_t mixed = (address - start_of(memory) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t bits = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32;
    return (bits & 0x7d7d7d7d) | 0x80808080;
}

static _Atomic uint32_t *word_at(uint64_t address)
{
    return (_Atomic uint32_t *)address;
}

static uint32_t change_at(const check_definedness *memory, uint64_t address)
{
    return atomic_load_explicit(word_at(address), memory_order_relaxed) ^ pattern_at(memory, address);
}

static bool has_partial_words(const check_definedness *memory, uint64_t address)
{
    uint64_t page = address / PAGE_BYTES * PAGE_BYTES, end = check_min(page + PAGE_BYTES, memory->end);
    unsigned count = 0;
    for (uint64_t word = check_max(page, start_of(memory)); word + WORD <= end; word += WORD) {
        uint32_t change = change_at(memory, word);
        unsigned defined = check_bits_get(memory->lines, word - start_of(memory), WORD);
        bool by_kernel = defined && defined != WORD_BYTES;
        count += change && !(change >> 16 && change << 16) && !by_kernel;
    }
    return count >= MANY_PARTIAL_WORDS;
}

/* What has_partial_words said last. */
typedef struct page_verdict {
    uint64_t page;
    bool partial;
} page_verdict;

static bool is_unwritten(const check_definedness *memory, uint64_t address, page_verdict *last)
{
    if (address + WORD > memory->end || change_at(memory, address))
        return false;
    bool inside = address > start_of(memory) && address + 2 * WORD <= memory->end;
    if (inside && memory->end - start_of(memory) > MAX_BYTES_FOR_LONE_WORDS &&
        change_at(memory, address - WORD) && change_at(memory, address + WORD))
        return false;
    if (last->page != address / PAGE_BYTES)
        *last = (page_verdict){address / PAGE_BYTES, has_partial_words(memory, address)};
    return !last->partial;
}

/* A word that is read only in part counts as written, since one byte may equal the pattern's. */
static void refresh_line(check_definedness *memory, uint64_t line, uint64_t bytes, page_verdict *last)
{
    _Atomic uint64_t *defined = &memory->lines[line - memory->first_line];
    uint64_t doubtful = bytes & ~*defined, written = 0;
    for (unsigned byte = 0; doubtful && byte < CHECK_LINE_BYTES; byte += WORD)
        if (doubtful >> byte & WORD_BYTES && ((bytes >> byte & WORD_BYTES) != WORD_BYTES ||
                                              !is_unwritten(memory, line * CHECK_LINE_BYTES + byte, last)))
            written |= (uint64_t)WORD_BYTES << byte;
    if (written)
        *defined |= written;
}

void check_host_memory_refresh(check_definedness *memory, uint64_t address, uint64_t size)
{
    EMU_LOCK(&lock);
    page_verdict last = {0};
    uint64_t end = check_min(address + size, memory->end);
    for (uint64_t line = address / CHECK_LINE_BYTES; memory->patterned && line * CHECK_LINE_BYTES < end;
         line++)
        refresh_line(memory, line, check_bytes_between(line, address, end), &last);
}

static void clear_word(const check_definedness *memory, uint64_t address)
{
    uint32_t pattern = pattern_at(memory, address);
    atomic_compare_exchange_strong(word_at(address), &pattern, 0);
}

uint64_t check_host_memory_access(const check_access *access)
{
    check_definedness *memory = access->region ? access->region->definedness : NULL;
    if (!memory || !memory->patterned)
        return 0;
    if (access->kind != EMU_ACCESS_LOAD && !atomic_load_explicit(&memory->has_results, memory_order_relaxed))
        memory->has_results = true;
    if (access->kind == EMU_ACCESS_STORE)
        return 0;
    const check_footprint *footprint = &access->footprint;
    page_verdict last = {0};
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count; piece++)
        refresh_line(memory, piece->line, piece->bytes, &last);
    uint64_t blank = 0;
    EACH_BIT(lane, last.page ? access->lanes : 0) {
        uint64_t address = check_address(access, lane);
        if (check_bits_get(memory->lines, address - start_of(memory), access->size))
            continue;
        blank |= check_bit(lane);
        for (unsigned done = 0; access->kind == EMU_ACCESS_ATOMIC && done < access->size; done += WORD)
            clear_word(memory, address / WORD * WORD + done);
    }
    return access->kind == EMU_ACCESS_LOAD ? blank : 0;
}

void check_host_memory_allocated(uint64_t address, uint64_t size)
{
    if (!(check_kinds_selected() & 1u << CHECK_UNINITIALISED) || size > MAX_BYTES ||
        address % CHECK_LINE_BYTES)
        return;
    check_definedness_add(address, size);
    check_definedness *memory = check_definedness_hold(address);
    if (!memory)
        return;
    for (uint64_t word = address; word + WORD <= memory->end; word += WORD)
        atomic_store_explicit(word_at(word), pattern_at(memory, word), memory_order_relaxed);
    EMU_LOCK(&lock);
    memory->patterned = emu_ranges_insert(&patterned, address, size, memory);
    if (!memory->patterned)
        check_definedness_drop(memory);
}

/* The GPU may have written some bytes of a word, and the host none. */
static void clear_rest(const check_definedness *memory, uint64_t address, unsigned defined)
{
    uint32_t rest = ~(((defined * 0x204081) & 0x1010101) * 0xff), value = *word_at(address);
    if (!((value ^ pattern_at(memory, address)) & rest))
        atomic_compare_exchange_strong(word_at(address), &value, value & ~rest);
}

static void clear_all(check_definedness *memory)
{
    page_verdict last = {0};
    for (uint64_t word = start_of(memory); word + WORD <= memory->end; word += WORD) {
        unsigned defined = check_bits_get(memory->lines, word - start_of(memory), WORD);
        if (defined ? defined != WORD_BYTES : is_unwritten(memory, word, &last))
            clear_rest(memory, word, defined);
    }
    for (uint64_t line = memory->first_line; line * CHECK_LINE_BYTES < memory->end; line++)
        memory->lines[line - memory->first_line] = UINT64_MAX;
}

static void let_go(size_t index)
{
    check_definedness *memory = patterned.ranges[index].item;
    memory->patterned = false;
    emu_ranges_remove(&patterned, index);
    check_definedness_drop(memory);
}

void check_host_memory_hand_over(void)
{
    EMU_LOCK(&lock);
    for (size_t i = patterned.count; i-- > 0;) {
        check_definedness *memory = patterned.ranges[i].item;
        if (memory->has_results) {
            clear_all(memory);
            let_go(i);
        }
    }
}

static void on_freed(const emu_allocation *allocation)
{
    EMU_LOCK(&lock);
    if (emu_ranges_find(&patterned, allocation->address))
        let_go(emu_ranges_search(&patterned, allocation->address));
}

__attribute__((constructor)) static void listen_to_frees(void)
{
    static emu_subscriber subscriber = {.freed = on_freed};
    emu_subscribe(&subscriber);
}
