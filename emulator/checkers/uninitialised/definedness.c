#include "emulator/checkers/uninitialised/definedness.h"

#include "emulator/base/process.h"
#include "emulator/base/range_table.h"
#include "emulator/checkers/uninitialised/host_writes.h"
#include "emulator/machine/announce.h"
#include "emulator/machine/driver/allocations.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static emu_range_table table;

EMU_AFTER_FORK(forget_definedness)
{
    pthread_mutex_init(&lock, NULL);
    table = (emu_range_table){0};
}

uint64_t check_bits_get(const _Atomic uint64_t *lines, uint64_t position, unsigned count)
{
    unsigned shift = position % 64;
    uint64_t bits = atomic_load_explicit(&lines[position / 64], memory_order_relaxed) >> shift;
    if (shift + count > 64)
        bits |= atomic_load_explicit(&lines[position / 64 + 1], memory_order_relaxed) << (64 - shift);
    return bits & check_low_bits(count);
}

static void put_in_line(_Atomic uint64_t *line, uint64_t mask, uint64_t bits)
{
    uint64_t differing = (atomic_load_explicit(line, memory_order_relaxed) ^ bits) & mask;
    if (mask == UINT64_MAX) {
        atomic_store_explicit(line, bits, memory_order_relaxed);
        return;
    }
    if (differing & bits)
        *line |= differing & bits;
    if (differing & ~bits)
        *line &= ~(differing & ~bits);
}

void check_bits_put(_Atomic uint64_t *lines, uint64_t position, unsigned count, uint64_t bits)
{
    unsigned shift = position % 64;
    put_in_line(&lines[position / 64], check_low_bits(count) << shift, bits << shift);
    if (shift + count > 64)
        put_in_line(&lines[position / 64 + 1], check_low_bits(count) >> (64 - shift), bits >> (64 - shift));
}

check_definedness *check_definedness_hold(uint64_t address)
{
    EMU_LOCK(&lock);
    check_definedness *definedness = emu_ranges_find(&table, address);
    if (definedness)
        definedness->references++;
    return definedness;
}

void check_definedness_drop(check_definedness *definedness)
{
    if (definedness && !--definedness->references)
        free(definedness);
}

void check_definedness_add(uint64_t address, uint64_t size)
{
    size_t lines = size / CHECK_LINE_BYTES + 3;
    check_definedness *definedness = check_allocate_zeroed(sizeof *definedness + lines * sizeof(uint64_t));
    definedness->first_line = address / CHECK_LINE_BYTES;
    definedness->end = address + size;
    definedness->references = 1;
    EMU_LOCK(&lock);
    if (!emu_ranges_insert(&table, address, size, definedness))
        free(definedness);
}

static void on_allocated(const emu_allocation *allocation)
{
    if (!allocation->host_visible && allocation->vram && check_kinds_selected() & 1u << CHECK_UNINITIALISED)
        check_definedness_add(allocation->address, allocation->size);
}

static void on_freed(const emu_allocation *allocation)
{
    EMU_LOCK(&lock);
    check_definedness *definedness = emu_ranges_find(&table, allocation->address);
    if (definedness)
        emu_ranges_remove(&table, emu_ranges_search(&table, allocation->address));
    check_definedness_drop(definedness);
}

static uint64_t position_of(const check_definedness *definedness, uint64_t address)
{
    return address - definedness->first_line * CHECK_LINE_BYTES;
}

/* Gives the bytes at `destination` the state of those at `source`, or `otherwise` where `from` has none. */
static void transfer(uint64_t destination, uint64_t size, const check_definedness *from, uint64_t source,
                     uint64_t otherwise)
{
    check_definedness *to = check_definedness_hold(destination);
    size = to ? check_min(size, to->end - destination) : 0;
    for (uint64_t done = 0, count; done < size; done += count) {
        count = check_min(size - done, CHECK_LINE_BYTES - (destination + done) % CHECK_LINE_BYTES);
        bool known = from && source + done + count <= from->end;
        check_bits_put(to->lines, position_of(to, destination + done), count,
                       known ? check_bits_get(from->lines, position_of(from, source + done), count)
                             : otherwise);
    }
    if (to)
        to->has_results = true;
    check_definedness_drop(to);
}

static void on_undefined(uint64_t address, uint64_t size)
{
    transfer(address, size, NULL, 0, 0);
}

static void on_copied(uint64_t destination, uint64_t source, uint64_t size)
{
    check_definedness *from = check_definedness_hold(source);
    if (from && from->patterned)
        check_host_memory_refresh(from, source, size);
    transfer(destination, size, from, source, UINT64_MAX);
    check_definedness_drop(from);
}

__attribute__((constructor)) static void listen_to_memory(void)
{
    static emu_subscriber subscriber = {
        .allocated = on_allocated, .freed = on_freed, .undefined = on_undefined, .copied = on_copied};
    emu_subscribe(&subscriber);
}
