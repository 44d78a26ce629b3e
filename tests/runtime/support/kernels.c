#include "tests/runtime/support/smoke.h"

#include <stdio.h>

const ht_code *code_for(ht_case *t, ht_agent *gpu, const char *program, const char *options)
{
    char path[64];
    snprintf(path, sizeof path, "runtime/%s", program);
    ht_build_options(t, "-cl-std=CL2.0 %s", options);
    return ht_case_code(t, gpu, path);
}

ht_module *load_code(ht_case *t, ht_agent *gpu, const ht_code *code)
{
    ht_begin_preparation(t);
    ht_module *module = ht_must(t, ht_module_load(gpu, code, ht_why()));
    ht_end_preparation(t);
    return module;
}

const ht_kernel *kernel_in(ht_case *t, const char *program, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "runtime/%s", program);
    ht_build_options(t, "-cl-std=CL2.0");
    return ht_must(t, ht_module_kernel(ht_case_module(t, path), name, ht_why()));
}

ht_queue *new_queue(ht_case *t, ht_agent *gpu, uint32_t size)
{
    ht_begin_preparation(t);
    ht_queue *queue = ht_must(t, ht_queue_create(gpu, size, ht_why()));
    ht_end_preparation(t);
    return queue;
}

ht_dispatch *new_dispatch(ht_case *t, ht_queue *queue, const ht_dispatch_request *request)
{
    ht_begin_preparation(t);
    ht_dispatch *dispatch = ht_must(t, ht_dispatch_create(queue, request, ht_why()));
    ht_end_preparation(t);
    return dispatch;
}

ht_signal *start(ht_case *t, ht_dispatch *dispatch)
{
    ht_signal *done = new_signal(t, 1);
    ht_must(t, ht_dispatch_submit(dispatch, done, ht_why()));
    return done;
}

void finish(ht_case *t, ht_dispatch *dispatch)
{
    ht_signal *done = start(t, dispatch);
    await(t, done);
    ht_signal_destroy(done);
}

ht_dispatch *stamper(ht_case *t, ht_queue *queue, void *words, uint32_t count, uint32_t salt)
{
    return DISPATCH(t, queue, .kernel = kernel_in(t, "basic.cl", "stamp_words"), .grid = {count},
                    .workgroup = {256}, HT_KERNARGS(HT_PASS_ADDRESS(words), HT_PASS_VALUE(salt)));
}

void expect_stamps(ht_case *t, const uint32_t *words, uint32_t count, uint32_t salt)
{
    uint32_t wanted = salt;
    for (uint32_t i = 0; i < count; i++, wanted += 0x9e3779b1u)
        if (words[i] != wanted)
            ht_fail(t, "word %u of the %u that a kernel wrote is 0x%08x, not 0x%08x", i, count, words[i],
                    wanted);
    ht_count_check(t);
}

ht_dispatch *gated_kernel(ht_case *t, ht_queue *queue, uint32_t words[2])
{
    return DISPATCH(t, queue, .kernel = kernel_in(t, "basic.cl", "wait_at_gate"), .grid = {1},
                    HT_KERNARGS(HT_PASS_ADDRESS(words), HT_PASS_ADDRESS(words + 1)));
}

void expect_queue_works(ht_case *t, ht_queue *queue)
{
    enum { WORDS = 4099 };
    uint32_t *words = shared_words(t, WORDS, POISON);
    finish(t, stamper(t, queue, words, WORDS, 7));
    expect_stamps(t, words, WORDS, 7);
}
