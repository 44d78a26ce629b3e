#include "util/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#define ALIGNMENT 64
/* From this size an array is mapped: it costs nothing until it is touched, and then it gets huge pages. */
#define MAPPED_BYTES ((size_t)2 << 20)

static const struct type_facts {
    const char *name;
    size_t size;
    bool is_signed, is_float;
} types[] = {
    [0] = {"unknown", 0, false, false},  [HT_I8] = {"i8", 1, true, false},
    [HT_U8] = {"u8", 1, false, false},   [HT_I16] = {"i16", 2, true, false},
    [HT_U16] = {"u16", 2, false, false}, [HT_I32] = {"i32", 4, true, false},
    [HT_U32] = {"u32", 4, false, false}, [HT_I64] = {"i64", 8, true, false},
    [HT_U64] = {"u64", 8, false, false}, [HT_F16] = {"f16", 2, true, true},
    [HT_F32] = {"f32", 4, true, true},   [HT_F64] = {"f64", 8, true, true},
};

static const struct type_facts *facts(ht_type type)
{
    return &types[(size_t)type < G_N_ELEMENTS(types) ? type : 0];
}

size_t ht_type_size(ht_type type)
{
    return facts(type)->size;
}

const char *ht_type_name(ht_type type)
{
    return facts(type)->name;
}

bool ht_type_is_float(ht_type type)
{
    return facts(type)->is_float;
}

bool ht_type_is_signed(ht_type type)
{
    return facts(type)->is_signed;
}

bool ht_shape_equal(ht_shape a, ht_shape b)
{
    return a.rank == b.rank && memcmp(a.extent, b.extent, MIN(a.rank, HT_MAX_RANK) * sizeof *a.extent) == 0;
}

static ht_text join(const char *open, ht_shape numbers, const char *separator, const char *close)
{
    ht_text joined;
    g_strlcpy(joined.text, open, sizeof joined.text);
    for (unsigned axis = 0; axis < MIN(numbers.rank, HT_MAX_RANK); axis++) {
        size_t used = strlen(joined.text);
        snprintf(joined.text + used, sizeof joined.text - used, "%s%" PRIu64, axis ? separator : "",
                 numbers.extent[axis]);
    }
    g_strlcat(joined.text, close, sizeof joined.text);
    return joined;
}

ht_text ht_shape_text(ht_shape shape)
{
    return join("", shape, " x ", "");
}

ht_shape ht_coordinates(ht_shape shape, size_t index)
{
    ht_shape place = {.rank = shape.rank};
    for (unsigned axis = shape.rank; axis-- > 0;) {
        place.extent[axis] = index % shape.extent[axis];
        index /= shape.extent[axis];
    }
    return place;
}

ht_text ht_coordinates_text(ht_shape place)
{
    return join("[", place, ", ", "]");
}

ht_text ht_index_text(ht_shape shape, size_t index)
{
    return ht_coordinates_text(ht_coordinates(shape, index));
}

bool ht_shape_bytes(ht_type type, ht_shape shape, size_t *bytes, ht_error *error)
{
    uint64_t total = ht_type_size(type);
    if (!total)
        return ht_error_set(error, HT_ERROR_INPUT, "%d is not an element type", (int)type);
    if (shape.rank < 1 || shape.rank > HT_MAX_RANK)
        return ht_error_set(error, HT_ERROR_INPUT, "an array has 1 to %d dimensions, not %u", HT_MAX_RANK,
                            shape.rank);
    bool overflows = false;
    for (unsigned axis = 0; axis < shape.rank; axis++) {
        if (!shape.extent[axis])
            return ht_error_set(error, HT_ERROR_INPUT, "the size %s has a zero extent",
                                ht_shape_text(shape).text);
        overflows |= __builtin_mul_overflow(total, shape.extent[axis], &total);
    }
    if (overflows || total > HT_MAX_ARRAY_BYTES)
        return ht_error_set(error, HT_ERROR_INPUT, "the size %s of %s is too large: its byte count %s",
                            ht_shape_text(shape).text, ht_type_name(type),
                            overflows ? "overflows" : "is over the limit of 1 TiB");
    *bytes = total;
    return true;
}

static uint64_t host_memory(void)
{
    struct sysinfo info = {0};
    sysinfo(&info);
    return ((uint64_t)info.totalram + info.totalswap) * info.mem_unit;
}

static void *allocate_zeroed(size_t bytes)
{
    void *data;
    if (bytes < MAPPED_BYTES)
        return posix_memalign(&data, ALIGNMENT, bytes) == 0 ? memset(data, 0, bytes) : NULL;
    data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

ht_array *ht_array_new(ht_type type, ht_shape shape, ht_error *error)
{
    size_t bytes;
    if (!ht_shape_bytes(type, shape, &bytes, error))
        return NULL;
    bool too_large = bytes >= MAPPED_BYTES && bytes > host_memory();
    void *data = too_large ? NULL : allocate_zeroed(bytes);
    if (!data) {
        ht_error_set(error, too_large ? HT_ERROR_INPUT : HT_ERROR_SYSTEM,
                     "the size %s of %s is too large: it needs %zu MiB, more memory than %s",
                     ht_shape_text(shape).text, ht_type_name(type), bytes >> 20,
                     too_large ? "this host has" : "this process can get");
        return NULL;
    }
    ht_array *array = g_new(ht_array, 1);
    *array = (ht_array){type, shape, bytes / ht_type_size(type), bytes, data};
    return array;
}

void ht_array_free(ht_array *array)
{
    if (!array)
        return;
    if (array->bytes < MAPPED_BYTES)
        free(array->data);
    else
        munmap(array->data, array->bytes);
    g_free(array);
}

static void (*wrong_type_handler)(const char *message);

void ht_array_on_wrong_type(void (*handler)(const char *message))
{
    wrong_type_handler = handler;
}

void ht_array_wrong_type(const ht_array *array, ht_type used_as)
{
    char message[320];
    snprintf(message, sizeof message, "an array of %s (%s) is used as %s", ht_type_name(array->type),
             ht_shape_text(array->shape).text, ht_type_name(used_as));
    if (wrong_type_handler)
        wrong_type_handler(message);
    abort();
}
