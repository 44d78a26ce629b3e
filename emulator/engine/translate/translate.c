/*
 * When to translate. A kernel that has run for a moment is looked up in the cache. It is compiled once it has
 * been interpreted for about half as long as that takes, on a thread of its own, while its waves run on.
 */
#include "emulator/base/process.h"
#include "emulator/base/settings.h"
#include "emulator/engine/translate/translation.h"
#include "emulator/engine/translate/translator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LOOK_UP_TIME(instructions) ((200 + 3 * (instructions)) * EMU_MICROSECOND)
#define COMPILE_TIME(instructions) ((30000 + 200 * (instructions)) * EMU_MICROSECOND)
/* Each new landing or failing instruction may ask for another. */
#define MAX_TRANSLATIONS 12
/* One failure hides those after it in its segment. After so many rounds, the rest of that loses trust too. */
#define PATIENCE 2

struct emu_variant {
    emu_variant_key key;
    emu_program *program;
    emu_translation *_Atomic translation;
    emu_variant *next;
    atomic_bool is_settled; /* there will be no other translation */
    atomic_bool is_busy;    /* its holder has the rest to itself */

    _Alignas(64) _Atomic uint64_t heat; /* nanoseconds run without a translation that is up to date */
    emu_request header;
    emu_map distrust;
    unsigned translations, disappointments;
    emu_description wanted; /* and not in the cache */
    uint64_t wanted_since;  /* by the process's CPU time, which a busy machine does not stretch */
};

static pthread_mutex_t compiling = PTHREAD_MUTEX_INITIALIZER;

EMU_AFTER_FORK(forget_compiling)
{
    compiling = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* An x86 host with no AVX2 would need the C library for a fused product, and other hosts have no linker. */
bool emu_can_translate(void)
{
#ifndef __aarch64__
    if (strcmp(emu_handlers_simd(), "portable") == 0)
        return false;
#endif
    return !emu_settings_get()->interpret;
}

static void describe_start(emu_request *header, const emu_variant_key *key, const emu_local_ids *ids)
{
    unsigned items = key->size[0] * key->size[1] * key->size[2];
    header->buffer_swizzle_bit = key->chip->buffer_swizzle_bit;
    header->buffer_range_rules = key->chip->buffer_range_rules;
    header->has_scratch_buffer = key->has_scratch && !key->chip->architected_scratch;
    header->is_observed = key->is_observed;
    header->lanes = key->lanes;
    header->starts_full = items % key->lanes == 0;
    header->id_count = key->id_registers;
    for (unsigned reg = 0; reg < key->id_registers; reg++) {
        emu_request_ids *described = &header->ids[reg];
        const uint32_t *row = ids->rows[reg];
        for (unsigned item = 0; item < items; item++) {
            unsigned lane = item % key->lanes;
            if (item == lane)
                described->offsets[lane] = row[item];
            described->first_bits |= row[item - lane];
            described->irregular |= row[item] - row[item - lane] != described->offsets[lane];
        }
    }
}

emu_variant *emu_variant_of(emu_program *program, const emu_variant_key *key, const emu_local_ids *ids)
{
    emu_variant *_Atomic *list = emu_program_variants(program), *added = NULL;
    for (emu_variant *first = *list;;) {
        for (emu_variant *each = first; each; each = each->next)
            if (memcmp(&each->key, key, sizeof *key) == 0) {
                free(added);
                return each;
            }
        added = added ? added : emu_allocate(sizeof *added);
        *added = (emu_variant){.key = *key, .program = program, .next = first};
        describe_start(&added->header, key, ids);
        if (atomic_compare_exchange_strong(list, &first, added))
            return added;
    }
}

void emu_variants_free(emu_variant *first)
{
    for (emu_variant *next; first; first = next) {
        next = first->next;
        emu_translation_free(first->translation);
        emu_description_free(&first->wanted);
        emu_map_free(&first->distrust);
        free(first);
    }
}

static bool is_outdated(const emu_variant *variant, const emu_translation *translation)
{
    return !variant->is_settled &&
           (!translation || translation->debt > EMU_MOST_DEBT ||
            translation->description.landings != emu_program_count_landings(variant->program));
}

static void distrust(emu_variant *variant, const emu_translation *failing, uint32_t instruction,
                     uintptr_t trust)
{
    uintptr_t first_step = (uintptr_t)failing->description.steps[instruction];
    if (trust > (uintptr_t)emu_map_get(&variant->distrust, first_step))
        emu_map_put(&variant->distrust, first_step, (void *)trust);
}

/* A flat access that fails is most likely to private or local memory. */
static void lower_trust(emu_variant *variant, const emu_translation *failing)
{
    const emu_request *request = failing->description.request;
    unsigned most = 0;
    for (uint32_t i = 0; i < request->instruction_count; i++)
        most = failing->failures[i] > most ? failing->failures[i] : most;
    bool is_impatient = ++variant->disappointments > PATIENCE;
    const emu_request_instruction *instructions = emu_request_instructions(request);
    for (uint32_t i = 0; i < request->instruction_count; i++) {
        if (failing->failures[i] <= most / 8)
            continue;
        bool is_flat = failing->description.steps[i]->instruction->decoded.encoding == EMU_ENCODING_FLAT;
        distrust(variant, failing, i, is_flat ? EMU_TRUST_NOTHING : instructions[i].trust + 1);
        for (uint32_t next = i; is_impatient && instructions[next].target == EMU_NOWHERE &&
                                (next = instructions[next].next) != EMU_NOWHERE;)
            distrust(variant, failing, next, EMU_TRUST_MAPPINGS);
    }
}

static void install(emu_variant *variant, emu_loaded_image loaded)
{
    if (loaded.image) {
        emu_translation *translation = emu_translation_new(loaded, &variant->wanted);
        translation->older = variant->translation;
        variant->translation = translation;
    }
    variant->heat = 0;
    variant->is_settled = !loaded.image || ++variant->translations == MAX_TRANSLATIONS;
}

static uint64_t cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * EMU_SECOND + now.tv_nsec;
}

static void look_up(emu_variant *variant)
{
    const emu_translation *last = variant->translation;
    if (last && last->debt > EMU_MOST_DEBT)
        lower_trust(variant, last);
    emu_request_stamp(&variant->header);
    emu_description_free(&variant->wanted);
    variant->wanted = emu_describe(variant->program, (emu_landing){variant->key.entry, variant->key.mode},
                                   &variant->header, &variant->distrust);
    variant->wanted_since = cpu_time();
    const emu_request *request = variant->wanted.request;
    const char *cache = emu_settings_get()->translations;
    emu_loaded_image loaded = {0};
    if (request && cache)
        loaded = emu_cache_load(cache, emu_digest_of(request, emu_request_size(request)));
    emu_translated.from_cache += loaded.image != NULL;
    if (!request || loaded.image)
        install(variant, loaded);
}

static bool compile(emu_variant *variant, bool loudly)
{
    EMU_LOCK(&compiling);
    emu_loaded_image loaded = emu_run_translator(variant->wanted.request, loudly);
    emu_translated.compiled += loaded.image != NULL;
    install(variant, loaded);
    return loaded.image;
}

static void *compile_aside(void *argument)
{
    emu_variant *variant = argument;
    compile(variant, false);
    variant->is_busy = false;
    emu_program_release(variant->program);
    return NULL;
}

static void start_compiling(emu_variant *variant)
{
    pthread_t thread;
    emu_program_retain(variant->program);
    if (emu_thread_start(&thread, HT_EMU_TRANSLATOR_TASK, compile_aside, variant)) {
        pthread_detach(thread);
    } else {
        variant->is_settled = true;
        emu_program_release(variant->program);
    }
}

static void translate_now(emu_variant *variant)
{
    static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
    EMU_LOCK(&waiting);
    if (!is_outdated(variant, variant->translation))
        return;
    look_up(variant);
    if (variant->wanted.request && !compile(variant, true)) {
        fprintf(stderr, "hsatest emulator: %s is set, but %s gave no translation\n", HT_EMU_ENV_TRANSLATE_ALL,
                emu_settings_get()->translator);
        _exit(2);
    }
}

uint64_t emu_variant_begin_turn(emu_workgroup *group)
{
    emu_variant *variant = group->variant;
    const emu_translation *latest = variant->translation;
    /* A last translation that keeps failing is slower than none. */
    if (!group->translation && latest && variant->is_settled && latest->debt > EMU_MOST_DEBT)
        return 0;
    group->translation = latest;
    if (!is_outdated(variant, latest))
        return 0;
    if (!emu_settings_get()->translate_all)
        return variant->is_busy ? 0 : emu_now();
    translate_now(variant);
    group->translation = variant->translation;
    return 0;
}

void emu_variant_end_turn(emu_workgroup *group, uint64_t began)
{
    emu_variant *variant = group->variant;
    variant->heat += emu_now() - began;
    uint64_t heat = variant->heat;
    if (heat < LOOK_UP_TIME(emu_program_count_decoded(variant->program)) ||
        atomic_exchange(&variant->is_busy, true))
        return;
    const emu_description *wanted = &variant->wanted;
    if (is_outdated(variant, variant->translation) &&
        (!wanted->request || wanted->landings != emu_program_count_landings(variant->program)))
        look_up(variant);
    if (wanted->request && !variant->is_settled && heat >= COMPILE_TIME(wanted->request->instruction_count)) {
        variant->heat = cpu_time() - variant->wanted_since;
        if (variant->heat >= COMPILE_TIME(wanted->request->instruction_count)) {
            start_compiling(variant);
            return;
        }
    }
    variant->is_busy = false;
}
