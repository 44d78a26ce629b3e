#include "emulator/checkers/program/touches.h"

#include "emulator/checkers/state.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_LINES 64
#define PAGE_BYTES ((uint64_t)PAGE_LINES * CHECK_LINE_BYTES)
/* The last also takes the bytes of any further instruction. */
#define MAX_LAYERS 8
#define AUTHOR_SLOTS 4096

/* In a touch's `value`, above the word. */
#define ONE_VALUE (UINT64_C(1) << 32)
#define MANY_VALUES UINT64_MAX

/* A line has a layer for each instruction that was the first at some of its bytes. */
typedef struct check_layer {
    struct {
        _Atomic uint64_t bytes;
        const check_author *_Atomic author;
    } lines[PAGE_LINES];
    struct check_layer *_Atomic next;
} check_layer;

typedef struct page_range {
    _Alignas(uint32_t) uint16_t start;
    uint16_t end;
} page_range;

/* Its bytes are those of the range, which is all that most pages need, and those of the layers. */
struct check_touched_page {
    _Atomic page_range range;
    const check_author *_Atomic author; /* the range's */
    check_layer *_Atomic layers;
};

static const check_author *find_author(const check_wave *wave)
{
    static check_author *_Atomic slots[AUTHOR_SLOTS];
    const emu_instruction *instruction = wave->instruction;
    uint64_t calls_hash = wave->calls.depth ? check_calls_hash(&wave->calls) : 0;
    check_author *_Atomic *slot = &slots[(instruction->pc / 4 + (calls_hash >> 32)) % AUTHOR_SLOTS];
    for (const check_author *known = *slot; known; known = known->next)
        if (known->instruction.pc == instruction->pc && known->calls_hash == calls_hash &&
            memcmp(known->instruction.bytes, instruction->bytes, sizeof instruction->bytes) == 0)
            return known;
    check_author *author = check_allocate_zeroed(sizeof *author);
    author->instruction =
        (emu_instruction){.pc = instruction->pc, .chip = instruction->chip, .lanes = instruction->lanes};
    memcpy(author->instruction.bytes, instruction->bytes, sizeof instruction->bytes);
    author->calls = wave->calls;
    author->calls_hash = calls_hash;
    author->next = *slot;
    while (!atomic_compare_exchange_weak(slot, &author->next, author))
        continue;
    return author;
}

static const check_author *author_of(const check_wave *wave)
{
    if (wave->calls.depth)
        return find_author(wave);
    const check_author *author = atomic_load_explicit(&wave->site->author, memory_order_acquire);
    if (!author) {
        author = find_author(wave);
        atomic_store_explicit(&wave->site->author, author, memory_order_release);
    }
    return author;
}

static check_touch *link_new(check_work *work, const check_region *buffer, check_manner manner)
{
    check_touch *touch = check_allocate_zeroed(sizeof *touch);
    touch->buffer = (check_region){
        .start = buffer->start, .size = buffer->size, .serial = buffer->serial, .memory = buffer->memory};
    memcpy(touch->buffer.name, buffer->name, sizeof buffer->name);
    touch->manner = manner;
    touch->next = work->touches;
    return work->touches = touch;
}

check_touch *check_touch_new(check_work *work, const check_region *buffer, check_manner manner)
{
    check_touch *touch = link_new(work, buffer, manner);
    touch->start = UINT64_MAX;
    touch->first_page = buffer->start / PAGE_BYTES;
    touch->pages = check_allocate_zeroed((buffer->size / PAGE_BYTES + 2) * sizeof *touch->pages);
    return touch;
}

void check_touch_new_solid(check_work *work, const check_region *buffer, check_manner manner,
                           uint64_t address, uint64_t size)
{
    check_touch *touch = link_new(work, buffer, manner);
    touch->start = address;
    touch->end = address + size;
}

/* By whole pages, so that the threads of a dispatch seldom write here. */
static void widen(check_touch *touch, uint64_t page)
{
    uint64_t start = page * PAGE_BYTES, end = start + PAGE_BYTES;
    for (uint64_t old = touch->start;
         start < old && !atomic_compare_exchange_weak(&touch->start, &old, start);)
        continue;
    for (uint64_t old = touch->end; end > old && !atomic_compare_exchange_weak(&touch->end, &old, end);)
        continue;
}

static check_touched_page *page_at(const check_touch *touch, uint64_t line)
{
    return &touch->pages[line / PAGE_LINES - touch->first_page];
}

static page_range range_of(const check_touched_page *page)
{
    return atomic_load_explicit(&page->range, memory_order_relaxed);
}

static inline uint64_t bytes_missing(const check_touched_page *page, uint64_t line, uint64_t bytes)
{
    page_range range = range_of(page);
    bytes &= ~check_bytes_between(line % PAGE_LINES, range.start, range.end);
    for (const check_layer *layer = atomic_load_explicit(&page->layers, memory_order_acquire); layer && bytes;
         layer = atomic_load_explicit(&layer->next, memory_order_acquire))
        bytes &= ~atomic_load_explicit(&layer->lines[line % PAGE_LINES].bytes, memory_order_relaxed);
    return bytes;
}

bool check_touch_extend(check_touch *touch, const check_wave *wave, uint64_t address, uint64_t size)
{
    check_touched_page *page = page_at(touch, address / CHECK_LINE_BYTES);
    uint64_t start = address % PAGE_BYTES, end = start + size;
    page_range range = range_of(page);
    if (start >= range.start && end <= range.end)
        return true;
    if (end > PAGE_BYTES || (range.end && (start > range.end || end < range.start)))
        return false;
    const check_author *author = author_of(wave), *present = page->author;
    if (!present && atomic_compare_exchange_strong(&page->author, &present, author))
        widen(touch, address / PAGE_BYTES);
    else if (present != author)
        return false;
    page_range wider = {range.end ? check_min(start, range.start) : start, check_max(end, range.end)};
    return atomic_compare_exchange_strong(&page->range, &range, wider);
}

static void add_bytes(check_touch *touch, uint64_t line, uint64_t bytes, const check_author *author)
{
    check_layer *_Atomic *link = &page_at(touch, line)->layers;
    for (unsigned depth = 1;; depth++) {
        check_layer *layer = atomic_load_explicit(link, memory_order_acquire);
        if (!layer) {
            layer = check_allocate_once((void *_Atomic *)link, sizeof *layer);
            touch->layers++;
            widen(touch, line / PAGE_LINES);
        }
        __typeof__(*layer->lines) *entry = &layer->lines[line % PAGE_LINES];
        const check_author *present = atomic_load_explicit(&entry->author, memory_order_relaxed);
        if (!present)
            atomic_store_explicit(&entry->author, author, memory_order_release);
        if (present && present != author && depth < MAX_LAYERS) {
            link = &layer->next;
            continue;
        }
        if (bytes == UINT64_MAX)
            atomic_store_explicit(&entry->bytes, bytes, memory_order_release);
        else
            atomic_fetch_or_explicit(&entry->bytes, bytes, memory_order_release);
        return;
    }
}

void check_touch_add_range(check_touch *touch, uint64_t address, uint64_t size)
{
    for (uint64_t line = address / CHECK_LINE_BYTES; line * CHECK_LINE_BYTES < address + size; line++)
        add_bytes(touch, line, check_bytes_between(line, address, address + size), NULL);
}

static uint64_t value_stored(const uint32_t *values, uint64_t lanes, unsigned size)
{
    uint32_t first = values[check_first_bit(lanes)], kept = check_low_bits(8 * check_min(size, 4)),
             differing = 0;
    for (unsigned dword = 0; dword * 4 < size; dword++, values += CHECK_MAX_LANES)
        for (unsigned half = 0; half < CHECK_MAX_LANES; half += 32)
            if ((uint32_t)(lanes >> half) == UINT32_MAX)
                for (size_t i = 0; i < 32; i++)
                    differing |= values[half + i] ^ first;
            else
                EACH_BIT(i, (uint32_t)(lanes >> half))
                    differing |= values[half + i] ^ first;
    return differing & kept ? MANY_VALUES
                            : ONE_VALUE | (first & kept) * (size == 1   ? 0x1010101
                                                            : size == 2 ? 0x10001
                                                                        : 1);
}

void check_touch_note_values(check_touch *touch, const uint32_t *values, uint64_t lanes, unsigned size)
{
    uint64_t present = atomic_load_explicit(&touch->value, memory_order_relaxed);
    if (present == MANY_VALUES)
        return;
    uint64_t value = values ? value_stored(values, lanes, size) : MANY_VALUES;
    if (!present && atomic_compare_exchange_strong(&touch->value, &present, value))
        return;
    if (present != value)
        touch->value = MANY_VALUES;
}

/* From its first byte to its last. Compilers widen scalar loads: a byte to a word, and three words to four.
 */
static uint64_t bytes_meant(const check_wave *wave, const check_access *access)
{
    if (wave->instruction->unit != EMU_UNIT_SCALAR_MEMORY || access->kind != EMU_ACCESS_LOAD)
        return access->footprint.highest - access->footprint.lowest + access->size;
    return access->size <= 4 ? 1 : access->size / 2 + 1;
}

static void add_piece(check_touch *touch, const check_wave *wave, uint64_t line, uint64_t bytes)
{
    uint64_t fresh = bytes_missing(page_at(touch, line), line, bytes);
    if (!fresh)
        return;
    unsigned first = __builtin_ctzll(bytes);
    if (!check_is_one_run(bytes) || !check_touch_extend(touch, wave, line * CHECK_LINE_BYTES + first,
                                                        64 - __builtin_clzll(bytes) - first))
        add_bytes(touch, line, fresh, author_of(wave));
}

static bool has_all(const check_touch *touch, const check_footprint *footprint)
{
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count; piece++)
        if (bytes_missing(page_at(touch, piece->line), piece->line, piece->bytes))
            return false;
    return true;
}

static void prefetch_lines(const check_touch *touch, const check_footprint *footprint)
{
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count;
         piece++) {
        const check_layer *layer =
            atomic_load_explicit(&page_at(touch, piece->line)->layers, memory_order_relaxed);
        if (layer)
            __builtin_prefetch((const void *)&layer->lines[piece->line % PAGE_LINES]);
    }
}

void check_touch_add_access(check_touch *touch, const check_wave *wave, const check_access *access)
{
    if (access->kind == EMU_ACCESS_STORE)
        check_touch_note_values(
            touch, wave->instruction->unit == EMU_UNIT_SCALAR_MEMORY ? NULL : access->whole->values,
            access->lanes, access->size);
    const check_footprint *footprint = &access->footprint;
    uint64_t start = footprint->lowest, end = start + bytes_meant(wave, access);
    if (footprint->is_solid && check_touch_extend(touch, wave, start, end - start))
        return;
    check_footprint cover = check_cover_of(footprint);
    if (cover.count && has_all(touch, &cover))
        return;
    if (check_is_scattered(access) && !cover.count)
        prefetch_lines(touch, footprint);
    bool is_cut = end < footprint->highest + access->size;
    for (const check_piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count; piece++)
        add_piece(touch, wave, piece->line,
                  is_cut ? piece->bytes & check_bytes_between(piece->line, 0, end) : piece->bytes);
}

static size_t page_count(const check_touch *touch)
{
    return touch->pages && touch->end ? (touch->end - touch->start) / PAGE_BYTES : 0;
}

size_t check_touch_close(check_touch *touch)
{
    size_t size = page_count(touch) * sizeof *touch->pages;
    if (size) {
        void *used = memcpy(check_allocate_zeroed(size),
                            touch->pages + (touch->start / PAGE_BYTES - touch->first_page), size);
        free(touch->pages);
        touch->pages = used;
        touch->first_page = touch->start / PAGE_BYTES;
    }
    return sizeof *touch + size + touch->layers * sizeof(check_layer);
}

void check_touch_free(check_touch *touch)
{
    for (size_t i = 0; i < page_count(touch); i++)
        for (check_layer *layer = page_at(touch, touch->start / CHECK_LINE_BYTES + i * PAGE_LINES)->layers,
                         *next;
             layer; layer = next) {
            next = layer->next;
            free(layer);
        }
    free(touch->pages);
    free(touch);
}

static uint64_t bytes_at(const check_touch *touch, uint64_t line)
{
    uint64_t within = check_bytes_between(line, touch->start, touch->end);
    return within && touch->pages ? ~bytes_missing(page_at(touch, line), line, UINT64_MAX) : within;
}

/* The line is between the touch's start and end. */
static bool lacks_page(const check_touch *touch, uint64_t line)
{
    return touch->pages && !page_at(touch, line)->layers && !range_of(page_at(touch, line)).end;
}

uint64_t check_touches_meet(const check_touch *one, const check_touch *other)
{
    uint64_t start = check_max(one->start, other->start), end = check_min(one->end, other->end);
    for (uint64_t line = start / CHECK_LINE_BYTES; start < end && line * CHECK_LINE_BYTES < end; line++) {
        uint64_t common = bytes_at(one, line) & bytes_at(other, line);
        if (common)
            return line * CHECK_LINE_BYTES + check_first_bit(common);
        if (lacks_page(one, line) || lacks_page(other, line))
            line |= PAGE_LINES - 1;
    }
    return 0;
}

bool check_touch_includes(const check_touch *whole, const check_touch *part)
{
    if (!whole->pages && whole->start <= part->start && whole->end >= part->end)
        return true;
    for (uint64_t line = part->start / CHECK_LINE_BYTES; part->end && line * CHECK_LINE_BYTES < part->end;
         line++) {
        if (lacks_page(part, line))
            line |= PAGE_LINES - 1;
        else if (bytes_at(part, line) & ~bytes_at(whole, line))
            return false;
    }
    return true;
}

bool check_touches_store_the_same(const check_touch *one, const check_touch *other)
{
    return one->value && one->value != MANY_VALUES && one->value == other->value;
}

const check_author *check_touch_author(const check_touch *touch, uint64_t address)
{
    if (!touch->pages)
        return NULL;
    uint64_t line = address / CHECK_LINE_BYTES;
    const check_touched_page *page = page_at(touch, line);
    for (const check_layer *layer = page->layers; layer; layer = layer->next)
        if (layer->lines[line % PAGE_LINES].bytes >> address % CHECK_LINE_BYTES & 1)
            return layer->lines[line % PAGE_LINES].author;
    return page->author;
}
