/* Finds the CPUs and GPUs, their limits and their memory pools. */
#include "hsa/code/parse.h"
#include "hsa/internal.h"
#include "util/count.h"

#include <stdio.h>

typedef struct query {
    int attribute;
    void *value;
} query;

/* The list ends with a NULL value. */
static hsa_status_t query_agent(hsa_agent_t agent, const query *queries)
{
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (; queries->value && status == HSA_STATUS_SUCCESS; queries++)
        status = hsa_agent_get_info(agent, queries->attribute, queries->value);
    return status;
}

static hsa_status_t add_pool(hsa_amd_memory_pool_t handle, void *context)
{
    ht_agent_info *agent = context;
    ht_pool_info **pools = realloc((void *)agent->pools, (agent->pool_count + 1) * sizeof(void *));
    if (pools)
        agent->pools = (const ht_pool_info *const *)pools;
    ht_pool_info *pool = pools ? calloc(1, sizeof *pool) : NULL;
    if (!pool)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    pools[agent->pool_count++] = pool;
    pool->handle = handle;

    hsa_status_t status =
        hsa_amd_memory_pool_get_info(handle, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &pool->segment);
    const query queries[] = {
        {HSA_AMD_MEMORY_POOL_INFO_SIZE, &pool->size},
        {HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &pool->allocatable},
        {HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE, &pool->granule},
        {HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT, &pool->alignment},
        {HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,
         pool->segment == HSA_AMD_SEGMENT_GLOBAL ? &pool->flags : NULL},
        {0, NULL},
    };
    for (const query *q = queries; q->value && status == HSA_STATUS_SUCCESS; q++)
        status = hsa_amd_memory_pool_get_info(handle, q->attribute, q->value);
    return status;
}

/* The first ISA is the GPU's own; generic ones may follow. */
static hsa_status_t read_target(hsa_isa_t isa, void *context)
{
    ht_agent_info *agent = context;
    char name[sizeof agent->target + sizeof "amdgcn-amd-amdhsa--"] = "";
    uint32_t length = 0;
    if (agent->target[0])
        return HSA_STATUS_SUCCESS;
    hsa_status_t status = hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length);
    if (status == HSA_STATUS_SUCCESS)
        status = length < sizeof name ? hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name)
                                      : HSA_STATUS_ERROR_INVALID_ISA_NAME;
    snprintf(agent->target, sizeof agent->target, "%.63s", target_without_triple(name));
    return status;
}

static hsa_status_t describe_gpu(ht_agent_info *gpu)
{
    uint16_t workgroup[3] = {0};
    uint32_t domain = 0, location = 0;
    const query queries[] = {
        {HSA_AGENT_INFO_WAVEFRONT_SIZE, &gpu->wave_size},
        {HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &gpu->max_workgroup_size},
        {HSA_AGENT_INFO_WORKGROUP_MAX_DIM, workgroup},
        {HSA_AGENT_INFO_GRID_MAX_DIM, gpu->max_grid},
        {HSA_AGENT_INFO_QUEUE_MIN_SIZE, &gpu->min_queue_size},
        {HSA_AGENT_INFO_QUEUE_MAX_SIZE, &gpu->max_queue_size},
        {HSA_AMD_AGENT_INFO_UUID, gpu->uuid},
        {HSA_AMD_AGENT_INFO_DOMAIN, &domain},
        {HSA_AMD_AGENT_INFO_BDFID, &location},
        {0, NULL},
    };
    hsa_status_t status = query_agent(gpu->handle, queries);
    for (int d = 0; d < 3; d++)
        gpu->max_workgroup[d] = workgroup[d];
    snprintf(gpu->pci_address, sizeof gpu->pci_address, "%04x:%02x:%02x.%x", domain & 0xffffff,
             location >> 8 & 0xff, location >> 3 & 0x1f, location & 7);
    for (uint32_t i = 0; i < gpu->pool_count; i++)
        if (gpu->pools[i]->segment == HSA_AMD_SEGMENT_GROUP)
            gpu->local_size = gpu->pools[i]->size;
    return status == HSA_STATUS_SUCCESS ? hsa_agent_iterate_isas(gpu->handle, read_target, gpu) : status;
}

static hsa_status_t add_agent(hsa_agent_t handle, void *context)
{
    ht_runtime *runtime = context;
    hsa_device_type_t type;
    hsa_status_t status = hsa_agent_get_info(handle, HSA_AGENT_INFO_DEVICE, &type);
    if (status != HSA_STATUS_SUCCESS || (type != HSA_DEVICE_TYPE_CPU && type != HSA_DEVICE_TYPE_GPU))
        return status;

    ht_agent **agents = realloc(runtime->agents, (runtime->agent_count + 1) * sizeof(void *));
    if (agents)
        runtime->agents = agents;
    ht_agent *agent = agents ? calloc(1, sizeof *agent) : NULL;
    if (!agent)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *agent = (ht_agent){.info = {.handle = handle, .type = type},
                        .position = runtime->agent_count,
                        .index = ht_runtime_agent_count(runtime, type)};
    agents[runtime->agent_count++] = agent;

    ht_agent_info *info = &agent->info;
    status =
        query_agent(handle, (const query[]){{HSA_AGENT_INFO_NAME, info->name},
                                            {HSA_AMD_AGENT_INFO_PRODUCT_NAME, info->product},
                                            {HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, &info->node},
                                            {HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &info->compute_units},
                                            {0, NULL}});
    info->name[sizeof info->name - 1] = info->product[sizeof info->product - 1] = '\0';
    if (status == HSA_STATUS_SUCCESS)
        status = hsa_amd_agent_iterate_memory_pools(handle, add_pool, info);
    return status == HSA_STATUS_SUCCESS && type == HSA_DEVICE_TYPE_GPU ? describe_gpu(info) : status;
}

/* The allocatable pool with exactly the given flags, or else the first that has them among others. */
static const ht_pool_info *find_pool(const ht_agent *agent, uint32_t flags)
{
    const ht_pool_info *found = NULL;
    for (uint32_t i = 0; i < agent->info.pool_count; i++) {
        const ht_pool_info *pool = agent->info.pools[i];
        if (pool->allocatable && pool->flags & flags &&
            (!found || (pool->flags == flags && found->flags != flags)))
            found = pool;
    }
    return found;
}

static uint32_t numa_distance(const ht_agent *gpu, const ht_pool_info *pool)
{
    hsa_amd_memory_pool_link_info_t links[8] = {0};
    uint32_t hops = 0, distance = 0;
    hsa_amd_agent_memory_pool_get_info(gpu->info.handle, pool->handle,
                                       HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops);
    if (hops == 0 || hops > HT_COUNT(links))
        return UINT32_MAX;
    hsa_amd_agent_memory_pool_get_info(gpu->info.handle, pool->handle,
                                       HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links);
    for (uint32_t i = 0; i < hops; i++)
        distance += links[i].numa_distance;
    return distance;
}

/* A NUMA node can have cores but no memory, and then its agent may have no pools. */
static void choose_pools(const ht_runtime *runtime, ht_agent *gpu)
{
    gpu->device_pool = find_pool(gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
    gpu->info.memory_size = gpu->device_pool ? gpu->device_pool->size : 0;
    for (size_t i = 0; i < runtime->agent_count; i++) {
        const ht_agent *cpu = runtime->agents[i];
        const ht_pool_info *pool = find_pool(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
        if (cpu->info.type != HSA_DEVICE_TYPE_CPU || !pool ||
            (gpu->cpu && numa_distance(gpu, pool) >= numa_distance(gpu, gpu->system_pool)))
            continue;
        gpu->cpu = cpu;
        gpu->system_pool = pool;
        gpu->kernarg_pool = find_pool(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    }
}

bool agents_discover(ht_runtime *runtime, ht_error *error)
{
    if (!ht_status_check(hsa_iterate_agents(add_agent, runtime), "cannot describe the HSA agents", error))
        return false;
    for (size_t i = 0; i < runtime->agent_count; i++)
        if (runtime->agents[i]->info.type == HSA_DEVICE_TYPE_GPU)
            choose_pools(runtime, runtime->agents[i]);
    return true;
}

void agents_free(ht_runtime *runtime)
{
    while (runtime->agent_count > 0) {
        ht_agent *agent = runtime->agents[--runtime->agent_count];
        for (uint32_t i = 0; i < agent->info.pool_count; i++)
            free((void *)agent->info.pools[i]);
        free((void *)agent->info.pools);
        free(agent);
    }
    free(runtime->agents);
    runtime->agents = NULL;
}

bool agent_require_gpu(const ht_agent *agent, ht_error *error)
{
    return agent->info.type == HSA_DEVICE_TYPE_GPU ||
           ht_error_set(error, HT_ERROR_INPUT, "the agent is a CPU, but a GPU is needed");
}

size_t ht_runtime_agent_count(const ht_runtime *runtime, hsa_device_type_t type)
{
    size_t count = 0;
    for (size_t i = 0; i < runtime->agent_count; i++)
        count += runtime->agents[i]->info.type == type;
    return count;
}

ht_agent *ht_runtime_agent(ht_runtime *runtime, hsa_device_type_t type, size_t index, ht_error *error)
{
    for (size_t i = 0; i < runtime->agent_count; i++)
        if (runtime->agents[i]->info.type == type && runtime->agents[i]->index == index)
            return runtime->agents[i];
    ht_error_set(error, HT_ERROR_DEVICE, "there is no %s %zu: the HSA runtime found %zu",
                 type == HSA_DEVICE_TYPE_GPU ? "GPU" : "CPU", index, ht_runtime_agent_count(runtime, type));
    return fail_null(ht_error_hint(error, "'hsatest doctor' explains why a GPU is missing"));
}

const ht_agent_info *ht_agent_describe(const ht_agent *agent)
{
    return &agent->info;
}
