#include "emulator/checkers/state.h"
#include "generated/meaning_names.h"

#include <string.h>

/* How far the search after a load goes: along one path, and in all. */
#define MAX_PATH 64
#define MAX_VISITS 256
#define MAX_BRANCHES 1024
#define WIDEST_ATOMIC 8

typedef struct search {
    emu_wave *engine;
    const emu_instruction *load;
    unsigned visits;
} search;

typedef struct path {
    check_registers changing; /* may differ from one round of a loop to the next */
    check_registers copies;   /* hold the loaded value */
    unsigned length, rounds;
} path;

static bool is_move(emu_op operation)
{
    return operation == EMU_OP_s_mov_b32 || operation == EMU_OP_s_mov_b64 || operation == EMU_OP_v_mov_b16 ||
           operation == EMU_OP_v_mov_b32 || operation == EMU_OP_v_mov_b64;
}

static bool is_access(const emu_instruction *instruction, emu_access_kind kind)
{
    return instruction->opcode->class == EMU_CLASS_MEMORY && instruction->opcode->memory.kind == kind;
}

static void follow_writes(path *way, const emu_instruction *instruction, bool is_load)
{
    bool changing = check_uses_any(instruction, EMU_ROLE_READ, &way->changing);
    bool copies = check_uses_any(instruction, EMU_ROLE_READ, &way->copies);
    for (unsigned i = 0; i < instruction->use_count; i++) {
        const emu_register_use *use = &instruction->uses[i];
        bool moves = is_move(instruction->operations[use->part]);
        if (use->role >= EMU_ROLE_WRITE) {
            check_registers_assign(&way->changing, use, !moves || changing);
            check_registers_assign(&way->copies, use, is_load || (moves && copies));
        }
    }
}

static bool ends_search(const emu_instruction *instruction)
{
    return is_access(instruction, EMU_ACCESS_STORE) || is_access(instruction, EMU_ACCESS_ATOMIC) ||
           instruction->unit == EMU_UNIT_BARRIER ||
           (!check_falls_through(instruction) && !check_is_branch(instruction));
}

/* The address must be the same twice over, since a change may take one round to reach it. */
static check_intent explore(search *job, path way, uint64_t pc)
{
    while (way.length++ < MAX_PATH && job->visits++ < MAX_VISITS) {
        const emu_instruction *instruction = emu_wave_instruction_at(job->engine, pc);
        bool is_load = pc == job->load->pc;
        if (is_load && check_uses_any(instruction, EMU_ROLE_ADDRESS, &way.changing))
            break;
        if (is_load && way.rounds++ == 2)
            return CHECK_INTENT_SPIN;
        if (emu_opcode_compares_and_swaps(instruction->opcode) &&
            check_uses_any(instruction, EMU_ROLE_READ, &way.copies))
            return CHECK_INTENT_GLIMPSE;
        if (ends_search(instruction))
            break;
        follow_writes(&way, instruction, is_load);
        pc += instruction->size;
        if (!check_is_branch(instruction))
            continue;

        uint64_t target = emu_branch_target(instruction);
        if (!check_falls_through(instruction)) {
            pc = target;
            continue;
        }
        check_intent found = explore(job, way, check_min(pc, target));
        if (found != CHECK_INTENT_READ)
            return found;
        pc = check_max(pc, target);
    }
    return CHECK_INTENT_READ;
}

/* Without optimisation, OpenCL's atomics are calls into the device library. */
static bool is_in_function(const check_wave *wave, const char *name)
{
    emu_symbol function;
    return wave->calls.depth && emu_code_find_function(wave->instruction->pc, &function) &&
           strstr(function.name, name) && strstr(function.name, "_Atomic");
}

static const emu_instruction *after(const check_wave *wave, const emu_instruction *instruction)
{
    return emu_wave_instruction_at(wave->engine, instruction->pc + instruction->size);
}

/* As a volatile access is. An acquiring load is too, but an invalidation follows that. */
static bool is_awaited_at_once(const check_wave *wave)
{
    const emu_instruction *next = after(wave, wave->instruction);
    return next->unit == EMU_UNIT_WAIT && after(wave, next)->unit != EMU_UNIT_CACHE;
}

static bool is_streaming(const emu_instruction *instruction)
{
    return instruction->chip->cache_controls == EMU_CONTROLS_GLC &&
           instruction->decoded.cache & EMU_CACHE_SLC;
}

static check_intent intent_of_load(const check_wave *wave)
{
    const emu_instruction *load = wave->instruction;
    ht_facts_atomicity told = check_site_atomicity(wave->site);
    if (told ? told == HT_FACTS_ATOMIC && wave->calls.depth : is_in_function(wave, "atomic_load"))
        return CHECK_INTENT_SPIN;
    check_intent found = explore(&(search){wave->engine, load, 0}, (path){0}, load->pc);
    bool is_marked = !told && load->coherent && !is_streaming(load) && !is_awaited_at_once(wave);
    return found == CHECK_INTENT_READ && is_marked ? CHECK_INTENT_GLIMPSE : found;
}

/* A volatile store has the same marks as an atomic one. */
static check_intent intent_of_store(const check_wave *wave)
{
    const emu_instruction *store = wave->instruction;
    ht_facts_atomicity told = check_site_atomicity(wave->site);
    bool is_marked =
        store->coherent && store->chip->cache_controls != EMU_CONTROLS_GLC && !is_awaited_at_once(wave);
    bool is_atomic = told ? told == HT_FACTS_ATOMIC : is_marked || is_in_function(wave, "atomic_store");
    return is_atomic ? CHECK_INTENT_ATOMIC_STORE : CHECK_INTENT_WRITE;
}

static bool has_same_address(const emu_instruction *store, const emu_instruction *load)
{
    check_registers sets[2] = {0};
    for (unsigned side = 0; side < 2; side++) {
        const emu_instruction *each = side ? store : load;
        for (const emu_register_use *use = each->uses; use < each->uses + each->use_count; use++)
            if (use->role == EMU_ROLE_ADDRESS)
                check_registers_assign(&sets[side], use, true);
    }
    return store->unit == load->unit && memcmp(&sets[0], &sets[1], sizeof *sets) == 0 &&
           store->decoded.offset == load->decoded.offset;
}

/* The store that puts what is computed from a load back in its place, as in `x += 1`; or NULL. */
static emu_instruction *find_update(const check_wave *wave)
{
    check_registers derived = {0}, written = {0};
    emu_instruction *load = wave->instruction, *each = load;
    for (unsigned length = 0; length < MAX_PATH && each->size && each->unit != EMU_UNIT_BRANCH; length++) {
        bool derives = each == load || check_uses_any(each, EMU_ROLE_READ, &derived);
        if (is_access(each, EMU_ACCESS_STORE) && derives && has_same_address(each, load) &&
            !check_uses_any(each, EMU_ROLE_ADDRESS, &written))
            return each;
        if (each != load && ends_search(each))
            break;
        for (const emu_register_use *use = each->uses; use < each->uses + each->use_count; use++)
            if (use->role >= EMU_ROLE_WRITE) {
                check_registers_assign(&derived, use, derives);
                check_registers_assign(&written, use, true);
            }
        each = emu_wave_instruction_at(wave->engine, each->pc + each->size);
    }
    return NULL;
}

/* Compilers never merge atomic accesses or make them scalar, and an atomic update is one instruction. */
static void note_plain(const check_wave *wave, const check_access *access)
{
    emu_instruction *update = access->kind == EMU_ACCESS_LOAD ? find_update(wave) : NULL;
    if (update)
        check_site_of(wave, update)->plain = true;
    if (update || access->size > WIDEST_ATOMIC || wave->site->paired ||
        wave->instruction->unit == EMU_UNIT_SCALAR_MEMORY)
        wave->site->plain = true;
}

/* Then it matters which lanes have read a byte, and not only that the wave has. */
static bool is_followed_by_store(const check_wave *wave)
{
    const emu_instruction *each = wave->instruction;
    for (unsigned length = 0;
         length < MAX_PATH && check_falls_through(each) && each->unit != EMU_UNIT_BARRIER;
         length++, each = after(wave, each))
        if (each->unit == wave->instruction->unit && is_access(each, EMU_ACCESS_STORE))
            return true;
    return false;
}

static check_intent intent_of_atomic(const emu_opcode *opcode)
{
    if (emu_opcode_compares_and_swaps(opcode))
        return CHECK_INTENT_COMPARE_SWAP;
    if (!emu_opcode_is_atomic(opcode))
        return CHECK_INTENT_UPDATE;
    emu_atomic operation = opcode->memory.atomic;
    if (operation == EMU_ATOMIC_SWAP)
        return CHECK_INTENT_SWAP;
    return operation == EMU_ATOMIC_ADD || operation == EMU_ATOMIC_ADD_FLOAT || operation == EMU_ATOMIC_OR
               ? CHECK_INTENT_ADDITION
               : CHECK_INTENT_UPDATE;
}

static check_intent intent_of_fence(const emu_instruction *fence)
{
    if (fence->opcode->counter == EMU_COUNTER_SCALAR)
        return CHECK_INTENT_OTHER_FENCE;
    if (fence->opcode->class == EMU_CLASS_WRITE_BACK)
        return CHECK_INTENT_WRITE_BACK;
    return fence->decoded.scope >= EMU_SCOPE_DEVICE ? CHECK_INTENT_ACQUIRE : CHECK_INTENT_ACQUIRE_IN_GROUP;
}

check_intent check_intent_of(check_wave *wave, const check_access *access)
{
    /* A load straight to local memory is a store too; its site has the load's intent. */
    if (access && access->kind == EMU_ACCESS_STORE && check_goes_to_local(wave->site)) {
        wave->site->plain = true;
        return CHECK_INTENT_WRITE;
    }
    check_intent intent = atomic_load_explicit(&wave->site->intent, memory_order_acquire);
    if (intent)
        return intent;
    const emu_instruction *instruction = wave->instruction;
    intent = !access                            ? intent_of_fence(instruction)
             : access->kind == EMU_ACCESS_LOAD  ? intent_of_load(wave)
             : access->kind == EMU_ACCESS_STORE ? intent_of_store(wave)
                                                : intent_of_atomic(instruction->opcode);
    if (access && !check_site_atomicity(wave->site))
        note_plain(wave, access);
    if (access && access->space == EMU_SPACE_LOCAL && intent == CHECK_INTENT_READ &&
        wave->thread->has_facts && is_followed_by_store(wave))
        wave->site->keeps_readers = true;
    atomic_store_explicit(&wave->site->intent, intent, memory_order_release);
    return intent;
}

bool check_is_plain_access(const check_wave *wave)
{
    check_intent intent = atomic_load_explicit(&wave->site->intent, memory_order_relaxed);
    return (intent == CHECK_INTENT_READ || intent == CHECK_INTENT_WRITE) && !wave->instruction->coherent &&
           check_site_atomicity(wave->site) != HT_FACTS_ATOMIC;
}

/* What lies behind a call or a return is not known, so it counts as one. */
static bool reaches_compare_swap(emu_wave *engine, uint64_t start)
{
    uint64_t starts[MAX_BRANCHES] = {start};
    for (unsigned next = 0, count = 1; next < count; next++) {
        const emu_instruction *each;
        uint64_t pc = starts[next];
        do {
            each = emu_wave_instruction_at(engine, pc);
            pc += each->size;
            if (emu_opcode_compares_and_swaps(each->opcode) || each->opcode->class == EMU_CLASS_CALL ||
                each->opcode->class == EMU_CLASS_JUMP || count == MAX_BRANCHES)
                return true;
            unsigned known = 0;
            while (check_is_branch(each) && known < count && starts[known] != emu_branch_target(each))
                known++;
            if (known == count)
                starts[count++] = emu_branch_target(each);
        } while (check_falls_through(each));
    }
    return false;
}

bool check_intent_may_be_guess(const check_wave *wave, emu_instruction *load)
{
    check_site *site = check_site_of(wave, load);
    if (site->leads_to_compare_swap == CHECK_NOT_ASKED)
        site->leads_to_compare_swap = reaches_compare_swap(wave->engine, load->pc) ? CHECK_YES : CHECK_NO;
    return site->leads_to_compare_swap == CHECK_YES;
}
