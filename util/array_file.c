#include "util/array_file.h"

#include "util/formats.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC(text) text, sizeof(text) - 1

static const struct format {
    const char *magic;
    size_t magic_size;
    ht_array *(*decode)(const uint8_t *bytes, size_t size, ht_error *error);
    const char *instead; /* what the file is, for a format that is often given by mistake */
} formats[] = {
    {MAGIC(HT_NPY_MAGIC), ht_npy_decode, NULL},
    {MAGIC("\x89PNG"), ht_png_decode, NULL},
    {MAGIC("\xff\xd8\xff"), ht_jpeg_decode, NULL},
    {MAGIC("PK\x03\x04"), NULL, "a zip archive, such as .npz or .pt"},
    {MAGIC("GIF8"), NULL, "a GIF picture"},
    {MAGIC("II*\0"), NULL, "a TIFF picture"},
    {MAGIC("MM\0*"), NULL, "a TIFF picture"},
    {MAGIC("version https://git-lfs"), NULL, "a Git LFS pointer"},
};

ht_array *ht_array_decode(const void *bytes, size_t size, ht_error *error)
{
    const char *instead = size ? NULL : "empty";
    for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
        if (size < format->magic_size || memcmp(bytes, format->magic, format->magic_size) != 0)
            continue;
        if (format->decode)
            return format->decode(bytes, size, error);
        instead = format->instead;
    }
    ht_error_set(error, HT_ERROR_INPUT, "not a .npy, PNG or JPEG file%s%s", instead ? ": it is " : "",
                 instead ? instead : "");
    return NULL;
}

/* Mapped, so that a large file with a bad header is refused without being read. */
static GBytes *contents_of(const char *path, ht_error *error)
{
    struct stat file;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) mapped = NULL;
    if (stat(path, &file) != 0)
        ht_error_set(error, HT_ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    else if (!S_ISREG(file.st_mode))
        ht_error_set(error, HT_ERROR_INPUT, "cannot read %s: it is a directory, pipe or device", path);
    else if (!(mapped = g_mapped_file_new(path, FALSE, &failure)))
        ht_error_set(error, HT_ERROR_INPUT, "%s", failure->message);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

ht_array *ht_array_load(const char *path, ht_error *error)
{
    g_autoptr(GBytes) contents = contents_of(path, error);
    if (!contents)
        return NULL;
    ht_array *array = ht_array_decode(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents), error);
    if (!array)
        ht_error_prefix(error, "%s", path);
    return array;
}
