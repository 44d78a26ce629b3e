/* The calls with which observed code shows a segment to its observer, as a passage. */
#include "emulator/engine/translator/emit.h"

#include "util/count.h"

#define EACH_SEEN(made, each) \
    for (checked_access * (made) = plan.accesses + (each)->first_access; \
         (made) < plan.accesses + (each)->end_access; (made)++) \
        if ((made)->seen.is_present)

static bool shows_values(const checked_access *made)
{
    return made->is_store && made->seen.image.space != EMU_SPACE_PRIVATE;
}

bool is_shown(const segment *each)
{
    return plan.request->is_observed && each->image.length;
}

bool is_shown_after_loop(const segment *each)
{
    bool needs_loop = each->checks_lanes;
    EACH_SEEN(made, each)
        needs_loop |= shows_values(made) || made->seen.offsets;
    return is_shown(each) && needs_loop;
}

void find_shown_values(const segment *each)
{
    EACH_SEEN(made, each) {
        const sighting *seen = &made->seen;
        const value shown[] = {made->lanes,    seen->base, seen->offsets,
                               seen->inverted, seen->most, seen->factor};
        for (unsigned i = 0; i < HT_COUNT(shown); i++)
            out.nodes[shown[i]].needed = true;
    }
}

void add_shown_rows(const segment *each, loop_work *work)
{
    EACH_SEEN(made, each) {
        made->seen.first_row = work->frame_rows;
        if (made->seen.offsets)
            *APPEND(work->rows, work->row_count) =
                (output_row){.source = made->seen.offsets, .row = frame_row(work->frame_rows++)};
        for (unsigned dword = 0; shows_values(made) && dword * 4 < made->size; dword++)
            *APPEND(work->rows, work->row_count) =
                (output_row){.source = made->data[dword], .row = frame_row(work->frame_rows++)};
        if (made->seen.inverted) {
            *APPEND(work->maxima, work->maximum_count) = made->seen.offsets;
            *APPEND(work->maxima, work->maximum_count) = made->seen.inverted;
        }
    }
}

static LLVMValueRef greatest(value v)
{
    return INTRINSIC("vector.reduce.umax", out.nodes[v].maxima);
}

static void emit_sighting(const checked_access *made, unsigned index)
{
    const sighting *seen = &made->seen;
    LLVMValueRef start = past(out.frame, wide(offsetof(emu_frame, sightings) + index * sizeof(emu_sighting)));
#define SET(member, to) store(to, past(start, wide(offsetof(emu_sighting, member))), false)
    SET(base, emit_once(seen->base));
    SET(lanes, made->is_scalar ? wide(1) : emit_once(made->lanes));
    SET(offsets, seen->offsets ? frame_row(seen->first_row) : table_of(seen->table));
    if (shows_values(made))
        SET(values, frame_row(seen->first_row + (seen->offsets != 0)));
    SET(least, seen->inverted ? BUILD(Not, greatest(seen->inverted)) : word(0));
    SET(most, seen->inverted ? greatest(seen->offsets) : emit_once(seen->most));
    SET(shape, word(seen->inverted ? EMU_NO_SHAPE : seen->shape));
    SET(factor, emit_once(seen->factor));
#undef SET
}

static LLVMValueRef frame_pointer(size_t offset)
{
    return load(out.pointer, past(out.frame, wide(offset)), false);
}

static LLVMValueRef follower_state(void)
{
    return load(out.pointer, past(out.wave, wide(offsetof(emu_wave, follower_state))), false);
}

LLVMValueRef emit_entering(const segment *each)
{
    unsigned count = 0;
    EACH_SEEN(made, each)
        emit_sighting(made, count++);
    LLVMTypeRef parameters[] = {out.pointer, out.pointer, out.pointer};
    LLVMValueRef arguments[] = {follower_state(),
                                past(frame_pointer(offsetof(emu_frame, passages)),
                                     wide((each - plan.segments) * sizeof(emu_passage))),
                                past(out.frame, wide(offsetof(emu_frame, sightings)))};
    LLVMValueRef answer = BUILD(Call2, LLVMFunctionType(out.u8, parameters, 3, false),
                                frame_pointer(offsetof(emu_frame, enter_passage)), arguments, 3);
    return BUILD(Trunc, answer, out.bit);
}

void emit_continuing(const segment *each, const checked_access *stored)
{
    bool follows_another = false;
    EACH_SEEN(made, each)
        follows_another |= made < stored && shows_values(made);
    if (!stored->seen.is_present || !shows_values(stored) || !follows_another)
        return;
    LLVMValueRef state = follower_state();
    BUILD(Call2, LLVMFunctionType(LLVMVoidTypeInContext(out.context), &out.pointer, 1, false),
          frame_pointer(offsetof(emu_frame, continue_passage)), &state, 1);
}
