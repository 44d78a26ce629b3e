/* The pieces of global memory that a dispatch has touched. */
#ifndef EMULATOR_CHECKERS_REGIONS_H
#define EMULATOR_CHECKERS_REGIONS_H

#include "emulator/base/range_table.h"
#include "emulator/checkers/findings.h"
#include "emulator/checkers/footprint.h"
#include "emulator/checkers/program/manner.h"
#include "emulator/machine/driver/allocations.h"

#define CHECK_REGION_SLOTS 128
#define CHECK_RECENT_REGIONS 16

typedef enum check_region_kind {
    CHECK_REGION_BUFFER,
    CHECK_REGION_VARIABLE,
    CHECK_REGION_OTHER, /* the runtime's own memory, and constants without a name; its bounds mean nothing */
} check_region_kind;

typedef struct check_definedness check_definedness;

/* All false for what is no buffer. */
typedef struct check_memory {
    bool vram, host_visible, fine_grained;
    unsigned gpu;
    emu_use use;
} check_memory;

struct check_region {
    uint64_t start, size;
    check_region_kind kind;
    uint64_t serial;                /* of a buffer's allocation */
    char name[64];                  /* an address if it has none */
    check_definedness *definedness; /* NULL if all of it counts as written */
    void *_Atomic history;          /* the race checker's; freed with free() */
    atomic_bool written;
    check_memory memory;
    struct check_touch *_Atomic touches[CHECK_MANNER_COUNT]; /* the dispatch's work owns them */
    check_region *next;
};

typedef struct check_region_table {
    emu_range_table ranges;
    _Atomic uint64_t bytes; /* of them all */
    check_region *all;      /* also those that have been replaced */
} check_region_table;

typedef struct check_region_cache {
    uint64_t version; /* of the allocations */
    struct check_region_slot {
        uint64_t pc;
        check_region *region;
    } slots[CHECK_REGION_SLOTS];
    check_region *recent[CHECK_RECENT_REGIONS];
    unsigned replaced;
} check_region_cache;

/* By the dispatch, so far. */
static inline bool check_region_is_written(const check_region *region)
{
    return atomic_load_explicit(&region->written, memory_order_relaxed);
}

/* Returns NULL if the kernel has no business at this address. */
check_region *check_region_find(check_wave *wave, uint64_t address);

/* The region that the instruction at hand last reached on this thread, or NULL. */
check_region *check_region_of_site(check_wave *wave);

/* The buffer or variable, live or not, that a stray address most likely belongs to. */
bool check_region_nearest(check_wave *wave, uint64_t address, check_region *nearest, bool *freed);

/* The live buffer that includes the address, or ends there. */
bool check_region_of_buffer(uint64_t address, check_region *buffer);

/* The live buffer or variable that includes the address, for a copy that this call of HIP makes; or 0. */
bool check_region_of_copy(uint64_t address, uint64_t request, check_region *region);

void check_regions_free(check_region_table *table);

/* "`input`", or "the 400-byte buffer at 0x7f00" */
check_text check_region_text(const check_region *region);

/* A byte, as findings name it. `region` is NULL outside global memory. */
typedef struct check_location {
    const char *buffer;
    int64_t offset;
    check_text text; /* "offset 8 of `input`" */
} check_location;

check_location check_locate(emu_space space, const check_region *region, uint64_t address);

#endif
