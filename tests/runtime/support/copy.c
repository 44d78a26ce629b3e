#include "tests/runtime/support/copy.h"

#include <stdarg.h>
#include <stdio.h>

ht_agent *gpu_with_engine(ht_case *t)
{
    if (ht_param_choice(t, "sdma", "on", "off") == 1)
        setenv("HSA_ENABLE_SDMA", "0", 1);
    return ht_case_gpu(t);
}

buffer new_buffer(ht_case *t, ht_agent *gpu, ht_memory_kind kind, uint64_t size)
{
    ht_memory *memory = new_memory(t, gpu, kind, size);
    const ht_agent *owner = kind == HT_MEMORY_DEVICE ? gpu : nth_agent(t, HSA_DEVICE_TYPE_CPU, 0);
    return (buffer){memory, address_of(memory), ht_agent_describe(owner)->handle, scramble(t, memory)};
}

void submit_copy(ht_case *t, const copy *request, ht_signal *done)
{
    hsa_signal_t after[MAX_DEPENDENCIES];
    uint32_t count = 0;
    for (; count < COUNT(after) && request->after[count]; count++)
        after[count] = ht_signal_handle(request->after[count]);
    ht_hsa(t, hsa_amd_memory_async_copy(request->to->address + request->to_offset, request->to->owner,
                                        request->from->address + request->from_offset, request->from->owner,
                                        request->size, count, count ? after : NULL, ht_signal_handle(done)));
}

ht_signal *start_copy(ht_case *t, copy request)
{
    ht_signal *done = new_signal(t, 1);
    submit_copy(t, &request, done);
    memcpy(request.to->model + request.to_offset, request.from->model + request.from_offset, request.size);
    return done;
}

void expect_model(ht_case *t, const buffer *b, const char *format, ...)
{
    char what[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    expect_memory(t, b->memory, b->model, what);
}

bool connect_peers(ht_case *t, ht_agent *a, const buffer *of_a, ht_agent *b, const buffer *of_b)
{
    bool connected = ht_memory_grant(of_a->memory, b, ht_why()) && ht_memory_grant(of_b->memory, a, ht_why());
    ht_must(t, connected || ht_why()->kind == HT_ERROR_UNSUPPORTED);
    return connected;
}
