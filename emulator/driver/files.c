#include "emulator/driver/files.h"

#include "emulator/driver/device_files.h"
#include "emulator/driver/topology.h"
#include "emulator/faults/injection.h"
#include "emulator/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Enough for the largest machine, whose links between GPUs make up most of it. */
#define MAX_FILES 1024

static const struct {
    const char *path;
    const char *stands_for;
} roots[] = {
    {EMU_KFD_SYSFS, EMU_KFD_SYSFS}, {"/sys/class/kfd", EMU_KFD_SYSFS},
    {"/dev/kfd", "/dev/kfd"},       {"/sys/module/amdgpu", "/sys/module/amdgpu"},
    {"/dev/dri", "/dev/dri"},
};

static emu_file files[MAX_FILES];
static size_t file_count;
static const emu_file missing = {.kind = EMU_FILE_MISSING};

static const emu_file *find_exactly(const char *path, size_t length)
{
    for (size_t i = file_count; i-- > 0;)
        if (strncmp(files[i].path, path, length) == 0 && files[i].path[length] == '\0')
            return &files[i];
    return NULL;
}

static void add_entry(const char *path, size_t length, emu_file file)
{
    const char *slash = memrchr(path, '/', length);
    if (slash != path && !find_exactly(path, slash - path))
        add_entry(path, slash - path, (emu_file){.kind = EMU_FILE_DIRECTORY});
    file.path = strndup(path, length);
    if (file.path && file_count < MAX_FILES)
        files[file_count++] = file;
}

void emu_file_add(const char *path, emu_file_kind kind, unsigned gpu, const char *text)
{
    add_entry(path, strlen(path), (emu_file){.kind = kind, .gpu = gpu, .text = text ? strdup(text) : NULL});
}

static const emu_file *find_below(const char *root, const char *rest)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, emu_topology_publish);

    char path[EMU_MAX_PATH];
    if (strlen(root) + strlen(rest) >= sizeof path)
        return &missing;
    char *end = stpcpy(path, root);
    for (; *rest; rest++)
        if (*rest != '/' || (rest[1] != '/' && rest[1] != '\0'))
            *end++ = *rest;
    const emu_file *file = find_exactly(path, end - path);
    return file ? file : &missing;
}

const emu_file *emu_file_find(const char *path)
{
    for (size_t i = 0; path && i < sizeof roots / sizeof *roots; i++) {
        size_t length = strlen(roots[i].path);
        if (strncmp(path, roots[i].path, length) == 0 && (path[length] == '/' || path[length] == '\0'))
            return find_below(roots[i].stands_for, path + length);
    }
    return NULL;
}

const emu_file *emu_file_next_child(const emu_file *folder, size_t *position)
{
    size_t length = strlen(folder->path);
    while (*position < file_count) {
        const emu_file *file = &files[(*position)++];
        if (strncmp(file->path, folder->path, length) == 0 &&
            strrchr(file->path, '/') == file->path + length && emu_file_refusal(file) != ENOENT)
            return file;
    }
    return NULL;
}

int emu_file_refusal(const emu_file *file)
{
    switch (file->kind) {
    case EMU_FILE_MISSING:
        return ENOENT;
    case EMU_FILE_KFD:
        return emu_inject_kfd_refusal();
    case EMU_FILE_RENDER_NODE:
        return emu_inject_render_node_refusal(file->gpu);
    default:
        return 0;
    }
}

static int open_text(const char *text, int flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY) {
        errno = EACCES;
        return -1;
    }
    int file = memfd_create("hsatest-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (file >= 0 && pwrite(file, text, strlen(text), 0) < 0) {
        close(file);
        return -1;
    }
    return file;
}

int emu_file_open(const emu_file *file, int flags)
{
    if (file->kind == EMU_FILE_KFD)
        emu_note_activity(HT_ACTIVITY_OPEN);
    int refusal = emu_file_refusal(file);
    if (refusal) {
        errno = refusal;
        return -1;
    }
    switch (file->kind) {
    case EMU_FILE_KFD:
        return emu_kfd_open(flags);
    case EMU_FILE_RENDER_NODE:
        return emu_render_node_open(file->gpu, flags);
    case EMU_FILE_TEXT:
        return open_text(file->text, flags);
    default:
        /* Programs open a folder only to learn that it exists. */
        return open_text("", flags);
    }
}
