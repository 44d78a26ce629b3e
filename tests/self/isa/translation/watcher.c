#include "tests/self/isa/translation/watcher.h"

#include "emulator/engine/observer.h"

#include <stddef.h>

watcher_state watcher;

static unsigned stores_left;

static void add(uint64_t number)
{
    watcher.digest = (watcher.digest ^ watcher.digest >> 29 ^ number) * UINT64_C(0x9e3779b97f4a7c15);
}

static void add_access(const emu_access *access)
{
    bool has_values = access->kind == EMU_ACCESS_STORE && access->space != EMU_SPACE_PRIVATE;
    for (unsigned lane = 0; lane < 64; lane++) {
        if (!(access->lanes >> lane & 1))
            continue;
        add(lane | access->kind << 8 | access->space << 12 | access->size << 16);
        add((uint64_t)access->data << 16 | access->result);
        add(emu_access_address(access, lane));
        for (size_t dword = 0; has_values && dword * 4 < access->size; dword++)
            add(access->values[64 * dword + lane] &
                UINT32_MAX >> (access->size < 4 ? 32 - 8 * access->size : 0));
    }
}

static void *begin_dispatch(emu_dispatch_view *view)
{
    (void)view;
    return watcher.is_watching ? &watcher : NULL;
}

static void before_instruction(void *state, emu_wave *wave, emu_instruction *instruction)
{
    (void)state, (void)wave;
    watcher.broken_promises += stores_left > 1;
    add(instruction->pc);
}

static void on_access(void *state, emu_wave *wave, emu_access *access)
{
    (void)state, (void)wave;
    add_access(access);
}

static void add_sighting(emu_access access, const emu_sighting *seen)
{
    access.base = seen->base;
    access.offsets = seen->offsets;
    access.values = seen->values;
    access.lanes = seen->lanes;
    add_access(&access);
    for (unsigned lane = 0; lane < 64; lane++)
        watcher.broken_promises += seen->lanes >> lane & 1 &&
                                   (seen->offsets[lane] < seen->least || seen->offsets[lane] > seen->most);
    stores_left += access.kind == EMU_ACCESS_STORE && access.space != EMU_SPACE_PRIVATE;
}

static bool enter_passage(void *state, emu_passage *passage, const emu_sighting *sightings)
{
    (void)state;
    watcher.broken_promises += stores_left > 1;
    stores_left = 0;
    if (watcher.digest >> 61 == 0) {
        watcher.refused++;
        return false;
    }
    watcher.admitted++;
    uint32_t next = 0;
    for (uint32_t i = 0; i < passage->instruction_count; i++) {
        add(passage->instructions[i]->pc);
        for (;
             next < passage->access_count && passage->accesses[next].instruction == passage->instructions[i];
             next++)
            add_sighting(passage->accesses[next], &sightings[next]);
    }
    return true;
}

static void continue_passage(void *state)
{
    (void)state;
    watcher.broken_promises += stores_left-- < 2;
}

__attribute__((constructor)) static void register_watcher(void)
{
    static const emu_observer observer = {.begin_dispatch = begin_dispatch,
                                          .before_instruction = before_instruction,
                                          .access = on_access,
                                          .enter_passage = enter_passage,
                                          .continue_passage = continue_passage};
    emu_observer_register(&observer);
}
