/* The life of an ht_code, and looking things up in it. */
#include "hsa/code/parse.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct block {
    struct block *next;
    max_align_t bytes[];
};

void *code_alloc(ht_code *code, size_t size, ht_error *error)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block) {
        ht_error_set(error, HT_ERROR_SYSTEM, "out of host memory for a code object");
        return NULL;
    }
    block->next = code->blocks;
    code->blocks = block;
    return block->bytes;
}

void ht_code_free(ht_code *code)
{
    if (!code)
        return;
    for (struct block *block = code->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(code);
}

static bool too_large(ht_error *error)
{
    return ht_error_set(error, HT_ERROR_INPUT, "a code object may be 1 GiB at most");
}

static bool parse_any(ht_code *code, const void *bytes, size_t size, ht_error *error)
{
    if (size == 0)
        return ht_error_set(error, HT_ERROR_INPUT, "the code object is empty");
    if (size > MAX_CODE_BYTES)
        return too_large(error);
    if (is_bundle(bytes, size))
        return parse_bundle(code, bytes, size, error);
    return parse_elf(code, bytes, size, error);
}

ht_code *ht_code_parse(const void *bytes, size_t size, ht_error *error)
{
    ht_code *code = calloc(1, sizeof *code);
    if (!code)
        ht_error_set(error, HT_ERROR_SYSTEM, "out of host memory for a code object");
    else if (parse_any(code, bytes, size, error))
        return code;
    ht_code_free(code);
    return NULL;
}

/* Reads to the end rather than by the file's size, so that a pipe works too. */
static bool read_all(FILE *file, char **bytes, size_t *size, ht_error *error)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && (uint64_t)status.st_size > MAX_CODE_BYTES)
        return too_large(error);
    for (size_t room = 1 << 16; !feof(file); room = room < MAX_CODE_BYTES ? 2 * room : room + 1) {
        char *grown = realloc(*bytes, room);
        if (!grown)
            return ht_error_set(error, HT_ERROR_SYSTEM, "out of host memory for a code object");
        *bytes = grown;
        *size += fread(*bytes + *size, 1, room - *size, file);
        if (ferror(file))
            return ht_error_set(error, HT_ERROR_INPUT, "%s", strerror(errno));
        if (*size > MAX_CODE_BYTES)
            return too_large(error);
    }
    return true;
}

ht_code *ht_code_read(const char *path, ht_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        ht_error_set(error, HT_ERROR_INPUT, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char *bytes = NULL;
    size_t size = 0;
    ht_code *code = read_all(file, &bytes, &size, error) ? ht_code_parse(bytes, size, error) : NULL;
    if (!code)
        ht_error_prefix(error, "%s", path);
    free(bytes);
    fclose(file);
    return code;
}

const ht_object_info *ht_code_object(const ht_code *code, size_t index)
{
    return index < code->object_count ? code->objects[index] : NULL;
}

typedef struct name_list {
    char text[600];
} name_list;

/* Joins names with commas, and ends with "..." when there is no more room. */
static void list_name(name_list *list, const char *name)
{
    size_t used = strlen(list->text), room = sizeof list->text - used;
    if ((size_t)snprintf(list->text + used, room, "%s%s", used ? ", " : "", name) >= room)
        memcpy(list->text + sizeof list->text - sizeof "...", "...", sizeof "...");
}

/* Code for the very processor beats generic code; after that, each feature that it sets counts. */
static int specificity(const char *target)
{
    int score = strstr(target, "-generic") ? 0 : 100;
    for (const char *c = target; *c; c++)
        score += *c == ':';
    return score;
}

const ht_object_info *ht_code_select(const ht_code *code, const char *agent_target, ht_error *error)
{
    const ht_object_info *best = NULL;
    name_list targets = {0};
    for (size_t i = 0; i < code->object_count; i++) {
        const ht_object_info *object = code->objects[i];
        list_name(&targets, object->target);
        if (ht_target_matches(object->target, agent_target) &&
            (!best || specificity(object->target) > specificity(best->target)))
            best = object;
    }
    if (!best) {
        const char *wanted = target_without_triple(agent_target);
        ht_error_set(error, HT_ERROR_INPUT, "the code is for %s, but the GPU is %s", targets.text, wanted);
        ht_error_hint(error, "build it with -mcpu=%s (HIP: --offload-arch=%s)", wanted, wanted);
    }
    return best;
}

const ht_kernel_info *ht_object_kernel(const ht_object_info *object, const char *name, ht_error *error)
{
    for (uint32_t i = 0; i < object->kernel_count; i++)
        if (strcmp(object->kernels[i]->name, name) == 0)
            return object->kernels[i];

    name_list names = {0};
    for (uint32_t i = 0; i < object->kernel_count; i++)
        list_name(&names, object->kernels[i]->name);
    ht_error_set(error, HT_ERROR_INPUT, "there is no kernel '%.200s'; the code has %s", name,
                 object->kernel_count ? names.text : "no kernels");
    if (strstr(names.text, "_Z"))
        ht_error_hint(error, "a C++ kernel goes by its mangled name, unless it is declared extern \"C\"");
    return NULL;
}
