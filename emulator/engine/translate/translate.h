/*
 * Has kernels that run for long turned into the host's code, and moves waves between that and the
 * interpreter. Whatever is unusual makes a segment of it fail, with nothing changed, and is then interpreted.
 * So faults, range rules and everything rare have one implementation.
 */
#ifndef EMULATOR_ENGINE_TRANSLATE_TRANSLATE_H
#define EMULATOR_ENGINE_TRANSLATE_TRANSLATE_H

#include "emulator/engine/lower/program.h"

#define EMU_MAX_WORKGROUP 1024

/* The work-items' local ids in a workgroup of one size, as v0 to v2 get them. */
typedef struct emu_local_ids {
    uint32_t size[3];
    uint32_t rows[3][EMU_MAX_WORKGROUP];
} emu_local_ids;

/* A variant is a program with all that its translation may take for granted about a new wave. */
typedef struct emu_variant_key {
    const emu_chip *chip;
    uint64_t entry;
    uint32_t mode, lanes;
    uint32_t size[3];
    uint8_t id_dimensions, id_registers;
    bool has_scratch, is_observed;
} emu_variant_key;

/* Whether the host and the settings allow it. */
bool emu_can_translate(void);

/* Not for an observer that looks at other registers than an instruction uses: one may be left unwritten. */
emu_variant *emu_variant_of(emu_program *program, const emu_variant_key *key, const emu_local_ids *ids);
void emu_variants_free(emu_variant *first);

/* Call them around a workgroup's turn. The first sets its translation, and gives what the second needs. */
uint64_t emu_variant_begin_turn(emu_workgroup *group);
void emu_variant_end_turn(emu_workgroup *group, uint64_t began);

/* Of the whole process. */
typedef struct emu_translation_counts {
    _Atomic uint64_t compiled, from_cache; /* translations */
    _Atomic uint64_t instructions, called; /* in those, and how many of them call the interpreter's steps */
    _Atomic uint64_t walks;    /* loops in those that can also be run for one lane after another */
    _Atomic uint64_t failures; /* of segments, which were then interpreted */
} emu_translation_counts;

extern emu_translation_counts emu_translated;

#endif
