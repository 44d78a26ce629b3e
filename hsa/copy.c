/* Copies. They use HSA's asynchronous copy, because hsa_memory_copy() waits without a deadline. */
#include "hsa/code/parse.h"
#include "hsa/internal.h"

#define STAGING_BYTES (UINT64_C(4) << 20)

/* One end of a copy: a place in a descriptor, or with no `memory`, plain host memory. */
typedef struct place {
    ht_memory *memory;
    uint64_t offset;
    uint8_t *host; /* NULL for device memory */
} place;

static bool place_in(place *at, ht_memory *memory, uint64_t offset, uint64_t size, ht_error *error)
{
    if (!range_fits(offset, size, memory->info.size))
        return ht_error_set(error, HT_ERROR_INPUT,
                            "a copy of %" PRIu64 " bytes at offset %" PRIu64
                            " does not fit memory of %" PRIu64 " bytes",
                            size, offset, memory->info.size);
    *at = (place){memory, offset, memory->info.host ? (uint8_t *)memory->info.host + offset : NULL};
    return true;
}

static place advanced(place at, uint64_t bytes)
{
    return (place){at.memory, at.offset + bytes, at.host ? at.host + bytes : NULL};
}

/* A copy is routed by the agents that own its two ends. */
static hsa_agent_t owner(place at)
{
    return at.host ? at.memory->gpu->cpu->info.handle : at.memory->gpu->info.handle;
}

static hsa_status_t start_copy(place to, place from, uint64_t size, const ht_signal *done)
{
    /* ROCr 6.3 adds each new destination to a map of the copying agent's without a lock. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    hsa_status_t status = hsa_amd_memory_async_copy((uint8_t *)to.memory->info.device + to.offset, owner(to),
                                                    (uint8_t *)from.memory->info.device + from.offset,
                                                    owner(from), size, 0, NULL, done->handle);
    pthread_mutex_unlock(&lock);
    return status;
}

/* After a failure the signal stays, for a copy engine may yet write to it. */
static bool engine_copy(place to, place from, uint64_t size, ht_error *error)
{
    ht_signal *done = ht_signal_create(&process_runtime, 1, error);
    if (!done || !ht_runtime_check(&process_runtime, error) ||
        !ht_status_check(start_copy(to, from, size, done), "cannot start a copy", error)) {
        ht_signal_destroy(done);
        return false;
    }
    if (!ht_signal_wait(done, process_runtime.timeout, error))
        return ht_error_prefix(error, "a copy of %" PRIu64 " bytes", size);
    ht_signal_destroy(done);
    return true;
}

static bool direct_copy(place to, place from, uint64_t size, ht_error *error)
{
    if (!to.host || !from.host)
        return engine_copy(to, from, size, error);
    memcpy(to.host, from.host, size);
    return true;
}

/* Through a buffer that both ends reach. Locking the caller's memory would fail for read-only pages. */
static bool staged_copy(place to, place from, uint64_t size, ht_error *error)
{
    ht_agent *first = (from.host ? to : from).memory->gpu, *last = (to.host ? from : to).memory->gpu;
    uint64_t step = size < STAGING_BYTES ? size : STAGING_BYTES;
    ht_memory *staging = ht_memory_alloc(first, HT_MEMORY_SYSTEM, step, error);
    if (!staging || !ht_memory_grant(staging, last, error))
        return owned_free(staging);
    place middle = {staging, 0, staging->info.host};
    for (uint64_t done = 0; done < size; done += step) {
        uint64_t part = size - done < step ? size - done : step;
        if (!direct_copy(middle, advanced(from, done), part, error) ||
            !direct_copy(advanced(to, done), middle, part, error))
            return false; /* and the buffer stays, like the signal */
    }
    ht_memory_free(staging);
    return true;
}

/* Whether the GPU that holds `device` can reach `other`. A peer's memory is granted if there is a path. */
static bool reaches(place device, place other)
{
    if (device.host)
        return true;
    if (!other.memory)
        return false;
    return other.host ? other.memory->granted[device.memory->gpu->position]
                      : ht_memory_grant(other.memory, device.memory->gpu, NULL);
}

static bool copy(place to, place from, uint64_t size, ht_error *error)
{
    if (size == 0)
        return true;
    if (reaches(to, from) && reaches(from, to))
        return direct_copy(to, from, size, error);
    return staged_copy(to, from, size, error);
}

static bool host_place(place *at, const void *host, uint64_t size, ht_error *error)
{
    *at = (place){.host = (uint8_t *)host};
    return host || size == 0 || ht_error_set(error, HT_ERROR_INPUT, "the host address of a copy is NULL");
}

bool ht_memory_write(ht_memory *to, uint64_t offset, const void *from, uint64_t size, ht_error *error)
{
    place target = {0}, source = {0};
    return place_in(&target, to, offset, size, error) && host_place(&source, from, size, error) &&
           copy(target, source, size, error);
}

bool ht_memory_read(ht_memory *from, uint64_t offset, void *to, uint64_t size, ht_error *error)
{
    place target = {0}, source = {0};
    return place_in(&source, from, offset, size, error) && host_place(&target, to, size, error) &&
           copy(target, source, size, error);
}

bool ht_memory_copy(ht_memory *to, uint64_t to_offset, ht_memory *from, uint64_t from_offset, uint64_t size,
                    ht_error *error)
{
    place target = {0}, source = {0};
    if (!place_in(&target, to, to_offset, size, error) || !place_in(&source, from, from_offset, size, error))
        return false;
    if (to == from && to_offset < from_offset + size && from_offset < to_offset + size)
        return ht_error_set(error, HT_ERROR_INPUT, "the two ranges of a copy overlap");
    return copy(target, source, size, error);
}
