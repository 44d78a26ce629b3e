/* The code, and the tables with which the emulator moves a wave between it and the interpreter. */
#include "emulator/engine/translator/emit.h"
#include "emulator/engine/translator/walks.h"

#include <string.h>

static emu_holding *holdings;
static uint32_t holding_count;
static emu_shown_access *shown;
static uint32_t shown_count;

static void add_holdings(segment *each)
{
    each->image.first_holding = holding_count;
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        fact known = each->before.of[reg];
        if (each->live_before.word[reg])
            *APPEND(holdings, holding_count) = (emu_holding){
                .reg = reg,
                .pattern = known.pattern,
                .scaled = known.scaled,
                .in_row = each->live_before.row[reg] != DEAD,
                .only_active = known.level == each->before.depth,
                .zeros = known.zeros,
                .ones = known.ones,
            };
    }
    each->image.holding_count = holding_count - each->image.first_holding;
}

static void add_shown_accesses(segment *each)
{
    each->image.first_access = shown_count;
    for (uint32_t i = each->first_access; i < each->end_access; i++)
        if (plan.accesses[i].seen.is_present)
            *APPEND(shown, shown_count) = plan.accesses[i].seen.image;
    each->image.access_count = shown_count - each->image.first_access;
}

/* A loop is a way back to an earlier segment. Without one, a turn ends only after many polls or branches. */
static bool is_brief(void)
{
    for (uint32_t i = 0; i < plan.segment_count; i++) {
        const segment *each = &plan.segments[i];
        if (each->target <= i || each->image.next <= i || each->image.ending == EMU_ENDS_AT_BARRIER ||
            each->image.ending == EMU_ENDS_LEAVING)
            return false;
    }
    uint64_t cost = plan.segment_count;
    for (uint32_t i = 0; i < plan.request->step_count; i++)
        cost += emu_request_steps(plan.request)[i].op == EMU_OP_poll ? EMU_POLL_COST : 0;
    return cost < EMU_TURN;
}

static bool keeps_words(void)
{
    for (const segment *each = plan.segments; each < plan.segments + plan.segment_count; each++)
        for (uint32_t i = each->first_result; i < each->end_result; i++) {
            unsigned reg = plan.results[i].reg;
            if (each->live_at_end.word[reg] && emu_may_start_with(reg) && reg - EMU_REG_EXEC >= 2)
                return false;
        }
    return true;
}

emu_image *make_image(size_t *size)
{
    size_t code_size, entry;
    uint32_t walk_count = find_walks();
    emit_kernel();
    const uint8_t *code = compile_module(&code_size, &entry);
    for (segment *each = plan.segments; each < plan.segments + plan.segment_count; each++) {
        add_holdings(each);
        add_shown_accesses(each);
    }

    size_t start = sizeof(emu_image) + plan.segment_count * sizeof(emu_segment) +
                   holding_count * sizeof(emu_holding) + graph.pattern_count * sizeof(emu_pattern) +
                   shown_count * sizeof *shown;
    start = (start + EMU_CODE_ALIGNMENT - 1) & -EMU_CODE_ALIGNMENT;
    emu_image *image = allocate_cleared(*size = start + code_size, 1);
    *image = (emu_image){
        plan.segment_count,    holding_count,          graph.pattern_count,          shown_count,
        plan.window_count,     .is_brief = is_brief(), .keeps_words = keeps_words(), .walk_count = walk_count,
        .entry = start + entry};
    for (unsigned i = 0; i < plan.request->id_count; i++)
        if (!plan.segments->before.of[EMU_REG_V0 + i].is_held ||
            plan.segments->live_before.row[EMU_REG_V0 + i] != DEAD)
            image->id_rows |= 1u << i;
    for (uint32_t i = 0; i < plan.segment_count; i++)
        ((emu_segment *)emu_image_segments(image))[i] = plan.segments[i].image;
    memcpy((void *)emu_image_holdings(image), holdings, holding_count * sizeof *holdings);
    for (uint32_t i = 0; i < graph.pattern_count; i++)
        memcpy((void *)&emu_image_patterns(image)[i], graph.patterns[i].lanes, sizeof(emu_pattern));
    for (uint32_t i = 0; i < shown_count; i++)
        ((emu_shown_access *)emu_image_accesses(image))[i] = shown[i];
    memcpy((uint8_t *)image + start, code, code_size);
    return image;
}
