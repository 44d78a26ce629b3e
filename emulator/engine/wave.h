/* The state of a running wave, of its workgroup and of the thread that runs it. */
#ifndef EMULATOR_ENGINE_WAVE_H
#define EMULATOR_ENGINE_WAVE_H

#include "emulator/engine/memory.h"
#include "emulator/engine/watching.h"

#include <stddef.h>

/* Rows that hold what one step of an instruction hands to the next. */
#define EMU_TEMPORARY_ROWS 32
#define EMU_SPAN_SLOTS 256
#define EMU_JUMP_SLOTS 64
#define EMU_MAX_USER_SGPRS 32
#define EMU_WINDOWS 4096
#define EMU_FRAME_ROWS 768
/* Translated code may read this far before local memory, and after the most that there can be. */
#define EMU_LOCAL_MARGIN 4096

/* A wave's turn, in taken branches, and what one look at memory that another may change counts as. */
#define EMU_TURN 16384
#define EMU_POLL_COST 256

typedef struct emu_held emu_held;
typedef struct emu_program emu_program;
typedef struct emu_launch emu_launch;
typedef struct emu_translation emu_translation;
typedef struct emu_variant emu_variant;

typedef uint32_t emu_row[EMU_MAX_LANES] __attribute__((aligned(EMU_CHUNK_BYTES)));
typedef uint32_t emu_chunk[EMU_CHUNK] __attribute__((aligned(EMU_CHUNK_BYTES)));

/* A mapping that an access of translated code has used. Those with an odd index are writable. */
typedef struct emu_window {
    uint64_t address, size;
    const uint8_t *host;
} emu_window;

/* What translated code needs besides the wave. */
typedef struct emu_frame {
    uint8_t *local;
    uint64_t local_size;
    /* After a failure: the instruction; above it any window's index plus one, and then an address for that.
     */
    uint64_t culprit, address;
    /* For observed code. */
    emu_passage_hook *enter_passage;
    emu_store_hook *continue_passage;
    emu_passage *passages; /* by segment */
    emu_sighting sightings[EMU_MAX_SIGHTINGS];

    emu_window windows[EMU_WINDOWS];
    emu_row rows[EMU_FRAME_ROWS];
} emu_frame;

/* What a thread has looked up during one dispatch. */
typedef struct emu_thread_cache {
    emu_span spans[EMU_SPAN_SLOTS];
    struct {
        uint64_t key;
        const emu_step *step;
    } jumps[EMU_JUMP_SLOTS];

    /* These outlast the dispatch. */
    uint64_t work, work_at_failure; /* turns and taken branches */
    unsigned windows_used;          /* the others hold garbage */
    emu_held *held;
    emu_frame frame;
} emu_thread_cache;

#define EMU_MAX_GROUP_WAVES 32

typedef struct emu_workgroup {
    emu_workgroup_view view;
    emu_launch *launch;
    emu_span local;
    emu_variant *variant;               /* NULL if its code is never translated */
    const emu_translation *translation; /* the variant's, as of this turn */

    unsigned started; /* waves */
    unsigned living;  /* those that have not ended, started or not */
    unsigned arrived; /* at the barrier */
    uint64_t barriers_released;
    emu_wave *waves[EMU_MAX_GROUP_WAVES];
    uint8_t order[EMU_MAX_GROUP_WAVES];
    uint32_t scratch_slot;
    bool polled; /* it did something lately that a workgroup does while it waits for another */
    void *observed[EMU_MAX_OBSERVERS];
    struct emu_workgroup *next;
} emu_workgroup;

typedef enum emu_wave_state {
    EMU_WAVE_READY,
    EMU_WAVE_AT_BARRIER,
    EMU_WAVE_ENDED,
    EMU_WAVE_STOPPED, /* `stop` says why */
} emu_wave_state;

struct emu_wave {
    /* The lanes that vector steps work on: EXEC, unless DPP has switched some off. */
    uint64_t active;
    uint32_t reach; /* no lane from here on is active */
    bool all_active;
    bool scc;
    uint32_t lanes;
    int32_t budget; /* of loop iterations and polls, until the next wave has its turn */
    emu_thread_cache *cache;
    emu_workgroup *group;
    bool observes_accesses;
    unsigned gpu;
    const emu_chip *chip;

    emu_wave_state state;
    const emu_step *resume;
    const emu_translation *translation; /* if set, it resumes at `segment`, and `words` hold its scalars */
    uint32_t segment;
    uint32_t mode_register;
    uint32_t mode; /* EMU_MODE_* */
    uint32_t index;
    uint64_t barrier_awaited; /* it may pass once its workgroup has released this many */
    uint64_t scratch_address;
    emu_stop *stop;
    void *observed[EMU_MAX_OBSERVERS];
    void *follower_state;     /* that of the observer which takes passages */
    emu_step_watcher watcher; /* of the instruction at hand */
    void *watcher_state;
    emu_wave *next_free;

    /* By register: a scalar, or what a vector's lanes share. Then the vectors' factors. */
    _Alignas(EMU_CHUNK_BYTES) uint32_t words[2 * EMU_REG_TRANSIT - EMU_REG_V0];

    emu_row zeros;
    emu_row staging[2]; /* a result on its way to a register of which only some lanes change */
    emu_row rehearsal[2];
    emu_chunk scalars[EMU_SCALAR_REGS];
    emu_row temporaries[EMU_TEMPORARY_ROWS];
    emu_row vectors[EMU_REG_TRANSIT + EMU_TRANSIT_ROWS - EMU_REG_V0];
};

static inline uint64_t emu_all_lanes(const emu_wave *wave)
{
    return UINT64_MAX >> (EMU_MAX_LANES - wave->lanes);
}

static inline uint32_t emu_register_offset(unsigned reg)
{
    return reg < EMU_REG_V0 ? offsetof(emu_wave, scalars) + reg * sizeof(emu_chunk)
                            : offsetof(emu_wave, vectors) + (reg - EMU_REG_V0) * sizeof(emu_row);
}

static inline unsigned emu_factor_word(unsigned reg)
{
    return reg - EMU_REG_V0 + EMU_REG_TRANSIT;
}

/* Whether a scalar register may hold a value when a wave starts. */
static inline bool emu_may_start_with(unsigned reg)
{
    enum { SYSTEM_SGPRS = 5 };
    return reg < EMU_MAX_USER_SGPRS + SYSTEM_SGPRS || (reg >= EMU_REG_TTMP + 7 && reg <= EMU_REG_TTMP + 9) ||
           (reg >= EMU_REG_EXEC && reg < EMU_REG_XNACK_MASK);
}

static inline void emu_fill_chunk(uint32_t *chunk, uint32_t value)
{
#pragma omp simd
    for (unsigned i = 0; i < EMU_CHUNK; i++)
        chunk[i] = value;
}

/* Gives the interpreter a scalar from the wave's words. */
static inline void emu_spread_word(emu_wave *wave, unsigned reg)
{
    if (reg == EMU_REG_SCC)
        wave->scc = wave->words[reg];
    else
        emu_fill_chunk(wave->scalars[reg], wave->words[reg]);
}

static inline uint64_t emu_scalar_pair(const emu_wave *wave, unsigned reg)
{
    return (uint64_t)wave->scalars[reg + 1][0] << 32 | wave->scalars[reg][0];
}

static inline void emu_set_scalar_pair(emu_wave *wave, unsigned reg, uint64_t value)
{
    emu_fill_chunk(wave->scalars[reg], (uint32_t)value);
    emu_fill_chunk(wave->scalars[reg + 1], value >> 32);
}

static inline void emu_set_active(emu_wave *wave, uint64_t lanes)
{
    lanes &= emu_all_lanes(wave);
    wave->active = lanes;
    wave->all_active = lanes == emu_all_lanes(wave);
    wave->reach = EMU_MAX_LANES - __builtin_clzll(lanes | 1);
}

/*
 * For a step that indexes registers. Source 1 is a field of M0, and the immediate is the number of registers
 * from the named one to the end of its file. Beyond that, a write is dropped and a read gets the named
 * register.
 */
static inline bool emu_relative_index(const emu_wave *wave, const emu_step *step, size_t *index)
{
    uint32_t field = *emu_source_values(wave, step->sources[1], 0);
    uint32_t m0 = (wave->scalars[EMU_REG_M0][0] & field) >> __builtin_ctz(field);
    *index = m0 < step->immediate ? m0 : 0;
    return m0 < step->immediate;
}

/* Returns as its handler would, but runs none of the steps that follow. */
const emu_step *emu_run_alone(emu_wave *wave, const emu_step *step);

/* Ends the dispatch at this step, on account of this lane. Returns NULL, for a handler to pass on. */
const emu_step *emu_wave_stop(emu_wave *wave, const emu_step *step, emu_stop_kind kind, unsigned lane,
                              const char *detail);

/*
 * The step for `pc` in the wave's present mode, for a jump that no branch names. Never NULL: bad code becomes
 * a step that stops the wave.
 */
const emu_step *emu_wave_code_at(emu_wave *wave, uint64_t pc);

void emu_wave_arrive_at_barrier(emu_wave *wave);

/* What tells a wave where it runs. The last is the answer to a message. */
typedef enum emu_id_register { EMU_HW_ID, EMU_HW_ID1, EMU_HW_ID2, EMU_XCC_ID, EMU_ENGINE_ID } emu_id_register;

uint32_t emu_wave_id_register(const emu_wave *wave, emu_id_register reg);

#endif
