/*
 * The seam through which checkers watch a dispatch and injected faults disturb it. Code that nobody observes
 * is decoded without these calls, so they cost nothing then.
 *
 * One workgroup's calls all come from one thread; different workgroups run on several at once.
 */
#ifndef EMULATOR_ENGINE_OBSERVER_H
#define EMULATOR_ENGINE_OBSERVER_H

#include "emulator/engine/compute.h"
#include "emulator/isa/instruction.h"

typedef struct emu_wave emu_wave;

typedef struct emu_dispatch_view {
    const emu_dispatch *dispatch;
    uint64_t entry; /* the kernel's first instruction */
    unsigned lanes; /* 32 or 64 */
    uint32_t groups[3];
    uint64_t group_count;
    bool dynamic_stack;     /* the kernel's private size is only a lower bound */
    unsigned initial_sgprs; /* s0 up to here, and v0 up to initial_vgprs, hold values when a wave starts */
    unsigned initial_vgprs;
    bool one_thread; /* begin_dispatch may set it, to have the workgroups run on one thread */
    bool shuffle;    /* likewise, to have them run on one thread in the order that the seed gives */
} emu_dispatch_view;

typedef struct emu_workgroup_view {
    uint64_t index; /* x varies fastest */
    uint32_t id[3];
    uint32_t size[3]; /* smaller than the dispatch's at the grid's edge */
    unsigned waves;
    bool skip; /* begin_workgroup may set it; then only end_workgroup follows */
} emu_workgroup_view;

typedef enum emu_space { EMU_SPACE_GLOBAL, EMU_SPACE_LOCAL, EMU_SPACE_PRIVATE } emu_space;

/*
 * A memory access that is about to happen. An instruction may make several: one for each space that a flat
 * access reaches, each half of a ds_read2, each dword of a buffer access that is swizzled. A load straight to
 * local memory is a load and then a store. A scalar load is lane 0's.
 */
typedef struct emu_access {
    const emu_instruction *instruction;
    emu_access_kind kind;
    emu_space space;
    unsigned size; /* bytes for each lane */
    /* For each lane: a GPU address, an offset in local memory, or an offset in the lane's private memory. */
    const uint64_t *addresses; /* NULL in a passage, where it is `base` plus the lane's offset */
    uint64_t base;
    const uint32_t *offsets;
    const uint32_t *values; /* that are stored or combined: 64 lanes for each dword */
    uint16_t data;          /* the first register stored or combined, unless this is a load */
    uint16_t result;        /* the first register loaded; EMU_REG_DISCARD if there is none */

    /* An observer may change these. */
    uint64_t lanes;    /* a lane that is cleared stores nothing and loads zero */
    bool lose_updates; /* every lane of an atomic reads before any writes */
    bool page_fault;   /* the first lane faults, though its address may be mapped */
} emu_access;

static inline uint64_t emu_access_address(const emu_access *access, unsigned lane)
{
    return access->addresses ? access->addresses[lane] : access->base + access->offsets[lane];
}

/*
 * A straight run of instructions that translated code does all at once. None of them is a barrier, a call or
 * an atomic, reads a lane that is not active, or has an address in registers whose low bits hardware would
 * drop. A load never follows a store to the same memory.
 */
typedef struct emu_passage {
    const void *family; /* passages of one family mean the same by a shape */
    emu_instruction **instructions;
    const emu_access *accesses; /* in order, but for what a sighting says */
    uint32_t instruction_count, access_count;
    void *_Atomic note; /* the observer's; freed with free() when the code is dropped */
} emu_passage;

#define EMU_MAX_SIGHTINGS 72
#define EMU_NO_SHAPE UINT32_MAX

/* The rest of an access in a passage. It may have no lanes. */
typedef struct emu_sighting {
    uint64_t base, lanes;
    const uint32_t *offsets;
    const uint32_t *values; /* not for private memory */
    uint32_t least, most;   /* no active lane's offset lies outside; exact for private memory */
    uint32_t shape, factor; /* where these two are the same, so are the offsets; but for EMU_NO_SHAPE */
} emu_sighting;

typedef bool emu_passage_hook(void *wave_state, emu_passage *passage, const emu_sighting *sightings);
typedef void emu_store_hook(void *wave_state);

/* Any hook but begin_dispatch may be NULL. Without a begin hook, a level has the state of the one above. */
typedef struct emu_observer {
    /* Returns its state, or NULL to leave this dispatch alone. The view lives until end_dispatch. */
    void *(*begin_dispatch)(emu_dispatch_view *view);
    void (*end_dispatch)(void *dispatch, const emu_stop *stop);

    /* Each begin is matched by an end, also when the dispatch is stopped; `finished` is false then. */
    void *(*begin_workgroup)(void *dispatch, emu_workgroup_view *view);
    void (*end_workgroup)(void *workgroup, bool finished);
    /* Waves start one by one, so one may end before the next begins. */
    void *(*begin_wave)(void *workgroup, emu_wave *wave, unsigned index);
    void (*end_wave)(void *wave_state, bool finished);

    void (*before_instruction)(void *wave_state, emu_wave *wave, emu_instruction *instruction);
    /* Not called for branches, barriers and others that pass control elsewhere. */
    void (*after_instruction)(void *wave_state, emu_wave *wave, emu_instruction *instruction);
    void (*access)(void *wave_state, emu_wave *wave, emu_access *access);
    /* Every wave that has not ended has arrived at a barrier. */
    void (*barrier_released)(void *workgroup);

    /*
     * With these, its code may be translated, and they stand for before_instruction and access. The first
     * comes after a passage's loads and before its stores, and cannot look at registers. If it returns false,
     * the passage has had no effect and is interpreted. The second comes between any two stores to global or
     * local memory.
     */
    emu_passage_hook *enter_passage;
    emu_store_hook *continue_passage;
} emu_observer;

/* Call it from a constructor. Returns the observer's index in emu_instruction.notes. */
unsigned emu_observer_register(const emu_observer *observer);

uint64_t emu_wave_active_lanes(const emu_wave *wave);
/* The compute unit that it runs on, as emulator/base/units.h numbers them. */
unsigned emu_wave_unit(const emu_wave *wave);
uint32_t emu_wave_scalar(const emu_wave *wave, unsigned reg);
/* A vector register's lanes, to read or to change. */
uint32_t *emu_wave_vector(emu_wave *wave, unsigned reg);
void emu_wave_work_item(const emu_wave *wave, unsigned lane, uint32_t global_id[3]);
const uint8_t *emu_wave_local_memory(const emu_wave *wave);
/* Decodes it if need be, so `pc` must be one that control can reach. */
emu_instruction *emu_wave_instruction_at(emu_wave *wave, uint64_t pc);

#endif
