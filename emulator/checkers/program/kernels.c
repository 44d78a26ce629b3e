#include "emulator/base/process.h"
#include "emulator/checkers/program/history.h"
#include "emulator/checkers/program/queues.h"
#include "emulator/checkers/program/touches.h"
#include "emulator/checkers/state.h"

/* ROCr's own kernels have no name. Their copies and fills are known from its calls. */
void check_program_begin_dispatch(check_dispatch *dispatch, bool is_runtimes)
{
    const char *name = dispatch->kernel.name;
    const check_work *packet = check_queues_present_packet();
    if (!packet || !*name || (is_runtimes && packet->request.is_silent))
        return;
    check_work *work = check_allocate_zeroed(sizeof *work);
    *work = *packet;
    work->gpu = (int)dispatch->view->dispatch->gpu;
    work->kernel = is_runtimes && work->request.function ? NULL : check_copy_text(name);
    work->selected = dispatch->kinds;
    dispatch->program.work = work;
    dispatch->program.request = work->request.serial;
    EMU_LOCK(&check_program.lock);
    check_history_begin(work);
}

void check_program_end_dispatch(check_dispatch *dispatch)
{
    if (!dispatch->program.work)
        return;
    EMU_LOCK(&check_program.lock);
    check_history_end(dispatch->program.work);
}

void check_program_fence(check_wave *wave)
{
    check_intent intent = check_intent_of(wave, NULL);
    const emu_instruction *fence = wave->instruction;
    bool is_wide =
        fence->chip->cache_controls == EMU_CONTROLS_GLC || fence->decoded.scope >= EMU_SCOPE_DEVICE;
    if (wave->program.fenced ||
        !(intent == CHECK_INTENT_ACQUIRE || (intent == CHECK_INTENT_WRITE_BACK && is_wide)))
        return;
    wave->program.fenced = true;
    if (wave->dispatch->program.work)
        wave->dispatch->program.work->fenced = true;
}

void check_program_wait(check_wave *wave)
{
    const emu_instruction *wait = wave->instruction;
    if (wait->chip->store_counter && wait->decoded.limits[EMU_COUNTER_STORES] == 0)
        wave->program.after_release = wait->pc + wait->size;
}

static bool is_one_place(const check_access *access)
{
    return access->footprint.lowest == access->footprint.highest && access->size <= sizeof(uint64_t);
}

static bool follows_release(const check_wave *wave)
{
    return wave->program.fenced || wave->program.after_release == wave->instruction->pc;
}

/* As a volatile store is. */
static bool is_awaited_at_once(const check_wave *wave)
{
    const emu_instruction *store = wave->instruction,
                          *next = emu_wave_instruction_at(wave->engine, store->pc + store->size);
    emu_counter counter = store->chip->store_counter ? EMU_COUNTER_STORES : EMU_COUNTER_LOADS;
    return next->unit == EMU_UNIT_WAIT && next->decoded.limits[counter] == 0;
}

static check_manner manner_of_store(const check_wave *wave, const check_access *store, check_intent intent)
{
    return intent == CHECK_INTENT_ATOMIC_STORE ||
                   (is_one_place(store) &&
                    (wave->instruction->coherent || follows_release(wave) || is_awaited_at_once(wave)))
               ? CHECK_MANNER_SIGNAL
               : CHECK_MANNER_WRITE;
}

static check_manner manner_of_load(check_wave *wave, check_intent intent)
{
    if (intent == CHECK_INTENT_GLIMPSE && check_intent_may_be_guess(wave, wave->instruction)) {
        wave->program.guessed = true;
        return CHECK_MANNER_GUESS;
    }
    return intent != CHECK_INTENT_READ || wave->instruction->coherent ||
                   check_site_atomicity(wave->site) == HT_FACTS_ATOMIC
               ? CHECK_MANNER_POLL
               : CHECK_MANNER_READ;
}

static check_manner manner_of_atomic(const check_wave *wave, const check_access *atomic, check_intent intent)
{
    if (atomic->whole->result == EMU_REG_DISCARD)
        return CHECK_MANNER_UPDATE;
    if (intent == CHECK_INTENT_ADDITION && check_race_adds_nothing(atomic))
        return CHECK_MANNER_POLL;
    if (intent == CHECK_INTENT_COMPARE_SWAP)
        return wave->program.guessed ? CHECK_MANNER_LOOP : CHECK_MANNER_EXCHANGE;
    return intent == CHECK_INTENT_SWAP ? CHECK_MANNER_EXCHANGE : CHECK_MANNER_TICKET;
}

/* The host may be polling, which nothing shows. What it submits from now on may rely on all of this dispatch.
 */
static void publish(check_dispatch *dispatch)
{
    if (atomic_exchange(&dispatch->program.published, true))
        return;
    EMU_LOCK(&check_program.lock);
    for (check_view view = 0; view < CHECK_VIEW_COUNT; view++)
        check_clock_add(&check_program.timelines[view].host, &dispatch->program.work->stamps[view]);
}

/* HIP orders the uses of its own buffers by means that are no part of what the program asked for. */
static bool is_followed(const check_dispatch *dispatch, const check_region *region)
{
    if (!(check_kinds_selected() & 1u << CHECK_RACE))
        return region->memory.use == EMU_USE_POOL;
    return !dispatch->program.request || region->kind == CHECK_REGION_VARIABLE || region->memory.use;
}

static check_touch *touch_of(check_dispatch *dispatch, check_region *region, check_manner manner)
{
    EMU_LOCK(&check_program.lock);
    if (!region->touches[manner])
        region->touches[manner] = check_touch_new(dispatch->program.work, region, manner);
    return region->touches[manner];
}

void check_program_access(check_wave *wave, const check_access *access)
{
    check_region *region = access->region;
    check_intent intent = check_intent_of(wave, access);
    check_manner manner = access->kind == EMU_ACCESS_LOAD    ? manner_of_load(wave, intent)
                          : access->kind == EMU_ACCESS_STORE ? manner_of_store(wave, access, intent)
                                                             : manner_of_atomic(wave, access, intent);
    check_touch *touch = atomic_load_explicit(&region->touches[manner], memory_order_acquire);
    if (!touch && !is_followed(wave->dispatch, region))
        return;
    check_touch_add_access(touch ? touch : touch_of(wave->dispatch, region, manner), wave, access);
    if (region->memory.host_visible &&
        (manner == CHECK_MANNER_SIGNAL ||
         (manner > CHECK_MANNER_SIGNAL && (intent == CHECK_INTENT_SWAP || follows_release(wave)))))
        publish(wave->dispatch);
}

void check_program_runtime_access(check_wave *wave, const emu_access *access)
{
    if (wave->dispatch->program.work && access->kind != EMU_ACCESS_STORE &&
        access->result != EMU_REG_DISCARD &&
        (access->kind == EMU_ACCESS_ATOMIC || wave->instruction->coherent))
        wave->dispatch->program.work->polled_signal = true;
}
