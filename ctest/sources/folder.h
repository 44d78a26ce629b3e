/* Case folders: params.txt, and a .npy file for each array. */
#ifndef CTEST_SOURCES_FOLDER_H
#define CTEST_SOURCES_FOLDER_H

#include "ctest/sources/source.h"

#define HT_PARAMS_FILE "params.txt"
#define HT_SOURCES_FOLDER "sources"
#define HT_MAX_PARAMS_BYTES (1 << 20)
#define HT_MAX_PARAMS 1000

typedef struct ht_folder {
    const ht_entry *entry; /* the case that it names */
    char **settings;       /* KEY=VALUE, without `case` */
    bool uses_copy;        /* the case's file is not where the folder says */
} ht_folder;

/*
 * The lines of a params.txt as KEY=VALUE, with keys in lower case. `text` is as ht_text_load gives it, and
 * `name` is for messages. Free the result with g_strfreev.
 */
char **ht_params_parse(const char *name, const char *text, size_t size, ht_error *error);

/* An absolute path with the links among its folders resolved, so that ".." means what it seems to. */
char *ht_real_place(const char *path);

bool ht_is_case_folder(const char *path);
ht_entry *ht_folder_load(const char *path, ht_error *error);

#endif
