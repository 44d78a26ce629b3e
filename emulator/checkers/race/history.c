#include "emulator/checkers/race/history.h"

#include "emulator/base/process.h"

#include <sched.h>
#include <stdlib.h>

#define CHUNK_BYTES (256 << 10)
/* Fresh memory costs a page fault for every 64 lines, so some is kept for the next dispatch. */
#define MAX_SPARE_CHUNKS 1024
#define SPINS_BEFORE_YIELD 1000

typedef struct check_chunk {
    struct check_chunk *next;
    char memory[CHUNK_BYTES];
} check_chunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static check_chunk *spare;
static unsigned spare_count;

EMU_AFTER_FORK(forget_chunks)
{
    pthread_mutex_init(&lock, NULL);
    spare = NULL;
    spare_count = 0;
}

static check_chunk *take_chunk(void)
{
    EMU_LOCK(&lock);
    check_chunk *chunk = spare;
    if (!chunk)
        return check_allocate_zeroed(sizeof *chunk);
    spare = chunk->next;
    spare_count--;
    return chunk;
}

void *check_pool_take(check_pool *pool, size_t size)
{
    if ((size_t)(pool->end - pool->next) < size) {
        check_chunk *chunk = take_chunk();
        chunk->next = pool->chunks;
        pool->chunks = chunk;
        pool->next = chunk->memory;
        pool->end = chunk->memory + CHUNK_BYTES;
        pool->taken += CHUNK_BYTES;
        *pool->taken_by_all += CHUNK_BYTES;
    }
    pool->next += size;
    return pool->next - size;
}

void check_pool_free(check_pool *pool)
{
    EMU_LOCK(&lock);
    for (check_chunk *chunk; (chunk = pool->chunks);) {
        pool->chunks = chunk->next;
        if (spare_count == MAX_SPARE_CHUNKS) {
            free(chunk);
        } else {
            chunk->next = spare;
            spare = chunk;
            spare_count++;
        }
    }
}

void check_block_await(check_block *block)
{
    for (unsigned spins = 0; atomic_load_explicit(&block->locked, memory_order_relaxed); spins++)
        if (spins > SPINS_BEFORE_YIELD)
            sched_yield();
}
