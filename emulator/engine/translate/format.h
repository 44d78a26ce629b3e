/*
 * What passes between the emulator and the translator, which is a program of its own. A request describes a
 * kernel's code with no address in it, so its digest names the translation in the cache.
 */
#ifndef EMULATOR_ENGINE_TRANSLATE_FORMAT_H
#define EMULATOR_ENGINE_TRANSLATE_FORMAT_H

#include "emulator/engine/handlers.h"
#include "emulator/engine/wave.h"

/* A translator of another build refuses the request. */
#define EMU_REQUEST_STAMP \
    ((uint64_t)sizeof(emu_wave) << 40 ^ (uint64_t)offsetof(emu_wave, words) << 28 ^ \
     sizeof(emu_frame) << 12 ^ EMU_OPS)

#define EMU_NOWHERE UINT32_MAX

/* Registers are cells, and so are temporaries and the second words of scalar temporaries. */
enum {
    EMU_CELL_SECOND_WORDS = EMU_REG_END,
    EMU_CELL_CONSTANT = EMU_CELL_SECOND_WORDS + EMU_TEMPORARY_ROWS,
};

typedef struct emu_request_operand {
    uint16_t cells[2];
    uint32_t constants[2];
} emu_request_operand;

typedef struct emu_request_step {
    emu_op op;
    uint8_t kind, size; /* of a memory access */
    bool indexed, has_offset;
    uint16_t results[2], masks[2];
    uint16_t unused; /* padding would not be copied, and so would change the digest */
    emu_request_operand sources[EMU_MAX_SOURCES];
    int64_t immediate;
} emu_request_step;

typedef struct emu_request_use {
    uint16_t first, count;
    uint16_t role; /* an emu_role */
} emu_request_use;

/* How much an instruction's code takes for granted. It goes down where that has often proved wrong. */
typedef enum emu_trust {
    EMU_TRUST_PATTERNS, /* a value that rises with the lane does not wrap within the wave */
    EMU_TRUST_MAPPINGS, /* an access stays in the mapping that it used last */
    EMU_TRUST_NOTHING,  /* the interpreter's steps are called */
} emu_trust;

/* The first is the kernel's entry. Waits and hints have no steps, and are left out unless it is observed. */
typedef struct emu_request_instruction {
    uint32_t first_step, step_count;
    uint32_t next, target; /* instructions, or EMU_NOWHERE */
    uint8_t trust;
    bool is_landing; /* a wave may arrive from anywhere */
    bool leaves;     /* the interpreter takes over from here */
    bool crosses_lanes, coherent;
    uint8_t use_count;
    emu_request_use uses[EMU_MAX_USES + 1];
} emu_request_instruction;

/* A register of work-item ids: in every wave, the first lane's value plus `offsets`, unless it is irregular.
 */
typedef struct emu_request_ids {
    uint32_t irregular;
    uint32_t first_bits; /* those that any wave's first lane has */
    uint32_t offsets[EMU_MAX_LANES];
} emu_request_ids;

/* As in emu_lane_map. The immediate of a step that has one is its index. */
typedef struct emu_request_map {
    uint64_t enabled;
    int8_t source[EMU_MAX_LANES];
    uint16_t zero_missing, fetch_inactive;
    uint32_t registers;
} emu_request_map;

/* The maps follow it, then the steps, and then the instructions. */
typedef struct emu_request {
    uint64_t stamp;
    uint64_t translator[2]; /* its file's size and time, which tell one build from another */
    char simd[16];          /* as in emu_handler_table */
    uint32_t lanes, starts_full;
    uint32_t instruction_count, step_count;
    uint32_t map_count, id_count;
    uint16_t buffer_swizzle_bit, buffer_range_rules; /* the chip's */
    uint16_t has_scratch_buffer;
    uint16_t is_observed; /* each instruction then starts with a step that tells the observer */
    emu_request_ids ids[3];
} emu_request;

static inline const emu_request_map *emu_request_maps(const emu_request *request)
{
    return (const emu_request_map *)(request + 1);
}

static inline const emu_request_step *emu_request_steps(const emu_request *request)
{
    return (const emu_request_step *)(emu_request_maps(request) + request->map_count);
}

static inline const emu_request_instruction *emu_request_instructions(const emu_request *request)
{
    return (const emu_request_instruction *)(emu_request_steps(request) + request->step_count);
}

static inline size_t emu_request_size(const emu_request *request)
{
    return (const char *)(emu_request_instructions(request) + request->instruction_count) -
           (const char *)request;
}

/*
 * Translated code is cut into segments, each a straight run of instructions. One either has its whole effect,
 * or finds an assumption wrong and has none. These are the ways in which one ends.
 */
typedef enum emu_ending {
    EMU_ENDS_GOING_ON,
    EMU_ENDS_BRANCHING,
    EMU_ENDS_CALLING, /* this and the rest return to the emulator, which deals with instruction `last` */
    EMU_ENDS_AT_BARRIER,
    EMU_ENDS_WAVE,
    EMU_ENDS_LEAVING,
} emu_ending;

enum { EMU_BARRIER_SIGNALS = 1, EMU_BARRIER_WAITS = 2 };

typedef struct emu_segment {
    uint8_t ending, barrier;
    uint32_t first, last; /* instructions; `last` is the one that ends it, if any does */
    uint32_t next;        /* a segment */
    uint32_t first_holding, holding_count;
    uint32_t length; /* the instructions that it does itself */
    uint32_t first_access, access_count;
} emu_segment;

/* An access that observed code shows. `step` counts from its instruction's first. */
typedef struct emu_shown_access {
    uint32_t instruction;
    uint16_t step, space;
} emu_shown_access;

/*
 * A register that translated code holds in the wave's words where a segment starts. Lane l of a vector has
 * its word + patterns[pattern][l] + its factor * patterns[scaled][l]. Pattern 0 is all zeros.
 */
typedef struct emu_holding {
    uint16_t reg, pattern, scaled;
    bool in_row;          /* the vector's row is up to date as well */
    bool only_active;     /* the other lanes need not agree */
    uint32_t zeros, ones; /* bits of the word that the code relies on */
} emu_holding;

typedef struct emu_pattern {
    uint32_t lanes[EMU_MAX_LANES];
} emu_pattern;

#define EMU_CODE_ALIGNMENT 4096

/* Segments, holdings, patterns and shown accesses follow, and then the code. It runs at any address that is
 * so aligned. */
typedef struct emu_image {
    uint32_t segment_count, holding_count, pattern_count, access_count;
    uint32_t window_count;
    uint32_t id_rows;               /* a bit for each register of ids that a new wave needs in its row */
    uint16_t is_brief, keeps_words; /* as in emu_translation */
    uint32_t walk_count;
    uint32_t entry; /* the function's offset in the image */
} emu_image;

static inline const emu_segment *emu_image_segments(const emu_image *image)
{
    return (const emu_segment *)(image + 1);
}

static inline const emu_holding *emu_image_holdings(const emu_image *image)
{
    return (const emu_holding *)(emu_image_segments(image) + image->segment_count);
}

static inline const emu_pattern *emu_image_patterns(const emu_image *image)
{
    return (const emu_pattern *)(emu_image_holdings(image) + image->holding_count);
}

static inline const emu_shown_access *emu_image_accesses(const emu_image *image)
{
    return (const emu_shown_access *)(emu_image_patterns(image) + image->pattern_count);
}

/* Runs from a segment on, and returns another's number times EMU_EXITS, plus one of these. */
typedef uint32_t emu_host_code(emu_wave *wave, emu_frame *frame, uint32_t segment);

enum {
    EMU_EXIT_AFTER,   /* it has run, up to its ending */
    EMU_EXIT_YIELDED, /* the wave's turn ended before it */
    EMU_EXIT_FAILED,  /* it had no effect, and the frame says why */
    EMU_EXIT_ENDED,   /* it has run, and so has the wave */
    EMU_EXIT_BARRIER, /* the wave has come to a whole barrier before it */
    EMU_EXIT_REFUSED, /* it had no effect, as its observer wants it interpreted */
    EMU_EXITS = 8
};

#endif
