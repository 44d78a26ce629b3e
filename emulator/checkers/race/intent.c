#include "emulator/checkers/source/spelling.h"
#include "emulator/checkers/state.h"
#include "util/count.h"

#include <string.h>

/* How far the search after a load goes: along one path, and in all. */
#define MAX_PATH 64
#define MAX_VISITS 256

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

static bool is_compare_swap(const char *name)
{
    return strstr(name, "cmpswap") || strstr(name, "cmpst");
}

static void follow_writes(path *way, const emu_instruction *instruction, bool is_load)
{
    bool changing = check_uses_any(instruction, EMU_ROLE_READ, &way->changing);
    bool copies = check_uses_any(instruction, EMU_ROLE_READ, &way->copies);
    for (unsigned i = 0; i < instruction->use_count; i++) {
        const emu_register_use *use = &instruction->uses[i];
        bool moves =
            strstr(instruction->operation[use->part] ? instruction->operation[use->part] : "", "_mov_");
        if (use->role >= EMU_ROLE_WRITE) {
            check_registers_assign(&way->changing, use, !moves || changing);
            check_registers_assign(&way->copies, use, is_load || (moves && copies));
        }
    }
}

static bool ends_search(const emu_instruction *instruction)
{
    static const char *const stems[] = {"store",    "ds_write", "atomic", "_rtn",  "ds_add",
                                        "s_endpgm", "s_trap",   "pc_b64", "s_call"};
    for (size_t i = 0; i < HT_COUNT(stems); i++)
        if (instruction->unit != EMU_UNIT_WAIT && strstr(instruction->operation[0], stems[i]))
            return true;
    return !instruction->size || instruction->unit == EMU_UNIT_BARRIER;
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
        if (is_compare_swap(instruction->operation[0]) &&
            check_uses_any(instruction, EMU_ROLE_READ, &way.copies))
            return CHECK_INTENT_GLIMPSE;
        if (ends_search(instruction))
            break;
        follow_writes(&way, instruction, is_load);
        pc += instruction->size;
        if (instruction->unit != EMU_UNIT_BRANCH)
            continue;

        uint64_t target = pc + (int16_t)instruction->word * 4;
        if (strcmp(instruction->operation[0], "s_branch") == 0) {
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
static bool is_in_function(const emu_instruction *instruction, const char *name)
{
    emu_symbol function;
    return emu_code_find_function(instruction->pc, &function) && strstr(function.name, name) &&
           strstr(function.name, "_Atomic");
}

static check_intent intent_of_load(const check_wave *wave)
{
    const emu_instruction *load = wave->instruction;
    if (wave->calls.depth && is_in_function(load, "atomic_load"))
        return CHECK_INTENT_SPIN;
    check_intent found = explore(&(search){wave->engine, load, 0}, (path){0}, load->pc);
    bool streaming = strstr(load->text, " slc");
    bool may_be_atomic = found == CHECK_INTENT_READ && load->coherent && !streaming;
    return may_be_atomic && !check_is_spelt_plain(load->pc) ? CHECK_INTENT_GLIMPSE : found;
}

/* A volatile store has the same marks as an atomic one, but is waited for at once. */
static check_intent intent_of_store(const check_wave *wave)
{
    const emu_instruction *store = wave->instruction;
    if (wave->calls.depth && is_in_function(store, "atomic_store"))
        return CHECK_INTENT_ATOMIC_STORE;
    bool marked = store->coherent && !strstr(store->text, " glc");
    return marked && emu_wave_instruction_at(wave->engine, store->pc + store->size)->unit != EMU_UNIT_WAIT
               ? CHECK_INTENT_ATOMIC_STORE
               : CHECK_INTENT_WRITE;
}

static check_intent intent_of_atomic(const char *name)
{
    if (is_compare_swap(name))
        return CHECK_INTENT_COMPARE_SWAP;
    if (strstr(name, "swap") || strstr(name, "xchg"))
        return CHECK_INTENT_SWAP;
    return strstr(name, "_add") || strstr(name, "_or") ? CHECK_INTENT_ADDITION : CHECK_INTENT_UPDATE;
}

static check_intent intent_of_fence(const char *text)
{
    static const char *const acquires[] = {"buffer_wbinvl1",
                                           "buffer_invl2",
                                           "buffer_gl1_inv",
                                           "buffer_inv sc1",
                                           "buffer_inv sc0 sc1",
                                           "global_inv scope:SCOPE_DEV",
                                           "global_inv scope:SCOPE_SYS",
                                           "global_wbinv"};
    for (size_t i = 0; i < HT_COUNT(acquires); i++)
        if (check_starts_with(text, acquires[i]))
            return CHECK_INTENT_ACQUIRE;
    if (strstr(text, "_inv"))
        return CHECK_INTENT_ACQUIRE_IN_GROUP;
    return check_starts_with(text, "buffer_wbl2") ? CHECK_INTENT_WRITE_BACK : CHECK_INTENT_OTHER_FENCE;
}

check_intent check_intent_of(check_wave *wave, emu_access_kind kind)
{
    /* A load straight to local memory is a store too; its site has the load's intent. */
    if (kind == EMU_ACCESS_STORE && wave->site->counting.result == EMU_REG_TRANSIT)
        return CHECK_INTENT_WRITE;
    check_intent intent = atomic_load_explicit(&wave->site->intent, memory_order_relaxed);
    if (intent)
        return intent;
    const emu_instruction *instruction = wave->instruction;
    intent = instruction->unit == EMU_UNIT_CACHE ? intent_of_fence(instruction->text)
             : kind == EMU_ACCESS_LOAD           ? intent_of_load(wave)
             : kind == EMU_ACCESS_STORE          ? intent_of_store(wave)
                                                 : intent_of_atomic(instruction->operation[0]);
    atomic_store_explicit(&wave->site->intent, intent, memory_order_relaxed);
    return intent;
}

/* An atomic load of a wider scope than the workgroup is always marked. */
check_intent check_intent_revise(const check_wave *wave, emu_instruction *instruction, check_intent intent,
                                 bool within_group)
{
    bool stores = intent == CHECK_INTENT_WRITE;
    if (!stores && (intent != CHECK_INTENT_READ || !within_group))
        return intent;
    check_site *site = check_site_of(wave, instruction);
    check_intent atomic = stores ? CHECK_INTENT_ATOMIC_STORE : CHECK_INTENT_SPIN;
    if (!site->source_consulted) {
        if (check_is_spelt_atomic(instruction->pc, stores))
            site->intent = atomic;
        site->source_consulted = true;
    }
    return site->intent == atomic ? atomic : intent;
}
