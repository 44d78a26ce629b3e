#define HT_GROUP "runtime/agents"
#include "tests/runtime/support/smoke.h"

#include <hsa/hsa_ven_amd_loader.h>
#include <time.h>

static bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static uint32_t attribute_of(ht_case *t, hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    ht_hsa(t, hsa_agent_get_info(agent, attribute, &value));
    return value;
}

HT_CASE(system, "the system is 64-bit and little-endian, and speaks HSA 1.1 or later")
{
    uint16_t major = 0, minor = 0;
    hsa_endianness_t order;
    hsa_machine_model_t model;
    ht_case_runtime(t);
    ht_hsa(t, hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major));
    ht_hsa(t, hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MINOR, &minor));
    ht_hsa(t, hsa_system_get_info(HSA_SYSTEM_INFO_ENDIANNESS, &order));
    ht_hsa(t, hsa_system_get_info(HSA_SYSTEM_INFO_MACHINE_MODEL, &model));
    ht_assert(t, major > 1 || (major == 1 && minor >= 1), "the version is %u.%u", major, minor);
    ht_assert_eq(t, order, HSA_ENDIANNESS_LITTLE);
    ht_assert_eq(t, model, HSA_MACHINE_MODEL_LARGE);
}

static double host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Each reading lies between two of the host's, so a busy machine widens the bounds and cannot break them. */
HT_CASE(clock, "the system timestamp advances at its stated frequency")
{
    ht_case_runtime(t);
    double before_first = host_seconds();
    uint64_t first = system_ticks(t);
    double after_first = host_seconds();
    linger();
    double before_last = host_seconds();
    uint64_t last = system_ticks(t);
    double least = before_last - after_first, most = host_seconds() - before_first;
    ht_assert(t, last - first >= ticks_in(t, 0.9 * least) && last - first <= ticks_in(t, 1.1 * most),
              "it advanced by %g s in %g s", (double)(last - first) / ticks_in(t, 1), most);
}

HT_CASE(properties, "the GPU dispatches kernels, and its limits are at least what HSA demands")
{
    const ht_agent_info *gpu = gpu_info(t);
    ht_assert(t, attribute_of(t, gpu->handle, HSA_AGENT_INFO_FEATURE) & HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    ht_assert(t, attribute_of(t, gpu->handle, HSA_AGENT_INFO_QUEUES_MAX) > 0);
    ht_assert(t, attribute_of(t, gpu->handle, HSA_AGENT_INFO_GRID_MAX_SIZE) >= gpu->max_workgroup_size);
    ht_assert(t, is_power_of_two(attribute_of(t, gpu->handle, HSA_AMD_AGENT_INFO_CACHELINE_SIZE)));
    ht_assert(t, gpu->compute_units > 0);
    ht_assert(t, gpu->wave_size == 32 || gpu->wave_size == 64, "it is %u", gpu->wave_size);
    ht_assert(t, gpu->max_workgroup_size >= 256 && gpu->local_size >= 32 * KIB);
    ht_assert(t, is_power_of_two(gpu->min_queue_size) && is_power_of_two(gpu->max_queue_size));
    ht_assert(t, gpu->min_queue_size <= gpu->max_queue_size);
    for (int d = 0; d < 3; d++)
        ht_assert(t, gpu->max_workgroup[d] > 0 && gpu->max_workgroup[d] <= gpu->max_workgroup_size &&
                         gpu->max_workgroup[d] <= gpu->max_grid[d]);
}

HT_CASE(identity, "no other agent has the GPU's node, and no other GPU its unique id")
{
    const ht_agent_info *gpu = gpu_info(t);
    bool has_id = strcmp(gpu->uuid, "GPU-XX") != 0;
    ht_assert(t, strncmp(gpu->uuid, "GPU-", 4) == 0, "it is '%s'", gpu->uuid);
    ht_assert(t, !has_id || strspn(gpu->uuid + 4, "0123456789abcdef") == 16, "it is '%s'", gpu->uuid);
    for (hsa_device_type_t type = HSA_DEVICE_TYPE_CPU; type <= HSA_DEVICE_TYPE_GPU; type++)
        for (size_t i = 0; i < ht_runtime_agent_count(ht_case_runtime(t), type); i++) {
            const ht_agent_info *other = ht_agent_describe(nth_agent(t, type, i));
            /* The partitions of one chip share its address, and with some drivers its id. */
            bool same_chip = strncmp(other->pci_address, gpu->pci_address, strlen("0000:00:00")) == 0;
            ht_assert(t, other == gpu || other->node != gpu->node);
            ht_assert(t, same_chip || !has_id || strcmp(other->uuid, gpu->uuid) != 0);
        }
}

static hsa_status_t keep_first_isa(hsa_isa_t isa, void *first)
{
    *(hsa_isa_t *)first = isa;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t read_wave_size(hsa_wavefront_t wavefront, void *size)
{
    return hsa_wavefront_get_info(wavefront, HSA_WAVEFRONT_INFO_SIZE, size);
}

HT_CASE(isa, "the GPU's ISA bears its name, is found by that name, and has its limits")
{
    const ht_agent_info *gpu = gpu_info(t);
    hsa_isa_t isa, found;
    char name[256] = "";
    uint32_t workgroup_size = 0, wave_size = 0;
    ht_hsa_gives(t, hsa_agent_iterate_isas(gpu->handle, keep_first_isa, &isa), HSA_STATUS_INFO_BREAK);
    ht_hsa(t, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name));
    ht_assert(t, ht_target_matches(gpu->name, name), "the GPU is %s, but its ISA is %s", gpu->name, name);
    ht_hsa(t, hsa_isa_from_name(name, &found));
    ht_assert(t, found.handle == isa.handle);
    ht_hsa(t, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_WORKGROUP_MAX_SIZE, &workgroup_size));
    ht_assert_eq(t, workgroup_size, gpu->max_workgroup_size);
    ht_hsa(t, hsa_isa_iterate_wavefronts(isa, read_wave_size, &wave_size));
    ht_assert(t, wave_size == 32 || wave_size == 64, "it is %u", wave_size);
}

HT_CASE(pools, "the GPU has local memory and a pool of its own, and every pool is described soundly")
{
    ht_assert(t, gpu_info(t)->local_size > 0 && gpu_info(t)->memory_size > 0);
    for (hsa_device_type_t type = HSA_DEVICE_TYPE_CPU; type <= HSA_DEVICE_TYPE_GPU; type++)
        for (size_t i = 0; i < ht_runtime_agent_count(ht_case_runtime(t), type); i++) {
            const ht_agent_info *agent = ht_agent_describe(nth_agent(t, type, i));
            for (uint32_t p = 0; p < agent->pool_count; p++) {
                const ht_pool_info *pool = agent->pools[p];
                bool fine = pool->flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
                /* A NUMA node can have cores but no memory. */
                ht_assert(t, pool->size > 0 || type == HSA_DEVICE_TYPE_CPU);
                ht_assert(t, pool->allocatable == (pool->segment == HSA_AMD_SEGMENT_GLOBAL));
                ht_assert(t, !pool->allocatable ||
                                 (is_power_of_two(pool->granule) && is_power_of_two(pool->alignment)));
                ht_assert(t, !(fine && pool->flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED));
                ht_assert(t, fine || !(pool->flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT));
            }
        }
}

static void describe_pools(ht_case *t, unsigned index, void *context)
{
    const ht_agent_info *gpu = context;
    for (unsigned round = 0; round < 100; round++) {
        const ht_pool_info *pool = gpu->pools[(index + round) % gpu->pool_count];
        size_t size = 0;
        ht_hsa(t, hsa_amd_memory_pool_get_info(pool->handle, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
        ht_assert_eq(t, size, pool->size);
    }
}

HT_CASE(concurrent_queries, "threads that ask about pools at once get the same answers")
{
    on_threads(t, describe_pools, (void *)gpu_info(t));
}

static uint32_t relation(ht_case *t, const ht_pool_info *pool, hsa_amd_agent_memory_pool_info_t attribute)
{
    uint32_t value = 0;
    ht_hsa(t, hsa_amd_agent_memory_pool_get_info(gpu_info(t)->handle, pool->handle, attribute, &value));
    return value;
}

HT_CASE(links, "the GPU owns its pool, and has a link to system memory")
{
    ht_assert_eq(t, relation(t, device_pool(t), HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS),
                 HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
    ht_assert_eq(t, relation(t, device_pool(t), HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS), 0);
    ht_assert(t, relation(t, system_pool(t), HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) !=
                     HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    ht_assert(t, relation(t, system_pool(t), HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS) > 0);
}

HT_CASE(extensions, "the loader extension, which HIP and debuggers need, is announced and has a table")
{
    hsa_ven_amd_loader_1_00_pfn_t table = {0};
    uint16_t minor = 0;
    bool supported = false;
    ht_case_runtime(t);
    ht_hsa(t, hsa_system_major_extension_supported(HSA_EXTENSION_AMD_LOADER, 1, &minor, &supported));
    ht_assert(t, supported);
    ht_hsa(t, hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof table, &table));
    ht_assert(t, table.hsa_ven_amd_loader_query_host_address && table.hsa_ven_amd_loader_query_executable);
}

static hsa_status_t note_cache_level(hsa_cache_t cache, void *levels)
{
    uint8_t level = 0;
    uint32_t size = 0;
    hsa_status_t status = hsa_cache_get_info(cache, HSA_CACHE_INFO_LEVEL, &level);
    if (status == HSA_STATUS_SUCCESS)
        status = hsa_cache_get_info(cache, HSA_CACHE_INFO_SIZE, &size);
    *(uint32_t *)levels |= (uint32_t)(size > 0) << level % 32;
    return status;
}

HT_CASE(caches, "the GPU lists a first-level cache with a size")
{
    uint32_t levels = 0;
    ht_hsa(t, hsa_agent_iterate_caches(gpu_info(t)->handle, note_cache_level, &levels));
    ht_assert(t, levels & 1 << 1, "the mask of levels is 0x%x", levels);
}
