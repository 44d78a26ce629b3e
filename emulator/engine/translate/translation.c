#include "emulator/engine/translate/translation.h"

#include <stdlib.h>
#include <string.h>

emu_translation_counts emu_translated;

static const emu_step *copy_steps(emu_translation *translation, uint32_t instruction)
{
    size_t count = emu_request_instructions(translation->description.request)[instruction].step_count;
    emu_step *copies = emu_arena_take(&translation->arena, (count + 1) * sizeof *copies);
    memcpy(copies, translation->description.steps[instruction], count * sizeof *copies);
    copies[count].run = emu_handler_of(copies[count].op = EMU_OP_return_to_caller);
    emu_translated.called++;
    return copies;
}

static emu_access describe_access(const emu_description *description, emu_shown_access shown)
{
    const emu_step *step = description->steps[shown.instruction] + shown.step;
    return (emu_access){.instruction = step->instruction,
                        .kind = step->transfer.kind,
                        .space = shown.space,
                        .size = step->transfer.size,
                        .data = step->transfer.data,
                        .result = step->transfer.result};
}

static emu_passage describe_passage(emu_translation *translation, const emu_segment *segment)
{
    const emu_description *description = &translation->description;
    emu_instruction **instructions =
        emu_arena_take(&translation->arena, segment->length * sizeof(emu_instruction *));
    for (uint32_t i = 0, index = segment->first; i < segment->length; i++) {
        instructions[i] = description->steps[index]->instruction;
        index = emu_request_instructions(description->request)[index].next;
    }
    const emu_shown_access *shown = emu_image_accesses(translation->loaded.image) + segment->first_access;
    emu_access *accesses = emu_arena_take(&translation->arena, segment->access_count * sizeof *accesses);
    for (uint32_t i = 0; i < segment->access_count; i++)
        accesses[i] = describe_access(description, shown[i]);
    return (emu_passage){translation, instructions, accesses, segment->length, segment->access_count, NULL};
}

emu_translation *emu_translation_new(emu_loaded_image loaded, emu_description *description)
{
    const emu_image *image = loaded.image;
    uint32_t instructions = description->request->instruction_count;
    emu_translation *translation = emu_allocate(sizeof *translation);
    *translation = (emu_translation){(emu_host_code *)((const char *)image + image->entry),
                                     image->id_rows,
                                     image->window_count,
                                     image->is_brief,
                                     image->keeps_words,
                                     loaded,
                                     .description = *description};
    *description = (emu_description){0};
    translation->failures = emu_arena_take(&translation->arena, instructions * sizeof(atomic_uint));
    translation->calls = emu_arena_take(&translation->arena, image->segment_count * sizeof(emu_step *));
    if (translation->description.request->is_observed)
        translation->passages =
            emu_arena_take(&translation->arena, image->segment_count * sizeof(emu_passage));
    for (uint32_t i = 0; i < image->segment_count; i++) {
        const emu_segment *segment = &emu_image_segments(image)[i];
        if (translation->passages)
            translation->passages[i] = describe_passage(translation, segment);
        if (segment->ending != EMU_ENDS_LEAVING)
            emu_map_put(&translation->segments, (uintptr_t)translation->description.steps[segment->first],
                        (void *)(uintptr_t)(i + 1));
        if (segment->ending == EMU_ENDS_CALLING)
            translation->calls[i] = copy_steps(translation, segment->last);
    }
    emu_translated.walks += image->walk_count;
    emu_translated.instructions += instructions;
    return translation;
}

void emu_translation_free(emu_translation *translation)
{
    if (!translation)
        return;
    emu_translation_free(translation->older);
    for (uint32_t i = 0; translation->passages && i < translation->loaded.image->segment_count; i++)
        free(translation->passages[i].note);
    emu_image_unload(translation->loaded);
    emu_description_free(&translation->description);
    emu_map_free(&translation->segments);
    emu_arena_free(&translation->arena);
    free(translation);
}

/* Finds the word and the factor from two lanes, and then holds all against them. */
static bool take_vector(emu_wave *wave, const emu_holding *held, const emu_pattern *patterns)
{
    const uint32_t *row = wave->vectors[held->reg - EMU_REG_V0];
    const uint32_t *offsets = patterns[held->pattern].lanes, *scaled = patterns[held->scaled].lanes;
    uint64_t lanes = held->only_active ? wave->active : emu_all_lanes(wave);
    unsigned first = __builtin_ctzll(lanes | UINT64_C(1) << 63);
    uint32_t factor = 0;
    for (unsigned lane = first; held->scaled && !factor && lane < wave->lanes; lane++)
        if (lanes >> lane & 1 && scaled[lane] != scaled[first])
            factor = (int32_t)(row[lane] - offsets[lane] - row[first] + offsets[first]) /
                     ((int64_t)scaled[lane] - scaled[first]);
    uint32_t word = lanes ? row[first] - offsets[first] - factor * scaled[first] : held->ones;
    for (unsigned lane = first; lane < wave->lanes; lane++)
        if (row[lane] != word + offsets[lane] + factor * scaled[lane] && lanes >> lane & 1)
            return false;
    wave->words[held->reg] = word;
    wave->words[emu_factor_word(held->reg)] = factor;
    return true;
}

bool emu_enter_segment(emu_wave *wave, const emu_translation *translation, uint32_t segment)
{
    const emu_image *image = translation->loaded.image;
    const emu_segment *entered = &emu_image_segments(image)[segment];
    const emu_holding *first = emu_image_holdings(image) + entered->first_holding;
    for (const emu_holding *held = first; held < first + entered->holding_count; held++) {
        if (held->reg < EMU_REG_V0)
            wave->words[held->reg] = emu_wave_scalar(wave, held->reg);
        else if (!take_vector(wave, held, emu_image_patterns(image)))
            return false;
        if (wave->words[held->reg] & held->zeros || ~wave->words[held->reg] & held->ones)
            return false;
    }
    wave->translation = translation;
    wave->segment = segment;
    return true;
}

void emu_leave_segment(emu_wave *wave, uint32_t segment)
{
    const emu_image *image = wave->translation->loaded.image;
    const emu_segment *left = &emu_image_segments(image)[segment];
    const emu_holding *first = emu_image_holdings(image) + left->first_holding;
    for (const emu_holding *held = first; held < first + left->holding_count; held++) {
        uint32_t word = wave->words[held->reg];
        if (held->reg < EMU_REG_V0) {
            emu_spread_word(wave, held->reg);
        } else if (!held->in_row) {
            const emu_pattern *patterns = emu_image_patterns(image);
            const uint32_t *offsets = patterns[held->pattern].lanes, *scaled = patterns[held->scaled].lanes;
            uint32_t *row = wave->vectors[held->reg - EMU_REG_V0],
                     factor = wave->words[emu_factor_word(held->reg)];
#pragma omp simd
            for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
                row[lane] = word + offsets[lane] + factor * scaled[lane];
        }
    }
    emu_set_active(wave, emu_scalar_pair(wave, EMU_REG_EXEC));
    wave->translation = NULL;
}
