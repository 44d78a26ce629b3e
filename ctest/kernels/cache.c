#include "ctest/kernels/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHECKSUM_LENGTH = 32, /* an entry is its contents, then their MD5 in hex */
    KEEP_SECONDS = 30 * 24 * 60 * 60,
};

struct ht_cache_claim {
    char *path;
    int file;
};

static char *cache_path(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "hsatest", name, NULL);
}

static bool make_cache_folder(void)
{
    g_autofree char *folder = cache_path(NULL);
    return g_mkdir_with_parents(folder, 0700) == 0;
}

GBytes *ht_cache_load(const char *key)
{
    g_autofree char *path = cache_path(key);
    g_autofree char *entry = NULL;
    gsize size;
    if (!g_file_get_contents(path, &entry, &size, NULL) || size <= CHECKSUM_LENGTH)
        return NULL;
    size -= CHECKSUM_LENGTH;
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)entry, size);
    if (memcmp(checksum, entry + size, CHECKSUM_LENGTH) != 0)
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return g_bytes_new_take(g_steal_pointer(&entry), size);
}

static void remove_unused_entries(void)
{
    g_autofree char *folder = cache_path(NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    time_t oldest = time(NULL) - KEEP_SECONDS;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = cache_path(name);
        struct stat status;
        if (lstat(path, &status) == 0 && status.st_mtime < oldest)
            ht_scratch_folder_remove(path);
    }
}

void ht_cache_store(const char *key, GBytes *contents)
{
    if (!make_cache_folder())
        return;
    gsize size;
    const char *data = g_bytes_get_data(contents, &size);
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, contents);
    g_autoptr(GString) entry = g_string_append(g_string_new_len(data, size), checksum);
    g_autofree char *path = cache_path(key);
    /* The checksum finds an entry that a power cut damaged, so there is no need to wait for the disk. */
    g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
    if (!g_file_set_contents_full(draft, entry->str, entry->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
        rename(draft, path) != 0)
        unlink(draft);

    /* Keys are checksums, so one store in 256 pays for the housekeeping. */
    if (g_str_has_prefix(key, "00"))
        remove_unused_entries();
}

ht_cache_claim *ht_cache_claim_take(const char *key)
{
    g_autofree char *entry = cache_path(key);
    g_autofree char *path = g_strconcat(entry, ".claim", NULL);
    int file = make_cache_folder() ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return NULL;
    gint64 deadline = g_get_monotonic_time() + HT_CACHE_CLAIM_SECONDS * G_TIME_SPAN_SECOND;
    while (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && g_get_monotonic_time() < deadline)
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);

    ht_cache_claim *claim = g_new(ht_cache_claim, 1);
    *claim = (ht_cache_claim){g_steal_pointer(&path), file};
    return claim;
}

void ht_cache_claim_release(ht_cache_claim *claim)
{
    unlink(claim->path);
    close(claim->file);
    g_free(claim->path);
    g_free(claim);
}

char *ht_scratch_folder_new(GError **error)
{
    g_autofree char *path = cache_path("scratch-XXXXXX");
    if (make_cache_folder() && g_mkdtemp(path))
        return g_steal_pointer(&path);
    return g_dir_make_tmp("hsatest-XXXXXX", error);
}

static int remove_one(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                      struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void ht_scratch_folder_remove(const char *path)
{
    nftw(path, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

void ht_append_file_identity(GString *text, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    g_string_append_printf(text, "%s %lld %lld.%09ld\n", path, (long long)status.st_size,
                           (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}
