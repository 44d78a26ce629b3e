/*
 * Compiled code, kept in $XDG_CACHE_HOME/hsatest under the checksum of all that it was made from. Any number
 * of processes can share it. A damaged entry is a miss, and a cache that cannot be written is only slower.
 */
#ifndef CTEST_KERNELS_CACHE_H
#define CTEST_KERNELS_CACHE_H

#include <glib.h>

GBytes *ht_cache_load(const char *key);
void ht_cache_store(const char *key, GBytes *contents);

/* The right to make an entry, so that two processes do not both spend the time. It is only an economy. */
typedef struct ht_cache_claim ht_cache_claim;

enum { HT_CACHE_CLAIM_SECONDS = 10 };

/* Waits that long at most while another process has the claim. May return NULL. */
ht_cache_claim *ht_cache_claim_take(const char *key);
void ht_cache_claim_release(ht_cache_claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ht_cache_claim, ht_cache_claim_release)

/* A new, empty folder. If its user is killed before removing it, the cache does so in time. */
char *ht_scratch_folder_new(GError **error);
void ht_scratch_folder_remove(const char *path);

/* Appends a line that changes when the file is replaced, without reading it. */
void ht_append_file_identity(GString *text, const char *path);

#endif
