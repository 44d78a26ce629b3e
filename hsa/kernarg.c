/* Checks a kernel's arguments against its metadata, and lays them out. */
#include "hsa/code/parse.h"
#include "hsa/internal.h"

#include <hsa/amd_hsa_queue.h>
#include <stdarg.h>
#include <stdio.h>

/* That of OpenCL's widest type, for a local pointer whose metadata gives none. */
#define DEFAULT_LOCAL_ALIGN 128
#define CACHE_LINE 64

static uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) & ~(step - 1);
}

static const char *kind_name(ht_kernarg_kind kind)
{
    return kind == HT_KERNARG_VALUE    ? "a value"
           : kind == HT_KERNARG_BUFFER ? "a buffer"
           : kind == HT_KERNARG_LOCAL  ? "local memory"
                                       : "nothing";
}

/* Sets "argument 2 (float* x) PROBLEM". People count from 1. */
HT_PRINTF(4)
static bool refuse(ht_error *error, uint32_t index, const ht_kernarg_info *arg, const char *format, ...)
{
    char problem[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return ht_error_set(error, HT_ERROR_INPUT, "argument %u (%.200s%s%.200s) %s", index + 1,
                        *arg->type ? arg->type : arg->value_kind, *arg->name ? " " : "", arg->name, problem);
}

static bool check_buffer(const ht_kernel *kernel, uint32_t index, const ht_kernarg *given, ht_error *error)
{
    const ht_kernarg_info *arg = kernel->info->args[index];
    const ht_memory *memory = given->memory;
    if (memory->info.kind == HT_MEMORY_REFERENCE)
        return refuse(error, index, arg, "was given reference memory, which no GPU can touch");
    if (!memory->granted[kernel->gpu->position]) {
        refuse(error, index, arg, "was given memory that GPU %zu has no access to", kernel->gpu->index);
        return ht_error_hint(error, "ht_memory_grant() gives access");
    }
    return given->size <= memory->info.size ||
           refuse(error, index, arg, "was given offset %" PRIu64 " in memory of %" PRIu64 " bytes",
                  given->size, memory->info.size);
}

static bool check_argument(const ht_kernel *kernel, uint32_t index, const ht_kernarg *given, ht_error *error)
{
    const ht_kernarg_info *arg = kernel->info->args[index];
    if (arg->kind == HT_KERNARG_OPAQUE) {
        refuse(error, index, arg, "is of kind '%.64s', which cannot be dispatched", arg->value_kind);
        if (error)
            error->kind = HT_ERROR_UNSUPPORTED;
        return false;
    }
    if (given->kind != arg->kind)
        return refuse(error, index, arg, "takes %s, but was given %s", kind_name(arg->kind),
                      kind_name(given->kind));
    if (arg->kind == HT_KERNARG_BUFFER)
        return !given->memory || check_buffer(kernel, index, given, error);
    if (arg->kind == HT_KERNARG_LOCAL)
        return (given->size > 0 && given->size <= kernel->gpu->info.local_size) ||
               refuse(error, index, arg,
                      "was given %" PRIu64 " bytes of local memory, but the GPU takes 1 to %u", given->size,
                      kernel->gpu->info.local_size);
    if (given->size != arg->size)
        return refuse(error, index, arg, "has %u bytes, but was given %" PRIu64, arg->size, given->size);
    return given->pointer || refuse(error, index, arg, "was given NULL for its bytes");
}

static bool check_count(const ht_kernel_info *kernel, size_t count, ht_error *error)
{
    if (count == kernel->arg_count)
        return true;
    const char *plural = kernel->arg_count == 1 ? "" : "s";
    if (count > kernel->arg_count)
        return ht_error_set(error, HT_ERROR_INPUT, "it takes %u argument%s, but was given %zu",
                            kernel->arg_count, plural, count);
    return refuse(error, count, kernel->args[count],
                  "is missing: the kernel takes %u argument%s, but was given %zu", kernel->arg_count, plural,
                  count);
}

/* Local memory holds the static part, then the unnamed dynamic part, then each local argument in turn. */
static uint64_t place_local(uint64_t *end, const ht_kernarg_info *arg, uint64_t size)
{
    uint64_t start = round_up(*end, arg->pointee_align ? arg->pointee_align : DEFAULT_LOCAL_ALIGN);
    *end = start + size;
    return start;
}

bool kernargs_check(const ht_dispatch_request *request, uint32_t *local_size, ht_error *error)
{
    const ht_kernel *kernel = request->kernel;
    uint64_t local_end = (uint64_t)kernel->local_size + request->dynamic_local_size;
    if (!check_count(kernel->info, request->args ? request->arg_count : 0, error))
        return false;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        if (!check_argument(kernel, i, &request->args[i], error))
            return false;
        if (request->args[i].kind == HT_KERNARG_LOCAL)
            place_local(&local_end, kernel->info->args[i], request->args[i].size);
    }
    *local_size = local_end;
    return local_end <= kernel->gpu->info.local_size ||
           ht_error_set(error, HT_ERROR_INPUT,
                        "a workgroup needs %" PRIu64 " bytes of local memory (%u static), but the GPU has %u",
                        local_end, kernel->local_size, kernel->gpu->info.local_size);
}

/*
 * Compilers widen the last load of arguments, so the segment is rounded up. One more line of zeros serves as
 * a printf buffer with no room, in which printf() fails and does not fault.
 */
size_t kernargs_size(const ht_kernel *kernel)
{
    return round_up(kernel->kernarg_size, CACHE_LINE) + CACHE_LINE;
}

void kernargs_write_explicit(uint8_t *segment, const ht_dispatch_request *request)
{
    const ht_kernel *kernel = request->kernel;
    uint64_t local_end = (uint64_t)kernel->local_size + request->dynamic_local_size;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        const ht_kernarg_info *arg = kernel->info->args[i];
        const ht_kernarg *given = &request->args[i];
        if (arg->kind == HT_KERNARG_BUFFER) {
            uint64_t address = given->memory ? (uintptr_t)given->memory->info.device + given->size
                                             : (uintptr_t)given->pointer;
            memcpy(segment + arg->offset, &address, sizeof address);
        } else if (arg->kind == HT_KERNARG_LOCAL) {
            uint64_t address = place_local(&local_end, arg, given->size);
            memcpy(segment + arg->offset, &address, arg->size);
        } else {
            memcpy(segment + arg->offset, given->pointer, arg->size);
        }
    }
}

void kernargs_write_hidden(uint8_t *segment, const ht_kernel *kernel, const geometry *shape,
                           uint32_t local_size, const hsa_queue_t *queue)
{
    uint64_t values[HIDDEN_ROLE_COUNT] = {
        [HIDDEN_GRID_DIMS] = shape->dimensions,
        [HIDDEN_DYNAMIC_LDS_SIZE] = local_size - kernel->local_size,
        [HIDDEN_PRIVATE_BASE] = ((const amd_queue_t *)queue)->private_segment_aperture_base_hi,
        [HIDDEN_SHARED_BASE] = ((const amd_queue_t *)queue)->group_segment_aperture_base_hi,
        [HIDDEN_QUEUE] = (uintptr_t)queue,
        [HIDDEN_PRINTF_BUFFER] = (uintptr_t)segment + kernargs_size(kernel) - CACHE_LINE,
    };
    for (int d = 0; d < 3; d++) {
        values[HIDDEN_GLOBAL_OFFSET + d] = shape->offset[d];
        values[HIDDEN_BLOCK_COUNT + d] = shape->grid[d] / shape->workgroup[d]; /* whole workgroups only */
        values[HIDDEN_GROUP_SIZE + d] = shape->workgroup[d];
        values[HIDDEN_REMAINDER + d] = shape->grid[d] % shape->workgroup[d];
    }
    const ht_kernel_info *info = kernel->info;
    for (uint32_t i = 0; i < info->hidden_count; i++) {
        const parsed_kernarg *arg = (const parsed_kernarg *)info->args[info->arg_count + i];
        if (arg->role != HIDDEN_ZERO) /* the low bytes come first, on the host as on the GPU */
            memcpy(segment + arg->info.offset, &values[arg->role], arg->info.size);
    }
}
