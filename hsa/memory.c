/* Memory descriptors: allocation, locking and access. */
#include "hsa/internal.h"

#include <unistd.h>

static void release_memory(void *self)
{
    ht_memory *memory = self;
    if (memory->info.kind == HT_MEMORY_REFERENCE)
        free(memory->info.host);
    else if (memory->info.kind == HT_MEMORY_LOCKED && memory->info.device)
        hsa_amd_memory_unlock(memory->info.host);
    else if (memory->info.device && !memory->borrowed)
        hsa_amd_memory_pool_free(memory->info.device);
}

ht_memory *memory_new(ht_agent *gpu, ht_memory_kind kind, uint64_t size, ht_error *error)
{
    if (!agent_require_gpu(gpu, error))
        return NULL;
    ht_memory *memory =
        owned_new(OWNED_MEMORY, sizeof *memory + process_runtime.agent_count * sizeof(atomic_bool),
                  release_memory, error);
    if (!memory)
        return NULL;
    memory->info = (ht_memory_info){.kind = kind, .size = size};
    memory->gpu = gpu;
    memory->granted[gpu->position] = kind != HT_MEMORY_REFERENCE;
    return memory;
}

static bool allocate_from(const ht_agent *gpu, const ht_pool_info *pool, uint64_t size, void **address,
                          ht_error *error)
{
    if (!pool)
        return ht_error_set(error, HT_ERROR_UNSUPPORTED, "the runtime has no pool of that kind");
    /* The size of a system pool is that of one NUMA node, but an allocation may span them. */
    if (pool == gpu->device_pool && size > pool->size)
        return ht_error_set(error, HT_ERROR_DEVICE, "the GPU has only %" PRIu64 " MiB", pool->size >> 20);
    hsa_status_t status = hsa_amd_memory_pool_allocate(pool->handle, size ? size : 1, 0, address);
    if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_ALLOCATION)
        return ht_error_set(error, HT_ERROR_DEVICE, "out of memory");
    if (!ht_status_check(status, "the runtime refused", error))
        return false;
    if (pool == gpu->device_pool ||
        ht_status_check(hsa_amd_agents_allow_access(1, &gpu->info.handle, NULL, *address),
                        "the GPU was refused access", error))
        return true;
    hsa_amd_memory_pool_free(*address);
    return false;
}

void *pool_allocate(const ht_agent *gpu, const ht_pool_info *pool, uint64_t size, ht_error *error)
{
    void *address = NULL;
    if (allocate_from(gpu, pool, size, &address, error))
        return address;
    return fail_null(ht_error_prefix(error, "cannot allocate %" PRIu64 " bytes of %s memory for GPU %zu",
                                     size, pool == gpu->device_pool ? "device" : "host", gpu->index));
}

static bool allocate(ht_memory_info *info, const ht_agent *gpu, ht_error *error)
{
    switch (info->kind) {
    case HT_MEMORY_SYSTEM:
        info->host = info->device = pool_allocate(gpu, gpu->system_pool, info->size, error);
        return info->device;
    case HT_MEMORY_KERNARG:
        info->host = info->device = pool_allocate(gpu, gpu->kernarg_pool, info->size, error);
        return info->device;
    case HT_MEMORY_DEVICE:
        info->device = pool_allocate(gpu, gpu->device_pool, info->size, error);
        return info->device;
    case HT_MEMORY_REFERENCE:
        return posix_memalign(&info->host, sysconf(_SC_PAGESIZE), info->size ? info->size : 1) == 0 ||
               ht_error_set(error, HT_ERROR_SYSTEM, "cannot allocate %" PRIu64 " bytes of host memory",
                            info->size);
    default:
        return ht_error_set(error, HT_ERROR_INPUT, "memory of kind %d cannot be allocated", info->kind);
    }
}

ht_memory *ht_memory_alloc(ht_agent *gpu, ht_memory_kind kind, uint64_t size, ht_error *error)
{
    ht_memory *memory = memory_new(gpu, kind, size, error);
    return memory && allocate(&memory->info, gpu, error) ? memory : owned_free(memory);
}

ht_memory *ht_memory_lock(ht_agent *gpu, void *host, uint64_t size, ht_error *error)
{
    if (!host || size == 0)
        return fail_null(ht_error_set(error, HT_ERROR_INPUT, "there is no memory to lock"));
    ht_memory *memory = memory_new(gpu, HT_MEMORY_LOCKED, size, error);
    if (!memory || !ht_status_check(hsa_amd_memory_lock(host, size, NULL, 0, &memory->info.device),
                                    "cannot lock host memory", error))
        return owned_free(memory);
    memory->info.host = host;
    for (size_t i = 0; i < process_runtime.agent_count; i++)
        memory->granted[i] = true;
    return memory;
}

void ht_memory_free(ht_memory *memory)
{
    if (memory && !memory->borrowed)
        owned_free(memory);
}

const ht_memory_info *ht_memory_describe(const ht_memory *memory)
{
    return &memory->info;
}

static bool has_path(const ht_memory *memory, const ht_agent *gpu)
{
    if (memory->info.kind != HT_MEMORY_DEVICE)
        return true;
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    if (!memory->borrowed)
        hsa_amd_agent_memory_pool_get_info(gpu->info.handle, memory->gpu->device_pool->handle,
                                           HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
    return access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

/* HSA replaces the set of agents that have access, so those that have it already are named again. */
static hsa_status_t allow_one_more(ht_memory *memory, const ht_agent *gpu)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    hsa_agent_t agents[process_runtime.agent_count];
    uint32_t count = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < process_runtime.agent_count; i++)
        if (memory->granted[i] || i == gpu->position)
            agents[count++] = process_runtime.agents[i]->info.handle;
    hsa_status_t status = hsa_amd_agents_allow_access(count, agents, NULL, memory->info.device);
    if (status == HSA_STATUS_SUCCESS)
        memory->granted[gpu->position] = true;
    pthread_mutex_unlock(&lock);
    return status;
}

bool ht_memory_grant(ht_memory *memory, ht_agent *gpu, ht_error *error)
{
    if (!agent_require_gpu(gpu, error))
        return false;
    if (memory->info.kind == HT_MEMORY_REFERENCE)
        return ht_error_set(error, HT_ERROR_INPUT, "no GPU can have access to reference memory");
    if (memory->granted[gpu->position])
        return true;
    if (!has_path(memory, gpu))
        return ht_error_set(error, HT_ERROR_UNSUPPORTED, "GPU %zu has no path to this memory of GPU %zu",
                            gpu->index, memory->gpu->index);
    return ht_status_check(allow_one_more(memory, gpu), "cannot give another GPU access to memory", error);
}
