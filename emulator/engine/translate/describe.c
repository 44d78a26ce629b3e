#include "emulator/engine/translate/describe.h"

#include <stdlib.h>
#include <string.h>

typedef struct found_instruction {
    const emu_step *steps;
    uint32_t mode;
    emu_request_instruction described;
} found_instruction;

typedef struct search {
    emu_program *program;
    found_instruction *found;
    uint32_t count, capacity, step_count, map_count;
    emu_map indices; /* plus one, by first step */
} search;

static uint16_t cell_at(size_t offset)
{
    emu_cell cell = emu_cell_at(offset);
    return cell.reg == EMU_REG_CONSTANT ? EMU_CELL_CONSTANT
           : cell.lane                  ? EMU_CELL_SECOND_WORDS + cell.reg - EMU_REG_TEMPORARY
                                        : cell.reg;
}

/* The immediates of other steps are addresses in this process, or mean nothing to the translator. */
emu_request_step emu_describe_step(const emu_step *step)
{
    emu_request_step described;
    memset(&described, 0, sizeof described);
    described.op = step->op;
    const emu_meaning *meaning = emu_meaning_of(step->op);
    if (step->op >= EMU_OP_global && step->op <= EMU_OP_local_store_16) {
        described.kind = step->transfer.kind;
        described.size = step->transfer.size;
        described.indexed = step->transfer.indexed;
        described.has_offset = step->transfer.offset;
    }
    if (described.size || step->op == EMU_OP_permute_backward)
        described.immediate = step->immediate;
    bool is_scalar = meaning ? meaning->form == EMU_FORM_SCALAR : step->op == EMU_OP_scalar_load;
    for (unsigned dword = 0; dword < 2; dword++) {
        bool by_chunks = is_scalar || step->destination < offsetof(emu_wave, temporaries);
        described.results[dword] =
            cell_at(step->destination + dword * (by_chunks ? EMU_CHUNK_BYTES : EMU_ROW_BYTES));
        described.masks[dword] = cell_at(step->mask_destination + dword * EMU_CHUNK_BYTES);
        for (unsigned i = 0; i < EMU_MAX_SOURCES; i++) {
            emu_operand source = step->sources[i];
            described.sources[i].cells[dword] =
                source.in_wave ? cell_at(source.offset + (intptr_t)dword * source.plane) : EMU_CELL_CONSTANT;
            bool is_narrow = meaning && emu_type_bits(meaning->sources[i]) < 64;
            if (!source.in_wave && source.offset && !(dword && is_narrow))
                described.sources[i].constants[dword] = *emu_source_values(NULL, source, dword);
        }
    }
    return described;
}

/* Passes over waits and hints. */
static uint32_t index_of(search *work, const emu_step *step, uint32_t mode)
{
    while (step->op == EMU_OP_fall_through)
        step = emu_program_step_at(work->program, step->immediate, mode);
    uint32_t index = (uintptr_t)emu_map_get(&work->indices, (uintptr_t)step);
    if (index)
        return index - 1;
    if (work->count == work->capacity) {
        work->capacity = 2 * work->capacity + 256;
        work->found = emu_reallocate(work->found, work->count * sizeof *work->found,
                                     work->capacity * sizeof *work->found);
    }
    found_instruction *added = memset(&work->found[work->count++], 0, sizeof *added);
    added->steps = step;
    added->mode = mode;
    emu_map_put(&work->indices, (uintptr_t)step, (void *)(uintptr_t)work->count);
    return work->count - 1;
}

static uint32_t index_at(search *work, uint64_t pc, uint32_t mode)
{
    return index_of(work, emu_program_step_at(work->program, pc, mode), mode);
}

static bool jumps(emu_op op)
{
    return op == EMU_OP_call || op == EMU_OP_set_mode_register || op == EMU_OP_set_indexing ||
           (op >= EMU_OP_fork_lanes && op <= EMU_OP_end_halves);
}

static bool ends_block(emu_op op)
{
    return jumps(op) || op == EMU_OP_branch || op == EMU_OP_end_program || op == EMU_OP_cannot_fetch ||
           op == EMU_OP_cannot_run;
}

static bool is_barrier(emu_op op)
{
    return op == EMU_OP_signal_barrier || op == EMU_OP_await_barrier;
}

/* The first step that does something, unless there is none. */
static const emu_step *own_step(const emu_step *steps)
{
    return steps + (steps->op == EMU_OP_observe_before && steps[1].instruction == steps->instruction &&
                    steps[1].op != EMU_OP_fall_through);
}

/* A wave may stop halfway through these, to go on later. */
static bool may_pause(const emu_step *steps, unsigned index)
{
    emu_op op = steps[index].op;
    return op == EMU_OP_await_grid_barrier || op == EMU_OP_await_grid_semaphore ||
           (is_barrier(op) && !is_barrier(own_step(steps)->op));
}

static bool has_map(const emu_step *step)
{
    return step->op == EMU_OP_shuffle_lanes || step->op == EMU_OP_permute_rows;
}

static emu_request_map describe_map(const emu_step *step)
{
    const emu_lane_map *map = (const emu_lane_map *)step->immediate;
    emu_request_map described = {map->enabled, {0}, map->zero_missing, map->fetch_inactive, map->registers};
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        described.source[lane] = (int8_t)map->source[lane];
    return described;
}

static void add_use(emu_request_instruction *described, unsigned first, unsigned count, emu_role role)
{
    unsigned end = first < EMU_REG_V0 ? EMU_REG_DISCARD : EMU_REG_TRANSIT;
    if (first < end)
        described->uses[described->use_count++] =
            (emu_request_use){first, count < end - first ? count : end - first, role};
}

static void describe_uses(emu_request_instruction *described, const emu_step *steps)
{
    const emu_instruction *instruction = steps->instruction;
    for (const emu_register_use *use = instruction->uses; use < instruction->uses + instruction->use_count;
         use++) {
        unsigned end = use->first < EMU_REG_V0   ? EMU_REG_VCC
                       : use->first < EMU_REG_A0 ? EMU_REG_A0
                                                 : EMU_REG_TRANSIT;
        if (use->relative && use->first < end)
            add_use(described, use->first, end - use->first,
                    use->role < EMU_ROLE_WRITE ? use->role : EMU_ROLE_WRITE_PART);
        else
            add_use(described, use->first, use->count, use->role);
    }
    for (unsigned i = 0; i < described->step_count; i++)
        if (steps[i].op == EMU_OP_scratch || steps[i].op == EMU_OP_flat) {
            add_use(described, EMU_REG_FLAT_SCRATCH, 2, EMU_ROLE_ADDRESS);
            break;
        }
    described->crosses_lanes = instruction->crosses_lanes || instruction->opcode->transposed_bits;
    described->coherent = instruction->coherent;
}

static void describe_instruction(search *work, uint32_t index)
{
    const emu_step *steps = work->found[index].steps;
    uint32_t mode = work->found[index].mode, count = 0, next = EMU_NOWHERE, target = EMU_NOWHERE;
    bool pauses = steps->instruction->use_count == EMU_MAX_USES;
    do
        pauses |= may_pause(steps, count++);
    while (!ends_block(steps[count - 1].op) && steps[count].instruction == steps->instruction &&
           steps[count].op != EMU_OP_fall_through);

    if (!ends_block(steps[count - 1].op))
        next = index_of(work, steps + count, mode);
    const emu_step *own = own_step(steps);
    if (own->op >= EMU_OP_branch && own->op <= EMU_OP_branch_execnz)
        target = index_at(work, own->immediate, mode);
    if (pauses && next != EMU_NOWHERE)
        work->found[next].described.is_landing = true;

    for (uint32_t i = 0; i < count; i++)
        work->map_count += has_map(steps + i);

    emu_request_instruction *described = &work->found[index].described;
    described->leaves = pauses || jumps(steps[count - 1].op);
    described->next = described->leaves ? EMU_NOWHERE : next;
    described->target = target;
    described->first_step = work->step_count;
    work->step_count += described->step_count = count;
    describe_uses(described, steps);
}

static int by_place(const void *first, const void *second)
{
    const emu_landing *a = first, *b = second;
    return a->pc != b->pc ? (a->pc > b->pc) - (a->pc < b->pc) : (a->mode > b->mode) - (a->mode < b->mode);
}

static emu_description gather(const search *work, const emu_request *header, const emu_map *distrust)
{
    emu_request *request = emu_allocate(sizeof *request + work->map_count * sizeof(emu_request_map) +
                                        work->step_count * sizeof(emu_request_step) +
                                        work->count * sizeof(emu_request_instruction));
    *request = *header;
    request->map_count = work->map_count;
    request->step_count = work->step_count;
    request->instruction_count = work->count;
    emu_description description = {request, .steps = emu_allocate(work->count * sizeof(emu_step *))};
    for (uint32_t i = 0, maps = 0; i < work->count; i++) {
        const found_instruction *found = &work->found[i];
        emu_request_instruction *copy =
            memcpy((void *)&emu_request_instructions(request)[i], &found->described, sizeof *copy);
        copy->trust = (uintptr_t)emu_map_get(distrust, (uintptr_t)found->steps);
        emu_request_step *steps = (emu_request_step *)emu_request_steps(request) + copy->first_step;
        for (uint32_t step = 0; step < copy->step_count; step++) {
            steps[step] = emu_describe_step(found->steps + step);
            if (has_map(found->steps + step))
                ((emu_request_map *)emu_request_maps(request))[steps[step].immediate = maps++] =
                    describe_map(found->steps + step);
        }
        description.steps[i] = found->steps;
    }
    return description;
}

emu_description emu_describe(emu_program *program, emu_landing entry, const emu_request *header,
                             const emu_map *distrust)
{
    search work = {.program = program};
    size_t count;
    emu_landing *landings = emu_program_copy_landings(program, &count);
    qsort(landings, count, sizeof *landings, by_place);
    index_at(&work, entry.pc, entry.mode);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = index_at(&work, landings[i].pc, landings[i].mode);
        work.found[index].described.is_landing = true;
    }
    for (uint32_t i = 0; i < work.count && work.count <= EMU_MAX_TRANSLATED_INSTRUCTIONS; i++)
        describe_instruction(&work, i);

    emu_description description = {0};
    if (work.count <= EMU_MAX_TRANSLATED_INSTRUCTIONS)
        description = gather(&work, header, distrust);
    description.landings = count;
    emu_map_free(&work.indices);
    free(work.found);
    free(landings);
    return description;
}

void emu_description_free(emu_description *description)
{
    free(description->request);
    free(description->steps);
    *description = (emu_description){0};
}
