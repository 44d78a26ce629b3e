/* What the files of this folder share. */
#ifndef CTEST_SOURCES_FILES_H
#define CTEST_SOURCES_FILES_H

#include "ctest/sources/source.h"

/* Owned by the process. NULL only if two cases have one name. */
GPtrArray *ht_builtin_entries(ht_error *error);

/* Appends the cases of a file, a case folder, or a directory of such. `only` is as for a source's `load`. */
bool ht_path_load(const char *path, const char *only, GPtrArray *entries, ht_error *error);

#endif
