/* An image that is ready for waves, with what ties it to this process. */
#ifndef EMULATOR_ENGINE_TRANSLATE_TRANSLATION_H
#define EMULATOR_ENGINE_TRANSLATE_TRANSLATION_H

#include "emulator/engine/translate/cache.h"
#include "emulator/engine/translate/describe.h"
#include "emulator/engine/translate/translate.h"

struct emu_translation {
    emu_host_code *code;
    uint32_t id_rows, window_count; /* the image's */
    bool is_brief;                  /* every wave ends or stops in its first turn */
    bool keeps_words;               /* its code changes none of those that emu_start_words sets */
    emu_loaded_image loaded;
    emu_description description;
    emu_map segments;       /* plus one, by first step */
    const emu_step **calls; /* for a segment that ends in one, a copy of its steps that then returns */
    emu_passage *passages;  /* for each segment, if it is observed */
    emu_arena arena;
    emu_translation *older;

    /* Failures add to the debt, and work without any pays it off. */
    _Atomic int64_t debt;
    atomic_uint *failures; /* of each instruction */
};

/* Past this, the instructions that failed most get another translation. */
#define EMU_FAILURE_COST 64
#define EMU_MOST_DEBT (128 * EMU_FAILURE_COST)

/* Takes the description over. */
emu_translation *emu_translation_new(emu_loaded_image loaded, emu_description *description);
/* And all older ones. */
void emu_translation_free(emu_translation *translation);

/* Returns false if the wave's registers are not as the segment takes for granted. */
bool emu_enter_segment(emu_wave *wave, const emu_translation *translation, uint32_t segment);
/* Gives the interpreter the registers of a wave that is at the start of a segment. */
void emu_leave_segment(emu_wave *wave, uint32_t segment);

static inline uint32_t emu_run_segment(emu_wave *wave)
{
    return wave->translation->code(wave, &wave->cache->frame, wave->segment);
}

/* Interprets until the wave is in its workgroup's translation. Returns false if its turn ends first. */
bool emu_catch_up(emu_wave *wave);
/* Goes on from what emu_run_segment gave. */
void emu_finish_turn(emu_wave *wave, uint32_t result);

#endif
