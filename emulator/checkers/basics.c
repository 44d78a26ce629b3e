#include "emulator/checkers/basics.h"

#include "emulator/base/settings.h"
#include "emulator/engine/memory.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned selected;

const char *check_kind_name(check_kind kind)
{
    static const char *const names[CHECK_KIND_COUNT] = {HT_CHECK_KINDS(HT_CHECK_KIND_NAME)};
    return names[kind];
}

bool check_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool check_read_word(const emu_dispatch *dispatch, uint64_t address, uint32_t *word)
{
    emu_span span;
    if (!emu_vm_find(dispatch->gpu, address, &span) || address - span.address + sizeof *word > span.size)
        return false;
    memcpy(word, span.host + (address - span.address), sizeof *word);
    return true;
}

bool check_read_address(const emu_dispatch *dispatch, uint64_t address, uint64_t *value)
{
    uint32_t low = 0, high = 0;
    bool found =
        check_read_word(dispatch, address, &low) && check_read_word(dispatch, address + sizeof low, &high);
    *value = (uint64_t)high << 32 | low;
    return found;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static unsigned kinds_named(const char *text, size_t length)
{
    if (is_word(text, length, HT_CHECK_ALL))
        return check_low_bits(CHECK_KIND_COUNT) & ~check_bit(CHECK_LEAK);
    for (check_kind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        if (is_word(text, length, check_kind_name(kind)))
            return 1u << kind;
    fprintf(stderr, "hsatest emulator: %s: '%.*s' is no kind of check\n", HT_EMU_ENV_CHECK, (int)length,
            text);
    _exit(2);
}

static void read_selection(void)
{
    for (const char *text = emu_settings_get()->checks; text;) {
        size_t length = strcspn(text, ",");
        selected |= kinds_named(text, length);
        text = text[length] ? text + length + 1 : NULL;
    }
}

unsigned check_kinds_selected(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_selection);
    return selected;
}

_Noreturn static void run_out_of_memory(void)
{
    fputs("hsatest emulator: the checkers are out of memory\n", stderr);
    abort();
}

void *check_allocate_zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        run_out_of_memory();
    return memory;
}

void *check_allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        run_out_of_memory();
    return memory;
}

void *check_allocate_once(void *_Atomic *slot, size_t size)
{
    void *present = atomic_load_explicit(slot, memory_order_acquire);
    if (present)
        return present;
    void *fresh = check_allocate_zeroed(size);
    if (atomic_compare_exchange_strong(slot, &present, fresh))
        return fresh;
    free(fresh);
    return present;
}

char *check_copy_text(const char *text)
{
    return strcpy(check_allocate_zeroed(strlen(text) + 1), text);
}

void *check_record_at(emu_range_table *table, uint64_t key, size_t size)
{
    void *record = emu_ranges_find(table, key);
    if (!record && !emu_ranges_insert(table, key, 1, record = check_allocate_zeroed(size)))
        run_out_of_memory();
    return record;
}

void check_record_remove(emu_range_table *table, uint64_t key)
{
    void *record = emu_ranges_find(table, key);
    if (record)
        emu_ranges_remove(table, emu_ranges_search(table, key));
    free(record);
}
