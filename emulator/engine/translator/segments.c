/*
 * A segment's code: the early values with their checks, one loop over the lanes, a loop for each store, and
 * last the words. Nothing stays in the host's registers from one segment to the next, so a wave can start at
 * any.
 */
#include "emulator/engine/translator/emit.h"
#include "emulator/engine/translator/walks.h"

#include <stdlib.h>

#define MOST_DOUBLED_NODES 400
#define MOST_LIGHT_NODES 40

static LLVMBasicBlockRef *starts;

static struct {
    LLVMBasicBlockRef returning;
    LLVMValueRef result;
    const segment *from;
    LLVMBasicBlockRef again;   /* for a branch to its own start */
    LLVMBasicBlockRef undoing; /* for a failure within its loop */
    LLVMValueRef failed_at, undone_result;
} exits;

static uint32_t exit_code(const segment *each, unsigned why)
{
    return (each - plan.segments) * EMU_EXITS + why;
}

static void leave_with(LLVMValueRef code)
{
    add_incoming(exits.result, code, here());
    LLVMBuildBr(out.builder, exits.returning);
}

static void leave(unsigned why)
{
    leave_with(word(exit_code(exits.from, why)));
}

/* The loop has changed the rows as far as the vector that holds this lane. */
static void undo_and_leave(LLVMValueRef lane, unsigned why)
{
    add_incoming(exits.failed_at, lane, here());
    add_incoming(exits.undone_result, word(exit_code(exits.from, why)), here());
    LLVMBuildBr(out.builder, exits.undoing);
}

static bool may_undo(const segment *each)
{
    return each->checks_lanes || is_shown_after_loop(each);
}

/* Goes on where the condition does not hold, and returns the block for where it does. */
static LLVMBasicBlockRef blame_unless(LLVMValueRef condition, node guard)
{
    LLVMBasicBlockRef next = new_block(), failed = new_block();
    branch_mostly_to(condition, next, failed);
    move_to(failed);
    store(wide(guard.number), past(out.frame, wide(offsetof(emu_frame, culprit))), false);
    return next;
}

static void note_address(LLVMValueRef address)
{
    store(address, past(out.frame, wide(offsetof(emu_frame, address))), false);
}

static LLVMValueRef emit_assumption(node guard)
{
    LLVMBasicBlockRef next = blame_unless(emit_once(guard.inputs[1]), guard);
    if (guard.inputs[2])
        note_address(emit_once(guard.inputs[2]));
    leave(EMU_EXIT_FAILED);
    move_to(next);
    return emit_once(guard.inputs[0]);
}

LLVMValueRef emit_check(node guard)
{
    LLVMValueRef strays = as_number(emit_lanes(guard.inputs[1])), checked = emit_lanes(guard.inputs[0]),
                 halves[2];
    for (unsigned i = 0; guard.inputs[2] && i < 2; i++)
        halves[i] = emit_lanes(at(guard.inputs[2]).inputs[i]);
    LLVMBasicBlockRef next = blame_unless(BUILD(IsNull, strays), guard);
    if (guard.inputs[2]) {
        LLVMValueRef lane = INTRINSIC("cttz", strays, LLVMConstAllOnes(out.bit));
        LLVMValueRef offset =
            join_words(BUILD(ExtractElement, halves[0], lane), BUILD(ExtractElement, halves[1], lane), 0);
        note_address(BUILD(Add, emit_once(guard.inputs[3]), offset));
    }
    undo_and_leave(out.first, EMU_EXIT_FAILED);
    move_to(next);
    return checked;
}

static bool writes_row(const segment *each, const result *written)
{
    return written->row && each->live_at_end.row[written->reg] != DEAD;
}

static void find_needed(segment *each)
{
    for (const result *written = plan.results + each->first_result; written < plan.results + each->end_result;
         written++) {
        out.nodes[written->word].needed |= each->live_at_end.word[written->reg];
        out.nodes[written->factor].needed |= each->live_at_end.word[written->reg];
        out.nodes[written->row].needed |= writes_row(each, written);
    }
    for (const checked_access *made = plan.accesses + each->first_access;
         made < plan.accesses + each->end_access; made++) {
        out.nodes[made->pointer].needed = out.nodes[made->start].needed = true;
        out.nodes[made->offsets].needed |= made->is_store;
        out.nodes[made->lanes].needed |= made->is_store;
        out.nodes[made->is_direct].needed |= !each->checks_lanes;
        for (unsigned dword = 0; dword < 4; dword++)
            out.nodes[made->data[dword]].needed = true;
    }
    out.nodes[each->condition].needed = out.nodes[each->lanes].needed = out.nodes[each->required].needed =
        true;
    find_shown_values(each);
    for (value v = each->end_node; v-- > each->first_node;) {
        node made = at(v);
        out.nodes[v].needed |= made.op == NODE_CHECK;
        bool only_new = made.op == NODE_MERGE && !plan.events[made.number].merges;
        for (unsigned i = 0; i < EMU_LANE_INPUTS; i++)
            out.nodes[made.inputs[i]].needed |= out.nodes[v].needed && (!only_new || i == 1);
    }
}

static void emit_early(const segment *each)
{
    for (value v = each->first_node; v < each->end_node; v++) {
        node made = at(v);
        if (!out.nodes[v].needed || made.phase != EARLY || made.op == NODE_LOAD)
            continue;
        if (made.op == NODE_ASSUME)
            out.nodes[v].once = emit_assumption(made);
        emit_once(v);
    }
}

static value old_row(const segment *each, unsigned reg)
{
    for (value v = each->first_node; v < each->end_node; v++)
        if (at(v).op == NODE_ROW && at(v).number == reg && out.nodes[v].needed)
            return v;
    return 0;
}

static void keep_for_store(loop_work *work, value v, const checked_access *direct)
{
    bool is_at_hand = at(v).phase != LANES || at(v).op == NODE_PATTERN || at(v).op == NODE_ROW;
    for (uint32_t i = 0; i < work->row_count; i++) {
        if (work->rows[i].source == v) {
            work->rows[i].direct = NULL;
            return;
        }
        is_at_hand &= work->rows[i].old != v;
    }
    if (v && !is_at_hand)
        *APPEND(work->rows, work->row_count) =
            (output_row){.source = v, .row = frame_row(work->frame_rows++), .direct = direct};
}

/* The loop may change the row, and has only some of its lanes at hand. */
static LLVMValueRef emit_shuffle(node made, LLVMValueRef copy)
{
    LLVMValueRef row = load(vector_of(out.u32, graph.lanes), wave_row((uint32_t)made.number), true);
    store(shuffle(row, row, graph.patterns[made.number >> 32].lanes, graph.lanes), copy, true);
    return copy;
}

static loop_work find_loop_work(const segment *each)
{
    loop_work work = {.frame_rows = 1};
    for (value v = each->first_node; v < each->end_node; v++)
        if (at(v).op == NODE_SHUFFLE && out.nodes[v].needed)
            out.nodes[v].kept_in = emit_shuffle(at(v), frame_row(work.frame_rows++));
    for (const result *written = plan.results + each->first_result; written < plan.results + each->end_result;
         written++)
        if (writes_row(each, written))
            *APPEND(work.rows, work.row_count) = (output_row){
                written->row, old_row(each, written->reg), wave_row(written->reg),
                may_undo(each) && each->live_before.row[written->reg] != DEAD ? frame_row(work.frame_rows++)
                                                                              : NULL,
                NULL};
    add_shown_rows(each, &work);
    for (const checked_access *made = plan.accesses + each->first_access;
         made < plan.accesses + each->end_access; made++)
        for (unsigned i = 0; made->is_store && i <= 4; i++)
            keep_for_store(&work, i < 4 ? made->data[i] : made->offsets,
                           !i && made->is_direct && !each->checks_lanes ? made : NULL);
    for (output_row *kept = work.rows; kept < work.rows + work.row_count; kept++)
        if (kept->direct)
            kept->row = BUILD(Select, emit_once(kept->direct->is_direct),
                              BUILD(IntToPtr, emit_once(kept->direct->start), out.pointer), kept->row);
    for (value v = each->first_node; v < each->end_node; v++)
        if (at(v).op == NODE_PACK && out.nodes[v].needed)
            *APPEND(work.masks, work.mask_count) = v;
    return work;
}

static void emit_undoing(const segment *each, const loop_work *work)
{
    LLVMBasicBlockRef next = here();
    move_to(exits.undoing = new_block());
    exits.failed_at = BUILD(Phi, out.u64);
    exits.undone_result = BUILD(Phi, out.u32);
    LLVMValueRef end = BUILD(Add, exits.failed_at, wide(1));
    lane_loop loop = begin_loop(emit_once(each->lanes));
    loop.end = end;
    for (const output_row *changed = work->rows; changed < work->rows + work->row_count; changed++)
        if (changed->backup)
            store_lanes(load_lanes(changed->backup), changed->row);
    end_loop(loop);
    leave_with(exits.undone_result);
    move_to(next);
}

/* `end` is that of the loop, if one has run. */
static void emit_showing(const segment *each, LLVMValueRef end)
{
    LLVMBasicBlockRef next = new_block(), refused = new_block();
    branch_mostly_to(emit_entering(each), next, refused);
    move_to(refused);
    if (end)
        undo_and_leave(BUILD(Sub, end, wide(1)), EMU_EXIT_REFUSED);
    else
        leave(EMU_EXIT_REFUSED);
    move_to(next);
}

/*
 * Roots, quotients and helpers make long chains, in which the host waits. Two vectors at a time give it more
 * to do.
 */
static bool has_long_chains(const segment *each)
{
    unsigned slow = 0;
    for (value v = each->first_node; v < each->end_node; v++)
        slow +=
            out.nodes[v].needed && at(v).phase == LANES &&
            (at(v).op == EMU_LANE_DIVIDE || at(v).op == EMU_LANE_SQUARE_ROOT || at(v).op == EMU_LANE_CALL);
    return slow && each->end_node - each->first_node < MOST_DOUBLED_NODES;
}

/* For so little work, the host loses more by mispredicting the loop's end than it gains by leaving vectors
 * out. */
static bool is_light(const segment *each)
{
    unsigned nodes = 0;
    for (value v = each->first_node; v < each->end_node; v++)
        nodes += out.nodes[v].needed && at(v).phase == LANES;
    for (uint32_t i = each->first_access; i < each->end_access; i++)
        nodes +=
            plan.accesses[i].is_local && plan.accesses[i].size == 4 ? MOST_LIGHT_NODES / 2 : MOST_LIGHT_NODES;
    return nodes <= MOST_LIGHT_NODES && !may_undo(each) && !has_long_chains(each);
}

static void emit_loop(const segment *each, const loop_work *work)
{
    const output_row *end = work->rows + work->row_count;
    if (may_undo(each))
        emit_undoing(each, work);
    lane_loop loop = begin_loop(is_light(each) ? wide(UINT64_MAX) : emit_once(each->lanes));
    LLVMValueRef *totals = allocate_cleared(work->mask_count + work->maximum_count, sizeof(LLVMValueRef));
    LLVMValueRef *maxima = totals + work->mask_count;
    for (uint32_t i = 0; i < work->mask_count; i++)
        totals[i] = begin_total(loop, out.u64);
    for (uint32_t i = 0; i < work->maximum_count; i++)
        maxima[i] = begin_total(loop, vector_of(out.u32, out.width));
    for (const output_row *changed = work->rows; changed < end; changed++)
        if (changed->backup)
            store_lanes(load_lanes(changed->row), changed->backup);

    for (const output_row *changed = work->rows; changed < end; changed++) {
        LLVMValueRef lanes = emit_lanes(changed->source);
        if (changed->old)
            emit_lanes(changed->old);
        if (!changed->direct)
            store_lanes(lanes, changed->row);
    }
    for (value v = each->first_node; v < each->end_node; v++)
        if (at(v).op == NODE_CHECK)
            emit_lanes(v);
    for (uint32_t i = 0; i < work->mask_count; i++)
        out.nodes[work->masks[i]].once = add_to_mask(totals[i], emit_lanes(at(work->masks[i]).inputs[0]));
    for (const output_row *changed = work->rows; changed < end; changed++)
        if (changed->direct)
            store_lanes(emit_lanes(changed->source), changed->row);

    for (uint32_t i = 0; i < work->maximum_count; i++)
        out.nodes[work->maxima[i]].maxima = INTRINSIC("umax", maxima[i], emit_lanes(work->maxima[i]));

    for (uint32_t i = 0; i < work->maximum_count; i++)
        add_incoming(maxima[i], out.nodes[work->maxima[i]].maxima, here());
    for (uint32_t i = 0; i < work->mask_count; i++)
        add_incoming(totals[i], out.nodes[work->masks[i]].once, here());
    end_loop(loop);
    for (const output_row *changed = work->rows; changed < end; changed++)
        out.nodes[changed->source].kept_in = changed->row;
    free(totals);
    if (is_shown_after_loop(each))
        emit_showing(each, wide(graph.lanes));
}

static void finish_store(const checked_access *stored, const loop_work *work)
{
    emit_continuing(exits.from, stored);
    LLVMBasicBlockRef after = new_block();
    for (const output_row *kept = work->rows; kept < work->rows + work->row_count; kept++)
        if (kept->direct == stored) {
            LLVMBasicBlockRef still_to_do = new_block();
            LLVMBuildCondBr(out.builder, emit_once(stored->is_direct), after, still_to_do);
            move_to(still_to_do);
        }
    emit_store(stored);
    LLVMBuildBr(out.builder, after);
    move_to(after);
}

/* The words that it reads were all loaded early. */
static void emit_words(const segment *each)
{
    for (const result *written = plan.results + each->first_result; written < plan.results + each->end_result;
         written++) {
        if (written->word && each->live_at_end.word[written->reg])
            store(emit_once(written->word), wave_word(written->reg), true);
        if (written->factor && each->live_at_end.word[written->reg])
            store(emit_once(written->factor), wave_word(emu_factor_word(written->reg)), true);
    }
}

LLVMValueRef spend_budget(LLVMValueRef cost)
{
    LLVMValueRef place = past(out.wave, wide(offsetof(emu_wave, budget)));
    LLVMValueRef left = BUILD(Sub, load(out.u32, place, false), cost);
    store(left, place, false);
    return left;
}

static void emit_polls(unsigned count)
{
    spend_budget(word(count * EMU_POLL_COST));
    LLVMValueRef group = load(out.pointer, past(out.wave, wide(offsetof(emu_wave, group))), false);
    store(LLVMConstInt(out.u8, true, false), past(group, wide(offsetof(emu_workgroup, polled))), false);
}

/* A wave's turn ends at the same branch as in the interpreter. */
static void emit_ending(const segment *each)
{
    if (each->image.ending == EMU_ENDS_GOING_ON) {
        LLVMBuildBr(out.builder, starts[each->image.next]);
    } else if (each->image.ending == EMU_ENDS_BRANCHING) {
        if (each->image.next != EMU_NOWHERE) {
            LLVMBasicBlockRef taken = new_block();
            LLVMBuildCondBr(out.builder, emit_once(each->condition), taken, starts[each->image.next]);
            move_to(taken);
        }
        add_incoming(exits.result, word(exit_code(&plan.segments[each->target], EMU_EXIT_YIELDED)), here());
        branch_mostly_to(BUILD(ICmp, LLVMIntSGT, spend_budget(word(1)), word(0)),
                         each == &plan.segments[each->target] ? exits.again : starts[each->target],
                         exits.returning);
    } else if (each->image.barrier == (EMU_BARRIER_SIGNALS | EMU_BARRIER_WAITS) &&
               !plan.request->is_observed) {
        exits.from = &plan.segments[each->image.next];
        leave(EMU_EXIT_BARRIER);
    } else {
        leave(each->image.ending == EMU_ENDS_WAVE ? EMU_EXIT_ENDED : EMU_EXIT_AFTER);
    }
}

static void emit_segment(segment *each)
{
    move_to(starts[each - plan.segments]);
    if (each->walk)
        emit_walk(each, starts[each->image.next]);
    exits.from = each;
    exits.again = here();
    if (each->fences)
        BUILD(Fence, LLVMAtomicOrderingSequentiallyConsistent, false);
    find_needed(each);
    emit_early(each);
    if (is_shown(each) && !is_shown_after_loop(each))
        emit_showing(each, NULL);
    unsigned width = out.width;
    if (width < MAX_WIDTH && has_long_chains(each))
        out.width *= 2;
    loop_work work = find_loop_work(each);
    if (work.row_count || work.mask_count || may_undo(each))
        emit_loop(each, &work);
    for (const checked_access *made = plan.accesses + each->first_access;
         made < plan.accesses + each->end_access; made++)
        if (made->is_store)
            finish_store(made, &work);
    free(work.rows);
    free(work.masks);
    free(work.maxima);
    out.width = width;
    emit_words(each);
    if (each->polls)
        emit_polls(each->polls);
    emit_ending(each);
}

void emit_kernel(void)
{
    LLVMTypeRef parameters[] = {out.pointer, out.pointer, out.u32};
    out.function = LLVMAddFunction(out.module, "kernel", LLVMFunctionType(out.u32, parameters, 3, false));
    out.wave = LLVMGetParam(out.function, 0);
    out.frame = LLVMGetParam(out.function, 1);
    out.nodes = allocate_cleared(graph.count, sizeof *out.nodes);
    out.tables = allocate_cleared(graph.pattern_count, sizeof(LLVMValueRef));

    LLVMBasicBlockRef entry = new_block();
    starts = allocate_cleared(plan.segment_count, sizeof(LLVMBasicBlockRef));
    for (uint32_t i = 0; i < plan.segment_count; i++)
        starts[i] = new_block();
    move_to(entry);
    LLVMValueRef choice =
        LLVMBuildSwitch(out.builder, LLVMGetParam(out.function, 2), starts[0], plan.segment_count);
    for (uint32_t i = 1; i < plan.segment_count; i++)
        LLVMAddCase(choice, word(i), starts[i]);
    move_to(exits.returning = new_block());
    LLVMBuildRet(out.builder, exits.result = BUILD(Phi, out.u32));
    for (segment *each = plan.segments; each < plan.segments + plan.segment_count; each++)
        emit_segment(each);
}
