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
struct check_layer {
    struct {
        _Atomic uint64_t bytes;
        const check_author *_Atomic author;
    } lines[PAGE_LINES];
    check_layer *_Atomic next;
};

static const check_author *author_of(const check_wave *wave)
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
static void stretch(check_touch *touch, uint64_t page)
{
    uint64_t start = page * PAGE_BYTES, end = start + PAGE_BYTES;
    for (uint64_t old = touch->start;
         start < old && !atomic_compare_exchange_weak(&touch->start, &old, start);)
        continue;
    for (uint64_t old = touch->end; end > old && !atomic_compare_exchange_weak(&touch->end, &old, end);)
        continue;
}

static check_layer *page_at(const check_touch *touch, uint64_t line)
{
    return atomic_load_explicit(&touch->pages[line / PAGE_LINES - touch->first_page], memory_order_acquire);
}

static uint64_t bytes_missing(const check_layer *layer, uint64_t line, uint64_t bytes)
{
    while (layer &&
           (bytes &= ~atomic_load_explicit(&layer->lines[line % PAGE_LINES].bytes, memory_order_relaxed)))
        layer = atomic_load_explicit(&layer->next, memory_order_acquire);
    return bytes;
}

static void add_bytes(check_touch *touch, uint64_t line, uint64_t bytes, const check_author *author)
{
    check_layer *_Atomic *link = &touch->pages[line / PAGE_LINES - touch->first_page];
    for (unsigned depth = 1;; depth++) {
        check_layer *layer = atomic_load_explicit(link, memory_order_acquire);
        if (!layer) {
            layer = check_allocate_once((void *_Atomic *)link, sizeof *layer);
            touch->layers++;
            stretch(touch, line / PAGE_LINES);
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

static uint64_t value_stored(const check_access *store)
{
    uint32_t first = check_values(store, 0)[check_first_bit(store->lanes)];
    uint32_t kept = check_low_bits(8 * check_min(store->size, 4));
    for (unsigned dword = 0; dword * 4 < store->size; dword++)
        EACH_BIT(lane, store->lanes)
            if ((check_values(store, dword)[lane] ^ first) & kept)
                return MANY_VALUES;
    return ONE_VALUE | (first & kept) * (store->size == 1 ? 0x1010101 : store->size == 2 ? 0x10001 : 1);
}

static void note_value(check_touch *touch, const check_wave *wave, const check_access *store)
{
    uint64_t present = atomic_load_explicit(&touch->value, memory_order_relaxed);
    if (present == MANY_VALUES)
        return;
    uint64_t value = wave->instruction->unit == EMU_UNIT_SCALAR_MEMORY ? MANY_VALUES : value_stored(store);
    if (!present && atomic_compare_exchange_strong(&touch->value, &present, value))
        return;
    if (present != value)
        touch->value = MANY_VALUES;
}

/* Compilers widen scalar loads: a byte to a word, and three words to four. */
static uint64_t end_of_what_was_meant(const check_wave *wave, const check_access *access)
{
    if (wave->instruction->unit != EMU_UNIT_SCALAR_MEMORY || access->kind != EMU_ACCESS_LOAD)
        return UINT64_MAX;
    return access->footprint.lowest + (access->size <= 4 ? 1 : access->size / 2 + 1);
}

__attribute__((noinline)) static void add_pieces(check_touch *touch, const check_wave *wave,
                                                 const check_access *access, const check_piece *piece)
{
    const check_author *author = author_of(wave);
    uint64_t end = end_of_what_was_meant(wave, access);
    for (; piece < access->footprint.pieces + access->footprint.count; piece++) {
        uint64_t fresh = bytes_missing(page_at(touch, piece->line), piece->line, piece->bytes);
        fresh &= end == UINT64_MAX ? end : check_bytes_between(piece->line, 0, end);
        if (fresh)
            add_bytes(touch, piece->line, fresh, author);
    }
}

void check_touch_add_access(check_touch *touch, const check_wave *wave, const check_access *access)
{
    if (access->kind == EMU_ACCESS_STORE)
        note_value(touch, wave, access);
    const check_piece *piece = access->footprint.pieces, *end = piece + access->footprint.count;
    while (piece < end && !bytes_missing(page_at(touch, piece->line), piece->line, piece->bytes))
        piece++;
    if (piece < end)
        add_pieces(touch, wave, access, piece);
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
        for (check_layer *layer = page_at(touch, touch->start / CHECK_LINE_BYTES + i * PAGE_LINES), *next;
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
    return touch->pages && !page_at(touch, line);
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
    uint64_t line = address / CHECK_LINE_BYTES;
    for (const check_layer *layer = touch->pages ? page_at(touch, line) : NULL; layer; layer = layer->next)
        if (layer->lines[line % PAGE_LINES].bytes >> address % CHECK_LINE_BYTES & 1)
            return layer->lines[line % PAGE_LINES].author;
    return NULL;
}
